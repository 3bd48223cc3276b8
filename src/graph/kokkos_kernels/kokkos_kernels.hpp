// What the library takes from Kokkos Kernels. In a build without it, absent.cpp refuses each of these.
#pragma once

#include "graph/graph.hpp"

namespace nonzero::detail {

/// Refuses a build without it, and a thread on which it cannot run.
void require_kokkos_kernels(const char* function);

/// For an undirected graph: a number from 0 for each node, which no neighbour has.
template <class Exec>
Array<int, Exec> colour_nodes(const Exec& exec, const Graph<Exec>& graph);

}  // namespace nonzero::detail

#define NONZERO_INSTANTIATE_GRAPHS(Exec) template Array<int, Exec> colour_nodes(const Exec&, const Graph<Exec>&);
