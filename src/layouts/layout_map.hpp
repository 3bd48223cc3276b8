// What a layout derives from. It turns the layout's kernels, which are templates over the block size and the
// precisions, into a LinearMap for which all of those are fixed.
#pragma once

#include <nonzero/core/detail/column_map.hpp>
#include <nonzero/core/detail/progress.hpp>

#include "layouts/cpu/kernels.hpp"
#include "layouts/layout.hpp"

namespace nonzero::detail {

/// `Kind::run<Block>(exec, values, column, dots)` does the whole finish, and returns as ColumnMap::apply_column does.
/// A kind that sets `has_run_columns` also has `run_columns<Block>(exec, values, to, scratch)`.
template <class Kind, int Block, class Value, class Scalar, class Exec>
class LayoutMap final : public ColumnMap<Scalar, Exec> {
 public:
  LayoutMap(Index rows, Index cols, const Kind& layout, const Value* values)
      : ColumnMap<Scalar, Exec>(rows, cols, Finishes::all), layout_(layout), values_(values) {}

 private:
  /// `apply_at_once` has refused a transposed product.
  Index apply_column(const Exec& exec, Op /*none*/, const Column<Scalar>& column, double* dots) const override {
    return layout_.template run<Block>(exec, values_, column, dots);
  }

  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Scalar>& to) const override {
    require_untransposed(op);
    if (to.y.count <= 1 || !layout_.takes_columns()) return false;
    if constexpr (Kind::has_run_columns) layout_.template run_columns<Block>(exec, values_, to, scratch_);
    return true;
  }

  const Kind& layout_;
  const Value* values_;
  mutable PlanCache scratch_;
};

/// The base of the layout `Kind`, whose kernels are compiled for blocks of up to `LargestBlock` rows.
template <class Exec, class Kind, int LargestBlock = largest_block>
class LayoutOf : public Layout<Exec> {
 public:
  static constexpr bool has_run_columns = false;

  explicit LayoutOf(const Graph<Exec>& graph) : rows_(graph.rows), cols_(graph.cols), block_(graph.block) {}

  int block() const { return block_; }
  bool takes_columns() const override { return Kind::has_run_columns; }
  void bind(const float* values, MapPointer<float, Exec>& map) const final { make_map(values, map); }
  void bind(const float* values, MapPointer<double, Exec>& map) const final { make_map(values, map); }
  void bind(const double* values, MapPointer<double, Exec>& map) const final { make_map(values, map); }

 protected:
  /// It steps down to the block size by itself: icpx 2025.3 crashes on a shared helper that calls a generic lambda.
  template <class Scalar, class Value, int Block = LargestBlock>
  MapPointer<Scalar, Exec> map_over(const Value* values) const {
    if constexpr (Block > 1) {
      if (block_ < Block) return map_over<Scalar, Value, Block - 1>(values);
    }
    return std::make_shared<LayoutMap<Kind, Block, Value, Scalar, Exec>>(Index(rows_) * block_, Index(cols_) * block_,
                                                                         static_cast<const Kind&>(*this), values);
  }

  int rows_, cols_;  // in nodes

 private:
  template <class Value, class Scalar>
  void make_map(const Value* values, MapPointer<Scalar, Exec>& map) const {
    if constexpr (is_compiled<Value> && is_compiled<Scalar>) {
      map = map_over<Scalar>(values);
    } else {
      fail("tune", "this build's NONZERO_SCALARS leaves that scalar out");
    }
  }

  int block_;
};

}  // namespace nonzero::detail
