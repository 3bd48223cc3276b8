// Elasticity across ranks, on a mesh that Partition divides. The body is clamped at its low end in x, and pulled down
// at the other. docs/tutorial.md runs it on its beam.
//   mpirun -n 4 cantilever_mpi [FILE.msh | box:N] [REFINEMENTS] [OUTPUT.vtk]
#include <cstdio>

#include "beam.hpp"
#include "mesh/example_mpi.hpp"

namespace {

using Vector = Kokkos::View<double*>;

struct Problem {
  mesh::Mesh mesh;
  nonzero::CrsMatrix<double> K;
  Vector f, is_clamped;
  Kokkos::View<double**> coordinates;  // node by axis
};

Problem assemble(const mesh::Mesh& whole) {
  const mesh::DeviceMesh mesh(whole);
  const nonzero::Assembler assembler(mesh::elasticity_dofs(mesh), 3 * mesh.node_count());
  const auto K = assembler.matrix<double>();
  assembler.assemble(beam::element_matrices(mesh, beam::steel), K);
  return {whole, K, beam::load(whole), mesh::marks_of(beam::clamped_dofs(whole), K.rows()), mesh.nodes};
}

bool cantilever(const mesh::Arguments& arguments, MPI_Comm comm) {
  const bool is_first = mesh::rank_in(comm) == 0;
  const Problem whole = is_first ? assemble(arguments.read_mesh()) : Problem();

  const nonzero::Partition parts(comm, whole.K, {.block_size = 3});
  const auto D = parts.distribute(whole.K);
  const auto f = parts.scatter(whole.f);
  const auto coordinates = parts.scatter(whole.coordinates);
  const std::vector<int> clamped = mesh::marked_rows(parts.scatter(whole.is_clamped));

  const nonzero::Constrained A(nonzero::tune(D), clamped);
  const nonzero::Amg amg(A, {.near_null_space = nonzero::rigid_body_modes(coordinates), .block_size = 3});
  const nonzero::Cg cg(A, amg, {.rtol = 1e-6});
  const Vector u("displacements", f.size());
  const nonzero::SolveResult result = cg.solve(f, u, nonzero::fixed_at(0.0));

  const auto whole_u = parts.gather(u);
  if (is_first) {
    std::cout << parts.report();
    std::printf("ranks %d: %s after %d iterations, deflection %.4f mm\n", mesh::size_of(comm), to_string(result.status),
                result.iterations, nonzero::dot(whole.f, whole_u) / beam::force);
    if (result.converged()) mesh::write_solution(arguments.output, whole.mesh, {{"u", mesh::on_host(whole_u)}});
  }
  return result.converged();
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_mpi_example(argc, argv, cantilever); }
