#include "problems/edge_system.hpp"

#include <algorithm>

#include "problems/rows.hpp"

namespace bench {
namespace {

template <std::size_t Width>
NodeGraph graph_of_all(const std::vector<std::array<int, Width>>& elements, std::size_t members) {
  return {{reinterpret_cast<const int*>(elements.data()), Width * elements.size()}, Width, std::vector<bool>(members)};
}

}  // namespace

mesh::Mesh mesh_for_edges(const Problem& problem) {
  mesh::Mesh made = mesh::make_mesh(problem.mesh, problem.size, in_parallel);
  const auto count = static_cast<double>(made.tetrahedra.size());
  require_room(problem.name, 1.2 * count, 19 * count, 1);  // about this many edges and pairs of them fall to each

  const std::vector<int> order = graph_of_all(made.tetrahedra, made.nodes.size()).banded_order(made.nodes);
  const std::vector<int> places = places_in(order);
  const std::vector<mesh::Vector3> positions = made.nodes;
  for (std::size_t node = 0; node < order.size(); ++node) made.nodes[node] = positions[order[node]];
  const auto renumber = [&](auto& lists) {
    for (auto& list : lists) {
      for (int& node : list) node = places[node];
    }
  };
  renumber(made.tetrahedra);
  renumber(made.boundary);
  return made;
}

EdgeSystem::EdgeSystem(const Problem& problem)
    : mesh_(mesh_for_edges(problem)),
      edges_(mesh_),
      graph_(graph_of_all(edges_.of_tetrahedra, edges_.ends.size())),
      box_(mesh::find_bounds(mesh_)) {}

void EdgeSystem::list_neighbours(int edge, std::vector<int>& neighbours) const {
  for (const int other : graph_.neighbours_of(edge)) neighbours.push_back(other);
}

double EdgeSystem::assemble(int edge, std::span<const int> columns, double* values) const {
  const double side = std::max({box_.high[0] - box_.low[0], box_.high[1] - box_.low[1], box_.high[2] - box_.low[2]});
  double load = 0;
  std::fill_n(values, columns.size(), 0);
  for (const int e : graph_.elements_of(edge)) {
    const mesh::EdgeElement element(mesh_, e);
    const std::array<int, 6>& own = edges_.of_tetrahedra[e];
    const auto k = static_cast<int>(std::find(own.begin(), own.end(), edge) - own.begin());
    const auto at = [&](int d) { return (element.centre()[d] - (box_.low[d] + box_.high[d]) / 2) / side; };
    load += element.volume() * mesh::dot({-at(1), at(0), at(2)}, element.mean(k));
    for (int l = 0; l < 6; ++l) {
      if (l != k && (edges_.is_on_boundary[edge] || edges_.is_on_boundary[own[l]])) continue;
      values[std::lower_bound(columns.begin(), columns.end(), own[l]) - columns.begin()] +=
          element.stiffness(k, l) + element.mass(k, l) / (side * side);
    }
  }
  return edges_.is_on_boundary[edge] ? 0 : load;
}

}  // namespace bench
