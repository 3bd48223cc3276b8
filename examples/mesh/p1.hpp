// Linear (P1) finite elements on a mesh in the device's memory.
#pragma once

#include <Kokkos_Core.hpp>

#include "mesh/mesh.hpp"

namespace mesh {

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& list) {
  const Kokkos::View<T*> view("list", list.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  return view;
}

template <class T, std::size_t Width>
Kokkos::View<T**> on_device(const std::vector<std::array<T, Width>>& rows) {
  const Kokkos::View<T**> view("table", rows.size(), Width);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t k = 0; k < Width; ++k) host(i, k) = rows[i][k];
  }
  Kokkos::deep_copy(view, host);
  return view;
}

struct DeviceMesh {
  explicit DeviceMesh(const Mesh& mesh);

  int node_count() const { return nodes.extent_int(0); }

  Kokkos::View<double**> nodes;    // node by axis
  Kokkos::View<int**> tetrahedra;  // element by corner
  Kokkos::View<int*> boundary_nodes;
};

/// The integrals of grad phi_i . grad phi_j, element by i by j.
Kokkos::View<double***> laplace_matrices(const DeviceMesh& mesh);

/// The integrals of density phi_i phi_j, for each of a node's consecutive dofs.
Kokkos::View<double***> mass_matrices(const DeviceMesh& mesh, int dofs_a_node, double density);

/// The integrals of phi_i, element by i.
Kokkos::View<double**> unit_loads(const DeviceMesh& mesh);

/// For -div((1 + u^2) grad u) = source: each element's residual at u, and its derivative.
void linearize_heat(const DeviceMesh& mesh, const Kokkos::View<const double*>& u, double source,
                    const Kokkos::View<double**>& residuals, const Kokkos::View<double***>& jacobians);

/// Node n has the displacements 3 n, 3 n + 1 and 3 n + 2.
Kokkos::View<int*> dofs_of(const std::vector<int>& nodes);
Kokkos::View<int**> elasticity_dofs(const DeviceMesh& mesh);
Kokkos::View<double***> elasticity_matrices(const DeviceMesh& mesh, double youngs_modulus, double poissons_ratio);

}  // namespace mesh
