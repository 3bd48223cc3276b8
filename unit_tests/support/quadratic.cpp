#include "support/quadratic.hpp"

#include <array>
#include <cmath>

namespace test {
namespace {

using Point = std::array<double, 3>;

/// The two corners of each node of a tetrahedron. A corner has itself twice.
constexpr int node_ends[10][2] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};

/// The nodes fill a grid that is twice as fine as the cells.
struct FineGrid {
  int edge;

  int size() const { return edge * edge * edge; }
  int step(int axis) const { return axis == 0 ? 1 : axis == 1 ? edge : edge * edge; }
  int along(int node, int axis) const { return node / step(axis) % edge; }

  /// From a node to each of its two corners.
  int reach(int node) const {
    return along(node, 0) % 2 + along(node, 1) % 2 * edge + along(node, 2) % 2 * edge * edge;
  }

  Point place_of_corner(int node, double height) const {
    bool is_inner = true;
    for (int axis = 0; axis < 3; ++axis) is_inner = is_inner && along(node, axis) % (edge - 1) != 0;
    Point place{};
    for (int axis = 0; axis < 3; ++axis)
      place[axis] =
          (along(node, axis) / 2.0 + (is_inner ? 0.1 * std::sin(7.0 * node + axis) : 0)) * (axis == 2 ? height : 1);
    return place;
  }
};

/// Sets the gradients of the linear functions, and returns the volume.
double find_slopes(const std::array<Point, 4>& corners, std::array<Point, 4>& slopes) {
  const auto side = [&](int k, int axis) { return corners[k % 3 + 1][axis % 3] - corners[0][axis % 3]; };
  const auto normal = [&](int k, int a) {
    return side(k + 1, a + 1) * side(k + 2, a + 2) - side(k + 1, a + 2) * side(k + 2, a + 1);
  };
  const double determinant = side(0, 0) * normal(0, 0) + side(0, 1) * normal(0, 1) + side(0, 2) * normal(0, 2);
  slopes = {};
  for (int k = 0; k < 9; ++k) {
    slopes[k / 3 + 1][k % 3] = normal(k / 3, k % 3) / determinant;
    slopes[0][k % 3] -= slopes[k / 3 + 1][k % 3];
  }
  return std::abs(determinant) / 6;
}

/// The 30 x 30 integrals of the products of the shape functions' derivatives, by the rule of four points.
std::vector<double> products_of_slopes(const std::array<Point, 4>& corners) {
  std::array<Point, 4> linear{};
  const double volume = find_slopes(corners, linear), far = (5 - std::sqrt(5.0)) / 20;
  std::vector<double> products(900);
  for (int point = 0; point < 4; ++point) {
    const auto weight = [&](int corner) { return corner == point ? 1 - 3 * far : far; };
    double slopes[30];
    for (int k = 0; k < 30; ++k) {
      const int a = node_ends[k / 3][0], b = node_ends[k / 3][1];
      slopes[k] = a == b ? (4 * weight(a) - 1) * linear[a][k % 3]
                         : 4 * (weight(a) * linear[b][k % 3] + weight(b) * linear[a][k % 3]);
    }
    double* product = products.data();
    for (const double first : slopes) {
      for (const double second : slopes) *product++ += volume / 4 * (first * second);
    }
  }
  return products;
}

/// A row of nodes has room for the 5 x 5 x 5 nodes around its own.
class NodeRows {
 public:
  NodeRows(const FineGrid& grid, const QuadraticBox& box)
      : grid_(grid),
        box_(box),
        values_(std::size_t{125} * grid.size() * box.block * box.block),
        is_stored_(std::size_t{125} * grid.size()) {}

  void add_tetrahedron(const std::array<int, 4>& corners) {
    std::array<Point, 4> places{};
    for (int k = 0; k < 4; ++k) places[k] = grid_.place_of_corner(corners[k], box_.height);
    const std::vector<double> products = products_of_slopes(places);
    const auto node = [&](int k) { return (corners[node_ends[k][0]] + corners[node_ends[k][1]]) / 2; };
    const double lambda = 2 * box_.poissons_ratio / (1 - 2 * box_.poissons_ratio);
    const int block = box_.block;
    for (int pair = 0; pair < 100; ++pair) {
      const double* const p = &products[pair / 10 * 90 + pair % 10 * 3];
      const double dot = p[0] + p[31] + p[62];
      int slot = node(pair / 10);
      for (int axis = 2; axis >= 0; --axis)
        slot = 5 * slot + 2 + grid_.along(node(pair % 10), axis) - grid_.along(node(pair / 10), axis);
      is_stored_[slot] = 1;
      for (int k = 0; k < block * block; ++k) {
        const int a = k / block, b = k % block;
        values_[slot * block * block + k] +=
            block == 1 ? dot : lambda * p[30 * a + b] + p[30 * b + a] + (a == b ? dot : 0);
      }
    }
  }

  /// `number` is -1 for a node that is left out.
  void list_entries(const std::vector<int>& number, Model& A) const {
    const int block = box_.block;
    for (int row = 0; row < grid_.size() * block; ++row) {
      const int node = row / block;
      for (int near = 0, slot = 125 * node; near < 125; ++near, ++slot) {
        const int other = node + near % 5 - 2 + (near / 5 % 5 - 2) * grid_.step(1) + (near / 25 - 2) * grid_.step(2);
        if (is_stored_[slot] == 0 || number[node] < 0 || number[other] < 0) continue;
        const bool is_fixed = grid_.along(node, 0) == 0 || grid_.along(other, 0) == 0;
        for (int c = 0; c < block; ++c) {
          const int i = number[node] * block + row % block, j = number[other] * block + c;
          A.entries.push_back({i, j, is_fixed && i != j ? 0 : values_[(slot * block + row % block) * block + c]});
        }
      }
    }
  }

 private:
  FineGrid grid_;
  QuadraticBox box_;
  std::vector<double> values_;
  std::vector<char> is_stored_;
};

}  // namespace

QuadraticModel quadratic_model(const QuadraticBox& box) {
  const FineGrid grid{2 * box.cells + 1};
  NodeRows rows(grid, box);
  std::vector<int> number(grid.size(), -1), corner_number(grid.size(), -1);
  int nodes = 0, corners = 0;
  for (int node = 0; node < grid.size(); ++node) {
    if (grid.reach(node) == 1 + grid.step(1) + grid.step(2)) {  // the middle of a cell
      const int low = node - grid.reach(node), high = node + grid.reach(node);
      for (int path = 0; path < 9; ++path) {
        if (path / 3 != path % 3)
          rows.add_tetrahedron({low, low + 2 * grid.step(path / 3), high - 2 * grid.step(path % 3), high});
      }
    }
    if (!box.keeps_fixed && grid.along(node, 0) == 0) continue;
    number[node] = nodes++;
    if (grid.reach(node) == 0) corner_number[node] = corners++;
  }

  QuadraticModel model{{nodes * box.block, nodes * box.block}, std::vector<Numbers>(3), {nodes, corners}};
  rows.list_entries(number, model.A);
  for (int node = 0; node < grid.size(); ++node) {
    if (number[node] < 0) continue;
    const int low = node - grid.reach(node), high = node + grid.reach(node);
    for (int axis = 0; axis < 3; ++axis)
      model.axes[axis].emplace_back(
          (grid.place_of_corner(low, box.height)[axis] + grid.place_of_corner(high, box.height)[axis]) / 2);
    for (const int corner : {low, high}) {
      if (corner_number[corner] >= 0) model.from_corners.entries.push_back({number[node], corner_number[corner], 0.5});
    }
  }
  model.from_corners = merged(model.from_corners);
  return model;
}

Model for_each_dof(const Model& of_nodes, int block) {
  Model model{of_nodes.rows * block, of_nodes.cols * block};
  for (const Entry& e : of_nodes.entries) {
    for (int dof = 0; dof < block; ++dof)
      model.entries.push_back({e.row * block + dof, e.column * block + dof, e.value});
  }
  return model;
}

}  // namespace test
