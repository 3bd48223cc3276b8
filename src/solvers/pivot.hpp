// What a method divides by, if that may vanish.
#pragma once

#include <nonzero/core/detail/sums.hpp>

#include "solvers/progress.hpp"

namespace nonzero::detail {

/// A dot product that knows whether cancellation has left only rounding errors.
template <class Scalar>
struct Pivot {
  Dot<Scalar> dot;
  double size = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(const Scalar& x, const Scalar& y) {
    dot.add(x, y);
    size += static_cast<double>(magnitude(x)) * magnitude(y);
  }

  KOKKOS_FUNCTION bool is_sound(Progress& progress) const {
    return progress.require(is_finite(size), Stop::not_finite) &&
           progress.require(magnitude(dot.value()) > epsilon<double> * size, Stop::breakdown);
  }
};

}  // namespace nonzero::detail
