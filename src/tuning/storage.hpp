// A matrix's values in a candidate's layout, and the maps that multiply by them.
#pragma once

#include <nonzero/tuning/detail/tuned.hpp>

#include "tuning/candidates.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
struct Products {
  MapPointer<Scalar, Exec> plain = {};
  MapPointer<Scalar, Exec> general = {};  // slower, but it takes a transpose, and several columns in one pass
};

template <class Value, class Exec>
struct Storage {
  /// CRS over `values` themselves.
  static Storage plain(const Exec& exec, const Pattern<Exec>& pattern, const Array<Value, Exec>& values,
                       const Candidate<Exec>& candidate);

  /// For real values.
  static Storage in_layout(const Exec& exec, const SortedPattern<Exec>& source, const Value* values,
                           const Candidate<Exec>& candidate);

  /// Entry e gets `given[e]`, or with `sources`, `given[sources[e]]`.
  void set_values(const Exec& exec, const Value* given, Index entries, const int* sources = nullptr) const;

  CrsArrays<Index, int, MappedValues<Value>> arrays(const Pattern<Exec>& pattern) const {
    return {pattern.rows,           pattern.cols,           pattern.entries(),
            pattern.offsets.data(), pattern.columns.data(), {values.data(), slots.data()}};
  }

  template <class Scalar>
  const Products<Scalar, Exec>& products() const {
    if constexpr (std::is_same_v<Scalar, Value>) {
      return own;
    } else {
      return wide;
    }
  }

  Array<Value, Exec> values = {};
  /// Where each of the caller's entries is in `values`, or ~e if it shares the value of its mirror, entry e.
  Array<int, Exec> slots = {};
  Array<int, Exec> narrow_offsets = {};  // of CRS with fewer than 2^31 entries
  Products<Value, Exec> own = {};
  Products<double, Exec> wide = {};  // if `has_wide_product`
  LayoutPointer<Exec> layout = {};   // none for CRS; the maps refer to it, and to `values`
  Choice choice = {};
  Index bytes_moved = 0, bytes_held = 0;
  std::string report = {};
};

}  // namespace nonzero::detail
