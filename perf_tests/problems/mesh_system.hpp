// The finite-element system of a mesh problem, row by row, so that any thread can make any part.
//
// Poisson's equation has a source of 1, and is fixed on the whole boundary. Elasticity has Young's modulus 1, Poisson's
// ratio 0.3 and a body force of 1 along z, and is clamped where x is least.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "problems/description.hpp"
#include "problems/node_graph.hpp"

namespace bench {

/// Its nodes are the mesh's free ones, by reverse Cuthill-McKee. The family `mesh` instead keeps all in the mesh's
/// order, and a fixed node's row and column hold zeros beside the diagonal.
class MeshSystem {
 public:
  /// Throws nonzero::Error for a mesh that is bad or too large, or that leaves no unknown.
  explicit MeshSystem(const Problem& problem);

  int nodes() const { return static_cast<int>(in_mesh_.size()); }
  const std::array<double, 3>& position(int node) const { return positions_[in_mesh_[node]]; }

  /// Appends them in any order, with the node itself.
  void list_neighbours(int node, std::vector<int>& neighbours) const;

  /// Writes the values of the node's rows, one after the other. `columns` are those of one such row, ascending.
  /// Returns the integral of the node's shape function. A value and its mirror image get the same bits.
  double assemble(int node, std::span<const int> columns, double* values) const;

  /// The same for the mass matrix, with one value for each neighbour. It is zero in a fixed node's row and column.
  void assemble_mass(int node, std::span<const int> columns, double* values) const;

 private:
  void read(const Problem& problem);
  void clamp_least_x();

  /// Calls `visit(element, k, at)` for each that has the node as its k-th. `at` lists its nodes.
  template <int Order, class Visit>
  void for_each_element(int node, const Visit& visit) const;

  template <int Order, int Block>
  double add_elements(int node, std::span<const int> columns, double* values) const;

  int order_, block_;
  bool keeps_fixed_;

  // By the mesh's own numbers.
  std::vector<std::array<double, 3>> positions_;
  std::vector<int> elements_;  // 4 or 10 nodes each
  std::vector<bool> fixed_;
  NodeGraph graph_;
  std::vector<int> in_system_;  // -1 for a removed node

  std::vector<int> in_mesh_;
};

}  // namespace bench
