// What an option holds that is a list of rows, a matrix, or coordinates.
#pragma once

#include <any>
#include <nonzero/core/detail/host_list.hpp>
#include <nonzero/multiply/detail/matrix_map.hpp>
#include <nonzero/preconditioners/near_null_space.hpp>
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

/// Made from a real View, vertex by axis, which it shares.
class Coordinates {
 public:
  Coordinates() = default;
  template <detail::AnyView View>
  Coordinates(const View& coordinates) : axes_(coordinates) {}

  friend const detail::AnyColumns& axes_of(const Coordinates& coordinates) { return vectors_of(coordinates.axes_); }

 private:
  NearNullSpace axes_;
};

}  // namespace nonzero
