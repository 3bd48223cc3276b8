#include "sparse/submatrix.hpp"

#include "sparse/distinct.hpp"

namespace nonzero::detail {
namespace {

struct SelectedNeighbours {
  GraphView a;
  const int *rows, *new_of_old;

  KOKKOS_FUNCTION int items(int row) const { return a.degree(rows[row]); }
  template <class Add>
  KOKKOS_FUNCTION void visit(int row, int item, const Add& add) const {
    if (const int column = new_of_old[a.columns[a.offsets[rows[row]] + item]]; column >= 0) add(column);
  }
};

}  // namespace

template <class Exec>
SubmatrixPlan<Exec> SubmatrixPlan<Exec>::of(Context<Exec>& context, const NodeGraph<Exec>& A, const Buffer<int>& rows,
                                            const Buffer<int>& columns) {
  const Exec& exec = context.exec;
  const Ownership own_rows(context.starts(rows.size()), context.rank()),
      own_columns(context.starts(columns.size()), context.rank());
  const auto global_numbers = context.filled(A.columns.size(), Index(-1));
  Index* const global = global_numbers.data();
  const int *const row = rows.data(), *const listed = columns.data();
  const Index first = own_columns.first;
  for_each(
      "Nonzero::sparse::select", exec, columns.size(),
      NONZERO_LAMBDA(Index k) { Kokkos::atomic_fetch_max(global + listed[k], first + k); });
  const Index repeat = first_where(
      "Nonzero::sparse::select", exec, columns.size(),
      NONZERO_LAMBDA(Index k) { return global[listed[k]] != first + k; });
  if (repeat < columns.size()) fail("submatrix", "columns has ", context.download(listed + repeat, 1)[0], " twice");
  A.columns.update(context, global);

  std::vector<Index> ghosts = context.download(global + A.columns.own.count, std::ssize(A.columns.ghosts()));
  std::erase(ghosts, -1);
  NodeSet<Exec> nodes(context, own_columns, ghosts);
  nodes.connect(context);
  const auto forwards = context.template take<int>(A.columns.size()),
             backwards = context.template take<int>(nodes.size());
  int *const new_of_old = forwards.data(), *const old_of_new = backwards.data();
  const NodeNumbers numbers = nodes.numbers();
  for_each(
      "Nonzero::sparse::select", exec, A.columns.size(), NONZERO_LAMBDA(Index j) {
        new_of_old[j] = global[j] < 0 ? -1 : numbers.local(global[j]);
        if (global[j] >= 0) old_of_new[new_of_old[j]] = static_cast<int>(j);
      });

  const GraphView a = A.view();
  const Index mean = divide_up(A.edges(), larger(a.rows, 1));
  const NodeGraph<Exec> graph =
      graph_of_distinct(context, own_rows, nodes, SelectedNeighbours{a, row, new_of_old}, mean * rows.size(), mean);
  const auto sources = context.template take<int>(graph.edges(), Life::kept);
  int* const source = sources.data();
  const int* const indices = graph.indices.data();
  for_each_entry(
      "Nonzero::sparse::select", exec, graph.offsets.view(exec), graph.edges(),
      NONZERO_LAMBDA(Index i, Index e) { source[e] = a.find(row[i], old_of_new[indices[e]]); });
  return {graph, sources};
}

#define NONZERO_INSTANTIATE(Exec) template struct SubmatrixPlan<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
