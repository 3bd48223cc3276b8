// The patterns of products, sums and transposes.
#include "sparse/distinct.hpp"
#include "sparse/product.hpp"
#include "sparse/transpose.hpp"

namespace nonzero::detail {
namespace {

struct ProductNeighbours {
  GraphView a, b;
  const int* only;  // offsets, or null

  KOKKOS_FORCEINLINE_FUNCTION int items(int row) const {
    return only != nullptr && only[row] == only[row + 1] ? 0 : a.degree(row);
  }
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int row, int item, const Add& add) const {
    const int j = a.columns[a.offsets[row] + item], end = b.offsets[j + 1];
    for (int f = b.offsets[j]; f < end; ++f) add(b.columns[f]);
  }
};

enum class Diagonal { as_given, added };

struct SumNeighbours {
  GraphView a, b;
  Diagonal diagonal;

  KOKKOS_FUNCTION int items(int row) const {
    return a.degree(row) + b.degree(row) + (diagonal == Diagonal::added ? 1 : 0);
  }
  template <class Add>
  KOKKOS_FUNCTION void visit(int row, int item, const Add& add) const {
    const int in_b = item - a.degree(row);
    add(in_b < 0 ? a.columns[a.offsets[row] + item] : in_b < b.degree(row) ? b.columns[b.offsets[row] + in_b] : row);
  }
};

template <class Exec>
NodeGraph<Exec> renumbered(Context<Exec>& context, const NodeGraph<Exec>& graph, const NodeSet<Exec>& columns,
                           Life life) {
  if (columns.ghosts() == graph.columns.ghosts()) return {graph.rows, columns, graph.offsets, graph.indices};
  const auto indices = context.template take<int>(graph.edges(), life);
  renumber(context, graph, columns, indices.data());
  return {graph.rows, columns, graph.offsets, indices};
}

template <class Exec>
double mean_degree(const NodeGraph<Exec>& graph) {
  return static_cast<double>(graph.edges()) / larger(graph.view().rows, 1);
}

/// Of two square graphs, and not connected.
template <class Exec>
NodeGraph<Exec> graph_of_sum(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& B,
                             Diagonal diagonal) {
  std::vector<Index> ghosts = A.columns.ghosts();
  ghosts.insert(ghosts.end(), B.columns.ghosts().begin(), B.columns.ghosts().end());
  const NodeSet<Exec> columns(context, A.rows, ghosts);
  const NodeGraph<Exec> a = renumbered(context, A, columns, Life::temporary),
                        b = renumbered(context, B, columns, Life::temporary);
  return graph_of_distinct(context, A.rows, columns, SumNeighbours{a.view(), b.view(), diagonal}, a.edges() + b.edges(),
                           static_cast<Index>(1.5 * larger(mean_degree(a), mean_degree(b))));
}

/// Of the owned columns, for CPUs. Each thread counts the edges of its own rows, which then fall in order.
template <class Exec>
SortedRows transpose_by_parts(Context<Exec>& context, const NodeGraph<Exec>& graph) {
  const GraphView g = graph.view();
  const Index parts = DeviceTraits<Exec>::threads(context.exec), rows = graph.columns.own.count;
  const auto offsets = context.template take<int>(rows + 1, Life::kept);
  const auto of_parts = context.filled(parts * rows, 0);
  const auto for_each_edge = [&](const auto& body) {
    for_each("Nonzero::sparse::transpose", context.exec, parts, [&](Index part) {
      int* const own = of_parts.data() + part * rows;
      for (Index i = g.rows * part / parts, end = g.rows * (part + 1) / parts; i < end; ++i) {
        for (int e = g.offsets[i], last = g.offsets[i + 1]; e < last; ++e) {
          if (const int j = g.columns[e]; j < rows) body(i, j, own[j]++);
        }
      }
    });
  };
  for_each_edge([](Index, int, int) {});
  for_each("Nonzero::sparse::transpose", context.exec, rows, [&](Index j) {
    int before = 0;
    for (Index part = 0; part < parts; ++part) {
      const int count = std::exchange(of_parts.data()[part * rows + j], before);
      before += count;
    }
    offsets.data()[j] = before;
  });
  const auto indices = context.template take<int>(offsets_from_counts(context.exec, offsets), Life::kept);
  for_each_edge([to = indices.data(), starts = offsets.data()](Index i, int j, int place) {
    to[starts[j] + place] = static_cast<int>(i);
  });
  return {offsets, indices};
}

/// The same for GPUs.
template <class Exec>
SortedRows transpose_atomically(Context<Exec>& context, const NodeGraph<Exec>& graph) {
  const Exec& exec = context.exec;
  const int *const columns = graph.indices.data(), rows = graph.columns.own.count;
  const auto offsets = context.filled(Index(rows) + 1, 0, Life::kept);
  Buffer<int> places = context.template take<int>(graph.edges());  // of each edge in its column
  int *const starts = offsets.data(), *const place = places.data();
  for_each(
      "Nonzero::sparse::count", exec, graph.edges(), NONZERO_LAMBDA(Index e) {
        if (columns[e] < rows) place[e] = Kokkos::atomic_fetch_add(starts + columns[e], 1);
      });
  const auto indices = context.template take<int>(offsets_from_counts(exec, offsets), Life::kept);
  int* const listed = indices.data();
  for_each_entry(
      "Nonzero::sparse::place", exec, graph.offsets.view(exec), graph.edges(), NONZERO_LAMBDA(Index i, Index e) {
        if (columns[e] < rows) listed[starts[columns[e]] + place[e]] = static_cast<int>(i);
      });
  places = {};
  sort_rows(context, {offsets, indices});
  return {offsets, indices};
}

}  // namespace

// The rows of B that one row of A joins overlap, so their union grows with about the root of their number.
template <class Exec>
ProductPlan<Exec> ProductPlan<Exec>::of(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& B,
                                        const NodeGraph<Exec>* only) {
  ProductPlan plan{Extension<Exec>::with_rows(context, B, A.columns.ghosts())};
  const NodeGraph<Exec>& right = plan.right.graph;
  const ProductNeighbours source{A.view(), right.view(), only != nullptr ? only->offsets.data() : nullptr};
  const auto expected = static_cast<Index>(std::sqrt(mean_degree(A)) * mean_degree(right));
  plan.graph = graph_of_distinct(context, A.rows, right.columns, source, A.edges(), expected,
                                 only != nullptr ? Order::any_on_cpu : Order::ascending);
  return plan;
}

template <class Exec>
NodeGraph<Exec> with_used_ghosts(Context<Exec>& context, const NodeGraph<Exec>& graph) {
  const std::vector<Index>& all = graph.columns.ghosts();
  const auto marks = context.filled(std::ssize(all), char(0));
  char* const is_used = marks.data();
  const int *const columns = graph.indices.data(), owned = graph.columns.own.count;
  for_each(
      "Nonzero::sparse::used", context.exec, all.empty() ? 0 : graph.edges(), NONZERO_LAMBDA(Index e) {
        if (columns[e] >= owned) is_used[columns[e] - owned] = 1;
      });
  const std::vector<char> on_host = context.download(is_used, marks.size());
  std::vector<Index> used;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (on_host[k] != 0) used.push_back(all[k]);
  }
  NodeGraph<Exec> result = renumbered(context, graph, {context, graph.columns.own, used}, Life::kept);
  result.columns.connect(context);
  return result;
}

template <class Exec>
TransposePlan<Exec> TransposePlan<Exec>::of(Context<Exec>& context, const NodeGraph<Exec>& B) {
  TransposePlan plan{Extension<Exec>::with_own_columns(context, B)};
  SortedRows found;
  if constexpr (on_host<Exec>) {
    found = transpose_by_parts(context, plan.source.graph);
  } else {
    found = transpose_atomically(context, plan.source.graph);
  }
  plan.graph = {B.columns.own, {context, B.rows, plan.source.added_rows}, found.offsets, found.indices};
  return plan;
}

template <class Exec>
NodeGraph<Exec> with_mirrors(Context<Exec>& context, const NodeGraph<Exec>& graph) {
  NodeGraph<Exec> both =
      graph_of_sum(context, graph, TransposePlan<Exec>::of(context, graph).graph, Diagonal::as_given);
  if (!context.any(both.edges() != graph.edges())) return graph;
  both.columns.connect(context);
  return both;
}

template <class Exec>
NodeGraph<Exec> square_union(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& B) {
  NodeGraph<Exec> both = graph_of_sum(context, A, B, Diagonal::added);
  both.columns.connect(context);
  return both;
}

#define NONZERO_INSTANTIATE(Exec)                                                    \
  template struct ProductPlan<Exec>;                                                 \
  template struct TransposePlan<Exec>;                                               \
  template NodeGraph<Exec> with_used_ghosts(Context<Exec>&, const NodeGraph<Exec>&); \
  template NodeGraph<Exec> with_mirrors(Context<Exec>&, const NodeGraph<Exec>&);     \
  template NodeGraph<Exec> square_union(Context<Exec>&, const NodeGraph<Exec>&, const NodeGraph<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
