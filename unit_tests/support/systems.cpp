#include "support/systems.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace test {
namespace {

/// The sum of an element's matrix, times `factor`, over a line of cells. Zeros are stored.
Model along_line(int cells, double factor, const std::vector<std::vector<double>>& element) {
  const int down = static_cast<int>(element.size()) - 1, across = static_cast<int>(element[0].size()) - 1;
  Model line{cells * down + 1, cells * across + 1};
  for (int cell = 0; cell < cells; ++cell) {
    for (int i = 0; i <= down; ++i) {
      for (int j = 0; j <= across; ++j)
        line.entries.push_back({cell * down + i, cell * across + j, factor * element[i][j]});
    }
  }
  return merged(line);
}

Model kronecker(const Model& A, const Model& B) {
  Model C{A.rows * B.rows, A.cols * B.cols};
  C.entries.reserve(A.entries.size() * B.entries.size());
  for (const Entry& a : A.entries) {
    for (const Entry& b : B.entries)
      C.entries.push_back({a.row * B.rows + b.row, a.column * B.cols + b.column, a.value.real() * b.value.real()});
  }
  return C;
}

void add_with_mirror(Model& model, int row, int column, Number value) {
  model.entries.insert(model.entries.end(), {{row, column, value}, {column, row, value}});
}

}  // namespace

ConstrainedSystem cavity(int cells, bool porous) {
  const double h = 1.0 / cells;
  const Model mass = along_line(cells, h / 30, {{4, 2, -1}, {2, 16, 2}, {-1, 2, 4}}),
              stiffness = along_line(cells, 1 / (3 * h), {{7, -8, 1}, {-8, 16, -8}, {1, -8, 7}}),
              value = along_line(cells, h / 6, {{1, 2, 0}, {0, 2, 1}}),
              slope = along_line(cells, 1.0 / 6, {{-5, 4, 1}, {-1, -4, 5}}),
              linear_mass = along_line(cells, h / 6, {{2, 1}, {1, 2}});
  const int edge = mass.rows, velocities = 2 * (edge - 2) * (edge - 2), pressures = value.rows * value.rows;
  const auto dof = [&](int node, int axis) {  // -1 on a wall
    const int x = node / edge, y = node % edge;
    return std::min(x, y) == 0 || std::max(x, y) == edge - 1 ? -1 : 2 * ((x - 1) * (edge - 2) + y - 1) + axis;
  };
  const int n = velocities + pressures;
  ConstrainedSystem system{{n, n}, Numbers(n), pressures, kronecker(linear_mass, linear_mass)};

  const Model masses = kronecker(mass, mass), xx = kronecker(stiffness, mass), yy = kronecker(mass, stiffness);
  for (int axis = 0; axis < 2; ++axis) {
    for (std::size_t k = 0; k < masses.entries.size(); ++k) {
      const Entry& e = masses.entries[k];
      const int i = dof(e.row, axis), j = dof(e.column, axis), y = e.column % edge;
      const Number entry = porous ? e.value : xx.entries[k].value + yy.entries[k].value;
      if (i >= 0 && j >= 0) system.A.entries.push_back({i, j, entry});
      if (i >= 0 && axis == 0) system.b[i] += porous ? entry * (y * h) : y == edge - 1 ? -entry : 0;
    }
    for (const Entry& e : (axis == 0 ? kronecker(slope, value) : kronecker(value, slope)).entries) {
      if (const int j = dof(e.column, axis); j >= 0) add_with_mirror(system.A, velocities + e.row, j, -e.value);
    }
  }
  return system;
}

ConstrainedSystem with_seepage(ConstrainedSystem flow, double permeability) {
  const int first = flow.A.rows - flow.constraints;
  for (const Entry& e : flow.pressure_mass.entries) {
    if (e.row == e.column) continue;
    flow.A.entries.insert(flow.A.entries.end(), {{first + e.row, first + e.column, permeability / 3},
                                                 {first + e.row, first + e.row, -permeability / 3}});
  }
  return flow;
}

Body brick(int cells, bool clamped) {
  const double h = 1.0 / cells, lambda = 1.5, mu = 1;
  // The integrals of the products of two shape functions, derived along the axes a and b; 3 is not at all.
  const auto integrals = [&](int a, int b) {
    Model product{1, 1, {{0, 0, 1}}};
    for (int axis = 0; axis < 3; ++axis) {
      const int count = axis == 0 ? 2 * cells : cells;
      product = kronecker(product, axis == a && axis == b ? along_line(count, 1 / h, {{1, -1}, {-1, 1}})
                                   : axis == a            ? along_line(count, 0.5, {{-1, -1}, {1, 1}})
                                   : axis == b            ? along_line(count, 0.5, {{-1, 1}, {-1, 1}})
                                                          : along_line(count, h / 6, {{2, 1}, {1, 2}}));
    }
    return product;
  };
  std::array<std::array<Model, 3>, 3> of;
  for (int k = 0; k < 9; ++k) of[k / 3][k % 3] = integrals(k / 3, k % 3);
  const Model mass = integrals(3, 3);
  const int edge = cells + 1, face = edge * edge, n = 3 * mass.rows;

  Body body{{n, n}, {n, n}, std::vector<Numbers>(3)};
  for (std::size_t k = 0; k < mass.entries.size(); ++k) {
    const Entry& e = mass.entries[k];
    const auto at = [&](int a, int b) { return of[a][b].entries[k].value.real(); };
    const bool held = clamped && std::min(e.row, e.column) < face;
    for (int a = 0; a < 3; ++a) {
      for (int b = 0; b < 3; ++b) {
        const int i = 3 * e.row + a, j = 3 * e.column + b;
        const double entry = lambda * at(a, b) + mu * at(b, a) + (a == b ? mu * (at(0, 0) + at(1, 1) + at(2, 2)) : 0);
        body.stiffness.entries.push_back({i, j, held && i != j ? 0 : entry});
      }
      if (!held) body.mass.entries.push_back({3 * e.row + a, 3 * e.column + a, e.value});
    }
  }
  for (int node = 0; node < mass.rows; ++node) {
    const std::array<int, 3> steps = {node / face, node % face / edge, node % edge};
    for (int axis = 0; axis < 3; ++axis) body.axes[axis].emplace_back(h * steps[axis]);
  }
  return body;
}

ConstrainedSystem with_multipliers(const Body& body) {
  const int n = body.stiffness.rows;
  ConstrainedSystem system{{n + 4, n + 4, body.stiffness.entries}, Numbers(n + 4), 4};
  for (const Entry& e : body.mass.entries) system.b[e.row] -= e.row % 3 == 2 ? e.value : 0;
  const auto face = static_cast<int>(std::count(body.axes[0].begin(), body.axes[0].end(), body.axes[0].back()));
  for (int i = n - 3 * face; i < n; ++i) add_with_mirror(system.A, n + i % 3, i, 1.0 / face);
  add_with_mirror(system.A, n + 3, n - 3 * face, 1);
  add_with_mirror(system.A, n + 3, n - 3, -1);
  return system;
}

Model renumbered(Model model, const std::vector<int>& place) {
  for (Entry& e : model.entries) e = {place[e.row], place[e.column], e.value};
  return model;
}

Numbers renumbered(const Numbers& x, const std::vector<int>& place) {
  Numbers result(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) result[place[i]] = x[i];
  return result;
}

Model with_phases(Model model) {
  for (Entry& e : model.entries) e.value *= std::polar(1.0, 1.0 * e.column * e.column - 1.0 * e.row * e.row);
  return model;
}

std::vector<double> grid_eigenvalues(int edge, int count) {
  std::vector<double> values;
  const double angle = M_PI / (edge + 1);
  for (int i = 1; i <= edge; ++i) {
    for (int j = 1; j <= edge; ++j) values.push_back(4 - 2 * std::cos(i * angle) - 2 * std::cos(j * angle));
  }
  std::sort(values.begin(), values.end());
  values.resize(count);
  return values;
}

}  // namespace test
