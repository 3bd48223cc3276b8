// Jacobi, BlockJacobi, Chebyshev, Ilu, GaussSeidel, Direct, Amg, SaddlePoint and AuxiliarySpace. Each is a
// Preconditioner that is built as
//   Name([exec,] A [, NameOptions])
#pragma once

#include <nonzero/preconditioners/preconditioner.hpp>

// A macro, because C++20 does not inherit deduction guides.
#define NONZERO_PRECONDITIONER(Name)                                                                       \
  template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>                                     \
  class Name : public Preconditioner<Scalar, Space> {                                                      \
   public:                                                                                                 \
    Name() = default;                                                                                      \
    template <detail::AnyMatrix Matrix>                                                                    \
    Name(const typename Space::execution_space& exec, const Matrix& A, const Name##Options& options = {})  \
        : Preconditioner<Scalar, Space>(exec, A, options) {}                                               \
    template <detail::AnyMatrix Matrix>                                                                    \
    explicit Name(const Matrix& A, const Name##Options& options = {})                                      \
        : Name(typename Space::execution_space(), A, options) {}                                           \
  };                                                                                                       \
  template <detail::ExecutionSpace Exec, detail::AnyMatrix Matrix>                                         \
  Name(const Exec&, const Matrix&, const Name##Options& = {}) -> Name<typename Matrix::scalar_type, Exec>; \
  template <detail::AnyMatrix Matrix>                                                                      \
  Name(const Matrix&, const Name##Options& = {})->Name<typename Matrix::scalar_type, typename Matrix::execution_space>

namespace nonzero {

/// The inverse of the diagonal D.
NONZERO_PRECONDITIONER(Jacobi);

/// The inverses of the blocks on the diagonal.
NONZERO_PRECONDITIONER(BlockJacobi);

/// A polynomial in D^-1 A, for Hermitian definite matrices. It multiplies with the matrix that it was last given.
NONZERO_PRECONDITIONER(Chebyshev);

/// LU factors on A's own pattern and its diagonal, without pivoting.
NONZERO_PRECONDITIONER(Ilu);

/// Symmetric sweeps over rows of one colour at a time. Needs Kokkos Kernels.
NONZERO_PRECONDITIONER(GaussSeidel);

/// The inverse, from sparse factors of the whole matrix over all ranks. It needs MUMPS, or on a GPU cuDSS.
NONZERO_PRECONDITIONER(Direct);

/// A V-cycle of smoothed-aggregation multigrid, over all ranks.
NONZERO_PRECONDITIONER(Amg);

/// For constraints and Stokes flow. It is block triangular, but Minres takes its block-diagonal form.
NONZERO_PRECONDITIONER(SaddlePoint);

/// For edge and face elements: a smoother, and multigrid in spaces on the vertices. A is symmetric, even if complex.
NONZERO_PRECONDITIONER(AuxiliarySpace);

}  // namespace nonzero

#undef NONZERO_PRECONDITIONER
