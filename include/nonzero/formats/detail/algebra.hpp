// Submatrices, products and mirrored triangles, in one process or across ranks. They are compiled in src/sparse.
#pragma once

#include <nonzero/core/detail/ranks.hpp>
#include <nonzero/formats/detail/split_matrix.hpp>
#include <nonzero/formats/options.hpp>

namespace nonzero::detail {

/// A rank's rows, with global columns.
template <class Scalar, class Exec>
struct GlobalRows {
  CrsMatrix<Scalar, Exec, Index, Index> rows;
  Index owned_cols;
};

/// Each fails on all ranks or on none, and waits for `exec`.
template <class Scalar, class Exec>
struct Algebra {
  using Split = SplitMatrix<Scalar, Exec>;

  static GlobalRows<Scalar, Exec> submatrix(const Exec& exec, const Ranks* ranks, const Split& A,
                                            const Array<Index, Exec>& rows, const Array<Index, Exec>& columns);
  static GlobalRows<Scalar, Exec> product(const Exec& exec, const Ranks* ranks, const Split& A, const Split& B);
  static GlobalRows<Scalar, Exec> from_triangle(const Exec& exec, const Ranks* ranks, const Split& U,
                                                const TriangleOptions& options);
};

template <class Exec, class View>
Array<Index, Exec> index_list(const Exec& exec, const View& list) {
  static_assert(rank_of<View> == 1 && is_index<value_t<View>>,
                "nonzero: rows and columns are rank-1 Views of integers");
  require_reachable<Exec, View>();
  return converted<Index, Exec>(exec, "Nonzero::list", list);
}

}  // namespace nonzero::detail
