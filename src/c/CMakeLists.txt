nonzero_add_library(c arrays.cpp constrained.cpp create.cpp distributed.cpp matrix.cpp session.cpp solver.cpp to_csr.cpp
  triangle.cpp)
target_include_directories(nonzero_c
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
nonzero_compile_as_one(NONZERO_JOIN_SOURCES nonzero_c)

set(beneath Nonzero::nonzero)
if(TARGET Nonzero::mpi)
  set(beneath Nonzero::mpi)
  target_compile_definitions(nonzero_c PRIVATE NONZERO_HAS_MPI)
endif()
# A shared library finds it by itself, so that its users need neither Kokkos' package nor MPI's.
if(NONZERO_LIBRARY_TYPE STREQUAL "SHARED")
  set(beneath $<BUILD_INTERFACE:${beneath}>)
endif()
target_link_libraries(nonzero_c PRIVATE ${beneath})
target_link_options(nonzero_c INTERFACE $<$<LINK_LANGUAGE:C,Fortran>:${NONZERO_LINK_WITHOUT_DRIVER}>)
