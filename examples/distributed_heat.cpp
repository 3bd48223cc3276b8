// nonlinear_heat.cpp across ranks, with each element on one rank:  mpirun -n 4 distributed_heat [box:N]
#include <iostream>
#include <map>
#include <nonzero/mpi.hpp>

#include "mesh/p1.hpp"

namespace {

/// A rank's elements, over the nodes that it owns and then its ghosts.
struct Part {
  mesh::Mesh mesh;
  int owned = 0;
  std::vector<int> ghost_ranks, ghost_indices, fixed;
};

/// Stands for the application's own partitioner, which would not hold the whole mesh.
Part partition(const mesh::Mesh& whole, int rank, int ranks) {
  const int share = (static_cast<int>(whole.nodes.size()) + ranks - 1) / ranks, first = rank * share;
  Part part;
  std::map<int, int> local;
  const auto number = [&](int node) {
    const auto [place, is_new] = local.emplace(node, static_cast<int>(local.size()));
    if (is_new) part.mesh.nodes.push_back(whole.nodes[node]);
    if (is_new && node / share != rank) {
      part.ghost_ranks.push_back(node / share);
      part.ghost_indices.push_back(node % share);
    }
    return place->second;
  };
  for (int node = first; node < first + share && node < std::ssize(whole.nodes); ++node) part.owned = number(node) + 1;
  for (const auto& t : whole.tetrahedra) {
    if (t[0] / share == rank) part.mesh.tetrahedra.push_back({number(t[0]), number(t[1]), number(t[2]), number(t[3])});
  }
  for (const int node : mesh::boundary_nodes(whole)) {
    if (node / share == rank) part.fixed.push_back(node - first);
  }
  return part;
}

bool heat(const std::string& source, MPI_Comm comm) {
  int rank = 0, ranks = 1;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const Part part = partition(mesh::make_mesh(source, 0), rank, ranks);
  const mesh::DeviceMesh mesh(part.mesh);
  const nonzero::Halo halo(comm, part.owned, part.ghost_ranks, part.ghost_indices);

  const int n = mesh.node_count(), elements = mesh.tetrahedra.extent_int(0);
  const Kokkos::View<double*> u("u", n), residual("residual", n), step("step", part.owned),
      zeros("zeros", part.fixed.size());
  const auto own_u = Kokkos::subview(u, std::pair(0, part.owned)),
             own_residual = Kokkos::subview(residual, std::pair(0, part.owned));
  const Kokkos::View<double**> residuals("element residuals", elements, 4);
  const Kokkos::View<double***> jacobians("element Jacobians", elements, 4, 4);
  const nonzero::Assembler assembler(mesh.tetrahedra, n);
  const auto K = assembler.matrix<double>();  // with ghost rows, which DistributedMatrix sums to their owners
  const auto assemble = [&] {
    halo.update_ghosts(u);
    mesh::linearize_heat(mesh, u, 40, residuals, jacobians);
    assembler.assemble(residuals, residual);
    halo.begin_add_to_owners(residual);
    assembler.assemble(jacobians, K);
    halo.end_add_to_owners(residual);
  };
  assemble();
  const nonzero::DistributedMatrix J(halo, K);
  const nonzero::Dirichlet fixed(J, mesh::on_device(part.fixed));
  fixed.apply(own_residual, zeros);
  const auto tuned = nonzero::tune(J);
  const nonzero::Jacobi jacobi(J);
  const nonzero::BiCgStab solver(tuned, jacobi, {.rtol = 1e-6});

  const double first_norm = nonzero::norm2(comm, own_residual);
  for (int iteration = 1; nonzero::norm2(comm, own_residual) > 1e-10 * first_norm; ++iteration) {
    Kokkos::deep_copy(step, 0.0);
    if (!solver.solve(own_residual, step).converged() || iteration > 12) return false;
    nonzero::axpby(-1, step, 1, own_u);

    assemble();
    J.update_values(K);
    fixed.update_values(J);
    fixed.apply(own_residual, zeros);
    tuned.update_values(J);
    jacobi.update_values(J);
  }
  const double norm = nonzero::norm2(comm, own_u);
  if (rank == 0) std::cout << "the temperature's norm is " << norm << '\n';
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);  // Kokkos may start threads, which call no MPI
  int status = 2;
  try {
    if (provided < MPI_THREAD_FUNNELED) throw nonzero::Error("this MPI does not provide MPI_THREAD_FUNNELED");
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = heat(argc > 1 ? argv[1] : "box:8", MPI_COMM_WORLD) ? 0 : 1;
  } catch (const nonzero::Error& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, status);  // the other ranks may be waiting for this one
  }
  MPI_Finalize();
  return status;
}
