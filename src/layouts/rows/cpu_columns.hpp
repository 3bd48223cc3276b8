// The CPU kernel of format.hpp for several columns, which take the lanes of a vector.
#pragma once

#include "layouts/cpu/simd.hpp"

namespace nonzero::detail {
namespace {

/// Of the `Width` columns from `k` on: adds the block at `position` times x to `sums`, and if `Mirrored`, its transpose
/// times `own` to y.
template <Index Block, bool Mirrored, class V, class Value, class Scalar>
[[gnu::always_inline]] inline void use_block_for_columns(const RowsView& s, const CpuColumns<Value, Scalar>& p,
                                                         Index position, Index k, const V* own, V* sums) {
  const Value* const values = p.values + position * Block * Block;
  const Index first = Index(s.columns[position]) * Block;
  if constexpr (Block > 1) prefetch_ahead<Block * Block * sizeof(Value)>(values);
    // Larger blocks have work enough for each turn of this loop, and unrolling it would only lengthen the build.
#pragma GCC unroll 3
  for (Index c = 0; c < Block; ++c) {
    const V x = load<V>(p.x + (first + c) * p.x_pitch + k);
    unrolled<Block>([&](Index r) { sums[r] += Scalar(values[r * Block + c]) * x; });
    if constexpr (Mirrored) {
      Scalar* const y = p.y + (first + c) * p.y_pitch + k;
      V back = load<V>(y);
      unrolled<Block>([&](Index r) { back += Scalar(values[r * Block + c]) * own[r]; });
      store(y, back);
    }
  }
}

template <Index Block, Index Width, class Value, class Scalar>
void multiply_columns_of(const RowsView s, const CpuColumns<Value, Scalar> p, Index begin, Index end) {
  using V = Vector<Scalar, Width * sizeof(Scalar)>;
  for (Index node = begin; node < end; ++node) {
    const Index split = s.splits != nullptr ? s.splits[node] : s.offsets[node], last = s.offsets[node + 1];
    prefetch_ahead<64>(s.columns + split);
    if constexpr (Block == 1) prefetch_ahead<128>(p.values + split);
    for (Index k = 0; k < p.count; k += Width) {
      V sums[Block] = {}, own[Block] = {};
      if (s.splits != nullptr)
        unrolled<Block>([&](Index r) { own[r] = p.alpha * load<V>(p.x + (node * Block + r) * p.x_pitch + k); });
      for (Index position = s.offsets[node]; position < split; ++position)
        use_block_for_columns<Block, true>(s, p, position, k, own, sums);
      for (Index position = split; position < last; ++position)
        use_block_for_columns<Block, false>(s, p, position, k, own, sums);
      unrolled<Block>([&](Index r) {
        Scalar* const y = p.y + (node * Block + r) * p.y_pitch + k;
        prefetch_ahead<64>(y);
        store(y, p.beta == 0 ? p.alpha * sums[r] : p.alpha * sums[r] + p.beta * load<V>(y));
      });
    }
  }
}

/// With the widest vectors that the columns fill.
template <class Value, class Scalar, Index Width = (vector_lanes<Scalar> < 8 ? vector_lanes<Scalar> : 8)>
void multiply_rows_columns(const RowsView& layout, const CpuColumns<Value, Scalar>& product, Index begin, Index end) {
  if constexpr (Width > 2) {
    if (product.count % Width != 0) return multiply_rows_columns<Value, Scalar, Width / 2>(layout, product, begin, end);
  }
  constexpr void (*by_block[])(RowsView, CpuColumns<Value, Scalar>, Index, Index) = {
      multiply_columns_of<1, Width>, multiply_columns_of<2, Width>, multiply_columns_of<3, Width>,
      multiply_columns_of<4, Width>, multiply_columns_of<5, Width>, multiply_columns_of<6, Width>};
  by_block[layout.block - 1](layout, product, begin, end);
}

}  // namespace
}  // namespace nonzero::detail
