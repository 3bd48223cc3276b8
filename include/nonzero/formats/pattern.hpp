// The indices of a CRS matrix without its values, and telling whether two are the same.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>

namespace nonzero::detail {

template <class Space, class Ordinal, class Offset>
struct CrsPattern {
  Index rows = 0, cols = 0;
  Array<const Offset, Space> offsets;
  Array<const Ordinal, Space> columns;

  Index entries() const { return length(columns); }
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

/// Refuses the argument `name` unless its pattern is the `expected` one, entry for entry.
template <class Exec, class Given, class Expected>
void require_pattern(const Exec& exec, const char* function, const char* name, const Given& given,
                     const Expected& expected) {
  if (given.rows != expected.rows || given.cols != expected.cols || given.entries() != expected.entries()) {
    fail(function, name, " has another pattern: it is ", given.rows, " x ", given.cols, " with ", given.entries(),
         " entries, instead of ", expected.rows, " x ", expected.cols, " with ", expected.entries());
  }
  if (given.entries() == 0) return;
  if (const Index i = first_difference(exec, given.offsets, expected.offsets); i <= given.rows) {
    fail(function, name, " has another pattern: row ", i - 1, " has another length");
  }
  if (const Index e = first_difference(exec, given.columns, expected.columns); e < given.entries()) {
    fail(function, name, " has another pattern: columns[", e, "] is ", element(exec, given.columns, e), " instead of ",
         element(exec, expected.columns, e));
  }
}

}  // namespace nonzero::detail
