// The numbers of one level while the hierarchy is set up. They are in double precision whatever the cycle keeps, so
// that a coarse matrix is exact for the vectors that it stands for.
#pragma once

#include "preconditioners/amg/summary.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

template <class Wide, class Exec>
struct LevelValues {
  /// Sets `diagonal` and `beside` from the values.
  void measure(Context<Exec>& context);

  /// For the first level. A penalty on one dof of a node would make all couplings of that node look weak, and so hold
  /// its other dofs too.
  void clear_modes_at_penalties(Context<Exec>& context);

  /// Sets `inverse` and `free_inverse`, and clears the modes in the rows that are not free.
  void find_free_rows(Context<Exec>& context, double noise);

  /// Brings the modes nearer to the null space, by Jacobi steps with the `damping` that is given.
  void relax_modes(Context<Exec>& context, const Wide* weights, int steps);

  bool is_thin() const { return !is_complex<Wide> && thinness != Thinness::none; }
  Index rows() const { return Index(graph->rows.count) * block; }
  Index rows_and_ghosts() const { return Index(graph->columns.size()) * block; }
  Blocks<const Wide> matrix() const { return blocks_on(*graph, values, block, block); }
  Blocks<const Wide> adjoint_matrix() const { return blocks_on(*graph, hermitian ? values : adjoint, block, block); }

  const NodeGraph<Exec>* graph;
  int block;
  int count, leading;  // of the modes; the leading ones, such as translations, decide which couplings are strong
  bool hermitian = true;
  bool relaxed = false;  // the modes that were given did not fit, and are improved on each level
  Thinness thinness = Thinness::none;

  Buffer<Wide> values = {}, adjoint = {};  // the latter only if it is not `hermitian`
  /// The near null spaces of the matrix and of its adjoint, row by mode, with ghosts. They are one if it is
  /// `hermitian`.
  Buffer<Wide> right = {}, left = {};
  /// For each row: the size of the terms that its diagonal entry was summed from.
  Buffer<double> scales = {};

  Buffer<Wide> diagonal = {};
  Buffer<double> beside = {};  // the sum of the other entries' sizes
  /// 0 where the diagonal entry is noise, which belongs to a null vector. The second is also 0 in the rows that are not
  /// free: those with nothing beside their diagonal, which are Dirichlet conditions, and the very longest.
  Buffer<Wide> inverse = {}, free_inverse = {};
  Buffer<Wide> damping = {};  // of the Jacobi step that smooths the prolongation

  // Of a thin structure, as thin.hpp makes them. The latter only serve to choose patterns.
  Buffer<double> node_factors = {};
  Buffer<float> couplings = {};
};

}  // namespace nonzero::detail
