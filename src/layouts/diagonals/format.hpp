// Whole diagonals of nodes, with no index for any entry: the layout of grids.
//
//   | a b . |    values  - c f | a d g | b e -    one plane of `pitch` values for each diagonal
//   | c d e |    steps   -1      0       1        "-" is padding, which is stored as -0
//   | . f g |
//
// With blocks, a diagonal has a plane for each column of its blocks. A symmetric matrix stores no diagonal
// below the main one: such a step reads its mirror's plane, which the cache still holds from earlier rows.
#pragma once

namespace nonzero::detail {

struct alignas(8) DiagonalStep {
  int offset;       // column - row, in nodes
  int first_value;  // of the diagonal that holds its values
};

struct DiagonalsView {
  int rows, cols;  // in nodes
  int pitch;
  int count, mirrored;  // the first `mirrored` of the steps read their mirrors
  const DiagonalStep* steps;
};

}  // namespace nonzero::detail
