// The exchange between the entries of a vector that a rank owns and their copies on other ranks, the ghosts. This
// class packs and unpacks. A derived one moves the bytes; mpi/ has the only one.
#pragma once

#include <memory>
#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/columns.hpp>
#include <nonzero/core/detail/numbering.hpp>
#include <nonzero/core/detail/profile.hpp>

namespace nonzero::detail {

/// For one execution space instance, and one exchange at a time. All columns travel in one message a neighbour.
template <class Exec>
class Exchange {
 public:
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  virtual ~Exchange() = default;

  Index ghosts() const { return length(ghost_of_slot_); }
  bool has_neighbours() const { return ghosts() + length(owned_of_slot_) > 0; }

  /// Gives each ghost its owner's value. Entry i is the row `row_of(i)` of `owned`.
  template <class T>
  void begin_update(const Exec& exec, const Columns<const T>& owned, const Numbering& row_of = {}) {
    begin(exec, Towards::ghosts, owned, owned_of_slot_, row_of);
  }
  template <class T>
  void end_update(const Exec& exec, const Columns<T>& ghosts) {
    const int* const ghost = ghost_of_slot_.data();
    const T* const buffer = static_cast<const T*>(incoming_);
    const auto unpack = NONZERO_LAMBDA(Index slot) {
      for (Index k = 0; k < ghosts.count; ++k) ghosts(ghost[slot], k) = buffer[slot * ghosts.count + k];
    };
    end(exec, length(ghost_of_slot_), unpack);
  }

  /// Adds each ghost to its owner's value. The first slot of each entry adds all of them, in the order of the ranks.
  template <class T>
  void begin_add(const Exec& exec, const Columns<const T>& ghosts) {
    begin(exec, Towards::owners, ghosts, ghost_of_slot_);
  }
  template <class T>
  void end_add(const Exec& exec, const Columns<T>& owned) {
    const int *const slots = slots_by_entry_.data(), *const entry = owned_of_slot_.data();
    const T* const buffer = static_cast<const T*>(incoming_);
    const Index count = length(slots_by_entry_);
    const auto unpack = NONZERO_LAMBDA(Index first) {
      const int i = entry[slots[first]];
      if (first > 0 && entry[slots[first - 1]] == i) return;
      for (Index s = first; s < count && entry[slots[s]] == i; ++s) {
        for (Index k = 0; k < owned.count; ++k) owned(i, k) += buffer[slots[s] * owned.count + k];
      }
    };
    end(exec, count, unpack);
  }

  /// Allocates for rows of that size, so that an exchange of them cannot run out of memory on one rank alone.
  virtual void reserve(std::size_t row_bytes) = 0;

  /// Between a begin and its end: lets the messages move, and returns whether all have arrived.
  virtual bool poll() = 0;

  /// One between the same ranks for other vectors, with `owned` entries here. Ghost k is the entry `indices[k]` of the
  /// rank `owners[k]`. Collective.
  virtual std::shared_ptr<Exchange> sibling(const Exec& exec, Index owned, const std::vector<Index>& owners,
                                            const std::vector<Index>& indices) const = 0;

  // The rest are public because nvcc allows device lambdas nowhere else.

  enum class Towards { ghosts, owners };

  template <class T>
  void begin(const Exec& exec, Towards towards, const Columns<const T>& from, const Array<int, Exec>& picks,
             const Numbering& row_of = {}) {
    if (!has_neighbours()) return;
    const ProfiledPhase<Exec> phase(exec, &Profile::packing);
    wait_for(exec);  // the last exchange may still be unpacking
    const Buffers buffers = post_receives(towards, sizeof(T) * from.count);
    incoming_ = buffers.incoming;
    T* const outgoing = static_cast<T*>(buffers.outgoing);
    const int* const pick = picks.data();
    for_each(
        "Nonzero::Halo::pack", exec, length(picks), NONZERO_LAMBDA(Index slot) {
          for (Index k = 0; k < from.count; ++k) outgoing[slot * from.count + k] = from(row_of(pick[slot]), k);
        });
    wait_for(exec);
    send(towards, sizeof(T) * from.count);
  }

  template <class Unpack>
  void end(const Exec& exec, Index count, const Unpack& unpack) {
    {
      const ProfiledPhase<Exec> phase(exec, &Profile::waiting);
      complete();
    }
    const ProfiledPhase<Exec> phase(exec, &Profile::packing);
    for_each("Nonzero::Halo::unpack", exec, count, unpack);
  }

 protected:
  /// A slot is a row of a buffer. Kernels can reach both buffers.
  struct Buffers {
    void *outgoing, *incoming;
  };

  Exchange() = default;

  virtual Buffers post_receives(Towards towards, std::size_t row_bytes) = 0;
  virtual void send(Towards towards, std::size_t row_bytes) = 0;
  virtual void complete() = 0;

  Array<int, Exec> ghost_of_slot_, owned_of_slot_;
  Array<int, Exec> slots_by_entry_;  // those of `owned_of_slot_`, sorted by their entry

 private:
  const void* incoming_ = nullptr;
};

}  // namespace nonzero::detail
