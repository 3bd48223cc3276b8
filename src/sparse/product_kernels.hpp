// The values of a product of blocks on a known pattern. A piece is `Width` neighbouring values of one row of a block.
// With `Single`, all blocks are 1 x 1.
#pragma once

#include "sparse/extension.hpp"

namespace nonzero::detail {

/// sums += a B, where a has `depth` values, and the rows of B are `pitch` apart.
template <int Width, class Sum, class Left, class Right>
KOKKOS_FORCEINLINE_FUNCTION void add_piece(Sum* sums, const Left* a, const Right* b, int depth, Index pitch) {
  for (int k = 0; k < depth; ++k) {
    const Sum factor = a[k];
    NONZERO_UNROLL
    for (int c = 0; c < Width; ++c) sums[c] += factor * Sum(b[k * pitch + c]);
  }
}

/// For GPUs: a thread has one piece of C, and searches each row of B for its column.
template <int Width, bool Single, class Exec, class Left, class Right, class Sum>
void multiply_by_pieces(const Exec& exec, const Blocks<const Left>& A, const ExtendedBlocks<Right>& B,
                        const Blocks<Sum>& C, Index edges) {
  const int across = C.width / Width, pieces = C.height * across;
  for_each(
      "Nonzero::sparse::product", exec, edges * pieces, NONZERO_LAMBDA(Index thread) {
        const Index edge = Single ? thread : quotient(thread, pieces), i = segment_of(C.g.offsets, C.g.rows, edge);
        const auto piece = static_cast<int>(thread - edge * pieces);
        const int r = Single ? 0 : piece / across, first = Single ? 0 : piece % across * Width;
        const int column = C.g.columns[edge], degree = A.g.degree(i), depth = Single ? 1 : A.width;
        const int* const nodes = A.g.columns + A.g.offsets[i];
        const Left* const a = A.row(i, r);
        const GraphView& b = B.own.g;
        Sum sums[Width] = {};
        for (int k = 0; k < degree; ++k) {
          const int j = nodes[k], begin = b.offsets[j], size = b.offsets[j + 1] - begin;
          const int place = place_in(b.columns + begin, size, column);
          if (place == size) continue;
          const Right* const block = Single && j < B.own_rows ? B.own.values + begin : B.row(j, 0);
          add_piece<Width>(sums, a + Index(k) * depth, block + Index(place) * (Single ? 1 : C.width) + first, depth,
                           Index(size) * C.width);
        }
        Sum* const to = C.row(i, r) + (edge - C.g.offsets[i]) * C.width + first;
        for (int c = 0; c < Width; ++c) to[c] = sums[c];
      });
}

/// For GPUs, with blocks of 1 x 1: a row's lanes take one row of B after the other, and search their own row for its
/// columns.
template <class Exec, class Left, class Right, class Sum>
void multiply_in_turns(const Exec& exec, const Blocks<const Left>& A, const ExtendedBlocks<Right>& B,
                       const Blocks<Sum>& C, int bits) {
  for_each_in_lanes(
      "Nonzero::sparse::product_turns", exec, C.g.rows, bits, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const int size = C.g.degree(i), end = size == 0 ? 0 : A.g.offsets[i + 1];
        const int* const columns = C.g.columns + C.g.offsets[i];
        Sum* const c = C.values + C.g.offsets[i];
        for (int k = lanes.own(); k < size; k += lanes.count()) c[k] = 0;
        const GraphView& b = B.own.g;
        for (int e = A.g.offsets[i]; e < end; ++e) {
          const int j = A.g.columns[e], begin = b.offsets[j], count = b.offsets[j + 1] - begin;
          const Right* const row = j < B.own_rows ? B.own.values + begin : B.row(j, 0);
          const Sum factor = A.values[e];
          meet_lanes((i << bits) + lanes.own(), lanes.count());
          for (int k = lanes.own(); k < count; k += lanes.count())
            c[place_in(columns, size, b.columns[begin + k])] += factor * Sum(row[k]);
        }
      });
}

/// For CPUs: a thread has whole rows of C, and a table of where each column is in its row. With a `Depth`, that is the
/// width of A's blocks, and those of C are one piece wide.
template <int Width, bool Single, int Depth, class Exec, class Left, class Right, class Sum>
void multiply_by_rows(Context<Exec>& context, const Blocks<const Left>& left, const ExtendedBlocks<Right>& right,
                      const Blocks<Sum>& result) {
  const Index parts = DeviceTraits<Exec>::threads(context.exec);
  const auto tables = context.template take<int>(parts * result.g.cols);
  for_each("Nonzero::sparse::product", context.exec, parts, [&](Index part) {
    const auto A = left;  // copies, which the stores cannot alias
    const auto B = right;
    const auto C = result;
    const int height = Single ? 1 : C.height,
              depth = Single      ? 1
                      : Depth > 0 ? Depth
                                  : A.width,
              width = Single || Depth > 0 ? Width : C.width;
    int* const place_of = tables.data() + part * C.g.cols;
    const Index end = start_of_share(A.g.offsets, A.g.rows, part + 1, parts);
    for (Index i = start_of_share(A.g.offsets, A.g.rows, part, parts); i < end; ++i) {
      const Index c_pitch = Index(C.g.degree(i)) * width, a_pitch = Index(A.g.degree(i)) * depth;
      if (c_pitch == 0) continue;
      for (int e = C.g.offsets[i]; e < C.g.offsets[i + 1]; ++e) place_of[C.g.columns[e]] = e - C.g.offsets[i];
      Sum* const c = C.row(i, 0);
      std::fill_n(c, c_pitch * height, Sum(0));
      const Left* a = A.row(i, 0);
      for (int e = A.g.offsets[i]; e < A.g.offsets[i + 1]; ++e, a += depth) {
        const int j = A.g.columns[e], begin = B.own.g.offsets[j], size = B.own.g.offsets[j + 1] - begin;
        const Right* b = Single && j < B.own_rows ? B.own.values + begin : B.row(j, 0);
        for (int f = begin; f < begin + size; ++f, b += width) {
          Sum* const block = c + Index(place_of[B.own.g.columns[f]]) * width;
          for (int r = 0; r < height; ++r) {
            for (int first = 0; first < width; first += Width) {
              Sum sums[Width];
              for (int k = 0; k < Width; ++k) sums[k] = block[r * c_pitch + first + k];
              add_piece<Width>(sums, a + r * a_pitch, b + first, depth, Index(size) * width);
              for (int k = 0; k < Width; ++k) block[r * c_pitch + first + k] = sums[k];
            }
          }
        }
      }
    }
  });
}

}  // namespace nonzero::detail
