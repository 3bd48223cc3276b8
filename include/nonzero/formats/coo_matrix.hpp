// Coordinate storage: a list of entries in any order, which can grow.
//
//   | a . b |    row_indices  1 0 1 0
//   | . c d |    columns      2 0 1 2    repeats add up
//                values       d a c b
#pragma once

#include <nonzero/formats/matrix_base.hpp>

namespace nonzero {

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class CooMatrix : public detail::MatrixBase<Scalar, Space, Ordinal, Offset> {
  using Base = detail::MatrixBase<Scalar, Space, Ordinal, Offset>;
  using Exec = typename Space::execution_space;
  using Index = detail::Index;

 public:
  using indices_type = detail::Array<const Ordinal, Space>;
  using values_type = detail::Array<Scalar, Space>;

  CooMatrix() = default;

  /// No entries, and room for `capacity`.
  CooMatrix(Index rows, Index cols, Index capacity = 0) : Base(name, rows, cols), list_(std::make_shared<List>()) {
    detail::require_fits<Offset>(name, "capacity", capacity);
    *list_ = grown(Exec(), capacity);
  }

  /// Shares the Views, and checks their extents and the range of the indices.
  template <detail::AnyView R, detail::AnyView C, detail::AnyView V>
  CooMatrix(const Exec& exec, Index rows, Index cols, const R& row_indices, const C& columns, const V& values)
      : CooMatrix(exec, unchecked, rows, cols, row_indices, columns, values) {
    check_range(exec, name, *list_, 0);
  }
  template <detail::AnyView R, detail::AnyView C, detail::AnyView V>
  CooMatrix(Index rows, Index cols, const R& row_indices, const C& columns, const V& values)
      : CooMatrix(Exec(), rows, cols, row_indices, columns, values) {}

  template <detail::AnyView R, detail::AnyView C, detail::AnyView V>
  CooMatrix(const Exec& exec, Unchecked /*tag*/, Index rows, Index cols, const R& row_indices, const C& columns,
            const V& values)
      : Base(name, rows, cols), list_(std::make_shared<List>()) {
    check_lengths(name, row_indices, columns, values);
    *list_ = {this->template adopt<const Ordinal>(exec, row_indices),
              this->template adopt<const Ordinal>(exec, columns), this->template adopt<Scalar>(exec, values),
              detail::length(values)};
  }
  template <detail::AnyView R, detail::AnyView C, detail::AnyView V>
  CooMatrix(Unchecked tag, Index rows, Index cols, const R& row_indices, const C& columns, const V& values)
      : CooMatrix(Exec(), tag, rows, cols, row_indices, columns, values) {}

  /// Wraps raw memory of the matrix's space, which must outlive the matrix.
  CooMatrix(const Exec& exec, Index rows, Index cols, Index nnz, const Ordinal* row_indices, const Ordinal* columns,
            Scalar* values)
      : CooMatrix(exec, rows, cols, detail::wrap<Space>(name, "row_indices", row_indices, nnz),
                  detail::wrap<Space>(name, "columns", columns, nnz),
                  detail::wrap<Space>(name, "values", values, nnz)) {}
  CooMatrix(Index rows, Index cols, Index nnz, const Ordinal* row_indices, const Ordinal* columns, Scalar* values)
      : CooMatrix(Exec(), rows, cols, nnz, row_indices, columns, values) {}

  Offset nnz() const { return static_cast<Offset>(list().size); }
  Offset capacity() const { return static_cast<Offset>(list().values.size()); }
  indices_type row_indices() const { return part(list().rows, 0, list().size); }
  indices_type columns() const { return part(list().columns, 0, list().size); }
  values_type values() const { return part(list().values, 0, list().size); }

  /// Copies a batch from any memory space, moving to larger arrays of the matrix's own when it is full. A
  /// refused batch changes nothing. No other thread may use the matrix meanwhile.
  template <detail::AnyView R, detail::AnyView C, detail::AnyView V>
  void append(const Exec& exec, const R& row_indices, const C& columns, const V& values) const {
    constexpr const char* function = "CooMatrix::append";
    if (!list_) detail::fail(function, "the matrix is default-constructed, so it has no shape");
    check_lengths(function, row_indices, columns, values);
    const Index start = list_->size, size = start + detail::length(values), room = detail::length(list_->values);
    List next = size <= room
                    ? *list_
                    : grown(exec, detail::larger(size, detail::smaller(2 * room, detail::largest_index<Offset>)));
    next.size = size;
    detail::copy_across(exec, const_cast<Ordinal*>(next.rows.data()) + start, typename Base::memory_space(),
                        row_indices);
    detail::copy_across(exec, const_cast<Ordinal*>(next.columns.data()) + start, typename Base::memory_space(),
                        columns);
    detail::copy_across(exec, next.values.data() + start, typename Base::memory_space(), values);
    check_range(exec, function, next, start);
    detail::wait_for_all();  // products on other instances may still be using the old arrays and plans
    plans_of(*this).clear();
    *list_ = next;
  }
  template <detail::AnyView R, detail::AnyView C, detail::AnyView V>
  void append(const R& row_indices, const C& columns, const V& values) const {
    append(Exec(), row_indices, columns, values);
  }

  /// For copy_to: the same matrix over `move(array)` for each of its arrays.
  template <class To, class Move>
  CooMatrix<Scalar, To, Ordinal, Offset> transformed(const Move& move) const {
    return {unchecked, Index(this->rows()), Index(this->cols()), move(row_indices()), move(columns()), move(values())};
  }

 private:
  static constexpr const char* name = "CooMatrix";

  /// Wrapped arrays are always full, so only the matrix's own are ever appended to.
  struct List {
    indices_type rows, columns;
    values_type values;
    Index size = 0;
  };

  List list() const { return list_ ? *list_ : List(); }

  template <class View>
  static View part(const View& view, Index begin, Index end) {
    return Kokkos::subview(view, std::pair(begin, end));
  }

  template <class R, class C, class V>
  void check_lengths(const char* function, const R& row_indices, const C& columns, const V& values) const {
    detail::require_length(function, "row_indices", detail::length(row_indices), detail::length(values),
                           "as many as values");
    detail::require_length(function, "columns", detail::length(columns), detail::length(values), "as many as values");
    detail::require_fits<Offset>(function, "the number of entries", list_->size + detail::length(values));
  }

  void check_range(const Exec& exec, const char* function, const List& entries, Index start) const {
    detail::check_indices(exec, function, "row_indices", part(entries.rows, start, entries.size), Index(this->rows()));
    detail::check_indices(exec, function, "columns", part(entries.columns, start, entries.size), Index(this->cols()));
  }

  List grown(const Exec& exec, Index room) const {
    const auto larger_copy = [&]<class View>(const View& old) {
      const auto array = detail::allocate<detail::value_t<View>, Space>("Nonzero::CooMatrix", room);
      detail::copy_view(exec, part(array, 0, list_->size), old);
      return array;
    };
    return {larger_copy(row_indices()), larger_copy(columns()), larger_copy(values()), list_->size};
  }

  std::shared_ptr<List> list_;
};

template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
CooMatrix(detail::Index, detail::Index, O, C, V)
    -> CooMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>>;
template <detail::AnyView O, detail::AnyView C, detail::AnyView V>
CooMatrix(Unchecked, detail::Index, detail::Index, O, C, V)
    -> CooMatrix<detail::value_t<V>, detail::space_of_t<V>, detail::value_t<C>>;

}  // namespace nonzero
