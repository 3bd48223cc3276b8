// Which rows of a saddle-point matrix are its constraints, as their diagonal entries tell. SaddlePoint and Partition
// must agree on that.
#pragma once

#include <nonzero/core/detail/scalar.hpp>

namespace nonzero::detail {

struct RowSign {
  bool has_diagonal;
  signed char sign;  // of the diagonal entry; 0 if that is nearer to the imaginary axis
  bool is_coupled;   // false for a Dirichlet condition, whose sign is anybody's choice

  template <class Scalar>
  KOKKOS_FUNCTION static RowSign of(const Scalar& diagonal, bool is_coupled) {
    const auto real = real_part(diagonal), imaginary = magnitude(imaginary_part(diagonal));
    return {diagonal != Scalar(0),
            static_cast<signed char>(real > imaginary    ? 1
                                     : real < -imaginary ? -1
                                                         : 0),
            is_coupled};
  }
};

/// K has the sign of most coupled rows.
struct SignCensus {
  double positive, negative;  // of the coupled rows
  double without_diagonal;

  KOKKOS_FUNCTION void add(const RowSign& row) {
    positive += row.is_coupled && row.sign > 0 ? 1 : 0;
    negative += row.is_coupled && row.sign < 0 ? 1 : 0;
    without_diagonal += row.has_diagonal ? 0 : 1;
  }
  KOKKOS_FUNCTION int sign_of_K() const { return negative > positive ? -1 : 1; }

  /// A Dirichlet condition of the other sign is one only beside a block C, as a fixed pressure is.
  KOKKOS_FUNCTION bool is_constraint(const RowSign& row) const {
    return !row.has_diagonal || (row.sign == -sign_of_K() && positive > 0 && negative > 0);
  }
};

}  // namespace nonzero::detail
