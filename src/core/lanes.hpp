// Loops in which a few of a GPU's neighbouring threads share each row. On a CPU, one thread has the row.
#pragma once

#include <nonzero/core/detail/parallel.hpp>
#include <nonzero/core/detail/scalar.hpp>

namespace nonzero::detail {

/// The threads of one row. All of them must make the same calls to its sums and `largest`, unless all return first.
template <class Exec>
struct Lanes {
  int own_lane, lane_count;

  KOKKOS_FORCEINLINE_FUNCTION int own() const { return on_host<Exec> ? 0 : own_lane; }
  KOKKOS_FORCEINLINE_FUNCTION int count() const { return on_host<Exec> ? 1 : lane_count; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T sum(T value) const {
    if constexpr (is_complex<T>) {
      return T(sum(value.real()), sum(value.imag()));
    } else {
      for (int distance = 1; distance < count(); distance *= 2) value += from_lane(value, distance);
      return value;
    }
  }

  /// Over the lanes with lower numbers.
  KOKKOS_FORCEINLINE_FUNCTION int sum_before(int value) const {
    int before = 0;
    for (int distance = 1; distance < count(); distance *= 2) {
      const int other_half = from_lane(value, distance);
      before += (own() & distance) != 0 ? other_half : 0;
      value += other_half;
    }
    return before;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T largest(T value) const {
    for (int distance = 1; distance < count(); distance *= 2) value = larger(value, from_lane(value, distance));
    return value;
  }
};

/// The binary logarithm of the lanes for `rows` that have `items` in all: as many as leave each lane `each` items at
/// most, and more if the rows alone cannot fill the device.
template <class Exec>
int lane_bits(const Exec& exec, Index rows, Index items, Index each = 4) {
  const auto wants_more = [&](Index threads) {
    return threads * each < items || (threads < DeviceTraits<Exec>::threads(exec) && threads < items);
  };
  int bits = 0;
  while (2 << bits <= DeviceTraits<Exec>::lanes && wants_more(rows << bits)) ++bits;
  return (1 << bits) >= fewest_trading_lanes ? bits : 0;
}

template <class Exec, class Body>
void for_each_in_groups(const char* label, const Exec& exec, Index rows, int wanted_bits, const Body& body) {
  if (rows <= 0) return;
  const int bits = (1 << wanted_bits) >= fewest_trading_lanes ? wanted_bits : 0;
  Range<Exec> threads(exec, 0, rows << bits);
  if (fewest_trading_lanes > 2) threads.set_chunk_size(128);  // SYCL's work-group, which must not cut a sub-group
  const Launching scope(exec);
  Kokkos::parallel_for(
      label, threads, NONZERO_LAMBDA(Index thread) {
        body(thread >> bits, Lanes<Exec>{static_cast<int>(thread) & ((1 << bits) - 1), 1 << bits});
      });
}

/// Calls `body(row, lanes)` in each lane of each row. A CPU thread runs its rows on a copy of `body`, which the stores
/// cannot alias, so that the compiler keeps its members in registers and takes its tests out of the loops.
template <class Exec, class Body>
void for_each_in_lanes(const char* label, const Exec& exec, Index rows, int bits, const Body& body) {
  if constexpr (on_host<Exec>) {
    const Index parts = smaller(rows, DeviceTraits<Exec>::threads(exec));
    for_each(label, exec, parts, [&](Index part) {
      const Body own = body;
      for (Index i = rows * part / parts, end = rows * (part + 1) / parts; i < end; ++i) own(i, Lanes<Exec>{0, 1});
    });
  } else {
    for_each_in_groups(label, exec, rows, bits, body);
  }
}

}  // namespace nonzero::detail
