// The buffers and kernels of a halo exchange, for one element type and one execution space instance.
#pragma once

#include <nonzero/core/detail/plan_cache.hpp>
#include <nonzero/core/vectors.hpp>
#include <nonzero/formats/detail/sum_map.hpp>
#include <nonzero/mpi/detail/routes.hpp>

namespace nonzero::detail {

/// Runs `work`, and adds its time to a phase if the profile is on.
template <class Exec, class Work>
void profiled(const Exec& exec, double Profile::*phase, const Work& work) {
  if (!profile().on) return work();
  exec.fence();
  const Kokkos::Timer timer;
  work();
  exec.fence();
  profile().*phase += timer.seconds();
}

template <class T, class Exec>
class Channel {
 public:
  Channel(const Exec& exec, const Routes& routes)
      : routes_(routes),
        ghost_of_slot_(uploaded(exec, "Nonzero::Halo::ghosts", routes.ghost_of_slot)),
        owned_of_slot_(uploaded(exec, "Nonzero::Halo::shared", routes.owned_of_slot)) {
    // Kernels write to pinned host memory and read from it directly, which saves enqueueing a copy.
    const Index count = length(ghost_of_slot_) + length(owned_of_slot_);
    if (on_host<Exec> || routes.gpu_aware) {
      of_ghosts_ = (own_memory_ = allocate<T, Exec>("Nonzero::Halo::buffers", count)).data();
    } else {
      of_ghosts_ = (pinned_ = allocate<T, PinnedDevice>("Nonzero::Halo::pinned", count)).data();
    }
    of_owned_ = of_ghosts_ + length(ghost_of_slot_);
    const Index slots = length(owned_of_slot_);
    slots_by_entry_ =
        group_by<int, Exec>(exec, slots, slots > 0 ? routes.owned : 0, ElementOf<int>{owned_of_slot_.data()}).items;
  }

  void begin_update(const Exec& exec, const Strided<const T>& owned) {
    begin(exec, owned, owned_of_slot_, of_owned_, routes_.users, of_ghosts_, routes_.owners);
  }

  void end_update(const Exec& exec, const Strided<T>& ghosts) {
    const int* const ghost = ghost_of_slot_.data();
    const T* const buffer = of_ghosts_;
    const auto unpack = NONZERO_LAMBDA(Index slot) { ghosts[ghost[slot]] = buffer[slot]; };
    end(exec, length(ghost_of_slot_), unpack);
  }

  void begin_add(const Exec& exec, const Strided<const T>& ghosts) {
    begin(exec, ghosts, ghost_of_slot_, of_ghosts_, routes_.owners, of_owned_, routes_.users);
  }

  /// The first slot of each entry adds all of them, in the order of the ranks.
  void end_add(const Exec& exec, const Strided<T>& owned) {
    const int *const slots = slots_by_entry_.data(), *const entry = owned_of_slot_.data();
    const T* const buffer = of_owned_;
    const Index count = length(slots_by_entry_);
    const auto unpack = NONZERO_LAMBDA(Index first) {
      const int i = entry[slots[first]];
      if (first > 0 && entry[slots[first - 1]] == i) return;
      for (Index k = first; k < count && entry[slots[k]] == i; ++k) owned[i] += buffer[slots[k]];
    };
    end(exec, count, unpack);
  }

  // These two are public because nvcc allows device lambdas nowhere else.

  void begin(const Exec& exec, const Strided<const T>& from, const Array<int, Exec>& picks, T* outgoing,
             const std::vector<Neighbour>& receivers, T* incoming, const std::vector<Neighbour>& senders) {
    if (receivers.empty() && senders.empty()) return;
    const int* const pick = picks.data();
    const auto pack = NONZERO_LAMBDA(Index slot) { outgoing[slot] = from[pick[slot]]; };
    profiled(exec, &Profile::packing, [&] {
      exec.fence();  // the last exchange may still be unpacking
      messages_.receive(*routes_.ranks, senders, incoming, sizeof(T));
      for_each("Nonzero::Halo::pack", exec, length(picks), pack);
      exec.fence();
      messages_.send(*routes_.ranks, receivers, outgoing, sizeof(T));
    });
  }

  template <class Unpack>
  void end(const Exec& exec, Index count, const Unpack& unpack) {
    profiled(exec, &Profile::waiting, [&] { messages_.wait(); });
    profiled(exec, &Profile::packing, [&] { for_each("Nonzero::Halo::unpack", exec, count, unpack); });
  }

 private:
  const Routes& routes_;
  Array<int, Exec> ghost_of_slot_, owned_of_slot_, slots_by_entry_;
  Array<T, Exec> own_memory_;
  Array<T, PinnedDevice> pinned_;
  T *of_ghosts_, *of_owned_;
  Messages messages_;
};

/// Routes, with their channels.
struct Exchange : Routes {
  template <class T, class Exec, class Run>
  void use(const Exec& exec, const Run& run) const {
    channels.use(
        exec, 0, [&] { return Channel<T, Exec>(exec, *this); }, run);
  }

  mutable PlanCache channels;
};

}  // namespace nonzero::detail
