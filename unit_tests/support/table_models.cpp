#include "support/table_models.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <random>

namespace test {
namespace {

using GridPoint = std::array<int, 3>;

double stiff_everywhere(const GridPoint& /*cell*/) { return 1; }
bool is_on_first_face(const GridPoint& node, int /*axis*/) { return node[0] == 0; }

/// A box of cells, some of which may be left out.
struct SolidPlan {
  GridPoint cells;
  double height = 1;                                                   // of a cell, whose other sides are 1
  double (*youngs_modulus)(const GridPoint& cell) = stiff_everywhere;  // 0: no cell
  bool (*is_fixed)(const GridPoint& node, int axis) = is_on_first_face;
};

struct SolidNode {
  GridPoint at;
  int cells_around;  // 1 at a corner, 2 on an edge, 4 on a face and 8 inside
  unsigned lot;      // orders the nodes that have equally many
  double place[3];
  double mass = 0;
  std::map<int, std::array<double, 9>> blocks = {};  // of the stiffness, by neighbour
};

GridPoint corner_of(const GridPoint& cell, int corner) {
  return {cell[0] + (corner & 1), cell[1] + (corner >> 1 & 1), cell[2] + (corner >> 2)};
}

/// Adds a tetrahedron with a density of 1, and a Poisson's ratio of 0.3.
void add_tetrahedron(std::vector<SolidNode>& nodes, const std::array<int, 4>& corners, double youngs_modulus) {
  const double lambda = youngs_modulus * 0.3 / (1.3 * 0.4), mu = youngs_modulus / 2.6;
  double edge[3][3], slope[4][3] = {};  // the latter of each shape function, times the determinant
  for (int k = 0; k < 9; ++k)
    edge[k / 3][k % 3] = nodes[corners[k / 3 + 1]].place[k % 3] - nodes[corners[0]].place[k % 3];
  for (int k = 0; k < 9; ++k) {
    const double *u = edge[(k / 3 + 1) % 3], *v = edge[(k / 3 + 2) % 3];
    slope[k / 3 + 1][k % 3] = u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3];
    slope[0][k % 3] -= slope[k / 3 + 1][k % 3];
  }
  const auto dot = [](const double* u, const double* v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; };
  const double determinant = std::abs(dot(edge[0], slope[1]));
  for (int i = 0; i < 4; ++i) {
    SolidNode& node = nodes[corners[i]];
    node.mass += determinant / 24;
    for (int j = 0; j < 4; ++j) {
      const double *g = slope[i], *h = slope[j], shear = mu * dot(g, h);
      double* const block = node.blocks[corners[j]].data();
      for (int k = 0; k < 9; ++k) {
        const int a = k / 3, b = k % 3;
        block[k] += (lambda * (g[a] * h[b]) + mu * (g[b] * h[a]) + (a == b ? shear : 0)) / (6 * determinant);
      }
    }
  }
}

/// The nodes of these cells, in a mesher's order.
std::vector<SolidNode> nodes_of_cells(const std::vector<GridPoint>& cells, double height) {
  std::map<GridPoint, int> cells_around;
  for (const GridPoint& cell : cells) {
    for (int corner = 0; corner < 8; ++corner) ++cells_around[corner_of(cell, corner)];
  }
  std::mt19937 random(1);  // its numbers are the same everywhere, unlike those of a distribution or a shuffle
  std::vector<SolidNode> nodes;
  for (const auto& [at, count] : cells_around) {
    SolidNode node{at, count, static_cast<unsigned>(random()), {}};
    for (int axis = 0; axis < 3; ++axis) {
      const double shift = count == 8 ? 4e-4 * static_cast<double>(random() % 1001) - 0.2 : 0;
      node.place[axis] = (at[axis] + shift) * (axis == 2 ? height : 1);
    }
    nodes.push_back(node);
  }
  std::stable_sort(nodes.begin(), nodes.end(), [](const SolidNode& a, const SolidNode& b) {
    return a.cells_around != b.cells_around ? a.cells_around < b.cells_around : a.lot < b.lot;
  });
  return nodes;
}

/// Under its weight. Each cell is six tetrahedra, one for each path along its edges from a corner to the opposite one.
TableModel solid_of(const SolidPlan& plan) {
  std::vector<GridPoint> cells;
  const auto [nx, ny, nz] = plan.cells;
  for (int k = 0; k < nx * ny * nz; ++k) {
    if (const GridPoint cell = {k % nx, k / nx % ny, k / nx / ny}; plan.youngs_modulus(cell) > 0) cells.push_back(cell);
  }
  std::vector<SolidNode> nodes = nodes_of_cells(cells, plan.height);
  const int count = static_cast<int>(nodes.size()), n = 3 * count;
  std::map<GridPoint, int> number;
  for (int i = 0; i < count; ++i) number[nodes[i].at] = i;
  for (const GridPoint& cell : cells) {
    int of[8];
    for (int corner = 0; corner < 8; ++corner) of[corner] = number[corner_of(cell, corner)];
    for (const auto [first, second] : {std::array{1, 3}, {1, 5}, {2, 3}, {2, 6}, {4, 5}, {4, 6}})
      add_tetrahedron(nodes, {of[0], of[first], of[second], of[7]}, plan.youngs_modulus(cell));
  }

  std::vector<char> fixed(n);
  for (int i = 0; i < n; ++i) fixed[i] = plan.is_fixed(nodes[i / 3].at, i % 3) ? 1 : 0;
  TableModel solid{{n, n}, Numbers(n), std::vector<Numbers>(3), {n, n}};
  for (int i = 0; i < n; ++i) {
    const SolidNode& node = nodes[i / 3];
    solid.axes[i % 3].emplace_back(node.place[i % 3]);
    for (const auto& [neighbour, block] : node.blocks) {
      for (int j = 3 * neighbour; j < 3 * neighbour + 3; ++j)
        solid.A.entries.push_back({i, j, i == j || fixed[i] + fixed[j] == 0 ? block[i % 3 * 3 + j % 3] : 0});
    }
    if (fixed[i] == 1) continue;
    solid.mass.entries.push_back({i, i, node.mass});
    if (i % 3 == 2) solid.b[i] = -node.mass;
  }
  return solid;
}

/// K x M + M x K on a square, from the matrices of a line. A cell's `width` x `width` dofs are consecutive.
Model on_square(const Model& K, const Model& M, int width) {
  const auto dof = [&](int x, int y) { return (x / width * K.rows + y) * width + x % width; };
  Model A{K.rows * K.rows, K.rows * K.rows};
  for (const Entry& k : K.entries) {
    for (const Entry& m : M.entries) {
      A.entries.push_back({dof(k.row, m.row), dof(k.column, m.column), k.value * m.value});
      A.entries.push_back({dof(m.row, k.row), dof(m.column, k.column), k.value * m.value});
    }
  }
  return A;
}

/// The stiffness and the mass of a line of unit cells, whose first dofs are `step` apart.
std::pair<Model, Model> linear_elements(int cells, int step) {
  const int n = (cells - 1) * step + 2;
  Model K{n, n}, M{n, n};
  for (int k = 0; k < 4 * cells; ++k) {
    const int i = k / 4 * step + k % 2, j = k / 4 * step + k % 4 / 2;
    K.entries.push_back({i, j, i == j ? 1 : -1});
    M.entries.push_back({i, j, i == j ? 1.0 / 3 : 1.0 / 6});
  }
  return {merged(K), merged(M)};
}

}  // namespace

TableModel solid_bracket() {
  return solid_of({.cells = {24, 8, 20},
                   .youngs_modulus = [](const GridPoint& cell) { return cell[0] < 4 || cell[2] < 4 ? 1.0 : 0.0; },
                   .is_fixed = [](const GridPoint& node, int) { return node[0] == 0 && node[2] >= 12; }});
}

TableModel solid_of_two_materials() {
  return solid_of(
      {.cells = {40, 6, 6}, .youngs_modulus = [](const GridPoint& cell) { return cell[0] < 20 ? 50.0 : 1.0; }});
}

TableModel solid_on_rollers() {
  return solid_of({.cells = {20, 10, 8}, .is_fixed = [](const GridPoint& node, int axis) { return node[axis] == 0; }});
}

TableModel free_dofs_on_rollers() {
  const TableModel whole = solid_on_rollers();
  const int n = static_cast<int>(whole.mass.entries.size());  // only free dofs have a mass
  TableModel free{{n, n}, {}, whole.axes};
  std::vector<int> row_of(whole.A.rows, -1);
  for (const Entry& e : whole.mass.entries) {
    row_of[e.row] = static_cast<int>(free.dofs.size());
    free.dofs.push_back(e.row);
    free.b.push_back(whole.b[e.row]);
  }
  for (const auto& [i, j, value] : whole.A.entries) {
    if (row_of[i] >= 0 && row_of[j] >= 0) free.A.entries.push_back({row_of[i], row_of[j], value});
  }
  return free;
}

TableModel slender_solid() { return solid_of({.cells = {120, 4, 4}}); }

TableModel thin_sheet() { return solid_of({.cells = {20, 20, 2}, .height = 0.1}); }

TableModel bracket_with_multipliers() {
  const TableModel bracket = solid_bracket();
  const int n = bracket.A.rows;
  TableModel held{{n + 4, n + 4, bracket.A.entries}, bracket.b, bracket.axes, {}, 4};
  held.b.resize(n + 4);
  const auto couple = [&](int constraint, int dof, double weight) {
    held.A.entries.insert(held.A.entries.end(), {{n + constraint, dof, weight}, {dof, n + constraint, weight}});
  };
  std::vector<int> far_end;
  for (int node = 0; node < n / 3; ++node) {
    if (bracket.axes[0][node] == 24.0) far_end.push_back(node);
  }
  for (const int node : far_end) {
    for (int axis = 0; axis < 3; ++axis) couple(axis, 3 * node + axis, 1 / static_cast<double>(far_end.size()));
  }
  couple(3, 3 * far_end.front(), 1);
  couple(3, 3 * far_end.back(), -1);
  return held;
}

TableModel discontinuous_diffusion(int cells) {
  constexpr double penalty = 10;
  auto [K, M] = linear_elements(cells, 2);
  for (int face = 0; face <= cells; ++face) {
    // Of the dofs of the cells on both sides: their jumps at the face, and their shares of the mean slope there.
    const double share = face == 0 || face == cells ? 1 : 0.5;
    const double jump[4] = {0, 1, -1, 0}, slope[4] = {-share, share, -share, share};
    for (int k = 0; k < 16; ++k) {
      const int a = k / 4, b = k % 4, i = 2 * face - 2 + a, j = 2 * face - 2 + b;
      if (std::min(i, j) < 0 || std::max(i, j) >= K.rows) continue;
      K.entries.push_back({i, j, penalty * jump[a] * jump[b] - jump[a] * slope[b] - slope[a] * jump[b]});
    }
  }
  return {on_square(merged(K), M, 2)};
}

TableModel helmholtz(int cells, double waves) {
  const double wavenumber = 2 * std::numbers::pi * waves / cells;
  auto [K, M] = linear_elements(cells, 1);
  // Each of the two axes brings half of the term of the mass.
  for (const Entry& e : M.entries) K.entries.push_back({e.row, e.column, -wavenumber * wavenumber / 2 * e.value});
  for (const int end : {0, cells}) K.entries.push_back({end, end, Number(0, -wavenumber)});
  TableModel square{on_square(merged(K), M, 1), Numbers(K.rows * K.rows)};
  square.b[cells / 3 * K.rows + cells / 4] = 1;
  return square;
}

}  // namespace test
