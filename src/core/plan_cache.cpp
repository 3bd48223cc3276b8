#include <algorithm>
#include <nonzero/core/detail/parallel.hpp>
#include <nonzero/core/detail/plan_cache.hpp>
#include <unordered_set>
#include <utility>

namespace nonzero::detail {
namespace {

/// Bounds the memory of a program that makes a new instance for every product.
constexpr std::size_t most_plans = 64;

struct Registry {
  std::recursive_mutex mutex;  // a plan may hold a matrix, whose cache then leaves the registry
  std::unordered_set<PlanCache*> caches;
  bool hooked = false;
};

/// Never destroyed, because a matrix with static storage may be destroyed after any other object.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

void clear_every_cache() {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  for (PlanCache* cache : std::vector(all.caches.begin(), all.caches.end())) {
    if (all.caches.contains(cache)) cache->clear();
  }
}

}  // namespace

PlanCache::PlanCache() {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  if (!std::exchange(all.hooked, true)) Kokkos::push_finalize_hook(clear_every_cache);
  all.caches.insert(this);
}

PlanCache::~PlanCache() {
  const std::lock_guard lock(registry().mutex);
  registry().caches.erase(this);
}

void PlanCache::clear() {
  const std::lock_guard lock(mutex_);
  slots_.clear();
}

std::shared_ptr<PlanCache::Slot> PlanCache::find(const Key& key) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(slots_.begin(), slots_.end(), [&](const auto& slot) { return slot->key == key; });
  if (found != slots_.end()) {
    std::rotate(found, found + 1, slots_.end());
    return slots_.back();
  }
  if (slots_.size() == most_plans) {
    wait_for_all();  // kernels may still be using its scratch
    slots_.erase(slots_.begin());
  }
  return slots_.emplace_back(std::make_shared<Slot>(key));
}

}  // namespace nonzero::detail
