#include <nonzero/assembly/assembler.hpp>
#include <nonzero/assembly/dirichlet.hpp>

#include "mesh/p1.hpp"
#include "problems/problem.hpp"

namespace bench {

HostMatrix<double> poisson_on_mesh(const std::string& source, int refinements) {
  const mesh::DeviceMesh mesh(mesh::make_mesh(source, refinements));
  const nonzero::Assembler assembler(mesh.tetrahedra, mesh.node_count());
  const auto K = assembler.matrix<double>();
  assembler.assemble(mesh::laplace_matrices(mesh), K);
  const nonzero::Dirichlet fixed(K, mesh.boundary_nodes);
  return nonzero::copy_to<Host>(K);
}

}  // namespace bench
