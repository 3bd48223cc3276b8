// The options of the conversions between formats, and of `from_triangle`.
#pragma once

#include <nonzero/core/detail/option_table.hpp>

namespace nonzero {

/// A conversion is refused if it would store more than this many slots for each entry, plus 65,536.
inline constexpr double default_max_fill = 10;

struct EllOptions {
  /// The most slots that it may store for each entry, beyond the first 65,536.
  double max_fill = default_max_fill;

  friend detail::OptionTable table_of(EllOptions& o) {
    return {"to_ell", {{"max_fill", o.max_fill, detail::Interval::up_to_infinity(1)}}};
  }
};

struct SellpOptions {
  /// The rows of a slice.
  int slice_height = 32;
  /// The width of each slice is a multiple of it.
  int alignment = 1;
  /// The most slots that it may store for each entry, beyond the first 65,536.
  double max_fill = default_max_fill;

  friend detail::OptionTable table_of(SellpOptions& o) {
    using detail::Interval;
    return {"to_sellp",
            {{"slice_height", o.slice_height, Interval::at_least(1)},
             {"alignment", o.alignment, Interval::at_least(1)},
             {"max_fill", o.max_fill, Interval::up_to_infinity(1)}}};
  }
};

struct HybOptions {
  /// The slots of each row. -1: the most that at least half of the rows fill.
  int ell_width = -1;
  /// The most slots that it may store for each entry, beyond the first 65,536.
  double max_fill = default_max_fill;

  friend detail::OptionTable table_of(HybOptions& o) {
    using detail::Interval;
    return {
        "to_hyb",
        {{"ell_width", o.ell_width, Interval::at_least(-1)}, {"max_fill", o.max_fill, Interval::up_to_infinity(1)}}};
  }
};

struct BsrOptions {
  /// The most slots that it may store for each entry, beyond the first 65,536.
  double max_fill = default_max_fill;

  friend detail::OptionTable table_of(BsrOptions& o) {
    return {"to_bsr", {{"max_fill", o.max_fill, detail::Interval::up_to_infinity(1)}}};
  }
};

struct TriangleOptions {
  /// The other half is the conjugate of the given one, and the diagonal must be real. It changes nothing for real
  /// values.
  bool hermitian = false;
};

}  // namespace nonzero
