// Edge and face elements of lowest order in the unit cube, with what AuxiliarySpace needs of them. No Kokkos here.
#pragma once

#include <array>
#include <functional>

#include "support/model.hpp"

namespace test {

using Point = std::array<double, 3>;

struct Material {
  double stiffness;  // on the curl, or the divergence
  Number mass;
};
using Materials = std::function<Material(const Point& centre)>;

/// The cube is cut into tetrahedra whose inner vertices are moved off the grid. Edges point either way at random.
struct FieldModel {
  Model K, A;  // before and after the dofs on the boundary are `fixed`, which keeps their diagonal entries
  std::vector<int> fixed;
  Model gradient, curl, divergence;
  std::vector<Numbers> axes;  // the vertices' x, y and z
  bool has_faces;

  /// A smooth field with some noise, and 0 in the fixed dofs.
  Numbers answer;
  Numbers load() const { return reference_product(A, answer); }

  /// The relative error in the curl or the divergence, which is unique even where there is no mass.
  double error_of_derivative(const Numbers& x) const;
};

FieldModel edge_model(int cells, const Materials& materials);
FieldModel face_model(int cells, const Materials& materials);

inline Materials uniform_material(Number mass) {
  return [mass](const Point&) { return Material{1, mass}; };
}

/// In SI units: a bar of iron and a block of copper, which touch neither each other nor the boundary. The mass is the
/// conductivity times `rate`, which is 1 / dt or i omega. The cells must be a multiple of 6.
Materials iron_and_copper(Number rate, double conductivity_of_air = 0);

/// With the rows of every `step`th of them negated.
Model with_turned_rows(Model incidence, int step);

/// Row i moves to `stride` times i, modulo their number.
Model with_moved_rows(Model incidence, int stride);

}  // namespace test
