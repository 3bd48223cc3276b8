#include "solvers/loads.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace nonzero::detail {
namespace {

bool has_diagonal(const Tiers& tiers, int tier) { return !tiers[tier].is_constraint && tiers.gain(tier, tier) > 0; }

PerTier terms_with_b(const Tiers& tiers, const PerTier& b, const PerTier& x) {
  PerTier terms = terms_of(tiers, x);
  for (int tier = 0; tier < tiers.count(); ++tier) terms[tier] = std::max(terms[tier], b[tier]);
  return terms;
}

/// The least norm of a tier's unknowns that would matter among the terms of any rows but those of `ignored`; or 0.
double noticeable(const Tiers& tiers, const PerTier& terms, int tier, int ignored = -1) {
  double least = HUGE_VAL;
  for (int rows = 0; rows < tiers.count(); ++rows) {
    if (rows != ignored && terms[rows] > 0 && tiers.gain(rows, tier) > 0)
      least = std::min(least, terms[rows] / tiers.gain(rows, tier));
  }
  return least < HUGE_VAL ? least : 0;
}

/// Whether each of two tiers answers the other's forces with a smaller one.
bool are_weakly_coupled(const Tiers& tiers, int a, int b) {
  return has_diagonal(tiers, a) && has_diagonal(tiers, b) &&
         tiers.gain(a, b) / tiers.gain(a, a) * (tiers.gain(b, a) / tiers.gain(b, b)) <= 1;
}

/// What the unknowns of `from` add to the rows of `to`. Unknowns whose answer is 0, as the velocity in a fluid at rest,
/// count with the size that their other rows would notice. That does not hold for multipliers with a small diagonal,
/// which their own rows hardly notice.
double force(const Tiers& tiers, const PerTier& terms, const PerTier& x, int to, int from) {
  const double gain = tiers.gain(to, from);
  if (to == from || gain == 0) return gain * x[from];
  const bool may_be_at_rest = are_weakly_coupled(tiers, to, from) || !has_diagonal(tiers, to);
  return gain * (may_be_at_rest ? std::max(x[from], noticeable(tiers, terms, from, to)) : x[from]);
}

/// How many times as large the rows of `to` are as those of `from`, whatever the units of the unknowns. In a symmetric
/// matrix that is the root of the ratio of their diagonals. Otherwise their terms tell.
double ratio_of_rows(const Tiers& tiers, const PerTier& terms, int to, int from) {
  const double for_counts = std::sqrt(tiers.rows(from) / tiers.rows(to));
  if (!are_weakly_coupled(tiers, to, from) || tiers.gain(from, to) == 0) return terms[to] / terms[from] * for_counts;
  return std::sqrt(tiers.gain(to, to) / tiers.gain(from, from)) *
         std::sqrt(tiers.gain(to, from) / tiers.gain(from, to) * for_counts);
}

/// The norm of x that a tier's own terms ask for. A small diagonal does not decide that alone.
double response(const Tiers& tiers, const PerTier& terms, int tier, bool is_loaded) {
  constexpr double of_a_body = 256;  // to a load, over that of its single rows
  double size = terms[tier] / tiers.gain(tier, tier) * (is_loaded ? of_a_body : 1);
  for (int rows = 0; rows < tiers.count(); ++rows) {
    if (has_diagonal(tiers, rows) && !are_weakly_coupled(tiers, rows, tier) && terms[rows] > 0)
      size = std::min(size, terms[rows] / tiers.gain(rows, tier));
  }
  return size;
}

/// Raises the guessed norms of x that another tier's forces outweigh by far.
void follow_neighbours(const Tiers& tiers, const PerTier& known, PerTier& x) {
  constexpr double by_far = 16;
  bool has_risen = true;
  for (int round = 0; round < tiers.count() && std::exchange(has_risen, false); ++round) {
    for (int to = 0; to < tiers.count(); ++to) {
      for (int from = 0; from < tiers.count() && known[to] == 0 && x[to] > 0; ++from) {
        if (!are_weakly_coupled(tiers, to, from)) continue;
        const double driven = tiers.gain(to, from) * x[from] / tiers.gain(to, to);
        if (driven <= by_far * x[to]) continue;
        x[to] = driven;
        has_risen = true;
      }
    }
  }
}

}  // namespace

PerTier terms_of(const Tiers& tiers, const PerTier& x) {
  PerTier terms(tiers.count());
  for (int to = 0; to < tiers.count(); ++to) {
    for (int from = 0; from < tiers.count(); ++from) terms[to] = std::max(terms[to], tiers.gain(to, from) * x[from]);
  }
  return terms;
}

Loads loads_of(const Tiers& tiers, const PerTier& b, const PerTier& x) {
  const int count = tiers.count();
  Loads result{terms_with_b(tiers, b, x), b};
  // The terms of a constraint that holds its unknowns at 0 are only their errors, and give no scale to another.
  PerTier plain_terms = result.terms;
  for (int tier = 0; tier < count; ++tier) {
    if (b[tier] == 0 && !has_diagonal(tiers, tier)) plain_terms[tier] = 0;
  }
  PerTier forces(static_cast<std::size_t>(count) * count);
  for (int to = 0; to < count; ++to) {
    for (int from = 0; from < count; ++from) {
      forces[to * count + from] = force(tiers, plain_terms, x, to, from);
      result.terms[to] = std::max(result.terms[to], forces[to * count + from]);
    }
    if (b[to] == 0) result.load[to] = -1;
  }
  // The forces between two parts of one body mostly cancel. So a tier passes on no more than its own load, in the units
  // of the other's rows.
  bool has_risen = true;
  for (int round = 1; round < count && std::exchange(has_risen, false); ++round) {
    for (int to = 0; to < count; ++to) {
      for (int from = 0; from < count; ++from) {
        const double load = result.load[from];
        if (from == to || load < 0 || tiers.gain(to, from) == 0) continue;
        const double passed =
            load == 0 ? 0 : std::min(forces[to * count + from], load * ratio_of_rows(tiers, result.terms, to, from));
        has_risen = has_risen || passed > result.load[to];
        result.load[to] = std::max(result.load[to], passed);
      }
    }
  }
  return result;
}

PerTier foreseen(const Tiers& tiers, const PerTier& b, PerTier x) {
  // Reactions are much smaller than the terms beside them. Guessing too low costs an iteration, and too high a restart.
  constexpr double share_of_multipliers = 1.0 / 32;
  const int count = tiers.count();
  const PerTier known = x;
  for (int tier = 0; tier < count; ++tier) {
    if (x[tier] > 0 || !has_diagonal(tiers, tier)) continue;
    for (int rows = 0; rows < count; ++rows) {
      if (!has_diagonal(tiers, rows) && b[rows] > 0 && tiers.gain(rows, tier) > 0)
        x[tier] = std::max({x[tier], b[rows] / tiers.gain(rows, tier), b[tier] / tiers.gain(tier, tier)});
    }
  }
  // One tier a round, and first those that follow from their own rows.
  for (int round = 0; round < count; ++round) {
    const PerTier terms = terms_with_b(tiers, b, x);
    const auto follows = [&](int tier) { return has_diagonal(tiers, tier) && terms[tier] > 0; };
    int next = -1;
    for (int tier = 0; tier < count; ++tier) {
      if (x[tier] == 0 && noticeable(tiers, terms, tier) > 0 && (next < 0 || (follows(tier) && !follows(next))))
        next = tier;
    }
    if (next < 0) break;
    x[next] = follows(next) ? response(tiers, terms, next, terms[next] == b[next])
                            : noticeable(tiers, terms, next) * (has_diagonal(tiers, next) ? 1 : share_of_multipliers);
    follow_neighbours(tiers, known, x);
  }
  return x;
}

}  // namespace nonzero::detail
