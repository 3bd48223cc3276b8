// Parallel work on arrays that offsets cut into segments, as they cut a matrix's entries into rows. The
// work is spread by entries, so a very long segment costs no more than many short ones.
#pragma once

#include <algorithm>
#include <nonzero/core/detail/arrays.hpp>
#include <utility>

namespace nonzero::detail {

/// The segment that holds `entry`.
template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION Index segment_of(const Offset* offsets, Index segments, Index entry) {
  return bisect(0, segments, [&](Index s) { return static_cast<Index>(offsets[s + 1]) > entry; });
}

/// The first segment of `part`, if the segments and their entries are shared equally among `parts`.
template <class Offset>
KOKKOS_FUNCTION Index start_of_share(const Offset* offsets, Index segments, Index part, Index parts) {
  const Index work = (Index(offsets[segments]) + segments) * part / parts;
  return bisect(0, segments, [&](Index s) { return Index(offsets[s]) + s >= work; });
}

/// Shares the entries among threads. Each searches once and then walks. On a GPU, neighbours take neighbouring entries.
template <class Exec, class Offset>
struct EntryWalk {
  static constexpr Index lanes = DeviceTraits<Exec>::lanes, steps = on_host<Exec> ? 2048 : 8;

  const Offset* offsets;
  Index segments, entries;

  Index threads() const { return divide_up(entries, lanes * steps) * lanes; }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void visit(Index thread, const Body& body) const {
    const Index first = thread / lanes * lanes * steps + thread % lanes;
    const Index end = smaller(entries, first + lanes * steps);
    Index segment = segment_of(offsets, segments, first);
    for (Index entry = first; entry < end;) {
      for (int walked = 0; static_cast<Index>(offsets[segment + 1]) <= entry; ++walked) {
        segment = walked < 32 ? segment + 1 : segment_of(offsets, segments, entry);
      }
      const Index last = lanes == 1 ? smaller(end, offsets[segment + 1]) : entry + 1;
      for (; entry < last; entry += lanes) body(segment, entry);
    }
  }
};

/// Calls `body(segment, entry)` for each of the `entries`.
template <class Exec, class Offsets, class Body>
void for_each_entry(const char* label, const Exec& exec, const Offsets& offsets, Index entries, const Body& body) {
  const EntryWalk<Exec, value_t<Offsets>> walk{offsets.data(), length(offsets) - 1, entries};
  for_each(
      label, exec, walk.threads(), NONZERO_LAMBDA(Index thread) { walk.visit(thread, body); });
}

/// The sum of `term(segment, entry)`.
template <class T, class Exec, class Offsets, class Term>
T sum_of_entries(const char* label, const Exec& exec, const Offsets& offsets, Index entries, const Term& term) {
  const EntryWalk<Exec, value_t<Offsets>> walk{offsets.data(), length(offsets) - 1, entries};
  return sum_of<T>(
      label, exec, walk.threads(), NONZERO_LAMBDA(Index thread) {
        T sum = 0;
        walk.visit(thread, [&](Index segment, Index entry) { sum += term(segment, entry); });
        return sum;
      });
}

/// Whether `holds(segment, entry)` for any entry.
template <class Exec, class Offsets, class Predicate>
bool any_entry(const char* label, const Exec& exec, const Offsets& offsets, Index entries, const Predicate& holds) {
  return sum_of_entries<Index>(
             label, exec, offsets, entries,
             NONZERO_LAMBDA(Index segment, Index e) { return holds(segment, e) ? 1 : 0; }) > 0;
}

/// Whether each segment ascends, with no repeats. The items may then fail to ascend only where a segment starts, so it
/// counts both, and no entry has to find its segment.
template <class Exec, class Offsets, class Items>
bool is_strictly_sorted(const Exec& exec, const Offsets& offsets, const Items& items) {
  const auto* const begins = offsets.data();
  const auto* const item = items.data();
  const auto descends_at = NONZERO_LAMBDA(Index e) { return e > 0 && item[e] <= item[e - 1] ? 1 : 0; };
  const auto descends_into = NONZERO_LAMBDA(Index s) { return begins[s] < begins[s + 1] ? descends_at(begins[s]) : 0; };
  return sum_of("Nonzero::is_sorted", exec, length(items), descends_at) ==
         sum_of("Nonzero::is_sorted", exec, larger<Index>(length(offsets) - 1, 0), descends_into);
}

template <class Exec, class Offsets>
Index longest_segment(const Exec& exec, const Offsets& segment_offsets) {
  const auto* const offsets = segment_offsets.data();
  return max_of(
      "Nonzero::longest_segment", exec, larger<Index>(length(segment_offsets) - 1, 0),
      NONZERO_LAMBDA(Index s) { return static_cast<Index>(offsets[s + 1] - offsets[s]); });
}

/// A merge sort of every segment at once, in which each item finds its own next place. `spare` is as long as `items`.
template <class Exec, class Offsets, class Items, class Less>
void merge_sort_segments(const Exec& exec, const Offsets& segment_offsets, const Items& items, const Items& spare,
                         const Less& less) {
  constexpr Index first_run = 64;  // runs this short are ranked by counting
  const auto* const offsets = segment_offsets.data();
  const Index longest = longest_segment(exec, segment_offsets);
  auto* from = items.data();
  auto* to = spare.data();
  for_each_entry(
      "Nonzero::sort::rank", exec, segment_offsets, length(items), NONZERO_LAMBDA(Index s, Index e) {
        const Index begin = e - (e - static_cast<Index>(offsets[s])) % first_run;
        const Index end = smaller(begin + first_run, offsets[s + 1]);
        const auto item = from[e];
        Index place = begin;
        for (Index other = begin; other < e; ++other) place += less(item, from[other]) ? 0 : 1;
        for (Index other = e + 1; other < end; ++other) place += less(from[other], item) ? 1 : 0;
        to[place] = item;
      });
  for (Index run = first_run; run < longest; run *= 2) {
    std::swap(from, to);
    for_each_entry(
        "Nonzero::sort::merge", exec, segment_offsets, length(items), NONZERO_LAMBDA(Index s, Index e) {
          const Index begin = e - ((e - static_cast<Index>(offsets[s])) & (2 * run - 1));
          const Index middle = smaller(begin + run, offsets[s + 1]);
          const Index end = smaller(middle + run, offsets[s + 1]);
          const auto item = from[e];
          const Index passed = e < middle ? bisect(middle, end, [&](Index o) { return !less(from[o], item); })
                                          : bisect(begin, middle, [&](Index o) { return less(item, from[o]); });
          to[e - middle + passed] = item;
        });
  }
  if (to != items.data()) copy_view(exec, items, spare);
  wait_for(exec);
}

/// Sorts the items of each segment by `less`. Items that compare equal must be interchangeable.
template <class Exec, class Offsets, class Items, class Less>
void sort_segments(const Exec& exec, const Offsets& segment_offsets, const Items& items, const Less& less) {
  if constexpr (on_host<Exec>) {
    const auto* const offsets = segment_offsets.data();
    auto* const data = items.data();
    for_each("Nonzero::sort", exec, length(segment_offsets) - 1,
             [=](Index s) { std::sort(data + offsets[s], data + offsets[s + 1], less); });
  } else {
    const Items spare = allocate<value_t<Items>, typename Items::device_type>("Nonzero::sort::spare", length(items));
    merge_sort_segments(exec, segment_offsets, items, spare, less);
  }
}

struct Ascending {
  template <class T>
  KOKKOS_FUNCTION bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

/// Whether any segment holds an item twice.
template <class Exec, class Offsets, class Items>
bool has_repeats(const Exec& exec, const Offsets& offsets, const Items& items) {
  constexpr Index most_compared_in_pairs = 128;  // which needs no sorted copy
  if (is_strictly_sorted(exec, offsets, items)) return false;
  const auto* const begins = offsets.data();
  const auto* const item = items.data();
  const auto came_before = NONZERO_LAMBDA(Index s, Index e) {
    Index other = begins[s];
    while (item[other] != item[e]) ++other;
    return other < e;
  };
  if (longest_segment(exec, offsets) <= most_compared_in_pairs)
    return any_entry("Nonzero::has_repeats", exec, offsets, length(items), came_before);
  const auto sorted = converted<value_t<Items>, Exec>(exec, "Nonzero::sorted", items);
  sort_segments(exec, offsets, sorted, Ascending());
  return !is_strictly_sorted(exec, offsets, sorted);
}

/// The segment of each entry.
template <class T, class Space, class Exec, class Offsets>
Array<T, Space> segment_numbers(const Exec& exec, const Offsets& offsets, Index entries) {
  const auto numbers = allocate<T, Space>("Nonzero::row_indices", entries);
  for_each_entry(
      "Nonzero::segment_numbers", exec, offsets, entries,
      NONZERO_LAMBDA(Index s, Index e) { numbers(e) = static_cast<T>(s); });
  return numbers;
}

/// Bucket g is items[offsets[g]] to items[offsets[g + 1] - 1].
template <class Item, class Space>
struct Buckets {
  Array<Item, Space> offsets, items;
};

/// Each segment without the items that equal the one before.
template <class Space, class Exec, class Offsets, class Items>
std::pair<Array<value_t<Offsets>, Space>, Array<value_t<Items>, Space>> without_repeats(const Exec& exec,
                                                                                        const Offsets& offsets,
                                                                                        const Items& items) {
  using Offset = value_t<Offsets>;
  const Offset* const begins = offsets.data();
  const auto* const item = items.data();
  const auto kept_offsets = allocate<Offset, Space>("Nonzero::distinct::offsets", length(offsets));
  for_each(
      "Nonzero::distinct::count", exec, length(offsets) - 1, NONZERO_LAMBDA(Index s) {
        Offset count = 0;
        for (Offset e = begins[s]; e < begins[s + 1]; ++e) count += e == begins[s] || item[e] != item[e - 1] ? 1 : 0;
        kept_offsets(s) = count;
      });
  const auto kept = allocate<value_t<Items>, Space>("Nonzero::distinct::items", counts_to_offsets(exec, kept_offsets));
  for_each(
      "Nonzero::distinct::keep", exec, length(offsets) - 1, NONZERO_LAMBDA(Index s) {
        Offset next = kept_offsets(s);
        for (Offset e = begins[s]; e < begins[s + 1]; ++e) {
          if (e == begins[s] || item[e] != item[e - 1]) kept(next++) = item[e];
        }
      });
  wait_for(exec);
  return {kept_offsets, kept};
}

/// Sorts into buckets the items 0 to count - 1 by `bucket_of(item)`, leaving out those for which it is negative. Each
/// bucket is sorted by `less`, which must order any two items, so the result is the same on every run.
template <class Item, class Space, class Exec, class BucketOf, class Less = Ascending>
Buckets<Item, Space> bucket_by(const Exec& exec, Index count, Index buckets, const BucketOf& bucket_of,
                               const Less& less = {}) {
  const auto offsets = filled<Item, Space>(exec, "Nonzero::bucket::offsets", buckets + 1);
  Item* const sizes = offsets.data();
  for_each(
      "Nonzero::bucket::count", exec, count, NONZERO_LAMBDA(Index item) {
        if (const Index bucket = bucket_of(item); bucket >= 0) Kokkos::atomic_add(sizes + bucket, Item(1));
      });
  const auto items = allocate<Item, Space>("Nonzero::bucket::items", counts_to_offsets(exec, offsets));
  {
    const auto cursors = converted<Item, Space>(exec, "Nonzero::bucket::cursors", offsets);
    Item* const next = cursors.data();
    Item* const placed = items.data();
    for_each(
        "Nonzero::bucket::place", exec, count, NONZERO_LAMBDA(Index item) {
          if (const Index bucket = bucket_of(item); bucket >= 0) {
            placed[Kokkos::atomic_fetch_add(next + bucket, Item(1))] = static_cast<Item>(item);
          }
        });
    wait_for(exec);
  }
  sort_segments(exec, offsets, items, less);
  return {offsets, items};
}

}  // namespace nonzero::detail
