#include "solvers/tiers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nonzero::detail {
namespace {

// In bins, each a factor of 4.
constexpr int gap_between_tiers = 2;  // no mesh leaves so many empty between the diagonal entries of one field
constexpr int widest_tier = 5;        // the diagonal of most meshes fits, so they need no gains
constexpr int widest_alike = 7;
constexpr int gap_between_forces = 5;  // they scatter more than diagonal entries

constexpr double penalty_ratio = 1e3;     // a weaker one does not hinder a method
constexpr double unbalanced_ratio = 1e6;  // up to it, a method without a preconditioner is left as it is

}  // namespace

double norm_of(const PerTier& parts) {
  return std::accumulate(parts.begin(), parts.end(), 0.0,
                         [](double sum, double part) { return std::isnan(part) ? part : std::hypot(sum, part); });
}

std::vector<unsigned char> Tiers::cut(const std::vector<double>& occupied) {
  std::vector<unsigned char> tier_of(occupied.size());
  gains_.clear();
  // Half of the tiers are left for `split`.
  for (int coarseness = 1; coarseness == 1 || count() > most / 2; coarseness *= 2) {
    list_.clear();
    int first = -1, start = 0, last = 0;
    for (int bin = 0; bin < std::ssize(occupied); ++bin) {
      if (occupied[bin] == 0) continue;
      if (first < 0 || bin / size_bins != last / size_bins || bin - last > gap_between_tiers * coarseness ||
          bin - start >= widest_tier * coarseness) {
        list_.push_back({bin / size_bins == zero_diagonal});
        start = bin;
      }
      if (first < 0) first = bin;
      last = bin;
      tier_of[bin] = static_cast<unsigned char>(count() - 1);
    }
    is_indefinite_ = first >= 0 && first / size_bins != last / size_bins;
    are_alike_ = count() <= 1 || (!is_indefinite_ && last - first < widest_alike);
  }
  if (list_.empty()) list_.emplace_back();
  return tier_of;
}

std::vector<Tiers::Split> Tiers::split(const double* occupied) {
  std::vector<Split> splits(count());
  bool any = false;
  for (int tier = 0; tier < std::ssize(splits) && count() < most; ++tier) {
    int above = -1;
    for (int bin = size_bins - 1; bin >= 0 && splits[tier].bin == 0; --bin) {
      if (occupied[tier * size_bins + bin] == 0) continue;
      if (above - bin > gap_between_forces) {
        splits[tier] = {above, count()};
        list_.push_back(list_[tier]);
        any = true;
      }
      above = bin;
    }
  }
  if (!any) return {};
  gains_.clear();
  are_alike_ = false;
  return splits;
}

void Tiers::require_gains() const {
  if (gains_.empty()) gains_ = measure(list_);
}

double Tiers::gain(int to, int from) const {
  require_gains();
  return gains_[to * count() + from];
}

double Tiers::rows(int tier) const {
  require_gains();
  return std::max(list_[tier].rows, 1.0);
}

bool Tiers::is_penalty(int tier) const {
  if (are_alike_ || list_[tier].is_constraint) return false;
  const double bound = gain(tier, tier) / penalty_ratio;
  bool is_stiffer = false;
  for (int other = 0; other < count(); ++other) {
    if (other == tier) continue;
    if (gain(tier, other) > bound) return false;
    is_stiffer = is_stiffer || (gain(other, other) > 0 && gain(other, other) < bound);
  }
  return is_stiffer;
}

/// A tier's diagonal, or what it becomes when the larger tiers are eliminated.
PerTier Tiers::balancing() const {
  if (are_alike_) return {};
  std::vector<int> order(count());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](int tier) {
    return std::pair(list_[tier].is_constraint || gain(tier, tier) == 0, -rows(tier));
  };
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return rank(a) < rank(b); });
  PerTier factors(count());
  double least = HUGE_VAL, largest = 0;
  for (const int tier : order) {
    double pivot = gain(tier, tier);
    for (int other = 0; other < count(); ++other)
      pivot = std::max(pivot, gain(tier, other) * factors[other] * gain(other, tier));
    if (!std::isnormal(pivot)) continue;
    factors[tier] = 1 / pivot;
    least = std::min(least, factors[tier]);
    largest = std::max(largest, factors[tier]);
  }
  if (largest <= unbalanced_ratio * least) return {};
  for (double& factor : factors) factor = factor == 0 ? 1 : factor / largest;
  return factors;
}

}  // namespace nonzero::detail
