// The interface through which the compiled parts of the library apply each other.
#pragma once

#include <nonzero/core/detail/plan_cache.hpp>
#include <nonzero/core/detail/views.hpp>

namespace nonzero::detail {

/// On a device, a product that also sums gives one partial sum for this many rows.
inline constexpr int rows_per_partial_sum = 32;

template <class Scalar, class Exec>
class LinearMap {
 public:
  /// Node i of `map` is the caller's node `old_of_new[i]`. A node has `block` rows.
  struct Reordering {
    const LinearMap* map = nullptr;
    const int* old_of_new = nullptr;
    int block = 1;
  };

  LinearMap() = default;
  LinearMap(const LinearMap&) = delete;
  LinearMap& operator=(const LinearMap&) = delete;
  virtual ~LinearMap() = default;

  /// Enqueues y = alpha A x + beta y on contiguous vectors. beta == 0 never reads y.
  virtual void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const = 0;

  // The rest are offers, with which a solver saves passes over its vectors.

  /// Enqueues y = A x, and returns how many partial sums of x . y it writes, or 0 if it cannot.
  virtual Index apply_with_dot(const Exec& exec, const Scalar* x, Scalar* y, double* /*partial_sums*/) const {
    apply(exec, Scalar(1), x, Scalar(0), y);
    return 0;
  }
  /// The same map in a numbering in which it is faster.
  virtual Reordering reordering() const { return {}; }
  /// The entries of a map that is diagonal.
  virtual const Scalar* diagonal() const { return nullptr; }
  virtual bool is_identity() const { return false; }
};

/// Room for the partial sums of `apply_with_dot`.
template <class Exec>
Index most_partial_sums(const Exec& exec, Index rows) {
  return on_host<Exec> ? Index(exec.concurrency()) : divide_up(rows, rows_per_partial_sum);
}

/// Calls `run(x, y)` with two vectors that `plans` keeps for `exec`.
template <class Scalar, class Exec, class Run>
void with_scratch_vectors(const Exec& exec, PlanCache& plans, Index x_length, Index y_length, const Run& run) {
  const auto make = [&] {
    return std::pair(allocate<Scalar, Exec>("Nonzero::scratch::x", x_length),
                     allocate<Scalar, Exec>("Nonzero::scratch::y", y_length));
  };
  plans.use(exec, 0, make, [&](const auto& vectors) { run(vectors.first.data(), vectors.second.data()); });
}

}  // namespace nonzero::detail
