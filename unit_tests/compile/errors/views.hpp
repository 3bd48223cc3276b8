// The arguments of the wrong calls. Nothing is linked, so they are only declared.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>

using Complex = Kokkos::complex<double>;

template <class Data>
const Kokkos::View<Data>& view();

const nonzero::CrsMatrix<double>& matrix();
