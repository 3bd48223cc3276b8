#include "preconditioners/amg/aggregates.hpp"

#include "core/instantiate.hpp"
#include "kokkos_kernels/kokkos_kernels.hpp"
#include "preconditioners/structure.hpp"

namespace nonzero::detail {
namespace {

template <class Exec>
Graph<Exec> strong_edges(const Exec& exec, const Graph<Exec>& graph, const float* weights, double threshold) {
  const auto strong = allocate<bool, Exec>("Nonzero::Amg::strong", graph.edges());
  for_each(
      "Nonzero::Amg::strength", exec, graph.edges(), NONZERO_LAMBDA(Index e) { strong(e) = weights[e] > threshold; });
  return Structure<Exec>::undirected(exec, graph, strong.data());
}

/// Two nodes are coupled by the sum of their block's weights, over its size.
template <class Exec>
Graph<Exec> strong_blocks(const Exec& exec, const Graph<Exec>& A, const float* weights, int block, double threshold) {
  const auto from = allocate<int, Exec>("Nonzero::Amg::from", A.edges()),
             to = allocate<int, Exec>("Nonzero::Amg::to", A.edges());
  const int* const columns = A.columns.data();
  for_each_entry(
      "Nonzero::Amg::nodes", exec, A.offsets, A.edges(), NONZERO_LAMBDA(Index i, Index e) {
        from(e) = static_cast<int>(i) / block;
        to(e) = columns[e] / block;
      });
  const int nodes = A.rows / block;
  const auto sums = sum_triplets<Exec, int>(exec, nodes, nodes, A.edges(), from.data(), to.data(), weights);
  return strong_edges<Exec>(exec, {nodes, nodes, sums.row_offsets(), sums.columns()}, sums.values().data(),
                            threshold * block);
}

}  // namespace

template <class Exec>
Aggregates<Exec>::Aggregates(const Exec& exec, const Graph<Exec>& A, const Array<float, Exec>& weights, int block,
                             double threshold) {
  grow(exec, block == 1 ? strong_edges(exec, A, weights.data(), threshold)
                        : strong_blocks(exec, A, weights.data(), block, threshold));
}

// Roots lie at least three edges apart, and every node within two of one. A root takes its neighbours; each other
// node then joins the aggregate that most of its neighbours are in.
template <class Exec>
void Aggregates<Exec>::grow(const Exec& exec, const Graph<Exec>& strong) {
  const GraphView g = strong.view();
  const auto result = of_node = filled<int, Exec>(exec, "Nonzero::Amg::aggregates", g.rows, -1);
  if (strong.edges() == 0) return;
  const auto roots = distant_nodes(exec, strong);
  const auto numbers = filled<int, Exec>(exec, "Nonzero::Amg::roots", Index(g.rows) + 1);
  for_each(
      "Nonzero::Amg::roots", exec, length(roots),
      NONZERO_LAMBDA(Index k) { numbers(roots(k)) = g.degree(roots(k)) > 0 ? 1 : 0; });
  count = static_cast<int>(counts_to_offsets(exec, numbers));

  const auto core = allocate<int, Exec>("Nonzero::Amg::cores", g.rows);
  for_each(
      "Nonzero::Amg::cores", exec, g.rows, NONZERO_LAMBDA(Index i) {
        int found = numbers(i + 1) > numbers(i) ? numbers(i) : -1;
        for (int e = g.offsets[i]; e < g.offsets[i + 1] && found < 0; ++e) {
          if (const int j = g.columns[e]; numbers(j + 1) > numbers(j)) found = numbers(j);
        }
        core(i) = found;
      });
  for_each(
      "Nonzero::Amg::join", exec, g.rows, NONZERO_LAMBDA(Index i) {
        constexpr int most_compared = 64;  // keeps a dense row from taking quadratic time
        int best = core(i), most = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1] && core(i) < 0; ++e) {
          const int candidate = core(g.columns[e]);
          int votes = 0;
          for (int f = e; candidate >= 0 && f < g.offsets[i + 1] && f - e < most_compared; ++f)
            votes += core(g.columns[f]) == candidate ? 1 : 0;
          if (votes > most) best = candidate;
          most = larger(most, votes);
        }
        result(i) = best;
      });
  exec.fence();
}

#define NONZERO_INSTANTIATE(Exec) template struct Aggregates<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
