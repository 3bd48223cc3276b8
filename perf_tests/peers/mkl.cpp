// MKL's inspector-executor product, in each form that can be its fastest.
#include "kernel.hpp"

#ifdef BENCH_HAS_MKL

#include <mkl_spblas.h>

#include <memory>

namespace bench {
namespace {

void check(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS) throw Unsuited("MKL returned status " + std::to_string(status));
}

struct Form {
  bool blocks = false;    // BSR instead of CSR
  bool half = false;      // the upper triangle of symmetric values
  bool fortran = false;   // indices from 1 and blocks by columns, which MKL has other kernels for
  bool optimized = true;  // by mkl_sparse_optimize, after hints

  std::string note() const {
    return std::string(blocks ? "BSR, " : "CSR, ") + (half ? "symmetric" : "general") +
           (fortran ? ", Fortran style" : "") + (optimized ? "" : ", no hints");
  }
};

template <class Scalar>
struct Arrays {
  std::vector<int> offsets, columns;
  std::vector<Scalar> values;
};

template <class Scalar>
Arrays<Scalar> copy_in(const Form& form, const RawProduct& p) {
  const int base = form.fortran ? 1 : 0;
  Arrays<Scalar> copy{{base}, {}, {}};
  for (int i = 0; i < p.rows; ++i) {
    for (int e = p.offsets[i]; e < p.offsets[i + 1]; ++e) {
      if (form.half && p.columns[e] < i) continue;
      copy.columns.push_back(p.columns[e] + base);
      copy.values.push_back(static_cast<const Scalar*>(p.values)[e]);
    }
    copy.offsets.push_back(static_cast<int>(copy.columns.size()) + base);
  }
  return copy;
}

struct Matrix {
  std::shared_ptr<sparse_matrix> handle;
  double bytes;
};

template <class Scalar, auto CreateCsr>
Matrix make_csr(const Form& form, RawProduct p) {
  const auto copy = std::make_shared<Arrays<Scalar>>();
  if (form.half || form.fortran) {
    *copy = copy_in<Scalar>(form, p);
    p.entries = static_cast<int>(copy->columns.size());
    p.offsets = copy->offsets.data();
    p.columns = copy->columns.data();
    p.values = copy->values.data();
  }
  sparse_matrix_t handle = nullptr;
  auto* const offsets = const_cast<int*>(p.offsets);
  check(CreateCsr(&handle, form.fortran ? SPARSE_INDEX_BASE_ONE : SPARSE_INDEX_BASE_ZERO, p.rows, p.cols, offsets,
                  offsets + 1, const_cast<int*>(p.columns), static_cast<Scalar*>(const_cast<void*>(p.values))));
  return {{handle, [copy](sparse_matrix_t last) { mkl_sparse_destroy(last); }}, p.crs_bytes()};
}

template <class Scalar, auto ExportBsr>
Matrix to_bsr(const Form& form, const Matrix& csr, int block) {
  sparse_layout_t layout = form.fortran ? SPARSE_LAYOUT_COLUMN_MAJOR : SPARSE_LAYOUT_ROW_MAJOR;
  sparse_matrix_t handle = nullptr;
  check(mkl_sparse_convert_bsr(csr.handle.get(), block, layout, SPARSE_OPERATION_NON_TRANSPOSE, &handle));
  const std::shared_ptr<sparse_matrix> owned(handle, mkl_sparse_destroy);

  sparse_index_base_t base{};
  int rows = 0, cols = 0, *begins = nullptr, *ends = nullptr, *columns = nullptr;
  Scalar* values = nullptr;
  check(ExportBsr(handle, &base, &layout, &rows, &cols, &block, &begins, &ends, &columns, &values));
  return {owned, (4.0 + sizeof(Scalar) * block * block) * (ends[rows - 1] - begins[0]) + 4.0 * rows};
}

template <class Scalar, auto CreateCsr, auto ExportBsr, auto Mv>
Kernel set_up(const Form& form, const RawProduct& p, Scalar one) {
  if (p.entries == 0) throw Unsuited("the matrix has no entries");
  Matrix A = make_csr<Scalar, CreateCsr>(form, p);
  if (form.blocks) A = to_bsr<Scalar, ExportBsr>(form, A, p.block);
  const matrix_descr kind{form.half ? SPARSE_MATRIX_TYPE_SYMMETRIC : SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_UPPER,
                          SPARSE_DIAG_NON_UNIT};
  if (form.optimized) {
    constexpr int calls = 100000;
    check(mkl_sparse_set_mv_hint(A.handle.get(), SPARSE_OPERATION_NON_TRANSPOSE, kind, calls));
    check(mkl_sparse_set_memory_hint(A.handle.get(), SPARSE_MEMORY_AGGRESSIVE));
    check(mkl_sparse_optimize(A.handle.get()));
  }
  const auto run = [=] {
    check(Mv(SPARSE_OPERATION_NON_TRANSPOSE, one, A.handle.get(), kind, static_cast<const Scalar*>(p.x), Scalar{},
             static_cast<Scalar*>(p.y)));
  };
  return {run, A.bytes, form.note()};
}

Kernel set_up(const Form& form, const RawProduct& p) {
  if (p.complex && p.single)
    return set_up<MKL_Complex8, mkl_sparse_c_create_csr, mkl_sparse_c_export_bsr, mkl_sparse_c_mv>(form, p, {1, 0});
  if (p.complex)
    return set_up<MKL_Complex16, mkl_sparse_z_create_csr, mkl_sparse_z_export_bsr, mkl_sparse_z_mv>(form, p, {1, 0});
  if (p.single) return set_up<float, mkl_sparse_s_create_csr, mkl_sparse_s_export_bsr, mkl_sparse_s_mv>(form, p, 1);
  return set_up<double, mkl_sparse_d_create_csr, mkl_sparse_d_export_bsr, mkl_sparse_d_mv>(form, p, 1);
}

}  // namespace

Setups mkl(const RawProduct& p) {
  Setups setups;
  const auto add = [&](const Form& form) { setups.emplace_back([form, p] { return set_up(form, p); }); };
  add({.optimized = false});
  for (const bool half : {false, true}) {
    if (half && !p.symmetric) continue;
    add({.half = half});
    if (p.block == 1 || p.rows % p.block != 0 || p.cols % p.block != 0) continue;
    add({.blocks = true, .half = half});
    add({.blocks = true, .half = half, .fortran = true});
  }
  return setups;
}

}  // namespace bench

#else

bench::Setups bench::mkl(const RawProduct& /*product*/) { return {}; }

#endif
