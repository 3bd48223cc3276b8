// Allocating, filling and copying the library's own arrays.
#pragma once

#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/core/detail/memory.hpp>
#include <nonzero/core/detail/views.hpp>
#include <string>
#include <vector>

namespace nonzero::detail {

/// For vectors that share an array: each then starts on a cache line, as vendors' kernels want.
constexpr Index aligned_length(Index count) { return divide_up(count, 32) * 32; }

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
  copy_view(exec, array, source);
  return array;
}

/// Waits for `exec`.
template <class Exec, class T>
Array<T, Exec> uploaded(const Exec& exec, const char* label, const std::vector<T>& list) {
  const auto array = copied<Exec>(exec, label, Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  wait_for(exec);
  return array;
}

/// Of a contiguous View. Waits for `exec`.
template <class Exec, class View>
std::vector<value_t<View>> downloaded(const Exec& exec, const View& view) {
  std::vector<value_t<View>> list(view.size());
  copy_view(exec, Kokkos::View<value_t<View>*, Kokkos::HostSpace>(list.data(), list.size()), view);
  wait_for(exec);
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
  wait_for(exec);
  if (source.extent(0) > 1 && source.stride(0) != 1)
    packed = converted<T, From>(near_source, "Nonzero::packed", source);
  wait_for(near_source);
  copy_view(exec, Kokkos::View<T*, Memory>(to, source.extent(0)), packed);
  wait_for(exec);
}

/// One element of a contiguous View, on the host. Waits for `exec`.
template <class Exec, class View>
value_t<View> element(const Exec& exec, const View& view, Index i) {
  using T = value_t<View>;
  T value{};
  copy_view(exec, Kokkos::View<T*, Kokkos::HostSpace>(&value, 1),
            Kokkos::View<const T*, typename View::memory_space>(view.data() + i, 1));
  wait_for(exec);
  return value;
}

}  // namespace nonzero::detail
