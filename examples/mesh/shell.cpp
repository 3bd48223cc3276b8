#include "mesh/shell.hpp"

#include <cmath>
#include <numbers>

namespace mesh {
namespace {

using AtCorners = std::array<double, 4>;
using Strain = Facet::Vector;  // what each dof adds to it

constexpr AtCorners corner_r = {-1, 1, 1, -1}, corner_s = {-1, -1, 1, 1};
constexpr double gauss_point = std::numbers::inv_sqrt3;

/// a x + b y
template <std::size_t Size>
std::array<double, Size> mixed(double a, std::array<double, Size> x, double b, const std::array<double, Size>& y) {
  for (std::size_t k = 0; k < Size; ++k) x[k] = a * x[k] + b * y[k];
  return x;
}

template <std::size_t Size>
double inner(const std::array<double, Size>& x, const std::array<double, Size>& y) {
  double sum = 0;
  for (std::size_t k = 0; k < Size; ++k) sum += x[k] * y[k];
  return sum;
}

Point unit_vector(const Point& p) { return mixed(1 / std::sqrt(inner(p, p)), p, 0, p); }

Point cross_product(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The sum over the corners of `weights` times the displacement along `axis`, or times the rotation about it.
Strain displacement(const AtCorners& weights, const Point& axis, int first_dof = 0) {
  Strain strain{};
  for (int k = 0; k < 12; ++k) strain[6 * (k / 3) + first_dof + k % 3] = weights[k / 3] * axis[k % 3];
  return strain;
}
Strain rotation(const AtCorners& weights, const Point& axis) { return displacement(weights, axis, 3); }

/// The parts of a plane strain whose squares add up to its energy.
struct PlaneStrain {
  /// From the derivatives of u and v along x and y.
  PlaneStrain(const Strain& ux, const Strain& uy, const Strain& vx, const Strain& vy)
      : swelling(mixed(1, ux, 1, vy)), stretching(mixed(1, ux, -1, vy)), shearing(mixed(1, uy, 1, vx)) {}

  Strain swelling, stretching, shearing;
};

double shear_modulus(const Section& s) { return s.youngs_modulus / (2 + 2 * s.poissons_ratio); }
double plane_bulk_modulus(const Section& s) { return s.youngs_modulus / (2 - 2 * s.poissons_ratio); }

/// Of a corner's mass: 1 for a displacement, and the square of the section's radius of gyration for a rotation.
double inertia(const Section& s, int dof) { return dof % 6 < 3 ? 1 : s.thickness * s.thickness / 12; }

Section section_of(const Roof& roof) {
  const double thickness = Roof::radius / roof.slenderness;
  return {thickness, 4.32e8, 0, Roof::weight_an_area / Roof::gravity / thickness};
}

/// A quarter of each facet around the node. All facets are alike.
double area_around(const Roof& roof, int node) {
  const auto share = [&](int k) { return k == 0 || k == roof.edge - 1 ? 0.5 : 1.0; };
  return share(node % roof.edge) * share(node / roof.edge) * roof.facet(0).area();
}

}  // namespace

/// The shape functions at a point.
struct Facet::Shape {
  AtCorners value, x, y;             // and their derivatives in the plane
  std::array<AtCorners, 2> natural;  // along r and s
  std::array<double, 2> dx, dy;      // of the position along r and s
  double area;
};

Facet::Facet(const std::array<Point, 4>& corners, const Section& section) : section_(section) {
  const Point first = mixed(1, corners[2], -1, corners[0]), second = mixed(1, corners[3], -1, corners[1]);
  axes_[0] = unit_vector(mixed(1, first, -1, second));
  axes_[2] = unit_vector(cross_product(first, second));
  axes_[1] = cross_product(axes_[2], axes_[0]);
  for (int k = 0; k < 8; ++k) plane_[k / 4][k % 4] = inner(mixed(1, corners[k % 4], -1, corners[0]), axes_[k / 4]);
}

Facet::Shape Facet::shape_at(double r, double s) const {
  Shape at{};
  for (int k = 0; k < 4; ++k) {
    at.value[k] = (1 + r * corner_r[k]) * (1 + s * corner_s[k]) / 4;
    at.natural[0][k] = corner_r[k] * (1 + s * corner_s[k]) / 4;
    at.natural[1][k] = corner_s[k] * (1 + r * corner_r[k]) / 4;
  }
  for (int d = 0; d < 2; ++d) {
    at.dx[d] = inner(at.natural[d], plane_[0]);
    at.dy[d] = inner(at.natural[d], plane_[1]);
  }
  at.area = at.dx[0] * at.dy[1] - at.dx[1] * at.dy[0];
  at.x = mixed(at.dy[1] / at.area, at.natural[0], -at.dy[0] / at.area, at.natural[1]);
  at.y = mixed(at.dx[0] / at.area, at.natural[1], -at.dx[1] / at.area, at.natural[0]);
  return at;
}

double Facet::area() const { return 4 * shape_at(0, 0).area; }

Facet::Vector Facet::shear_at(double r, double s, int direction) const {
  const Shape at = shape_at(r, s);
  const Point tilt = mixed(at.dx[direction], axes_[1], -at.dy[direction], axes_[0]);
  return mixed(1, displacement(at.natural[direction], axes_[2]), 1, rotation(at.value, tilt));
}

Facet::Matrix Facet::stiffness() const {
  // Nothing in shell theory resists a rotation about the normal. A weak spring ties it to that of the membrane.
  constexpr double shear_correction = 5.0 / 6, drilling_share = 1e-2;
  const auto& [ex, ey, normal] = axes_;
  const double t = section_.thickness, G = shear_modulus(section_);
  Matrix K{};
  for (int point = 0; point < 4; ++point) {
    const double r = gauss_point * corner_r[point], s = gauss_point * corner_s[point];
    const Shape at = shape_at(r, s);
    const auto add = [&](double modulus, const Strain& strain) {
      for (int i = 0; i < dofs; ++i) {
        for (int j = 0; j <= i; ++j) K[j][i] = K[i][j] += modulus * at.area * strain[i] * strain[j];
      }
    };
    const auto add_plane = [&](double factor, const PlaneStrain& strain) {
      add(factor * plane_bulk_modulus(section_), strain.swelling);
      add(factor * G, strain.stretching);
      add(factor * G, strain.shearing);
    };
    const Strain uy = displacement(at.y, ex), vx = displacement(at.x, ey);
    const Point minus_ex = mixed(-1, ex, 0, ex);
    add_plane(t, {displacement(at.x, ex), uy, vx, displacement(at.y, ey)});
    add_plane(t * t * t / 12,
              {rotation(at.x, ey), rotation(at.y, ey), rotation(at.x, minus_ex), rotation(at.y, minus_ex)});
    add(drilling_share * G * t, mixed(1, rotation(at.value, normal), 0.5, mixed(1, uy, -1, vx)));

    // The shear strains come from the middles of the edges, where a thin plate can bend without them.
    const Strain along_r = mixed((1 - s) / 2, shear_at(0, -1, 0), (1 + s) / 2, shear_at(0, 1, 0)),
                 along_s = mixed((1 - r) / 2, shear_at(-1, 0, 1), (1 + r) / 2, shear_at(1, 0, 1));
    add(shear_correction * G * t, mixed(at.dy[1] / at.area, along_r, -at.dy[0] / at.area, along_s));
    add(shear_correction * G * t, mixed(at.dx[0] / at.area, along_s, -at.dx[1] / at.area, along_r));
  }
  return K;
}

Facet::Matrix Facet::mass() const {
  Matrix M{};
  for (int i = 0; i < dofs; ++i) M[i][i] = section_.density * section_.thickness * area() / 4 * inertia(section_, i);
  return M;
}

Facet::Matrix Facet::softening(const Vector& u) const {
  const Shape middle = shape_at(0, 0);
  const PlaneStrain strain(displacement(middle.x, axes_[0]), displacement(middle.y, axes_[0]),
                           displacement(middle.x, axes_[1]), displacement(middle.y, axes_[1]));
  const double t = section_.thickness, mean = t * plane_bulk_modulus(section_) * inner(strain.swelling, u),
               difference = t * shear_modulus(section_) * inner(strain.stretching, u),
               shear = t * shear_modulus(section_) * inner(strain.shearing, u);
  Matrix G{};
  for (int point = 0; point < 4; ++point) {
    const Shape at = shape_at(gauss_point * corner_r[point], gauss_point * corner_s[point]);
    const AtCorners along_x = mixed(mean + difference, at.x, shear, at.y),
                    along_y = mixed(shear, at.x, mean - difference, at.y);
    for (int k = 0; k < 16; ++k) {
      const int i = k / 4, j = k % 4;
      for (int d = 0; d < 3; ++d) G[6 * i + d][6 * j + d] -= at.area * (at.x[i] * along_x[j] + at.y[i] * along_y[j]);
    }
  }
  return G;
}

Point Roof::position(int node) const {
  const int around = node % edge, along = node / edge;
  const double angle = (2.0 * around / (edge - 1) - 1) * 40 * std::numbers::pi / 180;
  return {length * along / (edge - 1), radius * std::sin(angle), radius * std::cos(angle)};
}

std::array<int, 4> Roof::corners(int element) const {
  const int first = element + element / (edge - 1);
  return {first, first + edge, first + edge + 1, first + 1};
}

Facet Roof::facet(int element) const {
  const auto [a, b, c, d] = corners(element);
  return {{position(a), position(b), position(c), position(d)}, section_of(*this)};
}

bool Roof::is_fixed(int dof) const {
  const int node = dof / 6, kind = dof % 6;
  if (kind == 0) return node == edge * (edge / 2) + edge / 2;
  return kind <= 3 && (node < edge || node >= nodes() - edge);
}

double Roof::load(int dof) const { return dof % 6 == 2 ? -weight_an_area * area_around(*this, dof / 6) : 0; }

double Roof::mass(int dof) const {
  return weight_an_area / gravity * area_around(*this, dof / 6) * inertia(section_of(*this), dof);
}

}  // namespace mesh
