#include "check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bench {

template <class Real>
Reference::Reference(int rows, const int* offsets, const int* columns, const Real* values, bool complex)
    : rows_(rows), complex_(complex) {
  for (int i = 0; i < rows; ++i) {
    long double real = 0, imaginary = 0, scale = 0;
    for (std::size_t e = offsets[i]; e < static_cast<std::size_t>(offsets[i + 1]); ++e) {
      const long double x = x_value(columns[e]);
      real += values[complex ? 2 * e : e] * x;
      if (complex) imaginary += values[2 * e + 1] * x;
      scale += (complex ? std::hypot(values[2 * e], values[2 * e + 1]) : std::abs(values[e])) * x;
    }
    rows_[i] = {{real, imaginary}, static_cast<double>(scale), offsets[i + 1] - offsets[i]};
  }
}

template <class Real>
Verdict Reference::check(const Real* y) const {
  using Limits = std::numeric_limits<Real>;
  Verdict verdict;
  long double squares = 0;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const Row& row = rows_[i];
    const std::complex<long double> found(y[complex_ ? 2 * i : i], complex_ ? y[2 * i + 1] : 0);
    squares += found.real() * found.real() + found.imag() * found.imag();
    const long double distance = complex_ ? std::abs(found - row.sum) : std::abs(found.real() - row.sum.real());
    // Rounding stops being relative below the smallest normal number.
    const double error = static_cast<double>(distance / std::max<long double>(row.scale, Limits::min()));
    if (!(error <= (row.length + 2.0) * Limits::epsilon())) verdict.ok = false;
    verdict.error = std::isnan(error) ? error : std::max(verdict.error, error);
  }
  verdict.norm2_y = static_cast<double>(std::sqrt(squares));
  return verdict;
}

template Reference::Reference(int, const int*, const int*, const float*, bool);
template Reference::Reference(int, const int*, const int*, const double*, bool);
template Verdict Reference::check(const float*) const;
template Verdict Reference::check(const double*) const;

}  // namespace bench
