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
  const nonzero::Dirichlet fixed(K, mesh::on_device(dofs));
  fixed.apply(f, mesh::on_device(displacements));

  const nonzero::Amg M(K, {.near_null_space = modes, .block_size = 3});
  Kokkos::deep_copy(u, 0);
  const nonzero::Cg cg(nonzero::tune(K), M);
  if (!mesh::report(cg.solve(f, u))) return false;
  mesh::write_solution(output, host_mesh, {{"displacement", mesh::on_host(u)}});
  return ok;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, elasticity); }
