// Room that a product needs for a moment.
#pragma once

#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/plan_cache.hpp>

namespace nonzero::detail {

/// No other thread enqueues work on `data` while this lives.
template <class T, class Exec>
struct Lease {
  T* data = nullptr;
  PlanCache::Held<Array<T, Exec>> held = {};
};

/// `plans` keeps a vector for each type and instance. It grows to the longest that was asked for, so a repeated product
/// does not allocate. It is not initialized, and a length of 0 gives a null pointer.
template <class T, class Exec>
Lease<T, Exec> lease_scratch(const Exec& exec, PlanCache& plans, Index count) {
  if (count == 0) return {};
  auto held = plans.hold(exec, 0, [] { return Array<T, Exec>(); });
  Array<T, Exec>& array = *held.plan;
  if (length(array) < count) {
    if (length(array) > 0) wait_for(exec);
    array = {};
    array = allocate<T, Exec>("Nonzero::scratch", count);
  }
  return {array.data(), std::move(held)};
}

/// The same, with a cache of its own.
template <class T, class Exec>
class ScratchVector {
 public:
  Lease<T, Exec> lease(const Exec& exec, Index count) const { return lease_scratch<T>(exec, plans_, count); }
  void release() { plans_.clear(); }

 private:
  mutable PlanCache plans_;
};

}  // namespace nonzero::detail
