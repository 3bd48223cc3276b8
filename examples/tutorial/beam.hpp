// The tutorial's problem: the beam of beam.geo, clamped at x = 0 and pulled down at its other end. Units are N and mm.
#pragma once

#include <cmath>
#include <nonzero/nonzero.hpp>

#include "mesh/p1.hpp"

namespace beam {

struct Material {
  double youngs_modulus, poissons_ratio;
};
constexpr Material steel{210e3, 0.3}, aluminium{70e3, 0.33};
constexpr double force = 5000;

/// The mesh that a program's arguments name.
inline mesh::Mesh read(int argc, char** argv) {
  if (argc != 3) throw nonzero::Error(std::string("usage: ") + argv[0] + " beam.msh.gz REFINEMENTS");
  return mesh::make_mesh(argv[1], mesh::parse_count(argv[2], "REFINEMENTS"));
}

inline Kokkos::View<double***> element_matrices(const mesh::DeviceMesh& mesh, const Material& material) {
  return mesh::elasticity_matrices(mesh, material.youngs_modulus, material.poissons_ratio);
}

inline Kokkos::View<int*> clamped_dofs(const mesh::Mesh& whole) {
  return mesh::dofs_of(mesh::end_nodes(whole, mesh::End::low));
}

/// The nodes at the free end take equal shares of `force`.
inline Kokkos::View<double*> load(const mesh::Mesh& whole) {
  const std::vector<int> end = mesh::end_nodes(whole, mesh::End::high);
  std::vector<double> forces(3 * whole.nodes.size());
  for (const int node : end) forces[3 * node + 2] = -force / static_cast<double>(end.size());
  return mesh::on_device(forces);
}

/// How far the end sinks by Timoshenko's beam theory, without the holes: bending, and shear carried by the web.
inline double textbook_deflection(const Material& material) {
  constexpr double length = 400, height = 60, width = 40, wall = 8;
  const double second_moment = (width * std::pow(height, 3) - (width - wall) * std::pow(height - 2 * wall, 3)) / 12;
  const double shear_modulus = material.youngs_modulus / (2 + 2 * material.poissons_ratio);
  return force * std::pow(length, 3) / (3 * material.youngs_modulus * second_moment) +
         force * length / (shear_modulus * wall * height);
}

}  // namespace beam
