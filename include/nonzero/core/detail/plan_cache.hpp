// What a matrix remembers between products: descriptors, partitions and scratch.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <nonzero/core/detail/device.hpp>
#include <nonzero/core/detail/kokkos_bridge.hpp>
#include <typeindex>
#include <vector>

namespace nonzero::detail {

/// Kokkos::finalize empties every cache, so that a matrix over the user's own memory may outlive it.
class PlanCache {
 public:
  PlanCache();
  ~PlanCache();
  PlanCache(const PlanCache&) = delete;
  PlanCache& operator=(const PlanCache&) = delete;

  /// A plan, locked while this lives, so that two threads cannot interleave their kernels on its scratch.
  template <class Plan>
  struct Held {
    Plan* plan = nullptr;
    std::shared_ptr<void> slot = {};
    std::unique_lock<std::mutex> lock = {};
  };

  /// The plan of that type and variant for `exec`, from `make()` the first time.
  template <class Exec, class Make>
  auto hold(const Exec& exec, int variant, const Make& make) -> Held<decltype(make())> {
    using Plan = decltype(make());
    require_default_gpu(exec);
    const std::shared_ptr<Slot> slot = find({typeid(Plan), typeid(Exec), instance_key(exec), variant});
    std::unique_lock lock(slot->mutex);
    if (!slot->plan) slot->plan = std::make_shared<Plan>(make());
    return {static_cast<Plan*>(slot->plan.get()), slot, std::move(lock)};
  }

  /// Calls `run(plan)` while it is held.
  template <class Exec, class Make, class Run>
  void use(const Exec& exec, int variant, const Make& make, const Run& run) {
    run(*hold(exec, variant, make).plan);
  }

  void clear();

 private:
  struct Key {
    std::type_index plan, space;
    std::uintptr_t instance;
    int variant;
    bool operator==(const Key&) const = default;
  };
  struct Slot {
    explicit Slot(const Key& slot_key) : key(slot_key) {}
    Key key;
    std::mutex mutex;
    std::shared_ptr<void> plan;
  };

  std::shared_ptr<Slot> find(const Key& key);

  std::mutex mutex_;
  std::vector<std::shared_ptr<Slot>> slots_;  // the most recently used last
};

}  // namespace nonzero::detail
