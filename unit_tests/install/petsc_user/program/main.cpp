// Uses Nonzero itself, and then PETSc with whatever preconditioner the command line names.
#include <petscksp.h>

#include <iostream>
#include <nonzero/gallery/gallery.hpp>
#include <nonzero/preconditioners/kinds.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  std::cout << nonzero::Amg(nonzero::gallery::laplace2d<PetscReal>(2)).report();

  Mat A = nullptr;
  PC pc = nullptr;
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, 7, 7, 1, nullptr, &A));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatShift(A, 2));
  PetscCall(PCCreate(PETSC_COMM_SELF, &pc));
  PetscCall(PCSetOperators(pc, A, A));
  PetscCall(PCSetFromOptions(pc));
  PetscCall(PCSetUp(pc));
  PetscCall(PCView(pc, PETSC_VIEWER_STDOUT_SELF));
  PetscCall(PCDestroy(&pc));
  PetscCall(MatDestroy(&A));
  return PetscFinalize();
}
