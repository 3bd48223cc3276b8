# Debian's packages of Trilinos are in /usr, where CMake looks without being told.
file(GLOB installed /usr/lib/*/libtrilinos_kokkoskernels.so)
if(NOT installed)
  message("skipped: libtrilinos-kokkos-kernels-dev is not installed")
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/configure.cmake)
set(both_of_debian "Kokkos [.0-9]+ from /usr/lib/[^ ]* \\(SERIAL\\) Kokkos Kernels from /usr/lib/")

run(${nonzero} -B asked -DKokkos_ROOT=/usr)
expect("${both_of_debian}")
run(${user} -B after_trilinos -DFROM=${work}/nonzero -DTrilinos_ROOT=/usr -DCMAKE_PREFIX_PATH=${mock})
expect("${both_of_debian}")

expect_refusal("Set Kokkos_ROOT to its prefix" ${nonzero} -B other -DKokkos_ROOT=${work}/mistyped)

file(REMOVE_RECURSE ${mock}/lib/cmake/KokkosKernels)
expect_refusal("was built on another Kokkos" ${nonzero} -B other -DKokkos_ROOT=${mock} -DKokkosKernels_ROOT=/usr)
run(${nonzero} -B other -UKokkosKernels_ROOT -DCMAKE_PREFIX_PATH=/usr)
expect("Kokkos 4.5.1 from ${mock}[^ ]* \\(SERIAL\\) Kokkos Kernels no: leaves out GaussSeidel")

file(COPY ${mock}/ DESTINATION ${work}/nonzero/build/deps)
run(${nonzero} -B unnamed)
expect("Kokkos 4.5.1 from ${work}/nonzero/build/deps/")
file(REMOVE_RECURSE ${work})
