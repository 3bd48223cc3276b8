#include "preconditioners/amg/interpolation.hpp"

#include "sparse/block_map.hpp"
#include "sparse/import.hpp"

namespace nonzero::detail {
namespace {

/// What a coarse row takes from its source.
template <class Wide>
struct SourceRow {
  Wide sum_of_weights;
  double scaling;
};

}  // namespace

template <class Wide, class Exec>
Interpolation<Wide, Exec> Interpolation<Wide, Exec>::of(Context<Exec>& context, const SplitMatrix<Wide, Exec>& given,
                                                        Index rows, int block) {
  const Index height = given.local.rows(), width = given.local.cols();
  const Index all_rows = context.sum(rows), all_height = context.sum(height), all_width = context.sum(width);
  const int own_block = all_height == all_rows ? block : 1;
  if (height * (block / own_block) != rows) {
    fail("Amg", "prolongation has ", height, " rows, but A has ", rows,
         block > 1 ? join(" in ", rows / block, " nodes") : "; for one row a node, give block_size");
  }
  if (all_width == 0 || all_width >= all_height)
    fail("Amg", "prolongation is ", all_height, " x ", all_width, ", but must have columns, and fewer than rows");
  if (width % own_block != 0)
    fail("Amg", "prolongation has ", width, " columns, which are no whole nodes of ", block, " dofs");

  const auto plan = Import<Wide, Exec>::of(context, given, own_block, {});
  const Buffer<Wide> values = plan.values(context, "Amg", given);
  const auto weights = context.template take<narrow_t<Wide>>(values.size(), Life::kept);
  const Wide* const from = values.data();
  narrow_t<Wide>* const to = weights.data();
  const auto is_too_large = NONZERO_LAMBDA(Index e) { return !is_finite(to[e] = narrowed(from[e])); };
  if (first_where("Nonzero::Amg::weights", context.exec, values.size(), is_too_large) < values.size())
    fail("Amg", "prolongation has an entry that is not finite in single precision");
  return {plan.graph, weights, own_block};
}

template <class Wide, class Exec>
void Interpolation<Wide, Exec>::find_sources(Context<Exec>& context, const TransposePlan<Exec>& R) {
  if (context.any(sources.size() > 0)) return;
  const auto of_edges = context.template take<float>(graph.edges());
  float* const shares = of_edges.data();
  const auto w = blocks_on(graph, weights, block, block);
  for_each(
      "Nonzero::Amg::shares", context.exec, graph.rows.count, NONZERO_LAMBDA(Index i) {
        float* const own = shares + w.g.offsets[i];
        float all = 0;
        for (int k = 0; k < w.g.degree(i); ++k) {
          own[k] = 0;
          for (int r = 0; r < w.height; ++r) own[k] += magnitude(w.row(i, r)[k * w.width + r]);
          all += own[k];
        }
        for (int k = 0; k < w.g.degree(i) && all > 0; ++k) own[k] /= all;
      });
  const Buffer<float> transposed = R.values(context, blocks_on(graph, of_edges));
  const auto r = blocks_on(R.graph, transposed);
  sources = context.template take<int>(r.g.rows, Life::kept);
  int* const source = sources.data();
  for_each(
      "Nonzero::Amg::sources", context.exec, r.g.rows, NONZERO_LAMBDA(Index j) {
        float most = 0;
        source[j] = -1;
        for (int e = r.g.offsets[j]; e < r.g.offsets[j + 1]; ++e) {
          if (r.values[e] > most) source[j] = r.g.columns[e];
          most = larger(most, r.values[e]);
        }
      });
}

// In a scaled matrix, a coarse unknown gets the scaling of its source.
template <class Wide, class Exec>
Buffer<Wide> Interpolation<Wide, Exec>::prolongation(Context<Exec>& context, const LevelValues<Wide, Exec>& fine,
                                                     bool adjoint, const Scaling& scaling, const NodeGraph<Exec>& R,
                                                     const NodeGraph<Exec>& coarse, narrow_t<Wide>* result) const {
  const Exec& exec = context.exec;
  const int dofs = fine.block, count = fine.count, leading = fine.leading;
  const auto w = blocks_on(graph, weights, block, block);
  const double* const scale = (adjoint ? scaling.left : scaling.right).data();

  const auto of_rows = context.template take<SourceRow<Wide>>(Index(R.columns.size()) * dofs);
  SourceRow<Wide>* const rows = of_rows.data();
  for_each(
      "Nonzero::Amg::interpolation", exec, fine.rows(), NONZERO_LAMBDA(Index i) {
        const ScalarRow row(w, w.height == dofs ? i : quotient(i, dofs));
        Wide sum = 0;
        for (int place = 0; place < row.degree * w.width; ++place) sum += Wide(row.values[place]);
        rows[i] = {sum, scale != nullptr ? scale[i] : 1};
      });
  R.columns.update(context, rows, dofs);

  const auto fine_modes = R.columns.with_ghosts(context, adjoint ? fine.left : fine.right, dofs * count);
  const auto coarse_modes = context.template take<Wide>(Index(coarse.columns.size()) * dofs * count);
  const auto of_columns = context.template take<double>(Index(graph.columns.size()) * dofs);
  const Wide* const v = fine_modes.data();
  Wide* const coarse_v = coarse_modes.data();
  double* const coarse_scale = of_columns.data();
  const int* const source = sources.data();
  for_each(
      "Nonzero::Amg::interpolation", exec, Index(coarse.rows.count) * dofs, NONZERO_LAMBDA(Index j) {
        const Index node = quotient(j, dofs), i = j + (source[node] - node) * dofs;
        const SourceRow<Wide> row = source[node] < 0 ? SourceRow<Wide>{0, 1} : rows[i];
        coarse_scale[j] = row.scaling;
        for (int k = 0; k < count; ++k)
          coarse_v[j * count + k] = row.sum_of_weights == Wide(0) ? Wide(0) : v[i * count + k] / row.sum_of_weights;
      });
  graph.columns.update(context, coarse_scale, dofs);

  const Blocks<narrow_t<Wide>> P{graph.view(), dofs, dofs, result};
  const Wide* const damping = fine.damping.data();
  for_each(
      "Nonzero::Amg::interpolation", exec, fine.rows(), NONZERO_LAMBDA(Index i) {
        double in_modes = dofs == 1 ? 1 : 0;  // a penalty on one dof of a node clears its modes
        for (int k = 0; k < leading; ++k) in_modes += magnitude(v[i * count + k]);
        const double factor = damping[i] != Wide(0) && in_modes > 0 ? 1 / rows[i].scaling : 0;
        const Index node = quotient(i, dofs);
        const ScalarRow to(P, i);
        const ScalarRow from(w, w.height == dofs ? i : node);
        for (int k = 0; k < to.degree; ++k) {
          for (int c = 0; c < dofs; ++c) {
            const Wide weight = w.height == dofs       ? Wide(from.values[k * dofs + c])
                                : node * dofs + c == i ? Wide(from.values[k])
                                                       : Wide(0);
            to.values[k * dofs + c] = narrowed(weight * (factor * coarse_scale[Index(to.nodes[k]) * dofs + c]));
          }
        }
      });
  return coarse_modes;
}

#define NONZERO_INSTANTIATE(Wide, Exec) template struct Interpolation<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
