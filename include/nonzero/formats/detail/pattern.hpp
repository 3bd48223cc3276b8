// The indices of a CRS matrix without its values, and telling whether two are the same.
#pragma once

#include <array>
#include <nonzero/formats/crs_matrix.hpp>

namespace nonzero::detail {

template <class Space, class Ordinal, class Offset>
struct CrsPattern {
  Index rows = 0, cols = 0;
  Array<const Offset, Space> offsets;
  Array<const Ordinal, Space> columns;

  Index entries() const { return length(columns); }
  std::array<Index, 3> size() const { return {rows, cols, entries()}; }
};

template <class Scalar, class Space, class Ordinal, class Offset>
CrsPattern<Space, Ordinal, Offset> pattern_of(const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) {
  return {Index(A.rows()), Index(A.cols()), A.row_offsets(), A.columns()};
}

/// The first place where two arrays of one length differ, or that length. The same array is not read.
template <class Exec, class A, class B>
Index first_difference(const Exec& exec, const A& a, const B& b) {
  const auto* const first = a.data();
  const auto* const second = b.data();
  if (static_cast<const void*>(first) == second) return length(a);
  return first_where(
      "Nonzero::first_difference", exec, length(a),
      NONZERO_LAMBDA(Index i) { return Index(first[i]) != Index(second[i]); });
}

inline void require_size(const char* function, const char* name, const std::array<Index, 3>& given,
                         const std::array<Index, 3>& expected) {
  if (given == expected) return;
  fail(function, name, " has another pattern: it is ", given[0], " x ", given[1], " with ", given[2],
       " entries, instead of ", expected[0], " x ", expected[1], " with ", expected[2]);
}

/// Refuses the argument `name` unless its pattern is the `expected` one, entry for entry.
template <class Exec, class Given, class Expected>
void require_pattern(const Exec& exec, const char* function, const char* name, const Given& given,
                     const Expected& expected) {
  require_size(function, name, given.size(), expected.size());
  if (given.entries() == 0) return;
  if (const Index i = first_difference(exec, given.offsets, expected.offsets); i <= given.rows) {
    fail(function, name, " has another pattern: row ", i - 1, " has another length");
  }
  if (const Index e = first_difference(exec, given.columns, expected.columns); e < given.entries()) {
    fail(function, name, " has another pattern: columns[", e, "] is ", element(exec, given.columns, e), " instead of ",
         element(exec, expected.columns, e));
  }
}

template <class Exec, class Pattern>
std::uint64_t hash_of(const Exec& exec, const Pattern& pattern) {
  const auto* const offsets = pattern.offsets.data();
  const auto* const columns = pattern.columns.data();
  const Index entries = pattern.entries();
  return sum_of<std::uint64_t>(
      "Nonzero::hash_pattern", exec, entries == 0 ? 0 : entries + pattern.rows, NONZERO_LAMBDA(Index k) {
        return mix_bits(std::uint64_t(k) * 0xd6e8feb86659fd93 +
                        (k < entries ? std::uint64_t(columns[k]) : std::uint64_t(offsets[k - entries])));
      });
}

/// Knows a pattern again by a 64-bit hash, for those who keep no copy of it.
class Fingerprint {
 public:
  /// Returns true for the first pattern, and from then on refuses any other.
  template <class Exec, class Pattern>
  bool learn_or_require(const Exec& exec, const char* function, const Pattern& pattern) {
    if (size_[0] >= 0) require_size(function, "the matrix", pattern.size(), size_);
    const std::uint64_t hash = hash_of(exec, pattern);
    if (size_[0] >= 0) {
      if (hash != hash_) fail(function, "the matrix has another pattern: its columns or their order differ");
      return false;
    }
    size_ = pattern.size();
    hash_ = hash;
    return true;
  }

 private:
  std::array<Index, 3> size_ = {-1, -1, -1};
  std::uint64_t hash_ = 0;
};

}  // namespace nonzero::detail
