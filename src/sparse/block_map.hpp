// The LinearMap of a matrix of blocks whose values are in single precision. It needs no analysis, and gives the same
// bits every time.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// Untransposed only. It makes one pass over the matrix if x, y and b each have their columns side by side.
template <class Wide, class Exec>
class BlockMap final : public ColumnMap<Wide, Exec> {
 public:
  using Narrow = narrow_t<Wide>;

  /// The graph is connected. The values are not initialized.
  BlockMap(Context<Exec>& context, const NodeGraph<Exec>& graph, int height, int width);

  const NodeGraph<Exec>& graph() const { return graph_; }
  Blocks<Narrow> blocks() const { return {graph_.view(), height_, width_, values_.data()}; }
  Index size() const { return values_.size(); }

 private:
  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Wide>& to) const override;
  Index apply_column(const Exec& exec, Op op, const Column<Wide>& column, double* /*dots*/) const override {
    apply_at_once(exec, op, column.as_several(this->rows(), this->cols()));
    return 0;
  }

  NodeGraph<Exec> graph_;
  int height_, width_;
  Buffer<Narrow> values_;
  Buffer<int> border_;  // the nodes that need a ghost; the others are multiplied while the messages move
  ScratchVector<Wide, Exec> ghosts_;
};

/// A value that would be subnormal becomes 0, because a CPU is slow with those.
template <class Wide>
KOKKOS_FORCEINLINE_FUNCTION narrow_t<Wide> narrowed(const Wide& value) {
  return magnitude(value) < 0x1p-126 ? narrow_t<Wide>(0) : narrow_t<Wide>(value);
}

}  // namespace nonzero::detail
