// ELL and SELL-P as kernels see them: slices of rows, each padded to one width and stored column by column.
#pragma once

#include <nonzero/formats/matrix_base.hpp>

namespace nonzero::detail {

template <class Scalar, class Ordinal, class Offset>
struct PaddedView {
  static constexpr auto padding = static_cast<Ordinal>(-1);

  /// A row's slots are `begin`, `begin + height` and so on, below `end`.
  struct Slots {
    Index begin, end;
  };

  Ordinal rows, cols, height;
  const Offset* slice_offsets;  // null for ELL, which is one slice of `slots`
  Index slots;
  const Ordinal* columns;
  Scalar* values;

  KOKKOS_FORCEINLINE_FUNCTION Slots slots_of(Index i) const {
    if (slice_offsets == nullptr) return {i, slots};
    const Ordinal slice = static_cast<Ordinal>(i) / height;
    return {Index(slice_offsets[slice]) + (i - Index(slice * height)), Index(slice_offsets[slice + 1])};
  }

  /// Calls `visit(column, value)` for each entry of row i.
  template <class Visit>
  KOKKOS_FUNCTION void visit_row(Index i, const Visit& visit) const {
    const Slots row = slots_of(i);
    for (Index slot = row.begin; slot < row.end; slot += height) {
      if (columns[slot] != padding) visit(static_cast<Index>(columns[slot]), values[slot]);
    }
  }
};

}  // namespace nonzero::detail
