// The options of `tune`.
#pragma once

#include <cstdint>
#include <nonzero/core/detail/option_table.hpp>
#include <string>

namespace nonzero {

struct TuneOptions {
  /// What an earlier `choice()` returned, to build that layout without measuring. One that does not fit the matrix or
  /// the space is an error.
  std::string choice = {};
  /// How many products will follow, so that work that cannot pay back is skipped: below about 130, everything; below
  /// about 570, reordering. 0: any number.
  std::int64_t expected_products = 0;
  /// The most that the tuned matrix may hold, with its map for `update_values`. Tuning itself needs more for a while.
  /// 0: no limit.
  std::int64_t max_bytes = 0;
  /// Chooses by rule instead of by time, and never cuSPARSE or `half-runs`, so that untransposed products repeat bit
  /// for bit from run to run. On a CPU that takes the same thread count and instruction set.
  bool reproducible = false;

  friend detail::OptionTable table_of(TuneOptions& o) {
    using detail::Interval;
    return {"tune",
            {{"choice", o.choice},
             {"expected_products", o.expected_products, Interval::at_least(0)},
             {"max_bytes", o.max_bytes, Interval::at_least(0)},
             {"reproducible", o.reproducible}}};
  }
};

}  // namespace nonzero
