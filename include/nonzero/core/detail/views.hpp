// Allocating, copying and checking Kokkos Views.
#pragma once

#include <limits>
#include <nonzero/core/detail/kokkos_bridge.hpp>
#include <nonzero/core/detail/memory.hpp>
#include <nonzero/core/detail/parallel.hpp>
#include <nonzero/core/error.hpp>
#include <string>
#include <vector>

namespace nonzero::detail {

template <class T>
concept AnyView = Kokkos::is_view<T>::value;

template <class View>
using value_t = typename View::non_const_value_type;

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

/// `count` elements, not initialized.
template <class T, class Space>
Array<T, Space> allocate(const char* label, Index count) {
  const auto refuse = [&](const char* cause) {
    throw Failure(Cause::memory, join("nonzero: out of memory for ", label, " (", count, " elements of ", sizeof(T),
                                      " bytes): ", cause));
  };
  if (count < 0 || count > largest_index<Index> / static_cast<Index>(sizeof(T))) refuse("beyond any address space");
  Array<T, Space> array;
  try {
    array = Array<T, Space>(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), count);
  } catch (const std::exception& cause) {
    refuse(cause.what());
  }
  if constexpr (std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>)
    ask_for_huge_pages(array.data(), count * sizeof(T));
  return array;
}

template <class Exec, class T>
void fill(const Exec& exec, T* data, Index count, const std::type_identity_t<T>& value) {
  for_each(
      "Nonzero::fill", exec, count, NONZERO_LAMBDA(Index i) { data[i] = value; });
}

template <class T, class Space, class Exec>
Array<T, Space> filled(const Exec& exec, const char* label, Index count, const std::type_identity_t<T>& value = T()) {
  const auto array = allocate<T, Space>(label, count);
  fill(exec, array.data(), count, value);
  return array;
}

/// A contiguous copy, converted to `T`, of a rank-1 View that `exec` can reach.
template <class T, class Space, class Exec, class View>
Array<T, Space> converted(const Exec& exec, const char* label, const View& source) {
  const auto array = allocate<T, Space>(label, length(source));
  T* const to = array.data();
  const auto* const from = source.data();
  const auto stride = static_cast<Index>(source.stride(0));
  for_each(
      "Nonzero::convert", exec, length(source), NONZERO_LAMBDA(Index i) { to[i] = static_cast<T>(from[i * stride]); });
  return array;
}

/// As `converted`, but the same memory if a contiguous View holds `T` already.
template <class T, class Space, class Exec, class View>
Array<T, Space> shared_or_converted(const Exec& exec, const char* label, const View& source) {
  if constexpr (!std::is_same_v<value_t<View>, std::remove_const_t<T>>) {
    return converted<std::remove_const_t<T>, Space>(exec, label, source);
  } else if constexpr (std::is_same_v<typename View::memory_space, typename Space::memory_space>) {
    return source;
  } else {
    return Array<T, Space>(source.data(), source.size());
  }
}

/// A copy in `Space` of a contiguous View from any space, enqueued on `exec`.
template <class Space, class Exec, class View>
Array<value_t<View>, Space> copied(const Exec& exec, const char* label, const View& source) {
  const auto array = allocate<value_t<View>, Space>(label, length(source));
  Kokkos::deep_copy(exec, array, source);
  return array;
}

/// Waits for `exec`.
template <class Exec, class T>
Array<T, Exec> uploaded(const Exec& exec, const char* label, const std::vector<T>& list) {
  const auto array = copied<Exec>(exec, label, Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  exec.fence();
  return array;
}

/// Of a contiguous View. Waits for `exec`.
template <class Exec, class View>
std::vector<value_t<View>> downloaded(const Exec& exec, const View& view) {
  std::vector<value_t<View>> list(view.size());
  Kokkos::deep_copy(exec, Kokkos::View<value_t<View>*, Kokkos::HostSpace>(list.data(), list.size()), view);
  exec.fence();
  return list;
}

/// Copies a rank-1 View of any space and stride to `to`, which is in `Memory`. Waits for `exec`.
template <class Exec, class T, class Memory, class View>
void copy_across(const Exec& exec, T* to, Memory /*space*/, const View& source) {
  static_assert(rank_of<View> == 1 && std::is_same_v<value_t<View>, T>,
                "nonzero: a View is not of rank 1, or its element type differs from the matrix's Scalar or Ordinal");
  using From = typename View::device_type;
  Array<const T, From> packed(source.data(), source.extent(0));
  const typename From::execution_space near_source;
  exec.fence();
  if (source.extent(0) > 1 && source.stride(0) != 1)
    packed = converted<T, From>(near_source, "Nonzero::packed", source);
  near_source.fence();
  Kokkos::deep_copy(exec, Kokkos::View<T*, Memory>(to, source.extent(0)), packed);
  exec.fence();
}

/// One element of a contiguous View, on the host. Waits for `exec`.
template <class Exec, class View>
value_t<View> element(const Exec& exec, const View& view, Index i) {
  using T = value_t<View>;
  T value{};
  Kokkos::deep_copy(exec, Kokkos::View<T*, Kokkos::HostSpace>(&value, 1),
                    Kokkos::View<const T*, typename View::memory_space>(view.data() + i, 1));
  exec.fence();
  return value;
}

/// The user's raw memory as a View.
template <class Space, class T>
Array<T, Space> wrap(const char* function, const char* name, T* pointer, Index count) {
  constexpr bool host = on_host<typename Space::execution_space>;
  if (count < 0) fail(function, "the length of ", name, " is negative (", count, ")");
  if (count > 0 && pointer == nullptr) fail(function, name, " is null");
  if (count > 0 && !pointer_is_reachable(pointer, host)) {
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
