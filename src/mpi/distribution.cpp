#include <algorithm>
#include <nonzero/mpi/detail/distribution.hpp>
#include <numeric>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {
namespace {

constexpr const char* name = "DistributedMatrix";

/// `term(k)` for the k whose column is outside [first, end), on the host.
template <class Exec, class T>
std::vector<Index> of_ghost_entries(const Exec& exec, const Array<const Index, Exec>& column_of, Index first, Index end,
                                    const T* term) {
  const auto places = allocate<int, Exec>("Nonzero::distribute::places", length(column_of) + 1);
  for_each(
      "Nonzero::distribute::mark", exec, length(column_of),
      NONZERO_LAMBDA(Index k) { places(k) = column_of(k) < first || column_of(k) >= end ? 1 : 0; });
  const auto found = allocate<Index, Exec>("Nonzero::distribute::ghosts", counts_to_offsets(exec, places));
  for_each(
      "Nonzero::distribute::list", exec, length(column_of), NONZERO_LAMBDA(Index k) {
        if (places(k + 1) > places(k)) found(places(k)) = term[k];
      });
  std::vector<Index> list = downloaded(exec, found);
  sort_and_merge(list);
  return list;
}

template <class Exec>
void split_blocks(const Exec& exec, Distribution<Exec>& d, Index rows, Index cols, const Array<int, Exec>& row_of,
                  const Array<const Index, Exec>& column_of, const std::vector<Index>& ghost_columns) {
  const Index count = length(row_of), first = d.first_col;
  const auto columns = uploaded(exec, "Nonzero::distribute::columns", ghost_columns);
  const auto ghost_rows = d.ghost_rows =
      converted<int, Exec>(exec, "Nonzero::DistributedMatrix::ghost_rows",
                           uploaded(exec, "Nonzero::distribute::rows",
                                    of_ghost_entries(exec, column_of, first, first + cols, row_of.data())));
  const Index ghost_row_count = length(ghost_rows), ghost_count = length(columns);
  const auto i = allocate<int, Exec>("Nonzero::distribute::i", count),
             j = allocate<int, Exec>("Nonzero::distribute::j", count);
  for (const bool local : {true, false}) {
    for_each(
        "Nonzero::distribute::renumber", exec, count, NONZERO_LAMBDA(Index k) {
          const Index column = column_of(k);
          if ((column >= first && column < first + cols) != local) {
            i(k) = -1;
          } else if (local) {
            i(k) = row_of(k);
            j(k) = static_cast<int>(column - first);
          } else {
            i(k) = static_cast<int>(bisect(0, ghost_row_count, [&](Index r) { return ghost_rows(r) >= row_of(k); }));
            j(k) = static_cast<int>(bisect(0, ghost_count, [&](Index c) { return columns(c) >= column; }));
          }
        });
    (local ? d.local : d.ghost) = make_sum_plan<Exec, int>(exec, local ? rows : ghost_row_count,
                                                           local ? cols : ghost_count, count, i.data(), j.data());
  }
}

}  // namespace

template <class Exec>
void Distribution<Exec>::split(const Exec& exec, const Array<int, Exec>& row_of,
                               const Array<const Index, Exec>& column_of, const std::vector<Index>& column_starts) {
  first_col = column_starts[ranks().rank()];
  global_cols = column_starts.back();
  const Index cols = column_starts[ranks().rank() + 1] - first_col;
  std::vector<Index> owners, indices;
  together(&ranks(), [&] {
    const auto ghosts = of_ghost_entries(exec, column_of, first_col, first_col + cols, column_of.data());
    for (const Index column : ghosts) {
      owners.push_back(std::upper_bound(column_starts.begin(), column_starts.end(), column) - column_starts.begin() -
                       1);
      indices.push_back(column - column_starts[owners.back()]);
    }
    ghosts_before = std::lower_bound(ghosts.begin(), ghosts.end(), first_col) - ghosts.begin();
    split_blocks(exec, *this, local.rows, cols, row_of, column_of, ghosts);
  });
  columns.connect_ghosts(name, cols, owners, indices);
}

template <class Exec>
void Distribution<Exec>::from_rows(const Exec& exec, const Given& given, Index owned_cols) {
  const std::vector<Index> row_starts = ranks().starts(given.rows), column_starts = ranks().starts(owned_cols);
  first_row = row_starts[ranks().rank()];
  global_rows = row_starts.back();
  local.rows = given.rows;
  own_entries = given.entries();
  Array<int, Exec> row_of;
  together(&ranks(), [&] {
    if (given.rows > 0 && given.cols != column_starts.back()) {
      fail(name, "my_rows has ", given.cols, " columns, but the ranks own ", column_starts.back(),
           "; a rectangular matrix needs the option owned_cols");
    }
    check_indices(exec, name, "columns", given.columns, given.cols);
    row_of = segment_numbers<int, Exec>(exec, given.offsets, own_entries);
  });
  split(exec, row_of, given.columns, column_starts);
}

template <class Exec>
void Distribution<Exec>::from_halo(const Exec& exec, const Halo::State& halo, const Given& given) {
  const Index owned = halo.owned, all = owned + halo.ghosts();
  const std::vector<Index> starts = ranks().starts(owned);
  first_row = starts[ranks().rank()];
  global_rows = starts.back();
  local.rows = owned;
  std::vector<Index> global_of_ghost;
  for (Index g = 0; g < halo.ghosts(); ++g)
    global_of_ghost.push_back(starts[halo.owner_ranks[g]] + halo.owner_indices[g]);

  // Each entry of a ghost row tells that row's owner its row there, and its global column.
  std::vector<Index> owners, places;
  together(&ranks(), [&] {
    if (given.cols != all || (given.rows != owned && given.rows != all)) {
      fail(name, "K is ", given.rows, " x ", given.cols, ", but the halo has ", owned, " owned entries and ",
           halo.ghosts(), " ghosts, so it must be ", owned, " x ", all, " or ", all, " x ", all);
    }
    check_indices(exec, name, "columns", given.columns, given.cols);
    own_entries = given.entries();
    if (given.rows == owned) return;
    const auto offsets = downloaded(exec, Kokkos::subview(given.offsets, std::pair(owned, all + 1)));
    own_entries = offsets[0];
    const auto tail = downloaded(exec, Kokkos::subview(given.columns, std::pair(own_entries, given.entries())));
    for (Index g = 0; g < halo.ghosts(); ++g) {
      for (Index e = offsets[g] - own_entries; e < offsets[g + 1] - own_entries; ++e) {
        owners.push_back(halo.owner_ranks[g]);
        places.push_back(halo.owner_indices[g]);
        places.push_back(tail[e] < owned ? first_row + tail[e] : global_of_ghost[tail[e] - owned]);
      }
    }
  });
  const std::vector<Index> told = entries.connect(owners, places, 2);

  const Index own = own_entries, count = own + std::ssize(told) / 2, first = first_row;
  Array<int, Exec> row_of;
  Array<Index, Exec> column_of;
  together(&ranks(), [&] {
    require_fits<int>(name, "the number of entries", count);
    entries.owned = count - own;
    entries.owned_of_slot.resize(entries.owned);
    std::iota(entries.owned_of_slot.begin(), entries.owned_of_slot.end(), 0);
    row_of = allocate<int, Exec>("Nonzero::distribute::rows", count);
    column_of = allocate<Index, Exec>("Nonzero::distribute::columns", count);
    const auto globals = uploaded(exec, "Nonzero::distribute::ghosts", global_of_ghost);
    const auto received = uploaded(exec, "Nonzero::distribute::received", told);
    const Index *const offsets = given.offsets.data(), *const local_columns = given.columns.data();
    for_each(
        "Nonzero::distribute::globalize", exec, count, NONZERO_LAMBDA(Index k) {
          row_of(k) = static_cast<int>(k < own ? segment_of(offsets, owned, k) : received(2 * (k - own)));
          column_of(k) = k >= own                   ? received(2 * (k - own) + 1)
                         : local_columns[k] < owned ? first + local_columns[k]
                                                    : globals(local_columns[k] - owned);
        });
    wait_for(exec);
  });
  split(exec, row_of, column_of, starts);
}

#define NONZERO_INSTANTIATE(Exec) \
  template class Channel<Exec>;   \
  template struct Distribution<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
