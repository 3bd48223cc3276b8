// A rank's rows of a matrix, as the compiled algorithms take them. A single process is the case of no ghosts.
//
//             this rank's columns
//   | g . |        l l .        | . g |     l: the local block, with columns from 0
//   | . . |        l l l        | . . |     g: the ghost block, of only the rows and columns that have an entry
#pragma once

#include <nonzero/core/detail/exchange.hpp>
#include <nonzero/formats/detail/pattern.hpp>

namespace nonzero::detail {

/// The indices that the compiled parts take.
template <class Exec>
using Pattern = CrsPattern<Exec, int, Index>;
template <class Scalar, class Exec>
using Entries = CrsMatrix<Scalar, Exec, int, Index>;

/// It borrows what needs no converting, so whoever keeps values has to copy them.
template <class Scalar, class Exec>
struct SplitMatrix {
  Entries<Scalar, Exec> local;
  CrsMatrix<Scalar, Exec> ghost = {};
  Array<const int, Exec> ghost_rows = {};         // the local row of each row of `ghost`
  std::shared_ptr<Exchange<Exec>> exchange = {};  // its ghosts are the columns of `ghost`
  Index first_row = 0;                            // of this rank
};

template <class Exec, class Matrix>
Pattern<Exec> compiled_pattern(const Exec& exec, const char* function, const Matrix& A) {
  const auto rows = static_cast<Index>(A.rows()), cols = static_cast<Index>(A.cols());
  if (larger(rows, cols) > largest_index<int>)
    fail(function, "A is ", rows, " x ", cols, ", but may have at most ", largest_index<int>, " rows and columns");
  return {rows, cols,
          rows == 0 ? filled<Index, Exec>(exec, "Nonzero::offsets", 1)
                    : converted<Index, Exec>(exec, "Nonzero::offsets", A.row_offsets()),
          shared_or_converted<const int, Exec>(exec, "Nonzero::columns", A.columns())};
}

template <class Scalar, class Exec, class Given, class Space, class Ordinal, class Offset>
Entries<Scalar, Exec> compiled_entries(const Exec& exec, const CrsMatrix<Given, Space, Ordinal, Offset>& A) {
  require_reachable<Exec, Space>();
  const Pattern<Exec> pattern = compiled_pattern(exec, "Preconditioner", A);
  return {unchecked,       pattern.rows,    pattern.cols,
          pattern.offsets, pattern.columns, shared_or_converted<Scalar, Exec>(exec, "Nonzero::values", A.values())};
}

}  // namespace nonzero::detail
