// What the library asks of the Kokkos Views and the raw memory that it is given.
#pragma once

#include <limits>
#include <nonzero/core/detail/footprint.hpp>
#include <nonzero/core/detail/kokkos_bridge.hpp>
#include <nonzero/core/detail/parallel.hpp>
#include <nonzero/core/error.hpp>

namespace nonzero::detail {

template <class T>
concept AnyView = Kokkos::is_view<T>::value;

template <class View>
using value_t = typename View::non_const_value_type;

template <class T, class... Views>
inline constexpr bool holds_only = (std::is_same_v<value_t<Views>, T> && ...);

template <class Space>
using device_t = Kokkos::Device<typename Space::execution_space, typename Space::memory_space>;

/// The Space to deduce from a View or a matrix: its execution space, unless its memory is not that space's own.
template <class Holder, class Exec = typename Holder::execution_space>
using space_of_t = std::conditional_t<std::is_same_v<typename Holder::memory_space, typename Exec::memory_space>, Exec,
                                      Kokkos::Device<Exec, typename Holder::memory_space>>;

template <class T, class Space>
using Array = Kokkos::View<T*, device_t<Space>>;

template <class Exec, class MemorySpace>
inline constexpr bool can_reach = Kokkos::SpaceAccessibility<Exec, MemorySpace>::accessible;

/// Stops the compilation unless kernels on `Exec` can read each View or matrix.
template <class Exec, class... Holders>
constexpr void require_reachable() {
  static_assert((can_reach<Exec, typename Holders::memory_space> && ...),
                "nonzero: the execution space cannot reach an argument's memory. Move a matrix with "
                "nonzero::copy_to, and a View with Kokkos::deep_copy.");
}

template <class View>
Index length(const View& view) {
  return static_cast<Index>(view.extent(0));
}

template <class T>
inline constexpr Index largest_index = sizeof(T) == 8 ? std::numeric_limits<Index>::max()
                                                      : static_cast<Index>(std::numeric_limits<T>::max());

/// Refuses a count that is negative or that `T` cannot hold.
template <class T>
void require_fits(const char* function, const char* what, Index count) {
  if (count < 0) fail(function, what, " is negative (", count, ")");
  if (count > largest_index<T>) {
    fail(function, what, " is ", count, ", but its ", 8 * sizeof(T), "-bit index type holds at most ", largest_index<T>,
         "; use std::int64_t");
  }
}

/// The user's raw memory as a View.
template <class Space, class T>
Array<T, Space> wrap(const char* function, const char* name, T* pointer, Index count) {
  constexpr bool host = on_host<typename Space::execution_space>;
  if (count < 0) fail(function, "the length of ", name, " is negative (", count, ")");
  if (count > 0 && pointer == nullptr) fail(function, name, " is null");
  if (count > 0 && !DeviceTraits<typename Space::execution_space>::can_read(pointer)) {
    fail(function, name, " points to ", host ? "device" : "host", " memory, which ", Space::execution_space::name(),
         " cannot reach");
  }
  return Array<T, Space>(pointer, count);
}

/// A View of rank 1 is its own column 0.
template <class View>
auto column_of(const View& view, [[maybe_unused]] std::size_t k) {
  if constexpr (rank_of<View> == 1) {
    return view;
  } else {
    return Kokkos::subview(view, Kokkos::ALL(), k);
  }
}

template <class View>
Footprint footprint(const View& view) {
  constexpr std::size_t size = sizeof(value_t<View>);
  Footprint result{view.data(), size, view.extent(0), size * view.stride(0), 1, 0};
  if constexpr (rank_of<View> == 2) {
    result.columns = view.extent(1);
    result.column_step = size * view.stride(1);
  }
  return result;
}

}  // namespace nonzero::detail
