// A whole matrix as a factorization takes it: checked, in units in which its rows and columns are alike, and as one
// triangle if it is symmetric. Free of Kokkos.
#pragma once

#include <cstdint>
#include <vector>

namespace nonzero::detail {

/// Each row ascends, with no repeats.
struct WholePattern {
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> columns = {};

  int rows() const { return static_cast<int>(offsets.size()) - 1; }
};

/// It is `left .* A .* right`, whose factors are powers of 2. T is double or std::complex<double>.
template <class T>
struct ScaledMatrix {
  /// Refuses a value that is not finite, and a row or a column of zeros.
  static ScaledMatrix of(const WholePattern& pattern, const std::vector<T>& values, bool may_be_symmetric);

  /// As that of a constraint on the mean. It slows most orderings to a crawl.
  bool has_dense_row() const;

  /// |y|' |this| |x|
  double sum_of_sizes(const std::vector<T>& y, const std::vector<T>& x) const;

  /// Ties the row's dof to the ground, by a spring as stiff as its diagonal entry. The pattern has that.
  void add_spring(int row);

  bool is_symmetric = false;                 // to within rounding. It then has only the lower triangle
  std::vector<int> rows = {}, columns = {};  // counted from 1
  std::vector<T> values = {};
  std::vector<double> left = {}, right = {};
};

}  // namespace nonzero::detail
