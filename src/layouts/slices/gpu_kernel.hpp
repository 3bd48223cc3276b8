// The product of the layout in format.hpp: a thread to a row, or on a CPU a vector lane to a row.
#pragma once

#include <nonzero/core/detail/loads.hpp>

#include "layouts/layout.hpp"

namespace nonzero::detail {

KOKKOS_FORCEINLINE_FUNCTION Coding coding_of(const Slice& slice) { return static_cast<Coding>(slice.codes % 4); }

/// The node at a position of a sorted window.
KOKKOS_FORCEINLINE_FUNCTION Index row_at(const SlicesView& s, Index position) {
  return position - position % window_height + s.lanes[position].row;
}

/// Where a part begins if the slices are cut into parts of equal work.
KOKKOS_INLINE_FUNCTION Index first_slice(const SlicesView& s, Index part, Index parts) {
  const Index count = divide_up(s.rows, slice_height), work = (s.slices[count].first_step + count) * part / parts;
  return bisect(0, count, [&](Index slice) { return s.slices[slice].first_step + slice >= work; });
}

/// Steps whose loads a thread issues before it waits for the first, and the 256-thread blocks that must fit
/// on a multiprocessor. On an H100, 4 steps were 1% slower on a mesh and 12 were 4% slower.
template <int Block>
inline constexpr int steps_in_flight = Block == 1 ? 8 : 12 / Block;
template <int Block>
inline constexpr int resident_blocks = Block == 1 ? 4 : 3;

/// How a row of plain slices reads x. half_tiles.cpp has the other way.
template <int Block, class Scalar>
struct PlainRow {
  static constexpr int in_flight = steps_in_flight<Block>;

  const Scalar* x;

  KOKKOS_FORCEINLINE_FUNCTION void start(unsigned /*node*/) {}
  KOKKOS_FORCEINLINE_FUNCTION const Scalar* x_of(int node) const { return x + node * Block; }
  KOKKOS_FORCEINLINE_FUNCTION void used(int /*node*/, Scalar /*value*/) const {}
};

/// `columns(k, found)` fills `found` with the nodes of the steps from k on, -1 for none.
template <int Block, class Scalar, class Row, class Columns>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_steps(int length, const Scalar* values, const Row& row, const Columns& columns) {
  constexpr int count = Row::in_flight, stride = slice_height * Block;
  Scalar sum = 0;
  for (int k = 0; k < length; k += count, values += count * Block * stride) {
    Scalar a[count * Block], b[count * Block];
    int found[count];
    for (int v = 0; v < count * Block; ++v) a[v] = k + v / Block < length ? load_once(values + v * stride) : 0;
    columns(k, found);
    for (int v = 0; v < count * Block; ++v)
      b[v] = found[v / Block] >= 0 ? load_cached(row.x_of(found[v / Block]) + v % Block) : 0;
    for (int v = 0; v < count * Block; ++v) row.used(found[v / Block], a[v]);
    for (int v = 0; v < count * Block; ++v) sum += a[v] * b[v];
  }
  return sum;
}

/// `decode(code)` gives a node.
template <int Block, int Bits, class Scalar, class Row, class Decode>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_coded(const std::uint32_t* words, int length, const Scalar* values,
                                             const Row& row, const Decode& decode) {
  constexpr int count = Row::in_flight, per_word = 32 / Bits;
  constexpr bool whole_words = count % per_word == 0;
  return sum_steps<Block>(length, values, row, [&](int k, int* found) {
    std::uint32_t word[count];
    for (int u = 0; u < count; ++u) {
      const std::uint32_t* const at = words + unsigned(k + u) / per_word * slice_height;
      if (whole_words && u % per_word != 0) {
        word[u] = word[u - u % per_word];
      } else {
        word[u] = k + u >= length ? 0 : Block == 1 ? load_once(at) : load_cached(at);
      }
    }
    for (int u = 0; u < count; ++u) {
      const int node = decode(word[u] >> (unsigned(whole_words ? u : k + u) % per_word * Bits) & ~0U >> (32 - Bits));
      found[u] = k + u < length ? node : -1;
    }
  });
}

template <class Scalar>
struct RowSum {
  unsigned index;
  Scalar sum;
};

/// The row that the layout gives to a thread, and its sum.
template <int Block, class Scalar, class Row>
KOKKOS_FORCEINLINE_FUNCTION RowSum<Scalar> sum_slice_row(const SlicesView& s, const Scalar* values, unsigned thread,
                                                         Row row) {
  const unsigned position = thread / Block, lane = position % slice_height;
  const Slice slice = s.slices[position / slice_height];
  const Scalar* const own =
      values + Index(slice.first_step) * slice_height * Block * Block + thread % (slice_height * Block);
  if (coding_of(slice) == Coding::diagonals) {
    const int width = s.slices[position / slice_height + 1].first_step - slice.first_step;
    const auto on_diagonals = [&](int k, int* found) {
      for (int u = 0; u < Row::in_flight; ++u) {
        const int step = slice.first_step + smaller(k + u, width - 1);
        const auto node = static_cast<int>(position + load_cached(s.offsets + step));
        found[u] = k + u < width && (load_cached(s.masks + step) >> lane & 1U) != 0 ? node : -1;
      }
    };
    row.start(position);
    return {thread, sum_steps<Block>(width, own, row, on_diagonals)};
  }
  const Lane held = s.lanes[position];
  const unsigned node = position - position % window_height + held.row, index = node * Block + thread % Block;
  const std::uint32_t* const words = s.words + Index(slice.codes / 4) * slice_height;
  row.start(node);
  if (coding_of(slice) == Coding::bits8) {
    const auto by_dictionary = [&](unsigned code) { return static_cast<int>(node + load_cached(s.dictionary + code)); };
    return {index, sum_coded<Block, 8>(words + lane, held.length, own, row, by_dictionary)};
  }
  if (coding_of(slice) == Coding::bits16) {
    const auto by_page = [&](unsigned code) {
      return static_cast<int>(load_cached(words + (code >> page_bits)) + code);
    };
    return {index, sum_coded<Block, 16>(words + slice_height + lane, held.length, own, row, by_page)};
  }
  return {index, sum_coded<Block, 32>(words + lane, held.length, own, row,
                                      [](unsigned code) { return static_cast<int>(code); })};
}

template <int Block, class Exec, class Scalar>
void multiply_slices(const Exec& exec, const SlicesView& s, const Scalar* values, const Product<Scalar>& product) {
  if constexpr (on_host<Exec> && Block == 1) {
    if (const HostKernels<Scalar>* kernels = host_kernels<Scalar>()) {
      const Index parts = exec.concurrency();
      return for_each("Nonzero::tuned::slices", exec, parts, [=](Index part) {
        kernels->slices(s, for_host(values, product), first_slice(s, part, parts), first_slice(s, part + 1, parts));
      });
    }
  }
  using Policy =
      Kokkos::RangePolicy<Exec, Kokkos::IndexType<unsigned>, Kokkos::LaunchBounds<256, resident_blocks<Block>>>;
  Kokkos::parallel_for(
      "Nonzero::tuned::slices", Policy(exec, 0, s.rows * Block), NONZERO_LAMBDA(unsigned thread) {
        const auto row = sum_slice_row<Block>(s, values, thread, PlainRow<Block, Scalar>{product.x});
        product.store(row.index, row.sum);
      });
}

}  // namespace nonzero::detail
