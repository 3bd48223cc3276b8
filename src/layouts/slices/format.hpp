// Slices of 32 nodes, stored step by step, so that neighbouring threads read neighbouring values.
//
//            step 0    step 1    step 2
//   values | a0..a31 | b0..b31 | c0..c31 |  next slice ...
//
// With blocks, a step holds the first column of its 32 blocks, then the second, and so on.
// A slice finds its columns in the cheapest of five ways. Codes fill rows of 32 words, a word for each lane.
//   diagonals  column = node + offsets[step], in the lanes that masks[step] names
//   bits8      column = node + dictionary[code], from the matrix's 256 fullest diagonals
//   near       column = first + code, in 16 bits; the slice's first row of words starts with `first`
//   bits16     column = pages[code / 2048] + code; the slice's first row of words holds its 32 pages
//   bits32     column = code
// Unless all eight slices of a window use diagonals, its 256 nodes are sorted by falling length, which
// keeps the padding small. `lanes` then gives each lane's node in the window and its length.
#pragma once

#include <cstdint>
#include <nonzero/core/detail/finish.hpp>

namespace nonzero::detail {

inline constexpr int slice_height = 32;
inline constexpr int window_height = 256;
inline constexpr int window_slices = window_height / slice_height;
inline constexpr int page_bits = 11;
inline constexpr int longest_sliced_row = 255;

enum class Coding : std::uint32_t { diagonals, bits8, near, bits16, bits32 };

inline constexpr int coding_bits = 3;

struct alignas(8) Slice {
  int first_step;
  std::uint32_t codes;  // its first row of words, and in the lowest `coding_bits` its Coding
};

struct alignas(2) Lane {
  std::uint8_t row, length;
};

struct SlicesView {
  int rows, cols;       // in nodes
  const Slice* slices;  // and one more, which ends the last
  const int *offsets, *dictionary;
  const std::uint32_t *masks, *words;
  const Lane* lanes;
  int dictionary_size;  // it ascends
  int block;            // the rows of a node
};

NONZERO_ALWAYS_INLINE Coding coding_of(const Slice& slice) {
  return static_cast<Coding>(slice.codes & ((1U << coding_bits) - 1));
}

NONZERO_ALWAYS_INLINE std::int64_t first_word(const Slice& slice) {
  return std::int64_t(slice.codes >> coding_bits) * slice_height;
}

NONZERO_ALWAYS_INLINE constexpr unsigned bits_of(Coding coding) {
  return coding == Coding::bits8 ? 8 : coding == Coding::bits32 ? 32 : 16;
}

/// The node that a lane holds at a position of a sorted window. Written as the window's start plus `held.row`, the sum
/// loses that start in Intel's OpenCL for CPUs (2026.20), which loads the byte over it.
template <class Position>
NONZERO_ALWAYS_INLINE Position node_in(Lane held, Position position) {
  return position + static_cast<Position>(int(held.row) - int(position % window_height));
}

NONZERO_ALWAYS_INLINE std::int64_t row_at(const SlicesView& s, std::int64_t position) {
  return node_in(s.lanes[position], position);
}

/// The places of the edges of the node at a position, in the order of its row.
class EdgePlaces {
 public:
  NONZERO_ALWAYS_INLINE EdgePlaces(const SlicesView& s, std::int64_t position)
      : is_diagonal_(coding_of(s.slices[position / slice_height]) == Coding::diagonals),
        masks_(s.masks),
        step_(s.slices[position / slice_height].first_step),
        lane_(static_cast<int>(position % slice_height)),
        block_(s.block),
        node_(is_diagonal_ ? position : row_at(s, position)),
        is_left_over_(!is_diagonal_ && s.lanes[position].length == 0) {}

  NONZERO_ALWAYS_INLINE std::int64_t node() const { return node_; }
  NONZERO_ALWAYS_INLINE bool is_left_over() const { return is_left_over_; }
  NONZERO_ALWAYS_INLINE int next() {
    while (is_diagonal_ && (masks_[step_] >> lane_ & 1U) == 0) ++step_;
    return (step_++ * slice_height * block_ + lane_) * block_;
  }

 private:
  bool is_diagonal_;
  const std::uint32_t* masks_;
  int step_, lane_, block_;
  std::int64_t node_;
  bool is_left_over_;
};

}  // namespace nonzero::detail
