// Linear elasticity, with three dofs a node: clamps the lowest tenth of a body, and pushes the highest sideways.
#include "mesh/example.hpp"

namespace {

bool elasticity(const mesh::Mesh& host_mesh, const std::string& output) {
  const mesh::DeviceMesh mesh(host_mesh);
  const nonzero::Assembler assembler(mesh::elasticity_dofs(mesh), 3 * mesh.node_count());
  const auto K = assembler.matrix<double>();
  assembler.assemble(mesh::elasticity_matrices(mesh, 210e9, 0.3), K);  // steel

  const Kokkos::View<double*> f("force", K.rows()), u("displacement", K.rows());
  const auto modes = nonzero::rigid_body_modes(mesh.nodes);
  bool ok = true;
  for (int motion = 0; motion < 6; ++motion) {
    const char* const claim = motion < 3 ? "a translation takes no force" : "a rotation takes no force";
    Kokkos::deep_copy(u, Kokkos::subview(modes, Kokkos::ALL, motion));
    ok = mesh::satisfies(claim, K, u, f) && ok;
  }

  const mesh::Bounds box = mesh::find_bounds(host_mesh);
  const double height = box.high[2] - box.low[2];
  std::vector<int> dofs;
  std::vector<double> displacements;
  for (int node = 0; node < mesh.node_count(); ++node) {
    const double level = (host_mesh.nodes[node][2] - box.low[2]) / height;
    for (int d = 0; d < 3 && (level < 0.1 || level > 0.9); ++d) {
      dofs.push_back(3 * node + d);
      displacements.push_back(d == 0 && level > 0.9 ? height / 1000 : 0);
    }
  }
  const nonzero::Constrained A(nonzero::tune(K), dofs);
  const nonzero::Amg M(A, {.near_null_space = modes, .block_size = 3});
  Kokkos::deep_copy(u, 0);
  if (!mesh::report(nonzero::Cg(A, M).solve(f, u, nonzero::fixed_at(mesh::on_device(displacements))))) return false;

  const std::vector<double> reactions = mesh::on_host(A.reactions(f, u));
  double on_top = 0, on_all = 0;
  for (std::size_t k = 0; k < dofs.size(); k += 3) {
    on_top += displacements[k] != 0 ? reactions[k] : 0;
    on_all += reactions[k];
  }
  std::cout << "the push takes a force of " << on_top << '\n';
  ok = ok && std::abs(on_all) < 1e-5 * on_top;  // the foot pushes back as hard
  mesh::write_solution(output, host_mesh, {{"displacement", mesh::on_host(u)}});
  return ok;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, elasticity); }
