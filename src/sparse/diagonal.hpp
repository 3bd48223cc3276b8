// The inverse of a matrix's diagonal.
#pragma once

#include <nonzero/formats/detail/split_matrix.hpp>
#include <nonzero/formats/operations.hpp>

namespace nonzero::detail {

template <class Scalar>
KOKKOS_FUNCTION bool has_inverse(const Scalar& value) {
  return value != Scalar(0) && is_finite(value) && is_finite(Scalar(1) / value);
}

/// For a diagonal entry of that `size` which has no inverse.
[[noreturn]] inline void refuse_diagonal(const char* function, Index row, double size) {
  fail(function, "the diagonal entry of row ", row,
       size == 0 ? " is zero or absent; for constraints and pressures, use SaddlePoint"
                 : join(" has the size ", size, ", and no finite inverse"));
}

/// Refuses a row whose diagonal has no inverse, in the name of `function`.
template <class Scalar, class Exec>
Array<Scalar, Exec> invert_diagonal(const Exec& exec, const char* function, const SplitMatrix<Scalar, Exec>& split) {
  const Entries<Scalar, Exec>& A = split.local;
  const auto inverse = allocate<Scalar, Exec>("Nonzero::inverse_diagonal", A.rows());
  sum_diagonal(exec, A.view(), inverse.data(), A.rows());
  const Index bad = first_where(
      "Nonzero::invert_diagonal", exec, A.rows(), NONZERO_LAMBDA(Index i) {
        if (!has_inverse(inverse(i))) return true;
        inverse(i) = Scalar(1) / inverse(i);
        return false;
      });
  if (bad == A.rows()) return inverse;
  refuse_diagonal(function, split.first_row + bad, magnitude(element(exec, inverse, bad)));
}

}  // namespace nonzero::detail
