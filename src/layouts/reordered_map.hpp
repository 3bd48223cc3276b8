// A map with a numbering of its own, which it hides from the caller.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

#include "core/permute.hpp"
#include "graph/graph.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
class ReorderedMap final : public ColumnMap<Scalar, Exec> {
 public:
  /// `inner` is square, and has the numbering of `graph`.
  ReorderedMap(MapPointer<Scalar, Exec> inner, const Graph<Exec>& graph)
      : ColumnMap<Scalar, Exec>(inner->rows(), inner->cols(), Finishes::all),
        inner_(std::move(inner)),
        new_of_old_(graph.new_of_old),
        old_of_new_(graph.old_of_new),
        nodes_(graph.row_nodes()) {}

  const LinearMap<Scalar, Exec>& native() const override { return *inner_; }
  Numbering numbering() const override { return {old_of_new_.data(), nodes_, new_of_old_.data()}; }

 private:
  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Scalar>& to) const override {
    if (to.y.count <= 1) return false;
    constexpr int width = packet_width<Scalar, Exec>;
    const auto held = interleave<Scalar, width>(exec, scratch_, to.x, numbering());
    const Index n = this->rows(), count = held.first.packets * width;
    const auto product = lease_scratch<Scalar>(exec, scratch_, n * count);
    inner_->apply(exec, op, side_by_side(reinterpret_cast<const Scalar*>(held.first.data), n, count), {},
                  side_by_side(product.data, n, count));
    finish_from<width>(exec, product.data, to, numbering().inverse());
    return true;
  }

  Index apply_column(const Exec& exec, Op op, const Column<Scalar>& column, double* /*dots*/) const override {
    const Index n = this->rows();
    const auto copies = lease_scratch<Scalar>(exec, scratch_, 2 * aligned_length(n));
    Scalar *const x = copies.data, *const y = x + aligned_length(n);
    permute<Scalar>(exec, n, numbering(), column.x, {{nullptr, x}});
    inner_->apply(exec, op, {x, n}, {}, {y, n});
    permute<Scalar>(exec, n, numbering().inverse(), y, column);
    return 0;
  }

  MapPointer<Scalar, Exec> inner_;
  Array<int, Exec> new_of_old_, old_of_new_;
  Nodes nodes_;
  mutable PlanCache scratch_;
};

}  // namespace nonzero::detail
