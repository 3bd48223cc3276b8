// Edge elements of lowest order, on the host. An edge runs from its lower node to its higher one.
#pragma once

#include "mesh/mesh.hpp"

namespace mesh {

using Vector3 = std::array<double, 3>;

inline double dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// They are numbered in the order of their ends.
struct Edges {
  explicit Edges(const Mesh& mesh);

  int count() const { return static_cast<int>(ends.size()); }

  std::vector<std::array<int, 2>> ends;
  std::vector<std::array<int, 6>> of_tetrahedra;  // in the order of an EdgeElement's functions
  std::vector<bool> is_on_boundary;
};

/// The six functions w of a tetrahedron. Each has the integral 1 along its own edge, and 0 along the others.
class EdgeElement {
 public:
  EdgeElement(const Mesh& mesh, int tetrahedron);

  double volume() const { return volume_; }
  const Vector3& centre() const { return centre_; }

  Vector3 curl(int k) const;
  Vector3 mean(int k) const;

  /// The integrals of curl w_k . curl w_l, and of w_k . w_l.
  double stiffness(int k, int l) const { return volume_ * dot(curl(k), curl(l)); }
  double mass(int k, int l) const;

 private:
  double volume_ = 0;
  Vector3 centre_ = {};
  std::array<Vector3, 4> slopes_ = {};  // of the corners' linear functions, by ascending node
};

}  // namespace mesh
