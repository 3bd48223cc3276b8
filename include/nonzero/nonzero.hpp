// All of Nonzero but mpi/ and interop/.
#pragma once

#include <nonzero/version.h>

#include <nonzero/assembly/accumulator.hpp>
#include <nonzero/assembly/assembler.hpp>
#include <nonzero/assembly/constrained.hpp>
#include <nonzero/assembly/triplet_assembler.hpp>
#include <nonzero/formats/algebra.hpp>
#include <nonzero/formats/convert.hpp>
#include <nonzero/formats/operations.hpp>
#include <nonzero/gallery/gallery.hpp>
#include <nonzero/io/matrix_market.hpp>
#include <nonzero/multiply/multiply.hpp>
#include <nonzero/preconditioners/kinds.hpp>
#include <nonzero/solvers/kinds.hpp>
#include <nonzero/solvers/lobpcg.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>
