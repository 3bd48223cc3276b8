// Entries of trilinear finite-element matrices on a lattice of unit cubes, as products of 1D integrals.
#pragma once

#include "problems/patterns.hpp"

namespace bench {

/// The integral of (d phi_p / d x_a) (d phi_q / d x_b). With `embedded`, cubes surround the lattice.
inline double gradient_product(const Lattice& lattice, bool embedded, int p, int a, int q, int b) {
  const auto from = lattice.position(p), to = lattice.position(q);
  double product = 1;
  for (int d = 0; d < 3; ++d) {
    const int before = embedded || from[d] > 0 ? 1 : 0, after = embedded || from[d] < lattice.edge - 1 ? 1 : 0;
    const int step = to[d] - from[d];
    if (d == a && d == b) {
      product *= step == 0 ? before + after : -1;
    } else if (d == a || d == b) {
      product *= 0.5 * (step == 0 ? before - after : d == a ? -step : step);
    } else {
      product *= step == 0 ? (before + after) / 3.0 : 1 / 6.0;
    }
  }
  return product;
}

inline double hexahedral_laplacian(const Lattice& lattice, bool embedded, int p, int q) {
  double sum = 0;
  for (int d = 0; d < 3; ++d) sum += gradient_product(lattice, embedded, p, d, q, d);
  return sum;
}

/// Linear elasticity with Young's modulus 1 and Poisson's ratio 0.3, clamped at x = 0.
inline double hexahedral_elasticity(const Lattice& lattice, int row, int column) {
  constexpr double lambda = 0.3 / (1.3 * 0.4), mu = 1 / 2.6;
  const int p = row / 3, a = row % 3, q = column / 3, b = column % 3;
  if (p % lattice.edge == 0 || q % lattice.edge == 0) return row == column ? 1 : 0;
  return lambda * gradient_product(lattice, false, p, a, q, b) + mu * gradient_product(lattice, false, p, b, q, a) +
         (a == b ? mu * hexahedral_laplacian(lattice, false, p, q) : 0);
}

}  // namespace bench
