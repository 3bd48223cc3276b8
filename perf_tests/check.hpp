// The benchmark's check: element by element against a product in long double.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "options.hpp"
#include "problems/share.hpp"

namespace bench {

struct Verdict {
  double error = 0;  // the largest |y - A x| / (|A| |x|) of an element
  double norm2_y = 0;
  bool ok = true;
};

/// NaN is the worst.
inline double worse(double error, double other) { return std::isnan(other) ? other : std::max(error, other); }

/// From one column of x to the next, element j grows by this. So two sums a row give the product of any column.
inline double x_step(int j) { return (1 + j % 5) / 8.0; }
inline double x_value(int j, int column = 0) { return 1 + (j % 7) / 8.0 + column * x_step(j); }

/// Where this rank's rows lie in the matrix, and which elements of a transposed product are its own.
struct Placement {
  int first_row = 0, global_cols = 0, first_col = 0, own_cols = 0;
  Renumbering original = unchanged;  // x is defined in the numbering of the problem as given
};

class Reference {
 public:
  /// `values` holds a real and an imaginary part for each entry if `complex`.
  template <class Real>
  Reference(int rows, const int* offsets, const int* columns, const Real* values, bool complex,
            const Variant& variant = {}, const Placement& place = {});

  /// An element passes within the rounding error that any order of summing it could make in `Real`.
  template <class Real>
  Verdict check(const Real* y, Layout layout = Layout::left) const;

 private:
  struct Sum {
    std::complex<long double> value;
    double scale = 0;
    int terms = 0;
  };

  static std::vector<Sum> own_part_of_total(const std::vector<Sum>& sums, const Placement& place);

  std::vector<Sum> first_, step_;  // the products with x's first column and, if it has several, with x_step
  int columns_;
  bool complex_;
};

}  // namespace bench
