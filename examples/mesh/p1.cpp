#include "mesh/p1.hpp"

namespace mesh {
namespace {

template <class T, std::size_t Width>
Kokkos::View<T**> upload(const char* label, const std::vector<std::array<T, Width>>& rows) {
  const Kokkos::View<T**> view(std::string(label), rows.size(), Width);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t k = 0; k < Width; ++k) host(i, k) = rows[i][k];
  }
  Kokkos::deep_copy(view, host);
  return view;
}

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

}  // namespace

DeviceMesh::DeviceMesh(const Mesh& mesh)
    : nodes(upload("nodes", mesh.nodes)),
      tetrahedra(upload("tetrahedra", mesh.tetrahedra)),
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
