// The eigenvalues around a shift, where the preconditioner is the inverse of K - shift M: subspace iteration.
//
// A step takes x to x - P (K x - value M x), which is (value - shift) P M x. In that form the rounding of P slows the
// search, but does not limit its accuracy.
#pragma once

#include "solvers/lobpcg/search_space.hpp"

namespace nonzero::detail {

/// Finds out of which K - shift M the preconditioner is the inverse, from two steps of inverse iteration. The first
/// tries it on rough vectors, and the second on the modes next to the shift.
template <class Scalar, class Exec>
class ShiftProbe : SearchSpace<Scalar, Exec> {
  using Base = SearchSpace<Scalar, Exec>;
  using Base::tall_, Base::pencil_, Base::traits_, Base::basis_, Base::by_K_, Base::by_M_, Base::spare_;

 public:
  explicit ShiftProbe(const ModeSearch<Scalar, Exec>& search)
      : Base(search, divide_up(PencilSurvey<Scalar, Exec>::probes, 3)) {}

  /// It is `expected` if that fits. Nothing if none does.
  std::optional<double> shift(double expected) {
    if (traits_.failure || pencil_.preconditioner == nullptr) return std::nullopt;
    tall_.fill_at_random(columns_from(spare_, 0, 1), 0, by_row::Times{pencil_.units});
    for (int step = 0; step < steps; ++step) {
      if (step > 0) tall_.copy(columns_from(by_M_, 0, 1), columns_from(spare_, 1, 1));
      pencil_.precondition(columns_from(spare_, step, 1), columns_from(basis_, step, 1));
      this->multiply(step, 1);
    }
    this->add_columns({-1, -1}, spare_, by_K_);  // which leaves shift M z
    if (fits(expected)) return expected;
    const auto Mz = columns_from(by_M_, 1, 1);
    const by_row::OverSquare weights{pencil_.units};
    const double found =
        (tall_.gram(Mz, columns_from(by_K_, 1, 1), weights)(0, 0) / tall_.gram(Mz, Mz, weights)(0, 0)).real();
    return fits(found) ? std::optional(found) : std::nullopt;
  }

 private:
  static constexpr int steps = 2;

  bool fits(double shift) const {
    constexpr double tolerance = 1e-3, rounding = std::max(32 * epsilon<Scalar>, 1e-13);  // pivots may grow
    const auto misfits = columns_from(spare_, steps, steps);
    tall_.copy(by_K_, misfits);
    this->add_columns({-shift, -shift}, by_M_, misfits);
    const std::vector<double> sizes = tall_.norms(columns_from(spare_, 0, 2 * steps), by_row::Over{pencil_.units}),
                              lengths = tall_.norms(columns_from(basis_, 0, steps), by_row::Times{pencil_.units});
    const auto holds = [&](int k) {
      return sizes[steps + k] < tolerance * sizes[k] + rounding * traits_.row_length * lengths[k];
    };
    return holds(0) && holds(1);
  }
};

template <class Scalar, class Exec>
class ShiftInvertRun : SearchSpace<Scalar, Exec> {
  using Base = SearchSpace<Scalar, Exec>;
  using Tall = Columns<Scalar>;
  using Base::tall_, Base::pencil_, Base::traits_, Base::basis_, Base::by_K_, Base::spare_, Base::size_;

 public:
  ShiftInvertRun(ModeSearch<Scalar, Exec>& search, double shift, int block)
      : Base(search, block),
        search_(search),
        shift_(shift),
        block_(static_cast<int>(smaller<Index>(block, traits_.free_rows))) {}

  /// It starts at random. If it `may_widen`, and is slow, it leaves X alone and returns nothing.
  std::optional<EigenResult> solve(const Tall& X, bool may_widen) {
    const auto wanted = static_cast<int>(X.count);
    EigenResult result = this->blank_result(wanted);
    ModeJudge judge(search_.problem.options, wanted, traits_, epsilon<Scalar>);
    if (result.status == SolveStatus::iteration_limit) {
      const auto status = iterate(judge, wanted, may_widen && block_ < traits_.free_rows);
      if (!status) return std::nullopt;
      result.status = *status;
    }
    if (!nearest_.empty()) write(judge, X, result);
    result.iterations = search_.iterations;
    result.cause = judge.likely_cause(result.status, true);
    return result;
  }

 private:
  std::optional<SolveStatus> iterate(ModeJudge& judge, int wanted, bool may_widen) {
    using Verdict = ModeJudge::Verdict;
    // A step gains the ratio of the distances of the last mode that is wanted and the first beyond the block.
    constexpr int slow = 40;
    for (int step = 0;; ++step, ++search_.iterations) {
      this->fill_up(block_, 3 * Index(step));  // a shift on an eigenvalue turns all vectors of the first step its way
      this->multiply(0, size_);
      nearest_.clear();
      if (const auto failure = this->find_pairs(size_, wanted, largest_value(), pairs_)) return failure;
      const Verdict verdict = judge.assess(step_and_sort(), true);
      const bool is_last = verdict == Verdict::stalled || verdict == Verdict::only_zeros ||
                           search_.iterations == search_.problem.options.max_iterations;
      if (verdict == Verdict::converged || (is_last && judge.is_at_floor())) {
        if (may_widen && judge.lacks_positive_values()) return std::nullopt;
        return judge.final_status();
      }
      if (search_.iterations == search_.problem.options.max_iterations) return SolveStatus::iteration_limit;
      if (may_widen && (is_last || step == slow)) return std::nullopt;
      if (is_last) return SolveStatus::stagnation;

      tall_.copy(by_K_, columns_from(basis_, 0, count()));
      const std::optional<int> independent = this->orthonormalize(0, count());
      if (!independent) {
        nearest_.clear();
        return SolveStatus::not_finite;
      }
      size_ = *independent;
    }
  }

  int count() const { return pairs_.vectors.cols; }
  Tall modes() const { return columns_from(spare_, 2 * count(), count()); }

  double largest_value() const {
    double largest = 0;
    for (const double value : pairs_.values) largest = std::max(largest, std::abs(value));
    return largest;
  }

  /// Leaves the next vectors in place of the products with K, and returns the pairs from the nearest on. A mix of modes
  /// from both sides may have a value right at the shift. But a step keeps little of it, by which its true distance
  /// shows.
  std::vector<PairSizes> step_and_sort() {
    const std::vector<PairSizes> sizes = this->measure(pairs_);
    const Tall next = columns_from(by_K_, 0, count()), corrections = columns_from(by_K_, count(), count());
    pencil_.precondition(columns_from(spare_, 0, count()), corrections);
    tall_.copy(modes(), next);
    this->add_columns(std::vector<double>(count(), -1), corrections, next);
    const Dense kept = tall_.gram(next, columns_from(spare_, count(), count()), by_row::Plain{});
    std::vector<double> distances(count());
    for (int k = 0; k < count(); ++k) {
      const double share = std::abs(kept(k, k));
      distances[k] = share > 0 && !sizes[k].has_negative_mass ? std::abs(sizes[k].value - shift_) / share : HUGE_VAL;
    }
    nearest_ = ascending_order(distances);
    std::vector<PairSizes> sorted;
    for (const int k : nearest_) sorted.push_back(sizes[k]);
    return sorted;
  }

  void write(const ModeJudge& judge, const Tall& X, EigenResult& result) const {
    std::vector<double> values(X.count);
    for (int k = 0; k < X.count; ++k) values[k] = pairs_.values[nearest_[k]];
    const std::vector<int> order = ascending_order(values);
    Dense chosen(count(), static_cast<int>(X.count));
    for (int k = 0; k < X.count; ++k) {
      chosen(nearest_[order[k]], k) = 1;
      result.eigenvalues[k] = values[order[k]];
      result.relative_residuals[k] = judge.relative_residuals()[order[k]];
    }
    tall_.combine(modes(), chosen, X);
    wait_for(tall_.exec);
  }

  ModeSearch<Scalar, Exec>& search_;
  double shift_;
  int block_;
  Eigenpairs pairs_;
  std::vector<int> nearest_;  // the pairs from the nearest on, while the spare array has their vectors
};

}  // namespace nonzero::detail
