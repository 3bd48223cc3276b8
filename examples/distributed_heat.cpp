// nonlinear_heat.cpp across ranks, of which each assembles its own elements:
//   mpirun -n 4 distributed_heat [FILE.msh | box:N] [REFINEMENTS] [OUTPUT.vtk]
#include <algorithm>
#include <map>
#include <numeric>

#include "mesh/example_mpi.hpp"

namespace {

/// A rank's elements, over the nodes that it owns and then its ghosts. A node's id is its number in the whole mesh.
struct Part {
  mesh::Mesh mesh;
  std::vector<int> owned_ids, ghost_ids, fixed;
};

/// Stands for the application's own partitioner, which would not hold the whole mesh.
Part partition(const mesh::Mesh& whole, int rank, int ranks) {
  const int share = (static_cast<int>(whole.nodes.size()) + ranks - 1) / ranks, first = rank * share;
  Part part;
  std::map<int, int> local;
  const auto number = [&](int node) {
    const auto [place, is_new] = local.emplace(node, static_cast<int>(local.size()));
    if (is_new) {
      part.mesh.nodes.push_back(whole.nodes[node]);
      (node / share == rank ? part.owned_ids : part.ghost_ids).push_back(node);
    }
    return place->second;
  };
  for (int node = first; node < first + share && node < std::ssize(whole.nodes); ++node) number(node);
  for (const auto& t : whole.tetrahedra) {
    if (t[0] / share == rank) part.mesh.tetrahedra.push_back({number(t[0]), number(t[1]), number(t[2]), number(t[3])});
  }
  for (const int node : mesh::boundary_nodes(whole)) {
    if (node / share == rank) part.fixed.push_back(node - first);
  }
  return part;
}

/// Rank 0 owns the first nodes. With all others as its ghosts, it gets the values of the whole mesh in their order.
std::vector<double> gather(MPI_Comm comm, const mesh::Mesh& whole, const Part& part, const Kokkos::View<double*>& own) {
  std::vector<int> others(mesh::rank_in(comm) == 0 ? whole.nodes.size() - own.size() : 0);
  std::iota(others.begin(), others.end(), own.extent_int(0));
  const Kokkos::View<double*> all("all", own.size() + others.size());
  Kokkos::deep_copy(Kokkos::subview(all, std::pair(0, own.extent_int(0))), own);
  nonzero::Halo::from_global_ids(comm, part.owned_ids, others).update_ghosts(all);
  return mesh::on_host(all);
}

bool heat(const mesh::Arguments& arguments, MPI_Comm comm) {
  const mesh::Mesh whole = arguments.read_mesh();
  const Part part = partition(whole, mesh::rank_in(comm), mesh::size_of(comm));
  const mesh::DeviceMesh mesh(part.mesh);
  const auto halo = nonzero::Halo::from_global_ids(comm, part.owned_ids, part.ghost_ids);

  const auto owned = static_cast<int>(part.owned_ids.size());
  const int n = mesh.node_count(), elements = mesh.tetrahedra.extent_int(0);
  const Kokkos::View<double*> u("u", n), residual("residual", n), step("step", owned);
  const auto own_u = Kokkos::subview(u, std::pair(0, owned)),
             own_residual = Kokkos::subview(residual, std::pair(0, owned));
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
  const auto J = nonzero::tune(nonzero::DistributedMatrix(halo, K));
  const nonzero::Constrained A(J, part.fixed);  // each rank lists the fixed dofs that it owns
  const nonzero::Amg amg(A);
  const nonzero::BiCgStab solver(A, amg, {.rtol = 1e-6});

  const double first_norm = A.free_norm(own_residual);
  for (int iteration = 1; A.free_norm(own_residual) > 1e-10 * first_norm; ++iteration) {
    Kokkos::deep_copy(step, 0.0);
    if (!solver.solve(own_residual, step, nonzero::fixed_at(0.0)).converged() || iteration > 12) return false;
    nonzero::axpby(-1, step, 1, own_u);

    assemble();
    J.update_values(K);
    amg.update_values(A);
  }
  const double norm = nonzero::norm2(comm, own_u);
  const std::vector<double> temperature = gather(comm, whole, part, own_u);
  if (mesh::rank_in(comm) == 0) {
    std::cout << "the temperature's norm is " << norm << "\nnode "
              << std::max_element(temperature.begin(), temperature.end()) - temperature.begin() << " is the hottest\n";
    mesh::write_solution(arguments.output, whole, {{"temperature", temperature}});
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_mpi_example(argc, argv, heat); }
