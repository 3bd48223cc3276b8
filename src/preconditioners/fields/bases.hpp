// From the caller's gradient, curl and coordinates to the bases of the subspaces.
#pragma once

#include <nonzero/preconditioners/options.hpp>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// Its columns span a subspace. A block has one row, and a column for each component of a vector field, or just one.
template <class Exec>
struct SubspaceBasis {
  NodeGraph<Exec> graph;  // connected
  Buffer<double> values;
  int components = 1;

  Blocks<const double> blocks() const { return blocks_on(graph, values, 1, components); }
};

template <class Exec>
struct FieldBases {
  /// It refuses options that are missing, or that fit neither each other nor the `rows` of A on this rank.
  static FieldBases of(Context<Exec>& context, const AuxiliarySpaceOptions& options, Index rows);

  SubspaceBasis<Exec> gradient;
  SubspaceBasis<Exec> fields_on_edges;  // the linear vector fields, on the gradient's graph
  std::optional<SubspaceBasis<Exec>> curl = {}, fields_on_faces = {};
};

}  // namespace nonzero::detail
