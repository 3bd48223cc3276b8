#include "mesh/edges.hpp"

#include <algorithm>
#include <cmath>

namespace mesh {
namespace {

Vector3 cross_product(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

template <std::size_t Count>
std::array<int, Count> ascending(std::array<int, Count> nodes) {
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

}  // namespace

Edges::Edges(const Mesh& mesh) {
  std::vector<std::vector<int>> higher(mesh.nodes.size());
  for (const auto& tetrahedron : mesh.tetrahedra) {
    const auto nodes = ascending(tetrahedron);
    for (const auto& [from, to] : edge_ends) {
      std::vector<int>& known = higher[nodes[from]];
      if (std::find(known.begin(), known.end(), nodes[to]) == known.end()) known.push_back(nodes[to]);
    }
  }
  std::vector<int> first;
  for (int node = 0; node < std::ssize(higher); ++node) {
    first.push_back(count());
    std::sort(higher[node].begin(), higher[node].end());
    for (const int other : higher[node]) ends.push_back({node, other});
  }

  const auto edge = [&](int from, int to) {
    int found = first[from];
    while (ends[found][1] != to) ++found;
    return found;
  };
  for (const auto& tetrahedron : mesh.tetrahedra) {
    const auto nodes = ascending(tetrahedron);
    auto& edges = of_tetrahedra.emplace_back();
    for (int k = 0; k < 6; ++k) edges[k] = edge(nodes[edge_ends[k][0]], nodes[edge_ends[k][1]]);
  }
  is_on_boundary.resize(ends.size());
  for (const auto& face : mesh.boundary) {
    const auto [a, b, c] = ascending(face);
    for (const int side : {edge(a, b), edge(a, c), edge(b, c)}) is_on_boundary[side] = true;
  }
}

EdgeElement::EdgeElement(const Mesh& mesh, int tetrahedron) {
  const auto nodes = ascending(mesh.tetrahedra[tetrahedron]);
  std::array<Vector3, 3> sides{};
  for (int d = 0; d < 3; ++d) {
    for (int k = 0; k < 3; ++k) sides[k][d] = mesh.nodes[nodes[k + 1]][d] - mesh.nodes[nodes[0]][d];
    centre_[d] = mesh.nodes[nodes[0]][d] + (sides[0][d] + sides[1][d] + sides[2][d]) / 4;
  }
  const double determinant = dot(sides[0], cross_product(sides[1], sides[2]));
  volume_ = std::abs(determinant) / 6;
  for (int k = 0; k < 3; ++k) {
    const Vector3 normal = cross_product(sides[(k + 1) % 3], sides[(k + 2) % 3]);
    for (int d = 0; d < 3; ++d) {
      slopes_[k + 1][d] = normal[d] / determinant;
      slopes_[0][d] -= slopes_[k + 1][d];
    }
  }
}

// With the corners' linear functions p, the function of the edge from i to j is p_i grad p_j - p_j grad p_i.

Vector3 EdgeElement::curl(int k) const {
  const Vector3 half = cross_product(slopes_[edge_ends[k][0]], slopes_[edge_ends[k][1]]);
  return {2 * half[0], 2 * half[1], 2 * half[2]};
}

Vector3 EdgeElement::mean(int k) const {
  const Vector3 &from = slopes_[edge_ends[k][0]], &to = slopes_[edge_ends[k][1]];
  return {(to[0] - from[0]) / 4, (to[1] - from[1]) / 4, (to[2] - from[2]) / 4};
}

double EdgeElement::mass(int k, int l) const {
  const auto [i, j] = edge_ends[std::min(k, l)];
  const auto [m, n] = edge_ends[std::max(k, l)];
  const auto term = [&](int p, int q, int slope, int other) {
    return (p == q ? 2 : 1) * dot(slopes_[slope], slopes_[other]);
  };
  return volume_ / 20 * (term(i, m, j, n) - term(i, n, j, m) - term(j, m, i, n) + term(j, n, i, m));
}

}  // namespace mesh
