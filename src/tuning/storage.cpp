#include "tuning/storage.hpp"

#include <nonzero/multiply/detail/matrix_map.hpp>

#include "layouts/remainder_map.hpp"
#include "layouts/reordered_map.hpp"
#include "multiply/crs_map.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec, class Arrays>
MapPointer<Scalar, Exec> portable_map(const Arrays& arrays) {
  return std::make_shared<CrsMap<Scalar, Exec, Arrays>>(arrays);
}

template <class Scalar, class Value, class Exec>
Products<Scalar, Exec> plain_products(const Exec& exec, const Pattern<Exec>& p, const Storage<Value, Exec>& storage,
                                      bool portable) {
  MapPointer<Scalar, Exec> map;
  if (p.entries() > largest_index<int>) {
    map = portable_map<Scalar, Exec>(storage.arrays(p));
  } else if (portable || on_host<Exec> || !std::is_same_v<Scalar, Value>) {
    map = portable_map<Scalar, Exec>(CrsArrays<int, int, const Value*>{
        p.rows, p.cols, p.entries(), storage.narrow_offsets.data(), p.columns.data(), storage.values.data()});
  } else if constexpr (!on_host<Exec> && std::is_same_v<Scalar, Value>) {
    map = as_map<Scalar, Exec>(
        CrsMatrix<Value, Exec>(exec, unchecked, p.rows, p.cols, storage.narrow_offsets, p.columns, storage.values));
  }
  return {map, map};
}

template <class Scalar, class Value, class Exec>
Products<Scalar, Exec> layout_products(const Pattern<Exec>& p, const Storage<Value, Exec>& storage,
                                       const Candidate<Exec>& candidate, const Remainder<Exec>& remainder) {
  const Value* const values = storage.values.data();
  MapPointer<Scalar, Exec> map;
  storage.layout->bind(values, map);
  if (length(remainder.columns) > 0 || map->rows() != p.rows || map->cols() != p.cols)
    map = std::make_shared<RemainderMap<Value, Scalar, Exec>>(p.rows, p.cols, candidate.graph.row_nodes().first,
                                                              *storage.layout, map, remainder, values);
  if (candidate.choice.reordered) map = std::make_shared<ReorderedMap<Scalar, Exec>>(map, candidate.graph);
  return {map, portable_map<Scalar, Exec>(storage.arrays(p))};
}

/// All padding. Filling each plane in equal shares places its pages with the threads that will read them.
template <class Scalar, class Exec>
Array<Scalar, Exec> padded_values(const Exec& exec, const LayoutSize& size, Index remainder) {
  const auto values = allocate<Scalar, Exec>("Nonzero::tuned::values", size.slots + remainder);
  const Index planes = on_host<Exec> ? size.planes : 1;
  for (Index p = 0; p < planes; ++p)
    fill(exec, values.data() + size.slots / planes * p, size.slots / planes, -Scalar(0));
  fill(exec, values.data() + size.slots, remainder, Scalar(0));
  return values;
}

}  // namespace

template <class Value, class Exec>
Storage<Value, Exec> Storage<Value, Exec>::plain(const Exec& exec, const Pattern<Exec>& pattern,
                                                 const Array<Value, Exec>& values, const Candidate<Exec>& candidate) {
  Storage storage{values};
  if (pattern.entries() <= largest_index<int>)
    storage.narrow_offsets = converted<int, Exec>(exec, "Nonzero::tuned::offsets", pattern.offsets);
  const bool portable = candidate.choice.kind == Choice::crs_portable;
  storage.own = plain_products<Value>(exec, pattern, storage, portable);
  if constexpr (has_wide_product<Value>) storage.wide = plain_products<double>(exec, pattern, storage, portable);
  return storage;
}

template <class Value, class Exec>
Storage<Value, Exec> Storage<Value, Exec>::in_layout(const Exec& exec, const SortedPattern<Exec>& source,
                                                     const Value* values, const Candidate<Exec>& candidate) {
  if constexpr (is_complex<Value>) {
    refuse(candidate.choice, "its layout is for real values");
  } else {
    const bool half = candidate.choice.is_half();
    const EntrySlots<Exec> map = map_entries(exec, source, candidate.graph, *candidate.layout, half);
    Storage storage{.values = padded_values<Value>(exec, candidate.layout->size, length(map.remainder.columns)),
                    .slots = map.slots,
                    .layout = candidate.layout};
    storage.own = layout_products<Value>(source.pattern, storage, candidate, map.remainder);
    if constexpr (has_wide_product<Value>)
      storage.wide = layout_products<double>(source.pattern, storage, candidate, map.remainder);
    storage.set_values(exec, values, source.pattern.entries());
    return storage;
  }
}

template <class Value, class Exec>
void Storage<Value, Exec>::set_values(const Exec& exec, const Value* given, Index entries, const int* sources) const {
  Value* const to = values.data();
  const int* const slot = slots.data();
  for_each(
      "Nonzero::tuned::set_values", exec, entries, NONZERO_LAMBDA(Index e) {
        const Index place = slot == nullptr ? e : slot[e];
        if (place < 0) return;
        const Value value = given[sources == nullptr ? e : sources[e]];
        to[place] = value == Value(0) ? Value(0) : value;  // -0 is kept for padding
      });
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct Storage<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
