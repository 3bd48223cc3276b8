// One level of the hierarchy: its own copy of its matrix, its smoother, and the way to the next.
#pragma once

#include <nonzero/preconditioners/options.hpp>
#include <nonzero/tuning/detail/tuned.hpp>
#include <optional>

#include "preconditioners/amg/dense_inverse.hpp"
#include "preconditioners/amg/transfer.hpp"
#include "preconditioners/smoother.hpp"
#include "preconditioners/spectrum.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
struct Level {
  /// Below this, launches take most of a product's time, and tuning cannot pay back.
  static constexpr Index fewest_tuned_entries = 200000;

  /// Chebyshev damps from the largest eigenvalue down to this many times less; the next level takes the rest.
  /// Against 15, grids take a seventh fewer iterations, and ill-conditioned public matrices up to a tenth more.
  static constexpr double eigenvalue_ratio = 8;

  void store(const Exec& exec, const Scalar* values, const AmgOptions& options) {
    if (A) return A->update_values(exec, values);
    const Index products = Index(options.expected_cycles) * 2 * options.degree;
    A = Tuned<Scalar, Exec>::make(
        exec, {graph.rows, graph.cols, converted<Index, Exec>(exec, "Nonzero::offsets", graph.offsets), graph.columns},
        values, {.expected_products = graph.edges() < fewest_tuned_entries ? 1 : products, .reproducible = true});
  }

  /// A diagonal entry that is noise belongs to a null vector, and is left alone.
  void prepare_smoother(const Exec& exec, const Scalar* values, const double* scales, const AmgOptions& options) {
    const GraphView a = graph.view();
    if (inverse_diagonal.data() == nullptr) inverse_diagonal = allocate<Scalar, Exec>("Nonzero::Amg::diagonal", a.rows);
    Scalar* const inverse = inverse_diagonal.data();
    constexpr double unit = 0x1p-20, largest_counted = 0x1p40;
    const Index largest_row_sum = max_of(
        "Nonzero::Amg::diagonal", exec, a.rows, NONZERO_LAMBDA(Index i) {
          Scalar entry = 0;
          double sum = 0;
          for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e) {
            entry += a.columns[e] == i ? values[e] : Scalar(0);
            sum += magnitude(values[e]);
          }
          inverse[i] = magnitude(entry) > noise_share<Scalar> * scales[i] ? Scalar(1) / entry : Scalar(0);
          return static_cast<Index>(smaller(largest_counted, sum * magnitude(inverse[i])) / unit) + 1;
        });
    smoother.inverse_diagonal = inverse_diagonal;

    // No eigenvalue lies above the largest row sum of |D^-1 A|, so that needs no margin.
    const double bound = larger(1.0, unit * static_cast<double>(largest_row_sum));
    const LargestEigenvalue found = estimate_largest_eigenvalue(exec, A->map(), inverse, 0, bound);
    largest_eigenvalue = found.estimate;
    smoother.steps = chebyshev_steps(options.degree, found.bound, eigenvalue_ratio);
    if (options.smoother == AmgSmoother::chebyshev) return;

    // Dividing by a row's 1-norm converges for any definite matrix, with no eigenvalue to estimate.
    const auto of_norms = smoother.inverse_diagonal = allocate<Scalar, Exec>("Nonzero::Amg::l1", a.rows);
    smoother.steps.assign(options.degree, {0, 1});
    for_each(
        "Nonzero::Amg::l1", exec, a.rows, NONZERO_LAMBDA(Index i) {
          const double own = magnitude(inverse[i]);
          double sum = 0;  // of the row of D^-1/2 A D^-1/2, so that the units of the unknowns do not matter
          for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e)
            sum += sqrt((magnitude(values[e]) * own) * (magnitude(values[e]) * magnitude(inverse[a.columns[e]])));
          of_norms(i) = own == 0 ? Scalar(0) : inverse[i] / static_cast<real_t<Scalar>>(sum);
        });
  }

  Graph<Exec> graph;
  std::shared_ptr<Tuned<Scalar, Exec>> A = {};  // none if it is solved directly
  Array<Scalar, Exec> inverse_diagonal = {};
  double largest_eigenvalue = 0;  // of D^-1 A
  Smoother<Scalar, Exec> smoother = {};
  std::optional<Transfer<Scalar, Exec>> transfer = {};  // none on the last level
  Array<Scalar, Exec> b = {}, x = {};                   // the first level uses the caller's
  Array<Scalar, Exec> spare = {};                       // takes turns with x
};

}  // namespace nonzero::detail
