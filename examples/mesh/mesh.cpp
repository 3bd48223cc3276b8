#include "mesh/mesh.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <nonzero/core/error.hpp>

namespace mesh {
namespace {

using nonzero::detail::join;

void require_count(double tetrahedra) {
  // Assembly numbers the 16 entries of each element matrix with an int.
  if (16 * tetrahedra > INT_MAX)
    throw nonzero::Error(join("the mesh would have ", tetrahedra, " tetrahedra, which is too many"));
}

/// The distinct edges, sorted by their lower and then their higher node.
class Edges {
 public:
  explicit Edges(const Mesh& mesh) : starts_(mesh.nodes.size() + 1) {
    std::vector<std::vector<int>> higher(mesh.nodes.size());
    for (const auto& t : mesh.tetrahedra) {
      for (const int a : t) {
        for (const int b : t) {
          if (a < b && std::find(higher[a].begin(), higher[a].end(), b) == higher[a].end()) higher[a].push_back(b);
        }
      }
    }
    for (std::size_t a = 0; a < higher.size(); ++a) {
      std::sort(higher[a].begin(), higher[a].end());
      for (const int b : higher[a]) list.push_back({static_cast<int>(a), b});
      starts_[a + 1] = static_cast<int>(list.size());
    }
  }

  int number(int a, int b) const {
    int edge = starts_[std::min(a, b)];
    while (list[edge][1] != std::max(a, b)) ++edge;
    return edge;
  }

  std::vector<std::array<int, 2>> list;

 private:
  std::vector<int> starts_;
};

void cut_in_eight(const std::array<int, 10>& tetrahedron, const std::vector<std::array<double, 3>>& nodes,
                  std::array<int, 4>* children) {
  const auto [a, b, c, d, ab, ac, ad, bc, bd, cd] = tetrahedron;
  *children++ = {a, ab, ac, ad};
  *children++ = {ab, b, bc, bd};
  *children++ = {ac, bc, c, cd};
  *children++ = {ad, bd, cd, d};
  // Cutting the octahedron that is left along its shortest diagonal keeps the elements from flattening.
  const auto distance = [&](const std::array<int, 2>& pair) {
    const auto &p = nodes[pair[0]], &q = nodes[pair[1]];
    return std::hypot(p[0] - q[0], p[1] - q[1], p[2] - q[2]);
  };
  std::array<std::array<int, 2>, 3> diagonals = {{{ac, bd}, {ab, cd}, {ad, bc}}};
  for (int k = 1; k < 3; ++k) {
    if (distance(diagonals[k]) < distance(diagonals[0])) std::swap(diagonals[0], diagonals[k]);
  }
  for (const int p : diagonals[1]) {
    for (const int q : diagonals[2]) *children++ = {diagonals[0][0], diagonals[0][1], p, q};
  }
}

}  // namespace

std::vector<std::array<int, 3>> find_boundary(const Mesh& mesh) {
  std::vector<std::vector<std::array<int, 2>>> open(mesh.nodes.size());  // faces seen once, by their lowest node
  for (auto t : mesh.tetrahedra) {
    std::sort(t.begin(), t.end());
    for (const auto& [a, b, c] : {std::array{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}}) {
      if (std::erase(open[t[a]], std::array{t[b], t[c]}) == 0) open[t[a]].push_back({t[b], t[c]});
    }
  }
  std::vector<std::array<int, 3>> faces;
  for (std::size_t a = 0; a < open.size(); ++a) {
    for (const auto& [b, c] : open[a]) faces.push_back({static_cast<int>(a), b, c});
  }
  return faces;
}

std::vector<int> boundary_nodes(const Mesh& mesh) {
  std::vector<int> nodes;
  for (const auto& face : mesh.boundary) nodes.insert(nodes.end(), face.begin(), face.end());
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

Mesh box(int cells) {
  if (cells < 1) throw nonzero::Error("a box needs at least one cell");
  require_count(6 * std::pow(cells, 3));
  const int n = cells + 1;
  Mesh mesh;
  for (int node = 0; node < n * n * n; ++node) {
    const std::array at = {node % n, node / n % n, node / n / n};
    mesh.nodes.push_back({1.0 * at[0] / cells, 1.0 * at[1] / cells, 1.0 * at[2] / cells});
    if (std::max({at[0], at[1], at[2]}) == cells) continue;
    std::array steps = {1, n, n * n};  // each order of the axes is a path to the far corner
    do {
      mesh.tetrahedra.push_back({node, node + steps[0], node + steps[0] + steps[1], node + 1 + n + n * n});
    } while (std::next_permutation(steps.begin(), steps.end()));
  }
  mesh.boundary = find_boundary(mesh);
  return mesh;
}

QuadraticMesh with_midpoints(const Mesh& mesh, Loop loop) {
  const Edges edges(mesh);
  QuadraticMesh result{mesh.nodes, {}, {}};
  for (const auto& [a, b] : edges.list) {
    const auto &p = mesh.nodes[a], &q = mesh.nodes[b];
    result.nodes.push_back({(p[0] + q[0]) / 2, (p[1] + q[1]) / 2, (p[2] + q[2]) / 2});
  }
  const auto middle = [&](int a, int b) { return static_cast<int>(mesh.nodes.size()) + edges.number(a, b); };
  result.tetrahedra.resize(mesh.tetrahedra.size());
  loop(static_cast<int>(mesh.tetrahedra.size()), [&](int begin, int end) {
    for (int t = begin; t < end; ++t) {
      const auto [a, b, c, d] = mesh.tetrahedra[t];
      result.tetrahedra[t] = {
          a, b, c, d, middle(a, b), middle(a, c), middle(a, d), middle(b, c), middle(b, d), middle(c, d)};
    }
  });
  for (const auto& [a, b, c] : mesh.boundary)
    result.boundary.push_back({a, b, c, middle(a, b), middle(a, c), middle(b, c)});
  return result;
}

Mesh refine(const Mesh& mesh, Loop loop) {
  QuadraticMesh coarse = with_midpoints(mesh, loop);
  Mesh fine{std::move(coarse.nodes), std::vector<std::array<int, 4>>(8 * coarse.tetrahedra.size()), {}};
  loop(static_cast<int>(coarse.tetrahedra.size()), [&](int begin, int end) {
    for (int t = begin; t < end; ++t) cut_in_eight(coarse.tetrahedra[t], fine.nodes, &fine.tetrahedra[8 * t]);
  });
  for (const auto& [a, b, c, ab, ac, bc] : coarse.boundary) {
    fine.boundary.insert(fine.boundary.end(), {{a, ab, ac}, {ab, b, bc}, {ac, bc, c}, {ab, bc, ac}});
  }
  return fine;
}

Bounds find_bounds(const Mesh& mesh) {
  Bounds bounds{};
  for (int d = 0; d < 3; ++d) {
    const auto [low, high] = std::minmax_element(mesh.nodes.begin(), mesh.nodes.end(),
                                                 [d](const auto& a, const auto& b) { return a[d] < b[d]; });
    bounds.low[d] = (*low)[d];
    bounds.high[d] = (*high)[d];
  }
  return bounds;
}

std::vector<int> end_nodes(const Mesh& mesh, End end) {
  const Bounds box = find_bounds(mesh);
  const double plane = end == End::low ? box.low[0] : box.high[0];
  const auto depth = [&](int node) { return std::abs(mesh.nodes[node][0] - plane) / (box.high[0] - box.low[0]); };
  constexpr double rounding = 1e-8;
  const bool is_flat = std::any_of(mesh.boundary.begin(), mesh.boundary.end(), [&](const auto& face) {
    return std::max({depth(face[0]), depth(face[1]), depth(face[2])}) < rounding;
  });
  std::vector<int> nodes;
  for (int node = 0; node < std::ssize(mesh.nodes); ++node) {
    if (depth(node) < (is_flat ? rounding : 0.1)) nodes.push_back(node);
  }
  return nodes;
}

int parse_count(const std::string& text, const char* name) {
  int count = -1;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ptr != text.data() + text.size() || count < 0) {
    throw nonzero::Error(join(name, " is '", text, "', but must be a whole number from 0"));
  }
  return count;
}

Mesh make_mesh(const std::string& source, int refinements, Loop loop) {
  Mesh mesh = source.starts_with("box:") ? box(parse_count(source.substr(4), "the N of box:N")) : read_gmsh(source);
  require_count(static_cast<double>(mesh.tetrahedra.size()) * std::pow(8.0, refinements));
  for (int level = 0; level < refinements; ++level) mesh = refine(mesh, loop);
  return mesh;
}

}  // namespace mesh
