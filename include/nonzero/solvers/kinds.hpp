// Cg, BiCgStab, Gmres, Minres and Cocg. Each is a Solver that is built as
//   Name(A [, M] [, SolveOptions])
#pragma once

#include <nonzero/solvers/solver.hpp>

// A macro, because C++20 does not inherit deduction guides.
#define NONZERO_SOLVER(Name, method)                                                                                \
  template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>                                              \
  class Name : public Solver<Scalar, Space> {                                                                       \
   public:                                                                                                          \
    Name() = default;                                                                                               \
    template <detail::AnyMatrix Matrix, detail::AnyMatrix Preconditioning>                                          \
    Name(const Matrix& A, const Preconditioning& M, const SolveOptions& options = {})                               \
        : Solver<Scalar, Space>(method, A, M, options) {}                                                           \
    template <detail::AnyMatrix Matrix>                                                                             \
    explicit Name(const Matrix& A, const SolveOptions& options = {}) : Solver<Scalar, Space>(method, A, options) {} \
  };                                                                                                                \
  template <detail::AnyMatrix Matrix, detail::AnyMatrix Preconditioning>                                            \
  Name(const Matrix&, const Preconditioning&, const SolveOptions& = {})                                             \
      -> Name<typename Matrix::scalar_type, typename Matrix::execution_space>;                                      \
  template <detail::AnyMatrix Matrix>                                                                               \
  Name(const Matrix&, const SolveOptions& = {})->Name<typename Matrix::scalar_type, typename Matrix::execution_space>

namespace nonzero {

/// Conjugate gradients, for a Hermitian positive definite A and M. Several columns share each pass over both.
NONZERO_SOLVER(Cg, "cg");

/// For any A, with little memory. An iteration takes two products.
NONZERO_SOLVER(BiCgStab, "bicgstab");

/// For any A. It is restarted, and flexible: M may change from one iteration to the next.
NONZERO_SOLVER(Gmres, "gmres");

/// For a Hermitian A that may be indefinite, and a positive definite M. It needs no restart.
NONZERO_SOLVER(Minres, "minres");

/// Conjugate orthogonal CG, for a complex A and M that equal their transposes. Several columns share each pass.
NONZERO_SOLVER(Cocg, "cocg");

}  // namespace nonzero

#undef NONZERO_SOLVER
