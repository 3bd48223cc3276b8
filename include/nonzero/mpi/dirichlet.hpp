// Dirichlet for a DistributedMatrix: the elimination of one process, on a rank's two blocks. The ghosts that their
// owners fix follow the rank's own dofs.
#pragma once

#include <nonzero/assembly/dirichlet.hpp>
#include <nonzero/mpi/distributed_matrix.hpp>

namespace nonzero {
namespace detail {

struct AcrossRanks {};

/// Sets `of_dofs[k]` for each ghost among the dofs, from its owner's.
template <class Exec, class T>
void share_with_ghosts(const Exec& exec, Exchange<Exec>& exchange, const FixedDofsView& d, Index owned_dofs, T* of_dofs,
                       T* of_columns) {
  for_each(
      "Nonzero::Dirichlet::spread", exec, d.rows,
      NONZERO_LAMBDA(Index i) { of_columns[i] = d.is_fixed(i) ? of_dofs[d.position[i]] : T(0); });
  exchange.begin_update(exec, Columns<const T>{of_columns, d.rows});
  exchange.end_update(exec, Columns<T>{of_columns + d.rows, exchange.ghosts()});
  for_each(
      "Nonzero::Dirichlet::collect", exec, d.count - owned_dofs,
      NONZERO_LAMBDA(Index k) { of_dofs[owned_dofs + k] = of_columns[d.dofs[owned_dofs + k]]; });
}

/// `own`, and then the ghosts that their owners list. `marks` has a zero for each column.
template <class Exec>
Array<Index, Exec> with_fixed_ghosts(const Exec& exec, const Ranks& ranks, Exchange<Exec>& exchange,
                                     const Array<Index, Exec>& own, const Array<int, Exec>& marks) {
  const Index ghosts = exchange.ghosts(), owned = length(marks) - ghosts, count = length(own);
  for_each(
      "Nonzero::Dirichlet::mark", exec, count, NONZERO_LAMBDA(Index k) { marks(own(k)) = 1; });
  exchange.begin_update(exec, Columns<const int>{marks.data(), owned});
  exchange.end_update(exec, Columns<int>{marks.data() + owned, ghosts});
  Array<Index, Exec> result;
  together(&ranks, [&] {
    const auto is_fixed = Listed<int>{marks.data() + owned, 1};
    result = allocate<Index, Exec>("Nonzero::Dirichlet::dofs",
                                   count + sum_of("Nonzero::Dirichlet::ghosts", exec, ghosts, is_fixed));
  });
  Index* const all = result.data();
  copy_vector(exec, Strided<const Index>{own.data(), count}, Strided<Index>{all, count});
  scan(
      "Nonzero::Dirichlet::ghosts", exec, owned, owned + ghosts, NONZERO_LAMBDA(Index j, Index & before, bool final) {
        if (final && marks(j) != 0) all[count + before] = j;
        before += marks(j);
      });
  return result;
}

}  // namespace detail

/// Dirichlet(D, dofs) gives this. Every call is collective, and fails on all ranks or on none.
template <class Scalar, class Space>
class Dirichlet<Scalar, Space, detail::AcrossRanks, detail::AcrossRanks> {
  using Exec = typename Space::execution_space;
  using Matrix = DistributedMatrix<Scalar, Space>;
  using Index = detail::Index;
  using Elimination = detail::Elimination<Scalar, Exec>;

 public:
  Dirichlet() = default;

  /// Each rank lists the fixed dofs that it owns, counted from its first row.
  template <detail::AnyView Dofs>
  Dirichlet(const Exec& exec, const Matrix& D, const Dofs& dofs) : matrix_(D), state_(std::make_shared<State>()) {
    static_assert(detail::rank_of<Dofs> == 1 && detail::is_index<detail::value_t<Dofs>>,
                  "nonzero: dofs is a rank-1 View of integers");
    detail::require_reachable<Exec, Dofs>();
    auto& matrix = *state_of(D, "Dirichlet");
    const detail::Ranks& ranks = matrix.plan->ranks();
    detail::Array<Index, Exec> own;
    detail::Array<int, Exec> marks;
    detail::together(&ranks, [&] {
      if (matrix.tuned) detail::fail("Dirichlet", "the matrix is tuned; fix the one that it takes its values from");
      if (D.rows() != D.cols())
        detail::fail("Dirichlet", "this rank has ", D.rows(), " rows, but ", D.cols(), " columns");
      own = detail::converted<Index, Exec>(exec, "Nonzero::Dirichlet::dofs", dofs);
      detail::check_indices(exec, "Dirichlet", "dofs", own, D.cols());
      marks = detail::filled<int, Exec>(exec, "Nonzero::Dirichlet::marks", matrix.numbered_entries().cols());
    });
    const auto all = detail::with_fixed_ghosts(exec, ranks, *matrix.plan->columns.on(exec), own, marks);
    const auto fixed = std::make_shared<detail::FixedDofs<Exec>>();
    detail::together(&ranks, [&] { fixed->analyse(exec, matrix.numbered_entries(), all); });
    state_->owned_dofs = detail::length(own);
    eliminate(exec, fixed, [] {});
    std::erase_if(*matrix.conditions, [](const auto& known) { return known.expired(); });
    matrix.conditions->push_back(fixed);
  }
  template <detail::AnyView Dofs>
  Dirichlet(const Matrix& D, const Dofs& dofs) : Dirichlet(Exec(), D, dofs) {}

  /// Eliminates again, after D's own `update_values`. Without that it does nothing.
  void update_values(const Exec& exec, const Matrix& D) const {
    constexpr const char* function = "Dirichlet::update_values";
    const auto& matrix = state_of(matrix_, function);
    eliminate(exec, state_->last->fixed, [&] {
      if (state_of(D, function) != matrix) detail::fail(function, "D is not the matrix that this was made for");
      detail::refuse_early_apply(exec, matrix->numbered_entries(), *state_->last);
    });
  }
  void update_values(const Matrix& D) const { update_values(Exec(), D); }

  /// As in one process, on the owned part of f.
  template <detail::AnyView Vector, detail::AnyView Values>
  void apply(const Exec& exec, const Vector& f, const Values& dof_values) const {
    const auto& matrix = *state_of(matrix_, "Dirichlet::apply");
    const Elimination& last = *state_->last;
    const detail::FixedDofsView fixed = last.fixed->view();
    const auto K = matrix.numbered_entries();
    const auto exchange = matrix.plan->columns.on(exec);
    const auto prepare = [&] {
      return detail::prepare_liftings(exec, last, matrix.eliminations, state_->owned_dofs, f, dof_values, true);
    };
    decltype(prepare()) liftings;
    detail::AnyScalar* shifts = nullptr;  // of the dofs, and then of all columns
    detail::together(&matrix.plan->ranks(), [&] {
      liftings = prepare();
      shifts = state_->shifts.lease(exec, fixed.count + K.cols()).data;
      detail::wait_for(exec);
      exchange->reserve(sizeof(detail::AnyScalar));
    });
    std::array range = {-static_cast<double>(liftings.size()), static_cast<double>(liftings.size())};
    matrix.plan->ranks().largest(range.data(), 2);
    if (-range[0] != range[1])
      detail::fail("Dirichlet::apply", "f has from ", -range[0], " to ", range[1], " columns on the ranks");
    for (const auto& lifting : liftings) {
      lifting.fix_rows(exec, K, shifts);
      detail::share_with_ghosts(exec, *exchange, fixed, state_->owned_dofs, shifts, shifts + fixed.count);
      lifting.shift_free_rows(exec, K, shifts);
    }
  }
  template <detail::AnyView Vector, detail::AnyView Values>
  void apply(const Vector& f, const Values& dof_values) const {
    apply(Exec(), f, dof_values);
  }

 private:
  struct State {
    Index owned_dofs = 0;
    std::shared_ptr<Elimination> last;
    detail::ScratchVector<detail::AnyScalar, Exec> shifts;
  };

  /// No rank changes a value before all have passed `check`.
  template <class Check>
  void eliminate(const Exec& exec, const std::shared_ptr<detail::FixedDofs<Exec>>& fixed, const Check& check) const {
    auto& matrix = *state_of(matrix_, "Dirichlet");
    std::shared_ptr<Elimination> next;
    detail::together(&matrix.plan->ranks(), [&] {
      check();
      next = detail::find_elimination(exec, matrix.numbered_entries(), fixed, matrix.eliminations);
    });
    detail::eliminate(exec, matrix.numbered_entries(), next, matrix.eliminations);
    state_->last = next;
  }

  Matrix matrix_;
  std::shared_ptr<State> state_;
};

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
using DistributedDirichlet = Dirichlet<Scalar, Space, detail::AcrossRanks, detail::AcrossRanks>;

template <class Scalar, class Space, class Dofs>
Dirichlet(const DistributedMatrix<Scalar, Space>&, const Dofs&)
    -> Dirichlet<Scalar, Space, detail::AcrossRanks, detail::AcrossRanks>;
template <class Exec, class Scalar, class Space, class Dofs>
Dirichlet(const Exec&, const DistributedMatrix<Scalar, Space>&, const Dofs&)
    -> Dirichlet<Scalar, Space, detail::AcrossRanks, detail::AcrossRanks>;

}  // namespace nonzero
