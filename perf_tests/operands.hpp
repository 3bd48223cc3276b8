// A problem in the device's memory, and our kernels on it.
#pragma once

#include <nonzero/multiply/multiply.hpp>

#include "kernel.hpp"
#include "options.hpp"

namespace bench {

template <class Scalar>
struct Operands {
  nonzero::CrsMatrix<Scalar> A;
  Kokkos::View<Scalar*> x, y;

  template <class Matrix>
  Kernel kernel(const Matrix& matrix, double bytes, const std::string& note = {}) const {
    return {[matrix, this] { nonzero::multiply(matrix, x, y); }, bytes, note};
  }
};

/// Converts to coo, ell, sellp, hyb or bsr.
template <class Scalar>
Kernel in_format(std::string_view format, const Operands<Scalar>& operands, const Options& options, int block);

}  // namespace bench
