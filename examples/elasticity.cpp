// Assembles linear elasticity, with three dofs a node, and checks that rigid motions take no force.
#include "mesh/example.hpp"

namespace {

bool elasticity(const mesh::DeviceMesh& mesh) {
  const nonzero::Assembler assembler(mesh::elasticity_dofs(mesh), 3 * mesh.node_count());
  const auto K = assembler.matrix<double>();
  assembler.assemble(mesh::elasticity_matrices(mesh, 210e9, 0.3), K);  // steel

  const Kokkos::View<double*> no_force("no force", K.rows());
  bool ok = true;
  for (int motion = 0; motion < 6; ++motion) {
    const char* const claim = motion < 3 ? "a translation takes no force" : "a rotation takes no force";
    ok = mesh::satisfies(claim, K, mesh::rigid_motion(mesh, motion), no_force) && ok;
  }
  return ok;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, elasticity); }
