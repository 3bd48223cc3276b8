#include "preconditioners/amg/hubs.hpp"

#include "sparse/distinct.hpp"

namespace nonzero::detail {
namespace {

/// A node's degree over the mean of its neighbours'. The corners of quadratic tetrahedra stay below the first.
constexpr double excess_of_any_hub = 4, excess_of_scattered_hub = 1.5;

/// Neighbours are scattered if less than this share of their other edges join them to each other. Around those corners
/// it is about half.
constexpr double most_shared_when_scattered = 0.1;

/// A hub's degree is above this many times the mean, and above that of the joints of a frame.
constexpr double least_over_mean = 1.25, degree_of_a_joint = 8;

/// Hubs matter if the squares of their degrees add up to this share of all edges.
constexpr double least_fill = 0.05;

/// The neighbours that are looked at.
constexpr int sampled_neighbours = 8;

KOKKOS_INLINE_FUNCTION bool has_scattered_neighbours(const GraphView& g, int node) {
  constexpr int most_followed = 32;
  int edges = 0, shared = 0;
  for (int k = 0; k < g.degree(node); k += static_cast<int>(divide_up(g.degree(node), sampled_neighbours))) {
    const int neighbour = g.columns[g.offsets[node] + k];
    if (neighbour == node || neighbour >= g.rows) continue;
    for (int e = 0; e < g.degree(neighbour); e += static_cast<int>(divide_up(g.degree(neighbour), most_followed))) {
      const int other = g.columns[g.offsets[neighbour] + e];
      if (other == node || other == neighbour) continue;
      ++edges;
      shared += g.find(node, other) >= 0 ? 1 : 0;
    }
  }
  return shared <= most_shared_when_scattered * edges;
}

/// Drops the strong couplings between a hub and another kind of node.
template <class Exec>
void part_from_hubs(Context<Exec>& context, const bool* is_hub, Strength<Exec>& strength) {
  const GraphView g = strength.view();
  const auto new_offsets = context.template take<int>(Index(g.rows) + 1);
  int* const offsets = new_offsets.data();
  for_each(
      "Nonzero::Amg::restrain", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        offsets[i] = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) offsets[i] += is_hub[i] == is_hub[g.columns[e]] ? 1 : 0;
      });
  const auto new_neighbours = context.template take<int>(offsets_from_counts(context.exec, new_offsets));
  int* const neighbours = new_neighbours.data();
  for_each(
      "Nonzero::Amg::restrain", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        for (int e = g.offsets[i], next = offsets[i]; e < g.offsets[i + 1]; ++e) {
          if (is_hub[i] == is_hub[g.columns[e]]) neighbours[next++] = g.columns[e];
        }
      });
  strength.offsets = new_offsets;
  strength.neighbours = new_neighbours;
}

}  // namespace

template <class Exec>
Hubs<Exec> Hubs<Exec>::of(Context<Exec>& context, const NodeGraph<Exec>& graph) {
  const GraphView g = graph.view();
  const auto all_degrees = context.template take<int>(g.cols);
  const auto marks = context.template take<bool>(g.cols);
  int* const degrees = all_degrees.data();
  bool* const is_hub = marks.data();
  for_each(
      "Nonzero::Amg::hubs", context.exec, g.rows, NONZERO_LAMBDA(Index i) { degrees[i] = g.degree(i); });
  graph.columns.update(context, degrees);
  const auto edges = static_cast<double>(context.sum(graph.edges()));
  const double mean = edges / static_cast<double>(graph.rows.total());
  const auto fill = sum_over<double>(
      "Nonzero::Amg::hubs", context.exec, context.ranks_in_step(), g.rows, NONZERO_LAMBDA(Index i, double& sum) {
        const double degree = degrees[i];
        is_hub[i] = false;
        if (degree <= larger(least_over_mean * mean, degree_of_a_joint)) return;
        double around = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) around += g.columns[e] != i ? degrees[g.columns[e]] : 0;
        const double excess = degree * (degree - 1) / larger(around, 1.0);
        is_hub[i] = excess > excess_of_any_hub ||
                    (excess > excess_of_scattered_hub && has_scattered_neighbours(g, static_cast<int>(i)));
        sum += is_hub[i] ? degree * degree : 0;
      });
  graph.columns.update(context, is_hub);
  return {marks, fill > least_fill * edges};
}

template <class Exec>
void Hubs<Exec>::restrain(Context<Exec>& context, const NodeGraph<Exec>& graph, Restraint restraint,
                          Strength<Exec>& strength) const {
  if (restraint == Restraint::none) return;
  bool* const spreads = strength.spreads.data();
  if (restraint == Restraint::unsmoothed) return fill(context.exec, spreads, graph.edges(), false);

  const bool* const is_hub = marks.data();
  part_from_hubs(context, is_hub, strength);
  const GraphView g = graph.view(), strong = strength.view();
  const bool keeps_all = restraint == Restraint::hubs_apart;
  const auto of_nodes = context.template take<bool>(g.cols);
  strength.lone_roots = context.template take<bool>(g.rows);
  bool *const follows = of_nodes.data(), *const is_root = strength.lone_roots.data();
  int* const partners = strength.partners.data();
  for_each(
      "Nonzero::Amg::restrain", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        if (is_hub[i]) partners[i] = -1;
        follows[i] = !keeps_all && strong.degree(i) == 0 && partners[i] >= 0 && is_hub[partners[i]];
      });
  graph.columns.update(context, follows);
  for_each(
      "Nonzero::Amg::restrain", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        bool is_followed = false;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          const int j = g.columns[e];
          spreads[e] = spreads[e] && !is_hub[i] && !is_hub[j] && !follows[i] && !follows[j];
          is_followed = is_followed || follows[j];
        }
        is_root[i] = is_hub[i] && strong.degree(i) == 0 && (keeps_all || is_followed);
      });
}

#define NONZERO_INSTANTIATE(Exec) template struct Hubs<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
