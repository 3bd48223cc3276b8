// A breadth-first (Cuthill-McKee) numbering, level by level in parallel, the same on every run.
#include "core/lanes.hpp"
#include "graph/graph.hpp"

namespace nonzero::detail {
namespace {

constexpr int unreached = static_cast<int>(largest_index<int>);

/// As a parent. A search through a hub would put the whole graph into one level.
constexpr int hub = -2;

/// Each level and each component costs a wait for the device, so a graph gets only as many as its size is
/// worth. What lies beyond them keeps its order.
constexpr Index edges_a_level = 1024, least_levels = 256, most_levels = 8192, most_components = 256;

/// Of each node. Its further edges are looked at one by one.
constexpr int marked_edges = 64;

template <class Exec>
struct Search {
  Search(const Exec& space, const Graph<Exec>& graph)
      : exec(space),
        g(graph.view()),
        longest(longest_ordinary_row(graph.rows, graph.edges())),
        mean_degree(graph.edges() / larger(graph.rows, 1)),
        level_limit(smaller(larger(graph.edges() / edges_a_level, least_levels), most_levels)),
        order(allocate<int, Exec>("Nonzero::tuned::order", g.rows)),
        parent(allocate<int, Exec>("Nonzero::tune::parents", g.rows)),
        children(allocate<std::uint64_t, Exec>("Nonzero::tune::children", g.rows)) {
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
    fill(exec, order.data() + count, 1, static_cast<int>(seed));
    fill(exec, parent.data() + seed, 1, -1);
    for (Index begin = count++; begin < count && levels < level_limit; ++levels) {
      const Index end = count;
      find_children(begin, end);
      count += number_children(begin, end);
      begin = end;
    }
  }

  /// Of the level at these positions. It is too small to fill a GPU, so each node has several lanes.
  void find_children(Index begin, Index end) const {
    const GraphView graph = g;
    const int* const nodes = order.data();
    int* const parents = parent.data();
    std::uint64_t* const marks = children.data();
    const int bits = lane_bits(exec, end - begin, (end - begin) * mean_degree, 1);
    for_each_in_lanes(
        "Nonzero::reorder::claim", exec, end - begin, bits, NONZERO_LAMBDA(Index k, Lanes<Exec> lanes) {
          const auto position = static_cast<int>(begin + k);
          const int node = nodes[position];
          for (int e = graph.offsets[node] + lanes.own(); e < graph.offsets[node + 1]; e += lanes.count()) {
            if (parents[graph.columns[e]] > position) Kokkos::atomic_fetch_min(parents + graph.columns[e], position);
          }
        });
    for_each_in_lanes(
        "Nonzero::reorder::mark", exec, end - begin, bits, NONZERO_LAMBDA(Index k, Lanes<Exec> lanes) {
          const int node = nodes[begin + k];
          const int* const others = graph.columns + graph.offsets[node];
          std::uint64_t own = 0;
          for (int e = lanes.own(); e < smaller(graph.degree(node), +marked_edges); e += lanes.count())
            own |= std::uint64_t(parents[others[e]] == begin + k) << e;
          own = lanes.sum(own);
          if (lanes.own() == 0) marks[k] = own;
        });
  }

  /// Returns how many they are.
  Index number_children(Index begin, Index end) const {
    const GraphView graph = g;
    int* const nodes = order.data();
    const int* const parents = parent.data();
    const std::uint64_t* const marks = children.data();
    return scan(
        "Nonzero::reorder::number", exec, begin, end, NONZERO_LAMBDA(Index position, Index & before, bool final) {
          const int* const others = graph.columns + graph.offsets[nodes[position]];
          const auto add = [&](int e) {
            if (final) nodes[end + before] = others[e];
            ++before;
          };
          for (std::uint64_t left = marks[position - begin]; left != 0; left &= left - 1) add(lowest_bit(left));
          for (int e = marked_edges; e < graph.degree(nodes[position]); ++e) {
            if (parents[others[e]] == position) add(e);
          }
        });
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
  Index longest, mean_degree, level_limit;
  Array<int, Exec> order, parent;       // the node at each position; the position of each node's parent
  Array<std::uint64_t, Exec> children;  // for each node of a level, a bit for each edge that leads to a child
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
