// How a CPU finds the patterns of distinct.hpp.
#pragma once

#include <span>

#include "sparse/sorted_rows.hpp"

namespace nonzero::detail {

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

/// Each thread marks the columns that its row has, and lists its rows by itself.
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

}  // namespace nonzero::detail
