// The program of docs/tutorial.md: one elastic beam, solved in ever better ways.  cantilever beam.msh.gz REFINEMENTS
#include <cstdio>
#include <iostream>
#include <nonzero/nonzero.hpp>

#include "beam.hpp"
#include "checks.hpp"

namespace {

using Vector = Kokkos::View<double*>;

struct Outcome {
  nonzero::SolveResult result;
  double deflection;
};

Outcome solve(const char* name, const nonzero::Solver<double>& solver, const Vector& f) {
  const Vector u("displacements", f.size());  // zeros: the first guess
  const Kokkos::Timer timer;
  const nonzero::SolveResult result = solver.solve(f, u, nonzero::fixed_at(0.0));
  const double seconds = timer.seconds();
  const double deflection = nonzero::dot(f, u) / beam::force;
  std::printf("%s: %s after %d iterations, %.3f s, deflection %.4f mm\n", name, to_string(result.status),
              result.iterations, seconds, deflection);
  return {result, deflection};
}

bool is_near(double value, double expected, double share) { return std::abs(value - expected) <= share * expected; }

int cantilever(int argc, char** argv) {
  const mesh::Mesh whole = beam::read(argc, argv);
  const mesh::DeviceMesh mesh(whole);
  const nonzero::Assembler assembler(mesh::elasticity_dofs(mesh), 3 * mesh.node_count());
  const nonzero::CrsMatrix<double> K = assembler.matrix<double>();
  assembler.assemble(beam::element_matrices(mesh, beam::steel), K);
  std::printf("%zu tetrahedra, %d rows, %d entries, on %s\n", whole.tetrahedra.size(), K.rows(), K.nnz(),
              Kokkos::DefaultExecutionSpace::name());

  const Vector f = beam::load(whole);
  const Kokkos::View<int*> clamped = beam::clamped_dofs(whole);
  const nonzero::Constrained A(K, clamped);

  const nonzero::SolveOptions options{.rtol = 1e-6, .max_iterations = 50000};
  const Outcome plain = solve("plain", nonzero::Cg(A, options), f);

  const nonzero::Jacobi jacobi(A);
  const Outcome scaled = solve("Jacobi", nonzero::Cg(A, jacobi, options), f);

  const Outcome multigrid = solve("Amg", nonzero::Cg(A, nonzero::Amg(A), options), f);

  const nonzero::Amg amg(A, {.near_null_space = nonzero::rigid_body_modes(mesh.nodes), .block_size = 3});
  std::cout << amg.report();
  const Outcome with_modes = solve("Amg with modes", nonzero::Cg(A, amg, options), f);

  const nonzero::TunedMatrix<double> T = nonzero::tune(K);
  std::cout << T.report();
  const nonzero::Constrained B(T, clamped);
  const Outcome tuned_scaled = solve("Jacobi, tuned", nonzero::Cg(B, jacobi, options), f);
  const nonzero::Cg cg(B, amg, options);
  const Outcome tuned = solve("Amg with modes, tuned", cg, f);

  assembler.assemble(beam::element_matrices(mesh, beam::aluminium), K);
  const Kokkos::Timer timer;
  T.update_values(K);
  amg.update_values(A);
  std::printf("updated in %.3f s\n", timer.seconds());
  const Outcome softer = solve("aluminium", cg, f);

  Checks checks;
  for (const Outcome& steel : {plain, scaled, multigrid, with_modes, tuned_scaled, tuned}) {
    checks.expect(steel.result.converged(), "each solve converges");
    checks.expect(is_near(steel.deflection, plain.deflection, 1e-5), "each solve finds the same deflection");
  }
  const double textbook = beam::textbook_deflection(beam::steel);
  std::printf("beam theory for steel: %.4f mm\n", textbook);
  checks.expect(is_near(plain.deflection, textbook, 0.05), "the deflection is within 5% of beam theory");
  checks.expect(scaled.result.iterations < plain.result.iterations, "Jacobi saves iterations");
  checks.expect(2 * multigrid.result.iterations < scaled.result.iterations, "Amg halves them again");
  checks.expect(2 * with_modes.result.iterations < multigrid.result.iterations, "and so do the rigid-body modes");
  checks.expect(softer.result.converged() && softer.result.iterations < 2 * tuned.result.iterations,
                "the updated Amg is about as good as before");
  checks.expect(is_near(softer.deflection, 3 * plain.deflection, 0.02), "aluminium gives way three times as far");
  return checks.finish();
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    return cantilever(argc, argv);
  } catch (const nonzero::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
