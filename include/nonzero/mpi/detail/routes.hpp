// Who sends what to whom in a halo exchange. Each of its two buffers is in the order of the ranks at the other end.
#pragma once

#include <memory>
#include <nonzero/mpi/detail/communicator.hpp>

namespace nonzero::detail {

struct Routes {
  /// Tells the owner of each ghost `width` of the `words`, and returns the words that this rank was told.
  std::vector<std::int64_t> connect(const std::vector<std::int64_t>& owner_ranks,
                                    const std::vector<std::int64_t>& words, int width);

  /// Checks and connects the ghosts of a Halo.
  void connect_ghosts(const char* function, std::int64_t owned_count, const std::vector<std::int64_t>& owner_ranks,
                      const std::vector<std::int64_t>& owner_indices);

  std::int64_t ghosts() const { return static_cast<std::int64_t>(ghost_of_slot.size()); }

  /// The slots of `owned_of_slot`, by their entry and then by their rank.
  std::vector<int> slots_by_entry() const;

  std::shared_ptr<const Communicator> ranks;
  bool gpu_aware = false;
  std::int64_t owned = 0;
  std::vector<Neighbour> owners = {}, users = {};  // of this rank's ghosts, and of its own entries
  std::vector<int> ghost_of_slot = {}, owned_of_slot = {};
};

/// Of each ghost.
struct GhostOwners {
  std::vector<std::int64_t> ranks, indices;
};

/// Refuses, on all ranks, an id with no owner or with two.
GhostOwners find_owners(const Communicator& ranks, const std::vector<std::int64_t>& owned_ids,
                        const std::vector<std::int64_t>& ghost_ids);

}  // namespace nonzero::detail
