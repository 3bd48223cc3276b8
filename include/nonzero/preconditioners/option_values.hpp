// What an option holds that is a list of rows, or a matrix.
#pragma once

#include <any>
#include <nonzero/core/detail/host_list.hpp>
#include <nonzero/multiply/detail/matrix_map.hpp>
#include <optional>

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
      : map_(detail::MapTraits<Matrix>::template make_with_entries<typename Matrix::scalar_type,
                                                                   typename Matrix::execution_space>(A)) {}

  /// For backends: a MapPointer, or nothing.
  template <class Scalar, class Exec>
  explicit SharedMatrix(detail::MapPointer<Scalar, Exec> map) : map_(std::move(map)) {}
  friend const std::any& any_map_of(const SharedMatrix& matrix) { return matrix.map_; }

 private:
  std::any map_;
};

}  // namespace nonzero
