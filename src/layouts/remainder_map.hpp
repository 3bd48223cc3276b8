// A layout with its values and its remainder, as a LinearMap.
#pragma once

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

/// Untransposed only. The layout has the rows of `nodes`; the remainder has all entries of the others.
template <class Value, class Scalar, class Exec>
class LayoutMap final : public ColumnMap<Scalar, Exec> {
 public:
  LayoutMap(Index rows, Index cols, const Nodes& nodes, LayoutPointer<Exec> layout, const Remainder<Exec>& remainder,
            const Array<Value, Exec>& values)
      : ColumnMap<Scalar, Exec>(rows, cols, Finishes::all),
        nodes_(nodes),
        layout_(std::move(layout)),
        remainder_(remainder),
        values_(values) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override {
    if (y.count == 1 || !layout_->takes_columns()) return ColumnMap<Scalar, Exec>::apply(exec, op, x, finish, y);
    const FinishedColumns<Scalar> to{x, finish, y};
    layout_->multiply_columns(exec, LayoutColumns<Value, Scalar>{values_.data(), to.from_row(nodes_.first), scratch_});
    finish_extra_rows(exec, to);
    if (rest().entries > 0) {
      const auto held = interleave<Scalar, packet_width<Scalar, Exec>>(exec, scratch_, x);
      multiply_crs_packets(exec, rest(), held.first, to.adding(), remainder_.rows.data(), plans_);
    }
    return UnfusedFinish<Scalar, Exec>::dots(exec, x, finish, y);
  }

  /// As if they were empty. It is public because nvcc allows device lambdas nowhere else.
  void finish_extra_rows(const Exec& exec, const FinishedColumns<Scalar>& to) const {
    const Index first = nodes_.first, in_nodes = this->rows() - extra_rows();
    for_each_in_rows(
        "Nonzero::tuned::extra_rows", exec, extra_rows(), to.y.count,
        NONZERO_LAMBDA(Index i, Index k) { to.store(i < first ? i : i + in_nodes, k, Packet<Scalar, 1>()); });
  }

 private:
  Index extra_rows() const { return this->rows() - Index(nodes_.count) * nodes_.block; }

  CrsArrays<int, int, const Value*> rest() const {
    return {length(remainder_.rows),    this->cols(),
            length(remainder_.columns), remainder_.offsets.data(),
            remainder_.columns.data(),  values_.data() + layout_->size.slots};
  }

  Index apply_column(const Exec& exec, Op /*none*/, const Column<Scalar>& c, double* dots) const override {
    if (rest().entries == 0 && extra_rows() == 0)
      return layout_->multiply(exec, LayoutProduct<Value, Scalar>{values_.data(), c, dots});
    const auto from_first = [&](auto* rows) { return rows == nullptr ? rows : rows + nodes_.first; };
    const Column<Scalar> of_nodes{
        {from_first(c.x), from_first(c.y), c.alpha, c.beta, c.gamma, from_first(c.b), from_first(c.d)}};
    layout_->multiply(exec, LayoutProduct<Value, Scalar>{values_.data(), of_nodes, nullptr});
    finish_extra_rows(exec, {{c.x}, {c.alpha, c.beta, {c.b}, c.d, c.gamma}, {c.y}});
    if (rest().entries > 0) multiply_crs(exec, rest(), RemainderColumn<Scalar>{c, remainder_.rows.data()}, plans_);
    return 0;
  }

  Nodes nodes_;
  LayoutPointer<Exec> layout_;
  Remainder<Exec> remainder_;
  Array<Value, Exec> values_;
  mutable PlanCache plans_, scratch_;
};

}  // namespace nonzero::detail
