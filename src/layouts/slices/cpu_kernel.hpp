// The CPU kernel of format.hpp.
#pragma once

#include "layouts/cpu/simd.hpp"

namespace nonzero::detail {
namespace {

template <class Value, class Scalar>
void multiply_diagonal_slice(const SlicesView& s, const CpuProduct<Value, Scalar>& p, Index slice) {
  using V = Vector<Scalar>;
  constexpr Index lanes = vector_lanes<Scalar>, vectors = slice_height / lanes;
  const Index first_row = slice * slice_height;
  V sums[vectors] = {};
  for (Index step = s.slices[slice].first_step; step < s.slices[slice + 1].first_step; ++step) {
    const Value* const values = p.values + step * slice_height;
    const Index first = first_row + s.offsets[step];
    const std::uint32_t mask = s.masks[step];
    prefetch_ahead<slice_height * sizeof(Value)>(values);
    if (first >= 0 && first + slice_height <= s.cols) {
      const auto bits = vector_of<Bits<Scalar>>([](int l) { return Bits<Scalar>(1) << l; });
      unrolled<vectors>([&](Index v) {
        const V x = load<V>(p.x + first + v * lanes);
        sums[v] += load_widened<Scalar>(values + v * lanes) * (((bits << (v * lanes)) & mask) != 0 ? x : V{});
      });
    } else {
      Scalar x[slice_height];
      for (int l = 0; l < slice_height; ++l) x[l] = (mask >> l & 1U) != 0 ? p.x[first + l] : 0;
      unrolled<vectors>([&](Index v) { sums[v] += load_widened<Scalar>(values + v * lanes) * load<V>(x + v * lanes); });
    }
  }
  Scalar sum[slice_height];
  unrolled<vectors>([&](Index v) { store(sum + v * lanes, sums[v]); });
  const Index rows = s.rows - first_row < slice_height ? s.rows - first_row : slice_height;
  finish_rows(p, first_row, rows, sum);
}

/// The nodes that the lanes of a slice read at each step. A lane that has no edge there reads some node that exists.
template <Coding How>
class StepNodes {
 public:
  StepNodes(const SlicesView& s, Index slice)
      : s_(s),
        first_row_(slice * slice_height),
        first_step_(s.slices[slice].first_step),
        width_(s.slices[slice + 1].first_step - first_step_),
        words_(s.words + first_word(s.slices[slice])) {}

  /// What `at` counts from.
  Index origin() const {
    return How == Coding::near ? words_[0] : How == Coding::bits8 ? first_row_ - first_row_ % window_height : 0;
  }
  Index node_of(Index lane) const {
    return How == Coding::diagonals ? first_row_ + lane : row_at(s_, first_row_ + lane);
  }
  Index length_of(Index lane) const { return How == Coding::diagonals ? width_ : s_.lanes[first_row_ + lane].length; }
  /// The steps at which all lanes up to this one have an edge.
  Index full_steps(Index lane) const { return How == Coding::diagonals ? 0 : length_of(lane); }

  std::uint32_t mask(Index k) const { return s_.masks[first_step_ + k]; }
  [[gnu::always_inline]] bool has(Index k, Index lane) const {
    return How == Coding::diagonals ? (mask(k) >> lane & 1U) != 0 : k < length_of(lane);
  }

  /// The code of a lane at step k. Those of the next lanes follow a word apart.
  [[gnu::always_inline]] const char* codes_from(Index k, Index lane) const {
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "codes are read as the low end of their words first");
    constexpr std::size_t bytes = bits_of(How) / 8, per_word = 4 / bytes;
    const std::size_t step = k, row = step / per_word + (bytes == 2 ? 1 : 0);
    const char* codes = reinterpret_cast<const char*>(words_ + row * slice_height + lane) + step % per_word * bytes;
    asm("" : "+r"(codes));  // or g++ keeps a pointer for each lane, and runs out of registers
    return codes;
  }

  template <bool Full>
  [[gnu::always_inline]] Index at(Index k, Index lane, const char* code) const {
    if constexpr (How == Coding::diagonals) {
      return has(k, lane) ? first_row_ + lane + s_.offsets[first_step_ + k] : 0;
    } else if constexpr (How == Coding::bits8) {
      const Index node = Index(s_.lanes[first_row_ + lane].row) + s_.dictionary[load<std::uint8_t>(code)];
      return Full || has(k, lane) ? node : -origin();
    } else if constexpr (How == Coding::bits32) {
      return load<std::uint32_t>(code);
    } else {
      const std::uint32_t own = load<std::uint16_t>(code);
      return How == Coding::near ? own : words_[own >> page_bits] + own;
    }
  }

 private:
  const SlicesView& s_;
  Index first_row_, first_step_, width_;
  const std::uint32_t* words_;
};

/// The lanes jump about in their slice, in no order that a processor could foresee. So they ask for the next slice's
/// part of an array, at the pace of their own work.
class NextSlice {
 public:
  NextSlice(const void* begin, const void* end)
      : at_(static_cast<const char*>(begin)), end_(static_cast<const char*>(end)) {}

  template <int Bytes>
  [[gnu::always_inline]] void ask_for() {
    prefetch_ahead<Bytes>(at_, further + asked_);
    asked_ += Bytes;
  }
  [[gnu::always_inline]] void ask_for_the_rest() {
    for (; asked_ < end_ - at_; asked_ += 64) prefetch_ahead<64>(at_, further + asked_);
  }

 private:
  static constexpr std::uintptr_t further = 1024;
  const char *at_, *end_;
  Index asked_ = 0;
};

/// Calls `use(node, sums)` with the `Block` sums of each node of a slice. It takes one vector of lanes after the other,
/// and each only as far as its own longest row.
template <int Block, Coding How, class Value, class Scalar, class Use>
[[gnu::always_inline]] inline void sum_slice(const SlicesView& s, const CpuProduct<Value, Scalar>& p, Index slice,
                                             const Use& use) {
  using V = Vector<Scalar>;
  using Whole = std::make_signed_t<Bits<Scalar>>;
  constexpr Index lanes = vector_lanes<Scalar>, step_values = slice_height * Block * Block;
  const StepNodes<How> nodes(s, slice);
  const Scalar* const x = p.x + nodes.origin() * Block;
  const Slice next = s.slices[slice + 1], after = s.slices[(slice + 1) * slice_height < s.rows ? slice + 2 : slice + 1];
  NextSlice next_values(p.values + next.first_step * step_values, p.values + after.first_step * step_values);
  NextSlice next_codes(s.words + first_word(next), s.words + first_word(after));

  for (Index first = 0; first < slice_height; first += lanes) {
    const Value* const values = p.values + s.slices[slice].first_step * step_values + first * Block;
    V sums[Block] = {};
    const auto add_step = [&]<bool Full>(Index k, std::bool_constant<Full>, const auto& present)
        __attribute__((always_inline)) {
      next_values.ask_for<lanes * Block * Block * sizeof(Value)>();
      next_codes.ask_for<lanes * bits_of(How) / 8>();
      const char* const codes = How == Coding::diagonals ? nullptr : nodes.codes_from(k, first);
      unrolled<Block>([&](Index c) __attribute__((always_inline)) {
        V own = vector_of<Scalar>([&](int l) __attribute__((always_inline)) {
          return x[nodes.template at<Full>(k, first + l, How == Coding::diagonals ? codes : codes + 4 * l) * Block + c];
        });
        if constexpr (!Full) own = present ? own : V{};
        const Value* const column = values + k * step_values + c * slice_height * Block;
        [&]<int... Place>(std::integer_sequence<int, Place...>) __attribute__((always_inline)) {
          ((sums[Place] += load_widened<Scalar>(column + Place * lanes) * repeated<Block, Place, Scalar>(own)), ...);
        }
        (std::make_integer_sequence<int, Block>());
      });
    };
    Index k = 0;
    for (const Index end = nodes.full_steps(first + lanes - 1); k < end; ++k) add_step(k, std::true_type(), true);
    if constexpr (How == Coding::diagonals) {
      const auto bits = vector_of<Bits<Scalar>>([](int l) { return Bits<Scalar>(1) << l; }) << first;
      for (const Index end = nodes.length_of(first); k < end; ++k)
        add_step(k, std::false_type(), (bits & nodes.mask(k)) != 0);
    } else if (const Index end = nodes.length_of(first); k < end) {
      const auto held = load<Vector<std::uint16_t, 2 * lanes>>(s.lanes + slice * slice_height + first);
      const auto lengths = __builtin_convertvector(held >> 8, Vector<Whole>);
      for (; k < end; ++k) add_step(k, std::false_type(), Whole(k) < lengths);
    }

    Scalar found[lanes * Block];
    unrolled<Block>([&](Index v) { store(found + v * lanes, sums[v]); });
    for (Index l = 0; l < lanes; ++l) use(nodes.node_of(first + l), found + l * Block);
  }
  next_values.ask_for_the_rest();
  next_codes.ask_for_the_rest();
}

template <int Block, class Value, class Scalar, class Use>
[[gnu::always_inline]] inline void sum_slice(const SlicesView& s, const CpuProduct<Value, Scalar>& p, Index slice,
                                             const Use& use) {
  switch (coding_of(s.slices[slice])) {
    case Coding::diagonals:
      if constexpr (Block > 1) sum_slice<Block, Coding::diagonals>(s, p, slice, use);
      return;
    case Coding::bits8:
      if constexpr (!std::is_same_v<Value, Half>) sum_slice<Block, Coding::bits8>(s, p, slice, use);
      return;
    case Coding::near:
      return sum_slice<Block, Coding::near>(s, p, slice, use);
    case Coding::bits16:
      return sum_slice<Block, Coding::bits16>(s, p, slice, use);
    case Coding::bits32:
      return sum_slice<Block, Coding::bits32>(s, p, slice, use);
  }
}

/// The dictionary's diagonals lie in a few bands, and x is wanted soon just beyond each. Lanes that are sorted by
/// length read it in no order that a processor could foresee.
class Bands {
 public:
  explicit Bands(const SlicesView& s) {
    for (int k = 0; k < s.dictionary_size && count_ <= most; ++k) {
      if (k + 1 == s.dictionary_size || Index(s.dictionary[k + 1]) - s.dictionary[k] > 4 * window_height)
        ends_[count_++] = s.dictionary[k];
    }
    if (count_ > most) count_ = 0;
  }

  template <class Scalar>
  void prefetch(const Scalar* x, Index first_row) const {
    for (int k = 0; k < count_; ++k)
      prefetch_ahead<slice_height * sizeof(Scalar)>(x, (first_row + ends_[k] + 2 * window_height) * sizeof(Scalar));
  }

 private:
  static constexpr int most = 8;
  int ends_[most + 1] = {}, count_ = 0;
};

template <class Value, class Scalar>
void multiply_slices(const SlicesView& layout, const CpuProduct<Value, Scalar>& product, Index begin, Index end) {
  const SlicesView s = layout;  // copies, which the stores to y cannot alias
  const CpuProduct<Value, Scalar> p = product;
  const Bands bands(s);
  for (Index window = begin; window < end; window += window_slices) {
    const Index first_row = window * slice_height,
                rows = s.rows - first_row < window_height ? s.rows - first_row : window_height;
    const Index last = window + (rows + slice_height - 1) / slice_height;
    if (coding_of(s.slices[window]) == Coding::diagonals) {
      for (Index slice = window; slice < last; ++slice) multiply_diagonal_slice(s, p, slice);
      continue;
    }
    Scalar sums[window_height];  // back in the order of the rows, so that the finish is in vectors too
    for (Index slice = window; slice < last; ++slice) {
      if (coding_of(s.slices[slice]) == Coding::bits8) bands.prefetch(p.x, slice * slice_height);
      sum_slice<1>(s, p, slice, [&](Index node, const Scalar* sum) { sums[node - first_row] = *sum; });
    }
    finish_rows(p, first_row, rows, sums);
  }
}

template <int Block, class Scalar>
void multiply_slices_of(const SlicesView& layout, const CpuProduct<Half, Scalar>& product, Index begin, Index end) {
  const SlicesView s = layout;
  const CpuProduct<Half, Scalar> p = product;
  for (Index slice = begin; slice < end; ++slice) {
    sum_slice<Block>(s, p, slice, [&](Index node, const Scalar* sums) {
      for (Index r = 0; r < Block && node < s.rows; ++r) p.y[node * Block + r] = finished(p, node * Block + r, sums[r]);
    });
  }
}

template <class Scalar>
void multiply_slices_of_blocks(const SlicesView& layout, const CpuProduct<Half, Scalar>& product, Index begin,
                               Index end) {
  using Kernel = decltype(CpuKernels<Half, Scalar>::slices);
  constexpr Kernel by_block[] = {multiply_slices<Half, Scalar>, multiply_slices_of<2, Scalar>,
                                 multiply_slices_of<3, Scalar>, multiply_slices_of<4, Scalar>,
                                 multiply_slices_of<5, Scalar>, multiply_slices_of<6, Scalar>};
  by_block[layout.block - 1](layout, product, begin, end);
}

}  // namespace
}  // namespace nonzero::detail
