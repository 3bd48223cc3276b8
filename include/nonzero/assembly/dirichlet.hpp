// Prescribed values by symmetric elimination. For the fixed dofs d with values g, and the free ones f:
//
//   | K_ff  K_fd |  | u_f |   | b_f |        | K_ff  0 |  | u_f |   | b_f - K_fd g |
//   | K_df  K_dd |  | u_d | = | b_d |   ->   | 0     D |  | u_d | = | D g          |     D = diag(K_dd)
#pragma once

#include <nonzero/assembly/detail/history.hpp>
#include <nonzero/assembly/detail/lifting.hpp>
#include <nonzero/assembly/detail/registry.hpp>
#include <nonzero/core/detail/scratch.hpp>
#include <nonzero/formats/detail/pattern.hpp>

namespace nonzero {
namespace detail {

/// The eliminations of K's values. New values start a new history: they may be another matrix's, and the old conditions
/// may still serve a copy.
template <class Scalar, class Space, class Ordinal, class Offset>
auto history_of(const typename Space::execution_space& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K) {
  using Registry = HistoryRegistry<Scalar, Space>;
  if (K.nnz() == 0) return std::make_shared<typename Registry::History>();

  const auto is_overwritten = [&](const auto& done) {
    return done->fate_in(exec, NumberedEntries<Scalar, Ordinal, Offset>{K.view()}) ==
           Elimination<Scalar, Space>::Fate::overwritten;
  };
  auto history = Registry::find(Registry::key_of(K));
  if (!history || std::all_of(history->begin(), history->end(), is_overwritten))
    history = Registry::start(Registry::key_of(K));
  // The matrix keeps them after their Dirichlet has gone.
  *plans_of(K).hold(typename Space::execution_space(), 0, [&] { return history; }).plan = history;
  return history;
}

/// It expires with the last copy of K, after which its values may have been freed.
template <class Matrix>
std::weak_ptr<void> lifetime_of(const Matrix& K) {
  struct Token {};
  if (K.nnz() == 0) return {};
  return plans_of(K).hold(typename Matrix::execution_space(), 0, [] { return Token(); }).slot;
}

}  // namespace detail

/// Copies share one state. A matrix may have several, which may share dofs.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class Dirichlet {
  using Exec = typename Space::execution_space;
  using Matrix = CrsMatrix<Scalar, Space, Ordinal, Offset>;
  using Entries = detail::NumberedEntries<Scalar, Ordinal, Offset>;
  using Elimination = detail::Elimination<Scalar, Space>;

 public:
  Dirichlet() = default;

  /// Eliminates `dofs` from K in place. They may repeat. K may hold only the owned, first rows of its columns.
  template <detail::AnyView Dofs>
  Dirichlet(const typename Space::execution_space& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K,
            const Dofs& dofs)
      : state_(std::make_shared<State>()) {
    static_assert(detail::rank_of<Dofs> == 1 && detail::is_index<detail::value_t<Dofs>>,
                  "nonzero: dofs is a rank-1 View of integers");
    detail::require_reachable<Exec, Dofs>();
    if (K.rows() > K.cols())
      detail::fail("Dirichlet", "K is ", K.rows(), " x ", K.cols(), ", so some rows have no dof");
    const auto fixed = std::make_shared<detail::FixedDofs<Space>>();
    fixed->analyse(exec, Entries{K.view()},
                   detail::converted<detail::Index, Space>(exec, "Nonzero::Dirichlet::dofs", dofs));
    eliminate(exec, K, fixed, detail::history_of(exec, K));
  }
  template <detail::AnyView Dofs>
  Dirichlet(const CrsMatrix<Scalar, Space, Ordinal, Offset>& K, const Dofs& dofs) : Dirichlet(Exec(), K, dofs) {}

  /// Eliminates again, after all of K has been overwritten. It does nothing to a K that has not changed.
  void update_values(const Exec& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K) const {
    constexpr const char* function = "Dirichlet::update_values";
    const State& s = state(function);
    detail::require_pattern(exec, function, "K", detail::pattern_of(K), s.pattern);
    detail::refuse_early_apply(exec, Entries{K.view()}, *s.last);
    const auto history = detail::history_of(exec, K);
    if (history != s.history && std::count(history->begin(), history->end(), s.last) == 0) {
      // K may be a copy of the last matrix, eliminated already.
      if (history->empty() || s.last->fate_in(exec, Entries{K.view()}) == Elimination::Fate::holds)
        history->push_back(s.last);
    }
    eliminate(exec, K, s.last->fixed, history);
  }
  void update_values(const CrsMatrix<Scalar, Space, Ordinal, Offset>& K) const { update_values(Exec(), K); }

  /// Changes a right-hand side, once, so that the solution has `dof_values(k)` at `dofs(k)`. Both Views may
  /// have a column for each of several right-hand sides.
  template <detail::AnyView Vector, detail::AnyView Values>
  void apply(const Exec& exec, const Vector& f, const Values& dof_values) const {
    const State& s = state("Dirichlet::apply");
    const detail::Index dofs = detail::length(s.last->fixed->dofs);
    const auto liftings =
        detail::prepare_liftings(exec, *s.last, *s.history, dofs, f, dof_values, !s.lifetime.expired());
    const auto shifts = s.shifts.lease(exec, dofs);
    for (const auto& lifting : liftings) {
      lifting.fix_rows(exec, s.entries, shifts.data);
      lifting.shift_free_rows(exec, s.entries, shifts.data);
    }
  }
  template <detail::AnyView Vector, detail::AnyView Values>
  void apply(const Vector& f, const Values& dof_values) const {
    apply(Exec(), f, dof_values);
  }

 private:
  struct State {
    detail::CrsPattern<Space, Ordinal, Offset> pattern;
    Entries entries = {};  // of the matrix, to be read only during its `lifetime`
    std::weak_ptr<void> lifetime;
    std::shared_ptr<typename Elimination::History> history;
    std::shared_ptr<Elimination> last;
    detail::ScratchVector<detail::AnyScalar, Exec> shifts;
  };

  void eliminate(const Exec& exec, const Matrix& K, const std::shared_ptr<detail::FixedDofs<Space>>& fixed,
                 const std::shared_ptr<typename Elimination::History>& history) const {
    const auto next = detail::find_elimination(exec, Entries{K.view()}, fixed, *history);
    detail::eliminate(exec, Entries{K.view()}, next, *history);
    state_->lifetime = detail::lifetime_of(K);
    state_->pattern = detail::pattern_of(K);
    state_->entries = {K.view()};
    state_->history = history;
    state_->last = next;
  }

  const State& state(const char* function) const {
    if (!state_) detail::fail(function, "the object is default-constructed");
    return *state_;
  }

  std::shared_ptr<State> state_;
};

}  // namespace nonzero
