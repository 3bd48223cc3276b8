// Views of rank 2 as lists of their columns, and what solvers make of them.
#pragma once

#include "support/solving.hpp"
#include "support/systems.hpp"

namespace test {

using ColumnList = std::vector<Numbers>;

inline ColumnList random_columns(int rows, int count, bool complex = false) {
  ColumnList columns(count);
  for (int k = 0; k < count; ++k) columns[k] = random_numbers(rows, k + 1, complex);
  return columns;
}

/// a^H b
inline Number inner(const Numbers& a, const Numbers& b) {
  Number sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::conj(a[i]) * b[i];
  return sum;
}

template <class Scalar = double, class Layout = Kokkos::LayoutLeft>
Kokkos::View<Scalar**, Layout> to_columns(const ColumnList& columns) {
  const Kokkos::View<Scalar**, Layout> view("test::columns", columns.at(0).size(), columns.size());
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    for (std::size_t i = 0; i < columns[k].size(); ++i)
      host(i, k) = nonzero::detail::make_scalar<Scalar>(columns[k][i].real(), columns[k][i].imag());
  }
  Kokkos::deep_copy(view, host);
  return view;
}

struct Solutions {
  std::vector<nonzero::SolveResult> results;
  ColumnList X;
};

/// From zero, unless there are guesses.
template <class Solver>
Solutions solve_columns(const Solver& solver, const ColumnList& B, const ColumnList& guesses = {}) {
  using Scalar = typename Solver::scalar_type;
  const auto X = to_columns<Scalar>(guesses.empty() ? ColumnList(B.size(), Numbers(B[0].size())) : guesses);
  const auto results = solver.solve(to_columns<Scalar>(B), X);
  return {results, columns_of(X)};
}

struct Modes {
  nonzero::EigenResult result;
  ColumnList X;
};

template <class Solver>
Modes find_modes(const Solver& solver, const ColumnList& guesses) {
  const auto X = to_columns<typename Solver::scalar_type>(guesses);
  const nonzero::EigenResult result = solver.solve(X);
  return {result, columns_of(X)};
}

/// Whether this build has what Lobpcg needs.
inline bool has_lapack() {
  return !refuses([] { [[maybe_unused]] const nonzero::Lobpcg solver(to_matrix(tridiagonal())); }, {"needs LAPACK"});
}
inline constexpr const char* no_lapack = "this build has no LAPACK";

inline testing::AssertionResult near_values(const std::vector<double>& found, const std::vector<double>& expected,
                                            double tolerance) {
  return near(Numbers(found.begin(), found.end()), Numbers(expected.begin(), expected.end()), tolerance);
}

}  // namespace test
