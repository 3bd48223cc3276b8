// Assembles Poisson's equation with linear elements, and fixes the solution on the boundary.
#include "mesh/example.hpp"

namespace {

using Vector = Kokkos::View<double*>;

bool poisson(const mesh::DeviceMesh& mesh) {
  const int n = mesh.node_count();
  const nonzero::Assembler assembler(mesh.tetrahedra, n);  // once for the mesh
  const auto K = assembler.matrix<double>();
  assembler.assemble(mesh::laplace_matrices(mesh), K);  // whenever the coefficients change

  const Vector ones("ones", n), f("f", n);
  Kokkos::deep_copy(ones, 1.0);
  const bool constants = mesh::satisfies("the stiffness matrix annihilates constants", K, ones, f);

  // With no source, linear boundary values give that linear function everywhere.
  const Vector linear("linear", n), boundary_values("boundary values", mesh.boundary_nodes.size());
  Kokkos::parallel_for(
      n, KOKKOS_LAMBDA(int i) { linear(i) = 1 + mesh.nodes(i, 0) + 2 * mesh.nodes(i, 1) + 3 * mesh.nodes(i, 2); });
  Kokkos::parallel_for(
      boundary_values.size(), KOKKOS_LAMBDA(int k) { boundary_values(k) = linear(mesh.boundary_nodes(k)); });
  const nonzero::Dirichlet fixed(K, mesh.boundary_nodes);
  fixed.apply(f, boundary_values);
  return mesh::satisfies("a linear function solves the fixed problem", K, linear, f) && constants;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, poisson); }
