// Three load cases in one solve, and the first six modes of vibration, of a steel part that is clamped at its low end
// in x. Units are N, mm, s and tonnes.  bracket examples/mesh/bracket.msh.gz
#include <cstdio>
#include <numbers>

#include "mesh/example.hpp"

namespace {

using Columns = Kokkos::View<double**>;

auto column(const Columns& columns, int k) { return Kokkos::subview(columns, Kokkos::ALL, k); }

/// In load case k, the nodes at the free end share a force of 1 N along axis k.
Columns end_loads(const mesh::Mesh& mesh) {
  const std::vector<int> end = mesh::end_nodes(mesh, mesh::End::high);
  std::vector<std::array<double, 3>> loads(3 * mesh.nodes.size());
  for (const int node : end) {
    for (int k = 0; k < 3; ++k) loads[3 * node + k][k] = 1 / static_cast<double>(end.size());
  }
  return mesh::on_device(loads);
}

/// Prints how far the end moves in each load case. By Maxwell and Betti's theorem, that table is symmetric.
bool is_reciprocal(const Columns& F, const Columns& U) {
  const auto moves = [&](int axis, int load) { return nonzero::dot(column(F, axis), column(U, load)); };
  bool ok = true;
  for (int k = 0; k < 3; ++k) {
    std::printf("1 N along %c moves the end by %12.5e %12.5e %12.5e mm\n", "xyz"[k], moves(0, k), moves(1, k),
                moves(2, k));
    for (int j = 0; j < k; ++j)
      ok = ok && std::abs(moves(j, k) - moves(k, j)) < 1e-6 * std::sqrt(moves(j, j) * moves(k, k));
  }
  return ok;
}

bool bracket(const mesh::Mesh& host_mesh, const std::string& output) {
  const mesh::DeviceMesh mesh(host_mesh);
  const nonzero::Assembler assembler(mesh::elasticity_dofs(mesh), 3 * mesh.node_count());
  const auto K = assembler.matrix<double>(), M = assembler.matrix<double>();
  assembler.assemble(mesh::elasticity_matrices(mesh, 210e3, 0.3), K);
  assembler.assemble(mesh::mass_matrices(mesh, 3, 7.85e-9), M);

  const Columns F = end_loads(host_mesh), U("displacements", K.rows(), 3);
  const nonzero::Constrained A(K, mesh::dofs_of(mesh::end_nodes(host_mesh, mesh::End::low)));
  const nonzero::Amg amg(A, {.near_null_space = nonzero::rigid_body_modes(mesh.nodes), .block_size = 3});
  std::vector<mesh::Field> fields;

  // K U = F. The columns share each pass over K and each multigrid cycle, and each has its own result.
  const std::vector<nonzero::SolveResult> results = nonzero::Cg(A, amg).solve(F, U, nonzero::fixed_at(0.0));
  for (int k = 0; k < 3; ++k) {
    if (!mesh::report(results[k])) return false;
    fields.push_back({std::string("load_") + "xyz"[k], mesh::on_host(column(U, k))});
  }
  const bool ok = is_reciprocal(F, U);

  // K x = omega^2 M x, for as many modes as X has columns. Columns of zeros start at random.
  const Columns X("modes", K.rows(), 6);
  const nonzero::EigenResult modes = nonzero::Lobpcg(A, M, amg, {.rtol = 1e-6}).solve(X);
  std::printf("modes: %s after %d iterations\n", to_string(modes.status), modes.iterations);
  if (!modes.converged()) return false;
  for (int k = 0; k < 6; ++k) {
    std::printf("mode %d: %.7g Hz\n", k + 1, std::sqrt(modes.eigenvalues[k]) / (2 * std::numbers::pi));
    fields.push_back({"mode_" + std::to_string(k + 1), mesh::on_host(column(X, k))});
  }
  mesh::write_solution(output, host_mesh, fields);
  return ok;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, bracket); }
