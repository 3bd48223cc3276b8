#include "preconditioners/hard_systems.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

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

Model in_units(Model A, const std::vector<double>& left, const std::vector<double>& right) {
  for (Entry& e : A.entries) e.value *= (left.empty() ? 1 : left[e.row]) * (right.empty() ? 1 : right[e.column]);
  return A;
}

}  // namespace test
