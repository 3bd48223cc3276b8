// Adding to elements that other threads may add to, as transposed products do.
#pragma once

#include <nonzero/core/detail/device.hpp>
#include <nonzero/core/detail/scalar.hpp>

namespace nonzero::detail {

/// A CPU's single thread is spared the atomic operation.
struct Scatter {
  template <class Exec>
  explicit Scatter(const Exec& exec) : is_alone(on_host<Exec> && DeviceTraits<Exec>::threads(exec) == 1) {}

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add(T& target, const T& value) const {
    if (is_alone) {
      target += value;
    } else {
      add_atomically(target, value);
    }
  }

  bool is_alone;
};

}  // namespace nonzero::detail
