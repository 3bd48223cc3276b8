// Wrong uses of assembly and of Dirichlet conditions.
#include <nonzero/assembly/assembler.hpp>
#include <nonzero/assembly/dirichlet.hpp>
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

// error: dofs is a rank-1 View of integers
void real_dofs() { Dirichlet<double>(matrix(), view<double*>()); }

// error: f and dof_values must both have rank 1, or both rank 2
void unequal_ranks(const Dirichlet<double>& bc) { bc.apply(view<double**>(), view<double*>()); }
