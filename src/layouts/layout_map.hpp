// A layout with its values and its remainder, as a LinearMap.
#pragma once

#include <nonzero/multiply/detail/crs_kernels.hpp>

#include "layouts/entry_map.hpp"

namespace nonzero::detail {

/// Makes the portable CRS kernel add to the listed rows.
template <class Scalar>
struct RemainderColumn : Column<Scalar> {
  const int* rows;

  KOKKOS_FORCEINLINE_FUNCTION void add(Index i, const Scalar& sum) const { Column<Scalar>::add(rows[i], sum); }
  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, const Scalar& sum) const { add(i, sum); }
};

/// Untransposed only.
template <class Value, class Scalar, class Exec>
class LayoutMap final : public ColumnMap<Scalar, Exec> {
 public:
  LayoutMap(Index rows, Index cols, LayoutPointer<Exec> layout, const Remainder<Exec>& remainder,
            const Array<Value, Exec>& values)
      : ColumnMap<Scalar, Exec>(rows, cols, Finishes::all),
        layout_(std::move(layout)),
        remainder_(remainder),
        values_(values) {}

 private:
  Index apply_column(const Exec& exec, Op /*op*/, const Column<Scalar>& column, double* dots) const override {
    const Index left_over = length(remainder_.columns);
    const Index sums =
        layout_->multiply(exec, LayoutProduct<Value, Scalar>{values_.data(), column, left_over > 0 ? nullptr : dots});
    if (left_over == 0) return sums;
    const CrsArrays<int, int, const Value*> rest{length(remainder_.rows),
                                                 this->cols(),
                                                 left_over,
                                                 remainder_.offsets.data(),
                                                 remainder_.columns.data(),
                                                 values_.data() + layout_->size.slots};
    multiply_crs(exec, rest, RemainderColumn<Scalar>{column, remainder_.rows.data()}, plans_);
    return 0;
  }

  LayoutPointer<Exec> layout_;
  Remainder<Exec> remainder_;
  Array<Value, Exec> values_;
  mutable PlanCache plans_;
};

}  // namespace nonzero::detail
