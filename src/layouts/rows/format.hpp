// Rows of blocks for CPUs, cut into one part for each thread.
//
//   node i:  | mirrored blocks | plain blocks |
//            offsets[i]        splits[i]      offsets[i + 1]
//
// In a symmetric matrix, a block that joins two nodes of one part is stored once, with the later node. The
// thread uses it for that node's rows and, transposed, adds it to the earlier node's, which it has finished
// and still has in its cache. Blocks that join two parts are stored twice, so threads never share a row.
#pragma once

namespace nonzero::detail {

struct RowsView {
  int block;
  const int *offsets, *columns;
  const int* splits;  // null if no block is mirrored
};

}  // namespace nonzero::detail
