// The caller's arrays, wherever they are, as contiguous device memory.
#pragma once

#include <nonzero/core/vectors.hpp>

#include "c/session.hpp"

namespace nonzero::c {

template <class T>
inline constexpr nz_type type_of = std::is_integral_v<T> ? (sizeof(T) == 4 ? NZ_INT32 : NZ_INT64)
                                                         : (sizeof(T) == 4 ? NZ_FLOAT : NZ_DOUBLE);

template <class T>
nz_array unsized(const T* data, nz_memory memory) {
  return {data, NZ_ANY_LENGTH, 1, type_of<T>, memory == NZ_VECTOR ? -NZ_VECTOR : memory};
}

/// With a vector handle replaced by its device memory.
nz_array resolved(const Session& session, const char* name, const nz_array& array);

/// 0, 1, 2 and so on.
Array<Index, Exec> counting(const Exec& exec, Index count);

inline nz_columns one_column(const nz_array& array) { return {array, 1, 0}; }

/// An argument, checked to hold `length` elements of T in each column. `why` gives the reason for that length.
template <class T>
class Argument {
 public:
  Argument(const Session& session, const char* name, const nz_columns& columns, Index length, const char* why);
  Argument(const Session& session, const char* name, const nz_array& array, Index length, const char* why)
      : Argument(session, name, one_column(array), length, why) {}

  /// Of one column: the caller's own memory if that is the device's and has no gaps; else a copy, in `room` if given.
  Array<T, Exec> shared_or_copied(const Array<T, Exec>& room = {}) const;

  /// One column after the other: the caller's own memory if kernels can take it; else the stage's, filled if
  /// `needs_values`.
  Array<T, Exec> staged(Stage& stage, bool needs_values = true) const;
  detail::Columns<T> staged_columns(Stage& stage, bool needs_values = true) const {
    return packed(staged(stage, needs_values).data());
  }

  /// Gives the caller what has been written to `staged(stage)`. Host memory is ready on return.
  void unstage(Stage& stage) const;

  /// Host memory may be changed or freed after this.
  void release() const;

  bool overlaps(const Argument& other) const;
  /// Of one column.
  bool is_same_as(const Argument& other) const {
    return elements_.data == other.elements_.data && elements_.row_step == other.elements_.row_step;
  }

 private:
  bool is_usable() const {
    return elements_.row_step == 1 && elements_.column_step == elements_.rows && (detail::on_host<Exec> || !host_);
  }
  detail::Columns<T> packed(T* data) const { return {data, elements_.rows, elements_.count, 1, elements_.rows}; }

  const Exec& exec_;
  detail::Columns<T> elements_;
  bool host_;
};

}  // namespace nonzero::c
