#include "preconditioners/amg/aggregates.hpp"

#include "preconditioners/amg/roots.hpp"

namespace nonzero::detail {
namespace {

/// Of the nodes that have a strong coupling.
struct Counts {
  double coupled, strong_edges, edges;
};

/// Of an aggregate, in edges from its root. With about 6 neighbours a node, as finite differences have in 3D, the usual
/// one gives the next level half as many entries as this one, and the wide one a sixth. With fewer it is sparse anyway,
/// and the wide one costs up to half more iterations.
constexpr int usual_radius = 2, wide_radius = 3;
constexpr double least_strong_degree_for_wide = 5, most_strong_degree_for_wide = 13, most_degree_of_differences = 8;

/// On a large mesh of tetrahedra, where only some neighbours are strong, the wide one saves a quarter of the time.
constexpr double least_degree_of_a_solid = 12, least_size_of_a_large_solid = 3e5;

/// Where the strong couplings form lines, as through a thin sheet, the usual one joins only two or three nodes. With
/// more modes than a node has dofs, the next level would then be as large as this one.
constexpr int radius_along_lines = 5;
constexpr double most_strong_degree_of_lines = 3;

template <class Exec>
int radius_for(Context<Exec>& context, const NodeGraph<Exec>& graph, const GraphView& strong, int block, int modes) {
  const GraphView g = graph.view();
  const auto all = sum_over<Counts>(
      "Nonzero::Amg::degrees", context.exec, context.ranks_in_step(), g.rows, NONZERO_LAMBDA(Index i, Counts & counts) {
        if (strong.degree(i) == 0) return;
        counts.coupled += 1;
        counts.strong_edges += strong.degree(i);
        counts.edges += g.degree(i);
      });
  const double strong_degree = all.strong_edges / larger(all.coupled, 1), degree = all.edges / larger(all.coupled, 1);
  if (modes > block && strong_degree < most_strong_degree_of_lines) return radius_along_lines;
  if (strong_degree <= least_strong_degree_for_wide || strong_degree >= most_strong_degree_for_wide)
    return usual_radius;
  const bool large_solid = degree > least_degree_of_a_solid && all.coupled * modes > least_size_of_a_large_solid;
  return degree < most_degree_of_differences || large_solid ? wide_radius : usual_radius;
}

/// Each node without an aggregate joins the one that most of its neighbours are in, or with `partners`, that of its
/// partner.
template <class Exec>
void add_layer(const Exec& exec, const GraphView& g, const int* partners, const Index* before, Index* after) {
  for_each(
      "Nonzero::Amg::join", exec, g.rows, NONZERO_LAMBDA(Index i) {
        constexpr int most_compared = 64;  // keeps a dense row from taking quadratic time
        Index best = before[i];
        int most = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1] && before[i] < 0; ++e) {
          const Index candidate = before[g.columns[e]];
          int votes = 0;
          for (int f = e; candidate >= 0 && f < g.offsets[i + 1] && f - e < most_compared; ++f)
            votes += before[g.columns[f]] == candidate ? 1 : 0;
          if (votes > most) best = candidate;
          most = larger(most, votes);
        }
        after[i] = best < 0 && partners != nullptr && partners[i] >= 0 ? before[partners[i]] : best;
      });
}

}  // namespace

// The nodes join the roots layer by layer. Those whose couplings are strong only for themselves come last.
template <class Exec>
Aggregates find_aggregates(Context<Exec>& context, const NodeGraph<Exec>& graph, const Strength<Exec>& strength,
                           int block, int modes) {
  const Exec& exec = context.exec;
  const NodeSet<Exec>& nodes = graph.columns;
  const GraphView g = strength.view();
  const int radius = radius_for(context, graph, g, block, modes);
  const auto all_keys = choose_roots(context, nodes, g, strength.neighbours.size(), radius,
                                     modes > 1 ? IfScattered::follow_a_front : IfScattered::keep_order);

  Buffer<Index> before = context.template take<Index>(g.cols), after = context.template take<Index>(g.cols);
  const std::uint32_t* const keys = all_keys.data();
  const bool* const lone_roots = strength.lone_roots.data();
  Index* const numbers = before.data();
  const std::vector<Index> starts = context.starts(scan(
      "Nonzero::Amg::number", exec, 0, g.rows, NONZERO_LAMBDA(Index i, Index & earlier, bool final) {
        const bool is_root = keys[i] == root_key || (lone_roots != nullptr && lone_roots[i]);
        if (final) numbers[i] = is_root ? earlier : -1;
        earlier += is_root ? 1 : 0;
      }));
  const Index first = starts[context.rank()];
  const auto make_global = NONZERO_LAMBDA(Index i) { numbers[i] += numbers[i] >= 0 ? first : 0; };
  if (first > 0) for_each("Nonzero::Amg::number", exec, g.rows, make_global);

  nodes.update(context, before.data());
  for (int layer = 1; layer <= radius + 2; ++layer) {
    add_layer(exec, g, layer > radius ? strength.partners.data() : nullptr, before.data(), after.data());
    nodes.update(context, after.data());
    std::swap(before, after);
  }
  return {starts, before};
}

#define NONZERO_INSTANTIATE(Exec) \
  template Aggregates find_aggregates(Context<Exec>&, const NodeGraph<Exec>&, const Strength<Exec>&, int, int);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
