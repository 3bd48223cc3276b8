// The scale on which each tier of one right-hand side is judged. Scaling a tier's rows scales its figures as it does
// the residual, and scaling its unknowns changes none of them.
#pragma once

#include "solvers/tiers.hpp"

namespace nonzero::detail {

struct Loads {
  /// The size of the terms that add up to a tier's residual. Rounding leaves about epsilon times that.
  PerTier terms;
  /// What drives it: its own part of b, or what other tiers pass on. For the rows beside a penalty, that is the
  /// right-hand side that eliminating the penalty would give them. It is negative if no part of b reaches the tier.
  PerTier load;
};

/// From the norms of b and x on each tier.
Loads loads_of(const Tiers& tiers, const PerTier& b, const PerTier& x);

/// The largest term that an x of those norms gives each tier.
PerTier terms_of(const Tiers& tiers, const PerTier& x);

/// The norms of x, with a guess for each that is still 0.
PerTier foreseen(const Tiers& tiers, const PerTier& b, PerTier x);

}  // namespace nonzero::detail
