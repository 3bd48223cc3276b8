// Block sparse row storage: CRS over dense square blocks, each stored row by row.
//
//   | a b . . |    block_offsets  0       1       2
//   | c . . . |    block_columns  0       1
//   | . . e . |    values         a b c 0 e 0 0 f    the zeros that fill a block count as entries
//   | . . . f |
//
// Where the block size does not divide the shape, the last blocks overhang it, and that part is not used.
#pragma once

#include <nonzero/formats/matrix_base.hpp>

namespace nonzero {
namespace detail {

template <class Scalar, class Ordinal, class Offset>
struct BsrView {
  Index rows, cols, block;
  const Offset* offsets;
  const Ordinal* columns;
  Scalar* values;

  /// Calls `visit(column, value)` for each entry of row i.
  template <class Visit>
  KOKKOS_FUNCTION void visit_row(Index i, const Visit& visit) const {
    const Index block_row = i / block, r = i % block;
    for (auto b = Index(offsets[block_row]); b < Index(offsets[block_row + 1]); ++b) {
      const Index first = Index(columns[b]) * block, width = smaller(block, cols - first);
      for (Index c = 0; c < width; ++c) visit(first + c, values[(b * block + r) * block + c]);
    }
  }
};

}  // namespace detail

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class BsrMatrix : public detail::MatrixBase<Scalar, Space, Ordinal, Offset> {
  using Base = detail::MatrixBase<Scalar, Space, Ordinal, Offset>;
  using Exec = typename Space::execution_space;
  using Index = detail::Index;

 public:
  using block_offsets_type = detail::Array<const Offset, Space>;
  using block_columns_type = detail::Array<const Ordinal, Space>;
  using values_type = detail::Array<Scalar, Space>;

  BsrMatrix() = default;

  /// Shares the Views, and checks them. `rows` and `cols` count scalars; offsets and columns count blocks.
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  BsrMatrix(const Exec& exec, Index rows, Index cols, Index block_size, const O& block_offsets, const C& block_columns,
            const V& values)
      : BsrMatrix(exec, unchecked, rows, cols, block_size, block_offsets, block_columns, values) {
    detail::check_offsets(exec, name, "block_offsets", block_offsets_, detail::length(block_columns_), "block_columns");
    detail::check_indices(exec, name, "block_columns", block_columns_, detail::divide_up(cols, block_size));
  }
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  BsrMatrix(Index rows, Index cols, Index block_size, const O& block_offsets, const C& block_columns, const V& values)
      : BsrMatrix(Exec(), rows, cols, block_size, block_offsets, block_columns, values) {}

  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  BsrMatrix(const Exec& exec, Unchecked /*tag*/, Index rows, Index cols, Index block_size, const O& block_offsets,
            const C& block_columns, const V& values)
      : Base(name, rows, cols), block_size_(block_size) {
    detail::require_positive(name, "block_size", block_size);
    detail::require_offsets(name, "block_offsets", block_offsets, detail::divide_up(rows, block_size), block_columns,
                            "block rows + 1");
    const Index size = detail::length(values), area = block_size * block_size;
    if (size % area != 0 || size / area != detail::length(block_columns)) {
      detail::fail(name, "values has ", size, " elements, but needs ", area, " for each of ", block_columns.size(),
                   " blocks");
    }
    detail::require_fits<Offset>(name, "the number of entries", size);
    block_offsets_ = this->template adopt<const Offset>(exec, block_offsets);
    block_columns_ = this->template adopt<const Ordinal>(exec, block_columns);
    values_ = this->template adopt<Scalar>(exec, values);
  }
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  BsrMatrix(Unchecked tag, Index rows, Index cols, Index block_size, const O& block_offsets, const C& block_columns,
            const V& values)
      : BsrMatrix(Exec(), tag, rows, cols, block_size, block_offsets, block_columns, values) {}

  /// With the fill, but without the overhang. The first call counts them.
  Offset nnz() const {
    return this->counted_once([this] { return detail::count_entries(Exec(), view()); });
  }
  Index block_size() const { return block_size_; }
  block_offsets_type block_offsets() const { return block_offsets_; }
  block_columns_type block_columns() const { return block_columns_; }
  values_type values() const { return values_; }

  detail::BsrView<Scalar, Ordinal, Offset> view() const {
    return {Index(this->rows()),   Index(this->cols()),   block_size_,
            block_offsets_.data(), block_columns_.data(), values_.data()};
  }

  /// For copy_to: the same matrix over `move(array)` for each of its arrays.
  template <class To, class Move>
  BsrMatrix<Scalar, To, Ordinal, Offset> transformed(const Move& move) const {
    return {unchecked,    Index(this->rows()),  Index(this->cols()),
            block_size_,  move(block_offsets_), move(block_columns_),
            move(values_)};
  }

 private:
  static constexpr const char* name = "BsrMatrix";

  Index block_size_ = 1;
  block_offsets_type block_offsets_;
  block_columns_type block_columns_;
  values_type values_;
};

template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
BsrMatrix(detail::Index, detail::Index, detail::Index, O, C, V)
    -> BsrMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>, detail::value_t<O>>;
template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
BsrMatrix(Unchecked, detail::Index, detail::Index, detail::Index, O, C, V)
    -> BsrMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>, detail::value_t<O>>;

}  // namespace nonzero
