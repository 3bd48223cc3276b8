#include "preconditioners/amg/level_values.hpp"

namespace nonzero::detail {
namespace {

/// next = modes - weights .* (A modes), where the weights of an adjoint are conjugated.
template <class Wide, class Exec>
void jacobi_step(const Exec& exec, const LevelValues<Wide, Exec>& level, bool adjoint, const Wide* weights,
                 const Wide* modes, Wide* next) {
  const Blocks<const Wide> A = adjoint ? level.adjoint_matrix() : level.matrix();
  const int count = level.count;
  for_each_row(
      "Nonzero::Amg::relax", exec, *level.graph, level.block, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow row(A, i);
        for (int k = 0; k < count; ++k) {
          Wide sum = 0;
          row.visit(lanes, [&](Index j, Index place) { sum += row.values[place] * modes[j * count + k]; });
          sum = lanes.sum(sum);
          if (lanes.own() == 0)
            next[i * count + k] = modes[i * count + k] - (adjoint ? conjugate(weights[i]) : weights[i]) * sum;
        }
      });
}

}  // namespace

template <class Wide, class Exec>
void LevelValues<Wide, Exec>::measure(Context<Exec>& context) {
  diagonal = context.template take<Wide>(rows());
  beside = context.template take<double>(rows());
  Wide* const own = diagonal.data();
  double* const others = beside.data();
  const Blocks<const Wide> A = matrix();
  for_each_row(
      "Nonzero::Amg::measure", context.exec, *graph, block, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow row(A, i);
        Wide entry = 0;
        double sum = 0;
        row.visit(lanes, [&](Index j, Index place) {
          const Wide value = row.values[place];
          entry += j == i ? value : Wide(0);
          sum += j == i ? 0 : magnitude(value);
        });
        entry = lanes.sum(entry);
        sum = lanes.sum(sum);
        if (lanes.own() > 0) return;
        own[i] = entry;
        others[i] = sum;
      });
}

// A penalty is a diagonal entry that dominates its row in the units of the modes.
template <class Wide, class Exec>
void LevelValues<Wide, Exec>::clear_modes_at_penalties(Context<Exec>& context) {
  constexpr double most_beside = 0.1;
  if (block == 1) return;
  const auto of_rows = context.template take<double>(rows_and_ghosts());
  double* const sizes = of_rows.data();
  const int modes = count, first_modes = leading;
  const Wide* const entry = diagonal.data();
  const double* const others = beside.data();
  Wide *const v = right.data(), *const w = left.data();
  for_each(
      "Nonzero::Amg::penalties", context.exec, rows(), NONZERO_LAMBDA(Index i) {
        sizes[i] = 0;
        for (int k = 0; k < first_modes; ++k) sizes[i] += magnitude(v[i * modes + k]);
      });
  graph->columns.update(context, sizes, block);
  const Blocks<const Wide> A = matrix();
  for_each(
      "Nonzero::Amg::penalties", context.exec, rows(), NONZERO_LAMBDA(Index i) {
        const double limit = most_beside * magnitude(entry[i]);
        if (others[i] == 0 || others[i] >= limit) return;
        const ScalarRow row(A, i);
        double sum = 0;
        row.visit(Lanes<Exec>{0, 1},
                  [&](Index j, Index place) { sum += j == i ? 0 : magnitude(row.values[place]) * sizes[j]; });
        for (int k = 0; k < modes && sum < limit * sizes[i]; ++k) v[i * modes + k] = w[i * modes + k] = 0;
      });
}

// A row that reaches much of the body gains little from the next level, and would take a GPU's thread long.
template <class Wide, class Exec>
void LevelValues<Wide, Exec>::find_free_rows(Context<Exec>& context, double noise) {
  inverse = context.template take<Wide>(rows());
  free_inverse = context.template take<Wide>(rows());
  const Index nodes = graph->rows.total();
  const Index longest =
      larger(longest_ordinary_row(nodes, context.sum(graph->edges()) * block) / block, smaller<Index>(nodes / 8, 2048));
  const GraphView g = graph->view();
  const int height = block, modes = count;
  const Wide* const entry = diagonal.data();
  const double *const others = beside.data(), *const scale = scales.data();
  Wide *const all = inverse.data(), *const free = free_inverse.data(), *const v = right.data(), *const w = left.data();
  for_each(
      "Nonzero::Amg::free_rows", context.exec, rows(), NONZERO_LAMBDA(Index i) {
        all[i] = magnitude(entry[i]) > noise * scale[i] ? Wide(1) / entry[i] : Wide(0);
        free[i] = others[i] > 0 && g.degree(quotient(i, height)) <= longest ? all[i] : Wide(0);
        if (free[i] != Wide(0)) return;
        for (int k = 0; k < modes; ++k) v[i * modes + k] = w[i * modes + k] = 0;
      });
  graph->columns.update(context, right.data(), block * count);
  if (!hermitian) graph->columns.update(context, left.data(), block * count);
}

template <class Wide, class Exec>
void LevelValues<Wide, Exec>::relax_modes(Context<Exec>& context, const Wide* weights, int steps) {
  Buffer<Wide> next = context.template take<Wide>(right.size());
  for (int step = 0; step < steps; ++step) {
    for (int side = 0; side < (hermitian ? 1 : 2); ++side) {
      Buffer<Wide>& modes = side == 0 ? right : left;
      jacobi_step(context.exec, *this, side == 1, weights, modes.data(), next.data());
      graph->columns.update(context, next.data(), block * count);
      std::swap(modes, next);
    }
  }
  if (hermitian) left = right;
}

#define NONZERO_INSTANTIATE(Wide, Exec) template struct LevelValues<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
