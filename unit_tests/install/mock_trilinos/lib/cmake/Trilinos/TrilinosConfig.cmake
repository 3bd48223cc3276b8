# Trilinos includes the files of its packages.
include(${CMAKE_CURRENT_LIST_DIR}/../KokkosKernels/KokkosKernelsConfig.cmake)
set(Trilinos_LIBRARIES KokkosKernels::all_libs Kokkos::all_libs)
