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

struct Arrays {
  std::vector<int> offsets, columns;
  std::vector<char> values;
};

Arrays copy_in(const Form& form, const RawProduct& p) {
  const int base = form.fortran ? 1 : 0;
  const std::size_t size = p.scalar_size();
  Arrays copy{{base}, {}, {}};
  copy.columns.reserve(p.entries);
  copy.values.reserve(p.entries * size);
  for (int i = 0; i < p.rows; ++i) {
    const int* const end = p.columns + p.offsets[i + 1];
    const int* const begin = std::lower_bound(p.columns + p.offsets[i], end, form.half ? i : 0);  // rows are sorted
    for (const int* column = begin; column < end; ++column) copy.columns.push_back(*column + base);
    const char* const values = static_cast<const char*>(p.values) + (begin - p.columns) * size;
    copy.values.insert(copy.values.end(), values, values + (end - begin) * size);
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
  const auto copy = std::make_shared<Arrays>();
  if (form.half || form.fortran) {
    *copy = copy_in(form, p);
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

template <class Scalar, auto CreateCsr, auto ExportBsr, auto Mv, auto Mm>
Kernel set_up(const Form& form, Layout layout, const RawProduct& p, Scalar one) {
  if (p.entries == 0) throw Unsuited("the matrix has no entries");
  Matrix A = make_csr<Scalar, CreateCsr>(form, p);
  if (form.blocks) A = to_bsr<Scalar, ExportBsr>(form, A, p.block);
  const matrix_descr kind{form.half ? SPARSE_MATRIX_TYPE_SYMMETRIC : SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_UPPER,
                          SPARSE_DIAG_NON_UNIT};
  const sparse_operation_t op = p.transposed ? SPARSE_OPERATION_TRANSPOSE : SPARSE_OPERATION_NON_TRANSPOSE;
  const sparse_layout_t order = layout == Layout::left ? SPARSE_LAYOUT_COLUMN_MAJOR : SPARSE_LAYOUT_ROW_MAJOR;
  if (form.optimized) {
    constexpr int calls = 100000;
    check(p.vectors == 1 ? mkl_sparse_set_mv_hint(A.handle.get(), op, kind, calls)
                         : mkl_sparse_set_mm_hint(A.handle.get(), op, kind, order, p.vectors, calls));
    check(mkl_sparse_set_memory_hint(A.handle.get(), SPARSE_MEMORY_AGGRESSIVE));
    check(mkl_sparse_optimize(A.handle.get()));
  }
  const auto run = [=, x = static_cast<const Scalar*>(p.x_in(layout)), y = static_cast<Scalar*>(p.y)] {
    check(p.vectors == 1 ? Mv(op, one, A.handle.get(), kind, x, Scalar{}, y)
                         : Mm(op, one, A.handle.get(), kind, order, x, p.vectors, p.pitch(layout, p.x_length()),
                              Scalar{}, y, p.pitch(layout, p.y_length())));
  };
  return {.run = run, .matrix_bytes = A.bytes, .note = form.note() + p.note_on(layout), .layout = layout};
}

Kernel set_up(const Form& form, Layout layout, const RawProduct& p) {
  if (p.complex && p.single) {
    return set_up<MKL_Complex8, mkl_sparse_c_create_csr, mkl_sparse_c_export_bsr, mkl_sparse_c_mv, mkl_sparse_c_mm>(
        form, layout, p, {1, 0});
  }
  if (p.complex) {
    return set_up<MKL_Complex16, mkl_sparse_z_create_csr, mkl_sparse_z_export_bsr, mkl_sparse_z_mv, mkl_sparse_z_mm>(
        form, layout, p, {1, 0});
  }
  if (p.single) {
    return set_up<float, mkl_sparse_s_create_csr, mkl_sparse_s_export_bsr, mkl_sparse_s_mv, mkl_sparse_s_mm>(
        form, layout, p, 1);
  }
  return set_up<double, mkl_sparse_d_create_csr, mkl_sparse_d_export_bsr, mkl_sparse_d_mv, mkl_sparse_d_mm>(
      form, layout, p, 1);
}

}  // namespace

Setups mkl(const RawProduct& p) {
  Setups setups;
  for (const Layout layout : p.layouts()) {
    const auto add = [&](const Form& form) {
      setups.emplace_back([form, layout, p] { return set_up(form, layout, p); });
    };
    add({.optimized = false});
    for (const bool half : {false, true}) {
      if (half && !p.symmetric) continue;
      add({.half = half});
      if (p.vectors > 1 && layout == Layout::left) add({.half = half, .fortran = true});
      if (p.block == 1 || p.rows % p.block != 0 || p.cols % p.block != 0) continue;
      add({.blocks = true, .half = half});
      add({.blocks = true, .half = half, .fortran = true});
    }
  }
  return setups;
}

}  // namespace bench

#else

bench::Setups bench::mkl(const RawProduct& /*product*/) { return {}; }

#endif
