// Compressed row storage.
//
//   | a . b |    row_offsets  0 2 4
//   | . c d |    columns      0 2 1 2    in any order within a row; repeats add up
//                values       a b c d
#pragma once

#include <nonzero/formats/matrix_base.hpp>

namespace nonzero {

/// A CrsMatrix as kernels see it. It owns nothing: the matrix must outlive it.
template <class Scalar, class Ordinal, class Offset>
struct CrsView {
  struct Row {
    const Ordinal* columns;
    Scalar* values;
    Offset length;

    KOKKOS_FUNCTION Offset size() const { return length; }
    KOKKOS_FUNCTION Ordinal column(Offset k) const { return columns[k]; }
    KOKKOS_FUNCTION Scalar& value(Offset k) const { return values[k]; }
  };

  Ordinal rows, cols;
  const Offset* row_offsets;
  const Ordinal* columns;
  Scalar* values;

  KOKKOS_FUNCTION Row row(Ordinal i) const {
    return {columns + row_offsets[i], values + row_offsets[i], row_offsets[i + 1] - row_offsets[i]};
  }

  /// Calls `visit(column, value)` for each entry of row i, as the views of the other formats do.
  template <class Visit>
  KOKKOS_FUNCTION void visit_row(detail::Index i, const Visit& visit) const {
    for (Offset e = row_offsets[i]; e < row_offsets[i + 1]; ++e)
      visit(static_cast<detail::Index>(columns[e]), values[e]);
  }
};

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class CrsMatrix : public detail::MatrixBase<Scalar, Space, Ordinal, Offset> {
  using Base = detail::MatrixBase<Scalar, Space, Ordinal, Offset>;
  using Exec = typename Space::execution_space;
  using Index = detail::Index;

 public:
  using row_offsets_type = detail::Array<const Offset, Space>;
  using columns_type = detail::Array<const Ordinal, Space>;
  using values_type = detail::Array<Scalar, Space>;

  CrsMatrix() = default;

  /// Shares the Views, and checks their extents, the offsets and the range of the columns.
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  CrsMatrix(const Exec& exec, Index rows, Index cols, const O& row_offsets, const C& columns, const V& values)
      : CrsMatrix(exec, unchecked, rows, cols, row_offsets, columns, values) {
    detail::check_offsets(exec, name, "row_offsets", row_offsets_, detail::length(columns_), "columns");
    detail::check_indices(exec, name, "columns", columns_, cols);
  }
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  CrsMatrix(Index rows, Index cols, const O& row_offsets, const C& columns, const V& values)
      : CrsMatrix(Exec(), rows, cols, row_offsets, columns, values) {}

  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  CrsMatrix(const Exec& exec, Unchecked /*tag*/, Index rows, Index cols, const O& row_offsets, const C& columns,
            const V& values)
      : Base(name, rows, cols) {
    detail::require_offsets(name, "row_offsets", row_offsets, rows, columns, "rows + 1");
    detail::require_length(name, "values", detail::length(values), detail::length(columns), "as many as columns");
    row_offsets_ = this->template adopt<const Offset>(exec, row_offsets);
    columns_ = this->template adopt<const Ordinal>(exec, columns);
    values_ = this->template adopt<Scalar>(exec, values);
    if constexpr (detail::can_share<Ordinal, Space, C>) {
      if (columns.data() == columns_.data()) writable_columns_ = columns;
    }
  }
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  CrsMatrix(Unchecked tag, Index rows, Index cols, const O& row_offsets, const C& columns, const V& values)
      : CrsMatrix(Exec(), tag, rows, cols, row_offsets, columns, values) {}

  /// Wraps raw memory of the matrix's space, which must outlive the matrix.
  CrsMatrix(const Exec& exec, Index rows, Index cols, Index nnz, const Offset* row_offsets, const Ordinal* columns,
            Scalar* values)
      : CrsMatrix(exec, rows, cols, detail::wrap<Space>(name, "row_offsets", row_offsets, rows + 1),
                  detail::wrap<Space>(name, "columns", columns, nnz),
                  detail::wrap<Space>(name, "values", values, nnz)) {}
  CrsMatrix(Index rows, Index cols, Index nnz, const Offset* row_offsets, const Ordinal* columns, Scalar* values)
      : CrsMatrix(Exec(), rows, cols, nnz, row_offsets, columns, values) {}

  Offset nnz() const { return static_cast<Offset>(columns_.size()); }
  row_offsets_type row_offsets() const { return row_offsets_; }
  columns_type columns() const { return columns_; }
  values_type values() const { return values_; }

  CrsView<Scalar, Ordinal, Offset> view() const {
    return {this->rows(), this->cols(), row_offsets_.data(), columns_.data(), values_.data()};
  }

  /// For copy_to: the same matrix over `move(array)` for each of its arrays.
  template <class To, class Move>
  CrsMatrix<Scalar, To, Ordinal, Offset> transformed(const Move& move) const {
    return {unchecked, Index(this->rows()), Index(this->cols()), move(row_offsets_), move(columns_), move(values_)};
  }

  /// For libraries that take no const columns. It shares their ownership unless they were given as const.
  friend detail::Array<Ordinal, Space> writable_columns_of(const CrsMatrix& A) {
    if (A.writable_columns_.data() != nullptr) return A.writable_columns_;
    return detail::Array<Ordinal, Space>(const_cast<Ordinal*>(A.columns_.data()), A.columns_.size());
  }

 private:
  static constexpr const char* name = "CrsMatrix";

  row_offsets_type row_offsets_;
  columns_type columns_;
  values_type values_;
  detail::Array<Ordinal, Space> writable_columns_;
};

template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
CrsMatrix(detail::Index, detail::Index, O, C, V)
    -> CrsMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>, detail::value_t<O>>;
template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
CrsMatrix(Unchecked, detail::Index, detail::Index, O, C, V)
    -> CrsMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>, detail::value_t<O>>;

}  // namespace nonzero
