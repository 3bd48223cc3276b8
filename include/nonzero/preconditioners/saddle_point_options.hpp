// The options of SaddlePoint, for the matrix [K B'; B -C]. Its constraints are the rows of B, wherever they stand.
#pragma once

#include <any>
#include <nonzero/core/detail/host_list.hpp>
#include <nonzero/multiply/detail/matrix_map.hpp>
#include <nonzero/preconditioners/options.hpp>

namespace nonzero {

/// A copy of a View of integers, or of a standard container. Across ranks, each lists its own rows, counted from its
/// first.
class RowList {
 public:
  RowList() = default;
  template <class List, class = typename List::value_type>
  RowList(const List& rows) : rows_(detail::host_list(rows)) {}
  RowList(std::initializer_list<std::int64_t> rows) : rows_(rows) {}

  friend const std::optional<std::vector<std::int64_t>>& rows_of(const RowList& list) { return list.rows_; }

 private:
  std::optional<std::vector<std::int64_t>> rows_;
};

/// Made from any matrix with entries, which it shares.
class SharedMatrix {
 public:
  SharedMatrix() = default;
  template <detail::AnyMatrix Matrix>
  SharedMatrix(const Matrix& A)
      : map_(detail::AsMap<Matrix>::template make_with_entries<typename Matrix::scalar_type,
                                                               typename Matrix::execution_space>(A)) {}

  /// For backends: a MapPointer, or nothing.
  template <class Scalar, class Exec>
  explicit SharedMatrix(detail::MapPointer<Scalar, Exec> map) : map_(std::move(map)) {}
  friend const std::any& any_map_of(const SharedMatrix& matrix) { return matrix.map_; }

 private:
  std::any map_;
};

struct SaddlePointOptions {
  /// By default, the rows whose diagonal entry is zero or absent, or has the other sign than most.
  RowList constraints = {};
  /// Positive definite, with a row for each constraint in the order of A. It stands for B K^-1 B' + C; for Stokes flow,
  /// give the pressure's mass matrix. A multiplier that holds other constraints needs no row. By default it is made
  /// from B diag(K)^-1 B' + C.
  SharedMatrix schur = {};
  /// For K. A near null space has the rows of K, or those of A.
  AmgOptions amg = {};
};

}  // namespace nonzero
