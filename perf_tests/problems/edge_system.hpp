// The problem maxwell, row by row: curl curl u + u / L^2 = f by edge elements, where L is the longest side of the
// mesh's bounding box. The load winds round the z axis, and has a divergence too. The boundary's edges are fixed at 0:
// their rows and columns hold zeros beside the diagonal.
#pragma once

#include <span>

#include "mesh/edges.hpp"
#include "problems/description.hpp"
#include "problems/node_graph.hpp"

namespace bench {

/// The problem's mesh, with its nodes by reverse Cuthill-McKee. Throws nonzero::Error if it is bad or too large.
mesh::Mesh mesh_for_edges(const Problem& problem);

class EdgeSystem {
 public:
  explicit EdgeSystem(const Problem& problem);

  int edges() const { return edges_.count(); }

  /// Appends them, with the edge itself.
  void list_neighbours(int edge, std::vector<int>& neighbours) const;

  /// Writes the values of the edge's row, whose `columns` ascend, and returns its load.
  double assemble(int edge, std::span<const int> columns, double* values) const;

 private:
  mesh::Mesh mesh_;
  mesh::Edges edges_;
  NodeGraph graph_;  // of the edges
  mesh::Bounds box_;
};

}  // namespace bench
