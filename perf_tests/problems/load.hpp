// This rank's rows of a problem's matrix, in the scalar of the run.
#pragma once

#include <nonzero/io/matrix_market.hpp>

#include "problems/problem.hpp"
#include "world.hpp"

namespace bench {

template <class Scalar>
HostMatrix<Scalar> own_rows_of(const HostMatrix<Scalar>& whole) {
  if (world().size == 1) return whole;
  const auto [first, count] = span_of(whole.rows(), 1);
  const int* const from = whole.row_offsets().data() + first;
  const auto offsets = nonzero::detail::allocate<int, Host>("bench::row_offsets", count + 1);
  for (int i = 0; i <= count; ++i) offsets(i) = from[i] - from[0];
  const std::pair entries(from[0], from[count]);
  return {count, whole.cols(), offsets, Kokkos::subview(whole.columns(), entries),
          Kokkos::subview(whole.values(), entries)};
}

template <class Scalar>
HostMatrix<Scalar> load(const Problem& problem, Values values, Body* body) {
  if (problem.family.empty()) return own_rows_of(nonzero::read_matrix_market<Scalar, Host>(problem.name));
  const HostMatrix<double> A = generate(problem, values, body);
  return {nonzero::unchecked, A.rows(),
          A.cols(),           A.row_offsets(),
          A.columns(),        nonzero::detail::shared_or_converted<Scalar, Host>(Host(), "bench::values", A.values())};
}

}  // namespace bench
