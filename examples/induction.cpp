// Eddy currents in a copper rod inside a long coil, at 50 Hz. Edge elements give the vector potential a:
//   curl (1 / mu) curl a + i omega sigma a = the coil's current.
// The air does not conduct and nothing is fixed, so the matrix is singular. That needs no care.
#include <algorithm>
#include <numbers>

#include "mesh/edges.hpp"
#include "mesh/example.hpp"

namespace induction {

using Complex = Kokkos::complex<double>;

// The mesh is in mm, and all else in SI units. The coil makes a field of 1 T in the gap.
constexpr double mm = 1e-3, rod = 20 * mm, coil_from = 28 * mm, coil_to = 36 * mm;
constexpr double mu = 4e-7 * std::numbers::pi, omega = 2 * std::numbers::pi * 50, copper = 5.8e7;

double radius_of(const mesh::EdgeElement& element) { return std::hypot(element.centre()[0], element.centre()[1]); }

/// The coil's current is the curl of its own field, which points along z. A load of that form is in the matrix's range.
double field_of_coil(double radius) { return std::clamp((coil_to - radius) / (coil_to - coil_from), 0.0, 1.0) / mu; }

/// -1 where an edge starts, and 1 where it ends.
nonzero::CrsMatrix<double> discrete_gradient(const mesh::Edges& edges, int nodes) {
  std::vector<int> offsets = {0}, columns;
  std::vector<double> values;
  for (const auto& [from, to] : edges.ends) {
    columns.insert(columns.end(), {from, to});
    values.insert(values.end(), {-1, 1});
    offsets.push_back(offsets.back() + 2);
  }
  return {edges.count(), nodes, mesh::on_device(offsets), mesh::on_device(columns), mesh::on_device(values)};
}

void assemble(const mesh::Mesh& mesh, const nonzero::Assembler<>& assembler, const nonzero::CrsMatrix<Complex>& A,
              const Kokkos::View<Complex*>& f) {
  const Kokkos::View<Complex***> matrices("matrices", mesh.tetrahedra.size(), 6, 6);
  const Kokkos::View<Complex**> loads("loads", mesh.tetrahedra.size(), 6);
  const auto matrix = Kokkos::create_mirror_view(matrices);
  const auto load = Kokkos::create_mirror_view(loads);
  for (int e = 0; e < std::ssize(mesh.tetrahedra); ++e) {
    const mesh::EdgeElement element(mesh, e);
    const double sigma = radius_of(element) < rod ? copper : 0;
    for (int k = 0; k < 6; ++k) {
      load(e, k) = element.volume() * field_of_coil(radius_of(element)) * element.curl(k)[2];
      for (int l = 0; l < 6; ++l)
        matrix(e, k, l) = Complex(element.stiffness(k, l) / mu, omega * sigma * element.mass(k, l));
    }
  }
  Kokkos::deep_copy(matrices, matrix);
  Kokkos::deep_copy(loads, load);
  assembler.assemble(matrices, A);
  assembler.assemble(loads, f);
}

/// The mean of the field over the rod's section: 2 J1(k r) / (k r J0(k r)), where k^2 = -i omega mu sigma.
Complex exact_mean_field() {
  Complex term = 1, above = 0, below = 0;
  for (int n = 1; n < 30; ++n) {
    below += term;
    above += term / double(n);
    term *= Complex(0, omega * mu * copper * rod * rod / (4 * n * n));
  }
  return above / below;
}

/// Writes curl a, which a node takes from its tetrahedra, and returns the mean of its z in the rod.
Complex write_field(const std::string& output, const mesh::Mesh& mesh, const mesh::Edges& edges,
                    const Kokkos::View<Complex*>& potential) {
  const auto a = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), potential);
  std::vector<double> in_phase(3 * mesh.nodes.size()), ahead = in_phase, around(mesh.nodes.size());
  for (const auto& nodes : mesh.tetrahedra) {
    for (const int node : nodes) ++around[node];
  }
  Complex flux = 0;
  double volume = 0;
  for (int e = 0; e < std::ssize(mesh.tetrahedra); ++e) {
    const mesh::EdgeElement element(mesh, e);
    std::array<Complex, 3> field{};
    for (int d = 0; d < 3; ++d) {
      for (int k = 0; k < 6; ++k) field[d] += a(edges.of_tetrahedra[e][k]) * element.curl(k)[d];
      for (const int node : mesh.tetrahedra[e]) {
        in_phase[3 * node + d] += field[d].real() / around[node];
        ahead[3 * node + d] += field[d].imag() / around[node];
      }
    }
    if (radius_of(element) >= rod) continue;
    flux += element.volume() * field[2];
    volume += element.volume();
  }
  mesh::write_solution(output, mesh, {{"B_real", in_phase}, {"B_imaginary", ahead}});
  return flux / volume;
}

bool run(const mesh::Mesh& in_mm, const std::string& output) {
  mesh::Mesh mesh = in_mm;
  for (auto& node : mesh.nodes) node = {node[0] * mm, node[1] * mm, node[2] * mm};
  if (const mesh::Bounds box = mesh::find_bounds(mesh); box.low[0] > -coil_to || box.high[0] < coil_to)
    throw nonzero::Error("the mesh has no room for the coil; take examples/mesh/solenoid.msh.gz");
  const mesh::Edges edges(mesh);
  const nonzero::Assembler assembler(mesh::on_device(edges.of_tetrahedra), edges.count());
  const auto A = assembler.matrix<Complex>();
  const Kokkos::View<Complex*> f("f", edges.count()), a("a", edges.count());
  assemble(mesh, assembler, A, f);

  const auto G = discrete_gradient(edges, static_cast<int>(mesh.nodes.size()));
  const nonzero::AuxiliarySpace M(A, {.gradient = G, .coordinates = mesh::on_device(mesh.nodes)});
  if (!mesh::report(nonzero::Cocg(A, M).solve(f, a))) return false;

  const Complex found = write_field(output, mesh, edges, a), exact = exact_mean_field();
  const double error = Kokkos::abs(found - exact) / Kokkos::abs(exact);
  std::cout << "mean field in the rod: " << found << " T; by Bessel's functions " << exact << "; off by " << 100 * error
            << "%\n";
  return error < 0.02;
}

}  // namespace induction

int main(int argc, char** argv) { return mesh::run_example(argc, argv, induction::run); }
