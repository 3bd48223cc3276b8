#include "preconditioners/amg/strength.hpp"

#include <nonzero/preconditioners/options.hpp>

#include "sparse/distinct.hpp"

namespace nonzero::detail {
namespace {

/// Of a node's strongest pull. It lies above the quarter that bilinear and trilinear cells reach when stretched.
constexpr double share_of_strongest = 0.3;

/// In its place between aggregates that are lines. Neighbouring lines may be cut at different places, as at the border
/// of a rank, and such pieces pull on each other harder than a quarter.
constexpr double share_between_lines = 0.4;

/// With several modes, a node that nothing pushes as hard lowers its share to this at most.
constexpr double least_share_of_several_modes = 0.1;

/// On the first level of a solid with thin walls, whose aggregates have to be small. That of a shell takes all
/// couplings. In either, P spreads no further on any level: with 0.3, a wall's operator complexity is above 2.
constexpr double share_in_a_thin_wall = 0.5;

/// The pulls on a node add up to 1 where the modes are null, and to 0 at a support. A sum below this is no rounding.
constexpr float least_sum_of_fitting_modes = -0.01F;

/// w_i^H A_ij v_j. With `Single`, a node has one row and one mode.
template <bool Single, class Wide>
struct ModeCoupling {
  Blocks<const Wide> A;
  const Wide *w, *v;
  int count, leading;

  KOKKOS_FORCEINLINE_FUNCTION Wide operator()(Index i, int e) const {
    const Index j = A.g.columns[e];
    if (Single) return conjugate(w[i]) * A.values[e] * v[j];
    if (A.width == 1 && leading == 1) return conjugate(w[i * count]) * A.values[e] * v[j * count];
    Wide sum = 0;
    for (int r = 0; r < A.height; ++r) {
      const Wide* const row = A.row(i, r) + Index(e - A.g.offsets[i]) * A.width;
      for (int k = 0; k < leading; ++k) {
        const Wide factor = conjugate(w[(i * A.height + r) * count + k]);
        if (factor == Wide(0)) continue;
        for (int c = 0; c < A.width; ++c) sum += factor * row[c] * v[(j * A.width + c) * count + k];
      }
    }
    return sum;
  }
};

/// The roots of a node's own coupling and of its strongest, in absolute terms.
struct NodeSizes {
  double own, strongest, share;
};

struct StrongestPull {
  float size;
  /// The modes do not fit at all, as for the rotations of a beam. The signs then say nothing: a push counts as a pull.
  bool is_misfit;
};

/// Sets the pull of each edge, and the rest for each node. With `Single`, the matrix is Hermitian too.
template <bool Single, class Wide, class Exec>
void find_pulls(const Exec& exec, const LevelValues<Wide, Exec>& level, float* pulls, NodeSizes* sizes,
                StrongestPull* strongest, double least_share) {
  const ModeCoupling<Single, Wide> forwards{level.matrix(), level.left.data(), level.right.data(), level.count,
                                            level.leading};
  const ModeCoupling<Single, Wide> backwards{level.adjoint_matrix(), level.right.data(), level.left.data(), level.count,
                                             level.leading};
  const bool hermitian = level.hermitian;
  const GraphView g = level.graph->view();
  for_each_row(
      "Nonzero::Amg::pulls", exec, *level.graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const int diagonal = g.find(i, i);
        const Wide own = diagonal < 0 ? Wide(0) : forwards(i, diagonal),
                   factor = magnitude(own) > 1e-300 ? Wide(-1) / own : Wide(0);
        float sum = 0, most = 0, hardest_push = 0;
        for (int e = g.offsets[i] + lanes.own(); e < g.offsets[i + 1]; e += lanes.count()) {
          const Wide both = Single || hermitian ? forwards(i, e) : 0.5 * (forwards(i, e) + conjugate(backwards(i, e)));
          const float pull = pulls[e] = e == diagonal ? 0 : static_cast<float>(real_part(both * factor));
          sum += pull;
          most = larger(most, pull);
          hardest_push = larger(hardest_push, -pull);
        }
        sum = lanes.sum(sum);
        hardest_push = lanes.largest(hardest_push);
        const bool is_misfit = sum < least_sum_of_fitting_modes;
        most = lanes.largest(is_misfit ? larger(most, hardest_push) : most);
        if (lanes.own() > 0) return;
        sizes[i] = {sqrt(magnitude(own)), sqrt(magnitude(own) * most),
                    larger(least_share, smaller(double(share_of_strongest), most > 0 ? hardest_push / most : 0.0))};
        strongest[i] = {most, is_misfit};
      });
}

/// The same for a thin structure, whose translations do not show how it bends. Its `couplings` stand for the pulls.
template <class Wide, class Exec>
void take_couplings(const Exec& exec, const LevelValues<Wide, Exec>& level, float* pulls, NodeSizes* sizes,
                    StrongestPull* strongest, double share) {
  const GraphView g = level.graph->view();
  const float* const couplings = level.couplings.data();
  for_each_row(
      "Nonzero::Amg::pulls", exec, *level.graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        float most = 0;
        for (int e = g.offsets[i] + lanes.own(); e < g.offsets[i + 1]; e += lanes.count()) {
          pulls[e] = g.columns[e] == i ? 0 : couplings[e];
          most = larger(most, pulls[e]);
        }
        most = lanes.largest(most);
        if (lanes.own() > 0) return;
        sizes[i] = {1, sqrt(static_cast<double>(most)), share};
        strongest[i] = {most, false};
      });
}

}  // namespace

// Coarse matrices have more and smaller entries, so the threshold halves with each level.
template <class Wide, class Exec>
Strength<Exec> find_strength(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double threshold, int depth,
                             bool of_lines) {
  const Exec& exec = context.exec;
  const NodeGraph<Exec>& graph = *level.graph;
  const GraphView g = graph.view();
  const auto of_edges = context.template take<float>(graph.edges());
  const auto of_nodes = context.template take<StrongestPull>(g.rows);
  const auto all_sizes = context.template take<NodeSizes>(g.cols);
  const float* const pulls = of_edges.data();
  const StrongestPull* const strongest = of_nodes.data();
  const NodeSizes* const sizes = all_sizes.data();
  if (level.is_thin()) {
    take_couplings(exec, level, of_edges.data(), all_sizes.data(), of_nodes.data(),
                   depth > 0                           ? share_of_strongest
                   : level.thinness == Thinness::walls ? share_in_a_thin_wall
                                                       : 0);
  } else {
    const bool is_single = level.hermitian && level.block * level.count == 1;
    const auto find = is_single ? find_pulls<true, Wide, Exec> : find_pulls<false, Wide, Exec>;
    find(exec, level, of_edges.data(), all_sizes.data(), of_nodes.data(),
         level.count > 1 ? least_share_of_several_modes : share_of_strongest);
  }
  graph.columns.update(context, all_sizes.data());

  // A lower threshold than the default lowers the share too, so that 0 makes every pull strong.
  const double least = std::ldexp(threshold, -depth),
               lowering = smaller(1.0, threshold / AmgOptions().strength_threshold);
  const double spread_share = (level.is_thin() ? share_in_a_thin_wall : share_of_strongest) * lowering;
  const double share = of_lines ? lowering * share_between_lines / share_of_strongest : lowering;
  Strength<Exec> result{g.cols,
                        context.template take<int>(Index(g.rows) + 1),
                        {},
                        context.template take<bool>(graph.edges()),
                        context.template take<int>(g.rows),
                        0};
  const auto for_both = context.template take<bool>(graph.edges());
  bool *const is_strong = for_both.data(), *const spreads = result.spreads.data();
  int *const offsets = result.offsets.data(), *const partners = result.partners.data();
  for_each_row(
      "Nonzero::Amg::strength", exec, graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const NodeSizes own = sizes[i];
        const float most = strongest[i].size;
        const bool is_misfit = strongest[i].is_misfit;
        const double least_spread = most > least ? spread_share * most : HUGE_VAL;
        int count = 0, partner = -1;
        for (int e = g.offsets[i] + lanes.own(); e < g.offsets[i + 1]; e += lanes.count()) {
          const float pull = is_misfit ? magnitude(pulls[e]) : pulls[e];
          const NodeSizes other = sizes[g.columns[e]];
          const double size = pull * own.own * own.own;
          const bool strong = size > larger(least * own.own * other.own,
                                            share * larger(own.share, other.share) * own.strongest * other.strongest);
          is_strong[e] = strong;
          spreads[e] = larger(int(strong), int(pull > least_spread)) > 0;
          count += strong ? 1 : 0;
          partner = pull == most ? g.columns[e] : partner;
        }
        count = lanes.sum(count);
        partner = lanes.largest(partner);
        if (lanes.own() > 0) return;
        offsets[i] = count;
        partners[i] = most > least ? partner : -1;
      });
  result.neighbours = context.template take<int>(offsets_from_counts(exec, result.offsets));
  int* const neighbours = result.neighbours.data();
  result.misfits = sum_of(
      "Nonzero::Amg::strong_edges", exec, g.rows, NONZERO_LAMBDA(Index i) {
        for (int e = g.offsets[i], next = offsets[i], end = offsets[i + 1]; next < end; ++e) {
          neighbours[next] = g.columns[e];
          next += is_strong[e] ? 1 : 0;
        }
        return strongest[i].is_misfit ? 1 : 0;
      });
  return result;
}

#define NONZERO_INSTANTIATE(Wide, Exec) \
  template Strength<Exec> find_strength(Context<Exec>&, const LevelValues<Wide, Exec>&, double, int, bool);
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
