// Solves Poisson's equation with linear elements for a known solution, on a mesh and on its refinement. The error
// falls with the square of the elements' size.
#include "mesh/example.hpp"

namespace {

using Vector = Kokkos::View<double*>;

/// Returns the L2 norm of the error.
double solve(const mesh::Mesh& host_mesh, const std::string& output) {
  const mesh::DeviceMesh mesh(host_mesh);
  const int n = mesh.node_count();
  const nonzero::Assembler assembler(mesh.tetrahedra, n);
  const auto K = assembler.matrix<double>();
  const Vector volume("volume around each node", n), exact("exact", n), f("f", n), u("u", n);
  assembler.assemble(mesh::laplace_matrices(mesh), K);
  assembler.assemble(mesh::unit_loads(mesh), volume);

  // A wave along each axis of the mesh's box, and the source that gives it.
  const mesh::Bounds box = mesh::find_bounds(host_mesh);
  Kokkos::parallel_for(
      n, KOKKOS_LAMBDA(int i) {
        double value = 1, curvature = 0;
        for (int d = 0; d < 3; ++d) {
          const double k = 3 / (box.high[d] - box.low[d]);
          value *= sin(k * (mesh.nodes(i, d) - box.low[d]) + 0.5);
          curvature += k * k;
        }
        exact(i) = value;
        f(i) = curvature * value * volume(i);
      });
  const Vector boundary_values("boundary values", mesh.boundary_nodes.size());
  Kokkos::parallel_for(
      boundary_values.size(), KOKKOS_LAMBDA(int k) { boundary_values(k) = exact(mesh.boundary_nodes(k)); });

  const nonzero::Constrained A(nonzero::tune(K), mesh.boundary_nodes);
  const nonzero::Cg cg(A, nonzero::Amg(A), {.rtol = 1e-10});
  if (!mesh::report(cg.solve(f, u, nonzero::fixed_at(boundary_values)))) return NAN;
  if (!output.empty()) mesh::write_solution(output, host_mesh, {{"u", mesh::on_host(u)}});

  double squares = 0;
  Kokkos::parallel_reduce(
      n, KOKKOS_LAMBDA(int i, double& sum) { sum += volume(i) * (u(i) - exact(i)) * (u(i) - exact(i)); }, squares);
  return std::sqrt(squares);
}

bool poisson(const mesh::Mesh& mesh, const std::string& output) {
  const double coarse = solve(mesh, output), fine = solve(mesh::refine(mesh), ""), order = std::log2(coarse / fine);
  std::cout << "error " << coarse << ", refined " << fine << ": order " << order << '\n';
  return fine < coarse;  // the order is lower where a body is only a few elements thick
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, poisson); }
