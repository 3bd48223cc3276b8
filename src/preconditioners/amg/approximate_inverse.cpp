#include "preconditioners/amg/approximate_inverse.hpp"

#include "preconditioners/amg/thin.hpp"
#include "sparse/distinct.hpp"
#include "sparse/product.hpp"

namespace nonzero::detail {
namespace {

/// The nodes of a patch, whose factor takes a time that grows with the cube of its rows. With 10 in place of 13, shells
/// take a fifth more iterations, and with 19 hardly fewer.
constexpr int most_in_a_patch = 22;
constexpr int patch_size(int block) { return block > 3 ? 13 : most_in_a_patch; }

/// Added to a patch's diagonal of 1. It covers the rounding of the level's values to single precision.
constexpr double patch_shift = 0x1p-22;

enum class Among { all, earlier };

struct WeakestKept {
  float weight;
  int edge;  // of those with that weight, the last
};

/// The `most` edges of each row with the largest weights, its diagonal first. They are not connected.
template <class Exec>
NodeMatrix<double, Exec> strongest_edges(Context<Exec>& context, const NodeMatrix<double, Exec>& graph, int most,
                                         Among among) {
  constexpr float negligible = 1e-8F;
  const GraphView g = graph.graph.view();
  const NodeNumbers numbers = graph.graph.columns.numbers();
  const double* const given = graph.values.data();
  const auto weight_of = NONZERO_LAMBDA(Index i, int e) {
    if (g.columns[e] == i) return HUGE_VALF;
    return among == Among::all || numbers.global(g.columns[e]) < numbers.first + i ? static_cast<float>(given[e]) : 0;
  };
  const auto offsets = context.template take<int>(Index(g.rows) + 1, Life::kept);
  const auto limits = context.template take<WeakestKept>(g.rows);
  int* const starts = offsets.data();
  WeakestKept* const weakest = limits.data();
  for_each(
      "Nonzero::Amg::strongest", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        WeakestKept kept[most_in_a_patch + 1];  // descending
        int count = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          const float weight = weight_of(i, e);
          if (!(weight > negligible)) continue;
          int place = count;
          for (; place > 0 && kept[place - 1].weight < weight; --place) kept[place] = kept[place - 1];
          kept[place] = {weight, e};
          count = smaller(count + 1, most);
        }
        starts[i] = count;
        weakest[i] = count > 0 ? kept[count - 1] : WeakestKept{HUGE_VALF, -1};
      });
  const Index edges = offsets_from_counts(context.exec, offsets);
  const auto indices = context.template take<int>(edges, Life::kept);
  const auto weights = context.template take<double>(edges);
  int* const columns = indices.data();
  double* const values = weights.data();
  for_each(
      "Nonzero::Amg::strongest", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        for (int e = g.offsets[i], next = starts[i]; e < g.offsets[i + 1]; ++e) {
          const float weight = weight_of(i, e);
          if (!(weight > weakest[i].weight || (weight == weakest[i].weight && e <= weakest[i].edge))) continue;
          columns[next] = g.columns[e];
          values[next++] = given[e];
        }
      });
  return {{graph.graph.rows, graph.graph.columns, offsets, indices}, weights};
}

/// Where the nodes have too few earlier neighbours to fill their patches, those of its strongest neighbours count too.
template <class Exec>
NodeGraph<Exec> find_patches(Context<Exec>& context, const LevelValues<double, Exec>& level) {
  const NodeGraph<Exec>& A = *level.graph;
  const int size = patch_size(level.block);
  NodeMatrix<double, Exec> near{A, context.template take<double>(A.edges())};
  double* const weights = near.values.data();
  const float* const couplings = level.couplings.data();
  for_each(
      "Nonzero::Amg::strongest", context.exec, A.edges(), NONZERO_LAMBDA(Index e) { weights[e] = couplings[e]; });
  if (context.sum(A.edges()) < (level.block > 3 ? 2 : 1) * size * A.rows.total()) {
    near = strongest_edges(context, near, most_in_a_patch, Among::all);
    const auto twice = ProductPlan<Exec>::of(context, near.graph, near.graph);
    near = {twice.graph, product_values(context, twice, near.blocks(), near.blocks())};
  }
  return with_used_ghosts(context, strongest_edges(context, near, size, Among::earlier).graph);
}

/// A's entries on one patch, scaled to a diagonal of 1, and then their factor. The lanes share the columns. The patch's
/// own node comes last.
template <class Exec>
struct Patch {
  KOKKOS_FUNCTION static Index room_for(int rows) { return Index(rows) * (rows + 1 + rigid_motions); }

  KOKKOS_FUNCTION Patch(const Blocks<float>& G, Index node, double* room, Lanes<Exec> its_lanes, Index its_thread)
      : nodes(G.g.columns + G.g.offsets[node]),
        count(G.g.degree(node)),
        own(place_in(nodes, count, static_cast<int>(node))),
        block(G.height),
        n(count * block),
        upper(room),
        inverse_pivots(upper + n * n),
        solution(inverse_pivots + n),
        lanes(its_lanes),
        thread(its_thread) {}

  /// The place in G's row of the node at `slot`.
  KOKKOS_FUNCTION int place(int slot) const { return slot == count - 1 ? own : slot < own ? slot : slot + 1; }
  KOKKOS_FUNCTION void meet() const { meet_lanes(thread, lanes.count()); }

  /// `in_A` has each of G's columns as a column of A's rows, and `scales` 0 for a row that is not free.
  KOKKOS_FUNCTION void gather(const ExtendedBlocks<double>& A, const int* in_A, const double* scales) const {
    for (int a = 0; a < count; ++a) {
      const int i = nodes[place(a)], degree = A.own.g.degree(i);
      for (int b = a + lanes.own(); b < count; b += lanes.count()) {
        const int j = nodes[place(b)], found = place_in(A.own.g.columns + A.own.g.offsets[i], degree, in_A[j]);
        for (int r = 0; r < block; ++r) {
          double* const to = upper + (a * block + r) * n + b * block;
          for (int c = 0; c < block; ++c) to[c] = 0;
          if (found == degree) continue;
          const double* const from = A.row(i, r) + Index(found) * block;
          for (int c = 0; c < block; ++c) to[c] = from[c] * scales[Index(i) * block + r] * scales[Index(j) * block + c];
          if (a == b) to[r] = 1 + patch_shift;
        }
      }
    }
    meet();
  }

  /// Into U' D U, where D has the inverses of U's diagonal. If the patch is not definite, a neighbour's dof is left
  /// out.
  KOKKOS_FUNCTION void factor() const {
    for (int k = 0; k < n; ++k) {
      double* const row = upper + k * n;
      int p = 0;
      for (; p + 4 <= k; p += 4) {
        const double* const u = upper + p * n;
        const double f[] = {u[k] * inverse_pivots[p], u[n + k] * inverse_pivots[p + 1],
                            u[2 * n + k] * inverse_pivots[p + 2], u[3 * n + k] * inverse_pivots[p + 3]};
        if (f[0] == 0 && f[1] == 0 && f[2] == 0 && f[3] == 0) continue;
        for (int j = k + lanes.own(); j < n; j += lanes.count())
          row[j] -= (f[0] * u[j] + f[1] * u[n + j]) + (f[2] * u[2 * n + j] + f[3] * u[3 * n + j]);
      }
      for (; p < k; ++p) {
        const double f = upper[p * n + k] * inverse_pivots[p];
        for (int j = k + lanes.own(); j < n; j += lanes.count()) row[j] -= f * upper[p * n + j];
      }
      if (lanes.own() == 0) inverse_pivots[k] = row[k] > patch_shift / 2 ? 1 / row[k] : k < n - block ? 0 : 1;
      meet();
    }
  }

  /// The last columns of the inverse of D^(1/2) U.
  KOKKOS_FUNCTION void solve() const {
    for (int k = n - 1; k >= 0; --k) {
      double sums[rigid_motions] = {};
      for (int j = k + 1 + lanes.own(); j < n; j += lanes.count()) {
        for (int c = 0; c < rigid_motions; ++c) sums[c] += upper[k * n + j] * solution[j * rigid_motions + c];
      }
      for (int c = 0; c < rigid_motions; ++c) {
        const double element = k == n - block + c ? sqrt(inverse_pivots[k]) : -inverse_pivots[k] * lanes.sum(sums[c]);
        if (lanes.own() == 0) solution[k * rigid_motions + c] = element;
      }
      meet();
    }
  }

  const int* nodes;
  int count, own, block, n;
  double *upper, *inverse_pivots, *solution;
  Lanes<Exec> lanes;
  Index thread;
};

template <class Exec>
void set_factor(Context<Exec>& context, const LevelValues<double, Exec>& level, const Extension<Exec>& rows,
                const BlockMap<double, Exec>& factor) {
  const Exec& exec = context.exec;
  const NodeSet<Exec>& nodes = factor.graph().columns;
  const int block = level.block;
  const auto of_rows = context.template take<double>(Index(nodes.size()) * block);
  const auto of_nodes = context.template take<int>(nodes.size());
  double* const scales = of_rows.data();
  int* const in_A = of_nodes.data();
  const double *const free = level.free_inverse.data(), *const inverse = level.inverse.data();
  const NodeNumbers of_G = nodes.numbers(), of_A = rows.graph.columns.numbers();
  for_each(
      "Nonzero::Amg::patch_scales", exec, level.rows(), NONZERO_LAMBDA(Index i) { scales[i] = sqrt(free[i]); });
  nodes.update(context, scales, block);
  for_each(
      "Nonzero::Amg::patch_columns", exec, nodes.size(),
      NONZERO_LAMBDA(Index j) { in_A[j] = of_A.local(of_G.global(static_cast<int>(j))); });

  Buffer<double> arrived;
  const ExtendedBlocks<double> A = rows.fetch(context, level.matrix(), arrived);
  const Blocks<float> G = factor.blocks();
  const int bits = lane_bits(exec, 1, patch_size(block) * block, 1);
  // On a GPU, more patches at once would not stay in its cache.
  const Index workers = smaller<Index>(G.g.rows, on_host<Exec> ? DeviceTraits<Exec>::threads(exec) : 2048);
  const Index each = aligned_length(Patch<Exec>::room_for(patch_size(block) * block));
  const auto rooms = context.template take<double>(workers * each);
  double* const room = rooms.data();
  for_each_in_lanes(
      "Nonzero::Amg::patches", exec, workers, bits, NONZERO_LAMBDA(Index worker, Lanes<Exec> lanes) {
        for (Index i = G.g.rows * worker / workers; i < G.g.rows * (worker + 1) / workers; ++i) {
          const Patch<Exec> patch(G, i, room + worker * each, lanes, (worker << bits) + lanes.own());
          patch.gather(A, in_A, scales);
          patch.factor();
          patch.solve();
          for (int slot = lanes.own(); slot < patch.count; slot += lanes.count()) {
            const Index place = patch.place(slot), first = Index(patch.nodes[place]) * block;
            for (int p = 0; p < block * block; ++p) {
              const int r = p / block, c = p % block;
              const double scale = first + c == i * block + r ? sqrt(inverse[first + c]) : scales[first + c];
              G.row(i, r)[place * block + c] = narrowed(patch.solution[(slot * block + c) * rigid_motions + r] * scale);
            }
          }
          patch.meet();
        }
      });
}

}  // namespace

template <class Exec>
ApproximateInverse<Exec>::ApproximateInverse(Context<Exec>& context, const LevelValues<double, Exec>& level) {
  const NodeGraph<Exec> patches = find_patches(context, level);
  rows_ = Extension<Exec>::with_rows(context, *level.graph, patches.columns.ghosts());
  transpose_ = TransposePlan<Exec>::of(context, patches);
  transpose_.graph.columns.connect(context);
  G = std::make_shared<BlockMap<double, Exec>>(context, patches, level.block, level.block);
  transposed = std::make_shared<BlockMap<double, Exec>>(context, transpose_.graph, level.block, level.block);
}

template <class Exec>
void ApproximateInverse<Exec>::set_values(Context<Exec>& context, const LevelValues<double, Exec>& level) {
  set_factor(context, level, rows_, *G);
  transpose_.values(context, G->blocks().as_const(), transposed->blocks().values);
}

#if NONZERO_HAS_FLOAT || NONZERO_HAS_DOUBLE
#define NONZERO_INSTANTIATE(Exec) template class ApproximateInverse<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)
#endif

}  // namespace nonzero::detail
