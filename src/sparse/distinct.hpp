// The pattern of a sum, of a product, or of a graph whose nodes are merged: for each row, the distinct columns among
// those that a source names.
//
// A source has `items(row)`, and `visit(row, item, add)`, which calls `add(column)` any number of times.
#pragma once

#include <span>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

struct SortedRows {
  Buffer<int> offsets, indices;
};

template <class Exec>
Index offsets_from_counts(const Exec& exec, const Buffer<int>& counts) {
  const Index edges = counts_to_offsets(exec, counts.view(exec));
  if (edges > largest_index<int>)
    throw Error(
        join("nonzero: a pattern would have ", edges, " blocks on one rank, but may have ", largest_index<int>));
  return edges;
}

template <class Exec>
void sort_rows(Context<Exec>& context, const SortedRows& rows) {
  const Exec& exec = context.exec;
  const auto spare = context.template take<int>(rows.indices.size());
  merge_sort_segments(exec, rows.offsets.view(exec), rows.indices.view(exec), spare.view(exec), Ascending());
}

/// A CPU's product does not need its right factor in order.
enum class Order { ascending, any_on_cpu };

/// `sorted` starts as a copy of `list`. Counting the smaller ones is quicker for a short list, as it has no branch.
inline void sort_distinct(const int* list, int count, int* sorted) {
  if (count > 96) return std::sort(sorted, sorted + count);
  for (int k = 0; k < count; ++k) {
    int place = 0;
    for (int other = 0; other < count; ++other) place += list[other] < list[k] ? 1 : 0;
    sorted[place] = list[k];
  }
}

/// Appends a column to `found`, unless the row has had it.
struct MarkNeighbour {
  int row;
  int *last_row, *found;
  int& count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int column) const {
    found[count] = column;
    count += last_row[column] != row ? 1 : 0;  // no branch to mispredict
    last_row[column] = row;
  }
};

/// One thread's rows, and the columns of those before `next`. An exception cannot leave a kernel, so a thread never
/// allocates: it stops when its last piece of memory is full.
struct ListedRows {
  int first, next, end;
  Index listed = 0, refused = 0;  // columns: of the rows that are done, and of the one that did not fit
  std::vector<std::span<int>> pieces = {};

  /// The first piece samples the rows, and the second as a rule holds the rest.
  Index next_piece(Index expected) const {
    if (next == end) return 0;
    if (pieces.empty()) return expected * (end - first) / 8 + 256;
    const double rest = static_cast<double>(listed) / larger(next - first, 1) * (end - next);
    return refused + smaller(static_cast<Index>(1.125 * rest), 16 * listed) + listed / 8;
  }

  /// Lists rows in the last piece, and cuts that to what they take. `last_row` and `found` have room for all columns.
  template <class Source>
  void fill(const Source source, Order order, int* last_row, int* found, int* counts) {  // stores cannot alias a copy
    const std::span<int> piece = pieces.back();
    std::size_t used = 0;
    int row = next;
    for (const int last = end; row < last; ++row) {
      int count = 0;
      for (int item = 0, items = source.items(row); item < items; ++item)
        source.visit(row, item, MarkNeighbour{row, last_row, found, count});
      if (used + count > piece.size()) {
        for (int k = 0; k < count; ++k) last_row[found[k]] = -1;
        refused = count;
        break;
      }
      std::copy_n(found, count, piece.data() + used);
      if (order == Order::ascending) sort_distinct(found, count, piece.data() + used);
      counts[row] = count;
      used += count;
    }
    next = row;
    listed += static_cast<Index>(used);
    pieces.back() = piece.first(used);
  }
};

/// For CPUs: each thread marks the columns that its row has, and lists its rows by itself.
template <class Exec, class Source>
SortedRows distinct_by_marks(Context<Exec>& context, int rows, int cols, const Source& source, Index expected,
                             Order order) {
  const Index parts = DeviceTraits<Exec>::threads(context.exec), pitch = 2 * aligned_length(Index(cols) + 1);
  const auto offsets = context.template take<int>(Index(rows) + 1, Life::kept);
  const auto tables = context.template take<int>(parts * pitch);
  int* const counts = offsets.data();
  std::vector<ListedRows> lists;
  for (Index part = 0; part < parts; ++part) {
    const auto first = static_cast<int>(rows * part / parts);
    lists.push_back({first, first, static_cast<int>(rows * (part + 1) / parts)});
  }
  const auto room_wanted = [&] {
    Index wanted = 0;
    for (const ListedRows& list : lists) wanted += list.next_piece(expected);
    return wanted;
  };
  std::vector<Buffer<int>> rounds;
  while (const Index wanted = room_wanted()) {
    int* room = rounds.emplace_back(context.template take<int>(wanted)).data();
    for (ListedRows& list : lists) room += list.pieces.emplace_back(room, list.next_piece(expected)).size();
    for_each("Nonzero::sparse::distinct", context.exec, parts, [&](Index part) {
      int* const last_row = tables.data() + part * pitch;
      if (rounds.size() == 1) std::fill_n(last_row, cols, -1);
      lists[part].fill(source, order, last_row, last_row + pitch / 2, counts);
    });
    wait_for(context.exec);
  }
  const auto indices = context.template take<int>(offsets_from_counts(context.exec, offsets), Life::kept);
  for_each("Nonzero::sparse::list", context.exec, parts, [&](Index part) {
    int* next = indices.data() + counts[lists[part].first];
    for (const std::span<int> piece : lists[part].pieces) next = std::copy(piece.begin(), piece.end(), next);
  });
  wait_for(context.exec);
  return {offsets, indices};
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

/// For GPUs: a row's lanes share its table. Rows that overflow start again in tables four times as large.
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

/// The rows have about `items` in all, and most have no more than `expected` columns.
template <class Exec, class Source>
NodeGraph<Exec> graph_of_distinct(Context<Exec>& context, const Ownership& rows, const NodeSet<Exec>& columns,
                                  const Source& source, Index items, Index expected,
                                  [[maybe_unused]] Order order = Order::ascending) {
  expected = smaller<Index>(expected, columns.size());
  SortedRows found;
  if constexpr (on_host<Exec>) {
    found = distinct_by_marks(context, rows.count, columns.size(), source, expected, order);
  } else {
    found = distinct_by_tables(context, rows.count, source, items, expected);
  }
  return {rows, columns, found.offsets, found.indices};
}

/// A square graph with the mirror of each edge. It is the same graph if that has them all, on every rank.
template <class Exec>
NodeGraph<Exec> with_mirrors(Context<Exec>& context, const NodeGraph<Exec>& graph);

/// The pattern of A + B + I, connected.
template <class Exec>
NodeGraph<Exec> square_union(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& B);

}  // namespace nonzero::detail
