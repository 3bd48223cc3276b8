// The application of docs/porting.md as it is before the port: Kokkos alone, with its own matrix, product and CG.
// It takes implicit time steps of the heat equation on a square grid.
#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <functional>

namespace app {

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;
using ConstVector = Kokkos::View<const double*>;

struct Matrix {
  int n;
  Kokkos::View<int*> offsets, columns;
  Kokkos::View<double*> values;
};

/// Overwrites the values with those of capacity + time_step * Laplacian. The heat capacity varies from cell to cell.
inline void set_time_step(const Matrix& m, double time_step) {
  Kokkos::parallel_for(
      "set time step", m.n, KOKKOS_LAMBDA(int i) {
        const double capacity = 1 + 20 * (i % 7);
        for (int e = m.offsets(i); e < m.offsets(i + 1); ++e) {
          m.values(e) = m.columns(e) == i ? capacity + 4 * time_step : -time_step;
        }
      });
}

/// The five-point matrix of a grid of `side` by `side` cells.
inline Matrix make_matrix(int side, double time_step) {
  const int n = side * side, entries = 5 * n - 4 * side;
  const Matrix m{n, Kokkos::View<int*>("offsets", n + 1), Kokkos::View<int*>("columns", entries),
                 Vector("values", entries)};
  const auto offsets = Kokkos::create_mirror_view(m.offsets), columns = Kokkos::create_mirror_view(m.columns);
  for (int i = 0, e = 0; i < n; ++i) {
    if (i >= side) columns(e++) = i - side;
    if (i % side > 0) columns(e++) = i - 1;
    columns(e++) = i;
    if (i % side < side - 1) columns(e++) = i + 1;
    if (i + side < n) columns(e++) = i + side;
    offsets(i + 1) = e;
  }
  Kokkos::deep_copy(m.offsets, offsets);
  Kokkos::deep_copy(m.columns, columns);
  set_time_step(m, time_step);
  return m;
}

/// y = m x
inline void product(const Exec& exec, const Matrix& m, const ConstVector& x, const Vector& y) {
  Kokkos::parallel_for(
      "product", Kokkos::RangePolicy<Exec>(exec, 0, m.n), KOKKOS_LAMBDA(int i) {
        double sum = 0;
        for (int e = m.offsets(i); e < m.offsets(i + 1); ++e) sum += m.values(e) * x(m.columns(e));
        y(i) = sum;
      });
}

/// The application's preconditioner: z is r over the diagonal of m.
inline void precondition(const Exec& exec, const Matrix& m, const ConstVector& r, const Vector& z) {
  Kokkos::parallel_for(
      "precondition", Kokkos::RangePolicy<Exec>(exec, 0, m.n), KOKKOS_LAMBDA(int i) {
        for (int e = m.offsets(i); e < m.offsets(i + 1); ++e) {
          if (m.columns(e) == i) z(i) = r(i) / m.values(e);
        }
      });
}

inline double dot(const ConstVector& x, const ConstVector& y) {
  double result = 0;
  Kokkos::parallel_reduce(
      "dot", x.size(), KOKKOS_LAMBDA(int i, double& sum) { sum += x(i) * y(i); }, result);
  return result;
}

/// y = a x + b y
inline void combine(double a, const ConstVector& x, double b, const Vector& y) {
  Kokkos::parallel_for(
      "combine", y.size(), KOKKOS_LAMBDA(int i) { y(i) = a * x(i) + b * y(i); });
}

/// Conjugate gradients from x = 0, to a relative residual of 1e-10. `apply(p, q)` sets q = A p. Returns the iterations.
inline int cg(const std::function<void(ConstVector, Vector)>& apply, const ConstVector& b, const Vector& x) {
  const Vector r("r", b.size()), p("p", b.size()), q("q", b.size());
  Kokkos::deep_copy(x, 0.0);
  Kokkos::deep_copy(r, b);
  Kokkos::deep_copy(p, b);
  double rho = dot(r, r);
  const double goal = 1e-20 * rho;
  int iterations = 0;
  for (; rho > goal && iterations < 1000; ++iterations) {
    apply(p, q);
    const double alpha = rho / dot(p, q), old_rho = rho;
    combine(alpha, p, 1, x);
    combine(-alpha, q, 1, r);
    rho = dot(r, r);
    combine(1, r, rho / old_rho, p);
  }
  return iterations;
}

/// |b - m x| / |b|
inline double relative_residual(const Matrix& m, const ConstVector& b, const ConstVector& x) {
  const Vector r("r", m.n);
  product(Exec(), m, x, r);
  combine(1, b, -1, r);
  return std::sqrt(dot(r, r) / dot(b, b));
}

}  // namespace app
