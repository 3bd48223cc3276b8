// Finding who owns a global id. Each id has a home rank, chosen by a hash, which its owner tells and its users ask. So
// no rank holds more than its share of them.
#include <algorithm>
#include <map>
#include <nonzero/mpi/detail/routes.hpp>
#include <unordered_map>

namespace nonzero::detail {
namespace {

using Index = std::int64_t;
constexpr const char* halo_name = "Halo::from_global_ids";

/// Each id, followed by its place in the list, to its home.
std::vector<Message> to_homes(const std::vector<Index>& ids, int ranks) {
  std::map<int, std::vector<Index>> words;
  for (Index k = 0; k < std::ssize(ids); ++k) {
    std::vector<Index>& list = words[static_cast<int>((std::uint64_t(ids[k]) * 0x9e3779b97f4a7c15 >> 32) % ranks)];
    list.insert(list.end(), {ids[k], k});
  }
  std::vector<Message> messages;
  messages.reserve(words.size());
  for (auto& [rank, list] : words) messages.push_back({rank, std::move(list)});
  return messages;
}

}  // namespace

GhostOwners find_owners(const Communicator& ranks, const std::vector<Index>& owned_ids,
                        const std::vector<Index>& ghost_ids) {
  const std::vector<Message> claims = ranks.exchange(to_homes(owned_ids, ranks.size()));
  const std::vector<Message> questions = ranks.exchange(to_homes(ghost_ids, ranks.size()));
  std::vector<Message> answers;  // a ghost's place, its owner, and its index there
  together(&ranks, [&] {
    std::unordered_map<Index, std::pair<int, Index>> owners;
    for (const auto& [rank, words] : claims) {
      for (std::size_t k = 0; k < words.size(); k += 2) {
        if (const auto [known, is_new] = owners.try_emplace(words[k], rank, words[k + 1]); !is_new)
          fail(halo_name, "the id ", words[k], " is in the owned_ids of rank ", known->second.first,
               ", and again in those of rank ", rank);
      }
    }
    for (const auto& [rank, words] : questions) {
      std::vector<Index>& answer = answers.emplace_back(Message{rank, {}}).words;
      for (std::size_t k = 0; k < words.size(); k += 2) {
        const auto found = owners.find(words[k]);
        if (found == owners.end())
          fail(halo_name, "ghost_ids[", words[k + 1], "] of rank ", rank, " is ", words[k], ", which no rank owns");
        answer.insert(answer.end(), {words[k + 1], found->second.first, found->second.second});
      }
    }
  });
  GhostOwners result{std::vector<Index>(ghost_ids.size()), std::vector<Index>(ghost_ids.size())};
  for (const auto& [rank, words] : ranks.exchange(answers)) {
    for (std::size_t k = 0; k < words.size(); k += 3) {
      result.ranks[words[k]] = words[k + 1];
      result.indices[words[k]] = words[k + 2];
    }
  }
  return result;
}

}  // namespace nonzero::detail
