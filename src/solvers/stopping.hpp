// When an iterate is good enough, and in which norm a method should get there.
#pragma once

#include "solvers/loads.hpp"

namespace nonzero::detail {

/// Of one column, on each tier: the norms of b - A x, of x, and of the step that led to x.
struct Norms {
  PerTier r, x, step;

  double residual() const { return norm_of(r); }
  bool are_finite() const;
};

inline bool is_rounding_of(double residual, double b, double epsilon) { return residual <= 4 * epsilon * b; }

/// It has two parts. The plain one is |b - A x| <= max(rtol |b|, atol). The other asks the same of each tier against
/// its own load.
class StoppingTest {
 public:
  /// With the norms of b and of the guess.
  StoppingTest(const Tiers& tiers, double rtol, double atol, double epsilon, PerTier b, PerTier guess);

  double norm_of_b() const { return norm_of(b_); }
  /// Of the plain test, and of a weighted norm.
  double tolerance() const { return tolerance_; }

  bool is_met(const Norms& now) const;

  /// Whether rounding may account for all of the residual that is too large.
  bool is_near_rounding(const Norms& now) const;

  /// For an iterate that a sound step has failed to improve: whether all that is left is rounding.
  bool is_at_floor(const Norms& now) const;

  /// Whether x is so large that b is lost among the rounding errors of A x.
  bool drowns_b(const Norms& now) const;

  /// Whether it is larger still, so that a residual without any of b may come out as 0.
  bool absorbs_b(const Norms& now) const;

  /// Whether nothing but the rounding of b is left in the tier's residual.
  bool is_exhausted(const Norms& now, int tier) const { return is_rounding_of(now.r[tier], b_[tier], epsilon_); }

  /// Of the tiers in a norm that meets the test at `tolerance()`; empty for the plain norm. A method that minimizes it
  /// needs them `balanced`.
  PerTier weights(const Norms& now, bool balanced) const;

 private:
  struct Demand {
    double aim, allowed, rounding;
    bool is_beyond_plain;  // rounding alone would fail the plain test
  };
  bool rounding_exceeds(double share_of_b, const Norms& now) const;
  std::vector<Demand> demands(const PerTier& x) const;
  bool meets_each(const std::vector<Demand>& demands, const Norms& now) const;

  const Tiers* tiers_;
  double rtol_, atol_, epsilon_;
  PerTier b_, guess_;
  double tolerance_, slack_;
};

}  // namespace nonzero::detail
