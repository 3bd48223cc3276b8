// The upper blocks of a symmetric matrix on any mesh, for GPUs. Every edge names its column and its block:
// an edge below the diagonal names its mirror's, which the cache still holds from an earlier row.
//
//   | A B . |    values  A B C D E          each block row by row
//   | B'C D |    edges   (0,A) (1,B) | (0,B) (1,C) (2,D) | (1,D) (2,E)
//   | . D'E |

#include "layouts/layout_map.hpp"

namespace nonzero::detail {
namespace {

struct alignas(8) Edge {
  int column, first_value;
};

/// One team of threads would take too long over a longer row, so it and its mirrors are left over.
constexpr int longest_row = 1024;

KOKKOS_INLINE_FUNCTION bool is_held(const GraphView& g, Index node, Index other) {
  return g.degree(node) <= longest_row && g.degree(other) <= longest_row;
}

constexpr int threads = 256;
/// On an H100 with 3 x 3 blocks, 3, 4 or 8 loads in flight were 2 to 7% slower.
constexpr int in_flight = 5, resident_teams = 6;

template <class Exec>
using BlockTeams = Teams<Exec, threads, resident_teams, threads * sizeof(double)>;

/// A thread to each place in a block, so that neighbouring threads read neighbouring values.
template <int Block, class Exec, class Value, class Scalar>
void multiply_by_team(const Exec& exec, int nodes, const int* offsets, const Edge* edges, const Value* values,
                      const Column<Scalar>& product) {
  constexpr int area = Block * Block, nodes_a_team = threads / area;
  using Launch = BlockTeams<Exec>;
  Launch::launch(
      "Nonzero::tuned::half_blocks", exec, divide_up(nodes, nodes_a_team),
      NONZERO_LAMBDA(const typename Launch::Team& team) {
        Scalar* const sums = Launch::template scratch<Scalar>(team);
        const int first = team.league_rank() * nodes_a_team, count = smaller(nodes_a_team, nodes - first);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count * area), [&](int t) {
          const int node = first + t / area, place = t % area, c = t % Block, flipped = c * Block + place / Block;
          const int end = load_cached(offsets + node + 1);
          Scalar sum = 0;
          for (int e = load_cached(offsets + node); e < end; e += in_flight) {
            Edge edge[in_flight];
            Value a[in_flight];
            Scalar b[in_flight];
            for (int u = 0; u < in_flight; ++u) edge[u] = edges[smaller(e + u, end - 1)];
            for (int u = 0; u < in_flight; ++u) {
              a[u] = e + u < end
                         ? load_cached(values + (edge[u].first_value + (edge[u].column < node ? flipped : place)))
                         : 0;
              b[u] = e + u < end ? load_cached(product.x + (edge[u].column * Block + c)) : 0;
            }
            for (int u = 0; u < in_flight; ++u) sum += a[u] * b[u];
          }
          sums[t] = sum;
        });
        team.team_barrier();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count * Block), [&](int r) {
          Scalar sum = 0;
          for (int c = 0; c < Block; ++c) sum += sums[r * Block + c];
          product.store(first * Block + r, sum);
        });
      });
}

template <class Exec>
class HalfBlocks : public LayoutOf<Exec, HalfBlocks<Exec>> {
 public:
  using Layout<Exec>::size;

  HalfBlocks(const Exec& exec, const Graph<Exec>& graph) : LayoutOf<Exec, HalfBlocks>(graph) {
    build(exec, graph.view(), graph.block * graph.block);
    size.row_step = graph.block;
    size.index_bytes_read = size.index_bytes_held = bytes_in(offsets_, edges_);
  }

  void build(const Exec& exec, const GraphView& g, int area) {
    const auto offsets = allocate<int, Exec>("Nonzero::half_blocks::offsets", Index(g.rows) + 1);
    const auto blocks_before = allocate<int, Exec>("Nonzero::half_blocks::ranks", Index(g.rows) + 1);
    for_each(
        "Nonzero::half_blocks::count", exec, g.rows, NONZERO_LAMBDA(Index node) {
          int held = 0, upper = 0;
          for (int e = g.offsets[node]; e < g.offsets[node + 1]; ++e) {
            if (!is_held(g, node, g.columns[e])) continue;
            ++held;
            upper += g.columns[e] >= node ? 1 : 0;
          }
          offsets(node) = held;
          blocks_before(node) = upper;
        });
    size.edges = counts_to_offsets(exec, offsets);
    size.slots = counts_to_offsets(exec, blocks_before) * area;

    const auto edges = allocate<Edge, Exec>("Nonzero::half_blocks::edges", size.edges);
    for_each(
        "Nonzero::half_blocks::upper", exec, g.rows, NONZERO_LAMBDA(Index node) {
          int next = offsets(node), block = blocks_before(node);
          for (int e = g.offsets[node]; e < g.offsets[node + 1]; ++e) {
            if (is_held(g, node, g.columns[e]))
              edges(next++) = {g.columns[e], g.columns[e] >= node ? area * block++ : 0};
          }
        });
    for_each_entry(
        "Nonzero::half_blocks::lower", exec, offsets, size.edges, NONZERO_LAMBDA(Index node, Index e) {
          const int other = edges(e).column;
          if (other >= node) return;
          edges(e).first_value = edges(bisect(offsets(other), offsets(other + 1), [&](Index m) {
                                   return edges(m).column >= node;
                                 })).first_value;
        });
    wait_for(exec);
    offsets_ = offsets;
    edges_ = edges;
  }

  Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const override {
    const auto result = allocate<int, Exec>("Nonzero::half_blocks::places", graph.edges());
    const GraphView g = graph.view();
    const int* const offsets = offsets_.data();
    const Edge* const edges = edges_.data();
    for_each(
        "Nonzero::half_blocks::places", exec, g.rows, NONZERO_LAMBDA(Index node) {
          int next = offsets[node];
          for (int e = g.offsets[node]; e < g.offsets[node + 1]; ++e) {
            const int place = is_held(g, node, g.columns[e]) ? edges[next++].first_value : left_over;
            result(e) = place != left_over && g.columns[e] < node ? mirrored_edge : place;
          }
        });
    return result;
  }

  bool can_launch() const override { return BlockTeams<Exec>::can_launch(); }

  template <int Block, class Value, class Scalar>
  Index run(const Exec& exec, const Value* values, const Column<Scalar>& column, double* /*dots*/) const {
    multiply_by_team<Block>(exec, this->rows_, offsets_.data(), edges_.data(), values, column);
    return 0;
  }

 private:
  Array<int, Exec> offsets_;
  Array<Edge, Exec> edges_;
};

}  // namespace

template <class Exec>
LayoutPointer<Exec> make_half_blocks(const Exec& exec, const Graph<Exec>& graph) {
  return std::make_shared<HalfBlocks<Exec>>(exec, graph);
}

#define NONZERO_INSTANTIATE(Exec) template LayoutPointer<Exec> make_half_blocks(const Exec&, const Graph<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
