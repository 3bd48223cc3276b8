// What has to be the same on all ranks, or they would wait for each other in different places. Each is collective.
#pragma once

#include <array>
#include <nonzero/core/detail/ranks.hpp>

#include "c/session.hpp"

namespace nonzero::c {

inline bool on_any_rank(const detail::Ranks* ranks, bool holds) {
  double most = holds ? 1 : 0;
  if (ranks != nullptr) ranks->largest(&most, 1);
  return most > 0;
}

inline void require_same(const detail::Ranks* ranks, std::string_view what, double value) {
  std::array most = {value, -value};
  if (ranks != nullptr) ranks->largest(most.data(), most.size());
  if (most[0] != -most[1]) refuse(what, " is not the same on all ranks");
}

inline void require_same(const detail::Ranks* ranks, std::string_view what, std::string_view name) {
  require_same(ranks, what, static_cast<std::uint32_t>(std::hash<std::string_view>()(name)));
}

}  // namespace nonzero::c
