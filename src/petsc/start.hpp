// Starting Kokkos inside a program that knows nothing of it.
#pragma once

#include <cstdlib>

#include "petsc/arrays.hpp"

namespace nonzero::petsc {

/// Unless the program or PETSc has. It ends with the process, since PETSc can start again and Kokkos cannot.
inline void require_kokkos() {
#ifdef PETSC_HAVE_KOKKOS
  check(PetscKokkosInitializeCheck());
#endif
  if (Kokkos::is_initialized()) return;
  if (detail::kokkos_has_ended()) detail::fail(pc_name, "the program has finalized Kokkos");

  const int device = detail::current_gpu();  // the one that PETSc chose
  // A PETSc program has a rank on each core, unless it says otherwise.
  const bool asks_for_threads =
      std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("KOKKOS_NUM_THREADS") != nullptr;
#ifdef KOKKOS_ENABLE_OPENMP
  const int programs_threads = omp_get_max_threads();
#endif
  detail::start_kokkos(device, asks_for_threads ? 0 : 1, detail::Warnings::hidden);
#ifdef KOKKOS_ENABLE_OPENMP
  omp_set_num_threads(programs_threads);
#endif
  std::atexit([] {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

}  // namespace nonzero::petsc
