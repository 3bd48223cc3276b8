// All of Nonzero.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>
#include <nonzero/gallery/gallery.hpp>
#include <nonzero/io/matrix_market.hpp>
#include <nonzero/multiply/multiply.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>
