// SELL-P storage: slices of rows, each an ELL matrix of its own width. It is cuSPARSE's Sliced ELL.
//
//   | a . b |    slice_offsets  0            4      6    with a slice height of 2
//   | . c . |    columns        0 1 | 2 -1 | 2 -1        the last slice has its full height
//   | . . d |    values         a c | b  * | d  *
#pragma once

#include <nonzero/formats/detail/padded_view.hpp>

namespace nonzero {
namespace detail {

template <class Exec, class View>
void check_slice_sizes(const Exec& exec, const View& slice_offsets, Index height) {
  const auto* const offsets = slice_offsets.data();
  const Index bad = first_where(
      "Nonzero::check_slices", exec, length(slice_offsets),
      NONZERO_LAMBDA(Index s) { return Index(offsets[s]) % height != 0; });
  if (bad < length(slice_offsets)) {
    fail("SellpMatrix", "slice_offsets[", bad, "] is ", element(exec, slice_offsets, bad),
         ", which is no multiple of the slice height ", height);
  }
}

}  // namespace detail

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class SellpMatrix : public detail::MatrixBase<Scalar, Space, Ordinal, Offset> {
  using Base = detail::MatrixBase<Scalar, Space, Ordinal, Offset>;
  using Exec = typename Space::execution_space;
  using Index = detail::Index;

 public:
  using slice_offsets_type = detail::Array<const Offset, Space>;
  using columns_type = detail::Array<const Ordinal, Space>;
  using values_type = detail::Array<Scalar, Space>;

  SellpMatrix() = default;

  /// Shares the Views, and checks their extents, the offsets and the range of the columns.
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  SellpMatrix(const Exec& exec, Index rows, Index cols, Index slice_height, const O& slice_offsets, const C& columns,
              const V& values)
      : SellpMatrix(exec, unchecked, rows, cols, slice_height, slice_offsets, columns, values) {
    detail::check_offsets(exec, name, "slice_offsets", slice_offsets_, detail::length(columns_), "columns");
    detail::check_slice_sizes(exec, slice_offsets_, slice_height);
    detail::check_indices(exec, name, "columns", columns_, cols, true);
  }
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  SellpMatrix(Index rows, Index cols, Index slice_height, const O& slice_offsets, const C& columns, const V& values)
      : SellpMatrix(Exec(), rows, cols, slice_height, slice_offsets, columns, values) {}

  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  SellpMatrix(const Exec& exec, Unchecked /*tag*/, Index rows, Index cols, Index slice_height, const O& slice_offsets,
              const C& columns, const V& values)
      : Base(name, rows, cols), slice_height_(slice_height) {
    detail::require_positive(name, "slice_height", slice_height);
    detail::require_offsets(name, "slice_offsets", slice_offsets, detail::divide_up(rows, slice_height), columns,
                            "slices + 1");
    detail::require_length(name, "values", detail::length(values), detail::length(columns), "as many as columns");
    slice_offsets_ = this->template adopt<const Offset>(exec, slice_offsets);
    columns_ = this->template adopt<const Ordinal>(exec, columns);
    values_ = this->template adopt<Scalar>(exec, values);
  }
  template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
  SellpMatrix(Unchecked tag, Index rows, Index cols, Index slice_height, const O& slice_offsets, const C& columns,
              const V& values)
      : SellpMatrix(Exec(), tag, rows, cols, slice_height, slice_offsets, columns, values) {}

  /// Without the padding. The first call counts them.
  Offset nnz() const {
    return this->counted_once([this] { return detail::count_entries(Exec(), view()); });
  }
  Index slice_height() const { return slice_height_; }
  slice_offsets_type slice_offsets() const { return slice_offsets_; }
  columns_type columns() const { return columns_; }
  values_type values() const { return values_; }

  detail::PaddedView<Scalar, Ordinal, Offset> view() const {
    return {this->rows(),
            this->cols(),
            static_cast<Ordinal>(slice_height_),
            slice_offsets_.data(),
            detail::length(columns_),
            columns_.data(),
            values_.data()};
  }

  /// For copy_to: the same matrix over `move(array)` for each of its arrays.
  template <class To, class Move>
  SellpMatrix<Scalar, To, Ordinal, Offset> transformed(const Move& move) const {
    return {unchecked,      Index(this->rows()), Index(this->cols()), slice_height_, move(slice_offsets_),
            move(columns_), move(values_)};
  }

 private:
  static constexpr const char* name = "SellpMatrix";

  Index slice_height_ = 1;
  slice_offsets_type slice_offsets_;
  columns_type columns_;
  values_type values_;
};

template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
SellpMatrix(detail::Index, detail::Index, detail::Index, O, C, V)
    -> SellpMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>, detail::value_t<O>>;
template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
SellpMatrix(Unchecked, detail::Index, detail::Index, detail::Index, O, C, V)
    -> SellpMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>, detail::value_t<O>>;

}  // namespace nonzero
