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

template <class Code, class Value, class Scalar>
void multiply_coded_slice(const SlicesView& s, const CpuProduct<Value, Scalar>& p, Index slice) {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "codes are read as the low end of their words first");
  using V = Vector<Scalar>;
  constexpr Index lanes = vector_lanes<Scalar>, vectors = slice_height / lanes, per_word = 4 / sizeof(Code);
  const Index first_row = slice * slice_height, first_step = s.slices[slice].first_step;
  const Lane* const held = s.lanes + first_row;
  const Value* const values = p.values + first_step * slice_height;
  const std::uint32_t* const words = s.words + Index(s.slices[slice].codes / coding_count) * slice_height;
  const std::uint32_t* const first_codes = words + (sizeof(Code) == 2 ? slice_height : 0);
  const Scalar* const x_of_window = p.x + (first_row - first_row % window_height);
  const auto x_of_step = [&](Index k) {
    const char* const codes =
        reinterpret_cast<const char*>(first_codes + k / per_word * slice_height) + k % per_word * sizeof(Code);
    prefetch_ahead<slice_height * sizeof(Value)>(values + k * slice_height);
    prefetch_ahead<slice_height * 4>(codes);
    return [&, codes](Index l) {
      const std::uint32_t code = load<Code>(codes + 4 * l);
      if constexpr (sizeof(Code) == 1) {
        return x_of_window[Index(held[l].row) + s.dictionary[code]];
      } else {
        return p.x[sizeof(Code) == 2 ? words[code >> page_bits] + code : code];
      }
    };
  };

  Index k = 0;
  V sums[vectors] = {};
  for (; k < held[slice_height - 1].length; ++k) {
    const auto x = x_of_step(k);
    unrolled<vectors>([&](Index v) {
      sums[v] += load_widened<Scalar>(values + k * slice_height + v * lanes) *
                 vector_of<Scalar>([&](int l) { return x(v * lanes + l); });
    });
  }
  Scalar sum[slice_height];
  unrolled<vectors>([&](Index v) { store(sum + v * lanes, sums[v]); });
  for (; k < held[0].length; ++k) {
    const auto x = x_of_step(k);
    for (Index l = 0; k < held[l].length; ++l) sum[l] += values[k * slice_height + l] * x(l);
  }
  const Index rows = s.rows - first_row < slice_height ? s.rows - first_row : slice_height;
  for (Index l = 0; l < rows; ++l) {
    const Index row = first_row - first_row % window_height + held[l].row;
    p.y[row] = finished(p, row, sum[l]);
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
  for (Index slice = begin; slice < end; ++slice) {
    switch (static_cast<Coding>(s.slices[slice].codes % coding_count)) {
      case Coding::diagonals:
        multiply_diagonal_slice(s, p, slice);
        break;
      case Coding::bits8:
        bands.prefetch(p.x, slice * slice_height);
        multiply_coded_slice<std::uint8_t>(s, p, slice);
        break;
      case Coding::bits16:
        multiply_coded_slice<std::uint16_t>(s, p, slice);
        break;
      case Coding::bits32:
        multiply_coded_slice<std::uint32_t>(s, p, slice);
        break;
    }
  }
}

}  // namespace
}  // namespace nonzero::detail
