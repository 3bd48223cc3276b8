// How a GPU finds the patterns of distinct.hpp: in a thread's registers if the rows are short, and else in hash tables.
#pragma once

#include <optional>

#include "sparse/sorted_rows.hpp"

namespace nonzero::detail {

/// The least of the distinct columns above a bound, ascending.
struct LeastColumns {
  static constexpr int size = 8;  // 16 were no faster on an H100
  static constexpr int none = largest_index<int>;

  int above;
  int held[size];
  bool has_more = false;

  KOKKOS_FORCEINLINE_FUNCTION explicit LeastColumns(int bound) : above(bound) {
    NONZERO_UNROLL
    for (int u = 0; u < size; ++u) held[u] = none;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(int column) {
    bool is_new = column > above;
    NONZERO_UNROLL
    for (int u = 0; u < size; ++u) is_new = is_new && held[u] != column;
    if (!is_new) return;
    NONZERO_UNROLL
    for (int u = 0; u < size; ++u) {
      const int least = smaller(held[u], column);
      column = larger(held[u], column);
      held[u] = least;
    }
    has_more = has_more || column != none;
  }
};

/// Calls `use(place, column)` for a row's columns, which takes a pass over the source for every eight of them. Returns
/// their number, or -1 for a row that would keep one thread too long.
template <class Source, class Use>
KOKKOS_FORCEINLINE_FUNCTION int visit_short_row(const Source& source, int row, const Use& use) {
  constexpr int most_items = 128, most_columns = 64;
  const int items = source.items(row);
  for (int count = 0, above = -1; items <= most_items && count < most_columns;) {
    LeastColumns least(above);
    for (int item = 0; item < items; ++item) source.visit(row, item, [&](int column) { least.add(column); });
    NONZERO_UNROLL
    for (int u = 0; u < LeastColumns::size; ++u) {
      if (least.held[u] != LeastColumns::none) use(count++, least.held[u]);
    }
    if (!least.has_more) return count;
    above = least.held[LeastColumns::size - 1];
  }
  return -1;
}

/// It finds each row twice, to count and to list, and so needs no memory beside its result. That is empty if a row is
/// too long.
template <class Exec, class Source>
std::optional<SortedRows> distinct_in_registers(Context<Exec>& context, int rows, const Source& source) {
  const auto offsets = context.template take<int>(Index(rows) + 1, Life::kept);
  int* const counts = offsets.data();
  for_each(
      "Nonzero::sparse::distinct_counts", context.exec, rows, NONZERO_LAMBDA(Index row) {
        const int count = visit_short_row(source, static_cast<int>(row), [](int, int) {});
        counts[row] = count < 0 ? largest_index<int> : count;  // which the total shows
      });
  const Index edges = counts_to_offsets(context.exec, offsets.view(context.exec));
  if (edges >= largest_index<int>) return std::nullopt;
  const auto indices = context.template take<int>(edges, Life::kept);
  int* const listed = indices.data();
  for_each(
      "Nonzero::sparse::distinct_columns", context.exec, rows, NONZERO_LAMBDA(Index row) {
        int* const own = listed + counts[row];
        visit_short_row(source, static_cast<int>(row), [&](int place, int column) { own[place] = column; });
      });
  return SortedRows{offsets, indices};
}

/// A hash table of 2^bits columns for each of some rows.
struct NeighbourTables {
  static constexpr int vacant = -1;

  const int* rows;  // null for all
  int* slots;
  int bits;

  KOKKOS_FUNCTION int row(Index t) const { return rows == nullptr ? static_cast<int>(t) : rows[t]; }
  KOKKOS_FUNCTION int size() const { return 1 << bits; }
  /// A fuller table is slow, and may have lost columns.
  KOKKOS_FUNCTION int most() const { return size() - size() / 4; }

  /// Whether the column is new. Another thread may have taken a slot that still looks vacant.
  KOKKOS_FORCEINLINE_FUNCTION bool insert(Index t, int column) const {
    int* const table = slots + (t << bits);
    unsigned slot = unsigned(column) * 0x9e3779b9U >> (32 - bits);
    for (int tried = 0; tried < size(); ++tried, slot = (slot + 1) & (size() - 1)) {
      int seen = table[slot];
      if (seen == vacant) seen = Kokkos::atomic_compare_exchange(table + slot, int(vacant), column);
      if (seen == vacant || seen == column) return seen == vacant;
    }
    return false;
  }
};

/// A row's lanes share its table. Rows that overflow start again in tables four times as large.
template <class Exec, class Source>
SortedRows distinct_by_tables(Context<Exec>& context, int rows, const Source& source, Index items, Index expected) {
  struct Round {
    Buffer<int> rows, slots;
    Index count;
    NeighbourTables tables;
  };
  const Exec& exec = context.exec;
  const auto offsets = context.filled(Index(rows) + 1, 0, Life::kept);
  int* const counts = offsets.data();
  std::vector<Round> rounds;
  Buffer<int> left;
  int bits = 2;
  while (Index(3) << bits < 4 * expected) ++bits;
  for (Index count = rows; count > 0; bits += 2) {
    if (bits > 30) throw Error("nonzero: a row of a pattern has too many columns");
    const auto slots = context.filled(count << bits, int(NeighbourTables::vacant));
    const NeighbourTables tables{left.data(), slots.data(), bits};
    rounds.push_back({left, slots, count, tables});
    const int lanes_a_row = lane_bits(exec, count, items / rows * count << 2 * (rounds.size() - 1));
    for_each_in_lanes(
        "Nonzero::sparse::distinct", exec, count, lanes_a_row, NONZERO_LAMBDA(Index t, Lanes<Exec> lanes) {
          const int row = tables.row(t), all = source.items(row);
          int found = 0;  // by all lanes, when this one last found a column
          for (int item = lanes.own(); item < all && found <= tables.most(); item += lanes.count()) {
            source.visit(row, item, [&](int column) {
              if (found <= tables.most() && tables.insert(t, column))
                found = Kokkos::atomic_fetch_add(counts + row, 1) + 1;
            });
            if (item % 16 == 15) found = *static_cast<volatile int*>(counts + row);
          }
        });
    left = context.template take<int>(count);
    int* const again = left.data();
    count = scan(
        "Nonzero::sparse::overflow", exec, 0, count, NONZERO_LAMBDA(Index t, Index & before, bool final) {
          const int row = tables.row(t);
          if (counts[row] <= tables.most()) return;
          if (final) again[before] = row;
          ++before;
        });
    for_each(
        "Nonzero::sparse::overflow", exec, count, NONZERO_LAMBDA(Index k) { counts[again[k]] = 0; });
  }
  const SortedRows result{offsets, context.template take<int>(offsets_from_counts(exec, offsets), Life::kept)};
  int* const indices = result.indices.data();
  for (const Round& round : rounds) {
    const NeighbourTables tables = round.tables;
    const int each = lane_bits(exec, round.count, round.count << tables.bits);
    for_each_in_lanes(
        "Nonzero::sparse::list", exec, round.count, each, NONZERO_LAMBDA(Index t, Lanes<Exec> lanes) {
          const int first = counts[tables.row(t)], size = counts[tables.row(t) + 1] - first;
          const int* const slots = tables.slots + (t << tables.bits);
          int own = 0;
          for (int slot = lanes.own(); slot < tables.size(); slot += lanes.count()) own += slots[slot] >= 0 ? 1 : 0;
          int next = first + lanes.sum_before(own);
          for (int slot = lanes.own(); slot < tables.size() && size <= tables.most(); slot += lanes.count()) {
            if (slots[slot] >= 0) indices[next++] = slots[slot];
          }
        });
  }
  rounds.clear();
  sort_rows(context, result);
  return result;
}

template <class Exec, class Source>
SortedRows distinct_on_gpu(Context<Exec>& context, int rows, const Source& source, Index items, Index expected) {
  constexpr Index most_columns = 12, most_items = 20;  // of an average row
  if (expected <= most_columns && items <= most_items * rows) {
    if (const auto found = distinct_in_registers(context, rows, source)) return *found;
  }
  return distinct_by_tables(context, rows, source, items, expected);
}

}  // namespace nonzero::detail
