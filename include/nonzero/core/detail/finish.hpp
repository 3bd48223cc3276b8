// One column of a LinearMap's product, with no gaps. Free of Kokkos, for the CPU kernels.
#pragma once

namespace nonzero::detail {

/// y = alpha d .* (A x - b) + beta y + gamma x, where b and d may be null.
template <class Scalar>
struct ColumnOperands {
  const Scalar* x;
  Scalar* y;
  Scalar alpha = 1, beta = 0, gamma = 0;
  const Scalar *b = nullptr, *d = nullptr;
};

}  // namespace nonzero::detail
