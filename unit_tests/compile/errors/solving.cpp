// Wrong uses of vectors, operators, solvers and preconditioners.
#include <nonzero/nonzero.hpp>

#include "views.hpp"

using namespace nonzero;

// error: a vector is a rank-1 View of scalars
void norm_of_rank_2() { norm2(view<double**>()); }

// error: the result cannot be a View of const
void const_sum() { axpby(1.0, view<double*>(), 1.0, view<const double*>()); }

// error: a complex x needs a complex y
void real_sum() { axpby(Complex(1), view<Complex*>(), Complex(1), view<double*>()); }

// error: an Operator converts only to one of the same scalar and execution space
Operator<double> widened(const Operator<float>& A) { return A; }

// error: an Operator takes vectors of its own scalar
void float_vectors(const Operator<double>& A) { multiply(A, view<float*>(), view<float*>()); }

// error: b and x must hold the solver's scalar, and x cannot be a View of const
SolveResult float_b(const Cg<double>& cg) { return cg.solve(view<float*>(), view<double*>()); }

// error: b and x are both of rank 1, or both of rank 2
SolveResult one_for_many(const Cg<double>& cg) { return cg.solve(view<double*>(), view<double**>()); }

// error: X is a View of the solver's scalar, row by mode, that can be written
EigenResult one_mode(const Lobpcg<double>& solver) { return solver.solve(view<double*>()); }

// error: an Operator may be M or the preconditioner
auto mass_or_inverse(const CrsMatrix<double>& K, const Operator<double>& M) { return Lobpcg(K, M); }

// error: rows and columns are rank-1 Views of integers
auto by_reals(const CrsMatrix<double>& A) { return submatrix(A, view<double*>(), view<int*>()); }

// error: a preconditioner needs a matrix's entries, which an Operator hides
Jacobi<double> of_an_operator(const Operator<double>& A) { return Jacobi<double>(A); }

// error: a near null space is a View of scalars, row by vector
NearNullSpace of_integers() { return view<int**>(); }

// error: coordinates is a View of node by axis
void coordinates_of_rank_1() { rigid_body_modes(view<double*>()); }
