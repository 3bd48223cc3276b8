#include <algorithm>
#include <nonzero/mpi/detail/distribution.hpp>
#include <numeric>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {
namespace {

constexpr const char* name = "DistributedMatrix";

/// The distinct columns outside [first, end), on the host.
template <class Exec>
std::vector<Index> ghosts_among(const Exec& exec, const Array<const Index, Exec>& column_of, Index first, Index end) {
  const auto places = allocate<int, Exec>("Nonzero::distribute::places", length(column_of) + 1);
  for_each(
      "Nonzero::distribute::mark", exec, length(column_of),
      NONZERO_LAMBDA(Index k) { places(k) = column_of(k) < first || column_of(k) >= end ? 1 : 0; });
  const auto found = allocate<Index, Exec>("Nonzero::distribute::ghosts", counts_to_offsets(exec, places));
  for_each(
      "Nonzero::distribute::list", exec, length(column_of), NONZERO_LAMBDA(Index k) {
        if (places(k + 1) > places(k)) found(places(k)) = column_of(k);
      });
  std::vector<Index> list = downloaded(exec, found);
  sort_and_merge(list);
  return list;
}

/// The column of a given entry, in the global numbering.
struct GlobalColumns {
  const Index* columns;

  KOKKOS_FUNCTION Index operator()(Index e) const { return columns[e]; }
};
struct HaloColumns {
  const int* columns;
  Index owned, first;
  const Index* of_ghosts;

  KOKKOS_FUNCTION Index operator()(Index e) const {
    return columns[e] < owned ? first + columns[e] : of_ghosts[columns[e] - owned];
  }
};

/// Returns the first column of each rank.
template <class Exec>
std::vector<Index> set_shape(Distribution<Exec>& d, Index rows, Index cols) {
  const std::vector<Index> row_starts = d.ranks().starts(rows);
  std::vector<Index> column_starts = d.ranks().starts(cols);
  d.first_row = row_starts[d.ranks().rank()];
  d.global_rows = row_starts.back();
  d.first_col = column_starts[d.ranks().rank()];
  d.global_cols = column_starts.back();
  d.local.rows = rows;
  d.local.cols = cols;
  return column_starts;
}

/// The ghost block, from one that has `offsets` for each of `rows` local rows.
template <class Exec>
void set_ghost_block(const Exec& exec, Distribution<Exec>& d, Index rows, Index cols, const int* offsets,
                     const Array<const int, Exec>& columns) {
  const auto places = allocate<int, Exec>("Nonzero::distribute::places", rows + 1);
  for_each(
      "Nonzero::distribute::mark", exec, rows,
      NONZERO_LAMBDA(Index i) { places(i) = offsets[i + 1] > offsets[i] ? 1 : 0; });
  const Index count = counts_to_offsets(exec, places);
  const auto listed = d.ghost_rows = allocate<int, Exec>("Nonzero::DistributedMatrix::ghost_rows", count);
  const auto kept = filled<int, Exec>(exec, "Nonzero::row_offsets", count + 1);
  for_each(
      "Nonzero::distribute::list", exec, rows, NONZERO_LAMBDA(Index i) {
        if (places(i + 1) == places(i)) return;
        listed(places(i)) = static_cast<int>(i);
        kept(places(i) + 1) = offsets[i + 1];
      });
  wait_for(exec);
  d.ghost = {count, cols, kept, columns};
}

/// Makes the blocks of finished rows. Returns the global columns of the ghost block, ascending.
template <class Exec, class ColumnOf>
std::vector<Index> split_rows(const Exec& exec, Distribution<Exec>& d, const Index* offsets,
                              const ColumnOf& column_of) {
  const Index rows = d.local.rows, first = d.first_col, end = first + d.local.cols;
  const auto ghost_offsets = allocate<int, Exec>("Nonzero::distribute::offsets", rows + 1);
  for_each(
      "Nonzero::distribute::count", exec, rows, NONZERO_LAMBDA(Index i) {
        int count = 0;
        for (Index e = offsets[i]; e < offsets[i + 1]; ++e)
          count += column_of(e) < first || column_of(e) >= end ? 1 : 0;
        ghost_offsets(i) = count;
      });
  const Index ghost_entries = counts_to_offsets(exec, ghost_offsets), local_entries = d.own_entries - ghost_entries;
  const auto local_offsets = allocate<int, Exec>("Nonzero::row_offsets", rows + 1);
  const auto local_columns = allocate<int, Exec>("Nonzero::columns", local_entries);
  const auto global = allocate<Index, Exec>("Nonzero::distribute::ghosts", ghost_entries);
  const auto runs = d.runs = allocate<int, Exec>("Nonzero::DistributedMatrix::runs", ghost_entries + 2);
  for_each(
      "Nonzero::distribute::split", exec, rows + 1, NONZERO_LAMBDA(Index i) {
        if (i == rows) {
          runs(0) = 0;
          runs(ghost_entries + 1) = local_offsets(rows) = static_cast<int>(local_entries);
          return;
        }
        int next_ghost = ghost_offsets(i), next = local_offsets(i) = static_cast<int>(offsets[i] - next_ghost);
        for (Index e = offsets[i]; e < offsets[i + 1]; ++e) {
          if (const Index column = column_of(e); column >= first && column < end) {
            local_columns(next++) = static_cast<int>(column - first);
          } else {
            global(next_ghost) = column;
            runs(++next_ghost) = next;
          }
        }
      });
  d.local.offsets = local_offsets;
  d.local.columns = local_columns;

  std::vector<Index> ghosts = downloaded(exec, global);
  sort_and_merge(ghosts);
  const auto known = uploaded(exec, "Nonzero::distribute::columns", ghosts);
  const Index count = length(known);
  const auto ghost_columns = allocate<int, Exec>("Nonzero::columns", ghost_entries);
  for_each(
      "Nonzero::distribute::renumber", exec, ghost_entries, NONZERO_LAMBDA(Index e) {
        ghost_columns(e) = static_cast<int>(bisect(0, count, [&](Index c) { return known(c) >= global(e); }));
      });
  set_ghost_block<Exec>(exec, d, rows, count, ghost_offsets.data(), ghost_columns);
  return ghosts;
}

/// The same for terms that have to be summed, each of which has a local row and a global column.
template <class Exec>
std::vector<Index> split_terms(const Exec& exec, Distribution<Exec>& d, const Array<int, Exec>& row_of,
                               const Array<const Index, Exec>& column_of) {
  const Index count = length(row_of), rows = d.local.rows, cols = d.local.cols, first = d.first_col;
  std::vector<Index> ghosts = ghosts_among(exec, column_of, first, first + cols);
  const auto known = uploaded(exec, "Nonzero::distribute::columns", ghosts);
  const Index ghost_count = length(known);
  const auto i = allocate<int, Exec>("Nonzero::distribute::i", count),
             j = allocate<int, Exec>("Nonzero::distribute::j", count);
  for (const bool local : {true, false}) {
    for_each(
        "Nonzero::distribute::renumber", exec, count, NONZERO_LAMBDA(Index k) {
          const Index column = column_of(k);
          i(k) = (column >= first && column < first + cols) == local ? row_of(k) : -1;
          if (i(k) < 0) return;
          j(k) = static_cast<int>(local ? column - first
                                        : bisect(0, ghost_count, [&](Index c) { return known(c) >= column; }));
        });
    const auto sums = make_sum_plan<Exec, int>(exec, rows, local ? cols : ghost_count, count, i.data(), j.data());
    (local ? d.local_terms : d.ghost_terms) = sums.sources;
    if (local) {
      d.local = sums.pattern();
    } else {
      set_ghost_block<Exec>(exec, d, rows, ghost_count, sums.offsets.data(), sums.columns);
    }
  }
  return ghosts;
}

/// `find_ghosts()` communicates nothing, and gives the global columns of the ghost block.
template <class Exec, class FindGhosts>
void connect_columns(const Exec& exec, Distribution<Exec>& d, const std::vector<Index>& column_starts,
                     const FindGhosts& find_ghosts) {
  std::vector<Index> owners, indices;
  together(&d.ranks(), [&] {
    const std::vector<Index> ghosts = find_ghosts();
    for (const Index column : ghosts) {
      const auto next_rank = std::upper_bound(column_starts.begin(), column_starts.end(), column);
      owners.push_back(next_rank - column_starts.begin() - 1);
      indices.push_back(column - column_starts[owners.back()]);
    }
    d.ghost_columns = uploaded(exec, "Nonzero::DistributedMatrix::ghost_columns", ghosts);
  });
  d.columns.connect_ghosts(name, d.local.cols, owners, indices);
}

/// The rank's own entries, followed by those of which it was `told` the row and the global column.
template <class Exec>
std::vector<Index> split_with_arrivals(const Exec& exec, Distribution<Exec>& d, const Index* offsets,
                                       const HaloColumns& own_column, const std::vector<Index>& told) {
  const Index own = d.own_entries, count = own + std::ssize(told) / 2, rows = d.local.rows;
  require_fits<int>(name, "the number of entries", count);
  d.entries.owned = count - own;
  d.entries.owned_of_slot.resize(d.entries.owned);
  std::iota(d.entries.owned_of_slot.begin(), d.entries.owned_of_slot.end(), 0);
  const auto row_of = allocate<int, Exec>("Nonzero::distribute::rows", count);
  const auto column_of = allocate<Index, Exec>("Nonzero::distribute::columns", count);
  const auto received = uploaded(exec, "Nonzero::distribute::received", told);
  for_each(
      "Nonzero::distribute::globalize", exec, count, NONZERO_LAMBDA(Index k) {
        row_of(k) = static_cast<int>(k < own ? segment_of(offsets, rows, k) : received(2 * (k - own)));
        column_of(k) = k < own ? own_column(k) : received(2 * (k - own) + 1);
      });
  return split_terms<Exec>(exec, d, row_of, column_of);
}

}  // namespace

template <class Exec>
void Distribution<Exec>::from_rows(const Exec& exec, const CrsPattern<Exec, Index, Index>& given, Index owned_cols) {
  own_entries = given.entries();
  connect_columns(exec, *this, set_shape(*this, given.rows, owned_cols), [&] {
    if (given.rows > 0 && given.cols != global_cols) {
      fail(name, "my_rows has ", given.cols, " columns, but the ranks own ", global_cols,
           "; a rectangular matrix needs the option owned_cols");
    }
    return split_rows(exec, *this, given.offsets.data(), GlobalColumns{given.columns.data()});
  });
}

template <class Exec>
void Distribution<Exec>::from_halo(const Exec& exec, const Halo::State& halo, const Pattern<Exec>& given) {
  const Index owned = halo.owned, all = owned + halo.ghosts();
  const std::vector<Index> starts = set_shape(*this, owned, owned);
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
  connect_columns(exec, *this, starts, [&] {
    const auto globals = uploaded(exec, "Nonzero::distribute::ghosts", global_of_ghost);
    const HaloColumns column_of{given.columns.data(), owned, first_col, globals.data()};
    return told.empty() ? split_rows(exec, *this, given.offsets.data(), column_of)
                        : split_with_arrivals(exec, *this, given.offsets.data(), column_of, told);
  });
}

template <class Exec>
void Distribution<Exec>::from_blocks(const Exec& exec, const Block& given_local, const Block& given_ghost,
                                     const std::vector<Index>& ghost_global_columns) {
  shares_blocks = true;
  connect_columns(exec, *this, set_shape(*this, given_local.rows, given_local.cols), [&] {
    const Index count = std::ssize(ghost_global_columns);
    if (given_ghost.rows != local.rows && given_ghost.entries() > 0)
      fail(name, "ghost has ", given_ghost.rows, " rows, but local has ", local.rows);
    if (given_ghost.cols != count && given_ghost.entries() > 0)
      fail(name, "ghost has ", given_ghost.cols, " columns, but ghost_global_columns lists ", count);
    for (Index k = 0; k < count; ++k) {
      const Index column = ghost_global_columns[k];
      if (column < 0 || column >= global_cols)
        fail(name, "ghost_global_columns[", k, "] is ", column, ", but the ranks own ", global_cols, " columns");
      if (column >= first_col && column < first_col + local.cols)
        fail(name, "ghost_global_columns[", k, "] is ", column, ", which this rank owns; its entries belong in local");
    }
    local = given_local;
    set_ghost_block(exec, *this, given_ghost.rows, count, given_ghost.offsets.data(), given_ghost.columns);
    return ghost_global_columns;
  });
}

#define NONZERO_INSTANTIATE(Exec) \
  template class Channel<Exec>;   \
  template struct Distribution<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
