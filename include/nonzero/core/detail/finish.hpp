// The one finish of a product, for one element of y. It is free of Kokkos, so that the CPU kernels have it too.
#pragma once

#include <cstdint>

// The CPU kernels are compiled for several instruction sets, so the linker must get no copy to share among them.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define NONZERO_ALWAYS_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define NONZERO_ALWAYS_INLINE inline __attribute__((always_inline))
#endif

namespace nonzero::detail {

/// Where an element is in each vector. d has one for each row, whatever the column.
struct ElementPlaces {
  std::int64_t d, b, x, y;
};

/// alpha d .* sum, which is all that further terms of a finished row need.
template <class Factors, class Scalar>
NONZERO_ALWAYS_INLINE Scalar weighted(const Factors& f, std::int64_t row, const Scalar& sum) {
  return f.alpha * (f.d != nullptr ? f.d[row] * sum : sum);
}

/// alpha d .* (sum - b) + beta y + gamma x, with the alpha, beta, gamma and d of `f`. b and d may be null, and a vector
/// whose factor is 0 is not read.
template <class Factors, class Scalar, class Y>
NONZERO_ALWAYS_INLINE Scalar finished(const Factors& f, Scalar sum, const Scalar* b, const Scalar* x, const Y* y,
                                      const ElementPlaces& at) {
  if (b != nullptr) sum -= b[at.b];
  sum = weighted(f, at.d, sum);
  if (f.beta != Scalar(0)) sum += f.beta * Scalar(y[at.y]);
  if (f.gamma != decltype(f.gamma)(0)) sum += f.gamma * x[at.x];
  return sum;
}

/// One column of a product and its finish, with no gaps.
template <class Scalar>
struct ColumnOperands {
  const Scalar* x = nullptr;
  Scalar* y = nullptr;
  Scalar alpha = 1, beta = 0, gamma = 0;
  const Scalar *b = nullptr, *d = nullptr;
};

template <class Scalar>
NONZERO_ALWAYS_INLINE Scalar finished(const ColumnOperands<Scalar>& c, std::int64_t row, const Scalar& sum) {
  return finished(c, sum, c.b, c.x, c.y, {row, row, row, row});
}

}  // namespace nonzero::detail
