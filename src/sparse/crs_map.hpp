// The LinearMap of CRS arrays, by the portable kernel. It gives the same bits every time, unless it is transposed.
#pragma once

#include <nonzero/core/detail/column_map.hpp>
#include <nonzero/multiply/detail/crs_kernels.hpp>

namespace nonzero::detail {

template <class Scalar, class Exec, class Arrays>
class CrsMap final : public ColumnMap<Scalar, Exec> {
 public:
  /// The arrays must outlive it.
  explicit CrsMap(const Arrays& A) : ColumnMap<Scalar, Exec>(A.rows, A.cols, Finishes::all), A_(A) {}

  void multiply_transposed(const Exec& exec, Op op, const Column<Scalar>& column) const {
    const Arrays A = A_;
    using Offsets = Array<std::remove_pointer_t<decltype(A.offsets)>, Exec>;
    for_each(
        "Nonzero::multiply::scale", exec, A.cols, NONZERO_LAMBDA(Index j) { column.store(j, Scalar(0)); });
    for_each_entry(
        "Nonzero::multiply::crs_transposed", exec, Offsets(A.offsets, A.rows + 1), A.entries,
        NONZERO_LAMBDA(Index i, Index e) {
          const Scalar term = column.term(op == Op::conjugate_transpose ? conjugate(A.values[e]) : A.values[e], i);
          add_atomically(column.y[A.columns[e]], column.weighted(A.columns[e], term));
        });
  }

 private:
  Index apply_column(const Exec& exec, Op op, const Column<Scalar>& column, double* /*dots*/) const override {
    if (op != Op::none) {
      multiply_transposed(exec, op, column);
    } else if (A_.rows > 0) {
      multiply_crs(exec, A_, column, plans_);
    }
    return 0;
  }

  Arrays A_;
  mutable PlanCache plans_;
};

}  // namespace nonzero::detail
