// Wrong uses of the parts for MPI.
#include <nonzero/mpi/halo.hpp>
#include <nonzero/mpi/partition.hpp>

#include "views.hpp"

// error: v is a View of rank 1 or 2 that can be written
void ghosts_of_rank_3(const nonzero::Halo& halo) { halo.update_ghosts(view<double***>()); }

// error: a Partition moves Views of rank 1 or 2
void scatter_of_rank_3(const nonzero::Partition& parts) { parts.scatter(view<double***>()); }
