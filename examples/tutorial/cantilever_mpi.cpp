// The beam of docs/tutorial.md across ranks:  mpirun -n 4 cantilever_mpi beam.msh.gz REFINEMENTS
#include <cstdio>
#include <iostream>
#include <nonzero/mpi.hpp>

#include "beam.hpp"
#include "slab.hpp"

namespace {

using Vector = Kokkos::View<double*>;

bool cantilever(const mesh::Mesh& whole, MPI_Comm comm) {
  int rank = 0, ranks = 1;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);

  const Slab slab = cut_slab(whole, rank, ranks);
  const mesh::DeviceMesh mesh(slab.mesh);
  const int owned_dofs = 3 * slab.owned_nodes;
  const nonzero::Assembler assembler(mesh::elasticity_dofs(mesh), 3 * mesh.node_count(), {.owned_rows = owned_dofs});
  const nonzero::CrsMatrix<double> K = assembler.matrix<double>();
  assembler.assemble(beam::element_matrices(mesh, beam::steel), K);

  const nonzero::Halo halo(comm, owned_dofs, slab.ghost_ranks, slab.ghost_indices);
  const nonzero::DistributedMatrix D(halo, K);

  const auto owned = std::span(slab.mesh.nodes).first(slab.owned_nodes);
  const Vector f = beam::load(whole, owned);
  const Kokkos::View<int*> clamped = beam::clamped_dofs(whole, owned);
  const nonzero::Dirichlet wall(D, clamped);
  wall.apply(f, Vector("clamped displacements", clamped.size()));

  const auto coordinates = Kokkos::subview(mesh.nodes, std::pair(0, slab.owned_nodes), Kokkos::ALL);
  const nonzero::Amg amg(D, {.near_null_space = nonzero::rigid_body_modes(coordinates), .block_size = 3});
  const nonzero::Cg cg(nonzero::tune(D), amg, {.rtol = 1e-6, .max_iterations = 5000});
  const Vector u("displacements", owned_dofs);
  const nonzero::SolveResult result = cg.solve(f, u);
  const double deflection = nonzero::dot(comm, f, u) / beam::force;

  if (rank == 0) {
    std::printf("ranks %d: %s after %d iterations, deflection %.4f mm\n", ranks, to_string(result.status),
                result.iterations, deflection);
  }
  return result.converged();
}

}  // namespace

int main(int argc, char** argv) {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = 2;
  try {
    if (provided < MPI_THREAD_FUNNELED) throw nonzero::Error("this MPI does not provide MPI_THREAD_FUNNELED");
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = cantilever(beam::read(argc, argv), MPI_COMM_WORLD) ? 0 : 1;
  } catch (const nonzero::Error& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, status);  // the other ranks may be waiting for this one
  }
  MPI_Finalize();
  return status;
}
