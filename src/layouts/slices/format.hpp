// Slices of 32 nodes, stored step by step, so that neighbouring threads read neighbouring values.
//
//            step 0    step 1    step 2
//   values | a0..a31 | b0..b31 | c0..c31 |  next slice ...
//
// With blocks, a step holds the first column of its 32 blocks, then the second, and so on.
// A slice finds its columns in the cheapest of four ways. Codes fill rows of 32 words, a word for each lane.
//   diagonals  column = node + offsets[step], in the lanes that masks[step] names
//   bits8      column = node + dictionary[code], from the matrix's 256 fullest diagonals
//   bits16     column = pages[code / 2048] + code; the slice's first row of words holds its 32 pages
//   bits32     column = code
// Unless all eight slices of a window use diagonals, its 256 nodes are sorted by falling length, which
// keeps the padding small. `lanes` then gives each lane's node in the window and its length.
#pragma once

#include <cstdint>

namespace nonzero::detail {

inline constexpr int slice_height = 32;
inline constexpr int window_height = 256;
inline constexpr int page_bits = 11;
inline constexpr int longest_sliced_row = 255;

enum class Coding : std::uint32_t { diagonals, bits8, bits16, bits32 };

inline constexpr std::uint32_t coding_count = 4;

struct alignas(8) Slice {
  int first_step;
  std::uint32_t codes;  // coding_count * (its first row of words) + its Coding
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
};

}  // namespace nonzero::detail
