nonzero_add_library(mpi distributed_state.cpp distribution.cpp)
target_link_libraries(nonzero_mpi PUBLIC Nonzero::nonzero MPI::MPI_CXX)
target_compile_definitions(nonzero_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

nonzero_add_host_sources(nonzero_mpi nonzero_mpi_host communicator.cpp routes.cpp)
target_link_libraries(nonzero_mpi_host PRIVATE MPI::MPI_CXX)
