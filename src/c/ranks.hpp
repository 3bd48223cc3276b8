// A decision that all ranks have to take alike, or they would wait for each other in different places.
#pragma once

#include <nonzero/core/detail/ranks.hpp>

namespace nonzero::c {

inline bool on_any_rank(const detail::Ranks* ranks, bool holds) {
  double most = holds ? 1 : 0;
  if (ranks != nullptr) ranks->largest(&most, 1);
  return most > 0;
}

}  // namespace nonzero::c
