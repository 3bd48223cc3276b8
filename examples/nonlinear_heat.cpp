// Newton's method for -div((1 + u^2) grad u) = source, with u = 0 on the boundary. Everything is set up once; each
// step assembles new values and passes them on with update_values.
#include "mesh/example.hpp"

namespace {

bool nonlinear_heat(const mesh::Mesh& host_mesh, const std::string& output) {
  const mesh::DeviceMesh mesh(host_mesh);
  const int n = mesh.node_count(), elements = mesh.tetrahedra.extent_int(0);
  const mesh::Bounds box = mesh::find_bounds(host_mesh);
  const double source = 40 / std::pow(box.high[2] - box.low[2], 2);
  const Kokkos::View<double*> u("u", n), residual("residual", n), step("step", n);
  const Kokkos::View<double**> residuals("element residuals", elements, 4);
  const Kokkos::View<double***> jacobians("element Jacobians", elements, 4, 4);

  const nonzero::Assembler assembler(mesh.tetrahedra, n);
  const auto J = assembler.matrix<double>();
  const auto assemble = [&] {
    mesh::linearize_heat(mesh, u, source, residuals, jacobians);
    assembler.assemble(residuals, residual);
    assembler.assemble(jacobians, J);
  };
  assemble();
  const auto tuned = nonzero::tune(J);
  const nonzero::Constrained A(tuned, mesh.boundary_nodes);
  const nonzero::Jacobi jacobi(A);
  const nonzero::BiCgStab solver(A, jacobi, {.rtol = 1e-6, .max_iterations = 10000});

  // u starts with its boundary values, so no step changes them. The residual's rows there are reactions.
  const double first_norm = A.free_norm(residual);
  for (int iteration = 1; A.free_norm(residual) > 1e-10 * first_norm; ++iteration) {
    std::cout << "Newton step " << iteration << ": ";
    Kokkos::deep_copy(step, 0.0);
    if (!mesh::report(solver.solve(residual, step, nonzero::fixed_at(0.0))) || iteration > 12) return false;
    nonzero::axpby(-1, step, 1, u);

    assemble();
    tuned.update_values(J);
    jacobi.update_values(A);
  }
  mesh::write_solution(output, host_mesh, {{"temperature", mesh::on_host(u)}});
  return true;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, nonlinear_heat); }
