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

 private:
  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Scalar>& to) const override {
    if (op == Op::none && (to.y.count == 1 || A_.rows == 0)) return false;
    multiply_crs_columns(exec, A_, op, to.x, to, plans_);
    return true;
  }

  /// `apply_at_once` has taken every transposed product.
  Index apply_column(const Exec& exec, Op /*none*/, const Column<Scalar>& column, double* /*dots*/) const override {
    if (A_.rows > 0) multiply_crs(exec, A_, column, plans_);
    return 0;
  }

  Arrays A_;
  mutable PlanCache plans_;
};

}  // namespace nonzero::detail
