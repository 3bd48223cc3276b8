#include "mesh/p1.hpp"

#include "mesh/shape.hpp"

namespace mesh {

DeviceMesh::DeviceMesh(const Mesh& mesh)
    : nodes(on_device(mesh.nodes)),
      tetrahedra(on_device(mesh.tetrahedra)),
      boundary_nodes(on_device(mesh::boundary_nodes(mesh))) {}

Kokkos::View<double***> laplace_matrices(const DeviceMesh& mesh) {
  const Kokkos::View<double***> matrices("element matrices", mesh.tetrahedra.extent(0), 4, 4);
  Kokkos::parallel_for(
      "laplace matrices", matrices.extent(0), KOKKOS_LAMBDA(int e) {
        const Shape shape(mesh, e);
        for (int i = 0; i < 4; ++i) {
          for (int j = 0; j <= i; ++j) matrices(e, i, j) = matrices(e, j, i) = shape.volume * shape.dot(i, j);
        }
      });
  return matrices;
}

Kokkos::View<double***> mass_matrices(const DeviceMesh& mesh, int dofs_a_node, double density) {
  const int dofs = 4 * dofs_a_node;
  const Kokkos::View<double***> matrices("element matrices", mesh.tetrahedra.extent(0), dofs, dofs);
  Kokkos::parallel_for(
      "mass matrices", matrices.extent(0), KOKKOS_LAMBDA(int e) {
        const double mass = density * Shape(mesh, e).volume;
        for (int i = 0; i < dofs; ++i) {
          for (int j = i % dofs_a_node; j < dofs; j += dofs_a_node) matrices(e, i, j) = mass / (i == j ? 10 : 20);
        }
      });
  return matrices;
}

Kokkos::View<double**> unit_loads(const DeviceMesh& mesh) {
  const Kokkos::View<double**> loads("element loads", mesh.tetrahedra.extent(0), 4);
  Kokkos::parallel_for(
      "unit loads", loads.extent(0), KOKKOS_LAMBDA(int e) {
        const double share = Shape(mesh, e).volume / 4;
        for (int i = 0; i < 4; ++i) loads(e, i) = share;
      });
  return loads;
}

void linearize_heat(const DeviceMesh& mesh, const Kokkos::View<const double*>& u, double source,
                    const Kokkos::View<double**>& residuals, const Kokkos::View<double***>& jacobians) {
  Kokkos::parallel_for(
      "linearize heat", mesh.tetrahedra.extent(0), KOKKOS_LAMBDA(int e) {
        const Shape shape(mesh, e);
        double mean = 0;
        for (int j = 0; j < 4; ++j) mean += u(mesh.tetrahedra(e, j)) / 4;
        const double conductivity = 1 + mean * mean;
        for (int i = 0; i < 4; ++i) {
          double flux = 0;
          for (int j = 0; j < 4; ++j) flux += shape.dot(i, j) * u(mesh.tetrahedra(e, j));
          residuals(e, i) = shape.volume * (conductivity * flux - source / 4);
          for (int j = 0; j < 4; ++j)
            jacobians(e, i, j) = shape.volume * (conductivity * shape.dot(i, j) + mean / 2 * flux);
        }
      });
}

Kokkos::View<int*> dofs_of(const std::vector<int>& nodes) {
  std::vector<int> dofs;
  for (const int node : nodes) dofs.insert(dofs.end(), {3 * node, 3 * node + 1, 3 * node + 2});
  return on_device(dofs);
}

Kokkos::View<int**> elasticity_dofs(const DeviceMesh& mesh) {
  const Kokkos::View<int**> dofs("element dofs", mesh.tetrahedra.extent(0), 12);
  Kokkos::parallel_for(
      "elasticity dofs", dofs.extent(0), KOKKOS_LAMBDA(int e) {
        for (int i = 0; i < 12; ++i) dofs(e, i) = 3 * mesh.tetrahedra(e, i / 3) + i % 3;
      });
  return dofs;
}

Kokkos::View<double***> elasticity_matrices(const DeviceMesh& mesh, double youngs_modulus, double poissons_ratio) {
  const double mu = youngs_modulus / (2 + 2 * poissons_ratio),
               lambda = 2 * mu * poissons_ratio / (1 - 2 * poissons_ratio);
  const Kokkos::View<double***> matrices("element matrices", mesh.tetrahedra.extent(0), 12, 12);
  Kokkos::parallel_for(
      "elasticity matrices", matrices.extent(0), KOKKOS_LAMBDA(int e) {
        const Shape shape(mesh, e);
        for (int i = 0; i < 12; ++i) {
          for (int j = 0; j <= i; ++j) {
            const double *const p = shape.gradient[i / 3], *const q = shape.gradient[j / 3];
            const int a = i % 3, b = j % 3;
            const double stress = lambda * p[a] * q[b] + mu * p[b] * q[a] + (a == b ? mu * shape.dot(i / 3, j / 3) : 0);
            matrices(e, i, j) = matrices(e, j, i) = shape.volume * stress;
          }
        }
      });
  return matrices;
}

}  // namespace mesh
