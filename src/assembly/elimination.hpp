// The entries of a constrained matrix, in new arrays. For the free dofs f and the constrained ones d:
//
//   | K_ff  K_fd |        | P^H K P  0 |
//   | K_df  K_dd |   ->   | 0        D |      D = diag(K_dd)
//
// The zeros stay in the pattern, which therefore keeps K's blocks, and does not depend on any value.
#pragma once

#include "assembly/ties.hpp"

namespace nonzero::detail {

/// Its functions are collective, and fail on all ranks or on none.
template <class Scalar, class Exec>
struct Elimination {
  using Split = SplitMatrix<Scalar, Exec>;

  /// D, for each dof that is kept. Where K has 0, it is the largest magnitude in the row, or else 1.
  Array<Scalar, Exec> diagonal(const Split& K) const;

  Split entries(const Split& K, const Array<Scalar, Exec>& D) const;

  /// The matrix for u itself, of which `entries` is that for (I - T) u.
  GlobalRows<Scalar, Exec> exported(const Split& K, const Array<Scalar, Exec>& D) const;

  const Exec& exec;
  const Ranks* ranks;
  const FixedDofs<Scalar, Exec>& fixed;
  const TiedDofs<Scalar, Exec>* tied;  // null if no rank has ties
};

}  // namespace nonzero::detail
