nonzero_add_library(mpi distributed_state.cpp distribution.cpp)
target_link_libraries(nonzero_mpi PUBLIC Nonzero::nonzero MPI::MPI_CXX)
target_compile_definitions(nonzero_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

nonzero_add_host_sources(nonzero_mpi nonzero_mpi_host communicator.cpp metis.cpp owners.cpp placement.cpp routes.cpp)
target_link_libraries(nonzero_mpi_host PRIVATE MPI::MPI_CXX)
nonzero_compile_by_folder(NONZERO_JOIN_SOURCES nonzero_mpi nonzero_mpi_host)

if(NONZERO_USE_METIS)
  set_source_files_properties(metis.cpp PROPERTIES COMPILE_DEFINITIONS NONZERO_HAS_METIS)
  target_include_directories(nonzero_mpi_host SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(nonzero_mpi PRIVATE ${METIS_LIBRARY})
endif()
