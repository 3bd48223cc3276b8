#include "support/saddle_systems.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "support/drawn_systems.hpp"

namespace test {
namespace {

/// Side by side, unconnected. Neither has constraints.
SaddleSystem beside_each_other(SaddleSystem first, const SaddleSystem& second, double shift_along_x) {
  const int n = first.A.rows;
  for (const Entry& e : second.A.entries) first.A.entries.push_back({n + e.row, n + e.column, e.value});
  first.A.rows = first.A.cols = n + second.A.rows;
  first.b.insert(first.b.end(), second.b.begin(), second.b.end());
  for (std::size_t axis = 0; axis < second.axes.size(); ++axis) {
    for (const Number x : second.axes[axis]) first.axes[axis].push_back(x + (axis == 0 ? shift_along_x : 0));
  }
  return first;
}

/// Of a unit cube, whose corner k is at (k / 4, k / 2 % 2, k % 2). Each end of a brick of two has half of its rows.
std::vector<Entry> cube_element() {
  constexpr int face = 12;
  std::vector<Entry> element;
  for (const Entry& e : brick(1, false).stiffness.entries) {
    if (e.row < face) element.push_back(e);
    if (e.row >= 2 * face) element.push_back({e.row - face, e.column - face, e.value});
  }
  return element;
}

/// An entry of the mass matrix of a line of linear elements.
double line_overlap(int cells, int i, int j) {
  if (j < 0 || j > cells) return 0;
  return i != j ? 1.0 / 6 : i == 0 || i == cells ? 1.0 / 3 : 2.0 / 3;
}

/// K becomes `factor` times as stiff, and the constraints stay as they are.
SaddleSystem stiffened(const SaddleSystem& system, double factor) {
  return in_block_units(system, {.free_rows = factor, .multipliers = 1 / factor});
}

SaddleSystem without_axes(SaddleSystem solid) {
  solid.axes.clear();
  return solid;
}

}  // namespace

void SaddleSystem::constrain(const std::vector<std::pair<int, double>>& weights, double value) {
  for (const auto& [j, weight] : weights) A.entries.insert(A.entries.end(), {{A.rows, j, weight}, {j, A.rows, weight}});
  A.cols = ++A.rows;
  b.emplace_back(value);
  ++constraints;
}

SaddleSystem loose_solid(int along_x, int along_y, int along_z) {
  const int line = along_z + 1, face = (along_y + 1) * line, nodes = (along_x + 1) * face;
  SaddleSystem solid{{3 * nodes, 3 * nodes}, Numbers(std::size_t{3} * nodes), 0, std::vector<Numbers>(3)};
  const std::vector<Entry> element = cube_element();
  for (int node = 0; node < nodes; ++node) {
    const std::array<int, 3> at = {node / face, node % face / line, node % line};
    for (int axis = 0; axis < 3; ++axis) solid.axes[axis].emplace_back(at[axis]);
    if (at[0] == along_x || at[1] == along_y || at[2] == along_z) continue;
    const auto dof = [&](int k) { return 3 * (node + k / 12 * face + k / 6 % 2 * line + k / 3 % 2) + k % 3; };
    for (const Entry& e : element) solid.A.entries.push_back({dof(e.row), dof(e.column), e.value});
    for (int corner = 0; corner < 8; ++corner) solid.b[dof(3 * corner + 2)] -= 0.125;
  }
  solid.A = merged(solid.A);
  return solid;
}

SaddleSystem held_in_the_mean(int along_x, int along_y, int along_z, int bodies) {
  SaddleSystem one = loose_solid(along_x, along_y, along_z);
  one.b[one.A.rows - 2] += 1;
  SaddleSystem all = one;
  for (int body = 1; body < bodies; ++body) all = beside_each_other(all, one, body * (along_x + 1));
  const int nodes = one.A.rows / 3;
  for (int k = 0; k < 6 * bodies; ++k) {
    const int first = k / 6 * one.A.rows, axis = k % 3, next = (k + 1) % 3, last = (k + 2) % 3;
    std::vector<std::pair<int, double>> weights;
    for (int node = 0; node < nodes; ++node) {
      if (k % 6 < 3) {
        weights.emplace_back(first + 3 * node + axis, 1.0 / nodes);
      } else {
        weights.emplace_back(first + 3 * node + last, one.axes[next][node].real() / nodes);
        weights.emplace_back(first + 3 * node + next, -one.axes[last][node].real() / nodes);
      }
    }
    all.constrain(weights);
  }
  return all;
}

SaddleSystem held_at_corners(int along_x, int along_y, int along_z) {
  SaddleSystem solid = loose_solid(along_x, along_y, along_z);
  const int line = along_z + 1, far = along_x * (along_y + 1) * line;
  for (const int node : {0, along_y * line, far}) {
    for (int axis = 0; axis < 3; ++axis) solid.constrain({{3 * node + axis, 1}});
  }
  solid.constrain({{3 * (far + along_y * line) + 2, 1}}, 0.5);
  return solid;
}

SaddleSystem clamped_by_multipliers(int cells) {
  SaddleSystem cube = loose_solid(cells, cells, cells);
  for (int i = 0; i < 3 * (cells + 1) * (cells + 1); ++i) cube.constrain({{i, 1}});
  return cube;
}

SaddleSystem tied_cubes(int cells, bool mortar) {
  const SaddleSystem cube = loose_solid(cells, cells, cells);
  const int edge = cells + 1, face = 3 * edge * edge, n = cube.A.rows;
  SaddleSystem both = beside_each_other(cube, cube, cells);
  for (Entry& e : both.A.entries) e.value *= std::min(e.row, e.column) < face && e.row != e.column ? 0 : 1;
  std::fill_n(both.b.begin(), face, 0);
  for (int i = 0; i < face; ++i) {
    const int y = i / 3 / edge, z = i / 3 % edge;
    std::vector<std::pair<int, double>> weights;
    for (int k = 0; k < 9; ++k) {
      const int dy = k / 3 - 1, dz = k % 3 - 1, j = i + 3 * (dy * edge + dz);
      const double weight = mortar ? line_overlap(cells, y, y + dy) * line_overlap(cells, z, z + dz) : j == i ? 1 : 0;
      if (weight != 0) weights.insert(weights.end(), {{n - face + j, weight}, {n + j, -weight}});
    }
    both.constrain(weights);
  }
  return both;
}

SaddleSystem bent(SaddleSystem solid) {
  for (std::size_t node = 0; node < solid.axes[0].size(); ++node) {
    const Number x = solid.axes[0][node], z = solid.axes[2][node];
    solid.answer.insert(solid.answer.end(), {2.0 * x * z, 0, -x * x});
  }
  for (int k = 0; k < solid.constraints; ++k) solid.answer.emplace_back(10 * std::cos(3.0 * k / solid.constraints));
  solid.b = reference_product(solid.A, solid.answer);
  return solid;
}

SaddleSystem sheets_with_a_jump(int edge) {
  const int n = edge * edge;
  SaddleSystem sheets{{2 * n, 2 * n}, Numbers(std::size_t{2} * n)};
  const auto link = [&](int i, int j) {
    sheets.A.entries.insert(sheets.A.entries.end(), {{i, i, 1}, {j, j, 1}, {i, j, -1}, {j, i, -1}});
  };
  for (int i = 0; i < 2 * n; ++i) {
    if (i % edge > 0) link(i, i - 1);
    if (i % n >= edge) link(i, i - edge);
    if (i < edge || i >= 2 * n - edge) sheets.A.entries.push_back({i, i, 1});
  }
  sheets.A = merged(sheets.A);
  for (int k = 0; k < edge; ++k) sheets.constrain({{n + k, 1}, {n - edge + k, -1}}, 1);
  const double step = 0.5 / edge;
  for (int i = 0; i < 2 * n; ++i) sheets.answer.emplace_back(step * (i < n ? -1 - i / edge : 2 * edge - i / edge));
  sheets.answer.resize(sheets.A.rows, -step);
  return sheets;
}

SaddleSystem channel(int across, int along, bool closed) {
  // Along one axis of a cell: quadratic by quadratic, times 30 and 3, and linear by quadratic, times 6.
  using Table = std::vector<std::vector<double>>;
  const Table mass = {{4, 2, -1}, {2, 16, 2}, {-1, 2, 4}}, bending = {{7, -8, 1}, {-8, 16, -8}, {1, -8, 7}},
              value = {{1, 2, 0}, {0, 2, 1}}, slope = {{-5, 4, 1}, {-1, -4, 5}};
  const int line = 2 * across - 1, lines = 2 * along - (closed ? 1 : 0), velocities = 2 * line * lines;
  const int pressures = (across + 1) * (along + 1), n = velocities + pressures;
  SaddleSystem flow{{n, n}, Numbers(n), pressures};
  for (int cell = 0; cell < across * along; ++cell) {
    const int x = cell / across, y = cell % across;
    const auto dof = [&](int k, int axis) {  // -1 where the velocity is given
      const int i = 2 * x + k / 3 - 1, j = 2 * y + k % 3 - 1;
      return i < 0 || i >= lines || j < 0 || j >= line ? -1 : 2 * (i * line + j) + axis;
    };
    const auto add = [&](int row, int k, int axis, double entry) {
      const double height = (2.0 * y + k % 3) / (2 * across);
      if (dof(k, axis) >= 0) flow.A.entries.push_back({row, dof(k, axis), entry});
      if (!closed && x == 0 && k < 3 && axis == 0) flow.b[row] -= entry * 4 * height * (1 - height);
    };
    for (int at = 0; at < 18; ++at) {
      const int k = at / 2, axis = at % 2;
      for (int i = 0; i < 9; ++i) {
        if (dof(i, axis) < 0) continue;
        add(dof(i, axis), k, axis,
            (bending[i / 3][k / 3] * mass[i % 3][k % 3] + mass[i / 3][k / 3] * bending[i % 3][k % 3]) / 90);
        add(dof(i, axis), k, 1 - axis, 0);
      }
      for (int q = 0; q < 4; ++q) {
        const int row = velocities + (x + q / 2) * (across + 1) + y + q % 2;
        const double entry =
            -(axis == 0 ? slope : value)[q / 2][k / 3] * (axis == 0 ? value : slope)[q % 2][k % 3] / 36;
        add(row, k, axis, entry);
        if (dof(k, axis) >= 0) flow.A.entries.push_back({dof(k, axis), row, entry});
      }
      if (closed && axis == 0 && dof(k, 0) >= 0) flow.b[dof(k, 0)] += 1.0 * y / across;
    }
  }
  flow.A = merged(flow.A);
  if (closed) return flow;
  for (int node = 0; node < line * lines; ++node) {
    const double height = (node % line + 1.0) / (2 * across);
    flow.answer.insert(flow.answer.end(), {4 * height * (1 - height), 0});
  }
  for (int k = 0; k < pressures; ++k) {
    const int to_the_end = along - k / (across + 1);
    flow.answer.emplace_back(8.0 * to_the_end / (across * across));
  }
  return flow;
}

SaddleSystem consolidation(int across, int along, double permeability) {
  SaddleSystem soil = channel(across, along);
  soil.answer.clear();
  const auto link = [&](int i, int j) {
    soil.A.entries.insert(soil.A.entries.end(),
                          {{i, i, -permeability}, {j, j, -permeability}, {i, j, permeability}, {j, i, permeability}});
  };
  for (int k = 0; k < soil.constraints; ++k) {
    const int row = soil.free() + k;
    soil.A.entries.push_back({row, row, -1e-3});
    if (k % (across + 1) > 0) link(row, row - 1);
    if (k > across) link(row, row - across - 1);
  }
  soil.A = merged(soil.A);
  return soil;
}

SaddleSystem cavity_with_mean_pressure(int cells) {
  const ConstrainedSystem flow = cavity(cells);
  SaddleSystem system{flow.A, flow.b, flow.constraints};
  std::map<int, double> areas;
  for (const Entry& e : flow.pressure_mass.entries) areas[system.free() + e.row] += e.value.real();
  system.constrain({areas.begin(), areas.end()});
  return system;
}

SaddleSystem wells(int cells) {
  const int across_x = (cells + 1) * cells, fluxes = across_x + (cells - 1) * cells;
  SaddleSystem flow{{fluxes, fluxes}, Numbers(fluxes)};
  for (int cell = 0; cell < cells * cells; ++cell) {
    const int x = cell / cells, y = cell % cells;
    const double resistance = std::pow(10, 3 * std::sin(9.0 * x / cells) * std::cos(7.0 * y / cells));
    const int below = across_x + (y - 1) * cells + x;
    const std::array<int, 4> faces = {cell, cell + cells, y > 0 ? below : -1, y + 1 < cells ? below + cells : -1};
    std::vector<std::pair<int, double>> outflow;
    for (int k = 0; k < 4; ++k) {
      if (faces[k] < 0) continue;
      outflow.emplace_back(faces[k], k % 2 == 0 ? -1 : 1);
      flow.A.entries.push_back({faces[k], faces[k], resistance / 3});
      if (faces[k ^ 1] >= 0) flow.A.entries.push_back({faces[k], faces[k ^ 1], resistance / 6});
    }
    flow.constrain(outflow, x != y ? 0 : x == cells / 4 ? 1 : x == 3 * cells / 4 ? -1 : 0);
  }
  return flow;
}

SaddleSystem in_block_units(SaddleSystem system, const BlockUnits& units) {
  const auto of_row = [&](int i) { return i < system.free() ? units.free_rows : units.constraints; };
  const auto of_column = [&](int j) { return j < system.free() ? units.free_unknowns : units.multipliers; };
  for (Entry& e : system.A.entries) e.value *= of_row(e.row) * of_column(e.column);
  for (int i = 0; i < system.A.rows; ++i) system.b[i] *= of_row(i);
  for (int j = 0; j < std::ssize(system.answer); ++j) system.answer[j] /= of_column(j);
  return system;
}

Numbers SaddleSystem::expected() const { return answer.empty() ? solved_directly(A, b) : answer; }

double SaddleSystem::error_of(const Numbers& found, const Numbers& expected) const {
  const double of_free = relative_error(found, expected, 0, free()),
               of_others = relative_error(found, expected, free());
  return std::isfinite(of_free + of_others) ? std::max(of_free, of_others) : infinity;
}

std::vector<SaddleCase> saddle_cases() {
  constexpr double steel = 2e11, water_in_rock = 1e12;
  return {{"FreeBar", [] { return held_in_the_mean(12, 1, 1); }, 5, 8},
          {"LongFreeBar", [] { return stiffened(held_in_the_mean(40, 1, 1), steel); }, 25, 32},
          {"FreeBlock", [] { return held_in_the_mean(12, 3, 2); }, 18, 24},
          {"FreeBlockWithoutModes", [] { return without_axes(bent(held_in_the_mean(8, 8, 8))); }, 24, 36},
          {"ManyFreeBars", [] { return bent(held_in_the_mean(8, 1, 1, 22)); }, 22, 30},
          {"BlockOnPoints", [] { return stiffened(held_at_corners(8, 4, 3), steel); }, 18, 26},
          {"CubeClampedByMultipliers", [] { return stiffened(bent(clamped_by_multipliers(5)), steel); }, 20, 50},
          {"TiedCubes", [] { return tied_cubes(4); }, 20, 46},
          {"FinerTiedCubes", [] { return bent(tied_cubes(8)); }, 20, 50},
          {"MortarTiedCubes", [] { return stiffened(bent(tied_cubes(4, true)), steel); }, 26, 60},
          {"SteelSheets", [] { return stiffened(sheets_with_a_jump(48), steel); }, 20, 38},
          {"Wells", [] { return stiffened(wells(14), water_in_rock); }, 20, 38},
          {"TinyCavityWithMeanPressure", [] { return cavity_with_mean_pressure(2); }, 12, 22},
          {"CavityWithMeanPressure", [] { return cavity_with_mean_pressure(8); }, 36, 78},
          {"LongChannel", [] { return channel(4, 200); }, 45, 100},
          {"Clay", [] { return consolidation(3, 20, 1e-6); }, 35, 72},
          {"Sand", [] { return stiffened(consolidation(3, 20, 0.1), 5e7); }, 22, 44}};
}

}  // namespace test
