// ELL storage: every row padded to one width, stored column by column.
//
//   | a . b |    columns  0 1 | 2 -1    slot k of row i is at k * pitch + i
//   | . c . |    values   a c | b  *    the column -1 marks padding, whose value is not used
#pragma once

#include <nonzero/formats/detail/padded_view.hpp>

namespace nonzero {

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class EllMatrix : public detail::MatrixBase<Scalar, Space, Ordinal, Offset> {
  using Base = detail::MatrixBase<Scalar, Space, Ordinal, Offset>;
  using Exec = typename Space::execution_space;
  using Index = detail::Index;

 public:
  using columns_type = detail::Array<const Ordinal, Space>;
  using values_type = detail::Array<Scalar, Space>;

  EllMatrix() = default;

  /// Shares the Views, each of `width * pitch` elements for a pitch of at least `rows`.
  template <detail::AnyView C, detail::AnyView V>
  EllMatrix(const Exec& exec, Index rows, Index cols, Index width, const C& columns, const V& values)
      : EllMatrix(exec, unchecked, rows, cols, width, columns, values) {
    detail::check_indices(exec, name, "columns", columns_, cols, true);
  }
  template <detail::AnyView C, detail::AnyView V>
  EllMatrix(Index rows, Index cols, Index width, const C& columns, const V& values)
      : EllMatrix(Exec(), rows, cols, width, columns, values) {}

  template <detail::AnyView C, detail::AnyView V>
  EllMatrix(const Exec& exec, Unchecked /*tag*/, Index rows, Index cols, Index width, const C& columns, const V& values)
      : Base(name, rows, cols), width_(width), pitch_(width > 0 ? detail::length(columns) / width : rows) {
    const Index slots = detail::length(columns);
    detail::require_fits<Offset>(name, "width", width);
    detail::require_fits<Offset>(name, "the number of slots", slots);
    detail::require_fits<Ordinal>(name, "the pitch", pitch_);
    if (pitch_ < rows || pitch_ * width != slots) {
      detail::fail(name, "columns has ", slots, " elements, but needs the width ", width, " times a pitch of at least ",
                   rows);
    }
    detail::require_length(name, "values", detail::length(values), slots, "as many as columns");
    columns_ = this->template adopt<const Ordinal>(exec, columns);
    values_ = this->template adopt<Scalar>(exec, values);
  }
  template <detail::AnyView C, detail::AnyView V>
  EllMatrix(Unchecked tag, Index rows, Index cols, Index width, const C& columns, const V& values)
      : EllMatrix(Exec(), tag, rows, cols, width, columns, values) {}

  /// Without the padding. The first call counts them.
  Offset nnz() const {
    return this->counted_once([this] { return detail::count_entries(Exec(), view()); });
  }
  Index width() const { return width_; }
  Index pitch() const { return pitch_; }
  columns_type columns() const { return columns_; }
  values_type values() const { return values_; }

  detail::PaddedView<Scalar, Ordinal, Offset> view() const {
    return {this->rows(),    this->cols(),  static_cast<Ordinal>(pitch_), nullptr, detail::length(columns_),
            columns_.data(), values_.data()};
  }

  /// For copy_to: the same matrix over `move(array)` for each of its arrays.
  template <class To, class Move>
  EllMatrix<Scalar, To, Ordinal, Offset> transformed(const Move& move) const {
    return {unchecked, Index(this->rows()), Index(this->cols()), width_, move(columns_), move(values_)};
  }

 private:
  static constexpr const char* name = "EllMatrix";

  Index width_ = 0, pitch_ = 0;
  columns_type columns_;
  values_type values_;
};

template <detail::AnyView C, detail::AnyView V>
EllMatrix(detail::Index, detail::Index, detail::Index, C, V)
    -> EllMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>>;
template <detail::AnyView C, detail::AnyView V>
EllMatrix(Unchecked, detail::Index, detail::Index, detail::Index, C, V)
    -> EllMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>>;

}  // namespace nonzero
