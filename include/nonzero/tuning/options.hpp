// The options of `tune`.
#pragma once

#include <cstdint>
#include <string>

namespace nonzero {

struct TuneOptions {
  /// What an earlier `choice()` returned, to build that layout without measuring.
  std::string choice = {};
  /// How many products will follow, so that work that cannot pay back is skipped. 0: any number.
  std::int64_t expected_products = 0;
  /// The most that the tuned matrix may hold, in bytes, with its map for `update_values`. 0: no limit.
  std::int64_t max_bytes = 0;
  /// Choose by rule instead of by timing, and only what gives the same bits in every untransposed product.
  bool reproducible = false;
};

}  // namespace nonzero
