nonzero_add_library(trilinos maps.cpp matrix.cpp preconditioner.cpp)
nonzero_compile_by_folder(NONZERO_JOIN_SOURCES nonzero_trilinos)
target_include_directories(nonzero_trilinos
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(nonzero_trilinos INTERFACE cxx_std_17)
target_compile_definitions(nonzero_trilinos PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# Its users link the library beneath, but do not inherit its demand for C++20.
target_link_libraries(nonzero_trilinos PUBLIC ${Tpetra_LIBRARIES} Kokkos::kokkos MPI::MPI_CXX
  PRIVATE Nonzero::mpi INTERFACE $<LINK_ONLY:Nonzero::mpi>)

if(ThyraTpetraAdapters_FOUND)
  add_library(nonzero_thyra OBJECT thyra.cpp)
  nonzero_own_target(nonzero_thyra)
  set_target_properties(nonzero_thyra PROPERTIES POSITION_INDEPENDENT_CODE ON ${NONZERO_KOKKOS_LANGUAGE}_STANDARD 17)
  target_include_directories(nonzero_thyra PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(nonzero_thyra PRIVATE ${ThyraTpetraAdapters_LIBRARIES} Kokkos::kokkos MPI::MPI_CXX)
  target_sources(nonzero_trilinos PRIVATE $<TARGET_OBJECTS:nonzero_thyra>)
  target_link_libraries(nonzero_trilinos PRIVATE ${ThyraTpetraAdapters_LIBRARIES})
endif()
