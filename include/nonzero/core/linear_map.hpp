// The interface through which the compiled parts of the library apply each other.
#pragma once

namespace nonzero::detail {

template <class Scalar, class Exec>
class LinearMap {
 public:
  LinearMap() = default;
  LinearMap(const LinearMap&) = delete;
  LinearMap& operator=(const LinearMap&) = delete;
  virtual ~LinearMap() = default;

  /// Enqueues y = alpha A x + beta y on contiguous vectors. beta == 0 never reads y.
  virtual void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const = 0;
};

}  // namespace nonzero::detail
