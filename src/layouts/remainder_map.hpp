// What a layout leaves out of a matrix: the remainder's entries, and the rows that are in no node.
#pragma once

#include <nonzero/core/detail/column_map.hpp>
#include <nonzero/multiply/detail/crs_kernels.hpp>

#include "layouts/entry_slots.hpp"

namespace nonzero::detail {

/// Makes the portable CRS kernel add to the listed rows.
template <class Scalar>
struct RemainderColumn : Column<Scalar> {
  const int* rows;

  KOKKOS_FORCEINLINE_FUNCTION void add(Index i, const Scalar& sum) const { Column<Scalar>::add(rows[i], sum); }
  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, const Scalar& sum) const { add(i, sum); }
};

/// The layout's own map, and then the rest. Untransposed only.
template <class Value, class Scalar, class Exec>
class RemainderMap final : public ColumnMap<Scalar, Exec> {
 public:
  /// `of_nodes` is `layout` bound to `values`, and starts at `first_row`. The remainder's values follow the layout's.
  RemainderMap(Index rows, Index cols, Index first_row, const Layout<Exec>& layout, MapPointer<Scalar, Exec> of_nodes,
               const Remainder<Exec>& remainder, const Value* values)
      : ColumnMap<Scalar, Exec>(rows, cols, Finishes::all),
        first_row_(first_row),
        layout_(layout),
        of_nodes_(std::move(of_nodes)),
        remainder_(remainder),
        rest_{length(remainder.rows),    cols,
              length(remainder.columns), remainder.offsets.data(),
              remainder.columns.data(),  values + layout.size.slots} {}

  /// Finishes every row with the layout's terms. It is public because nvcc allows device lambdas nowhere else.
  void apply_layout(const Exec& exec, const FinishedColumns<Scalar>& to) const {
    const Index first = first_row_, in_nodes = of_nodes_->rows();
    const Finish<Scalar>& f = to.f;
    of_nodes_->apply(exec, Op::none, to.x.rows_from(first, of_nodes_->cols()),
                     {f.alpha, f.beta, f.b.rows_from(first, in_nodes), f.d != nullptr ? f.d + first : f.d, f.gamma},
                     to.y.rows_from(first, in_nodes));
    for_each_element(
        "Nonzero::tuned::extra_rows", exec, this->rows() - in_nodes, to.y.count,
        NONZERO_LAMBDA(Index i, Index k) { to.store_element(i < first ? i : i + in_nodes, k, 0); });
  }

 private:
  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Scalar>& to) const override {
    require_untransposed(op);
    if (to.y.count <= 1 || !layout_.takes_columns()) return false;
    apply_layout(exec, to);
    if (rest_.entries == 0) return true;
    const auto held = interleave<Scalar, packet_width<Scalar, Exec>>(exec, scratch_, to.x);
    const FinishedColumns<Scalar> adding{to.x, {.alpha = to.f.alpha, .beta = 1, .d = to.f.d}, to.y};
    multiply_crs_packets(exec, rest_, held.first, adding, remainder_.rows.data(), plans_);
    return true;
  }

  /// `apply_at_once` has refused a transposed product.
  Index apply_column(const Exec& exec, Op /*none*/, const Column<Scalar>& column, double* /*dots*/) const override {
    apply_layout(exec, column.as_several(this->rows(), this->cols()));
    if (rest_.entries > 0) multiply_crs(exec, rest_, RemainderColumn<Scalar>{column, remainder_.rows.data()}, plans_);
    return 0;
  }

  Index first_row_;
  const Layout<Exec>& layout_;
  MapPointer<Scalar, Exec> of_nodes_;
  Remainder<Exec> remainder_;
  CrsArrays<int, int, const Value*> rest_;
  mutable PlanCache plans_, scratch_;
};

}  // namespace nonzero::detail
