#include "preconditioners/amg/corners.hpp"

#include "sparse/distinct.hpp"

namespace nonzero::detail {

/// Of some nodes that have neighbours.
struct MidsideSample {
  double nodes, midsides;  // the latter have just two covers, which at most half of a quadrilateral's nodes do
  double squares;          // of the entries between midsides, scaled to a unit diagonal, over the dofs of a node
  double stretch;  // over the midsides: the binary logarithm of their farthest neighbour's distance over their nearest
                   // one's
};

namespace {

/// A node with more neighbours is a corner. In the middle of an edge, that takes 16 tetrahedra around it.
constexpr int most_neighbours_of_a_midside = 64;

/// Of the nodes. A quarter of them are corners in a plane, and a seventh among tetrahedra.
constexpr double least_sampled_midsides = 0.55, most_kept_nodes = 0.35;

/// In the sample, a neighbour with more than this many times a midside's neighbours counts as a corner.
constexpr double most_degrees_of_a_midside = 1.7;

/// The smoother alone has to solve for the midsides, which it does if their couplings are weak. On good meshes their
/// squares add up to 0.13 for diffusion, and to 0.3 or 0.4 in a solid. Flat elements and rubber have more, and take
/// more iterations this way than by aggregates.
constexpr double most_squares(int block) { return 0.07 + 0.12 * block; }

/// Long elements do not show in those. Good meshes have 1.5, and at 2 a solid takes a sixth more iterations this way.
constexpr double most_stretch = 1.75;

/// Of a node's distance from the middle between its corners, over theirs from each other, in the modes.
constexpr double most_off_the_middle = 1e-3;

/// Of a row, over its diagonal entry. Beside a support that was left out of the matrix, the sum is more.
constexpr double least_sum_beside_a_support = 0.01;

/// One bit for each neighbour, by a hash. A corner has about a quarter of them, so it passes for the cover of a node of
/// which it lacks n neighbours once in 4^n times. Where that matters, the rows are compared.
struct alignas(16) NeighbourBits {
  static constexpr int count = 4;
  std::uint64_t words[count];

  KOKKOS_FORCEINLINE_FUNCTION void add(Index node) {
    std::uint32_t hash = std::uint32_t(node) * 0x9e3779b9U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU >> 24;
    NONZERO_UNROLL
    for (int w = 0; w < count; ++w) words[w] |= std::uint64_t(int(hash / 64) == w) << hash % 64;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has_all_of(const NeighbourBits& other) const {
    std::uint64_t lacking = 0;
    NONZERO_UNROLL
    for (int w = 0; w < count; ++w) lacking |= other.words[w] & ~words[w];
    return lacking == 0;
  }
};

/// Of two nodes with the same neighbours, the corner has the smaller diagonal entry.
struct Standing {
  int degree;
  float diagonal;

  KOKKOS_FUNCTION bool is_above(const Standing& other) const {
    return degree > other.degree || (degree == other.degree && diagonal < other.diagonal);
  }
};

/// The nodes that one takes its value from, as columns of A, or -1. It is its own if it stays on the next level.
struct Parents {
  int first, second;
};

template <class Wide>
KOKKOS_FORCEINLINE_FUNCTION double trace_of(const Blocks<const Wide>& A, Index node, int k) {
  double sum = 0;
  for (int r = 0; r < A.height; ++r) sum += real_part(A.row(node, r)[Index(k) * A.width + r]);
  return sum;
}

/// The modes beyond the leading ones are rotations, whose difference at two nodes is as long as the way between them.
/// It is 0 without them, or if a dof is not free.
template <class Wide>
KOKKOS_FUNCTION double squared_distance(const Wide* v, int block, int count, int leading, Index node, Index other) {
  double sum = 0;
  for (int r = 0; r < block && count > leading; ++r) {
    const Wide *const a = v + (node * block + r) * count, *const b = v + (other * block + r) * count;
    if (a[r] == Wide(0) || b[r] == Wide(0)) return 0;
    for (int k = leading; k < count; ++k) sum += squared(a[k] - b[k]);
  }
  return sum;
}

/// Of two owned nodes.
KOKKOS_INLINE_FUNCTION bool covers_exactly(const GraphView& g, Index cover, Index node) {
  for (int e = g.offsets[node]; e < g.offsets[node + 1]; ++e) {
    if (g.find(cover, g.columns[e]) < 0) return false;
  }
  return true;
}

/// It compares the rows themselves, and knows only the owned nodes.
template <class Wide, class Exec>
MidsideSample sample_midsides(Context<Exec>& context, const LevelValues<Wide, Exec>& level) {
  const Blocks<const Wide> A = level.matrix();
  const GraphView g = A.g;
  const Index samples = smaller(g.rows, 512);
  const auto found = context.template take<MidsideSample>(samples);
  MidsideSample* const of_node = found.data();
  const Wide *const damping = level.damping.data(), *const v = level.right.data();
  const int count = level.count, leading = level.leading;
  const auto diagonal = NONZERO_LAMBDA(Index node, int r) {
    const int edge = g.find(node, node);
    return edge < 0 ? 0 : magnitude(A.row(node, r)[Index(edge - g.offsets[node]) * A.width + r]);
  };
  for_each_in_lanes(
      "Nonzero::Amg::sample_midsides", context.exec, samples, lane_bits(context.exec, 1, 32, 1),
      NONZERO_LAMBDA(Index s, Lanes<Exec> lanes) {
        const Index i = samples == g.rows ? s : spread(s, g.rows);
        const int* const nodes = g.columns + g.offsets[i];
        const int degree = g.degree(i);
        const bool counts = degree > 1 && nodes[degree - 1] < g.rows && damping[i * A.height] != Wide(0);
        int covers = 0;
        double squares = 0, farthest = 0, nearest = HUGE_VAL;
        for (int k = lanes.own(); counts && k < degree && degree <= most_neighbours_of_a_midside; k += lanes.count()) {
          covers += g.degree(nodes[k]) > degree && covers_exactly(g, nodes[k], i) ? 1 : 0;
          if (const double apart = squared_distance(v, A.height, count, leading, i, nodes[k]); apart > 0) {
            farthest = larger(farthest, apart);
            nearest = smaller(nearest, apart);
          }
          if (g.degree(nodes[k]) > most_degrees_of_a_midside * degree) continue;
          for (int r = 0; r < A.height; ++r) {
            for (int c = 0; c < A.width; ++c) {
              const double size = nodes[k] == i && r == c ? 0 : magnitude(A.row(i, r)[Index(k) * A.width + c]);
              squares += size / diagonal(i, r) * (size / diagonal(nodes[k], c)) / A.height;
            }
          }
        }
        const double is_midside = lanes.sum(covers) == 2 ? 1 : 0;
        squares = lanes.sum(squares);
        const double stretch = log2(larger(1.0, lanes.largest(farthest) / -lanes.largest(-nearest))) / 2;
        if (lanes.own() == 0) of_node[s] = {counts ? 1.0 : 0.0, is_midside, is_midside * squares, is_midside * stretch};
      });
  Reduced<MidsideSample> all;
  for (const MidsideSample& sample : context.download(of_node, samples)) all += Reduced<MidsideSample>{sample};
  return context.sum(all.sums);
}

struct Covers {
  Buffer<std::uint64_t> of_node;  // a bit for each edge to a cover
  Buffer<bool> is_corner;         // with ghosts
};

// A corner has no cover above it, unless all its elements share an edge. The other corner of that is then above it, and
// the node between them below. That tells it from a midside node whose other corner is a support that was left out.
template <class Wide, class Exec>
Covers find_covers(Context<Exec>& context, const LevelValues<Wide, Exec>& level) {
  const NodeSet<Exec>& nodes = level.graph->columns;
  const Blocks<const Wide> A = level.matrix();
  const GraphView g = A.g;
  const NodeNumbers numbers = nodes.numbers();
  const auto all_bits = context.template take<NeighbourBits>(g.cols);
  const auto all_standings = context.template take<Standing>(g.cols);
  NeighbourBits* const bits = all_bits.data();
  Standing* const standings = all_standings.data();
  const double* const diagonal = level.scales.data();
  for_each(
      "Nonzero::Amg::neighbour_bits", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        NeighbourBits own{};
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) own.add(numbers.global(g.columns[e]));
        bits[i] = own;
        standings[i] = {g.degree(i), static_cast<float>(diagonal[i * A.height])};
      });
  nodes.update(context, bits);
  nodes.update(context, standings);

  const Covers covers{context.template take<std::uint64_t>(g.rows), context.template take<bool>(g.cols)};
  std::uint64_t* const of_node = covers.of_node.data();
  bool* const is_corner = covers.is_corner.data();
  for_each(
      "Nonzero::Amg::covers", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        const int* const others = g.columns + g.offsets[i];
        const int degree = g.degree(i) <= most_neighbours_of_a_midside ? g.degree(i) : 0;
        const NeighbourBits own = bits[i];
        std::uint64_t found = 0;
        for (int k = 0; k < degree; ++k) found |= std::uint64_t(bits[others[k]].has_all_of(own)) << k;
        int above = 0, beside = 0;  // the latter counts this node too
        for (std::uint64_t left = found; left != 0; left &= left - 1) {
          const Standing other = standings[others[lowest_bit(left)]];
          above += other.is_above(standings[i]) ? 1 : 0;
          beside += !other.is_above(standings[i]) && other.degree == degree ? 1 : 0;
        }
        of_node[i] = found;
        is_corner[i] = above == 0 || (above == 1 && beside > 1);
      });
  nodes.update(context, is_corner);
  return covers;
}

/// Whether the modes at a node are the mean of those at its parents, in the dofs that are free in all three.
template <class Wide>
KOKKOS_FUNCTION bool is_in_the_middle(const Wide* v, int block, int count, Index node, const Parents& parents) {
  double off = 0, apart = 0, size = 0;
  for (int r = 0; r < block; ++r) {
    const Wide *const own = v + (node * block + r) * count, *const a = v + (Index(parents.first) * block + r) * count,
                      *const b = v + (Index(parents.second) * block + r) * count;
    const int mode = smaller(r, count - 1);
    if (own[mode] == Wide(0) || a[mode] == Wide(0) || b[mode] == Wide(0)) continue;
    for (int k = 0; k < count; ++k) {
      off += squared(own[k] - 0.5 * (a[k] + b[k]));
      apart += squared(a[k] - b[k]);
      size += squared(own[k]);
    }
  }
  return off <= most_off_the_middle * most_off_the_middle * apart + 0x1p-80 * size;
}

/// Of the corners that cover a node, those two pull on it hardest. A node without neighbours has none. One stays if it
/// has four, as in the middle of a quadrilateral, or if a corner pushes it, as in obtuse elements: that saves up to a
/// fifth of the iterations.
template <class Wide, class Exec>
Buffer<Parents> find_parents(Context<Exec>& context, const LevelValues<Wide, Exec>& level, bool checks_modes) {
  const Covers covers = find_covers(context, level);
  const Blocks<const Wide> A = level.matrix();
  const std::uint64_t* const of_node = covers.of_node.data();
  const bool* const is_corner = covers.is_corner.data();
  const Wide* const v = level.right.data();
  const int count = level.count;
  const auto all = context.template take<Parents>(A.g.rows);
  Parents* const parents = all.data();
  for_each(
      "Nonzero::Amg::parents", context.exec, A.g.rows, NONZERO_LAMBDA(Index i) {
        const int* const others = A.g.columns + A.g.offsets[i];
        const int degree = A.g.degree(i);
        Parents own{-1, -1};
        std::uint64_t corners = 0;
        int candidates = 0;
        for (std::uint64_t left = is_corner[i] ? 0 : of_node[i]; left != 0; left &= left - 1) {
          const int k = lowest_bit(left);
          corners |= std::uint64_t(is_corner[others[k]]) << k;
          candidates += is_corner[others[k]] ? 1 : 0;
        }
        double first = HUGE_VAL, second = HUGE_VAL;  // their couplings
        for (; corners != 0; corners &= corners - 1) {
          const int k = lowest_bit(corners);
          const double coupling = trace_of(A, i, k);
          const bool is_doubtful = (candidates > 2 || coupling > 0) && others[k] < A.g.rows;
          if (is_doubtful && !covers_exactly(A.g, others[k], i)) {
            --candidates;
            continue;
          }
          if (coupling <= first) {
            own = {others[k], own.first};
            second = first;
            first = coupling;
          } else if (coupling <= second) {
            own.second = others[k];
            second = coupling;
          }
        }
        bool stays = own.first < 0 && degree > 1;
        if (own.second >= 0) {
          stays = candidates > 3 || second > 0 || (checks_modes && !is_in_the_middle(v, A.height, count, i, own));
        } else if (own.first >= 0) {
          double sum = 0;
          for (int k = 0; k < degree; ++k) sum += trace_of(A, i, k);
          stays = magnitude(sum) <
                  least_sum_beside_a_support * trace_of(A, i, place_in(others, degree, static_cast<int>(i)));
        }
        parents[i] = stays ? Parents{static_cast<int>(i), -1} : own;
      });
  return all;
}

}  // namespace

template <class Wide, class Exec>
std::optional<Interpolation<Wide, Exec>> interpolation_from_corners(Context<Exec>& context,
                                                                    const LevelValues<Wide, Exec>& level,
                                                                    bool checks_modes) {
  const Exec& exec = context.exec;
  const NodeGraph<Exec>& A = *level.graph;
  const MidsideSample sample = sample_midsides(context, level);
  if (sample.midsides <= least_sampled_midsides * sample.nodes ||
      sample.squares > most_squares(level.block) * sample.midsides || sample.stretch > most_stretch * sample.midsides)
    return std::nullopt;

  const Buffer<Parents> all_parents = find_parents(context, level, checks_modes);
  const Parents* const parents = all_parents.data();
  const auto all_numbers = context.template take<Index>(A.columns.size());  // on the next level
  Index* const numbers = all_numbers.data();
  const int nodes = A.rows.count;
  const Ownership coarse(context.starts(scan(
                             "Nonzero::Amg::number", exec, 0, nodes,
                             NONZERO_LAMBDA(Index i, Index & earlier, bool final) {
                               if (final) numbers[i] = parents[i].first == i ? earlier : -1;
                               earlier += parents[i].first == i ? 1 : 0;
                             })),
                         context.rank());
  if (static_cast<double>(coarse.total()) > most_kept_nodes * static_cast<double>(A.rows.total())) return std::nullopt;

  const auto offsets = context.template take<int>(Index(nodes) + 1, Life::kept);
  const auto sources = context.template take<int>(coarse.count, Life::kept);
  int *const starts = offsets.data(), *const source = sources.data();
  const Index first = coarse.first;
  for_each(
      "Nonzero::Amg::number", exec, nodes, NONZERO_LAMBDA(Index i) {
        starts[i] = (parents[i].first >= 0 ? 1 : 0) + (parents[i].second >= 0 ? 1 : 0);
        if (numbers[i] < 0) return;
        source[numbers[i]] = static_cast<int>(i);
        numbers[i] += first;
      });
  A.columns.update(context, numbers);
  std::vector<Index> reached = context.download(numbers + nodes, all_numbers.size() - nodes);
  std::erase(reached, -1);
  NodeSet<Exec> columns(context, coarse, reached);
  columns.connect(context);

  const Index edges = offsets_from_counts(exec, offsets);
  const auto indices = context.template take<int>(edges, Life::kept);
  const auto weights = context.template take<narrow_t<Wide>>(edges, Life::kept);
  int* const index = indices.data();
  narrow_t<Wide>* const weight = weights.data();
  const NodeNumbers known = columns.numbers();
  for_each(
      "Nonzero::Amg::corners", exec, nodes, NONZERO_LAMBDA(Index i) {
        const Parents own = parents[i];
        if (own.first < 0) return;
        const int a = known.local(numbers[own.first]), b = own.second < 0 ? a : known.local(numbers[own.second]);
        index[starts[i]] = smaller(a, b);
        index[starts[i + 1] - 1] = larger(a, b);
        weight[starts[i]] = weight[starts[i + 1] - 1] = own.first == i ? 1.0F : 0.5F;
      });
  return Interpolation<Wide, Exec>{{A.rows, columns, offsets, indices}, weights, 1, sources};
}

#define NONZERO_INSTANTIATE(Wide, Exec)                                                        \
  template std::optional<Interpolation<Wide, Exec>> interpolation_from_corners(Context<Exec>&, \
                                                                               const LevelValues<Wide, Exec>&, bool);
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
