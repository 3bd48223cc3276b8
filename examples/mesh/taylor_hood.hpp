// Taylor-Hood elements for Stokes flow of viscosity 1: quadratic velocities, and linear pressures.
#pragma once

#include "mesh/shape.hpp"

namespace mesh {

/// Only the pressure couples the velocity's components, so a tetrahedron is three elements, one for each axis. Each has
/// ten velocities and then four pressures. Node n has the velocities 3 n to 3 n + 2, and all pressures come last.
inline Kokkos::View<int**> stokes_dofs(const QuadraticMesh& mesh) {
  const int first_pressure = 3 * static_cast<int>(mesh.nodes.size());
  std::vector<std::array<int, 14>> elements;
  for (const auto& nodes : mesh.tetrahedra) {
    for (int axis = 0; axis < 3; ++axis) {
      auto& dofs = elements.emplace_back();
      for (int i = 0; i < 10; ++i) dofs[i] = 3 * nodes[i] + axis;
      for (int i = 0; i < 4; ++i) dofs[10 + i] = first_pressure + nodes[i];
    }
  }
  return on_device(elements);
}

/// The shape functions at one of the four points that integrate quadratics exactly.
struct GaussPoint {
  double weight, pressure[4] = {}, velocity_gradient[10][3] = {};

  KOKKOS_FUNCTION GaussPoint(const Shape& shape, int point) : weight(shape.volume / 4) {
    constexpr double far = 0.1381966011250105;  // (5 - sqrt 5) / 20
    for (int i = 0; i < 4; ++i) pressure[i] = i == point ? 1 - 3 * far : far;
    for (int d = 0; d < 3; ++d) {
      for (int i = 0, edge = 4; i < 4; ++i) {
        velocity_gradient[i][d] = (4 * pressure[i] - 1) * shape.gradient[i][d];
        for (int j = i + 1; j < 4; ++j, ++edge)
          velocity_gradient[edge][d] = 4 * (pressure[i] * shape.gradient[j][d] + pressure[j] * shape.gradient[i][d]);
      }
    }
  }
};

/// [K B'; B 0], with the integrals of grad v_i . grad v_j in K, and of -q_i div v_j in B.
inline Kokkos::View<double***> stokes_matrices(const DeviceMesh& mesh) {
  const Kokkos::View<double***> matrices("element matrices", 3 * mesh.tetrahedra.extent(0), 14, 14);
  Kokkos::parallel_for(
      "stokes matrices", matrices.extent(0), KOKKOS_LAMBDA(int e) {
        const Shape shape(mesh, e / 3);
        for (int point = 0; point < 4; ++point) {
          const GaussPoint at(shape, point);
          for (int j = 0; j < 10; ++j) {
            const double* const q = at.velocity_gradient[j];
            for (int i = 0; i < 10; ++i) {
              const double* const p = at.velocity_gradient[i];
              matrices(e, i, j) += at.weight * (p[0] * q[0] + p[1] * q[1] + p[2] * q[2]);
            }
            for (int i = 0; i < 4; ++i) {
              matrices(e, 10 + i, j) -= at.weight * at.pressure[i] * q[e % 3];
              matrices(e, j, 10 + i) = matrices(e, 10 + i, j);
            }
          }
        }
      });
  return matrices;
}

/// The integrals of the shape functions of the velocity along x, and 0 for the other dofs.
inline Kokkos::View<double**> x_velocity_weights(const DeviceMesh& mesh) {
  const Kokkos::View<double**> weights("element weights", 3 * mesh.tetrahedra.extent(0), 14);
  Kokkos::parallel_for(
      "velocity weights", mesh.tetrahedra.extent(0), KOKKOS_LAMBDA(int t) {
        const double volume = Shape(mesh, t).volume;
        for (int i = 0; i < 10; ++i) weights(3 * t, i) = i < 4 ? -volume / 20 : volume / 5;
      });
  return weights;
}

}  // namespace mesh
