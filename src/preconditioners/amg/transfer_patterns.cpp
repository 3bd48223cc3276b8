#include "preconditioners/amg/transfer.hpp"
#include "sparse/distinct.hpp"

namespace nonzero::detail {
namespace {

/// A row of P has the node's own aggregate, and those that it spreads to.
struct ReachedAggregates {
  GraphView a;
  const bool* spreads;
  const int* aggregate_of;

  KOKKOS_FORCEINLINE_FUNCTION int items(int node) const { return a.degree(node); }
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int node, int item, const Add& add) const {
    const int e = a.offsets[node] + item, own = aggregate_of[node], other = aggregate_of[a.columns[e]];
    const int aggregate = spreads[e] ? other : own;  // a CPU could not predict a branch on that
    if (aggregate >= 0) add(aggregate);
  }
};

/// Of global numbers. One that is negative, or with `only_own` another rank's, becomes -1.
template <class Exec>
Buffer<int> local_numbers(Context<Exec>& context, const Buffer<Index>& global, const NodeNumbers& nodes,
                          bool only_own) {
  const auto result = context.template take<int>(global.size(), Life::kept);
  const Index* const from = global.data();
  int* const to = result.data();
  for_each(
      "Nonzero::Amg::local_numbers", context.exec, global.size(), NONZERO_LAMBDA(Index i) {
        const int node = from[i] < 0 ? -1 : nodes.local(from[i]);
        to[i] = only_own && node >= nodes.owned ? -1 : node;
      });
  return result;
}

/// Whether R A P is not even worth counting. Each row of P couples its aggregates with each other.
template <class Exec>
bool fills_in(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& P, double most_edges) {
  constexpr double most_pairs_an_edge = 6;  // meshes stay below 2
  const auto aggregates = static_cast<double>(P.columns.own.total());
  if (aggregates * aggregates <= most_edges) return false;
  struct Counts {
    double pairs, edges;
  };
  const GraphView p = P.view();
  const Counts own{sum_of<double>(
                       "Nonzero::Amg::pairs", context.exec, p.rows,
                       NONZERO_LAMBDA(Index i) { return 1.0 * p.degree(i) * p.degree(i); }),
                   static_cast<double>(A.edges())};
  const Counts all = context.sum(own);
  return all.pairs > larger(most_edges, most_pairs_an_edge * all.edges);
}

}  // namespace

template <class Exec>
std::optional<TransferPatterns<Exec>> TransferPatterns<Exec>::of(Context<Exec>& context, const NodeGraph<Exec>& A,
                                                                 Strength<Exec> strength, Aggregates aggregates,
                                                                 const Ownership& coarse, double most_edges) {
  std::vector<Index> reached;
  if (!context.is_alone()) reached = context.download(aggregates.of_node.data(), aggregates.of_node.size());
  std::erase(reached, -1);
  NodeSet<Exec> columns(context, coarse, reached);
  columns.connect(context);

  TransferPatterns t;
  t.aggregate_of = local_numbers(context, aggregates.of_node, columns.numbers(), false);
  const ReachedAggregates source{A.view(), strength.spreads.data(), t.aggregate_of.data()};
  t.P = graph_of_distinct(context, A.rows, columns, source, A.edges() / 2, 6);
  strength = {};
  if (fills_in(context, A, t.P, most_edges)) return std::nullopt;
  if (context.is_alone()) aggregates = {};  // lowers the peak
  t.coarse = Galerkin<Exec>::of(context, A, t.P);
  if (static_cast<double>(context.sum(t.coarse.graph.edges())) > most_edges) return std::nullopt;
  NodeSet<Exec>& members = t.coarse.transpose.graph.columns;
  members.connect(context);
  t.home_of = context.is_alone()
                  ? t.aggregate_of
                  : local_numbers(context, members.with_ghosts(context, aggregates.of_node), columns.numbers(), true);
  return t;
}

template <class Exec>
TransferPatterns<Exec> TransferPatterns<Exec>::of(Context<Exec>& context, const NodeGraph<Exec>& A,
                                                  const NodeGraph<Exec>& P) {
  TransferPatterns t{P, Galerkin<Exec>::of(context, A, P)};
  t.coarse.transpose.graph.columns.connect(context);
  return t;
}

#define NONZERO_INSTANTIATE(Exec) template struct TransferPatterns<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
