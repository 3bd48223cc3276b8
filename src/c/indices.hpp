// The caller's indices, checked and counted from 0. Errors count as the caller does.
#pragma once

#include "c/arrays.hpp"

namespace nonzero::c {

inline void check_base(int base) {
  if (base != 0 && base != 1) refuse("the index base is ", base, ", but must be 0 or 1");
}

inline void check_shape(Index rows, Index cols, int base) {
  constexpr Index most = detail::largest_index<int>;
  check_base(base);
  for (const auto& [name, count] : {std::pair("rows", rows), std::pair("cols", cols)}) {
    if (count < 0 || count > most) refuse(name, " is ", count, ", but must be from 0 to ", most);
  }
}

/// Shares `indices` if nothing has to change.
template <class T, class Given>
Array<T, Exec> from_zero(const Exec& exec, const Array<Given, Exec>& indices, int base) {
  if (base == 0) return detail::shared_or_converted<T, Exec>(exec, "Nonzero::indices", indices);
  const auto result = detail::allocate<T, Exec>("Nonzero::indices", detail::length(indices));
  detail::for_each(
      "Nonzero::from_zero", exec, detail::length(indices),
      NONZERO_LAMBDA(Index i) { result(i) = static_cast<T>(indices(i) - base); });
  detail::wait_for(exec);
  return result;
}

/// `entries` indices, each of one among `count`.
template <class T>
Array<T, Exec> take_indices(const Session& session, const char* name, const nz_array& array, Index entries, Index count,
                            int base) {
  const auto indices = Argument<T>(session, name, array, entries, "one for each entry").shared_or_copied();
  const Index bad = detail::first_where(
      "Nonzero::check_indices", session.exec, entries,
      NONZERO_LAMBDA(Index e) { return indices(e) < base || indices(e) - base >= count; });
  if (bad < entries) {
    refuse("element ", bad + base, " of ", name, " is ", detail::element(session.exec, indices, bad),
           ", but with the index base ", base, " it must be from ", base, " to ", count - 1 + base);
  }
  return from_zero<T>(session.exec, indices, base);
}

/// Any number of a matrix's `rows`, in 32 or 64 bits.
inline Array<Index, Exec> take_row_list(const Session& session, const char* name, const nz_array& list, Index rows,
                                        int base) {
  check_base(base);
  const Index count = resolved(session, name, list).length;
  if (count == NZ_ANY_LENGTH) refuse(name, " needs a length");
  if (list.type == NZ_INT64) return take_indices<Index>(session, name, list, count, rows, base);
  const auto narrow = take_indices<int>(session, name, list, count, rows, base);
  const auto wide = from_zero<Index>(session.exec, narrow, 0);
  detail::wait_for(session.exec);  // before `narrow` goes
  return wide;
}

template <class T>
Array<T, Exec> take_offsets(const Session& session, const nz_array& array, Index rows, int base) {
  const Exec& exec = session.exec;
  const auto offsets = Argument<T>(session, "offsets", array, rows + 1, "rows + 1").shared_or_copied();
  const Index bad = detail::first_where(
      "Nonzero::check_offsets", exec, rows + 1,
      NONZERO_LAMBDA(Index i) { return i == 0 ? offsets(0) != base : offsets(i) < offsets(i - 1); });
  if (bad == 0) refuse("the first offset is ", detail::element(exec, offsets, 0), ", but the index base is ", base);
  if (bad <= rows)
    refuse("element ", bad + base, " of offsets is ", detail::element(exec, offsets, bad),
           ", less than the one before");
  return from_zero<T>(exec, offsets, base);
}

}  // namespace nonzero::c
