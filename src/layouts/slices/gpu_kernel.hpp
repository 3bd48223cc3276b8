// The product of the layout in format.hpp: a thread to a row, or to a node if the values have 16 bits.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

#include "core/half.hpp"
#include "layouts/slices/format.hpp"

namespace nonzero::detail {

/// The code of a step, from the word that holds it. The earliest step is at the low end.
template <int Bits>
KOKKOS_FORCEINLINE_FUNCTION unsigned code_in(std::uint32_t word, unsigned step) {
  constexpr unsigned per_word = 32 / Bits, mask = ~0U >> (32 - Bits);
  return (word >> (step % per_word * Bits)) & mask;
}

KOKKOS_FORCEINLINE_FUNCTION Half load_once(const Half* value) {
  return Half{load_once(reinterpret_cast<const std::uint16_t*>(value))};
}

/// A column of a block, for a thread that has all rows of a node, and so loads x once for them.
template <int Block>
struct HalfColumn {
  Half of_row[Block];
};

template <int Block>
KOKKOS_FORCEINLINE_FUNCTION HalfColumn<Block> load_once(const HalfColumn<Block>* column) {
  HalfColumn<Block> loaded;
  for (int r = 0; r < Block; ++r) loaded.of_row[r] = load_once(column->of_row + r);
  return loaded;
}

template <class Value>
inline constexpr int rows_in = 1;
template <int Block>
inline constexpr int rows_in<HalfColumn<Block>> = Block;

template <int Block, class Scalar>
struct NodeSums {
  Scalar of_row[Block];
};

template <class Sum, class Value, class X>
KOKKOS_FORCEINLINE_FUNCTION void add_term(Sum& sum, Value value, const X& x) {
  sum += as_number(value) * x;
}
template <int Block, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void add_term(NodeSums<Block, Scalar>& sums, HalfColumn<Block> column, const Scalar& x) {
  for (int r = 0; r < Block; ++r) sums.of_row[r] += to_float(column.of_row[r]) * x;
}

/// Steps whose loads a thread issues before it waits for the first, and the 256-thread blocks that must fit
/// on a multiprocessor. On an H100, 4 steps were 1% slower on a mesh and 12 were 4% slower.
template <int Block>
inline constexpr int steps_in_flight = Block == 1 ? 8 : 12 / Block;
template <int Block>
inline constexpr int resident_blocks = Block == 1 ? 4 : 3;

/// How a row of plain slices reads x. half_tiles.cpp has another way.
template <int Block, class Scalar>
struct PlainRow {
  using sum_type = Scalar;
  static constexpr int in_flight = steps_in_flight<Block>;

  const Scalar* x;

  KOKKOS_FORCEINLINE_FUNCTION void start(unsigned /*node*/) {}
  KOKKOS_FORCEINLINE_FUNCTION Scalar x_at(int node, int c) const { return load_cached(x + node * Block + c); }
  KOKKOS_FORCEINLINE_FUNCTION void used(int /*node*/, Scalar /*value*/) const {}
};

/// The same for all rows of a node. In `float` on an H100, 4 resident teams were 15% slower without blocks, and 2 steps
/// 5% slower with blocks of 3. In `double`, the registers allow no more than those.
template <int Block, class Scalar>
struct NodeRows : PlainRow<Block, Scalar> {
  using sum_type = NodeSums<Block, Scalar>;
  static constexpr bool is_single = sizeof(Scalar) == sizeof(float);
  static constexpr int in_flight = Block == 1 ? 8 : Block > 3 ? 1 : is_single ? 4 : 2;
  static constexpr int resident = Block == 1 && is_single ? 6 : Block <= 3 ? 4 : 2;

  KOKKOS_FORCEINLINE_FUNCTION void used(int /*node*/, HalfColumn<Block> /*column*/) const {}
};

/// The same for one packet of several columns. On an H100, 4 steps were 8% slower without blocks, and 1 step 10% with.
template <int Block, class Scalar, int Width>
struct PacketRow {
  using sum_type = Packet<Scalar, Width>;
  static constexpr int in_flight = Block == 1 ? 8 : larger(6 / Block, 1);

  Interleaved<Scalar, Width> x;
  Index packet;

  KOKKOS_FORCEINLINE_FUNCTION void start(unsigned /*node*/) {}
  KOKKOS_FORCEINLINE_FUNCTION sum_type x_at(int node, int c) const { return x(node * Block + c, packet); }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void used(int /*node*/, Value /*value*/) const {}
};

/// `find_nodes(k, found)` fills `found` with the nodes of the steps from k on, -1 for none.
template <int Block, class Value, class Row, class FindNodes>
KOKKOS_FORCEINLINE_FUNCTION typename Row::sum_type sum_steps(int length, const Value* values, const Row& row,
                                                             const FindNodes& find_nodes) {
  constexpr int count = Row::in_flight, stride = slice_height * Block / rows_in<Value>;
  using Scalar = decltype(row.x_at(0, 0));
  typename Row::sum_type sum{};
  for (int k = 0; k < length; k += count, values += count * Block * stride) {
    Value a[count * Block];
    Scalar b[count * Block];
    int found[count];
    for (int v = 0; v < count * Block; ++v) a[v] = k + v / Block < length ? load_once(values + v * stride) : Value();
    find_nodes(k, found);
    for (int v = 0; v < count * Block; ++v)
      b[v] = found[v / Block] >= 0 ? row.x_at(found[v / Block], v % Block) : Scalar();
    for (int v = 0; v < count * Block; ++v) row.used(found[v / Block], a[v]);
    for (int v = 0; v < count * Block; ++v) add_term(sum, a[v], b[v]);
  }
  return sum;
}

/// `decode(code)` gives a node.
template <int Block, int Bits, class Value, class Row, class Decode>
KOKKOS_FORCEINLINE_FUNCTION typename Row::sum_type sum_coded(const std::uint32_t* words, int length,
                                                             const Value* values, const Row& row,
                                                             const Decode& decode) {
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
      const int node = decode(code_in<Bits>(word[u], whole_words ? u : k + u));
      found[u] = k + u < length ? node : -1;
    }
  });
}

template <class Scalar>
struct RowSum {
  unsigned index;
  Scalar sum;
};

/// The row or the node that the layout gives to a thread, and its sum.
template <int Block, class Value, class Row>
KOKKOS_FORCEINLINE_FUNCTION RowSum<typename Row::sum_type> sum_slice_row(const SlicesView& s, const Value* values,
                                                                         unsigned thread, Row row) {
  constexpr int threads = Block / rows_in<Value>;  // of a node
  const unsigned position = thread / threads, lane = position % slice_height;
  const Slice slice = s.slices[position / slice_height];
  const Value* const own =
      values + Index(slice.first_step) * slice_height * Block * threads + thread % (slice_height * threads);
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
  const unsigned node = node_in(held, position), index = node * threads + thread % threads;
  const std::uint32_t* const words = s.words + first_word(slice);
  row.start(node);
  if (coding_of(slice) == Coding::bits8) {
    const auto by_dictionary = [&](unsigned code) { return static_cast<int>(node + load_cached(s.dictionary + code)); };
    return {index, sum_coded<Block, 8>(words + lane, held.length, own, row, by_dictionary)};
  }
  if (bits_of(coding_of(slice)) == 16) {
    const bool is_near = coding_of(slice) == Coding::near;
    const std::uint32_t first = load_cached(words);
    const auto by_page = [&](unsigned code) {
      return static_cast<int>((is_near ? first : load_cached(words + (code >> page_bits))) + code);
    };
    return {index, sum_coded<Block, 16>(words + slice_height + lane, held.length, own, row, by_page)};
  }
  return {index, sum_coded<Block, 32>(words + lane, held.length, own, row,
                                      [](unsigned code) { return static_cast<int>(code); })};
}

template <int Block, class Exec, class Value, class Scalar>
void multiply_slices(const Exec& exec, const SlicesView& s, const Value* values, const Column<Scalar>& column) {
  Teams<Exec, 256, resident_blocks<Block>>::launch_threads(
      "Nonzero::tuned::slices", exec, s.rows * Block, NONZERO_LAMBDA(unsigned thread) {
        const auto row = sum_slice_row<Block>(s, values, thread, PlainRow<Block, Scalar>{column.x});
        column.store(row.index, row.sum);
      });
}

template <int Block, class Exec, class Scalar>
void multiply_slices_by_nodes(const Exec& exec, const SlicesView& s, const Half* values, const Column<Scalar>& column) {
  const auto* const columns = reinterpret_cast<const HalfColumn<Block>*>(values);
  Teams<Exec, 256, NodeRows<Block, Scalar>::resident>::launch_threads(
      "Nonzero::tuned::slices", exec, s.rows, NONZERO_LAMBDA(unsigned thread) {
        const auto node = sum_slice_row<Block>(s, columns, thread, NodeRows<Block, Scalar>{{column.x}});
        for (int r = 0; r < Block; ++r) column.store(node.index * Block + r, node.sum.of_row[r]);
      });
}

template <int Block, class Exec, class Value, class Scalar>
void multiply_slices(const Exec& exec, const SlicesView& s, const Value* values, const FinishedColumns<Scalar>& to,
                     PlanCache& scratch) {
  constexpr int width = 16 / sizeof(Scalar);
  const auto held = interleave<Scalar, width>(exec, scratch, to.x);
  const Interleaved<Scalar, width> x = held.first;
  const Index rows = Index(s.rows) * Block, at_once = largest_index<int> / larger<Index>(rows, 1);
  for (Index first = 0; first < x.packets; first += at_once) {
    const auto packets = static_cast<unsigned>(smaller(at_once, x.packets - first));
    Teams<Exec, 256, 3>::launch_threads(
        "Nonzero::tuned::slices_columns", exec, rows * packets, NONZERO_LAMBDA(unsigned thread) {
          const Index packet = first + thread % packets;
          const auto row =
              sum_slice_row<Block>(s, values, thread / packets, PacketRow<Block, Scalar, width>{x, packet});
          to.store(row.index, packet, row.sum);
        });
  }
}

}  // namespace nonzero::detail
