// Some of a set of columns.
#pragma once

#include <nonzero/core/detail/columns.hpp>

namespace nonzero::detail {

template <class T>
Columns<T> columns_from(const Columns<T>& x, Index first, Index count) {
  return {x.column(first).data, x.rows, count, x.row_step, x.column_step};
}

template <class T>
Footprint footprint_of(const Columns<T>& x) {
  if (x.count == 1) return footprint_of(x.column(0));
  return {x.data,
          sizeof(T),
          static_cast<std::size_t>(x.rows),
          sizeof(T) * x.row_step,
          static_cast<std::size_t>(x.count),
          sizeof(T) * x.column_step};
}

/// Whether it is laid out as by `side_by_side`.
template <class T>
bool is_side_by_side(const Columns<T>& x) {
  return x.row_step == x.count && (x.count == 1 || x.column_step == 1);
}

}  // namespace nonzero::detail
