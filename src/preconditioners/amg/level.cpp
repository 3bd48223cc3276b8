#include "preconditioners/amg/level.hpp"

#include "preconditioners/amg/thin.hpp"
#include "preconditioners/compose.hpp"
#include "preconditioners/spectrum.hpp"

namespace nonzero::detail {
namespace {

/// Chebyshev damps from the largest eigenvalue down to this many times less; the next level takes the rest.
/// Against 15, grids take a seventh fewer iterations, and ill-conditioned public matrices up to a tenth more.
constexpr double eigenvalue_ratio = 8;

/// Of a Jacobi step, over the largest eigenvalue. It damps the upper half of the spectrum best.
constexpr double jacobi_gain = 4.0 / 3;

/// In its place for the prolongation of several modes. Elasticity takes up to a sixth fewer iterations with it.
constexpr double gain_of_several_modes = 1.45;

/// For the largest eigenvalue. More change no iteration count.
constexpr int lanczos_steps = 10;

/// Jacobi steps that make a near null vector of a rough one, on the first level and on each other.
constexpr int first_relaxations = 16, later_relaxations = 4;

/// With ghosts, for each row: the size of its mode, or without `modes`, of the root of its inverse diagonal entry.
template <class Wide, class Exec>
Buffer<double> units_of_rows(Context<Exec>& context, const LevelValues<Wide, Exec>& level, const Wide* modes) {
  const auto units = context.template take<double>(level.rows_and_ghosts());
  double* const unit = units.data();
  const Wide* const inverse = level.inverse.data();
  for_each(
      "Nonzero::Amg::units", context.exec, level.rows(),
      NONZERO_LAMBDA(Index i) { unit[i] = modes != nullptr ? magnitude(modes[i]) : sqrt(magnitude(inverse[i])); });
  level.graph->columns.update(context, unit, level.block);
  return units;
}

/// How the sizes of an entry and its mirror count in the norm of a row.
enum class Mean { arithmetic, geometric };

/// The inverse diagonal over the 1-norm of each row and its column, in the units of the unknowns. With the arithmetic
/// mean, Jacobi converges for any matrix whose Hermitian part dominates, with no eigenvalue to estimate. The geometric
/// one is the same in any units, so it serves while those are unknown.
template <class Wide, class Exec>
void divide_by_norms(Context<Exec>& context, const LevelValues<Wide, Exec>& level, Mean mean, Wide* weights) {
  const bool by_modes = level.relaxed && level.count == 1 && level.block == 1 && mean == Mean::arithmetic;
  const auto of_columns = units_of_rows(context, level, by_modes ? level.right.data() : nullptr);
  const auto of_rows = by_modes ? units_of_rows(context, level, level.left.data()) : of_columns;
  const double *const v = of_columns.data(), *const w = of_rows.data();
  const Blocks<const Wide> A = level.matrix();
  const Wide *const adjoint = level.adjoint_matrix().values, *const inverse = level.inverse.data();
  for_each_row(
      "Nonzero::Amg::norms", context.exec, *level.graph, level.block, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow row(A, i);
        const double own = magnitude(inverse[i]);
        double sum = 0;
        row.visit(lanes, [&](Index j, Index place) {
          const double in_row = magnitude(row.values[place]) * own * (v[j] / v[i]);
          const double in_column = magnitude(adjoint[row.values - A.values + place]) * own * (w[j] / w[i]);
          sum += mean == Mean::arithmetic ? (in_row + in_column) / 2 : sqrt(in_row * in_column);
        });
        sum = lanes.sum(sum);
        if (!is_finite(sum) || mean == Mean::geometric) sum = is_finite(sum) ? larger(sum, 2.0) : 2;
        if (lanes.own() == 0) weights[i] = own == 0 ? Wide(0) : inverse[i] / sum;
      });
}

/// `gain` times the `weights` in the free rows, and 0 in the others.
template <class Wide, class Exec>
Buffer<Wide> damping_of(Context<Exec>& context, const LevelValues<Wide, Exec>& level, const Wide* weights,
                        double gain) {
  const auto damping = context.template take<Wide>(level.rows());
  Wide* const to = damping.data();
  const Wide* const free = level.free_inverse.data();
  for_each(
      "Nonzero::Amg::damping", context.exec, level.rows(),
      NONZERO_LAMBDA(Index i) { to[i] = free[i] == Wide(0) ? Wide(0) : gain * weights[i]; });
  return damping;
}

/// No eigenvalue lies above the largest row sum of |D^-1 A|, so that needs no margin. It frees `level.beside`, as
/// memory peaks here.
template <class Wide, class Exec>
double largest_row_sum(Context<Exec>& context, LevelValues<Wide, Exec>& level) {
  constexpr double unit = 0x1p-20, largest_counted = 0x1p40;
  const Wide* const inverse = level.inverse.data();
  const double* const beside = level.beside.data();
  const Index most = max_of(
      "Nonzero::Amg::row_sums", context.exec, level.rows(), NONZERO_LAMBDA(Index i) {
        return static_cast<Index>(smaller(largest_counted, beside[i] * magnitude(inverse[i])) / unit) + 1;
      });
  level.beside = {};
  return 1 + unit * context.largest(static_cast<double>(most));
}

/// `inverse` is that of A's diagonal in the free rows, and else 0.
template <class Vector, class Wide, class Exec>
LargestEigenvalue largest_eigenvalue_of(Context<Exec>& context, LevelValues<Wide, Exec>& level,
                                        const LinearMap<Vector, Exec>& A, const Vector* inverse) {
  const double bound = largest_row_sum(context, level);
  const auto work = context.template take<Vector>(3 * level.rows());
  return estimate_largest_eigenvalue(context.exec, context.ranks_in_step(), A, inverse,
                                     level.graph->rows.first * level.block, work.data(), lanczos_steps, bound);
}

/// 1 in the free rows, and else 0.
template <class Wide, class Exec>
Buffer<float> marks_of_free_rows(Context<Exec>& context, const LevelValues<Wide, Exec>& level) {
  const auto marks = context.template take<float>(level.rows());
  float* const to = marks.data();
  const Wide* const free = level.free_inverse.data();
  for_each(
      "Nonzero::Amg::free_rows", context.exec, level.rows(),
      NONZERO_LAMBDA(Index i) { to[i] = free[i] == Wide(0) ? 0 : 1; });
  return marks;
}

template <class Wide, class Exec>
void set_wide_values(Context<Exec>& context, const NodeGraph<Exec>& graph, int block, const Wide* values,
                     SmoothedLevel<Wide, Exec>& level) {
  if (level.narrow) wait_for(context.exec);
  level.narrow = nullptr;
  if (!level.wide) {
    level.weights = context.template take<Wide>(Index(graph.rows.count) * block, Life::kept);
    level.wide = std::make_shared<BlockMap<Wide, Exec>>(context, graph, block, block);
  }
  narrow_t<Wide>* const kept = level.wide->blocks().values;
  for_each(
      "Nonzero::Amg::singles", context.exec, level.wide->size(),
      NONZERO_LAMBDA(Index e) { kept[e] = narrowed(values[e]); });
}

/// One of its steps does more than two on the diagonal, and costs as much.
template <class Exec>
void set_factored_smoother(Context<Exec>& context, LevelValues<double, Exec>& level, int degree,
                           SmoothedLevel<double, Exec>& own) {
  level.node_factors = factors_of_nodes(context, level);
  if (!own.factored) {
    level.couplings = couplings_of_blocks(context, level);
    own.factored = std::make_shared<ApproximateInverse<Exec>>(context, level);
  }
  own.factored->set_values(context, level);
  const auto scaled = Compose<double, Exec>::through(own.factored->G, own.wide, own.factored->transposed);
  const auto ones = context.filled(level.rows(), 1.0), work = context.template take<double>(3 * level.rows());
  const LargestEigenvalue largest =
      estimate_largest_eigenvalue(context.exec, context.ranks_in_step(), *scaled, ones.data(),
                                  level.graph->rows.first * level.block, work.data(), lanczos_steps);
  own.steps.assign(divide_up(degree, 2), chebyshev_steps(1, largest.bound, eigenvalue_ratio)[0]);
}

}  // namespace

template <class Wide, class Exec>
void SmoothedLevel<Wide, Exec>::widen(Context<Exec>& context, const NodeGraph<Exec>& graph, int block) {
  const Buffer<float> of_rows = narrow->scales();
  set_wide_values(context, graph, block, exact.data(), *this);
  const float* const scales = of_rows.data();
  Wide* const to = weights.data();
  for_each(
      "Nonzero::Amg::weights", context.exec, weights.size(), NONZERO_LAMBDA(Index i) { to[i] = squared(scales[i]); });
}

// Chebyshev needs a real spectrum. Without one, twice as many plain steps take its place.
template <class Wide, class Exec>
void SmoothedLevel<Wide, Exec>::set_values(Context<Exec>& context, LevelValues<Wide, Exec>& level,
                                           const AmgOptions& options, bool is_first, bool may_be_narrow) {
  if constexpr (!is_complex<Wide>) {
    if (may_be_narrow) {
      if (!narrow) narrow = std::make_shared<UnitDiagonalMap<Exec>>(context, *level.graph, level.block);
      narrow->set_values(context, level);
    }
  }
  if (may_be_narrow && is_finite(narrow->rounding())) {
    exact = level.values;
  } else {
    set_wide_values(context, *level.graph, level.block, level.values.data(), *this);
  }

  if constexpr (!is_complex<Wide>) {
    if (level.is_thin()) return set_factored_smoother(context, level, options.degree, *this);
  }
  const int relaxations = is_first ? first_relaxations : later_relaxations;
  const bool chebyshev = options.smoother == AmgSmoother::chebyshev;
  if (level.hermitian) {
    const LargestEigenvalue largest =
        narrow ? largest_eigenvalue_of<float>(context, level, narrow->for_floats(),
                                              marks_of_free_rows(context, level).data())
               : largest_eigenvalue_of<Wide>(context, level, *wide, level.free_inverse.data());
    const double gain = level.count > 1 ? gain_of_several_modes : jacobi_gain;
    level.damping = damping_of(context, level, level.inverse.data(), gain / largest.estimate);
    if (level.relaxed) level.relax_modes(context, level.damping.data(), relaxations);
    if (chebyshev) {
      if (wide) context.copy(level.inverse.data(), level.rows(), weights.data());
      steps = chebyshev_steps(options.degree, largest.bound, eigenvalue_ratio);
      return;
    }
  } else if (level.relaxed) {
    divide_by_norms(context, level, Mean::geometric, weights.data());
    level.relax_modes(context, damping_of(context, level, weights.data(), jacobi_gain).data(), relaxations);
  }
  divide_by_norms(context, level, Mean::arithmetic, weights.data());
  if (!level.hermitian) level.damping = damping_of(context, level, weights.data(), jacobi_gain);
  steps.assign(chebyshev ? 2 * options.degree : options.degree, {0, chebyshev ? jacobi_gain : 1});
}

#define NONZERO_INSTANTIATE(Wide, Exec) template struct SmoothedLevel<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
