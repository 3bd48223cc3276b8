// When an eigensolver's pairs have converged, and why they have not.
#pragma once

#include <algorithm>
#include <cmath>
#include <nonzero/solvers/lobpcg.hpp>
#include <vector>

namespace nonzero::detail {

/// What PencilSurvey finds. The rows' units are described there.
struct PencilTraits {
  std::optional<SolveStatus> failure = {};
  Index free_rows = 0, marked_rows = 0;
  double scale = 1;       // of the wanted eigenvalues
  double row_length = 1;  // of K, in the units
  double largest_unit = 1;
  bool nearly_hermitian = false;  // and not quite
};

/// Of an estimate x with x^H M x = 1.
struct PairSizes {
  struct Norms {
    double residual, mass;  // of K x - value M x, and of M x

    /// How far an eigenvalue may be from `value`.
    double distance() const { return residual > 0 ? residual / mass : 0; }
  };

  double value;
  double length, stiff_length;  // of x, in the units and in those of K alone
  Norms plain, scaled;
  bool has_negative_mass = false;  // x^H M x is -1 instead
};

/// Whether something still falls.
class Headway {
 public:
  /// For how many calls it has not fallen by `share` of itself.
  int idle(double size, double share) {
    idle_ = size < least_ - share * std::abs(size) ? 0 : idle_ + 1;
    least_ = std::min(least_, size);
    return idle_;
  }

 private:
  double least_ = HUGE_VAL;
  int idle_ = 0;
};

/// A pair has to meet the tolerance in two norms. In the plain one, rows in large units hide the others. In the scaled
/// one, a penalty that ties two dofs hides that they move together.
class ModeJudge {
 public:
  enum class Verdict { going, converged, stalled, only_zeros };

  ModeJudge(const EigenOptions& options, int wanted, const PencilTraits& traits, double precision)
      : options_(options), wanted_(wanted), traits_(traits), precision_(precision) {}

  /// `pairs` start with those that are wanted. Before the first search, one of them may be from the top of the
  /// spectrum.
  Verdict assess(const std::vector<PairSizes>& pairs, bool searched) {
    // The residuals alone cannot tell a stall, as they may rise while the eigenvalues fall.
    constexpr int idle_to_stall = 50, idle_at_floor = 4;
    pairs_ = pairs;
    smallest_clear_ = searched ? smallest_of(is_clear) : 0;
    smallest_exact_ =
        searched ? smallest_of([&](const PairSizes& pair) { return is_clear(pair) && is_exact(pair); }) : 0;
    moving_.clear();
    relative_residuals_.clear();
    double sum = 0, worst = 0;
    for (int k = 0; k < std::ssize(pairs); ++k) {
      const PairSizes& pair = pairs[k];
      if (!meets(pair, pair.plain) || !meets(pair, pair.scaled)) moving_.push_back(k);
      relative_residuals_.push_back(relative(pair, pair.plain));
      if (k <= wanted_) sum += pair.value;
      if (k < wanted_) worst = std::max({worst, relative(pair, pair.plain), relative(pair, pair.scaled)});
    }
    if (moving_.empty() || moving_[0] >= wanted_) return Verdict::converged;
    if (options_.atol == 0 && has_only_zeros()) return Verdict::only_zeros;
    if (!is_at_floor()) {
      at_floor_ = {};
    } else if (at_floor_.idle(worst, 0.2) >= idle_at_floor) {
      return Verdict::converged;
    }
    const int idle = std::min(of_values_.idle(sum, 1e3 * precision_), of_residuals_.idle(worst, 0.01));
    return idle >= idle_to_stall ? Verdict::stalled : Verdict::going;
  }

  // The rest are of the pairs that were last assessed.

  /// Those that do not meet the tolerance.
  const std::vector<int>& moving() const { return moving_; }
  const std::vector<double>& relative_residuals() const { return relative_residuals_; }

  /// Whether only rounding keeps the wanted pairs from the tolerance, and it leaves their values sure.
  bool is_at_floor() const {
    return std::all_of(pairs_.begin(), pairs_.begin() + wanted_, [&](const PairSizes& pair) {
      const bool scaled = meets(pair, pair.scaled), plain = meets(pair, pair.plain);
      const double floor = floor_factor * rounding(pair);
      return (scaled && plain) || (is_sure(pair) && (scaled || pair.scaled.residual <= floor) &&
                                   (plain || pair.plain.residual <= floor * traits_.largest_unit));
    });
  }

  /// Of an indefinite M.
  bool lacks_positive_values() const { return !pairs_.empty() && pairs_[wanted_ - 1].has_negative_mass; }

  /// That of pairs which have converged.
  SolveStatus final_status() const {
    if (!lacks_positive_values()) return SolveStatus::converged;
    return pairs_[0].has_negative_mass ? SolveStatus::not_positive_definite : SolveStatus::breakdown;
  }

  /// For the small problem, or 0. It resolves eigenvalues to epsilon times their ratio to the shift, either way. So it
  /// stays near the middle of those that are wanted, even if the others are a penalty's.
  double shift() const {
    constexpr double reach = 1e3;
    if (pairs_.empty()) return 0;
    const auto lowest = std::find_if(pairs_.begin(), pairs_.end(),
                                     [&](const PairSizes& pair) { return pair.value > floor_factor * blur(pair); });
    double shift = pairs_.back().value;
    if (lowest != pairs_.end()) {
      const double highest = std::max(lowest->value, pairs_[wanted_ - 1].value);
      shift = std::min(shift, reach * std::sqrt(lowest->value) * std::sqrt(highest));
    }
    return std::max(shift, -pairs_.front().value);
  }

  const char* likely_cause(SolveStatus status, bool preconditioned) const {
    if (status == SolveStatus::converged) return "";
    if (status == SolveStatus::not_finite) return "K, M or the preconditioner gave a number that is not finite";
    if (lacks_positive_values())
      return "M is not semidefinite, and fewer positive eigenvalues were found than X has columns. For buckling, M is "
             "minus the stress stiffness, and the load has to compress something";
    if (status == SolveStatus::not_positive_definite)
      return "no K + shift M is positive definite: K has multipliers, or both are indefinite. Give constraints "
             "through Constrained";
    if (status == SolveStatus::breakdown)
      return "X has more columns than there are finite eigenvalues: too few dofs have mass, or the others are held by "
             "a penalty";
    if (traits_.nearly_hermitian) return "K or M is not symmetric to within rounding. Make it so, or raise rtol";
    if (has_only_zeros() ||
        !std::all_of(pairs_.begin(), pairs_.begin() + wanted_, [&](const PairSizes& pair) { return is_sure(pair); }))
      return "rounding hides an eigenvalue: K is too ill-conditioned for this precision, or all that were found are 0. "
             "For zeros, ask for modes beyond them, or give atol";
    if (!preconditioned) return "there is no preconditioner. Give one, such as Amg";
    return status == SolveStatus::iteration_limit
               ? "the search was still gaining. Raise max_iterations, or give a stronger preconditioner"
               : "the preconditioner does not suit K. It has to be positive definite, and made from K's present values";
  }

 private:
  /// A residual's floor, in roundings of a product. The rotations of the basis add theirs.
  static constexpr double floor_factor = 32;

  /// Of one product with K - value M, in the units.
  double rounding(const PairSizes& pair) const {
    return precision_ * (traits_.row_length + std::abs(pair.value) / traits_.scale) * pair.length;
  }

  /// How far the value may be from an eigenvalue when the residual is down to that.
  double blur(const PairSizes& pair) const { return rounding(pair) * pair.length; }

  /// How far the rounding of K and M can move the eigenvalue. It is far less than the blur in the mode of a large mass.
  double uncertainty(const PairSizes& pair) const {
    return precision_ * (traits_.row_length * squared(pair.stiff_length) +
                         std::abs(pair.value) / traits_.scale * squared(pair.length));
  }

  /// The smallest size of the values whose pairs are `chosen`, or 0.
  template <class Predicate>
  double smallest_of(const Predicate& chosen) const {
    double smallest = 0;
    for (const PairSizes& pair : pairs_) {
      if (chosen(pair) && (smallest == 0 || std::abs(pair.value) < smallest)) smallest = std::abs(pair.value);
    }
    return smallest;
  }

  /// Whether it is known not to be 0.
  static bool is_clear(const PairSizes& pair) { return pair.scaled.distance() < 1e-2 * std::abs(pair.value); }

  /// To three digits at the worst, since the errors of the rows never all add up.
  bool is_exact(const PairSizes& pair) const { return uncertainty(pair) <= 1e-3 * std::abs(pair.value); }

  /// Then nothing gives them a scale.
  bool has_only_zeros() const {
    return std::all_of(pairs_.begin(), pairs_.end(), [&](const PairSizes& pair) {
      return !is_clear(pair) && std::abs(pair.value) <= floor_factor * uncertainty(pair);
    });
  }

  /// A value near 0 has to be sure beside the next.
  bool is_sure(const PairSizes& pair) const { return is_exact(pair) || uncertainty(pair) <= 1e-4 * smallest_exact_; }

  /// An eigenvalue of 0 has no size of its own, and takes that of the next. To count as 0, it has to be lost in half
  /// the digits of K, and its error, which is about the square of the residual over the gap, has to be down to
  /// rounding.
  double size_of(const PairSizes& pair) const {
    const double size = std::abs(pair.value), distance = pair.scaled.distance();
    const bool is_zero = !is_clear(pair) && size * std::sqrt(precision_) <= uncertainty(pair) &&
                         distance <= std::sqrt(smallest_clear_) * std::sqrt(floor_factor * uncertainty(pair));
    return is_zero ? std::max(size, smallest_clear_) : size;
  }

  double relative(const PairSizes& pair, const PairSizes::Norms& norms) const {
    return norms.distance() > 0 ? norms.distance() / size_of(pair) : 0;
  }

  bool meets(const PairSizes& pair, const PairSizes::Norms& norms) const {
    return norms.distance() <= std::max(options_.rtol * size_of(pair), options_.atol);
  }

  EigenOptions options_;
  int wanted_;
  PencilTraits traits_;
  double precision_;

  std::vector<PairSizes> pairs_;
  double smallest_clear_ = 0, smallest_exact_ = 0;  // or 0 if none is
  std::vector<int> moving_;
  std::vector<double> relative_residuals_;
  Headway of_values_, of_residuals_, at_floor_;
};

}  // namespace nonzero::detail
