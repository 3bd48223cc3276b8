// Vectors as the compiled parts of the library take them: a pointer and steps, in place of a View of any layout.
#pragma once

#include <nonzero/core/detail/scalar.hpp>
#include <nonzero/core/detail/views.hpp>

namespace nonzero::detail {

template <class T>
struct Strided {
  T* data;
  Index length, stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](Index i) const { return data[i * stride]; }
};

/// `count` vectors side by side. `{pointer, n}` is one, with no gaps.
template <class T>
struct Columns {
  T* data = nullptr;
  Index rows = 0, count = 1, row_step = 1, column_step = 0;

  KOKKOS_FORCEINLINE_FUNCTION Index place(Index i, Index k) const { return i * row_step + k * column_step; }
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index i, Index k) const { return data[place(i, k)]; }

  /// Also of a null pointer.
  Strided<T> column(Index k) const { return {data == nullptr ? data : data + k * column_step, rows, row_step}; }
  Columns rows_from(Index first, Index how_many) const {
    return {data == nullptr ? data : data + first * row_step, how_many, count, row_step, column_step};
  }
  Columns<const T> as_const() const { return {data, rows, count, row_step, column_step}; }
};

/// Each row has its `count` columns next to each other, and there are no gaps.
template <class T>
Columns<T> side_by_side(T* data, Index rows, Index count) {
  return {data, rows, count, count, 1};
}

template <class Exec, class View>
Strided<typename View::value_type> as_vector(const View& view) {
  static_assert(rank_of<View> == 1 && is_scalar<value_t<View>>, "nonzero: a vector is a rank-1 View of scalars");
  require_reachable<Exec, View>();
  return {view.data(), length(view), Index(view.stride(0))};
}

template <class View>
Columns<typename View::value_type> as_columns(const View& view) {
  if constexpr (rank_of<View> == 1) {
    return {view.data(), length(view), 1, Index(view.stride(0))};
  } else {
    return {view.data(), length(view), Index(view.extent(1)), Index(view.stride(0)), Index(view.stride(1))};
  }
}

/// The stride may be negative.
template <class T>
Footprint footprint_of(const Strided<T>& v) {
  const T* const lowest = v.stride < 0 && v.length > 0 ? &v[v.length - 1] : v.data;
  return {lowest, sizeof(T), static_cast<std::size_t>(v.length), sizeof(T) * std::abs(v.stride), 1, 0};
}

/// Converts each element.
template <class Exec, class X, class Y>
void copy_vector(const Exec& exec, const Strided<X>& from, const Strided<Y>& to) {
  for_each(
      "Nonzero::copy", exec, to.length, NONZERO_LAMBDA(Index i) { to[i] = Y(from[i]); });
}

}  // namespace nonzero::detail
