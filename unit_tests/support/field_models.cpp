#include "support/field_models.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <random>

namespace test {
namespace whitney {

Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Point times(double factor, const Point& a) { return {factor * a[0], factor * a[1], factor * a[2]}; }
Point from_to(const Point& a, const Point& b) { return {b[0] - a[0], b[1] - a[1], b[2] - a[2]}; }

/// A basis function, which is linear in a cell.
struct Function {
  int dof;
  std::array<Point, 4> at_corners;
  Point derivative;  // the curl, or the divergence as the first element
};

struct Cube {
  explicit Cube(int cells_an_edge) : cells(cells_an_edge) {
    std::mt19937 random(1);
    const int n = cells + 1;
    for (int v = 0; v < n * n * n; ++v) {
      const std::array<int, 3> at = {v % n, v / n % n, v / n / n};
      Point& point = points.emplace_back();
      for (int d = 0; d < 3; ++d)
        point[d] = (at[d] + (at[d] % cells == 0 ? 0 : static_cast<double>(random() % 101) / 400 - 0.125)) / cells;
      rank.push_back(std::uint64_t{random()} << 32 | v);
      if (std::ranges::max(at) == cells) continue;
      std::array<int, 3> steps = {1, n, n * n};
      do {
        tetrahedra.push_back({v, v + steps[0], v + steps[0] + steps[1], v + 1 + n + n * n});
      } while (std::next_permutation(steps.begin(), steps.end()));
    }
    for (auto& corners : tetrahedra) std::ranges::sort(corners, {}, [&](int v) { return rank[v]; });
  }

  /// Numbers the edge or face when it is first met.
  int dof(std::map<std::vector<int>, int>& known, const std::vector<int>& corners) const {
    return known.emplace(corners, static_cast<int>(known.size())).first->second;
  }

  bool is_on_boundary(const std::vector<int>& corners) const {
    for (int side = 0; side < 6; ++side) {
      if (std::ranges::all_of(corners, [&](int v) { return points[v][side / 2] == side % 2; })) return true;
    }
    return false;
  }

  int cells;
  std::vector<Point> points;
  std::vector<std::uint64_t> rank;  // edges and faces run through their vertices in this order
  std::vector<std::array<int, 4>> tetrahedra;
  std::map<std::vector<int>, int> edges, faces;
};

std::vector<Function> edge_functions(Cube& cube, const std::array<int, 4>& v, const std::array<Point, 4>& slope) {
  std::vector<Function> functions;
  for (int i = 0; i < 4; ++i) {
    for (int j = i + 1; j < 4; ++j) {
      Function& f =
          functions.emplace_back(Function{cube.dof(cube.edges, {v[i], v[j]}), {}, times(2, cross(slope[i], slope[j]))});
      f.at_corners[i] = slope[j];
      f.at_corners[j] = times(-1, slope[i]);
    }
  }
  return functions;
}

std::vector<Function> face_functions(Cube& cube, const std::array<int, 4>& v, const std::array<Point, 4>& slope) {
  std::vector<Function> functions;
  for (const auto& c : {std::array{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}}) {
    Function& f = functions.emplace_back(Function{cube.dof(cube.faces, {v[c[0]], v[c[1]], v[c[2]]}), {}, {}});
    for (int k = 0; k < 3; ++k) {
      f.at_corners[c[k]] = times(2, cross(slope[c[(k + 1) % 3]], slope[c[(k + 2) % 3]]));
      f.derivative[0] += dot(f.at_corners[c[k]], slope[c[k]]);
    }
  }
  return functions;
}

/// The integral of their product, over the volume.
double mean_product(const Function& f, const Function& g) {
  double sum = 0;
  for (int k = 0; k < 16; ++k) sum += dot(f.at_corners[k / 4], g.at_corners[k % 4]) * (k / 4 == k % 4 ? 2 : 1);
  return sum / 20;
}

void add_incidences(const Cube& cube, FieldModel& model) {
  const auto count = [](const auto& list) { return static_cast<int>(list.size()); };
  model.gradient = {count(cube.edges), count(cube.points)};
  model.curl = {count(cube.faces), count(cube.edges)};
  model.divergence.rows = count(cube.tetrahedra);
  model.divergence.cols = count(cube.faces);
  for (const auto& [v, edge] : cube.edges)
    model.gradient.entries.insert(model.gradient.entries.end(), {{edge, v[0], -1}, {edge, v[1], 1}});
  for (const auto& [v, face] : cube.faces) {
    model.curl.entries.insert(model.curl.entries.end(), {{face, cube.edges.at({v[0], v[1]}), 1},
                                                         {face, cube.edges.at({v[1], v[2]}), 1},
                                                         {face, cube.edges.at({v[0], v[2]}), -1}});
  }
  model.axes.resize(3);
  for (const Point& point : cube.points) {
    for (int d = 0; d < 3; ++d) model.axes[d].emplace_back(point[d]);
  }
}

void fix_boundary(const Cube& cube, FieldModel& model) {
  const auto& dofs = model.has_faces ? cube.faces : cube.edges;
  std::vector<bool> is_fixed(dofs.size());
  model.answer = random_numbers(dofs.size(), 1, false);
  for (const auto& [v, dof] : dofs) {
    const Point &at = cube.points[v[0]], along = from_to(at, cube.points[v[1]]);
    const Point measure = model.has_faces ? cross(along, from_to(at, cube.points[v[2]])) : along;
    const double smooth = dot({std::sin(3 * at[1]), at[0] * at[2], at[2]}, measure);
    is_fixed[dof] = cube.is_on_boundary(v);
    model.answer[dof] = is_fixed[dof] ? 0 : smooth * (1.0 + 0.01 * model.answer[dof]);
    if (is_fixed[dof]) model.fixed.push_back(dof);
  }
  std::ranges::sort(model.fixed);
  model.A = model.K;
  for (Entry& e : model.A.entries) {
    if (e.row != e.column && (is_fixed[e.row] || is_fixed[e.column])) e.value = 0;
  }
}

FieldModel assemble(int cells, const Materials& materials, bool has_faces) {
  Cube cube(cells);
  FieldModel model{};
  model.has_faces = has_faces;
  for (int cell = 0; cell < std::ssize(cube.tetrahedra); ++cell) {
    const std::array<int, 4>& v = cube.tetrahedra[cell];
    std::array<Point, 4> slope{};
    Point centre{};
    double volume = 0;
    for (int k = 0; k < 4; ++k) {
      const auto towards = [&](int other) { return from_to(cube.points[v[(k + 1) % 4]], cube.points[v[other % 4]]); };
      const Point normal = cross(towards(k + 2), towards(k + 3));
      slope[k] = times(1 / dot(normal, towards(k)), normal);
      volume = std::abs(dot(normal, towards(k))) / 6;
      for (int d = 0; d < 3; ++d) centre[d] += cube.points[v[k]][d] / 4;
    }
    const auto edges = edge_functions(cube, v, slope), faces = face_functions(cube, v, slope);
    for (const Function& f : faces) model.divergence.entries.push_back({cell, f.dof, f.derivative[0] * volume});
    const auto [stiffness, mass] = materials(centre);
    for (const Function& f : has_faces ? faces : edges) {
      for (const Function& g : has_faces ? faces : edges) {
        model.K.entries.push_back(
            {f.dof, g.dof, volume * (stiffness * dot(f.derivative, g.derivative) + mass * mean_product(f, g))});
      }
    }
  }
  model.K.rows = model.K.cols = static_cast<int>((has_faces ? cube.faces : cube.edges).size());
  model.K = merged(model.K);
  add_incidences(cube, model);
  fix_boundary(cube, model);
  return model;
}

}  // namespace whitney

FieldModel edge_model(int cells, const Materials& materials) { return whitney::assemble(cells, materials, false); }
FieldModel face_model(int cells, const Materials& materials) { return whitney::assemble(cells, materials, true); }

double FieldModel::error_of_derivative(const Numbers& x) const {
  const Model& D = has_faces ? divergence : curl;
  const Numbers found = reference_product(D, x), expected = reference_product(D, answer);
  double errors = 0, sizes = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    errors += std::norm(found[i] - expected[i]);
    sizes += std::norm(expected[i]);
  }
  return std::sqrt(errors / sizes);
}

Materials iron_and_copper(Number rate, double conductivity_of_air) {
  return [=](const Point& at) {
    constexpr double of_vacuum = 1e7 / (4 * std::numbers::pi);
    const auto is_between = [&](int axis, int low, int high) { return 6 * at[axis] > low && 6 * at[axis] < high; };
    if (is_between(0, 1, 2) && is_between(1, 1, 3) && is_between(2, 1, 5)) return Material{of_vacuum / 1e4, rate * 2e6};
    if (is_between(0, 3, 5) && is_between(1, 2, 5) && is_between(2, 2, 4)) return Material{of_vacuum, rate * 5.8e7};
    return Material{of_vacuum, rate * conductivity_of_air};
  };
}

Model with_turned_rows(Model incidence, int step) {
  for (Entry& e : incidence.entries) e.value *= e.row % step == 0 ? -1 : 1;
  return incidence;
}

Model with_moved_rows(Model incidence, int stride) {
  for (Entry& e : incidence.entries) e.row = static_cast<int>(std::int64_t{e.row} * stride % incidence.rows);
  return incidence;
}

}  // namespace test
