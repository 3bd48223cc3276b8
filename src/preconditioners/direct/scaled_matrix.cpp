#include "preconditioners/direct/scaled_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <nonzero/core/error.hpp>

namespace nonzero::detail {
namespace {

double size_of_entry(double value) { return std::abs(value); }
double size_of_entry(std::complex<double> value) { return std::abs(value.real()) + std::abs(value.imag()); }

/// About 1 / sqrt(size), as a power of 2. It is 1 from 1/2 to below 4.
double inverse_root(double size) { return std::ldexp(1.0, -std::ilogb(size) / 2); }

template <class T>
T entry_at(const WholePattern& pattern, const std::vector<T>& values, int i, int j) {
  const auto first = pattern.columns.begin(), end = first + pattern.offsets[i + 1];
  const auto found = std::lower_bound(first + pattern.offsets[i], end, j);
  return found != end && *found == j ? values[found - first] : T(0);
}

template <class T>
void refuse_bad_lines(const WholePattern& pattern, const std::vector<T>& values) {
  std::vector<char> has_column(pattern.rows());
  for (int i = 0; i < pattern.rows(); ++i) {
    bool has_row = false;
    for (auto e = pattern.offsets[i]; e < pattern.offsets[i + 1]; ++e) {
      if (!std::isfinite(size_of_entry(values[e])))
        fail("Direct", "the entry in row ", i, " and column ", pattern.columns[e], " is not finite");
      if (values[e] == T(0)) continue;
      has_row = true;
      has_column[pattern.columns[e]] = 1;
    }
    if (!has_row)
      fail("Direct", "the matrix is singular: row ", i, " has only zeros. If no element uses it, fix that dof");
  }
  if (const auto j = std::find(has_column.begin(), has_column.end(), 0) - has_column.begin(); j < pattern.rows())
    fail("Direct", "the matrix is singular: column ", j, " has only zeros, so no equation has the dof of row ", j);
}

/// An assembly sums an entry and its mirror in different orders. `roots` are those of the diagonal entries' sizes.
template <class T>
bool is_symmetric_but_for_rounding(const WholePattern& pattern, const std::vector<T>& values,
                                   const std::vector<double>& roots) {
  constexpr double rounding = 0x1p-48;
  for (int i = 0; i < pattern.rows(); ++i) {
    for (auto e = pattern.offsets[i]; e < pattern.offsets[i + 1]; ++e) {
      const int j = pattern.columns[e];
      const double scale = std::max(size_of_entry(values[e]), roots[i] * roots[j]);
      if (size_of_entry(values[e] - entry_at(pattern, values, j, i)) > rounding * scale) return false;
    }
  }
  return true;
}

/// Those that give a unit diagonal. A multiplier has no diagonal entry, and follows the dofs that it holds.
template <class T>
std::vector<double> first_scales(const WholePattern& pattern, const std::vector<T>& values,
                                 const std::vector<double>& roots) {
  std::vector<double> scales(roots.size());
  for (int i = 0; i < pattern.rows(); ++i) {
    double root = roots[i];
    for (auto e = pattern.offsets[i]; roots[i] == 0 && e < pattern.offsets[i + 1]; ++e) {
      if (const double other = roots[pattern.columns[e]]; other > 0)
        root = std::max(root, size_of_entry(values[e]) / other);
    }
    scales[i] = std::isnormal(root) ? std::ldexp(1.0, -std::ilogb(root)) : 1;
  }
  return scales;
}

/// Ruiz's equilibration, until the largest entry of each row and column is about 1. A pass halves the exponents.
template <class T>
void equilibrate(ScaledMatrix<T>& A) {
  constexpr int most_passes = 12;
  const std::size_t n = A.left.size();
  bool is_settled = false;
  for (int pass = 0; pass < most_passes && !is_settled; ++pass) {
    std::vector<double> of_rows(n), own_of_columns(A.is_symmetric ? 0 : n);
    std::vector<double>& of_columns = A.is_symmetric ? of_rows : own_of_columns;
    for (std::size_t e = 0; e < A.values.size(); ++e) {
      const int i = A.rows[e] - 1, j = A.columns[e] - 1;
      const double size = A.left[i] * size_of_entry(A.values[e]) * A.right[j];
      of_rows[i] = std::max(of_rows[i], size);
      of_columns[j] = std::max(of_columns[j], size);
    }
    is_settled = true;
    const auto improve = [&](double& scale, double largest) {
      const double factor = largest > 0 ? inverse_root(std::min(largest, 0x1p1000)) : 1;
      scale *= factor;
      is_settled = is_settled && factor == 1;
    };
    for (std::size_t i = 0; i < n; ++i) {
      improve(A.left[i], of_rows[i]);
      improve(A.right[i], of_columns[i]);
    }
  }
  for (std::size_t e = 0; e < A.values.size(); ++e)
    A.values[e] = A.left[A.rows[e] - 1] * A.values[e] * A.right[A.columns[e] - 1];
}

}  // namespace

template <class T>
ScaledMatrix<T> ScaledMatrix<T>::of(const WholePattern& pattern, const std::vector<T>& values, bool may_be_symmetric) {
  refuse_bad_lines(pattern, values);
  std::vector<double> roots(pattern.rows());
  for (int i = 0; i < pattern.rows(); ++i) roots[i] = std::sqrt(size_of_entry(entry_at(pattern, values, i, i)));

  ScaledMatrix A{may_be_symmetric && is_symmetric_but_for_rounding(pattern, values, roots)};
  const std::size_t expected = A.is_symmetric ? (values.size() + roots.size()) / 2 : values.size();
  A.rows.reserve(expected);
  A.columns.reserve(expected);
  A.values.reserve(expected);
  for (int i = 0; i < pattern.rows(); ++i) {
    for (auto e = pattern.offsets[i]; e < pattern.offsets[i + 1]; ++e) {
      if (A.is_symmetric && pattern.columns[e] > i) break;
      A.rows.push_back(i + 1);
      A.columns.push_back(pattern.columns[e] + 1);
      A.values.push_back(values[e]);
    }
  }
  A.left = A.right = first_scales(pattern, values, roots);
  equilibrate(A);
  return A;
}

template <class T>
bool ScaledMatrix<T>::has_dense_row() const {
  std::vector<int> entries(left.size() + 1);  // of a row and its column
  for (const int i : rows) ++entries[i];
  for (const int j : columns) ++entries[j];
  const double most = 10 * std::sqrt(static_cast<double>(left.size())) * (is_symmetric ? 1 : 2);
  return *std::max_element(entries.begin(), entries.end()) > most;
}

template <class T>
double ScaledMatrix<T>::sum_of_sizes(const std::vector<T>& y, const std::vector<T>& x) const {
  double sum = 0;
  for (std::size_t e = 0; e < values.size(); ++e) {
    const int i = rows[e] - 1, j = columns[e] - 1;
    const double mirror = is_symmetric && i != j ? size_of_entry(y[j]) * size_of_entry(x[i]) : 0;
    sum += size_of_entry(values[e]) * (size_of_entry(y[i]) * size_of_entry(x[j]) + mirror);
  }
  return sum;
}

template <class T>
void ScaledMatrix<T>::add_spring(int row) {
  auto e = std::lower_bound(rows.begin(), rows.end(), row + 1) - rows.begin();
  while (columns[e] != row + 1) ++e;
  values[e] += values[e] == T(0) ? T(1) : values[e];
}

template struct ScaledMatrix<double>;
template struct ScaledMatrix<std::complex<double>>;

}  // namespace nonzero::detail
