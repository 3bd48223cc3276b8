// Matrices as plain lists, and the serial product that every kernel is compared with. No Kokkos here.
#pragma once

#include <complex>
#include <limits>
#include <vector>

namespace test {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Entry {
  int row, column;
  Number value;
  bool operator==(const Entry&) const = default;
};

/// Entries may come in any order and may repeat.
struct Model {
  int rows = 0, cols = 0;
  std::vector<Entry> entries = {};
  bool operator==(const Model&) const = default;
};

/// Zeros are left out.
Model dense(const std::vector<Numbers>& rows);

/// The 3 x 3 tridiagonal (-1, 2, -1).
Model tridiagonal();

Model transposed(const Model& model, bool conjugate);

/// With zeros stored all over each block that has an entry.
Model with_full_blocks(Model model, int block);

/// Sorted by row and column, with repeats summed.
Model merged(const Model& model);

// The random models and vectors hold small multiples of 1/4, so every sum of products is exact even in
// float, in any order, and results can be compared for equality.

/// Of a size and kind drawn from the seed: scattered, banded, with empty or long rows, unsorted, with repeats.
Model random_model(unsigned seed, bool complex);

struct GridKind {
  int edge, block = 1;
  bool thinned = false;   // a third of the couplings dropped
  bool shuffled = false;  // the nodes in a random order
};

/// A symmetric matrix with sorted rows: the 9-point pattern on a square of nodes.
Model grid_model(const GridKind& kind);

Numbers random_numbers(std::size_t count, unsigned seed, bool complex);

/// alpha A x + beta y
Numbers reference_product(Number alpha, const Model& A, const Numbers& x, Number beta, const Numbers& y);
Numbers reference_product(const Model& A, const Numbers& x);

}  // namespace test
