// Kokkos Kernels' spmv, with its reusable handle where it has one.
#include "kernel.hpp"

#ifdef BENCH_HAS_KOKKOS_KERNELS

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <memory>
#include <nonzero/core/detail/compiled.hpp>

namespace bench {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Device = Kokkos::Device<Exec, Exec::memory_space>;

template <class Scalar>
Setups setups_for([[maybe_unused]] const RawProduct& p) {
  if constexpr (!nonzero::detail::is_compiled<Scalar>) {
    return {};
  } else {
    using Matrix = KokkosSparse::CrsMatrix<Scalar, int, Device, void, int>;
    using Vector = Kokkos::View<Scalar*, Device>;
    const auto as_scalars = [](const void* data) { return static_cast<Scalar*>(const_cast<void*>(data)); };
    const Matrix A("bench::peer", p.rows, p.cols, p.entries,
                   typename Matrix::values_type(as_scalars(p.values), p.entries),
                   typename Matrix::row_map_type(p.offsets, p.rows + 1),
                   typename Matrix::index_type(const_cast<int*>(p.columns), p.entries));
    const Vector x(as_scalars(p.x), p.cols), y(as_scalars(p.y), p.rows);
#if __has_include(<KokkosSparse_spmv_handle.hpp>)
    const auto with = [=](KokkosSparse::SPMVAlgorithm algorithm, const char* note) {
      return [=] {
        const auto handle = std::make_shared<KokkosSparse::SPMVHandle<Exec, Matrix, Vector, Vector>>(algorithm);
        return Kernel{[=] { KokkosSparse::spmv(handle.get(), "N", Scalar(1), A, x, Scalar(0), y); }, p.crs_bytes(),
                      note};
      };
    };
    return {with(KokkosSparse::SPMV_DEFAULT, "default"), with(KokkosSparse::SPMV_NATIVE, "native"),
            with(KokkosSparse::SPMV_MERGE_PATH, "merge path")};
#else
    return {[=] { return Kernel{[=] { KokkosSparse::spmv("N", Scalar(1), A, x, Scalar(0), y); }, p.crs_bytes()}; }};
#endif
  }
}

}  // namespace

Setups kokkos_kernels(const RawProduct& p) {
  if (p.entries == 0) return {[]() -> Kernel { throw Unsuited("the matrix has no entries"); }};
  if (p.complex) return p.single ? setups_for<Kokkos::complex<float>>(p) : setups_for<Kokkos::complex<double>>(p);
  return p.single ? setups_for<float>(p) : setups_for<double>(p);
}

}  // namespace bench

#else

bench::Setups bench::kokkos_kernels(const RawProduct& /*product*/) { return {}; }

#endif
