// The LinearMap of a DistributedMatrix.
#pragma once

#include <nonzero/mpi/detail/distributed_state.hpp>

namespace nonzero::detail {

/// It belongs to its state.
template <class Value, class Scalar, class Exec>
class DistributedMap final : public LinearMap<Scalar, Exec> {
 public:
  explicit DistributedMap(const DistributedState<Value, Exec>& state)
      : LinearMap<Scalar, Exec>(state.plan->local.rows, state.plan->local.cols, state.plan->columns.ranks),
        state_(state),
        local_(state.tuned ? as_map<Scalar, Exec>(*state.tuned) : as_map<Scalar, Exec>(state.local)) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override {
    if (op != Op::none && finish.d != nullptr) fail("multiply", "a transposed product across ranks takes no scaling");
    const auto exchange = state_.plan->columns.on(exec);
    Finish<Scalar> of_local = finish;
    if (state_.ghost.nnz() > 0 || op != Op::none) of_local.dots = nullptr;  // y is not final then
    Index sums = 0;
    multiply_split(exec, state_.ghost_block(), *exchange, state_.scratch, op, finish.alpha, finish.d, x, y,
                   [&] { sums = local_->apply(exec, op, x, of_local, y); });
    return of_local.dots == finish.dots ? sums : UnfusedFinish<Scalar, Exec>::dots(exec, x, finish, y);
  }

  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& exec) const override {
    std::shared_ptr<const SplitMatrix<Scalar, Exec>> split;
    together(this->ranks().get(),
             [&] { split = std::make_shared<SplitMatrix<Scalar, Exec>>(split_of<Scalar>(exec, state_)); });
    return split;
  }

  /// A right-hand side that bears the imprint of a Dirichlet needs a matrix in which those rows are eliminated.
  void require_made_for(const Exec& exec, const Strided<const Scalar>& b) const override {
    for (const auto& known : *state_.conditions) {
      const auto fixed = known.lock();
      const auto& done = state_.eliminations;
      if (!fixed || std::any_of(done.begin(), done.end(), [&](const auto& e) { return e->fixed == fixed; })) continue;
      if (fixed->imprints.find(exec, fixed->view(), b, nullptr) != nullptr) require_eliminated(exec, *fixed);
    }
  }

  void require_eliminated(const Exec& exec, const FixedDofs<Exec>& fixed) const {
    const FixedDofsView d = fixed.view();
    const auto covered = filled<bool, Exec>(exec, "Nonzero::Dirichlet::covered", d.count);
    for (const auto& elimination : state_.eliminations) {
      const FixedDofsView other = elimination->fixed->view();
      for_each(
          "Nonzero::Dirichlet::covered", exec, d.count,
          NONZERO_LAMBDA(Index k) { covered(k) = covered(k) || other.is_fixed(d.dofs[k]); });
    }
    const Index bare = first_where(
        "Nonzero::Dirichlet::bare", exec, d.count, NONZERO_LAMBDA(Index k) { return d.holds_row(k) && !covered(k); });
    if (bare == d.count) return;
    fail("solve", "Dirichlet::apply has fixed row ", state_.plan->first_row + element(exec, fixed.dofs, bare),
         " of b, but that row of A is not eliminated; call D.update_values, then the Dirichlet's, and only then "
         "T.update_values(D)");
  }

 private:
  const DistributedState<Value, Exec>& state_;
  MapPointer<Scalar, Exec> local_;
};

}  // namespace nonzero::detail
