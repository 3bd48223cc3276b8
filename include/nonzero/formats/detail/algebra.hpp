// Submatrices and products, in one process or across ranks. They are compiled in src/sparse.
#pragma once

#include <nonzero/core/detail/ranks.hpp>
#include <nonzero/formats/detail/split_matrix.hpp>

namespace nonzero::detail {

/// A rank's rows, with global columns.
template <class Scalar, class Exec>
struct GlobalRows {
  CrsMatrix<Scalar, Exec, Index, Index> rows;
  Index owned_cols;
};

/// Both fail on all ranks or on none, and wait for `exec`.
template <class Scalar, class Exec>
struct Algebra {
  using Split = SplitMatrix<Scalar, Exec>;

  static GlobalRows<Scalar, Exec> submatrix(const Exec& exec, const Ranks* ranks, const Split& A,
                                            const Array<Index, Exec>& rows, const Array<Index, Exec>& columns);
  static GlobalRows<Scalar, Exec> product(const Exec& exec, const Ranks* ranks, const Split& A, const Split& B);
};

template <class Exec, class View>
Array<Index, Exec> index_list(const Exec& exec, const View& list) {
  static_assert(rank_of<View> == 1 && is_index<value_t<View>>,
                "nonzero: rows and columns are rank-1 Views of integers");
  require_reachable<Exec, View>();
  return converted<Index, Exec>(exec, "Nonzero::list", list);
}

}  // namespace nonzero::detail
