// Knyazev's locally optimal block preconditioned conjugate gradients. Each iteration takes the best vectors in the span
// of the last ones, their last steps, and their preconditioned residuals.
//
// The basis' products with K and M follow by the same rotations as it does, and are formed anew before any verdict
// (mode_judge.hpp).
#pragma once

#include "solvers/lobpcg/search_space.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
class LobpcgRun : SearchSpace<Scalar, Exec> {
  using Base = SearchSpace<Scalar, Exec>;
  using Tall = Columns<Scalar>;
  using Base::add_columns, Base::orthonormalize, Base::multiply;
  using Base::tall_, Base::pencil_, Base::traits_, Base::basis_, Base::by_K_, Base::by_M_, Base::spare_, Base::size_;

 public:
  LobpcgRun(ModeSearch<Scalar, Exec>& search, int block)
      : Base(search, block),
        options_(search.problem.options),
        iterations_(search.iterations),
        block_(static_cast<int>(smaller<Index>(block, traits_.free_rows))) {}

  /// If it `may_widen`, and all its vectors find the eigenvalue 0, it leaves X alone and returns nothing.
  std::optional<EigenResult> solve(const Tall& X, bool may_widen) {
    wanted_ = static_cast<int>(X.count);
    const std::vector<double> sizes = tall_.norms(X, by_row::Plain{});
    const bool guessed = *std::max_element(sizes.begin(), sizes.end()) > 0;
    static_cast<void>(result_ = this->blank_result(wanted_));  // else nvcc warns of a discarded result
    result_.iterations = iterations_;

    ModeJudge judge(options_, wanted_, traits_, epsilon<Scalar>);
    if (result_.status == SolveStatus::iteration_limit)
      result_.status = start(X) ? iterate(judge) : SolveStatus::not_finite;
    if (result_.converged()) result_.status = judge.final_status();
    iterations_ = result_.iterations;
    if (may_widen && only_zeros_ && !result_.converged() && block_ < traits_.free_rows &&
        iterations_ < options_.max_iterations)
      return std::nullopt;
    if (!pairs_.values.empty()) {
      if (guessed && !result_.converged()) take_the_better_of(X, judge);
      Dense wanted = pairs_.vectors;
      wanted.cols = wanted_;
      tall_.combine(basis_, wanted, X);
    }
    wait_for(tall_.exec);
    result_.cause = judge.likely_cause(result_.status, pencil_.preconditioner != nullptr);
    return result_;
  }

 private:
  SolveStatus iterate(ModeJudge& judge) {
    // Products drift, so fresh ones may overturn a verdict. That they keep doing so is stagnation.
    constexpr int most_false_alarms = 5;
    std::optional<SolveStatus> ending;  // once the products are fresh, unless the pairs have converged
    for (int false_alarms = 0;;) {
      if (const auto failure = take_best_vectors(judge.shift())) {
        if (fresh_) return *failure;
        ending = failure;
        refresh();
        continue;
      }
      const ModeJudge::Verdict verdict = judge.assess(measure_pairs(), searched_);
      moving_ = judge.moving();
      only_zeros_ = only_zeros_ || verdict == ModeJudge::Verdict::only_zeros;
      if ((verdict == ModeJudge::Verdict::stalled || only_zeros_) && !ending) ending = SolveStatus::stagnation;
      if (result_.iterations == options_.max_iterations && !ending) ending = SolveStatus::iteration_limit;
      const bool converged = verdict == ModeJudge::Verdict::converged || (ending && judge.is_at_floor());
      if (fresh_) {
        record(judge);
        if (converged) return SolveStatus::converged;
        if (!ending && result_.iterations > 0 && ++false_alarms == most_false_alarms)
          return judge.is_at_floor() ? SolveStatus::converged : SolveStatus::stagnation;
        if (ending) return *ending;
      }
      if (!converged && !ending) ending = expand();
      if (converged || ending) {
        refresh();
      } else {
        ++result_.iterations;
      }
    }
  }

  void record(const ModeJudge& judge) {
    std::copy_n(pairs_.values.begin(), wanted_, result_.eigenvalues.begin());
    std::copy_n(judge.relative_residuals().begin(), wanted_, result_.relative_residuals.begin());
  }

  /// A residual says nothing of a mode that the vectors lack, so every vector has to hold some of every mode. A guess
  /// need not: it may be an exact higher mode, or have a symmetry. False if the preconditioner's result is not finite.
  bool start(const Tall& X) {
    // The share of noise in a guess. A lower mode in it must show in the residual, long before that meets rtol.
    const double noise_in_guess = std::clamp(1e4 * options_.rtol, 1e-2, 1.0);
    // A preconditioner that does not suit the units may hide some rows.
    constexpr double share_not_preconditioned = 1e-3;

    const Tall noise = columns_from(basis_, 0, block_), other = columns_from(by_K_, 0, block_);
    const by_row::Times units{pencil_.units}, masses{pencil_.units_of_M};
    tall_.fill_at_random(other, 0, by_row::Times{pencil_.amplitudes});
    tall_.scale_rows(by_row::TimesSquare{pencil_.units}, other, columns_from(spare_, 0, block_));
    pencil_.precondition(columns_from(spare_, 0, block_), noise);
    add_columns(ratios(share_not_preconditioned, tall_.norms(noise, units), tall_.norms(other, units)), other, noise);

    std::vector<double> shares(wanted_);
    for (const by_row::Times& measure : {units, masses}) {
      const std::vector<double> least = ratios(noise_in_guess, tall_.norms(X, measure), tall_.norms(noise, measure));
      for (int k = 0; k < wanted_; ++k) shares[k] = std::max(shares[k], least[k]);
    }
    for (double& share : shares) share = share > 0 ? 1 / share : 0;
    tall_.scale_rows(by_row::WhereNonzero{pencil_.units}, X, columns_from(other, 0, wanted_));
    add_columns(shares, other, noise);

    const std::optional<int> independent = orthonormalize(0, block_);
    if (!independent) return false;
    size_ = *independent;
    this->fill_up(block_, 0);
    block_ = size_;
    refresh();
    return true;
  }

  /// factor a[k] / b[k], or 0 where b is.
  static std::vector<double> ratios(double factor, std::vector<double> a, const std::vector<double>& b) {
    for (std::size_t k = 0; k < a.size(); ++k) a[k] = b[k] > 0 ? factor * a[k] / b[k] : 0;
    return a;
  }

  /// After a failure. The guesses got noise, so they may be better than what became of them.
  void take_the_better_of(const Tall& X, ModeJudge& judge) {
    tall_.scale_rows(by_row::WhereNonzero{pencil_.units}, X, columns_from(basis_, block_, wanted_));
    const int added = orthonormalize(block_, wanted_).value_or(0);
    multiply(block_, added);
    size_ = block_ + added;
    moving_.clear();
    if (take_best_vectors(judge.shift())) return;
    judge.assess(measure_pairs(), searched_);
    record(judge);
  }

  /// Keeps only the vectors, and multiplies them anew.
  void refresh() {
    size_ = block_;
    multiply(0, size_);
    moving_.clear();
    fresh_ = true;
  }

  /// The basis then starts with the span of the new vectors, and goes on with their steps.
  std::optional<SolveStatus> take_best_vectors(double shift) {
    if (const auto failure = this->find_pairs(block_, wanted_, shift, pairs_)) return failure;
    const NextBasis next = next_basis(pairs_.vectors, block_, moving_);
    for (Tall* const array : {&basis_, &by_K_, &by_M_}) {
      tall_.combine(*array, next.rotation, spare_);
      std::swap(*array, spare_);
    }
    size_ = next.rotation.cols;
    pairs_.vectors = next.vectors;
    block_ = next.vectors.cols;
    return std::nullopt;
  }

  /// Leaves the residuals in the first columns of the spare array.
  std::vector<PairSizes> measure_pairs() {
    std::vector<PairSizes> pairs = this->measure(pairs_);
    residual_sizes_.clear();
    for (const PairSizes& pair : pairs) residual_sizes_.push_back(pair.scaled.residual);
    return pairs;
  }

  /// Adds the preconditioned residuals of the vectors that still move. Or says why it cannot.
  std::optional<SolveStatus> expand() {
    const auto count = static_cast<int>(moving_.size());
    Dense chosen(block_, count);
    for (int k = 0; k < count; ++k) chosen(moving_[k], k) = 1 / residual_sizes_[moving_[k]];
    tall_.combine(spare_, chosen, columns_from(by_K_, size_, count));
    pencil_.precondition(columns_from(by_K_, size_, count), columns_from(basis_, size_, count));
    const std::optional<int> added = orthonormalize(size_, count);
    searched_ = true;
    if (!added) return SolveStatus::not_finite;
    if (*added == 0) {
      if (fresh_) return SolveStatus::stagnation;
      refresh();  // the steps may have filled a small space
      return std::nullopt;
    }
    multiply(size_, *added);
    size_ += *added;
    fresh_ = false;
    return std::nullopt;
  }

  const EigenOptions& options_;
  int& iterations_;
  EigenResult result_;
  int wanted_ = 0, block_;  // vectors that X has, and that iterate
  bool fresh_ = true, searched_ = false, only_zeros_ = false;

  Eigenpairs pairs_;  // their vectors are in the first columns of the basis
  std::vector<double> residual_sizes_;
  std::vector<int> moving_;
};

}  // namespace nonzero::detail
