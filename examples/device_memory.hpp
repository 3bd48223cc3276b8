// on_device stands for the application's own cudaMalloc and cudaMemcpy.
#pragma once

#include <Kokkos_Core.hpp>
#include <vector>

template <class T>
T* on_device(const std::vector<T>& list) {
  auto* const pointer = static_cast<T*>(Kokkos::kokkos_malloc(list.size() * sizeof(T)));
  Kokkos::deep_copy(Kokkos::View<T*>(pointer, list.size()),
                    Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  return pointer;
}
