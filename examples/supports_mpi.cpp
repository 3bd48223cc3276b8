// The three ways of supports.hpp across ranks.
//   mpirun -n 4 supports_mpi examples/mesh/bracket.msh.gz [REFINEMENTS]
#include "mesh/example_mpi.hpp"
#include "supports.hpp"

namespace {

bool hold(const mesh::Arguments& arguments, MPI_Comm comm) {
  const bool is_first = mesh::rank_in(comm) == 0;
  if (is_first) std::printf("%d ranks\n", mesh::size_of(comm));
  const supports::Problem whole = is_first ? supports::assemble(arguments.read_mesh()) : supports::Problem();
  return supports::compare(whole,
                           [&](const supports::Matrix& K) { return nonzero::Partition(comm, K, {.block_size = 3}); });
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_mpi_example(argc, argv, hold); }
