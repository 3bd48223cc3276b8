# Inside Trilinos, Kokkos Kernels has these two targets and no Kokkos::kokkoskernels.
include(${CMAKE_CURRENT_LIST_DIR}/../Kokkos/KokkosConfig.cmake)
if(NOT TARGET KokkosKernels::all_libs)
  add_library(KokkosKernels::kokkoskernels STATIC IMPORTED)
  set_target_properties(KokkosKernels::kokkoskernels PROPERTIES
    IMPORTED_LOCATION ${CMAKE_CURRENT_LIST_DIR}/../../libkokkoskernels.a INTERFACE_LINK_LIBRARIES Kokkos::all_libs)
  add_library(KokkosKernels::all_libs INTERFACE IMPORTED)
  target_link_libraries(KokkosKernels::all_libs INTERFACE KokkosKernels::kokkoskernels)
endif()
