// The basis in which a penalty k B' B acts on single dofs, whatever its size.
//
// A row of B is a *gap*, and its *slave* a dof that no other gap has. In u = T v, v has the gap in the slave's place,
// and all other dofs as u has them. So T' A T has the penalty only on the slaves' diagonal. They are then cut off,
// which leaves the matrix of bodies that are tied.
#pragma once

#include "sparse/galerkin.hpp"

namespace nonzero::detail {

/// All its matrices have blocks of 1 x 1. `beside` has, for each row of A, the sum of its other entries' sizes.
template <class Wide, class Exec>
class GapBasis {
 public:
  /// Chooses the slaves.
  GapBasis(Context<Exec>& context, const NodeGraph<Exec>& A, const Buffer<double>& beside,
           const NodeMatrix<Wide, Exec>& B);

  /// Sets T, and returns T' A T. A gap whose penalty is soft or absent keeps its slave as it is.
  NodeMatrix<Wide, Exec> matrix(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A, const Buffer<double>& beside,
                                const NodeMatrix<Wide, Exec>& B);

  NodeMatrix<Wide, Exec> T, adjoint;          // connected
  Index gaps = 0, with_slave = 0, stiff = 0;  // on all ranks

 private:
  NodeGraph<Exec> slaves_;  // a row of A has its gap, if it is a slave
  ProductPlan<Exec> rows_of_gaps_;
  Galerkin<Exec> galerkin_;
};

}  // namespace nonzero::detail
