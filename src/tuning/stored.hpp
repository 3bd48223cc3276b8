// Putting a matrix's values into a candidate's layout, which makes it a LinearMap.
#pragma once

#include "tuning/candidates.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
struct Storing {
  /// CRS over `values` themselves.
  static Stored<Scalar, Exec> plain(const Exec& exec, const Pattern<Exec>& pattern, const Array<Scalar, Exec>& values,
                                    const Candidate<Exec>& candidate);

  /// For real scalars.
  static Stored<Scalar, Exec> in_layout(const Exec& exec, const SortedPattern<Exec>& source, const Scalar* values,
                                        const Candidate<Exec>& candidate);

  /// Whether every entry has a mirror of the same value.
  static bool is_symmetric(const Exec& exec, const SortedPattern<Exec>& source, const Scalar* values);

  /// Whether the entries that share a value in `stored` are equal in `values`.
  static bool can_take(const Exec& exec, const Stored<Scalar, Exec>& stored, const Scalar* values);

  static void set_values(const Exec& exec, const Stored<Scalar, Exec>& stored, const Scalar* values, Index entries);
};

}  // namespace nonzero::detail
