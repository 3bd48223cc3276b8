#include "graph/structure.hpp"

#include "core/instantiate.hpp"

namespace nonzero::detail {

template <class Exec>
Graph<Exec> Structure<Exec>::graph_of(const Exec& exec, const char* function, const Pattern<Exec>& pattern) {
  if (pattern.entries() > largest_index<int>)
    fail(function, "A has ", pattern.entries(), " entries, but may have at most ", largest_index<int>);
  return {static_cast<int>(pattern.rows), static_cast<int>(pattern.cols),
          converted<int, Exec>(exec, "Nonzero::offsets", pattern.offsets), pattern.columns};
}

template <class Exec>
int Structure<Exec>::block_size(const Exec& exec, const Pattern<Exec>& pattern) {
  if (pattern.entries() == 0 || pattern.entries() > largest_index<int>) return 1;
  return find_block_size(exec, SortedPattern<Exec>(exec, pattern).graph);
}

template <class Exec>
SumMap<Exec, int, int> Structure<Exec>::merged(const Exec& exec, const Graph<Exec>& graph) {
  const auto rows = segment_numbers<int, Exec>(exec, graph.offsets, graph.edges());
  return make_sum_map<Exec, int>(exec, graph.rows, graph.cols, graph.edges(), rows.data(), graph.columns.data());
}

template <class Exec>
Graph<Exec> Structure<Exec>::undirected(const Exec& exec, const Graph<Exec>& graph, const bool* keep) {
  const int* const all_columns = graph.columns.data();
  const Graph<Exec> kept = select_edges(
      exec, graph, NONZERO_LAMBDA(Index i, int e) { return all_columns[e] != i && (keep == nullptr || keep[e]); });
  const GraphView g = kept.view();
  const auto difference = sum_of<std::uint64_t>(  // between hashes of the edges and of their mirrors
      "Nonzero::is_undirected", exec, g.rows, NONZERO_LAMBDA(Index i) {
        std::uint64_t sum = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          const Index j = g.columns[e];
          const std::uint64_t hash = mix_bits(smaller(i, j) << 32 | larger(i, j));
          sum += i < j ? hash : -hash;
        }
        return sum;
      });
  if (difference == 0) return kept;

  const Index edges = kept.edges();
  require_fits<int>("Preconditioner", "twice the number of entries", 2 * edges);
  const auto from = allocate<int, Exec>("Nonzero::undirected::from", 2 * edges);
  const auto to = allocate<int, Exec>("Nonzero::undirected::to", 2 * edges);
  for_each_entry(
      "Nonzero::undirected", exec, kept.offsets, edges, NONZERO_LAMBDA(Index i, Index e) {
        from(e) = to(edges + e) = static_cast<int>(i);
        to(e) = from(edges + e) = g.columns[e];
      });
  const auto both = make_sum_map<Exec, int>(exec, g.rows, g.cols, 2 * edges, from.data(), to.data());
  return {g.rows, g.cols, both.offsets, both.columns};
}

template <class Exec>
Graph<Exec> Structure<Exec>::transposed(const Exec& exec, const Graph<Exec>& graph) {
  const auto rows = segment_numbers<int, Exec>(exec, graph.offsets, graph.edges());
  const auto by_column = group_by<int, Exec>(exec, graph.edges(), graph.cols, ElementOf<int>{graph.columns.data()});
  int* const items = by_column.items.data();
  for_each(
      "Nonzero::transposed", exec, graph.edges(), NONZERO_LAMBDA(Index k) { items[k] = rows(items[k]); });
  exec.fence();
  return {graph.cols, graph.rows, by_column.offsets, by_column.items};
}

template <class Exec>
RowGroups<Exec> Structure<Exec>::group_rows(const Exec& exec, const Array<const int, Exec>& numbers) {
  const Index count = max_of(
      "Nonzero::count_groups", exec, length(numbers), NONZERO_LAMBDA(Index i) { return Index(numbers(i)) + 1; });
  const auto groups = group_by<int, Exec>(exec, length(numbers), count, ElementOf<int>{numbers.data()});
  return {downloaded(exec, groups.offsets), groups.items};
}

#define NONZERO_INSTANTIATE(Exec) template struct Structure<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
