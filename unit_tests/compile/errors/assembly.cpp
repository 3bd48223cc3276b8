// Wrong uses of assembly and of constraints.
#include <nonzero/assembly/assembler.hpp>
#include <nonzero/assembly/constrained.hpp>
#include <nonzero/assembly/triplet_assembler.hpp>

#include "views.hpp"

using namespace nonzero;

// error: element_dofs is a View of integers, element by local dof
void real_element_dofs() { Assembler<>(view<double**>(), 1); }

// error: element matrices are a View of rank 3
void matrices_of_rank_2(const Assembler<>& assembler) { assembler.assemble(view<double**>(), matrix()); }

// error: element vectors are a View of rank 2, and their sum is one of rank 1
void vectors_of_rank_3(const Assembler<>& assembler) { assembler.assemble(view<double***>(), view<double*>()); }

// error: contributions must be scalars, and complex ones need a complex result
void complex_into_real(const Assembler<>& assembler) { assembler.assemble(view<Complex***>(), matrix()); }

// error: row_indices and columns are rank-1 Views of integers
void real_row_indices() { TripletAssembler<>(1, 1, view<double*>(), view<int*>()); }

// error: the values of triplets are a View of rank 1
void values_of_rank_2(const TripletAssembler<>& triplets) { triplets.assemble(view<double**>(), matrix()); }

// error: a list of dofs holds integers
void real_dofs() { Constrained<double>(matrix(), view<double*>()); }

// error: a View of dofs has rank 1
void dofs_of_rank_2() { Constrained<double>(matrix(), view<int**>()); }

// error: f and u must have the same rank and scalar
void unequal_ranks(const Constrained<double>& A) { A.reactions(view<double**>(), view<double*>()); }

// error: Constrained takes vectors of rank 1 or 2
void load_of_rank_3(const Constrained<double>& A) { eliminate(A, view<double***>(), fixed_at(0.0)); }

// error: a Constrained takes vectors of its own scalar, or of the same in double precision
void complex_residual(const Constrained<double>& A) { A.free_norm(view<Complex*>()); }

// error: a View in fixed_at has rank 1 or 2, and the scalar of the vectors
void integer_values(const Constrained<double>& A) { A.impose(view<double*>(), fixed_at(view<int*>())); }

// error: fixed_at takes Views and numbers, and complex ones only for complex vectors
void complex_value(const Constrained<double>& A) { A.impose(view<double*>(), fixed_at(Complex(0, 1))); }
