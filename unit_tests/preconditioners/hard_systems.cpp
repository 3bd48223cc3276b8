#include "preconditioners/hard_systems.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <random>

namespace test {
namespace {

using Pair = std::array<double, 2>;

/// What is constant on a cell.
struct Cell {
  Pair size;
  double diffusion = 1;
  Pair wind = {};
};

/// Corner k is at (k % 2, k / 2). Two Gauss points an axis are exact here.
double element_entry(const Cell& cell, int test, int trial) {
  const double speed = std::hypot(cell.wind[0], cell.wind[1]), h = cell.size[0];
  const double upwind = speed > 0 ? std::max(0.0, h / (2 * speed) - cell.diffusion / (speed * speed)) : 0;
  double sum = 0;
  for (int point = 0; point < 4; ++point) {
    const auto shape = [&](int corner, int axis) {
      return 0.5 + ((corner >> axis & 1) == (point >> axis & 1) ? 0.5 : -0.5) / std::sqrt(3.0);
    };
    const auto slope = [&](int corner, int axis) {
      return ((corner >> axis & 1) == 1 ? 1 : -1) / cell.size[axis] * shape(corner, 1 - axis);
    };
    const auto drift = [&](int corner) { return cell.wind[0] * slope(corner, 0) + cell.wind[1] * slope(corner, 1); };
    sum += cell.diffusion * (slope(test, 0) * slope(trial, 0) + slope(test, 1) * slope(trial, 1)) +
           drift(trial) * (shape(test, 0) * shape(test, 1) + upwind * drift(test));
  }
  return sum * cell.size[0] * cell.size[1] / 4;
}

enum class Fixed { all_edges, one_edge };

/// The fixed nodes are left out.
Model assembled(int cells, Fixed fixed, const std::function<Cell(int, int)>& cell_at) {
  const bool all = fixed == Fixed::all_edges;
  const int width = all ? cells - 1 : cells + 1, height = all ? cells - 1 : cells;
  Model A{width * height, width * height};
  for (int k = 0; k < cells * cells; ++k) {
    const Cell cell = cell_at(k % cells, k / cells);
    const auto node = [&](int corner) {
      const int x = k % cells + corner % 2 - (all ? 1 : 0), y = k / cells + corner / 2 - 1;
      return x < 0 || x >= width || y < 0 || y >= height ? -1 : y * width + x;
    };
    for (int pair = 0; pair < 16; ++pair) {
      const int i = node(pair / 4), j = node(pair % 4);
      if (i >= 0 && j >= 0) A.entries.push_back({i, j, element_entry(cell, pair / 4, pair % 4)});
    }
  }
  return A;
}

}  // namespace

Model stretched_cells(int n, double aspect) {
  return assembled(n + 1, Fixed::all_edges, [&](int, int) { return Cell{{1, aspect}}; });
}

Model boundary_layer(int cells) {
  return assembled(cells, Fixed::all_edges, [](int, int y) {
    return Cell{{1, std::min(1.0, 1e-3 * std::pow(1.2, y))}};
  });
}

Model inclusions(double contrast) {
  const auto is_inside = [](int at) { return at % 24 >= 6 && at % 24 < 18; };
  return assembled(96, Fixed::one_edge, [&](int x, int y) {
    return Cell{{1, 1}, is_inside(x) && is_inside(y) ? contrast : 1};
  });
}

Model vortex(int cells, double diffusion) {
  const double h = 1.0 / cells;
  return assembled(cells, Fixed::all_edges, [&](int i, int j) {
    const double x = (2 * i + 1) * h - 1, y = (2 * j + 1) * h - 1;
    return Cell{{h, h}, diffusion, {2 * y * (1 - x * x), -2 * x * (1 - y * y)}};
  });
}

Model edge_elements(int cells, double mass) {
  const int each_way = cells * (cells + 1);
  Model A{2 * each_way, 2 * each_way};
  std::mt19937 random(1);
  std::vector<double> direction(A.rows);
  for (int i = 0; i < A.rows; ++i) {
    direction[i] = random() % 2 == 0 ? 1 : -1;
    A.entries.push_back({i, i, mass});
  }
  for (int k = 0; k < cells * cells; ++k) {
    const int left = each_way + k + k / cells;
    const std::array<int, 4> edges = {k, left + 1, k + cells, left};
    for (int pair = 0; pair < 16; ++pair) {
      const int i = edges[pair / 4], j = edges[pair % 4];
      A.entries.push_back({i, j, (pair / 8 == pair % 4 / 2 ? 1 : -1) * direction[i] * direction[j]});
    }
  }
  return merged(A);
}

// A beam resists the difference of the rigid motions of its ends, at its middle.
Grillage grillage(int edge, double bending) {
  const int n = 6 * edge * edge;
  const auto motion = [](int dof, int mode, double x, double y) {
    const std::array<std::array<double, 3>, 3> turned = {{{0, 0, -y}, {0, 0, x}, {y, -x, 0}}};
    return dof == mode ? 1 : dof < 3 && mode >= 3 ? turned[dof][mode - 3] : 0;
  };
  Grillage result{{n, n}, std::vector<Numbers>(6)};
  const auto add_beam = [&](int from, int to, double x, double y) {
    const auto dof = [&](int k) { return 6 * (k < 6 ? from : to) + k % 6; };
    const auto gap = [&](int r, int k) {
      return k < 6 ? motion(r, k, x / 2, y / 2) : -motion(r, k - 6, -x / 2, -y / 2);
    };
    for (int pair = 0; pair < 144; ++pair) {
      double entry = 0;
      for (int r = 0; r < 6; ++r) entry += (r < 3 ? 1 : bending) * gap(r, pair / 12) * gap(r, pair % 12);
      const int i = dof(pair / 12), j = dof(pair % 12);
      result.stiffness.entries.push_back({i, j, i == j || std::min(i, j) >= 6 * edge ? entry : 0});
    }
  };
  for (int node = 0; node < edge * edge; ++node) {
    const int x = node % edge, y = node / edge;
    if (x + 1 < edge) add_beam(node, node + 1, 1, 0);
    if (y + 1 < edge) add_beam(node, node + edge, 0, 1);
    for (int k = 0; k < 36; ++k) result.modes[k % 6].emplace_back(motion(k / 6, k % 6, x, y));
  }
  result.stiffness = merged(result.stiffness);
  return result;
}

Body free_beam(int count) {
  constexpr int face = 4, step = 2 * face;  // nodes
  const Body one = brick(1, false);
  const int nodes = count * step + face;
  Body beam{{3 * nodes, 3 * nodes}, {}, std::vector<Numbers>(3)};
  for (int k = 0; k < count; ++k) {
    for (const Entry& e : one.stiffness.entries)
      beam.stiffness.entries.push_back({e.row + 3 * step * k, e.column + 3 * step * k, e.value});
  }
  for (int node = 0; node < nodes; ++node) {
    const std::array<int, 3> place = {node / face, node % face / 2, node % 2};
    for (int axis = 0; axis < 3; ++axis) beam.axes[axis].emplace_back(place[axis]);
  }
  beam.stiffness = merged(beam.stiffness);
  return beam;
}

Model unconnected(const std::vector<Model>& parts) {
  Model all;
  for (const Model& part : parts) {
    for (const Entry& e : part.entries) all.entries.push_back({all.rows + e.row, all.rows + e.column, e.value});
    all.rows = all.cols = all.rows + part.rows;
  }
  return all;
}

Model with_far_ties(Model A, const FarTies& kind) {
  const int nodes = A.rows / kind.block, reach = kind.reach > 0 ? kind.reach : nodes;
  std::mt19937 random(1);
  for (int hub = nodes; hub < nodes + kind.hubs; ++hub) {
    const auto first = static_cast<int>(random() % (nodes - reach + 1));
    for (int tie = 0; tie < kind.ties; ++tie) {
      const int node = first + static_cast<int>(random() % reach);
      for (int k = 0; k < kind.block; ++k) {
        const int i = hub * kind.block + k, j = node * kind.block + k;
        A.entries.insert(A.entries.end(),
                         {{i, i, kind.spring}, {j, j, kind.spring}, {i, j, -kind.spring}, {j, i, -kind.spring}});
      }
    }
  }
  A.rows = A.cols = (nodes + kind.hubs) * kind.block;
  return A;
}

Model in_units(Model A, const std::vector<double>& left, const std::vector<double>& right) {
  for (Entry& e : A.entries) e.value *= (left.empty() ? 1 : left[e.row]) * (right.empty() ? 1 : right[e.column]);
  return A;
}

}  // namespace test
