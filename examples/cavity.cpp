// Stokes flow in a closed cavity, whose flat top slides along x at speed 1. It is a saddle-point system: the pressures
// are the constraints that keep the flow free of divergence.
#include <algorithm>
#include <set>

#include "mesh/example.hpp"
#include "mesh/taylor_hood.hpp"

namespace {

using Vector = Kokkos::View<double*>;

struct Boundary {
  std::vector<int> lid, walls;  // nodes; the rim of the lid is in both
};

Boundary find_lid_and_walls(const mesh::QuadraticMesh& mesh, const mesh::Bounds& box) {
  const auto is_on_top = [&](int node) {
    return box.high[2] - mesh.nodes[node][2] < 1e-8 * (box.high[2] - box.low[2]);
  };
  std::set<int> lid, walls;
  for (const auto& face : mesh.boundary)
    (std::all_of(face.begin(), face.end(), is_on_top) ? lid : walls).insert(face.begin(), face.end());
  if (std::includes(walls.begin(), walls.end(), lid.begin(), lid.end()))
    throw nonzero::Error("the cavity has no lid: it needs a flat face at its largest z");
  return {{lid.begin(), lid.end()}, {walls.begin(), walls.end()}};
}

bool cavity(const mesh::Mesh& host_mesh, const std::string& output) {
  const mesh::DeviceMesh mesh(host_mesh);
  const mesh::QuadraticMesh quadratic = mesh::with_midpoints(host_mesh);
  const int corners = mesh.node_count(), velocities = 3 * static_cast<int>(quadratic.nodes.size());
  const nonzero::Assembler assembler(mesh::stokes_dofs(quadratic), velocities + corners);
  const auto K = assembler.matrix<double>();
  assembler.assemble(mesh::stokes_matrices(mesh), K);

  // On the dofs that they share, the later list wins: the rim of the lid stays at rest.
  const Boundary boundary = find_lid_and_walls(quadratic, mesh::find_bounds(host_mesh));
  const nonzero::Constrained A(K, std::tuple{mesh::dofs_of(boundary.lid), mesh::dofs_of(boundary.walls)});
  std::vector<double> sliding(3 * boundary.lid.size());
  for (std::size_t dof = 0; dof < sliding.size(); dof += 3) sliding[dof] = 1;
  const Vector b("b", K.rows()), x("velocities and pressures", K.rows());

  // The pressure's mass matrix stands for the Schur complement, on a mesh of any size.
  // Divide it by the viscosity if that is not 1.
  const nonzero::Assembler pressures(mesh.tetrahedra, corners);
  const auto pressure_mass = pressures.matrix<double>();
  pressures.assemble(mesh::mass_matrices(mesh, 1, 1.0), pressure_mass);

  // Nothing fixes the pressure's constant, so A is singular. That needs no care.
  const nonzero::SaddlePoint P(A, {.schur = pressure_mass});
  const nonzero::Gmres gmres(A, P, {.rtol = 1e-8, .restart = 100});
  if (!mesh::report(gmres.solve(b, x, nonzero::fixed_at(mesh::on_device(sliding), 0.0)))) return false;
  mesh::write_solution(output, host_mesh,
                       {{"velocity", mesh::on_host(Kokkos::subview(x, std::pair(0, 3 * corners)))},
                        {"pressure", mesh::on_host(Kokkos::subview(x, std::pair(velocities, K.rows())))}});

  // Without divergence, all that the lid drags along flows back below it.
  const Vector weights("weights", K.rows()), ones("ones", K.rows());
  assembler.assemble(mesh::x_velocity_weights(mesh), weights);
  Kokkos::deep_copy(ones, 1.0);
  const double mean = nonzero::dot(weights, x) / nonzero::dot(weights, ones);
  std::cout << "mean velocity along x: " << mean << '\n';
  return std::abs(mean) < 1e-5;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, cavity); }
