// The CRS product on Kokkos::Cuda: cuSPARSE, and the portable kernel for what cuSPARSE cannot take.
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <nonzero/multiply/detail/crs_kernels.hpp>
#include <nonzero/multiply/detail/cusparse_plan.hpp>

namespace nonzero::detail {

/// cuSPARSE's transposed product has a rare fault up to CUDA 13.3.
inline constexpr bool cusparse_transposes_safely = CUDART_VERSION >= 13040;

inline void release_cusparse_at_finalize() {
  [[maybe_unused]] static const bool once = (Kokkos::push_finalize_hook(release_cusparse_handle), true);
}

/// cuSPARSE does not promise a right result with a column twice in a row. It is compiled once for the usual indices.
template <class Ordinal>
bool has_repeated_columns(const Kokkos::Cuda& exec, Index rows, Index entries, const Ordinal* offsets,
                          const Ordinal* columns) {
  using Indices = Array<const Ordinal, Kokkos::Cuda>;
  return has_repeats(exec, Indices(offsets, rows + 1), Indices(columns, entries));
}
extern template bool has_repeated_columns(const Kokkos::Cuda&, Index, Index, const int*, const int*);

/// Several columns go to the portable kernel, which is faster than cusparseSpMM.
struct CusparseKernel : CrsKernel {
  struct Plan {
    Array<char, Kokkos::Cuda> buffer;
    CusparsePlan vendor;
  };

  template <class Matrix, class Column>
  static bool takes(const Kokkos::Cuda& exec, const Matrix& A, const Column& product, Op op) {
    static const int device_of_handle = Kokkos::Cuda().cuda_device();
    // cuSPARSE reads indices as signed, and refuses more entries than the matrix has places.
    constexpr Index limit = largest_index<std::make_signed_t<typename Matrix::ordinal_type>>;
    const auto rows = static_cast<Index>(A.rows()), cols = static_cast<Index>(A.cols());
    const auto entries = static_cast<Index>(A.nnz());
    return entries > 0 && larger(entries, larger(rows, cols)) <= limit && divide_up(entries, rows) <= cols &&
           product.x_stride == 1 && product.y_stride == 1 && reinterpret_cast<std::uintptr_t>(product.y) % 16 == 0 &&
           (op == Op::none || cusparse_transposes_safely) && exec.cuda_device() == device_of_handle &&
           !repeats(exec, A);
  }

  template <class Matrix>
  static bool repeats(const Kokkos::Cuda& exec, const Matrix& A) {
    using Ordinal = typename Matrix::ordinal_type;
    const auto find = [&] {
      const auto a = A.view();
      return has_repeated_columns(exec, Index(a.rows), Index(A.nnz()), reinterpret_cast<const Ordinal*>(a.row_offsets),
                                  a.columns);
    };
    return *plans_of(A).hold(exec, 0, find).plan;
  }

  template <class Matrix, class Column>
  static void call(const Kokkos::Cuda& exec, const Matrix& A, const Column& product, Op op) {
    using Scalar = typename Matrix::scalar_type;
    const Region region("Nonzero::multiply::cusparse");
    select_device(exec.cuda_device());
    const CusparseOperands operands{exec.cuda_stream(), &product.alpha, product.x, &product.beta, product.y};
    const auto make = [&] {
      release_cusparse_at_finalize();
      const auto a = A.view();
      CusparsePlan vendor({.rows = Index(a.rows),
                           .cols = Index(a.cols),
                           .entries = Index(A.nnz()),
                           .offsets = a.row_offsets,
                           .columns = a.columns,
                           .values = a.values,
                           .wide_indices = sizeof(*a.columns) == 8,
                           .double_precision = sizeof(real_t<Scalar>) == 8,
                           .complex = is_complex<Scalar>,
                           .transpose = op != Op::none,
                           .conjugate = op == Op::conjugate_transpose},
                          operands);
      const auto buffer =
          allocate<char, Kokkos::Cuda>("Nonzero::cusparse::buffer", Index(vendor.buffer_size(operands)) + 1);
      vendor.preprocess(operands, buffer.data());
      return Plan{buffer, vendor};
    };
    plans_of(A).use(exec, static_cast<int>(op), make, [&](const Plan& plan) { plan.vendor.multiply(operands); });
  }

  template <class Matrix, class Column>
  static void run(const Kokkos::Cuda& exec, const Matrix& A, const Column& product, Op op) {
    if constexpr (is_all_in<typename Matrix::scalar_type, Column> &&
                  sizeof(typename Matrix::ordinal_type) == sizeof(typename Matrix::offset_type)) {
      if (takes(exec, A, product, op)) return call(exec, A, product, op);
    }
    CrsKernel::run(exec, A, product, op);
  }
};

}  // namespace nonzero::detail

#endif
