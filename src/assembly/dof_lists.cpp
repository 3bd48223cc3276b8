// Reading and checking the caller's lists of dofs and the pattern of T, on the host.
#include <numeric>
#include <tuple>

#include "assembly/ties.hpp"

namespace nonzero::detail {
namespace {

struct TieEntry {
  int row, other, entry;
};

TieRows<std::vector<int>> grouped_by_row(std::vector<TieEntry> entries) {
  std::sort(entries.begin(), entries.end(), [](const TieEntry& a, const TieEntry& b) {
    return std::tie(a.row, a.other, a.entry) < std::tie(b.row, b.other, b.entry);
  });
  TieRows<std::vector<int>> result;
  for (const TieEntry& e : entries) {
    if (result.rows.empty() || result.rows.back() != e.row) {
      result.rows.push_back(e.row);
      result.offsets.push_back(static_cast<int>(result.others.size()));
    }
    result.others.push_back(e.other);
    result.entries.push_back(e.entry);
  }
  result.offsets.push_back(static_cast<int>(result.others.size()));
  return result;
}

void check_shape_of_ties(const GivenTies& T, Index dofs, Index global_rows) {
  if (T.rows != dofs) fail("Constrained", "ties has ", T.rows, " rows, but there are ", dofs, " dofs");
  if (dofs > 0 && T.cols != global_rows)
    fail("Constrained", "ties has ", T.cols, " columns, but needs ", global_rows, ": one for each row of the whole K");
  require_fits<int>("Constrained", "the number of entries of ties", std::ssize(T.columns));
  for (const Index column : T.columns) {
    if (column < 0 || column >= global_rows)
      fail("Constrained", "ties has the column ", column, ", outside the range [0, ", global_rows, ")");
  }
}

/// The pairs of entries in the two rows of each dof that one list repeats. Their columns have to be the same.
std::vector<DofPlaces::Repeat> twin_entries(const DofPlaces& dofs, const GivenTies& T) {
  std::vector<DofPlaces::Repeat> twins;
  const auto by_column = [&](int place) {
    std::vector<int> entries(T.offsets[place + 1] - T.offsets[place]);
    std::iota(entries.begin(), entries.end(), static_cast<int>(T.offsets[place]));
    std::stable_sort(entries.begin(), entries.end(), [&](int a, int b) { return T.columns[a] < T.columns[b]; });
    return entries;
  };
  for (const auto [earlier, later] : dofs.repeats) {
    const std::vector<int> a = by_column(earlier), b = by_column(later);
    if (!std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](int e, int f) { return T.columns[e] == T.columns[f]; }))
      fail("Constrained", "dof ", dofs.dofs[later], " is listed twice with different ties, as ",
           dofs.name("dofs", earlier), " and ", dofs.name("dofs", later));
    for (std::size_t k = 0; k < a.size(); ++k) twins.push_back({a[k], b[k]});
  }
  return twins;
}

void refuse_chains(const std::vector<int>& tied, const std::vector<int>& masters, Index first_row) {
  for (const int master : masters) {
    if (std::binary_search(tied.begin(), tied.end(), master))
      fail("Constrained", "the ties form a chain: column ", first_row + master,
           " is a master, and is itself tied. Put its own masters in its place");
  }
}

}  // namespace

DofPlaces::DofPlaces(const DofLists& lists, Index rows, bool distributed) {
  for (const auto& list : lists) list_starts.push_back(list_starts.back() + std::ssize(list));
  require_fits<int>("Constrained", "the number of dofs", list_starts.back());
  dofs.reserve(list_starts.back());
  std::vector<bool> is_listed(rows), is_repeated(rows);
  for (const auto& list : lists) {
    for (const Index dof : list) {
      const auto place = static_cast<int>(dofs.size());
      if (dof < 0 || dof >= rows)
        fail("Constrained", name("dofs", place), " is ", dof, ", outside the range [0, ", rows, ")",
             distributed ? "; each rank lists the rows that it owns, counted from its first" : "");
      dofs.push_back(static_cast<int>(dof));
      is_repeated[dof] = is_listed[dof];
      is_listed[dof] = true;
    }
  }
  std::vector<std::pair<int, int>> by_dof;  // only the few that repeat, with their places
  for (int place = 0; place < std::ssize(dofs); ++place) {
    if (is_repeated[dofs[place]]) by_dof.emplace_back(dofs[place], place);
  }
  std::sort(by_dof.begin(), by_dof.end());
  std::vector<bool> is_listed_again(dofs.size());
  for (std::size_t k = 1; k < by_dof.size(); ++k) {
    if (by_dof[k - 1].first != by_dof[k].first) continue;
    const int earlier = by_dof[k - 1].second, later = by_dof[k].second;
    is_listed_again[earlier] = true;
    if (list_of(earlier) == list_of(later)) repeats.push_back({earlier, later});
  }
  for (int place = 0; place < std::ssize(dofs); ++place) {
    if (!is_listed_again[place]) kept.push_back(place);
  }
  for (const Index start : list_starts)
    kept_starts.push_back(std::lower_bound(kept.begin(), kept.end(), start) - kept.begin());
}

std::string DofPlaces::name(const char* array, Index place) const {
  const Index list = list_of(place);
  return join(array, "[", place - list_starts[list], "]", lists() > 1 ? join(" of list ", list) : "");
}

TiePattern::TiePattern(const DofPlaces& dofs, const GivenTies* given, const std::vector<Index>& starts, int rank) {
  const Index first_row = starts[rank], owned = starts[rank + 1] - first_row;
  const auto is_own = [&](Index column) { return column >= first_row && column < first_row + owned; };
  std::vector<TieEntry> entries;
  std::vector<Index> ghosts;
  if (given != nullptr) {
    check_shape_of_ties(*given, std::ssize(dofs.dofs), starts.back());
    twins = twin_entries(dofs, *given);
    for (const int place : dofs.kept) {
      for (Index e = given->offsets[place]; e < given->offsets[place + 1]; ++e) {
        entries.push_back({.row = dofs.dofs[place], .other = 0, .entry = static_cast<int>(e)});
        if (!is_own(given->columns[e])) ghosts.push_back(given->columns[e]);
      }
    }
    std::sort(ghosts.begin(), ghosts.end());
    ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
    require_fits<int>("Constrained", "the number of rows and masters on one rank", owned + std::ssize(ghosts));
    for (TieEntry& e : entries) {
      const Index column = given->columns[e.entry];
      const Index ghost = std::lower_bound(ghosts.begin(), ghosts.end(), column) - ghosts.begin();
      e.other = static_cast<int>(is_own(column) ? column - first_row : owned + ghost);
    }
  }
  for (const Index ghost : ghosts) {
    ghost_owners.push_back(std::upper_bound(starts.begin(), starts.end(), ghost) - starts.begin() - 1);
    ghost_rows.push_back(ghost - starts[ghost_owners.back()]);
  }
  by_tied = grouped_by_row(entries);
  for (TieEntry& e : entries) std::swap(e.row, e.other);
  by_master = grouped_by_row(entries);
  refuse_chains(by_tied.rows, by_master.rows, first_row);
}

void TiePattern::find_lent_rows(const Ranks& ranks, Index first_row) {
  std::vector<Message> requests;
  for (std::size_t k = 0; k < ghost_rows.size(); ++k) {
    if (k == 0 || ghost_owners[k] != ghost_owners[k - 1]) requests.push_back({static_cast<int>(ghost_owners[k]), {}});
    requests.back().words.push_back(ghost_rows[k]);
  }
  for (const Message& request : ranks.exchange(requests)) {
    for (const Index row : request.words) lent.push_back(static_cast<int>(row));
  }
  std::sort(lent.begin(), lent.end());
  lent.erase(std::unique(lent.begin(), lent.end()), lent.end());
  together(&ranks, [&] { refuse_chains(by_tied.rows, lent, first_row); });
}

}  // namespace nonzero::detail
