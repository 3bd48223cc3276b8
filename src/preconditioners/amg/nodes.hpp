// Which rows belong to one node, where the nodes are no consecutive blocks of one size: shells beside solids, a matrix
// whose fixed dofs were left out, or dofs that are numbered by component.
#pragma once

#include <optional>

#include "preconditioners/amg/modes.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

struct RowsOfNodes {
  Buffer<int> leaders;  // for each row: the first row of its node
  Buffer<int> kinds;    // and the first mode that moves it, which is its axis
};

/// From the option `nodes`.
template <class Wide, class Exec>
RowsOfNodes nodes_as_given(Context<Exec>& context, const std::vector<std::int64_t>& numbers, Index rows,
                           const GivenModes<Wide, Exec>& modes);

/// From a graph of single rows. There are none if the modes' `block` serves as well.
template <class Wide, class Exec>
std::optional<RowsOfNodes> find_nodes(Context<Exec>& context, const NodeGraph<Exec>& graph,
                                      const GivenModes<Wide, Exec>& modes);

}  // namespace nonzero::detail
