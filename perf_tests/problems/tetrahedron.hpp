// Exact integrals of the linear and quadratic shape functions of a straight tetrahedron.
#pragma once

#include <array>
#include <cmath>

#include "mesh/mesh.hpp"

namespace bench {

using Vector3 = std::array<double, 3>;
using Tensor3 = std::array<Vector3, 3>;

/// Its nodes are the corners and, for `Order` 2, the midpoints of mesh::edge_ends.
template <int Order>
class Tetrahedron {
 public:
  static constexpr int nodes = Order == 1 ? 4 : 10;

  explicit Tetrahedron(const std::array<Vector3, 4>& corners) {
    Tensor3 sides{};
    for (int k = 0; k < 3; ++k) {
      for (int d = 0; d < 3; ++d) sides[k][d] = corners[k + 1][d] - corners[0][d];
    }
    std::array<Vector3, 4> linear = {Vector3{}, cross(sides[1], sides[2]), cross(sides[2], sides[0]),
                                     cross(sides[0], sides[1])};
    const double determinant = dot(sides[0], linear[1]), inverse = 1 / determinant;
    volume_ = std::abs(determinant) / 6;
    for (int k = 1; k < 4; ++k) {
      linear[k] = scaled(inverse, linear[k]);
      for (int d = 0; d < 3; ++d) linear[0][d] -= linear[k][d];
    }
    sample_gradients(linear);
  }

  /// The integral of phi_k.
  double integral(int k) const { return Order == 1 ? volume_ / 4 : k < 4 ? -volume_ / 20 : volume_ / 5; }

  /// The integral of phi_k phi_l.
  double product(int k, int l) const {
    if (Order == 1) return volume_ / (k == l ? 10 : 20);
    if (k > l) return product(l, k);
    if (l < 4) return volume_ * (k == l ? 6 : 1) / 420;
    const auto touches = [ends = mesh::edge_ends[l - 4]](int corner) { return corner == ends[0] || corner == ends[1]; };
    if (k < 4) return volume_ * (touches(k) ? -4 : -6) / 420;
    const auto [p, q] = mesh::edge_ends[k - 4];
    return volume_ * (k == l ? 32 : touches(p) || touches(q) ? 16 : 8) / 420;
  }

  /// The integral of grad phi_k . grad phi_l.
  double gradient_dot(int k, int l) const {
    double sum = 0;
    for (int s = 0; s < samples; ++s) sum += dot(gradients_[k][s], gradients_[l][s]);
    return sum * (volume_ * weight);
  }

  /// At [a][b], the integral of (d phi_k / d x_a) (d phi_l / d x_b).
  Tensor3 gradient_products(int k, int l) const {
    Tensor3 sum{};
    for (int a = 0; a < 3; ++a) {
      for (int s = 0; s < samples; ++s) {
        for (int b = 0; b < 3; ++b) sum[a][b] += gradients_[k][s][a] * gradients_[l][s][b];
      }
      sum[a] = scaled(volume_ * weight, sum[a]);
    }
    return sum;
  }

 private:
  // Quadratic functions have linear gradients. Two linear functions' product integrates to a twentieth of the volume
  // times five products: of their values at each corner, and of the sums of those values.
  static constexpr int samples = Order == 1 ? 1 : 5;
  static constexpr double weight = Order == 1 ? 1 : 1 / 20.0;

  static double dot(const Vector3& u, const Vector3& v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }
  static Vector3 scaled(double a, const Vector3& v) { return {a * v[0], a * v[1], a * v[2]}; }
  static Vector3 cross(const Vector3& u, const Vector3& v) {
    return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
  }

  /// From the gradients of the barycentric coordinates L.
  void sample_gradients(const std::array<Vector3, 4>& linear) {
    if constexpr (Order == 1) {
      for (int k = 0; k < 4; ++k) gradients_[k][0] = linear[k];
    } else {
      for (int k = 0; k < 4; ++k) {  // L_k (2 L_k - 1), whose four values cancel
        for (int corner = 0; corner < 4; ++corner) gradients_[k][corner] = scaled(corner == k ? 3 : -1, linear[k]);
      }
      for (int edge = 0; edge < 6; ++edge) {  // 4 L_p L_q
        const auto [p, q] = mesh::edge_ends[edge];
        auto& at = gradients_[4 + edge];
        at[p] = scaled(4, linear[q]);
        at[q] = scaled(4, linear[p]);
        for (int d = 0; d < 3; ++d) at[4][d] = at[p][d] + at[q][d];
      }
    }
  }

  double volume_;
  std::array<std::array<Vector3, samples>, nodes> gradients_{};
};

}  // namespace bench
