// A shell of flat facets with six dofs a node, and the roof of Scordelis and Lo. All of it runs on the host.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace mesh {

using Point = std::array<double, 3>;

struct Section {
  double thickness, youngs_modulus, poissons_ratio, density;
};

/// A plane quadrilateral: a bilinear membrane, and Dvorkin and Bathe's MITC4 plate. Each corner has its displacements
/// along x, y and z, and then its rotations about them.
class Facet {
 public:
  static constexpr int dofs = 24;
  using Vector = std::array<double, dofs>;
  using Matrix = std::array<Vector, dofs>;

  /// The corners go around it.
  Facet(const std::array<Point, 4>& corners, const Section& section);

  double area() const;

  /// It is symmetric to the last bit.
  Matrix stiffness() const;

  /// Lumped, so it is diagonal.
  Matrix mass() const;

  /// What the membrane forces of the displacements `u` take from the stiffness: minus the stress stiffness.
  Matrix softening(const Vector& u) const;

 private:
  struct Shape;

  Shape shape_at(double r, double s) const;
  /// The shear strain along the element's direction r (0) or s (1).
  Vector shear_at(double r, double s, int direction) const;

  Section section_;
  std::array<Point, 3> axes_ = {};                   // two in its plane, and the normal
  std::array<std::array<double, 4>, 2> plane_ = {};  // the corners' coordinates along the first two
};

/// 80 degrees of a cylinder of radius 25 and length 50, under its own weight. Its curved ends rest on diaphragms, and
/// its straight edges are free. The nodes are numbered around the arc first, and then along x.
struct Roof {
  static constexpr double radius = 25, length = 50, weight_an_area = 90,
                          gravity = 32.174;  // in feet, pounds and seconds

  /// How far the middle of a free edge sinks at a slenderness of 100, after MacNeal and Harder.
  static constexpr double published_deflection = 0.3024;

  int edge;                  // nodes along each side, at least 2
  double slenderness = 100;  // the radius over the thickness

  int nodes() const { return edge * edge; }
  int elements() const { return (edge - 1) * (edge - 1); }
  Point position(int node) const;
  std::array<int, 4> corners(int element) const;
  Facet facet(int element) const;

  /// The diaphragms hold their own plane, and one node keeps the roof from sliding along x.
  bool is_fixed(int dof) const;
  /// The force on a dof, and the mass of its row.
  double load(int dof) const;
  double mass(int dof) const;

  /// With an odd `edge`, the dof whose displacement is published.
  int watched_dof() const { return 6 * edge * (edge / 2) + 2; }
};

struct Panel {
  std::string title;
  std::vector<double> displacements;  // 6 a node
};

/// Draws the deformed roofs side by side as SVG, coloured by the size of the displacement.
void write_picture(const std::string& path, const Roof& roof, const std::vector<Panel>& panels);

}  // namespace mesh
