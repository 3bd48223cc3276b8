#include "trilinos/maps.hpp"

#include <Teuchos_DefaultMpiComm.hpp>
#include <map>
#include <numeric>

namespace nonzero::detail {
namespace {

using GlobalIndices = Teuchos::Array<TpetraMap::global_ordinal_type>;

/// For each of some global indices. The rank is -1 where a map lacks it.
struct OwnersInMap {
  /// Collective.
  OwnersInMap(const TpetraMap& map, const GlobalIndices& wanted) : ranks(wanted.size(), -1), indices(wanted.size()) {
    map.getRemoteIndexList(wanted(), ranks(), indices());
  }

  Teuchos::Array<int> ranks, indices;
};

}  // namespace

MPI_Comm communicator_of(const char* function, const TpetraMap& map) {
  const auto comm = map.getComm();
#ifdef HAVE_TEUCHOS_MPI
  if (const auto* const mpi = dynamic_cast<const Teuchos::MpiComm<int>*>(comm.get())) return *mpi->getRawMpiComm();
#endif
  if (comm->getSize() > 1) fail(function, "A's communicator is a ", comm->description(), ", and no Teuchos::MpiComm");
  return MPI_COMM_SELF;
}

ColumnPlaces place_columns(const RanksOf& ranks, const TpetraMap& columns, const TpetraMap& domain, int same) {
  ColumnPlaces places{same, std::vector<int>(local_size(columns) - same), {}};
  GlobalIndices foreign;
  for (int column = same; column < local_size(columns); ++column) {
    const auto global = columns.getGlobalElement(column);
    if ((places.others[column - same] = domain.getLocalElement(global)) < 0) foreign.push_back(global);
  }
  const OwnersInMap owners(domain, foreign);
  const std::vector<Index> starts = ranks.starts(local_size(domain));
  int k = 0;
  for (int& place : places.others) {
    if (place >= 0) continue;
    if (owners.ranks[k] < 0) {
      place = ColumnPlaces::nowhere;
    } else {
      place = -1 - static_cast<int>(places.ghosts.size());
      places.ghosts.push_back(starts[owners.ranks[k]] + owners.indices[k]);
    }
    ++k;
  }
  return places;
}

SumPattern sum_pattern(const char* function, const Communicator& ranks, const TpetraMap& from, const TpetraMap& to,
                       const char* name) {
  GlobalIndices rows(local_size(from));
  for (int i = 0; i < rows.size(); ++i) rows[i] = from.getGlobalElement(i);
  const OwnersInMap owners(to, rows);
  const Index first = ranks.starts(rows.size())[ranks.rank()];
  std::vector<Message> outgoing;  // pairs of a row there, and a column
  together(&ranks, [&] {
    std::map<int, std::vector<Index>> words;
    for (int i = 0; i < rows.size(); ++i) {
      if (owners.ranks[i] < 0)
        fail(function, "A has a row with the global index ", rows[i], ", which its ", name, " lacks");
      std::vector<Index>& list = words[owners.ranks[i]];
      list.insert(list.end(), {owners.indices[i], first + i});
    }
    for (auto& [rank, list] : words) outgoing.push_back({rank, std::move(list)});
  });

  std::vector<std::pair<Index, Index>> ones;
  for (const auto& [rank, words] : ranks.exchange(outgoing)) {
    for (std::size_t k = 0; k < words.size(); k += 2) ones.emplace_back(words[k], words[k + 1]);
  }
  std::sort(ones.begin(), ones.end());
  SumPattern pattern{std::vector<Index>(local_size(to) + 1), {}};
  for (const auto& [row, column] : ones) {
    ++pattern.offsets[row + 1];
    pattern.columns.push_back(column);
  }
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  return pattern;
}

}  // namespace nonzero::detail
