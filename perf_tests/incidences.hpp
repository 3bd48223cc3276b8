// From the files of --gradient, --curl and --coordinates, or from a maxwell problem, to each rank's part of the mesh.
// Every rank has the whole mesh for a while.
#pragma once

#include "problems/mesh_of_rank.hpp"
#include "problems/patterns.hpp"
#include "problems/spread.hpp"
#include "problems/tables.hpp"

namespace bench {

struct WholeMesh {
  HostMatrix<double> gradient;
  std::optional<HostMatrix<double>> curl;
  Table vertices;
};

/// Refuses one that does not fit the problem's `rows`.
WholeMesh whole_mesh(const Problem& problem, const Options& options, int rows);

/// Collective. `rows` are this rank's, in the numbering of the problem as given. An edge or a vertex goes to the first
/// rank that uses it. `vertices` gets this rank's, by their numbers as given.
MeshOfRank part_of_mesh(const WholeMesh& whole, const std::vector<int>& rows, std::vector<int>& vertices);

HostMatrix<double> as_matrix(const IncidenceRows& rows);

/// As the view's own `visit_row`, which nvcc does not let call a lambda of the host.
template <class View, class Visit>
void visit_on_host(const View& A, int row, const Visit& visit) {
  for (auto e = A.row_offsets[row]; e < A.row_offsets[row + 1]; ++e) visit(A.columns[e], A.values[e]);
}

/// Collective. A gradient that is 0 on the fixed edges has a product with A only where there is a mass term.
template <class Scalar>
void find_air(const HostMatrix<double>& gradient, const Spread<Scalar>& spread, const std::vector<int>& vertices,
              MeshOfRank& mesh) {
  using nonzero::detail::magnitude;
  const auto G = gradient.view();
  const auto A = spread.A.view();
  const auto mark_ends = [&](int i, std::vector<double>& marks) {
    visit_on_host(G, spread.original(spread.first_row + i), [&](auto vertex, double) { marks[vertex] = 1; });
  };
  const auto share = [](std::vector<double>& marks) {
    if (world().launched) world().ranks->largest(marks.data(), static_cast<int>(marks.size()));
  };
  std::vector<double> is_fixed(G.cols), has_mass(G.cols);
  for (int i = 0; i < A.rows; ++i) {
    bool is_coupled = false;
    visit_on_host(A, i, [&](auto j, Scalar value) { is_coupled |= j != spread.first_row + i && value != Scalar(0); });
    if (!is_coupled) mark_ends(i, is_fixed);
  }
  share(is_fixed);
  for (int i = 0; i < A.rows; ++i) {
    nonzero::detail::wide_t<Scalar> sum = 0;
    double size = 0;
    visit_on_host(A, i, [&](auto j, Scalar value) {
      visit_on_host(G, spread.original(j), [&](auto vertex, double sign) {
        sum += nonzero::detail::widen<double>(value) * (is_fixed[vertex] == 0 ? sign * uniform(vertex) : 0);
        size += magnitude(value);
      });
    });
    if (magnitude(sum) > 100 * nonzero::detail::epsilon<Scalar> * size) mark_ends(i, has_mass);
  }
  share(has_mass);
  bool has_air = false;
  for (int v = 0; v < G.cols; ++v) has_air |= has_mass[v] == 0 && is_fixed[v] == 0;
  for (const int v : vertices) mesh.is_in_air.push_back(has_mass[v] == 0 && is_fixed[v] == 0 ? 1 : 0);
  if (has_air)
    mesh.air = std::ranges::count(has_mass, 1) > 0 ? MeshOfRank::Air::in_places : MeshOfRank::Air::everywhere;
}

/// Collective.
template <class Scalar>
MeshOfRank mesh_of_rank(const Problem& problem, const Options& options, const Spread<Scalar>& spread) {
  WholeMesh whole;
  nonzero::detail::together(world().ranks, [&] { whole = whole_mesh(problem, options, spread.global_rows); });
  std::vector<int> rows = consecutive(spread.first_row, spread.A.rows()), vertices;
  for (int& row : rows) row = spread.original(row);
  MeshOfRank mesh = part_of_mesh(whole, rows, vertices);
  if (!mesh.curl && options.wants("hypre")) find_air(whole.gradient, spread, vertices, mesh);
  return mesh;
}

}  // namespace bench
