// Every rank runs every test. They use EXPECT and not ASSERT, so that a failure on one rank leaves no other waiting.
#include <gtest/gtest.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>

int main(int argc, char** argv) {
  int provided = 0;
  const bool threads = std::getenv("NONZERO_TEST_MPI_THREADS") != nullptr;
  MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
