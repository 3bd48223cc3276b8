// What the tests of solvers and preconditioners share.
#pragma once

#include <gtest/gtest.h>

#include <nonzero/nonzero.hpp>

#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {

using nonzero::SolveStatus;
using Vector = Kokkos::View<double*>;

#ifdef TEST_HAS_KOKKOS_KERNELS
inline constexpr bool has_kokkos_kernels = true;
#else
inline constexpr bool has_kokkos_kernels = false;
#endif
inline constexpr const char* no_kokkos_kernels = "this build has no Kokkos Kernels";

#ifdef TEST_HAS_MUMPS
inline constexpr bool has_mumps = true;
#else
inline constexpr bool has_mumps = false;
#endif
inline constexpr const char* no_mumps = "this build has no sequential MUMPS";

inline std::vector<std::string> methods() { return {"cg", "bicgstab", "gmres", "minres", "cocg"}; }

inline std::vector<std::string> preconditioners() {
  std::vector<std::string> names = {"none", "jacobi", "block-jacobi", "chebyshev", "ilu", "amg"};
  if (has_kokkos_kernels) names.emplace_back("gauss-seidel");
  if (has_mumps) names.emplace_back("direct");
  return names;
}

inline testing::AssertionResult near(const Numbers& found, const Numbers& expected, double tolerance = 1e-12) {
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the length is " << found.size();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(std::abs(found[i] - expected[i]) <= tolerance))
      return testing::AssertionFailure() << "element " << i << " is " << found[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

/// |b - A x| / |b| by the reference product.
inline double relative_residual(const Model& A, const Numbers& b, const Numbers& x) {
  const Numbers r = reference_product(-1, A, x, 1, b);
  double rr = 0, bb = 0;
  for (std::size_t i = 0; i < b.size(); ++i) {
    rr += std::norm(r[i]);
    bb += std::norm(b[i]);
  }
  return std::sqrt(rr / bb);
}

/// The pattern of a grid, made Hermitian and positive definite. `skew` then makes it unsymmetric.
inline Model definite_model(const GridKind& kind, bool complex = false, double skew = 0) {
  Model model = grid_model(kind);
  std::vector<double> sums(model.rows, 0.125);
  std::erase_if(model.entries, [](const Entry& e) { return e.row == e.column; });
  for (Entry& e : model.entries) {
    const double sign = e.row < e.column ? 1 : -1, weight = 0.25 + std::abs(e.value);
    e.value = {-weight * (1 + sign * skew), complex ? sign / 8 : 0};
    sums[e.row] += std::abs(e.value);
  }
  for (int i = 0; i < model.rows; ++i) model.entries.push_back({i, i, sums[i]});
  return merged(model);
}

inline Model band(int n, double diagonal, double beside) {
  Model model{n, n};
  for (int i = 0; i < n; ++i) model.entries.push_back({i, i, diagonal});
  for (int i = 1; i < n && beside != 0; ++i)
    model.entries.insert(model.entries.end(), {{i, i - 1, beside}, {i - 1, i, beside}});
  return model;
}

/// The Laplacian of a square with `block` dofs a node, and one more node, first or last, that springs tie to all.
inline Model with_hub(int edge, int block, bool hub_first, double spring = 1e-3) {
  const Model grid = to_model(nonzero::gallery::laplace2d<double>(edge));
  const int nodes = grid.rows, shift = hub_first ? 1 : 0, hub = hub_first ? 0 : nodes;
  Model model{(nodes + 1) * block, (nodes + 1) * block};
  const auto add = [&](int i, int j, Number value) {
    for (int k = 0; k < block * block; ++k)
      model.entries.push_back({i * block + k / block, j * block + k % block, k / block == k % block ? value : 0});
  };
  for (const Entry& e : grid.entries) add(e.row + shift, e.column + shift, e.value + (e.row == e.column ? spring : 0));
  for (int i = shift; i < nodes + shift; ++i) {
    add(i, hub, -spring);
    add(hub, i, -spring);
  }
  add(hub, hub, nodes * spring);
  return model;
}

inline Model scaled(Model model, double factor) {
  for (Entry& e : model.entries) e.value *= factor;
  return model;
}

struct Solution {
  nonzero::SolveResult result;
  Numbers x;
};

/// From zero, unless there is a guess.
template <class Solver>
Solution solve(const Solver& solver, const Numbers& b, const Numbers& guess = {}) {
  using Scalar = typename Solver::scalar_type;
  using Exec = typename Solver::execution_space;
  const auto x = to_scalars<Scalar, Exec>(guess.empty() ? Numbers(b.size()) : guess);
  const nonzero::SolveResult result = solver.solve(to_scalars<Scalar, Exec>(b), x);
  return {result, to_numbers(x)};
}

template <class Matrix>
Numbers applied(const Matrix& M, const Numbers& x) {
  using Scalar = typename Matrix::scalar_type;
  const auto y = to_scalars<Scalar>(Numbers(M.rows(), not_a_number));
  nonzero::multiply(M, to_scalars<Scalar>(x), y);
  return to_numbers(y);
}

}  // namespace test
