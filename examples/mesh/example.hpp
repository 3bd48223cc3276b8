// What the mesh examples share: their command line, and the measure of their checks.
#pragma once

#include <cmath>
#include <filesystem>
#include <iostream>
#include <nonzero/nonzero.hpp>

#include "mesh/p1.hpp"

namespace mesh {

inline constexpr const char* usage = " [FILE.msh | box:N] [REFINEMENTS] [OUTPUT.vtk]\n";

struct Arguments {
  Arguments(int argc, char** argv)
      : source(argc > 1 ? argv[1] : "box:8"),
        refinements(argc > 2 ? parse_count(argv[2], "REFINEMENTS") : 0),
        output(argc > 3 ? argv[3] : std::filesystem::path(argv[0]).filename().string() + ".vtk") {
    if (!output.ends_with(".vtk")) throw nonzero::Error("the output's name must end in .vtk, but is " + output);
  }

  Mesh read_mesh() const { return make_mesh(source, refinements); }

  std::string source;
  int refinements;
  std::string output;
};

/// Runs `example` on the mesh that the arguments name, and tells it where to write its solution.
inline int run_example(int argc, char** argv, bool (*example)(const Mesh&, const std::string& output)) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const Arguments arguments(argc, argv);
    const Mesh mesh = arguments.read_mesh();
    std::cout << mesh.nodes.size() << " nodes, " << mesh.tetrahedra.size() << " tetrahedra\n";
    const bool ok = example(mesh, arguments.output);
    std::cout << (ok ? "all checks passed\n" : "a check failed\n");
    return ok ? 0 : 1;
  } catch (const nonzero::Error& error) {
    std::cerr << error.what() << "\nusage: " << argv[0] << usage;
    return 2;
  }
}

inline bool report(const nonzero::SolveResult& result) {
  std::cout << to_string(result.status) << " after " << result.iterations << " iterations, residual "
            << result.relative_residual << '\n';
  return result.converged();
}

/// Of a View of rank 1, which may be a column of another.
template <class View>
std::vector<double> on_host(const View& view) {
  const Kokkos::View<double*> packed("packed", view.size());
  Kokkos::deep_copy(packed, view);
  std::vector<double> values(view.size());
  Kokkos::deep_copy(Kokkos::View<double*, Kokkos::HostSpace>(values.data(), values.size()), packed);
  return values;
}

/// A vector with 1 in the `rows` and 0 in the others. Unlike a list of rows, a Partition can scatter it.
inline Kokkos::View<double*> marks_of(const Kokkos::View<int*>& rows, std::size_t length) {
  const Kokkos::View<double*> marks("marks", length);
  Kokkos::parallel_for(
      "mark", rows.size(), NONZERO_LAMBDA(int k) { marks(rows(k)) = 1; });
  return marks;
}

/// The reverse.
inline std::vector<int> marked_rows(const Kokkos::View<double*>& marks) {
  const std::vector<double> list = on_host(marks);
  std::vector<int> rows;
  for (int i = 0; i < std::ssize(list); ++i) {
    if (list[i] != 0) rows.push_back(i);
  }
  return rows;
}

inline void write_solution(const std::string& path, const Mesh& mesh, const std::vector<Field>& fields) {
  write_vtk(path, mesh, fields);
  std::cout << "wrote " << path << '\n';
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
