// What a factorization has found.
#pragma once

#include <cstdint>
#include <optional>

namespace nonzero::detail {

inline constexpr int unknown_row = -1;

struct Pivoting {
  std::int64_t entries = 0, megabytes = 0;  // over all ranks
  std::int64_t negative = 0;                // pivots, of a real symmetric matrix
  std::optional<int> zero_row = {};         // if a pivot is 0. The first rank may know its row
};

}  // namespace nonzero::detail
