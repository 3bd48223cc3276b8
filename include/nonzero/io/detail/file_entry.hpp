// An entry of a Matrix Market file, the same for every scalar, index type and space.
#pragma once

#include <cstdint>
#include <nonzero/io/matrix_market_header.hpp>

namespace nonzero::detail {

/// With 0-based indices. A float is held exactly.
struct FileEntry {
  std::int64_t row, column;
  double real, imaginary;
};

/// The entry that a symmetry implies across the diagonal.
inline FileEntry mirrored(const FileEntry& entry, MatrixMarketOptions::Symmetry symmetry) {
  using Symmetry = MatrixMarketOptions::Symmetry;
  return {entry.column, entry.row, symmetry == Symmetry::skew_symmetric ? -entry.real : entry.real,
          symmetry == Symmetry::symmetric ? entry.imaginary : -entry.imaginary};
}

struct ScalarKind {
  bool complex, single;
};

}  // namespace nonzero::detail
