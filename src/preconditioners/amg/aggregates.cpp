#include "preconditioners/amg/aggregates.hpp"

#include "graph/kokkos_kernels/kokkos_kernels.hpp"
#include "graph/structure.hpp"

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

/// Every node lies within `radius` edges of a root, and no other root does.
template <class Exec>
struct Roots {
  Array<int, Exec> nodes;
  int radius;
};

/// Gives `node` the mark `reach`, its neighbours one less, and so on, where they have less.
[[maybe_unused]] void mark_around(const GraphView& g, int node, int reach, std::vector<std::uint8_t>& marks) {
  marks[node] = static_cast<std::uint8_t>(reach);
  for (int e = g.offsets[node]; e < g.offsets[node + 1] && reach > 1; ++e) {
    if (marks[g.columns[e]] < reach - 1) mark_around(g, g.columns[e], reach - 1, marks);
  }
}

// A CPU takes each node in turn that no root has reached, which is faster there than Kokkos Kernels' parallel choice.
// With about 6 neighbours a node, as finite differences have in 3D, a radius of 2 gives the next level half as many
// entries as this one, and 3 a sixth. With fewer it is sparse anyway, and 3 costs up to half more iterations.
template <class Exec>
Roots<Exec> find_roots(const Exec& exec, const Graph<Exec>& graph) {
  if constexpr (on_host<Exec>) {
    const GraphView g = graph.view();
    std::vector<std::uint8_t> marks(g.rows);
    wait_for(exec);
    Index coupled = 0;
    for (int i = 0; i < g.rows; ++i) coupled += g.degree(i) > 0 ? 1 : 0;
    const int radius = graph.edges() > 5 * coupled && graph.edges() < 7 * coupled ? 3 : 2;
    std::vector<int> roots;
    for (int i = 0; i < g.rows; ++i) {
      if (marks[i] > 0) continue;
      roots.push_back(i);
      mark_around(g, i, radius + 1, marks);
    }
    return {uploaded(exec, "Nonzero::Amg::roots", roots), radius};
  } else {
    return {distant_nodes(exec, graph), 2};
  }
}

/// Each node without an aggregate joins the one that most of its neighbours are in.
template <class Exec>
Array<int, Exec> with_next_layer(const Exec& exec, const GraphView& g, const Array<int, Exec>& before) {
  const auto result = allocate<int, Exec>("Nonzero::Amg::aggregates", g.rows);
  for_each(
      "Nonzero::Amg::join", exec, g.rows, NONZERO_LAMBDA(Index i) {
        constexpr int most_compared = 64;  // keeps a dense row from taking quadratic time
        int best = before(i), most = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1] && before(i) < 0; ++e) {
          const int candidate = before(g.columns[e]);
          int votes = 0;
          for (int f = e; candidate >= 0 && f < g.offsets[i + 1] && f - e < most_compared; ++f)
            votes += before(g.columns[f]) == candidate ? 1 : 0;
          if (votes > most) best = candidate;
          most = larger(most, votes);
        }
        result(i) = best;
      });
  wait_for(exec);
  return result;
}

}  // namespace

template <class Exec>
Aggregates<Exec>::Aggregates(const Exec& exec, const Graph<Exec>& A, const Array<float, Exec>& weights, int block,
                             double threshold) {
  grow(exec, block == 1 ? strong_edges(exec, A, weights.data(), threshold)
                        : strong_blocks(exec, A, weights.data(), block, threshold));
}

// A root takes its neighbours, and the other nodes join layer by layer.
template <class Exec>
void Aggregates<Exec>::grow(const Exec& exec, const Graph<Exec>& strong) {
  if (strong.edges() == 0) return;
  const GraphView g = strong.view();
  const Roots<Exec> found = find_roots(exec, strong);
  const auto roots = found.nodes;
  const auto numbers = filled<int, Exec>(exec, "Nonzero::Amg::roots", Index(g.rows) + 1);
  for_each(
      "Nonzero::Amg::roots", exec, length(roots),
      NONZERO_LAMBDA(Index k) { numbers(roots(k)) = g.degree(roots(k)) > 0 ? 1 : 0; });
  count = static_cast<int>(counts_to_offsets(exec, numbers));

  const auto core = of_node = allocate<int, Exec>("Nonzero::Amg::cores", g.rows);
  for_each(
      "Nonzero::Amg::cores", exec, g.rows, NONZERO_LAMBDA(Index i) {
        int own = numbers(i + 1) > numbers(i) ? numbers(i) : -1;
        for (int e = g.offsets[i]; e < g.offsets[i + 1] && own < 0; ++e) {
          if (const int j = g.columns[e]; numbers(j + 1) > numbers(j)) own = numbers(j);
        }
        core(i) = own;
      });
  for (int layer = 2; layer <= found.radius; ++layer) of_node = with_next_layer(exec, g, of_node);
}

#define NONZERO_INSTANTIATE(Exec) template struct Aggregates<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
