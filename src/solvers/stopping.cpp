#include "solvers/stopping.hpp"

#include <algorithm>
#include <cmath>

namespace nonzero::detail {
namespace {

/// A load is an estimate. So a tier passes at this multiple of its tolerance, which spares a well-scaled system any
/// further iteration. One whose tolerance is further from the plain one than `widest_scale` gets only its root.
double slack_for(double rtol) { return std::clamp(std::pow(rtol, -0.25), 1.0, 100.0); }
constexpr double widest_scale = 1e3;

// Multiples of epsilon times the terms. An iterate can come down to about 1, and long rows leave more.
constexpr double least_rounding = 0.25, usual_rounding = 4, most_rounding = 64;

/// An answer whose rounding errors are a larger share of its load cannot be told from a wrong one.
constexpr double largest_floor = 1e-2;

/// A minimizing method stalls in a norm whose weights are further from those of the tiers' own scales.
constexpr double most_imbalance = 1e3;

}  // namespace

bool Norms::are_finite() const { return std::isfinite(norm_of(r)) && std::isfinite(norm_of(x)); }

StoppingTest::StoppingTest(const Tiers& tiers, double rtol, double atol, double epsilon, PerTier b, PerTier guess)
    : tiers_(&tiers),
      rtol_(rtol),
      atol_(atol),
      epsilon_(epsilon),
      b_(std::move(b)),
      guess_(std::move(guess)),
      tolerance_(std::max(rtol * norm_of(b_), atol)),
      slack_(slack_for(rtol)) {}

std::vector<StoppingTest::Demand> StoppingTest::demands(const PerTier& x) const {
  const Loads loads = loads_of(*tiers_, b_, x);
  const PerTier of_guess = terms_of(*tiers_, guess_);
  std::vector<Demand> result;
  for (int tier = 0; tier < tiers_->count(); ++tier) {
    // The answer of a tier without a load is 0, so only its guess can give it a scale.
    const double load = loads.load[tier] >= 0 ? loads.load[tier] : of_guess[tier] > 0 ? of_guess[tier] : norm_of_b();
    const double rounding = epsilon_ * loads.terms[tier];
    const double own = rtol_ * load, slack = own * widest_scale >= tolerance_ ? slack_ : std::sqrt(slack_);
    result.push_back({.aim = std::max({own, slack * own / 3, atol_}),
                      .allowed = std::max(slack * own, atol_),
                      .rounding = rounding,
                      .is_beyond_plain = !tiers_->are_alike() && usual_rounding * rounding > tolerance_});
  }
  return result;
}

bool StoppingTest::meets_each(const std::vector<Demand>& demands, const Norms& now) const {
  for (int tier = 0; tier < tiers_->count(); ++tier) {
    if (now.r[tier] > demands[tier].allowed) return false;
  }
  return true;
}

bool StoppingTest::is_met(const Norms& now) const {
  if (now.residual() <= atol_) return true;
  const bool meets_plain = now.residual() <= tolerance_;
  if (!meets_plain && tiers_->are_alike()) return false;
  // No load is less than the tier's own part of b, which is known without the gains.
  const auto is_within_b = [&](double r, double b) { return r <= std::sqrt(slack_) * rtol_ * b; };
  if (meets_plain && std::equal(now.r.begin(), now.r.end(), b_.begin(), is_within_b)) return true;

  const std::vector<Demand> all = demands(now.x);
  PerTier counted = now.r;
  for (int tier = 0; tier < tiers_->count(); ++tier) {
    if (all[tier].is_beyond_plain) counted[tier] = 0;
  }
  return norm_of(counted) <= tolerance_ && meets_each(all, now);
}

bool StoppingTest::is_near_rounding(const Norms& now) const {
  const std::vector<Demand> all = demands(now.x);
  for (int tier = 0; tier < tiers_->count(); ++tier) {
    const Demand& demand = all[tier];
    const double allowed = demand.is_beyond_plain ? demand.allowed : std::min(demand.allowed, tolerance_);
    if (now.r[tier] > std::max(allowed, most_rounding * demand.rounding)) return false;
  }
  return true;
}

/// The step has solved for rounding errors, so its size is what they do to the answer.
bool StoppingTest::is_at_floor(const Norms& now) const {
  const PerTier of_step = terms_of(*tiers_, now.step), terms = loads_of(*tiers_, b_, now.x).terms;
  const double largest_error = std::min(std::pow(epsilon_, 0.25), 1e-3);
  const auto is_small = [&](double step, double all) { return step <= largest_error * all; };
  return is_near_rounding(now) && std::equal(of_step.begin(), of_step.end(), terms.begin(), is_small) && !drowns_b(now);
}

bool StoppingTest::drowns_b(const Norms& now) const { return rounding_exceeds(largest_floor, now); }

bool StoppingTest::absorbs_b(const Norms& now) const { return norm_of_b() > tolerance_ && rounding_exceeds(1, now); }

bool StoppingTest::rounding_exceeds(double share_of_b, const Norms& now) const {
  const PerTier terms = terms_of(*tiers_, now.x);
  for (int tier = 0; tier < tiers_->count(); ++tier) {
    if (share_of_b * b_[tier] > epsilon_ * terms[tier]) return false;
  }
  return true;
}

PerTier StoppingTest::weights(const Norms& now, bool balanced) const {
  const bool meets_plain = now.residual() <= tolerance_;
  if (tiers_->count() == 1 || (!meets_plain && tiers_->are_alike())) return {};
  const std::vector<Demand> all = demands(foreseen(*tiers_, b_, now.x));
  const bool only_plain_is_left = meets_each(all, now);
  const double unit = tolerance_ > 0 ? tolerance_ : norm_of_b();
  bool plain_will_do = !meets_plain;
  PerTier result;
  for (const Demand& demand : all) {
    double aim = demand.is_beyond_plain ? demand.aim : std::min(demand.aim, tolerance_);
    if (balanced && !only_plain_is_left) aim = std::max(aim, demand.aim / most_imbalance);
    aim = std::max(aim, least_rounding * demand.rounding);
    result.push_back(aim > 0 ? unit / aim : 1);
    plain_will_do = plain_will_do && aim <= tolerance_ && demand.allowed >= tolerance_;
  }
  return plain_will_do ? PerTier() : result;
}

}  // namespace nonzero::detail
