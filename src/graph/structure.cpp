#include "graph/structure.hpp"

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
  return find_blocks(exec, SortedPattern<Exec>(exec, pattern).graph, false).block;
}

template <class Exec>
SumPlan<Exec, int, int> Structure<Exec>::merged_with_diagonal(const Exec& exec, const Graph<Exec>& graph) {
  const GraphView g = graph.view();
  const Index edges = graph.edges(), count = edges + g.rows;
  require_fits<int>("Preconditioner", "the number of entries and rows", count);
  const auto from = allocate<int, Exec>("Nonzero::merged::from", count),
             to = allocate<int, Exec>("Nonzero::merged::to", count);
  for_each(
      "Nonzero::merged", exec, count, NONZERO_LAMBDA(Index e) {
        from(e) = static_cast<int>(e < edges ? segment_of(g.offsets, g.rows, e) : e - edges);
        to(e) = e < edges ? g.columns[e] : from(e);
      });
  return make_sum_plan<Exec, int>(exec, g.rows, g.cols, count, from.data(), to.data());
}

template <class Exec>
Graph<Exec> Structure<Exec>::undirected(const Exec& exec, const Graph<Exec>& graph, const bool* keep) {
  const int* const all_columns = graph.columns.data();
  const Graph<Exec> kept = select_edges(
      exec, graph, NONZERO_LAMBDA(Index i, int e) { return all_columns[e] != i && (keep == nullptr || keep[e]); });
  const GraphView g = kept.view();
  const auto difference = sum_of<std::uint64_t>(
      "Nonzero::is_undirected", exec, g.rows, NONZERO_LAMBDA(Index i) {
        std::uint64_t sum = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          sum += mirrored_hash(i, g.columns[e]);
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
  const auto both = make_sum_plan<Exec, int>(exec, g.rows, g.cols, 2 * edges, from.data(), to.data());
  return {g.rows, g.cols, both.offsets, both.columns};
}

#define NONZERO_INSTANTIATE(Exec) template struct Structure<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
