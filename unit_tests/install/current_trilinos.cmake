# Configures and installs Nonzero on a mock of a current Trilinos, and configures applications on both.
include(${CMAKE_CURRENT_LIST_DIR}/configure.cmake)

run(${nonzero} -B build -DKokkos_ROOT=${mock})
expect("Kokkos 4.5.1 from ${mock}/lib/cmake/Kokkos \\(SERIAL\\) Kokkos Kernels from ${mock}/lib/cmake/KokkosKernels ")
expect("MPI no: leaves out Nonzero::mpi")

file(TOUCH ${work}/build/src/libnonzero.a ${work}/build/src/c/libnonzero_c.a)
run(${CMAKE_COMMAND} --install build --prefix ${work}/installed)
file(READ ${work}/installed/lib/pkgconfig/nonzero.pc output)
expect("-lnonzero .*/libkokkoskernels.a .*/libkokkoscore.a")

# CMake stops where a target that the package links is not defined.
run(${user} -B alone -DNonzero_ROOT=${work}/installed)
run(${user} -B after_trilinos -DNonzero_ROOT=${work}/installed -DTrilinos_ROOT=${mock})

run(${user} -B from_source -DFROM=${work}/nonzero -DTrilinos_ROOT=${mock})
expect("Kokkos 4.5.1 from ${mock}/lib/cmake/Kokkos \\(SERIAL\\) Kokkos Kernels from ")

file(COPY ${mock}/ DESTINATION ${work}/old)
file(WRITE ${work}/old/lib/cmake/Kokkos/KokkosConfigVersion.cmake "set(PACKAGE_VERSION 3.3.1)")
expect_refusal("C\\+\\+20, which needs Kokkos 3.4" ${nonzero} -B refused -DKokkos_ROOT=${work}/old)
run(${nonzero} -B refused -DKokkos_ROOT=${mock})
expect("Kokkos 4.5.1")
file(REMOVE_RECURSE ${work})
