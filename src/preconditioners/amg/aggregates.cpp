#include "preconditioners/amg/aggregates.hpp"

#include "preconditioners/amg/roots.hpp"

namespace nonzero::detail {
namespace {

/// Of the nodes that have a strong coupling.
struct Counts {
  double coupled, strong_edges, edges;
};

// With about 6 neighbours a node, as finite differences have in 3D, a radius of 2 gives the next level half as many
// entries as this one, and 3 a sixth. With fewer it is sparse anyway, and 3 costs up to half more iterations. On a
// large mesh of tetrahedra, where only some neighbours are strong, 3 saves a quarter of the time.
//
// Where the strong couplings form lines, as through a thin sheet, a radius of 2 joins only two or three nodes. With
// more modes than a node has dofs, the next level would then be as large as this one.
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
  if (modes > block && strong_degree < 3) return 5;
  const bool large_solid = degree > 12 && all.coupled * modes > 3e5;
  return strong_degree > 5 && strong_degree < 13 && (degree < 8 || large_solid) ? 3 : 2;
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
  const auto all_keys = choose_roots(context, nodes, g, strength.neighbours.size(), radius);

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
