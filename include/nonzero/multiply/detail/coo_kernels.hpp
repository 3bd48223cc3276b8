// The product of COO and HYB matrices.
#pragma once

#include <nonzero/formats/hyb_matrix.hpp>
#include <nonzero/multiply/detail/crs_kernels.hpp>
#include <nonzero/multiply/detail/padded_kernels.hpp>

namespace nonzero::detail {

/// The row offsets of entries that are sorted by row, or nothing if they are not.
template <class Offset, class Exec, class Ordinal>
Array<Offset, Exec> offsets_if_sorted(const Exec& exec, const Ordinal* row_of, Index entries, Index rows) {
  const auto descends = NONZERO_LAMBDA(Index e) { return e > 0 && row_of[e] < row_of[e - 1]; };
  if (first_where("Nonzero::multiply::is_sorted", exec, entries, descends) < entries) return {};
  const auto offsets = allocate<Offset, Exec>("Nonzero::multiply::coo_offsets", rows + 1);
  for_each(
      "Nonzero::multiply::coo_offsets", exec, rows + 1, NONZERO_LAMBDA(Index i) {
        offsets(i) = static_cast<Offset>(bisect(0, entries, [&](Index e) { return Index(row_of[e]) >= i; }));
      });
  return offsets;
}

/// Adds each term to y atomically, after summing neighbours that go to the same element.
template <class Exec, class Ordinal, class Scalar, class Column>
void add_triplets(const Exec& exec, const Ordinal* to, const Ordinal* from, const Scalar* values, Index entries,
                  const Column& product, bool conjugated) {
  constexpr Index run = on_host<Exec> ? 1024 : 4;
  for_each(
      "Nonzero::multiply::coo", exec, divide_up(entries, run), NONZERO_LAMBDA(Index thread) {
        const Index end = smaller(entries, (thread + 1) * run);
        typename Column::sum_type sum = 0;
        for (Index e = thread * run; e < end; ++e) {
          sum += product.term(conjugated ? conjugate(values[e]) : values[e], Index(from[e]));
          if (e + 1 < end && to[e + 1] == to[e]) continue;
          product.add_shared(Index(to[e]), sum);
          sum = 0;
        }
      });
}

/// Entries sorted by row go to the CRS kernel, which reads no row indices and needs no atomics.
struct CooKernel {
  template <class Exec, class Scalar, class Space, class Ordinal, class Offset, class Column>
  static void run(const Exec& exec, const CooMatrix<Scalar, Space, Ordinal, Offset>& A, const Column& product, Op op) {
    const auto rows = Index(A.rows()), cols = Index(A.cols()), entries = Index(A.nnz());
    const Ordinal *const row_of = A.row_indices().data(), *const column_of = A.columns().data();
    const Scalar* const values = A.values().data();
    Array<Offset, Exec> offsets;
    if (op == Op::none && entries >= rows) {  // with fewer entries, offsets are the larger index
      plans_of(A).use(
          exec, 0, [&] { return offsets_if_sorted<Offset>(exec, row_of, entries, rows); },
          [&](const auto& plan) { offsets = plan; });
    }
    if (offsets.size() > 0) {
      const CrsArrays<Offset, Ordinal, const Scalar*> arrays{rows, cols, entries, offsets.data(), column_of, values};
      multiply_crs(exec, arrays, product, op, plans_of(A));
    } else {
      scale_y(exec, product, op == Op::none ? rows : cols);
      add_triplets(exec, op == Op::none ? row_of : column_of, op == Op::none ? column_of : row_of, values, entries,
                   product, op == Op::conjugate_transpose);
    }
  }
};

struct HybKernel {
  template <class Exec, class Matrix, class Column>
  static void run(const Exec& exec, const Matrix& A, Column product, Op op) {
    PaddedKernel::run(exec, A.ell(), product, op);
    product.beta = 1;
    CooKernel::run(exec, A.coo(), product, op);
  }
};

}  // namespace nonzero::detail
