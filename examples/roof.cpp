// The roof of Scordelis and Lo, a thin shell: its deflection under its own weight, its modes of vibration, and the
// load under which it buckles. Units are feet, pounds and seconds.  roof [FACETS] [amg | direct] [OUTPUT.svg]
#include <cstdio>
#include <numbers>

#include "mesh/example.hpp"
#include "mesh/shell.hpp"

namespace {

using mesh::Facet, mesh::Roof;

/// `each(k)` for k below `count`, on the device.
template <class Each>
auto listed(int count, const Each& each) {
  std::vector<decltype(each(0))> list(count);
  for (int k = 0; k < count; ++k) list[k] = each(k);
  return mesh::on_device(list);
}

std::array<int, Facet::dofs> dofs_of_facet(const Roof& roof, int e) {
  std::array<int, Facet::dofs> dofs{};
  for (int k = 0; k < Facet::dofs; ++k) dofs[k] = 6 * roof.corners(e)[k / 6] + k % 6;
  return dofs;
}

template <class Assembler, class OfFacet>
auto assembled(const Assembler& assembler, const Roof& roof, const OfFacet& of_facet) {
  const Kokkos::View<double***> matrices("element matrices", roof.elements(), Facet::dofs, Facet::dofs);
  const auto host = Kokkos::create_mirror_view(matrices);
  for (int e = 0; e < roof.elements(); ++e) {
    const Facet::Matrix matrix = of_facet(e);
    for (int i = 0; i < Facet::dofs; ++i) {
      for (int j = 0; j < Facet::dofs; ++j) host(e, i, j) = matrix[i][j];
    }
  }
  Kokkos::deep_copy(matrices, host);
  const auto A = assembler.template matrix<double>();
  assembler.assemble(matrices, A);
  return A;
}

bool has_converged(const char* what, const nonzero::EigenResult& result) {
  std::printf("%s: %s after %d iterations. %s\n", what, to_string(result.status), result.iterations, result.cause);
  return result.converged();
}

bool analyse(const Roof& roof, const std::string& preconditioner, const std::string& output) {
  const int rows = 6 * roof.nodes();
  const nonzero::Assembler assembler(listed(roof.elements(), [&](int e) { return dofs_of_facet(roof, e); }), rows);
  const auto K = assembled(assembler, roof, [&](int e) { return roof.facet(e).stiffness(); });
  const auto M = assembled(assembler, roof, [&](int e) { return roof.facet(e).mass(); });
  const nonzero::Constrained A(K, mesh::marked_rows(listed(rows, [&](int i) { return roof.is_fixed(i) ? 1.0 : 0.0; })));

  const auto xyz = listed(roof.nodes(), [&](int node) { return roof.position(node); });
  nonzero::Preconditioner<double> P;
  if (preconditioner == "direct") {
    P = nonzero::Direct(A);
  } else {
    P = nonzero::Amg(A, {.near_null_space = nonzero::rigid_body_modes(xyz, {.rotations = true})});
  }

  // K u = f
  const Kokkos::View<double*> f = listed(rows, [&](int i) { return roof.load(i); }), u("u", rows);
  if (!mesh::report(nonzero::Cg(A, P, {.rtol = 1e-6}).solve(f, u, nonzero::fixed_at(0.0)))) return false;
  const std::vector<double> sag = mesh::on_host(u);
  const double deflection = -sag[roof.watched_dof()];
  std::printf("the free edge sinks by %.4f ft; published: %.4f\n", deflection, Roof::published_deflection);

  // K x = omega^2 M x
  const Kokkos::View<double**> X("modes", rows, 4);
  const nonzero::EigenResult modes = nonzero::Lobpcg(A, M, P).solve(X);
  if (!has_converged("vibration", modes)) return false;
  const auto hertz = [&](int k) { return std::sqrt(modes.eigenvalues[k]) / (2 * std::numbers::pi); };
  for (int k = 0; k < 4; ++k) std::printf("mode %d: %.4f Hz\n", k + 1, hertz(k));

  // K y = factor G y. The weight compresses the crown and stretches the edges, so G is indefinite.
  const auto G = assembled(assembler, roof, [&](int e) {
    Facet::Vector own{};
    for (int k = 0; k < Facet::dofs; ++k) own[k] = sag[dofs_of_facet(roof, e)[k]];
    return roof.facet(e).softening(own);
  });
  const Kokkos::View<double**> Y("buckles", rows, 1);
  const nonzero::EigenResult buckling = nonzero::Lobpcg(A, G, P).solve(Y);
  if (!has_converged("buckling", buckling)) return false;
  std::printf("it buckles under %.3f times its weight\n", buckling.eigenvalues[0]);

  const auto titled = [](const char* format, double number) {
    std::array<char, 80> text{};
    std::snprintf(text.data(), text.size(), format, number);
    return std::string(text.data());
  };
  const auto first = [](const auto& columns) { return mesh::on_host(Kokkos::subview(columns, Kokkos::ALL, 0)); };
  mesh::write_picture(output, roof,
                      {{titled("Its edge sinks by %.4f ft", deflection), sag},
                       {titled("First mode, at %.3f Hz", hertz(0)), first(X)},
                       {titled("Buckling, at %.2f times its weight", buckling.eigenvalues[0]), first(Y)}});
  std::printf("wrote %s\n", output.c_str());
  return std::abs(deflection / Roof::published_deflection - 1) < 0.02;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const int facets = argc > 1 ? mesh::parse_count(argv[1], "FACETS") : 32;
    const std::string preconditioner = argc > 2 ? argv[2] : "amg", output = argc > 3 ? argv[3] : "roof.svg";
    if (facets < 2 || facets > 1000 || facets % 2 != 0) throw nonzero::Error("FACETS must be even, from 2 to 1000");
    if (preconditioner != "amg" && preconditioner != "direct") throw nonzero::Error("give amg or direct");
    if (!output.ends_with(".svg")) throw nonzero::Error("the output's name must end in .svg, but is " + output);
    const bool ok = analyse({facets + 1}, preconditioner, output);
    std::puts(ok ? "all checks passed" : "a check failed");
    return ok ? 0 : 1;
  } catch (const nonzero::Error& error) {
    std::fprintf(stderr, "%s\nusage: %s [FACETS along a side] [amg | direct] [OUTPUT.svg]\n", error.what(), argv[0]);
    return 2;
  }
}
