// A breadth-first (Cuthill-McKee) numbering, level by level in parallel, the same on every run.
#include "graph/graph.hpp"

namespace nonzero::detail {
namespace {

constexpr int unreached = static_cast<int>(largest_index<int>);

/// As a parent. A search through a hub would put the whole graph into one level.
constexpr int hub = -2;

/// Each level and each component costs a wait for the device, so a graph gets only as many as its size is
/// worth. What lies beyond them keeps its order.
constexpr Index edges_a_level = 1024, least_levels = 256, most_levels = 8192, most_components = 256;

template <class Exec>
struct Search {
  Search(const Exec& space, const Graph<Exec>& graph)
      : exec(space),
        g(graph.view()),
        longest(longest_ordinary_row(graph.rows, graph.edges())),
        level_limit(smaller(larger(graph.edges() / edges_a_level, least_levels), most_levels)),
        order(allocate<int, Exec>("Nonzero::tuned::order", g.rows)),
        parent(allocate<int, Exec>("Nonzero::tune::parents", g.rows)) {
    restart();
  }

  void restart() {
    const GraphView graph = g;
    const Index most = longest;
    int* const parents = parent.data();
    for_each(
        "Nonzero::reorder::start", exec, g.rows,
        NONZERO_LAMBDA(Index node) { parents[node] = graph.degree(node) > most ? hub : unreached; });
    count = 0;
    levels = 0;
  }

  /// The first node with neighbours that is not yet numbered, or the number of nodes.
  Index next_seed() const {
    const GraphView graph = g;
    const int* const parents = parent.data();
    return first_where(
        "Nonzero::reorder::seed", exec, g.rows,
        NONZERO_LAMBDA(Index node) { return parents[node] == unreached && graph.degree(node) > 1; });
  }

  /// Numbers what `seed` reaches. A node follows the earliest of its neighbours in the level before.
  void number_from(Index seed) {
    const GraphView graph = g;
    int *const nodes = order.data(), *const parents = parent.data();
    fill(exec, nodes + count, 1, static_cast<int>(seed));
    fill(exec, parents + seed, 1, -1);
    for (Index begin = count++; begin < count && levels < level_limit; ++levels) {
      const Index end = count;
      for_each(
          "Nonzero::reorder::claim", exec, end - begin, NONZERO_LAMBDA(Index k) {
            const auto position = static_cast<int>(begin + k);
            for (int e = graph.offsets[nodes[position]]; e < graph.offsets[nodes[position] + 1]; ++e) {
              if (parents[graph.columns[e]] > position) Kokkos::atomic_fetch_min(parents + graph.columns[e], position);
            }
          });
      count += scan(
          "Nonzero::reorder::number", exec, begin, end, NONZERO_LAMBDA(Index position, Index & before, bool final) {
            for (int e = graph.offsets[nodes[position]]; e < graph.offsets[nodes[position] + 1]; ++e) {
              if (parents[graph.columns[e]] != position) continue;
              if (final) nodes[end + before] = graph.columns[e];
              ++before;
            }
          });
      begin = end;
    }
  }

  void number_the_rest() const {
    int* const rest = order.data() + count;
    const int* const parents = parent.data();
    scan(
        "Nonzero::reorder::rest", exec, 0, g.rows, NONZERO_LAMBDA(Index node, Index & before, bool final) {
          if (parents[node] != unreached && parents[node] != hub) return;
          if (final) rest[before] = static_cast<int>(node);
          ++before;
        });
  }

  Exec exec;
  GraphView g;
  Index longest, level_limit;
  Array<int, Exec> order, parent;  // the node at each position; the position of each node's parent
  Index count = 0;
  int levels = 0;
};

}  // namespace

template <class Exec>
Array<int, Exec> breadth_first_order(const Exec& exec, const Graph<Exec>& g) {
  Search<Exec> search(exec, g);
  Index seed = search.next_seed();
  if (seed < g.rows) {  // starting from the far end makes the levels thinner
    search.number_from(seed);
    seed = element(exec, search.order, search.count - 1);
    search.restart();
  }
  for (int component = 0; seed < g.rows && component < most_components && search.levels < search.level_limit;
       ++component, seed = search.next_seed()) {
    search.number_from(seed);
  }
  search.number_the_rest();
  return search.order;
}

template <class Exec>
Graph<Exec> reordered(const Exec& exec, const Graph<Exec>& graph) {
  const GraphView g = graph.view();
  const auto old_of_new = breadth_first_order(exec, graph);
  const auto new_of_old = allocate<int, Exec>("Nonzero::tuned::order", g.rows);
  const auto offsets = allocate<int, Exec>("Nonzero::tune::reordered", Index(g.rows) + 1);
  const auto columns = allocate<int, Exec>("Nonzero::tune::reordered", graph.edges());
  for_each(
      "Nonzero::reorder::invert", exec, g.rows, NONZERO_LAMBDA(Index node) {
        new_of_old(old_of_new(node)) = static_cast<int>(node);
        offsets(node) = g.degree(old_of_new(node));
      });
  counts_to_offsets(exec, offsets);
  for_each_entry(
      "Nonzero::reorder::renumber", exec, offsets, graph.edges(), NONZERO_LAMBDA(Index node, Index e) {
        columns(e) = new_of_old(g.columns[g.offsets[old_of_new(node)] + (e - offsets(node))]);
      });
  sort_segments(exec, offsets, columns, Ascending());
  return {g.rows, g.cols, offsets, columns, graph.block, graph.first_row, new_of_old, old_of_new};
}

#define NONZERO_INSTANTIATE(Exec)                                                 \
  template Array<int, Exec> breadth_first_order(const Exec&, const Graph<Exec>&); \
  template Graph<Exec> reordered(const Exec&, const Graph<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
