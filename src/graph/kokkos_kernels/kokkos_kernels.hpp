// What the library takes from Kokkos Kernels. In a build without it, absent.cpp refuses each of these.
#pragma once

#include "graph/graph.hpp"

namespace nonzero::detail {

/// Refuses a build without it, and a thread on which it cannot run.
void require_kokkos_kernels(const char* function);

/// For an undirected graph: a number from 0 for each node, which no neighbour has.
template <class Exec>
Array<int, Exec> colour_nodes(const Exec& exec, const Graph<Exec>& graph);

/// For an undirected graph: nodes at least three edges apart, to which no other can be added.
template <class Exec>
Array<int, Exec> distant_nodes(const Exec& exec, const Graph<Exec>& graph);

/// Of A B.
template <class Exec>
Graph<Exec> product_pattern(const Exec& exec, const Graph<Exec>& A, const Graph<Exec>& B, bool sorted);

}  // namespace nonzero::detail

#define NONZERO_INSTANTIATE_GRAPHS(Exec)                                   \
  template Array<int, Exec> colour_nodes(const Exec&, const Graph<Exec>&); \
  template Array<int, Exec> distant_nodes(const Exec&, const Graph<Exec>&);
#define NONZERO_INSTANTIATE_PRODUCT(Exec) \
  template Graph<Exec> product_pattern(const Exec&, const Graph<Exec>&, const Graph<Exec>&, bool);
