// Stokes flow in a closed cavity, whose flat top slides along x at speed 1. It is a saddle-point system: the pressures
// are the constraints that keep the flow free of divergence.
#include <algorithm>
#include <map>

#include "mesh/example.hpp"
#include "mesh/taylor_hood.hpp"

namespace {

using Vector = Kokkos::View<double*>;

struct Walls {
  std::vector<int> nodes;
  std::vector<double> velocities;  // three a node
};

/// The rim of the lid belongs to the other walls too, and stays at rest.
Walls find_walls(const mesh::QuadraticMesh& mesh, const mesh::Bounds& box) {
  const auto is_on_top = [&](int node) {
    return box.high[2] - mesh.nodes[node][2] < 1e-8 * (box.high[2] - box.low[2]);
  };
  std::map<int, double> speeds;
  for (const auto& face : mesh.boundary) {
    const bool is_lid = std::all_of(face.begin(), face.end(), is_on_top);
    for (const int node : face) {
      speeds.try_emplace(node, 1);
      if (!is_lid) speeds[node] = 0;
    }
  }
  Walls walls;
  for (const auto& [node, speed] : speeds) {
    walls.nodes.push_back(node);
    walls.velocities.insert(walls.velocities.end(), {speed, 0, 0});
  }
  if (std::count(walls.velocities.begin(), walls.velocities.end(), 1) == 0)
    throw nonzero::Error("the cavity has no lid: it needs a flat face at its largest z");
  return walls;
}

bool cavity(const mesh::Mesh& host_mesh, const std::string& output) {
  const mesh::DeviceMesh mesh(host_mesh);
  const mesh::QuadraticMesh quadratic = mesh::with_midpoints(host_mesh);
  const int corners = mesh.node_count(), velocities = 3 * static_cast<int>(quadratic.nodes.size());
  const nonzero::Assembler assembler(mesh::stokes_dofs(quadratic), velocities + corners);
  const auto A = assembler.matrix<double>();
  assembler.assemble(mesh::stokes_matrices(mesh), A);

  const Vector b("b", A.rows()), x("velocities and pressures", A.rows());
  const Walls walls = find_walls(quadratic, mesh::find_bounds(host_mesh));
  const nonzero::Dirichlet no_slip(A, mesh::dofs_of(walls.nodes));
  no_slip.apply(b, mesh::on_device(walls.velocities));

  // The pressure's mass matrix stands for B K^-1 B', on a mesh of any size.
  // Divide it by the viscosity if that is not 1.
  const nonzero::Assembler pressures(mesh.tetrahedra, corners);
  const auto pressure_mass = pressures.matrix<double>();
  pressures.assemble(mesh::mass_matrices(mesh, 1, 1.0), pressure_mass);

  // Nothing fixes the pressure's constant, so A is singular. That needs no care.
  const nonzero::SaddlePoint P(A, {.schur = pressure_mass});
  const nonzero::Gmres gmres(A, P, {.rtol = 1e-8, .restart = 100});
  if (!mesh::report(gmres.solve(b, x))) return false;
  mesh::write_solution(output, host_mesh,
                       {{"velocity", mesh::on_host(Kokkos::subview(x, std::pair(0, 3 * corners)))},
                        {"pressure", mesh::on_host(Kokkos::subview(x, std::pair(velocities, A.rows())))}});

  // Without divergence, all that the lid drags along flows back below it.
  const Vector weights("weights", A.rows()), ones("ones", A.rows());
  assembler.assemble(mesh::x_velocity_weights(mesh), weights);
  Kokkos::deep_copy(ones, 1.0);
  const double mean = nonzero::dot(weights, x) / nonzero::dot(weights, ones);
  std::cout << "mean velocity along x: " << mean << '\n';
  return std::abs(mean) < 1e-5;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, cavity); }
