// The geometry of one element, for the kernels that make element matrices.
#pragma once

#include "mesh/p1.hpp"

namespace mesh {

/// A tetrahedron's volume, and the gradients of its four shape functions.
struct Shape {
  double volume = 0, gradient[4][3] = {};

  KOKKOS_FUNCTION Shape(const DeviceMesh& mesh, int e) {
    const auto edge = [&](int k, int d) {
      return mesh.nodes(mesh.tetrahedra(e, 1 + k % 3), d % 3) - mesh.nodes(mesh.tetrahedra(e, 0), d % 3);
    };
    for (int k = 0; k < 3; ++k) {
      for (int d = 0; d < 3; ++d)
        gradient[k + 1][d] = edge(k + 1, d + 1) * edge(k + 2, d + 2) - edge(k + 1, d + 2) * edge(k + 2, d + 1);
    }
    const double determinant = edge(0, 0) * gradient[1][0] + edge(0, 1) * gradient[1][1] + edge(0, 2) * gradient[1][2];
    for (int k = 1; k < 4; ++k) {
      for (int d = 0; d < 3; ++d) {
        gradient[k][d] /= determinant;
        gradient[0][d] -= gradient[k][d];
      }
    }
    volume = (determinant < 0 ? -determinant : determinant) / 6;
  }

  KOKKOS_FUNCTION double dot(int i, int j) const {
    return gradient[i][0] * gradient[j][0] + gradient[i][1] * gradient[j][1] + gradient[i][2] * gradient[j][2];
  }
};

}  // namespace mesh
