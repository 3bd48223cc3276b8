// Kokkos Kernels' vector operations.
#include "solving.hpp"

#ifdef BENCH_HAS_KOKKOS_KERNELS

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <nonzero/core/config.hpp>

namespace bench {
namespace {

template <class T>
Blas in_precision(int n) {
  const auto in = [n](const void* x) { return Kokkos::View<const T*>(static_cast<const T*>(x), n); };
  const auto out = [n](void* y) { return Kokkos::View<T*>(static_cast<T*>(y), n); };
  return {
      .dot = [=](const void* x, const void* y) { return static_cast<double>(KokkosBlas::dot(in(x), in(y))); },
      .copy = [=](const void* x, void* y) { KokkosBlas::axpby(T(1), in(x), T(0), out(y)); },
      .add_to = [=](double a, const void* x, void* y) { KokkosBlas::axpy(T(a), in(x), out(y)); },
      .scale_and_add = [=](const void* x, double a, void* y) { KokkosBlas::axpby(T(1), in(x), T(a), out(y)); },
      .multiply = [=](const void* d, const void* x, void* y) { KokkosBlas::mult(T(0), out(y), T(1), in(d), in(x)); }};
}

}  // namespace

Blas kokkos_blas(const RawProduct& product) {
#if NONZERO_HAS_FLOAT
  if (product.single) return in_precision<float>(product.rows);
#endif
  return in_precision<double>(product.rows);
}

}  // namespace bench

#else

bench::Blas bench::kokkos_blas(const RawProduct& /*product*/) { throw Unsuited("this build has no Kokkos Kernels"); }

#endif
