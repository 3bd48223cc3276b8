// The LinearMap of a DistributedMatrix.
#pragma once

#include <nonzero/mpi/detail/distributed_state.hpp>

namespace nonzero::detail {

/// The product, in the caller's numbering or in the one in which the local block is fastest.
template <class Value, class Scalar, class Exec>
class SplitProduct : public LinearMap<Scalar, Exec> {
 public:
  SplitProduct(const DistributedState<Value, Exec>& state, bool native)
      : LinearMap<Scalar, Exec>(state.plan->local.rows, state.plan->local.cols, state.plan->columns.ranks),
        state_(state),
        local_(state.tuned ? as_map<Scalar, Exec>(*state.tuned) : as_map<Scalar, Exec>(state.local)),
        native_(native) {}

  /// The partial sums of the local block stand, and those of the ghost block's terms follow them.
  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override {
    using Unfused = UnfusedFinish<Scalar, Exec>;
    if (op != Op::none && (finish.d != nullptr || native_))
      fail("multiply", "a transposed product across ranks takes no scaling and no other numbering");
    GhostBlock<Value> ghost = state_.ghost_block();
    if (native_) ghost.row_of = local_->numbering().inverse();
    Finish<Scalar> of_local = finish;
    if (op != Op::none) of_local.dots = nullptr;  // y is not final then
    const Index summed_rows = of_local.dots != nullptr ? ghost.entries.rows : 0;
    const auto room = terms_.lease(exec, 2 * summed_rows * y.count);
    const GhostTerms<Scalar> terms{room.data, room.data + summed_rows * y.count};

    Index sums = 0;
    const auto local = [&] { sums = (native_ ? local_->native() : *local_).apply(exec, op, x, of_local, y); };
    multiply_split(exec, ghost, *state_.plan->columns.on(exec), state_.scratch, op, finish.alpha, finish.d, x, y, local,
                   terms);
    if (op != Op::none) return Unfused::dots(exec, x, finish, y);
    Index more = 0;
    for (Index k = 0; k < y.count && summed_rows > 0; ++k) {
      more = Unfused::dot(exec, {terms.x + k, summed_rows, y.count}, {terms.added + k, summed_rows, y.count},
                          finish.dots + k * most_partial_sums(exec, y.rows) + sums);
    }
    return sums + more;
  }

 protected:
  const DistributedState<Value, Exec>& state_;
  MapPointer<Scalar, Exec> local_;

 private:
  bool native_;
  ScratchVector<Scalar, Exec> terms_;
};

template <class Exec, class Value>
Sides sides_of_ghosts(const Exec& exec, const CrsView<Value, int, int>& ghost, const Index* global_columns,
                      Index first_col) {
  return sum_over<Sides>(
      "Nonzero::find_diagonal::ghosts", exec, nullptr, Index(ghost.rows), NONZERO_LAMBDA(Index i, Sides & sides) {
        ghost.visit_row(i, [&](Index j, const Value& value) {
          if (value != Value(0)) (global_columns[j] < first_col ? sides.below : sides.above) += 1;
        });
      });
}

/// It belongs to its state.
template <class Value, class Scalar, class Exec>
class DistributedMap final : public SplitProduct<Value, Scalar, Exec> {
  using SplitProduct<Value, Scalar, Exec>::state_;

 public:
  explicit DistributedMap(const DistributedState<Value, Exec>& state)
      : SplitProduct<Value, Scalar, Exec>(state, false), native_product_(state, true) {}

  const LinearMap<Scalar, Exec>& native() const override { return native_product_; }
  Numbering numbering() const override { return this->local_->numbering(); }

  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& exec) const override {
    std::shared_ptr<const SplitMatrix<Scalar, Exec>> split;
    together(this->ranks().get(),
             [&] { split = std::make_shared<SplitMatrix<Scalar, Exec>>(split_of<Scalar>(exec, state_)); });
    return split;
  }

  std::optional<Sides> find_diagonal(const Exec& exec, Scalar* diagonal) const override {
    const Sides own = this->local_->find_diagonal(exec, diagonal).value_or(Sides());
    const Sides others =
        sides_of_ghosts(exec, state_.ghost.view(), state_.plan->ghost_columns.data(), state_.plan->first_col);
    return Sides{own.below + others.below, own.above + others.above};
  }

 private:
  SplitProduct<Value, Scalar, Exec> native_product_;
};

}  // namespace nonzero::detail
