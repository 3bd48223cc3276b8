// Slices of 32 rows, stored step by step, so that the 32 lanes read neighbouring values.
//
//            step 0    step 1    step 2
//   values | a0..a31 | b0..b31 | c0..c31 |  next slice ...
//
// A slice finds its columns in the cheapest of three ways:
//   diagonals  column = row + bases[step], in the lanes that masks[step] names
//   bits16     column = bases[step] + code, two steps' codes to a word
//   bits32     column = code
// Unless all eight slices of a window use diagonals, its 256 rows are sorted by falling length, which
// keeps the padding small. `lanes` then gives each lane's row in the window and its length.
#pragma once

#include <cstdint>

namespace nonzero::detail {

inline constexpr int slice_height = 32;
inline constexpr int window_height = 256;

enum class Coding : std::uint32_t { diagonals, bits16, bits32 };

struct alignas(8) Slice {
  int first_step;
  std::uint32_t codes;  // 4 * (its first row of 32 words) + its Coding
};

struct alignas(2) Lane {
  std::uint8_t row, length;
};

struct SlicesView {
  int rows, cols;
  const Slice* slices;  // and one more, which ends the last
  const int* bases;
  const std::uint32_t *masks, *words;
  const Lane* lanes;
};

}  // namespace nonzero::detail
