// The product of the layout in slices_format.hpp: a thread to a row, or on a CPU a vector lane to a row.
#pragma once

#include <nonzero/multiply/loads.hpp>
#include <nonzero/multiply/product.hpp>

#include "tuning/host_kernels.hpp"

#include "tuning/slices_format.hpp"

namespace nonzero::detail {

KOKKOS_FORCEINLINE_FUNCTION Coding coding_of(const Slice& slice) { return static_cast<Coding>(slice.codes % 4); }

/// The row at a position of a sorted window.
KOKKOS_FORCEINLINE_FUNCTION Index row_at(const SlicesView& s, Index position) {
  return position - position % window_height + s.lanes[position].row;
}

/// Where a part begins if the slices are cut into parts of equal work.
KOKKOS_INLINE_FUNCTION Index first_slice(const SlicesView& s, Index part, Index parts) {
  const Index count = divide_up(s.rows, slice_height), work = (s.slices[count].first_step + count) * part / parts;
  return bisect(0, count, [&](Index slice) { return s.slices[slice].first_step + slice >= work; });
}

/// Loads that a thread issues before it waits for the first.
inline constexpr int steps_in_flight = 4;

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_diagonals(const SlicesView& s, int step, int end, int row, const Scalar* values,
                                                 const Scalar* x) {
  const std::uint32_t bit = 1U << (row % slice_height);
  Scalar sum = 0;
  for (; step < end; step += steps_in_flight, values += Index(steps_in_flight) * slice_height) {
    Scalar a[steps_in_flight], b[steps_in_flight];
    for (int u = 0; u < steps_in_flight; ++u) {
      a[u] = step + u < end ? load_once(values + Index(u) * slice_height) : 0;
    }
    for (int u = 0; u < steps_in_flight; ++u) {
      const int at = smaller(step + u, end - 1);
      const int base = load_shared(s.bases + at);
      const std::uint32_t mask = load_shared(s.masks + at);
      b[u] = step + u < end && (mask & bit) != 0 ? load_shared(x + (row + base)) : 0;
    }
    for (int u = 0; u < steps_in_flight; ++u) sum += a[u] * b[u];
  }
  return sum;
}

template <int Bits, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_coded(const int* bases, const std::uint32_t* words, int length,
                                             const Scalar* values, const Scalar* x) {
  constexpr int per_word = 32 / Bits;
  Scalar sum = 0;
  for (int k = 0; k < length; k += steps_in_flight) {
    std::uint32_t word[steps_in_flight / per_word];
    Scalar a[steps_in_flight], b[steps_in_flight];
    int base[steps_in_flight];
    for (int u = 0; u < steps_in_flight; ++u) {
      const bool held = k + u < length;
      if (u % per_word == 0)
        word[u / per_word] = held ? load_once(words + Index((k + u) / per_word) * slice_height) : 0;
      base[u] = held && Bits == 16 ? load_shared(bases + k + u) : 0;
      a[u] = held ? load_once(values + Index(k + u) * slice_height) : 0;
    }
    for (int u = 0; u < steps_in_flight; ++u) {
      const auto code = static_cast<int>(word[u / per_word] >> (u % per_word * Bits) & ~0U >> (32 - Bits));
      b[u] = k + u < length ? load_shared(x + (base[u] + code)) : 0;
    }
    for (int u = 0; u < steps_in_flight; ++u) sum += a[u] * b[u];
  }
  return sum;
}

template <class Exec, class Scalar>
void multiply_slices(const Exec& exec, const SlicesView& s, const Scalar* values, const Product<Scalar>& product) {
  if constexpr (on_host<Exec>) {
    if (const HostKernels<Scalar>* kernels = host_kernels<Scalar>()) {
      const Index parts = exec.concurrency();
      return for_each("Nonzero::tuned::slices", exec, parts, [=](Index part) {
        kernels->slices(s, {values, product.alpha, product.x, product.beta, product.y}, first_slice(s, part, parts),
                        first_slice(s, part + 1, parts));
      });
    }
  }
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<unsigned>, Kokkos::LaunchBounds<256, 8>>;
  Kokkos::parallel_for(
      "Nonzero::tuned::slices", Policy(exec, 0, s.rows), NONZERO_LAMBDA(unsigned position) {
        const Slice slice = s.slices[position / slice_height];
        const int end = s.slices[position / slice_height + 1].first_step;
        const unsigned lane = position % slice_height;
        const Scalar* const own = values + Index(slice.first_step) * slice_height + lane;
        if (coding_of(slice) == Coding::diagonals) {
          product.store(position, sum_diagonals(s, slice.first_step, end, static_cast<int>(position), own, product.x));
          return;
        }
        const Lane held = s.lanes[position];
        const std::uint32_t* const words = s.words + Index(slice.codes / 4) * slice_height + lane;
        const int* const bases = s.bases + slice.first_step;
        product.store(position - position % window_height + held.row,
                      coding_of(slice) == Coding::bits16 ? sum_coded<16>(bases, words, held.length, own, product.x)
                                                         : sum_coded<32>(bases, words, held.length, own, product.x));
      });
}

}  // namespace nonzero::detail
