// Where each of the caller's entries goes: to a slot of the layout, or after those, to the remainder.
#pragma once

#include "tuning/layout.hpp"

namespace nonzero::detail {

/// Entries that the layout does not hold, as CRS over the rows that have any.
template <class Exec>
struct Remainder {
  Array<int, Exec> rows, offsets, columns;
};

template <class Exec>
struct EntryMap {
  Array<int, Exec> slots;
  Remainder<Exec> remainder;
};

template <class Exec>
EntryMap<Exec> map_entries(const Exec& exec, const Pattern<Exec>& pattern, const Graph<Exec>& graph,
                           const Layout<Exec>& layout);

}  // namespace nonzero::detail
