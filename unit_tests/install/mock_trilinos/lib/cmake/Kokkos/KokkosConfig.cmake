# A static Kokkos with Serial, to configure against. It has no headers and no code.
set(Kokkos_DEVICES SERIAL)
if(NOT TARGET Kokkos::kokkos)
  add_library(Kokkos::kokkoscore STATIC IMPORTED)
  set_property(TARGET Kokkos::kokkoscore PROPERTY IMPORTED_LOCATION ${CMAKE_CURRENT_LIST_DIR}/../../libkokkoscore.a)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_link_libraries(Kokkos::kokkos INTERFACE Kokkos::kokkoscore)
  add_library(Kokkos::all_libs ALIAS Kokkos::kokkos)
endif()
