// Whether writing a solution would change the fixed values that it is given.
#pragma once

#include <algorithm>
#include <nonzero/core/detail/constraints.hpp>

#include "core/column_ranges.hpp"

namespace nonzero::detail {

template <class Scalar>
bool overlap(const FixedValues<Scalar>& g, const Columns<Scalar>& u) {
  return std::any_of(g.begin(), g.end(), [&](const FixedList<Scalar>& list) {
    return !list.constant && overlap(footprint_of(list.values), footprint_of(u));
  });
}

}  // namespace nonzero::detail
