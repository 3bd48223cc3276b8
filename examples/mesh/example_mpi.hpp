// What the examples that run under mpirun share: starting and ending MPI.
#pragma once

#include <nonzero/mpi.hpp>

#include "mesh/example.hpp"

namespace mesh {

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = 1;
  MPI_Comm_size(comm, &size);
  return size;
}

/// Runs `example` on all ranks, and returns the program's exit status.
inline int run_mpi_example(int argc, char** argv, bool (*example)(const Arguments&, MPI_Comm)) {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);  // Kokkos may start threads, which call no MPI
  int status = 2;
  try {
    if (provided < MPI_THREAD_FUNNELED) throw nonzero::Error("this MPI does not provide MPI_THREAD_FUNNELED");
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = example(Arguments(argc, argv), MPI_COMM_WORLD) ? 0 : 1;
  } catch (const nonzero::Error& error) {
    std::cerr << error.what() << "\nusage: " << argv[0] << usage;
    MPI_Abort(MPI_COMM_WORLD, status);  // the other ranks may be waiting for this one
  }
  MPI_Finalize();
  return status;
}

}  // namespace mesh
