// What the mesh examples share: their command line, and the measure of their checks.
#pragma once

#include <cmath>
#include <iostream>
#include <nonzero/nonzero.hpp>

#include "mesh/p1.hpp"

namespace mesh {

/// Runs `example` on the mesh that the arguments name: [FILE.msh | box:N] [REFINEMENTS].
inline int run_example(int argc, char** argv, bool (*example)(const DeviceMesh&)) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const Mesh mesh = make_mesh(argc > 1 ? argv[1] : "box:8", argc > 2 ? parse_count(argv[2], "REFINEMENTS") : 0);
    std::cout << mesh.nodes.size() << " nodes, " << mesh.tetrahedra.size() << " tetrahedra\n";
    const bool ok = example(DeviceMesh(mesh));
    std::cout << (ok ? "all checks passed\n" : "a check failed\n");
    return ok ? 0 : 1;
  } catch (const nonzero::Error& error) {
    std::cerr << error.what() << "\nusage: " << argv[0] << " [FILE.msh | box:N] [REFINEMENTS]\n";
    return 2;
  }
}

/// Whether K u = f in every row, to the rounding of that row's terms.
inline bool satisfies(const char* claim, const nonzero::CrsMatrix<double>& K, const Kokkos::View<double*>& u,
                      const Kokkos::View<double*>& f) {
  const Kokkos::View<double*> product("K u", K.rows());
  nonzero::multiply(K, u, product);
  const auto k = K.view();
  int wrong = 0;
  Kokkos::parallel_reduce(
      "wrong rows", K.rows(),
      NONZERO_LAMBDA(int i, int& count) {
        const auto row = k.row(i);
        double size = 0, reach = 0;
        for (int e = 0; e < row.size(); ++e) {
          size += fabs(row.value(e));
          reach += fabs(u(row.column(e)));
        }
        count += fabs(product(i) - f(i)) <= 1e-14 * size * reach ? 0 : 1;
      },
      wrong);
  std::cout << claim << ": " << (wrong == 0 ? "yes" : "no") << '\n';
  return wrong == 0;
}

}  // namespace mesh
