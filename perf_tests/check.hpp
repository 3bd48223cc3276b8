// The benchmark's check: row by row against a serial product in long double.
#pragma once

#include <complex>
#include <vector>

namespace bench {

struct Verdict {
  double error = 0;  // the largest |y - A x| / (|A| |x|) of a row
  double norm2_y = 0;
  bool ok = true;
};

inline double x_value(int j) { return 1 + (j % 7) / 8.0; }

class Reference {
 public:
  /// `values` holds a real and an imaginary part for each entry if `complex`.
  template <class Real>
  Reference(int rows, const int* offsets, const int* columns, const Real* values, bool complex);

  /// A row passes within the rounding error that any order of summing it could make in `Real`.
  template <class Real>
  Verdict check(const Real* y) const;

 private:
  struct Row {
    std::complex<long double> sum;
    double scale;
    int length;
  };

  std::vector<Row> rows_;
  bool complex_;
};

}  // namespace bench
