// Halo: the exchange between the entries of a vector that a rank owns and their copies on other ranks, the ghosts.
#pragma once

#include <nonzero/core/detail/host_list.hpp>
#include <nonzero/formats/matrix_base.hpp>
#include <nonzero/mpi/detail/channel.hpp>

namespace nonzero {

enum class DeviceBuffers {
  guess,   ///< direct if MPI is sure to take device memory
  direct,  ///< MPI gets device memory
  staged   ///< through pinned host memory
};

struct HaloOptions {
  /// What MPI gets. `direct`: device memory. `staged`: pinned host memory. `guess`: the first if MPI is GPU-aware.
  DeviceBuffers device_buffers = DeviceBuffers::guess;
};

namespace detail {

inline bool is_direct(DeviceBuffers buffers) {
  return buffers == DeviceBuffers::guess ? mpi_is_gpu_aware(device_memory_is_pooled) : buffers == DeviceBuffers::direct;
}

}  // namespace detail

/// Works on Views of numbers of rank 1 or 2, in any space, whose rows are the owned entries and then the ghosts. All
/// ranks make the same calls in the same order, with as many columns. Copies share one state.
class Halo {
  using Index = detail::Index;

 public:
  Halo() = default;

  /// Ghost k is the entry `ghost_owner_indices[k]` of the rank `ghost_owner_ranks[k]`.
  template <class Ranks = std::vector<int>, class Indices = std::vector<int>>
  Halo(MPI_Comm comm, Index owned_count, const Ranks& ghost_owner_ranks, const Indices& ghost_owner_indices,
       const HaloOptions& options = {})
      : state_(std::make_shared<State>()) {
    state_->ranks = std::make_shared<detail::Communicator>("Halo", comm);
    state_->gpu_aware = detail::is_direct(options.device_buffers);
    state_->owner_ranks = detail::host_list(ghost_owner_ranks);
    state_->owner_indices = detail::host_list(ghost_owner_indices);
    state_->connect_ghosts("Halo", owned_count, state_->owner_ranks, state_->owner_indices);
  }

  /// This rank's entries have the `owned_ids`, in that order, and its ghosts the `ghost_ids`. An id is any 64-bit
  /// integer, and has one owner.
  template <class Owned = std::vector<std::int64_t>, class Ghosts = std::vector<std::int64_t>>
  static Halo from_global_ids(MPI_Comm comm, const Owned& owned_ids, const Ghosts& ghost_ids,
                              const HaloOptions& options = {}) {
    const std::vector<Index> owned = detail::host_list(owned_ids);
    const detail::GhostOwners owners =
        detail::find_owners({"Halo::from_global_ids", comm}, owned, detail::host_list(ghost_ids));
    return {comm, std::ssize(owned), owners.ranks, owners.indices, options};
  }

  Index owned_count() const { return state_ ? state_->owned : 0; }
  Index ghost_count() const { return state_ ? state_->ghosts() : 0; }

  /// Gives each ghost its owner's value. Between the two halves, v may be used but for its ghosts.
  template <class Exec, detail::AnyView View>
  void begin_update_ghosts(const Exec& exec, const View& v) const {
    step("Halo::update_ghosts", exec, v, Phase::idle, Phase::updating,
         [&](auto& channel, auto all) { channel.begin_update(exec, all.as_const().rows_from(0, owned_count())); });
  }
  template <class Exec, detail::AnyView View>
  void end_update_ghosts(const Exec& exec, const View& v) const {
    step("Halo::end_update_ghosts", exec, v, Phase::updating, Phase::idle,
         [&](auto& channel, auto all) { channel.end_update(exec, all.rows_from(owned_count(), ghost_count())); });
  }
  template <class Exec, detail::AnyView View>
  void update_ghosts(const Exec& exec, const View& v) const {
    begin_update_ghosts(exec, v);
    end_update_ghosts(exec, v);
  }

  /// Adds each ghost to its owner's value, and leaves the ghosts as they are. Between the halves, v may be used.
  template <class Exec, detail::AnyView View>
  void begin_add_to_owners(const Exec& exec, const View& v) const {
    step("Halo::add_to_owners", exec, v, Phase::idle, Phase::adding, [&](auto& channel, auto all) {
      channel.begin_add(exec, all.as_const().rows_from(owned_count(), ghost_count()));
    });
  }
  template <class Exec, detail::AnyView View>
  void end_add_to_owners(const Exec& exec, const View& v) const {
    step("Halo::end_add_to_owners", exec, v, Phase::adding, Phase::idle,
         [&](auto& channel, auto all) { channel.end_add(exec, all.rows_from(0, owned_count())); });
  }
  template <class Exec, detail::AnyView View>
  void add_to_owners(const Exec& exec, const View& v) const {
    begin_add_to_owners(exec, v);
    end_add_to_owners(exec, v);
  }

  // The same on the default instance.
  template <detail::AnyView View>
  void begin_update_ghosts(const View& v) const {
    begin_update_ghosts(typename View::execution_space(), v);
  }
  template <detail::AnyView View>
  void end_update_ghosts(const View& v) const {
    end_update_ghosts(typename View::execution_space(), v);
  }
  template <detail::AnyView View>
  void update_ghosts(const View& v) const {
    update_ghosts(typename View::execution_space(), v);
  }
  template <detail::AnyView View>
  void begin_add_to_owners(const View& v) const {
    begin_add_to_owners(typename View::execution_space(), v);
  }
  template <detail::AnyView View>
  void end_add_to_owners(const View& v) const {
    end_add_to_owners(typename View::execution_space(), v);
  }
  template <detail::AnyView View>
  void add_to_owners(const View& v) const {
    add_to_owners(typename View::execution_space(), v);
  }

 private:
  enum class Phase { idle, updating, adding };

 public:
  /// For DistributedMatrix.
  struct State : detail::Channels {
    std::vector<Index> owner_ranks, owner_indices;
    Phase phase = Phase::idle;
    const void *vector = nullptr, *channel = nullptr;  // of the exchange under way
    Index columns = 0;
  };
  friend State& state_of(const Halo& halo, const char* function) {
    if (!halo.state_) detail::fail(function, "the Halo is default-constructed");
    return *halo.state_;
  }

 private:
  template <class Exec, class View, class Run>
  void step(const char* function, const Exec& exec, const View& v, Phase from, Phase to, const Run& run) const {
    using T = typename View::value_type;
    static_assert((detail::rank_of<View> == 1 || detail::rank_of<View> == 2) && !std::is_const_v<T>,
                  "nonzero: v is a View of rank 1 or 2 that can be written");
    detail::require_reachable<Exec, View>();
    State& s = state_of(*this, function);
    detail::require_length(function, "v", detail::length(v), s.owned + s.ghosts(), "the owned entries and the ghosts");
    const auto channel = s.on(exec);
    const auto all = detail::as_columns(v);
    if (from == Phase::idle && s.phase != from) detail::fail(function, "another exchange has begun and not ended");
    if (s.phase != from ||
        (from != Phase::idle && (s.vector != v.data() || s.columns != all.count || s.channel != channel.get())))
      detail::fail(function, "no such exchange has begun for this vector and instance");
    run(*channel, all);
    std::tie(s.phase, s.vector, s.columns, s.channel) = std::tuple(to, v.data(), all.count, channel.get());
  }

  std::shared_ptr<State> state_;
};

}  // namespace nonzero
