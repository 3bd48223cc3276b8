// The options of each preconditioner.
#pragma once

#include <nonzero/preconditioners/near_null_space.hpp>
#include <optional>

namespace nonzero {

struct JacobiOptions {};

struct BlockJacobiOptions {
  /// Consecutive rows a block, up to 64. 0: the size of the full blocks that the pattern has, up to 6.
  int block_size = 0;
};

struct ChebyshevOptions {
  /// Of the polynomial in the residual. Applying it takes one product fewer. An odd one is definite whatever the bound.
  int degree = 5;
  /// It damps the eigenvalues of D^-1 A from their bound down to this many times less.
  double eigenvalue_ratio = 30;
  /// That bound. 0: estimate it, at every `update_values` too.
  double largest_eigenvalue = 0;
};

struct IluOptions {
  /// The diagonal is multiplied by 1 + shift before factoring. Not given: 0, or as much as it takes if a pivot fails.
  std::optional<double> shift = {};
};

struct GaussSeidelOptions {
  /// Each goes forwards and backwards.
  int sweeps = 1;
  /// Between 0 and 2.
  double relaxation = 1;
};

enum class AmgSmoother { chebyshev, l1_jacobi };

struct AmgOptions {
  /// By default, a constant for each dof of a node. For elasticity, give `rigid_body_modes(coordinates)`.
  NearNullSpace near_null_space = {};
  /// The consecutive dofs of a node. 0: the size of the pattern's full blocks, up to 6, or else the number of
  /// translations that the near null space starts with.
  int block_size = 0;
  /// A strong coupling is above this share of the geometric mean of its two diagonal entries, and is among its nodes'
  /// strongest.
  double strength_threshold = 0.02;
  AmgSmoother smoother = AmgSmoother::chebyshev;
  /// Steps of the smoother before the coarse correction, and after it. On an unsymmetric matrix, twice as many
  /// l1-Jacobi steps take the place of Chebyshev's.
  int degree = 2;
  /// A level with no more rows than this is solved directly.
  int coarse_rows = 400;
  /// These two have no effect: the levels always hold floats, and are never tuned.
  bool single_precision = false;
  int expected_cycles = 100;
};

}  // namespace nonzero
