// A problem's matrix in the scalar of the run.
#pragma once

#include <nonzero/io/matrix_market.hpp>

#include "problems/problem.hpp"

namespace bench {

template <class Scalar>
HostMatrix<Scalar> load(const Problem& problem, Values values) {
  if (problem.family.empty()) return nonzero::read_matrix_market<Scalar, Host>(problem.name);
  const HostMatrix<double> A = generate(problem, values);
  if constexpr (std::is_same_v<Scalar, double>) {
    return A;
  } else {
    return {nonzero::unchecked, A.rows(),
            A.cols(),           A.row_offsets(),
            A.columns(),        nonzero::detail::converted<Scalar, Host>(Host(), "bench::values", A.values())};
  }
}

}  // namespace bench
