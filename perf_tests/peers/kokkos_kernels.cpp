// Kokkos Kernels' spmv, with its reusable handle where it has one.
#include "kernel.hpp"

#ifdef BENCH_HAS_KOKKOS_KERNELS

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <KokkosSparse_spmv_impl.hpp>
#include <memory>
#include <nonzero/core/detail/compiled.hpp>

namespace bench {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Device = Kokkos::Device<Exec, Exec::memory_space>;

/// The kernel that `spmv` runs on several columns when it calls no vendor. `spmv` itself would compile it for 16 pairs
/// of alpha and beta, which takes longer than all the rest of the benchmark.
template <class KokkosLayout, class Given>
Kernel on_columns(const RawProduct& p, const Given& given, Layout layout) {
  using Matrix =
      KokkosSparse::CrsMatrix<const double, const int, Device, Kokkos::MemoryTraits<Kokkos::Unmanaged>, const int>;
  using X = Kokkos::View<const double**, KokkosLayout, Device,
                         Kokkos::MemoryTraits<Kokkos::Unmanaged | Kokkos::RandomAccess>>;
  using Y = Kokkos::View<double**, KokkosLayout, Device, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  const Matrix A = given;
  const X x(static_cast<const double*>(p.x_in(layout)), p.x_length(), p.vectors);
  const Y y(static_cast<double*>(p.y), p.y_length(), p.vectors);
  const auto run = [A, x, y] {
#if defined(KOKKOSKERNELS_VERSION) && KOKKOSKERNELS_VERSION >= 40200
    KokkosSparse::Impl::spmv_alpha_beta_mv_no_transpose<Exec, Matrix, X, Y, 1, 0, false>(Exec(), 1, A, x, 0, y);
#else
    KokkosSparse::Impl::spmv_alpha_beta_mv_no_transpose<Matrix, X, Y, 1, 0, false>(1, A, x, 0, y);
#endif
  };
  return {.run = run, .matrix_bytes = p.crs_bytes(), .note = "native" + p.note_on(layout), .layout = layout};
}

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
    if (p.vectors > 1) {
      if constexpr (std::is_same_v<Scalar, double>) {
        if (!p.transposed) {
          return {[=] { return on_columns<Kokkos::LayoutLeft>(p, A, Layout::left); },
                  [=] { return on_columns<Kokkos::LayoutRight>(p, A, Layout::right); }};
        }
      }
      throw Unsuited("the benchmark has its product of several columns only untransposed, in double");
    }
    const Vector x(as_scalars(p.x), p.x_length()), y(as_scalars(p.y), p.y_length());
    const char* const mode = p.transposed ? "T" : "N";
#if __has_include(<KokkosSparse_spmv_handle.hpp>)
    const auto with = [=](KokkosSparse::SPMVAlgorithm algorithm, const char* note) {
      return [=] {
        const auto handle = std::make_shared<KokkosSparse::SPMVHandle<Exec, Matrix, Vector, Vector>>(algorithm);
        return Kernel{[=] { KokkosSparse::spmv(handle.get(), mode, Scalar(1), A, x, Scalar(0), y); }, p.crs_bytes(),
                      note};
      };
    };
    return {with(KokkosSparse::SPMV_DEFAULT, "default"), with(KokkosSparse::SPMV_NATIVE, "native"),
            with(KokkosSparse::SPMV_MERGE_PATH, "merge path")};
#else
    return {[=] { return Kernel{[=] { KokkosSparse::spmv(mode, Scalar(1), A, x, Scalar(0), y); }, p.crs_bytes()}; }};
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
