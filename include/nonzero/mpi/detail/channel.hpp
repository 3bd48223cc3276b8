// An Exchange over MPI.
#pragma once

#include <nonzero/core/detail/exchange.hpp>
#include <nonzero/core/detail/plan_cache.hpp>

#include <nonzero/mpi/detail/routes.hpp>

namespace nonzero::detail {

template <class Exec>
class Channel final : public Exchange<Exec> {
  using typename Exchange<Exec>::Buffers;
  using Towards = typename Exchange<Exec>::Towards;

 public:
  Channel(const Exec& exec, const Routes& routes);

  void reserve(std::size_t row_bytes) override;
  bool poll() override { return messages_.test(); }

  std::shared_ptr<Exchange<Exec>> sibling(const Exec& exec, Index owned, const std::vector<Index>& owners,
                                          const std::vector<Index>& indices) const override {
    Routes routes{ranks_, gpu_aware_};
    routes.connect_ghosts("Halo", owned, owners, indices);
    return std::make_shared<Channel>(exec, routes);
  }

 private:
  Buffers post_receives(Towards towards, std::size_t row_bytes) override {
    reserve(row_bytes);
    const bool updating = towards == Towards::ghosts;
    messages_.receive(*ranks_, updating ? owners_ : users_, updating ? of_ghosts_ : of_owned_, row_bytes);
    return updating ? Buffers{of_owned_, of_ghosts_} : Buffers{of_ghosts_, of_owned_};
  }
  void send(Towards towards, std::size_t row_bytes) override {
    const bool updating = towards == Towards::ghosts;
    messages_.send(*ranks_, updating ? users_ : owners_, updating ? of_owned_ : of_ghosts_, row_bytes);
  }
  void complete() override { messages_.wait(); }

  std::shared_ptr<const Communicator> ranks_;
  std::vector<Neighbour> owners_, users_;
  bool gpu_aware_;
  std::size_t row_bytes_ = 0;
  Array<char, Exec> own_memory_;
  Array<char, PinnedDevice> pinned_;
  char *of_ghosts_ = nullptr, *of_owned_ = nullptr;
  Messages messages_;
};

template <class Exec>
Channel<Exec>::Channel(const Exec& exec, const Routes& routes)
    : ranks_(routes.ranks), owners_(routes.owners), users_(routes.users), gpu_aware_(routes.gpu_aware) {
  this->ghost_of_slot_ = uploaded(exec, "Nonzero::Halo::ghosts", routes.ghost_of_slot);
  this->owned_of_slot_ = uploaded(exec, "Nonzero::Halo::shared", routes.owned_of_slot);
  this->slots_by_entry_ = uploaded(exec, "Nonzero::Halo::slots", routes.slots_by_entry());
}

// Kernels write to pinned host memory and read from it directly, which saves enqueueing a copy.
template <class Exec>
void Channel<Exec>::reserve(std::size_t row_bytes) {
  if (row_bytes <= row_bytes_) return;
  const Index first_part = aligned_length(this->ghosts() * Index(row_bytes));
  const Index bytes = first_part + length(this->owned_of_slot_) * Index(row_bytes);
  if (on_host<Exec> || gpu_aware_) {
    of_ghosts_ = (own_memory_ = allocate<char, Exec>("Nonzero::Halo::buffers", bytes)).data();
  } else {
    of_ghosts_ = (pinned_ = allocate<char, PinnedDevice>("Nonzero::Halo::pinned", bytes)).data();
  }
  of_owned_ = of_ghosts_ + first_part;
  row_bytes_ = row_bytes;
}

#define NONZERO_INSTANTIATE(Exec) extern template class Channel<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)
#undef NONZERO_INSTANTIATE

/// Routes, with a channel over them for each instance.
struct Channels : Routes {
  template <class Exec>
  std::shared_ptr<Exchange<Exec>> on(const Exec& exec) const {
    RanksListener::announce(ranks);
    return *channels.hold(exec, 0, [&] { return std::make_shared<Channel<Exec>>(exec, *this); }).plan;
  }

  mutable PlanCache channels;
};

}  // namespace nonzero::detail
