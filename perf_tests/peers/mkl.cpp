// MKL after mkl_sparse_optimize: as a general matrix and, for symmetric values, as an upper triangle.
#include "kernel.hpp"

#ifdef BENCH_HAS_MKL

#include <mkl_spblas.h>

#include <memory>

namespace bench {
namespace {

void check(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS) throw Unsuited("MKL returned status " + std::to_string(status));
}

template <class Scalar>
struct Triangle {
  std::vector<int> offsets = {0}, columns;
  std::vector<Scalar> values;
};

template <class Scalar>
Triangle<Scalar> upper_triangle(const RawProduct& p) {
  Triangle<Scalar> upper;
  for (int i = 0; i < p.rows; ++i) {
    for (int e = p.offsets[i]; e < p.offsets[i + 1]; ++e) {
      if (p.columns[e] < i) continue;
      upper.columns.push_back(p.columns[e]);
      upper.values.push_back(static_cast<const Scalar*>(p.values)[e]);
    }
    upper.offsets.push_back(static_cast<int>(upper.columns.size()));
  }
  return upper;
}

template <class Scalar, class Create, class Multiply>
Kernel set_up(const RawProduct& product, bool half, Scalar one, Create create, Multiply multiply) {
  if (product.entries == 0) throw Unsuited("the matrix has no entries");
  RawProduct p = product;
  const auto upper = std::make_shared<Triangle<Scalar>>(half ? upper_triangle<Scalar>(p) : Triangle<Scalar>());
  if (half) {
    p.entries = upper->offsets.back();
    p.offsets = upper->offsets.data();
    p.columns = upper->columns.data();
    p.values = upper->values.data();
  }
  sparse_matrix_t handle = nullptr;
  auto* const offsets = const_cast<int*>(p.offsets);
  check(create(&handle, SPARSE_INDEX_BASE_ZERO, p.rows, p.cols, offsets, offsets + 1, const_cast<int*>(p.columns),
               static_cast<Scalar*>(const_cast<void*>(p.values))));
  const std::shared_ptr<sparse_matrix> matrix(handle, [upper](sparse_matrix_t m) { mkl_sparse_destroy(m); });
  const matrix_descr kind{half ? SPARSE_MATRIX_TYPE_SYMMETRIC : SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_UPPER,
                          SPARSE_DIAG_NON_UNIT};
  check(mkl_sparse_set_mv_hint(handle, SPARSE_OPERATION_NON_TRANSPOSE, kind, 100000));
  check(mkl_sparse_set_memory_hint(handle, SPARSE_MEMORY_AGGRESSIVE));
  check(mkl_sparse_optimize(handle));
  const auto run = [=] {
    check(multiply(SPARSE_OPERATION_NON_TRANSPOSE, one, matrix.get(), kind, static_cast<const Scalar*>(p.x), Scalar{},
                   static_cast<Scalar*>(p.y)));
  };
  return {run, p.crs_bytes(), half ? "symmetric" : "general"};
}

Kernel set_up(const RawProduct& p, bool half) {
  if (p.complex && p.single) return set_up(p, half, MKL_Complex8{1, 0}, mkl_sparse_c_create_csr, mkl_sparse_c_mv);
  if (p.complex) return set_up(p, half, MKL_Complex16{1, 0}, mkl_sparse_z_create_csr, mkl_sparse_z_mv);
  if (p.single) return set_up(p, half, 1.0F, mkl_sparse_s_create_csr, mkl_sparse_s_mv);
  return set_up(p, half, 1.0, mkl_sparse_d_create_csr, mkl_sparse_d_mv);
}

}  // namespace

Setups mkl(const RawProduct& product) {
  Setups setups = {[product] { return set_up(product, false); }};
  if (product.symmetric) setups.emplace_back([product] { return set_up(product, true); });
  return setups;
}

}  // namespace bench

#else

bench::Setups bench::mkl(const RawProduct& /*product*/) { return {}; }

#endif
