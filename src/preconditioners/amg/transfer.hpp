// From one level to the next: P = (I - omega D^-1 F) T, R = P^H, and the coarse matrix R A P.
//
// T holds the near null space, cut to each aggregate and made orthonormal there. F is A; but where that space is
// just the constant, T is all ones, and F has its weak entries added to the diagonal, which keeps P sparse.
#pragma once

#include <nonzero/multiply/detail/crs_kernels.hpp>

#include "preconditioners/amg/aggregates.hpp"

namespace nonzero::detail {

/// A level's near null space.
template <class Scalar, class Exec>
struct Modes {
  int block = 1, count = 1;                  // rows a node, and vectors
  Array<wide_t<Scalar>, Exec> vectors = {};  // row by vector; empty for the constant
};

template <class Scalar, class Exec>
struct Transfer {
  /// Finds the aggregates, T and all patterns, and makes `modes` the next level's. False if coarsening stalls.
  bool analyse(const Exec& exec, const Graph<Exec>& A, const Scalar* values, const Scalar* inverse_diagonal,
               double threshold, Modes<Scalar, Exec>& modes);

  /// Sets the values of P and R, and returns those of the coarse matrix.
  Array<Scalar, Exec> compute(const Exec& exec, const Graph<Exec>& A, const Scalar* values,
                              const Scalar* inverse_diagonal, double omega, const Graph<Exec>& next) const;

  /// The diagonal of R diag(scales) P: the size of the terms that a coarse diagonal entry was summed from.
  Array<double, Exec> coarse_scales(const Exec& exec, const double* scales) const;

  // The portable kernel, unlike cuSPARSE, gives the same bits every time.
  void restrict_to(const Exec& exec, const Scalar* fine, Scalar* next) const {
    CrsKernel::run(exec, R, Product<Scalar>{1, 0, fine, next}, Op::none);
  }
  void add_prolonged(const Exec& exec, const Scalar* next, Scalar* fine) const {
    CrsKernel::run(exec, P, Product<Scalar>{1, 1, next, fine}, Op::none);
  }

  // The steps of `analyse`.
  void orthonormalize(const Exec& exec, const bool* is_free, Modes<Scalar, Exec>& modes);
  void find_patterns(const Exec& exec, const Graph<Exec>& A, int aggregates);

  int block = 1, modes_count = 1;
  Array<int, Exec> aggregate_of;
  Array<bool, Exec> in_F;  // for each entry of A
  Array<Scalar, Exec> T;   // row by vector; empty for all ones
  CrsMatrix<Scalar, Exec> P, R;
  Graph<Exec> AP, coarse;  // the next level takes `coarse` away
};

}  // namespace nonzero::detail
