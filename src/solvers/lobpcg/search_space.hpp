// The space in which an eigensolver searches: a basis, and its products with K and M.
//
// The basis is kept orthonormal in the rows' own units (pencil_survey.hpp), so neither a singular K or M nor a choice
// of units weakens it.
#pragma once

#include "solvers/lobpcg/pencil_survey.hpp"
#include "solvers/workspace.hpp"

namespace nonzero::detail {

/// What the runs of one solve share.
template <class Scalar, class Exec>
struct ModeSearch {
  const TallAlgebra<Scalar, Exec>& tall;
  const EigenProblem<Scalar, Exec>& problem;
  int asked;  // modes, by the caller
  int iterations = 0;
};

template <class Scalar, class Exec>
class SearchSpace {
 protected:
  using Tall = Columns<Scalar>;

  /// Each array has room for three times `block` vectors.
  SearchSpace(const ModeSearch<Scalar, Exec>& search, int block) : tall_(search.tall), pencil_(tall_, search.problem) {
    const Index n = search.problem.K->rows(), pitch = 3 * Index(block) + block % 2;
    for (Tall* const array : {&basis_, &by_K_, &by_M_, &spare_})
      *array = side_by_side(memory_.template take<Scalar>(n * pitch), n, pitch);
    for (double** const list : {&pencil_.units, &pencil_.units_of_K, &pencil_.units_of_M, &pencil_.amplitudes})
      *list = memory_.template take<double>(n);
    memory_.require(tall_.ranks);
    traits_ = PencilSurvey<Scalar, Exec>(pencil_, basis_, by_K_, by_M_).run(search.asked);
  }

  /// One without estimates. Its status is a failure's if `wanted` modes cannot be searched for.
  EigenResult blank_result(int wanted) const {
    const std::vector<double> unknown(wanted, NAN);
    const SolveStatus status = traits_.free_rows < wanted ? SolveStatus::breakdown : SolveStatus::iteration_limit;
    return {traits_.failure.value_or(status), 0, unknown, unknown, "", traits_.marked_rows};
  }

  /// to += factors[k] from, for each column k.
  void add_columns(const std::vector<double>& factors, const Tall& from, const Tall& to) const {
    Dense negated(static_cast<int>(factors.size()), static_cast<int>(factors.size()));
    for (int k = 0; k < negated.cols; ++k) negated(k, k) = -factors[k];
    tall_.combine(from, negated, to, true);
  }

  std::optional<int> orthonormalize(int first, int count) const {
    return tall_.orthonormalize(basis_, first, count, pencil_.units, spare_);
  }

  /// Adds random vectors until the basis has `size`, or no more can be found.
  void fill_up(int size, Index seed) {
    for (int tried = 1; size_ < size && tried < 4; ++tried) {
      tall_.fill_at_random(columns_from(basis_, size_, size - size_), (seed + tried) * size,
                           by_row::Over{pencil_.units});
      size_ += orthonormalize(size_, size - size_).value_or(0);
    }
  }

  void multiply(int first, int count) {
    if (count == 0) return;
    pencil_.multiply(columns_from(basis_, first, count), columns_from(by_K_, first, count),
                     columns_from(by_M_, first, count));
  }

  /// Rayleigh and Ritz: sets `pairs` to the `count` smallest in the basis, or says why there are not even `least`.
  std::optional<SolveStatus> find_pairs(int count, int least, double shift, Eigenpairs& pairs) const {
    const Tall used = columns_from(basis_, 0, size_);
    const Dense K = tall_.gram(used, columns_from(by_K_, 0, size_), by_row::Plain{}),
                M = tall_.gram(used, columns_from(by_M_, 0, size_), by_row::Plain{});
    for (std::size_t k = 0; k < K.values.size(); ++k) {
      if (!is_finite(std::abs(K.values[k]) + std::abs(M.values[k]))) return SolveStatus::not_finite;
    }
    const auto found = smallest_pairs(tall_.ranks, K, M, count, shift, epsilon<Scalar>);
    if (!found) return SolveStatus::not_positive_definite;
    if (std::ssize(found->values) < least) return SolveStatus::breakdown;
    pairs = *found;
    return std::nullopt;
  }

  /// Leaves in the spare array their residuals, then their products with M, and then their vectors.
  std::vector<PairSizes> measure(const Eigenpairs& pairs) const {
    const Dense& Y = pairs.vectors;
    const int count = Y.cols;
    const Tall residuals = columns_from(spare_, 0, count), masses = columns_from(spare_, count, count),
               both = columns_from(spare_, 0, 2 * count), modes = columns_from(spare_, 2 * count, count);
    std::vector<double> negated = pairs.values;
    for (double& value : negated) value = -value;
    tall_.combine(by_K_, Y, residuals);
    tall_.combine(by_M_, Y, masses);
    tall_.combine(basis_, Y, modes);
    add_columns(negated, masses, residuals);
    const std::vector<double> plain = tall_.norms(both, by_row::Plain{}),
                              scaled = tall_.norms(both, by_row::Over{pencil_.units}),
                              stiff = tall_.norms(modes, by_row::Times{pencil_.units_of_K});

    std::vector<PairSizes> sizes;
    for (int k = 0; k < count; ++k) {
      double square = 0;
      for (int l = 0; l < Y.rows; ++l) square += std::norm(Y(l, k));
      sizes.push_back({pairs.values[k],
                       std::sqrt(square),
                       stiff[k],
                       {plain[k], plain[count + k]},
                       {scaled[k], scaled[count + k]},
                       pairs.is_of_negative_mass(k)});
    }
    return sizes;
  }

  const TallAlgebra<Scalar, Exec>& tall_;
  Pencil<Scalar, Exec> pencil_;
  PencilTraits traits_;
  Workspace<Exec> memory_;
  Tall basis_, by_K_, by_M_, spare_;
  int size_ = 0;  // of the basis
};

}  // namespace nonzero::detail
