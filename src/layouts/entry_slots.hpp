// Where each of the caller's entries goes: to a slot of the layout, or after those, to the remainder.
#pragma once

#include "layouts/layout.hpp"

namespace nonzero::detail {

/// Entries that the layout does not hold, as CRS over the rows that have any, in the layout's numbering. The
/// portable CRS kernel multiplies by it, and so splits very long rows.
template <class Exec>
struct Remainder {
  Array<int, Exec> rows, offsets, columns;
};

template <class Exec>
struct EntrySlots {
  Array<int, Exec> slots;  // as Storage::slots
  Remainder<Exec> remainder;
};

/// `layout` was built from `graph`, which comes from `source`.
template <class Exec>
EntrySlots<Exec> map_entries(const Exec& exec, const SortedPattern<Exec>& source, const Graph<Exec>& graph,
                             const Layout<Exec>& layout, bool half);

}  // namespace nonzero::detail
