// cuBLAS' vector operations, called directly.
#include "solving.hpp"

#ifdef BENCH_HAS_CUSPARSE

#include <cublas_v2.h>

#include <memory>

namespace bench {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

template <class T, auto Dot, auto Copy, auto Axpy, auto Scal, auto Dgmm>
Blas in_precision(const RawProduct& product) {
  cublasHandle_t created = nullptr;
  check(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  check(cublasSetStream(created, static_cast<cudaStream_t>(product.stream)));
  const int n = product.rows;
  const auto in = [](const void* x) { return static_cast<const T*>(x); };
  const auto add_to = [=](double a, const void* x, void* y) {
    const auto factor = static_cast<T>(a);
    check(Axpy(handle.get(), n, &factor, in(x), 1, static_cast<T*>(y), 1));
  };
  return {.dot =
              [=](const void* x, const void* y) {
                T sum = 0;
                check(Dot(handle.get(), n, in(x), 1, in(y), 1, &sum));
                return static_cast<double>(sum);
              },
          .copy = [=](const void* x, void* y) { check(Copy(handle.get(), n, in(x), 1, static_cast<T*>(y), 1)); },
          .add_to = add_to,
          .scale_and_add =
              [=](const void* x, double a, void* y) {
                const auto factor = static_cast<T>(a);
                check(Scal(handle.get(), n, &factor, static_cast<T*>(y), 1));
                add_to(1, x, y);
              },
          .multiply =
              [=](const void* d, const void* x, void* y) {
                check(Dgmm(handle.get(), CUBLAS_SIDE_LEFT, n, 1, in(x), n, in(d), 1, static_cast<T*>(y), n));
              }};
}

}  // namespace

Blas cublas(const RawProduct& product) {
  if (product.single)
    return in_precision<float, cublasSdot, cublasScopy, cublasSaxpy, cublasSscal, cublasSdgmm>(product);
  return in_precision<double, cublasDdot, cublasDcopy, cublasDaxpy, cublasDscal, cublasDdgmm>(product);
}

}  // namespace bench

#else

bench::Blas bench::cublas(const RawProduct& /*product*/) { throw Unsuited("this build has no cuBLAS"); }

#endif
