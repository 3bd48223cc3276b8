# On a Debian with both MPIs, the libraries that were built for Open MPI are used with it, and left out with MPICH.
include(${CMAKE_CURRENT_LIST_DIR}/configure.cmake)
foreach(file /usr/bin/mpicxx.mpich /usr/bin/mpicxx.openmpi /usr/share/doc/libmumps-dev /usr/share/doc/libhypre-dev
             /usr/share/doc/libpetsc-real-dev /usr/share/doc/trilinos-all-dev)
  if(NOT EXISTS ${file})
    file(REMOVE_RECURSE ${work})
    message("skipped: it needs Debian's ${file}")
    return()
  endif()
endforeach()
file(COPY ${SOURCE_DIR}/examples ${SOURCE_DIR}/perf_tests DESTINATION ${work}/nonzero)
list(APPEND nonzero -DKokkos_ROOT=/usr -DNONZERO_BUILD_MPI=ON -DNONZERO_BUILD_BENCHMARK=ON -DNONZERO_BUILD_C=OFF
  -DNONZERO_USE_LAPACK=OFF)

run(${nonzero} -B openmpi -DMPI_EXECUTABLE_SUFFIX=.openmpi)
expect("Tpetra from .*MUMPS [^ ]*libdmumps_seq[^ ]*, [^ ]*libdmumps-.*PETSc 3.*Benchmark peers [^(]*PETSc, hypre")

run(${nonzero} -B mpich -DMPI_EXECUTABLE_SUFFIX=.mpich)
expect("Tpetra no: .*MUMPS [^ ]*libdmumps_seq[^ ,]* \\(the parallel one is for another MPI.*PETSc no: [^:]*the MPI that PETSc")
expect("Benchmark peers [^(]*\\(not [^)]*PETSc, hypre\\)")
expect_refusal("Tpetra was built with another MPI" ${nonzero} -B mpich -DNONZERO_BUILD_TRILINOS=ON)
file(REMOVE_RECURSE ${work})
