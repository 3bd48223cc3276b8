// Everything that differs between Kokkos 3.4, 4 and 5.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace nonzero::detail {

/// An enum in Kokkos 3, an integral constant later.
template <class View>
inline constexpr int rank_of = static_cast<int>(View::rank);

/// Tells live instances of one execution space apart without keeping them, and so their streams, alive.
template <class Exec>
std::uintptr_t instance_key([[maybe_unused]] const Exec& exec) {
  if constexpr (requires { exec.impl_internal_space_instance(); }) {
    return reinterpret_cast<std::uintptr_t>(exec.impl_internal_space_instance());
  } else {
    return 0;  // the host spaces of Kokkos 3 have one instance
  }
}

}  // namespace nonzero::detail
