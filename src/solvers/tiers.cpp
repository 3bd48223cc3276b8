#include "solvers/tiers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

namespace nonzero::detail {
namespace {

// In bins, each a factor of 4.
constexpr int gap_between_tiers = 2;  // no mesh leaves so many empty between the diagonal entries of one field
constexpr int widest_alike = 7;
constexpr int widest_usual_tier = 5;   // the diagonal of most meshes fits, so they need no gains
constexpr int widest_narrow_tier = 2;  // where the rows are not alike
constexpr int gap_between_forces = 3;

constexpr double penalty_ratio = 1e3;     // a weaker one does not hinder a method
constexpr double unbalanced_ratio = 1e3;  // up to it, a method without a preconditioner is left as it is

/// The occupied bins of a group, from the largest down.
std::vector<int> bins_of(const Tiers::Occupied& occupied, int group) {
  std::vector<int> bins;
  for (int bin = size_bins - 1; bin >= 0; --bin) {
    if (occupied[group * size_bins + bin] != 0) bins.push_back(bin);
  }
  return bins;
}

bool ends_by_size(const Stretch& stretch, int bin, int widest) {
  return stretch.last - bin > std::max(gap_between_tiers, widest / 2) || stretch.top - bin >= widest;
}

}  // namespace

double norm_of(const PerTier& parts) {
  return std::accumulate(parts.begin(), parts.end(), 0.0,
                         [](double sum, double part) { return std::isnan(part) ? part : std::hypot(sum, part); });
}

Tiers::Table Tiers::cut(const Occupied& by_size) {
  std::array<int, row_kinds> spans{};
  for (int kind = 0; kind < row_kinds; ++kind) {
    const std::vector<int> bins = bins_of(by_size, kind);
    spans.at(kind) = bins.empty() ? 0 : bins.front() - bins.back() + 1;
  }
  is_indefinite_ = std::count(spans.begin(), spans.end(), 0) < row_kinds - 1;
  are_alike_ = !is_indefinite_ && *std::max_element(spans.begin(), spans.end()) <= widest_alike;
  gains_.clear();

  Table table(by_size.size());
  int coarseness = 1;
  do {  // until half of the tiers are left for splits
    list_.clear();
    for (int kind = 0; kind < row_kinds; ++kind) {
      const int widest = coarseness * (spans.at(kind) <= widest_alike ? widest_usual_tier : widest_narrow_tier);
      std::optional<Stretch> stretch;
      for (const int bin : bins_of(by_size, kind)) {
        if (!stretch || ends_by_size(*stretch, bin, widest)) {
          list_.push_back({kind == zero_diagonal});
          stretch = {bin, bin, !stretch};
        }
        stretch->last = bin;
        table[kind * size_bins + bin] = static_cast<unsigned char>(count() - 1);
      }
    }
    coarseness *= 2;
  } while (count() > most / 2);
  if (list_.empty()) list_.emplace_back();
  return table;
}

Tiers::Table Tiers::split_constraints(const Occupied& by_size) {
  return split(by_size, [&](int tier, const Stretch& stretch, int bin) {
    return list_[tier].is_constraint && ends_by_size(stretch, bin, widest_usual_tier);
  });
}

Tiers::Table Tiers::split_at_gaps(const Occupied& by_force) {
  return split(by_force, [](int /*tier*/, const Stretch& stretch, int bin) {
    return stretch.is_first && stretch.last - bin > gap_between_forces;
  });
}

/// A tier keeps its first stretch.
Tiers::Table Tiers::split(const Occupied& occupied, const std::function<bool(int, const Stretch&, int)>& ends) {
  const int before = count();
  Table table(occupied.size());
  for (int tier = 0; tier < before; ++tier) {
    const std::vector<int> bins = bins_of(occupied, tier);
    if (bins.empty()) continue;
    Stretch stretch{bins[0], bins[0], true};
    for (const int bin : bins) {
      if (count() < most && ends(tier, stretch, bin)) {
        list_.push_back(list_[tier]);
        stretch = {bin, bin, false};
      }
      stretch.last = bin;
      table[tier * size_bins + bin] = static_cast<unsigned char>(stretch.is_first ? tier : count() - 1);
    }
  }
  if (count() == before) return {};
  gains_.clear();
  are_alike_ = false;
  return table;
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
