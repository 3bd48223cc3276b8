// The CPU kernel of format.hpp.
#pragma once

#include "layouts/cpu/simd.hpp"

namespace nonzero::detail {
namespace {

/// Adds the block at `position` times x to `sums`. If `Mirrored`, also adds its transpose times `own` to y.
template <Index Block, bool Mirrored, class Value, class Scalar>
[[gnu::always_inline]] inline void use_block(const RowsView& s, const CpuProduct<Value, Scalar>& p, Index position,
                                             const Scalar* own, Scalar* sums) {
  const Value* const values = p.values + position * Block * Block;
  const Index first = Index(s.columns[position]) * Block;
  if constexpr (Block > 1) prefetch_ahead<Block * Block * sizeof(Value)>(values);
  Scalar back[Block];
  unrolled<Block>([&](Index r) {
    Scalar row = 0;
    unrolled<Block>([&](Index c) {
      const Scalar a = values[r * Block + c];
      row = c == 0 ? a * p.x[first] : row + a * p.x[first + c];
      if constexpr (Mirrored) back[c] = r == 0 ? a * own[0] : back[c] + a * own[r];
    });
    sums[r] += row;
  });
  if constexpr (Mirrored)
    unrolled<Block>([&](Index c) { p.y[first + c] += p.d == nullptr ? back[c] : p.d[first + c] * back[c]; });
}

template <Index Block, class Value, class Scalar>
void multiply_rows_of(const RowsView s, const CpuProduct<Value, Scalar> p, Index begin, Index end) {
  for (Index node = begin; node < end; ++node) {
    Scalar sums[Block] = {}, own[Block] = {};
    Index position = s.offsets[node];
    prefetch_ahead<64>(s.columns + position);
    if constexpr (Block == 1) prefetch_ahead<128>(p.values + position);
    if (s.splits != nullptr) {
      unrolled<Block>([&](Index r) { own[r] = p.alpha * p.x[node * Block + r]; });
      for (const Index split = s.splits[node]; position < split; ++position)
        use_block<Block, true>(s, p, position, own, sums);
    }
    for (const Index last = s.offsets[node + 1]; position < last; ++position)
      use_block<Block, false>(s, p, position, own, sums);
    unrolled<Block>([&](Index r) { p.y[node * Block + r] = finished(p, node * Block + r, sums[r]); });
  }
}

template <class Value, class Scalar>
void multiply_rows(const RowsView& layout, const CpuProduct<Value, Scalar>& product, Index begin, Index end) {
  constexpr void (*by_block[])(RowsView, CpuProduct<Value, Scalar>, Index, Index) = {
      multiply_rows_of<1>, multiply_rows_of<2>, multiply_rows_of<3>,
      multiply_rows_of<4>, multiply_rows_of<5>, multiply_rows_of<6>};
  by_block[layout.block - 1](layout, product, begin, end);
}

}  // namespace
}  // namespace nonzero::detail
