// All of Nonzero, with its parts for MPI. Link Nonzero::mpi.
#pragma once

#include <nonzero/mpi/algebra.hpp>
#include <nonzero/mpi/partition.hpp>
#include <nonzero/mpi/vectors.hpp>
#include <nonzero/nonzero.hpp>
