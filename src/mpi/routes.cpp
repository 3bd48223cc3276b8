#include <algorithm>
#include <climits>
#include <nonzero/mpi/detail/routes.hpp>
#include <numeric>

namespace nonzero::detail {

std::vector<std::int64_t> Routes::connect(const std::vector<std::int64_t>& owner_ranks,
                                          const std::vector<std::int64_t>& words, int width) {
  ghost_of_slot.resize(owner_ranks.size());
  std::iota(ghost_of_slot.begin(), ghost_of_slot.end(), 0);
  std::stable_sort(ghost_of_slot.begin(), ghost_of_slot.end(),
                   [&](int a, int b) { return owner_ranks[a] < owner_ranks[b]; });
  std::vector<Message> requests;
  for (std::int64_t slot = 0; slot < ghosts(); ++slot) {
    const std::int64_t ghost = ghost_of_slot[slot];
    if (const auto rank = static_cast<int>(owner_ranks[ghost]); owners.empty() || owners.back().rank != rank) {
      owners.push_back({rank, slot, 0});
      requests.push_back({rank, {}});
    }
    ++owners.back().count;
    std::copy_n(words.begin() + ghost * width, width, std::back_inserter(requests.back().words));
  }
  std::vector<std::int64_t> told;
  for (const Message& request : ranks->exchange(requests)) {
    users.push_back({request.rank, std::ssize(told) / width, std::ssize(request.words) / width});
    told.insert(told.end(), request.words.begin(), request.words.end());
  }
  return told;
}

void Routes::connect_ghosts(const char* function, std::int64_t owned_count,
                            const std::vector<std::int64_t>& owner_ranks,
                            const std::vector<std::int64_t>& owner_indices) {
  together(ranks.get(), [&] {
    if (owned_count < 0 || owned_count > INT_MAX - std::ssize(owner_ranks))
      fail(function, "owned_count is ", owned_count, ", but with the ghosts it must be from 0 to ", INT_MAX);
    if (owner_ranks.size() != owner_indices.size())
      fail(function, "there are ", owner_ranks.size(), " ghost_owner_ranks, but ", owner_indices.size(),
           " ghost_owner_indices");
    for (std::size_t k = 0; k < owner_ranks.size(); ++k) {
      if (owner_ranks[k] < 0 || owner_ranks[k] >= ranks->size())
        fail(function, "ghost_owner_ranks[", k, "] is ", owner_ranks[k], ", but there are ", ranks->size(), " ranks");
    }
  });
  owned = owned_count;
  const std::vector<std::int64_t> wanted = connect(owner_ranks, owner_indices, 1);
  together(ranks.get(), [&] {
    for (const Neighbour& user : users) {
      for (std::int64_t k = user.first; k < user.first + user.count; ++k) {
        if (wanted[k] < 0 || wanted[k] >= owned) {
          fail(function, "ghost_owner_indices of rank ", user.rank, " has ", wanted[k], ", but rank ", ranks->rank(),
               " owns ", owned, " entries");
        }
      }
    }
  });
  owned_of_slot.assign(wanted.begin(), wanted.end());
}

std::vector<int> Routes::slots_by_entry() const {
  std::vector<int> slots(owned_of_slot.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::stable_sort(slots.begin(), slots.end(), [&](int a, int b) { return owned_of_slot[a] < owned_of_slot[b]; });
  return slots;
}

}  // namespace nonzero::detail
