// The options of each preconditioner.
#pragma once

namespace nonzero {

struct JacobiOptions {};

struct BlockJacobiOptions {
  /// Consecutive rows a block, up to 64. 0: the size of the full blocks that the pattern has, up to 6.
  int block_size = 0;
};

struct ChebyshevOptions {
  /// Of the polynomial in the residual. Applying it takes one product fewer.
  int degree = 4;
  /// It damps the eigenvalues of D^-1 A from their bound down to this many times less.
  double eigenvalue_ratio = 30;
  /// That bound. 0: estimate it, at every `update_values` too.
  double largest_eigenvalue = 0;
};

struct IluOptions {};

struct GaussSeidelOptions {
  /// Each goes forwards and backwards.
  int sweeps = 1;
  /// Between 0 and 2.
  double relaxation = 1;
};

}  // namespace nonzero
