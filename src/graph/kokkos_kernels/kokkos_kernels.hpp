// What the library takes from Kokkos Kernels. In a build without it, absent.cpp refuses each of these.
#pragma once

#include <functional>

#include "graph/graph.hpp"

namespace nonzero::detail {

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

/// (exec, b, x)
template <class Scalar, class Exec>
using TriangularSolve = std::function<void(const Exec&, const Scalar*, Scalar*)>;

/// For a sorted triangle that has its diagonal. It shares `values`, which may change between solves.
template <class Scalar, class Exec>
TriangularSolve<Scalar, Exec> triangular_solve(const Exec& exec, const Graph<Exec>& triangle,
                                               const Array<Scalar, Exec>& values, bool lower);

}  // namespace nonzero::detail

#define NONZERO_INSTANTIATE_GRAPHS(Exec)                                   \
  template Array<int, Exec> colour_nodes(const Exec&, const Graph<Exec>&); \
  template Array<int, Exec> distant_nodes(const Exec&, const Graph<Exec>&);
#define NONZERO_INSTANTIATE_PRODUCT(Exec) \
  template Graph<Exec> product_pattern(const Exec&, const Graph<Exec>&, const Graph<Exec>&, bool);
#define NONZERO_INSTANTIATE_TRIANGULAR(Scalar, Exec)                                                     \
  template TriangularSolve<Scalar, Exec> triangular_solve<Scalar, Exec>(const Exec&, const Graph<Exec>&, \
                                                                        const Array<Scalar, Exec>&, bool);
