// The CPU kernel of format.hpp, for one row a node. It takes a tile of rows through two diagonals
// at a time: a processor follows a few long streams much better than one stream for each diagonal.
#pragma once

#include "layouts/cpu/simd.hpp"

namespace nonzero::detail {
namespace {

/// On a Xeon, 128 to 512 measured alike.
inline constexpr Index tile_rows = 256;

template <class Scalar>
constexpr Bits<Scalar> padding_bits = Bits<Scalar>(1) << (8 * sizeof(Scalar) - 1);

/// Where the value of `row` on step k is, if that row and its column exist.
inline Index value_at(const DiagonalsView& d, int k, Index row) {
  return d.steps[k].first_value + row + (k < d.mirrored ? d.steps[k].offset : 0);
}

/// For a tile at an edge of the matrix, which the diagonal may leave.
template <class Value, class Scalar>
void add_clipped(const DiagonalsView& d, const CpuProduct<Value, Scalar>& p, int k, Index first, Index rows,
                 Scalar* sums) {
  for (Index i = 0; i < rows; ++i) {
    const Index column = first + i + d.steps[k].offset;
    if (column < 0 || column >= d.cols) continue;
    const Value* const value = p.values + value_at(d, k, first + i);
    if (load<Bits<Value>>(value) != padding_bits<Value>) sums[i] += *value * p.x[column];
  }
}

/// Adds the steps `low` and `high`, and meanwhile prefetches the two that start `low_ahead` and `high_ahead`
/// values further on.
template <bool Both, class Value, class Scalar>
void add_steps(const DiagonalsView& d, const CpuProduct<Value, Scalar>& p, int low, int high, Index first,
               Index low_ahead, Index high_ahead, Scalar* sums) {
  using V = Vector<Scalar>;
  constexpr Index lanes = vector_lanes<Scalar>, line = 64 / sizeof(Value);
  const auto term = [](const Value* values, const Scalar* x) {
    const V a = load_widened<Scalar>(values);
    return a * (load<Vector<Bits<Scalar>>>(&a) == padding_bits<Scalar> ? V{} : load<V>(x));
  };
  const Value *const a = p.values + value_at(d, low, first), *const b = p.values + value_at(d, high, first);
  const Scalar *const x = p.x + (first + d.steps[low].offset), *const z = p.x + (first + d.steps[high].offset);
  for (Index start = 0; start < tile_rows; start += line) {
    prefetch_ahead<64>(a + start, low_ahead * sizeof(Value));
    if constexpr (Both) prefetch_ahead<64>(b + start, high_ahead * sizeof(Value));
    unrolled<line / lanes>([&](Index g) {
      const Index i = start + g * lanes;
      V sum = load<V>(sums + i) + term(a + i, x + i);
      if constexpr (Both) sum += term(b + i, z + i);
      store(sums + i, sum);
    });
  }
}

template <class Value, class Scalar>
void multiply_diagonals(const DiagonalsView& layout, const CpuProduct<Value, Scalar>& product, Index begin, Index end) {
  const DiagonalsView d = layout;  // copies, which the stores to y cannot alias
  const CpuProduct<Value, Scalar> p = product;
  for (Index first = begin; first < end; first += tile_rows) {
    const Index rows = end - first < tile_rows ? end - first : tile_rows;
    alignas(64) Scalar sums[tile_rows] = {};
    // From both ends inwards, which pairs each stored diagonal of a symmetric matrix with its mirror.
    for (int low = 0, high = d.count - 1; low <= high; ++low, --high) {
      if (rows < tile_rows || first + d.steps[low].offset < 0 || first + rows + d.steps[high].offset > d.cols) {
        add_clipped(d, p, low, first, rows, sums);
        if (low < high) add_clipped(d, p, high, first, rows, sums);
        continue;
      }
      const bool last = high - low < 2;
      const Index next = first + (last ? tile_rows : 0);
      const Index low_ahead = value_at(d, last ? 0 : low + 1, next) - value_at(d, low, first);
      const Index high_ahead = value_at(d, last ? d.count - 1 : high - 1, next) - value_at(d, high, first);
      if (low < high) {
        add_steps<true>(d, p, low, high, first, low_ahead, high_ahead, sums);
      } else {
        add_steps<false>(d, p, low, high, first, high_ahead, 0, sums);
      }
    }
    finish_rows(p, first, rows, sums);
  }
}

}  // namespace
}  // namespace nonzero::detail
