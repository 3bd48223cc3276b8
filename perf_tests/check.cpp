#include "check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "threads.hpp"
#include "world.hpp"

namespace bench {

template <class Real>
Reference::Reference(int rows, const int* offsets, const int* columns, const Real* values, bool complex,
                     const Variant& variant, const Placement& place)
    : columns_(variant.columns), complex_(complex) {
  const auto product_with = [&](double (*x_at)(int)) {
    std::vector<Sum> sums(variant.transposed ? place.global_cols : rows);
    const auto add_rows = [&](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        for (std::size_t e = offsets[i]; e < static_cast<std::size_t>(offsets[i + 1]); ++e) {
          const double x = x_at(place.original(variant.transposed ? place.first_row + i : columns[e]));
          const double real = values[complex ? 2 * e : e], imaginary = complex ? values[2 * e + 1] : 0;
          Sum& sum = sums[variant.transposed ? columns[e] : i];
          sum.value += std::complex<long double>(real, imaginary) * static_cast<long double>(x);
          sum.scale += (complex ? std::hypot(real, imaginary) : std::abs(real)) * x;
          ++sum.terms;
        }
      }
    };
    variant.transposed ? add_rows(0, rows) : in_parallel(rows, add_rows);
    if (variant.transposed && world().size > 1) return own_part_of_total(sums, place);
    return sums;
  };
  first_ = product_with([](int j) { return x_value(j); });
  if (columns_ > 1) step_ = product_with(x_step);
}

// The ranks add in double. That errs by no more than a kernel may, and the check allows for twice that.
std::vector<Reference::Sum> Reference::own_part_of_total(const std::vector<Sum>& sums, const Placement& place) {
  std::vector<double> real, imaginary, scale, terms;
  for (const Sum& sum : sums) {
    real.push_back(static_cast<double>(sum.value.real()));
    imaginary.push_back(static_cast<double>(sum.value.imag()));
    scale.push_back(sum.scale);
    terms.push_back(sum.terms);
  }
  for (std::vector<double>* part : {&real, &imaginary, &scale, &terms})
    world().ranks->sum(part->data(), place.global_cols);
  std::vector<Sum> own;
  for (int j = place.first_col; j < place.first_col + place.own_cols; ++j)
    own.push_back({{real[j], imaginary[j]}, scale[j], static_cast<int>(terms[j])});
  return own;
}

template <class Real>
Verdict Reference::check(const Real* y, Layout layout) const {
  using Limits = std::numeric_limits<Real>;
  struct Piece {
    double error = 0;
    long double squares = 0;
    bool ok = true;
  };
  const std::size_t length = first_.size();
  std::vector<Piece> pieces(length / piece_length + 1);
  in_parallel(static_cast<int>(length), [&](std::size_t begin, std::size_t end) {
    Piece piece;
    for (std::size_t i = begin; i < end; ++i) {
      for (int k = 0; k < columns_; ++k) {
        Sum expected = first_[i];
        if (k > 0) {
          expected.value += step_[i].value * static_cast<long double>(k);
          expected.scale += step_[i].scale * k;
        }
        const std::size_t at = layout == Layout::left ? k * length + i : i * columns_ + k;
        const std::complex<long double> found(y[complex_ ? 2 * at : at], complex_ ? y[2 * at + 1] : 0);
        const std::complex<long double> miss = found - expected.value;
        // Rounding stops being relative below the smallest normal number.
        const auto error = static_cast<double>((complex_ ? std::abs(miss) : std::abs(miss.real())) /
                                               std::max<long double>(expected.scale, Limits::min()));
        piece.ok = piece.ok && error <= (expected.terms + 2.0) * Limits::epsilon();
        piece.error = worse(piece.error, error);
        piece.squares += found.real() * found.real() + found.imag() * found.imag();
      }
    }
    pieces[begin / piece_length] = piece;
  });
  Piece all;
  for (const Piece& piece : pieces)
    all = {worse(all.error, piece.error), all.squares + piece.squares, all.ok && piece.ok};
  return {all.error, static_cast<double>(std::sqrt(all.squares)), all.ok};
}

template Reference::Reference(int, const int*, const int*, const float*, bool, const Variant&, const Placement&);
template Reference::Reference(int, const int*, const int*, const double*, bool, const Variant&, const Placement&);
template Verdict Reference::check(const float*, Layout) const;
template Verdict Reference::check(const double*, Layout) const;

}  // namespace bench
