// Prescribed values by symmetric elimination. For the fixed dofs d with values g, and the free ones f:
//
//   | K_ff  K_fd |  | u_f |   | b_f |        | K_ff  0 |  | u_f |   | b_f - K_fd g |
//   | K_df  K_dd |  | u_d | = | b_d |   ->   | 0     D |  | u_d | = | D g          |     D = diag(K_dd)
#pragma once

#include <nonzero/formats/detail/pattern.hpp>
#include <nonzero/formats/detail/segments.hpp>

namespace nonzero {
namespace detail {

template <class Scalar, class Space, class Ordinal, class Offset>
struct Elimination {
  using Exec = typename Space::execution_space;
  using Matrix = CrsMatrix<Scalar, Space, Ordinal, Offset>;

  CrsPattern<Space, Ordinal, Offset> pattern;
  Array<Index, Space> dofs;
  Array<Index, Space> position;  // of each column in `dofs`, the first if it repeats; or beyond them
  bool repeats = false;
  Groups<Offset, Space> coupled;  // each free row's entries in fixed columns
  Array<Scalar, Space> coupling;  // their values before elimination
  Array<Scalar, Space> diagonal;  // of each of `dofs`

  template <class Dofs>
  void analyse(const Exec& exec, const CrsPattern<Space, Ordinal, Offset>& of_K, const Dofs& given) {
    static_assert(rank_of<Dofs> == 1 && is_index<value_t<Dofs>>, "nonzero: dofs is a rank-1 View of integers");
    require_reachable<Exec, Dofs>();
    if (of_K.rows > of_K.cols) fail("Dirichlet", "K is ", of_K.rows, " x ", of_K.cols, ", so some rows have no dof");
    pattern = of_K;
    dofs = converted<Index, Space>(exec, "Nonzero::Dirichlet::dofs", given);
    analyse(exec);
  }

  void analyse(const Exec& exec) {
    const Index count = length(dofs), rows = pattern.rows, cols = pattern.cols;
    check_indices(exec, "Dirichlet", "dofs", dofs, cols);
    position = filled<Index, Space>(exec, "Nonzero::Dirichlet::position", cols, count);
    const Index* const dof = dofs.data();
    Index* const at = position.data();
    const Offset* const offsets = pattern.offsets.data();
    const Ordinal* const columns = pattern.columns.data();
    for_each(
        "Nonzero::Dirichlet::mark", exec, count, NONZERO_LAMBDA(Index k) { Kokkos::atomic_fetch_min(at + dof[k], k); });
    repeats =
        first_where(
            "Nonzero::Dirichlet::repeats", exec, count, NONZERO_LAMBDA(Index k) { return at[dof[k]] != k; }) < count;
    const Index bare = first_where(
        "Nonzero::Dirichlet::diagonal", exec, count, NONZERO_LAMBDA(Index k) {
          if (dof[k] >= rows) return false;
          for (Offset e = offsets[dof[k]]; e < offsets[dof[k] + 1]; ++e) {
            if (Index(columns[e]) == dof[k]) return false;
          }
          return true;
        });
    if (bare < count)
      fail("Dirichlet", "row ", element(exec, dofs, bare), " of K has no diagonal entry to hold its condition");

    coupled = group_by<Offset, Space>(
        exec, pattern.entries(), rows, NONZERO_LAMBDA(Index e) {
          const Index row = at[columns[e]] < count ? segment_of(offsets, rows, e) : -1;
          return row >= 0 && at[row] == count ? row : Index(-1);
        });
    coupling = filled<Scalar, Space>(exec, "Nonzero::Dirichlet::coupling", length(coupled.items));
    diagonal = filled<Scalar, Space>(exec, "Nonzero::Dirichlet::diagonal", count);
  }

  /// Whether K is still the result of the last elimination, and so lacks the K_fd that is stored here.
  /// Eliminated entries hold -0, which no sum that starts from 0 gives.
  bool is_eliminated(const Exec& exec, const Matrix& K) const {
    const auto a = K.view();
    const Index count = length(dofs), couplings = length(coupling);
    const Index *const dof = dofs.data(), *const at = position.data();
    const Offset* const entries = coupled.items.data();
    const Scalar *const saved = coupling.data(), *const scale = diagonal.data();
    const auto assembled = NONZERO_LAMBDA(Index k) { return !is_minus_zero(real_part(a.values[entries[k]])); };
    const auto lost = NONZERO_LAMBDA(Index k) { return saved[k] != Scalar(0); };
    if (first_where("Nonzero::Dirichlet::assembled", exec, couplings, assembled) < couplings) return false;
    if (first_where("Nonzero::Dirichlet::lost", exec, couplings, lost) == couplings) return false;
    const Index changed = first_where(
        "Nonzero::Dirichlet::changed", exec, count, NONZERO_LAMBDA(Index k) {
          if (at[dof[k]] != k || dof[k] >= Index(a.rows)) return false;
          Scalar sum = 0;
          a.visit_row(dof[k], [&](Index, const Scalar& value) { sum += value; });
          return sum != scale[k];
        });
    if (changed < count) {
      fail("Dirichlet::update_values", "row ", element(exec, dofs, changed),
           " of K has changed, but its fixed columns are still eliminated; assemble K anew first");
    }
    return true;
  }

  void eliminate(const Exec& exec, const Matrix& K) const {
    const auto a = K.view();
    const Index *const dof = dofs.data(), *const at = position.data();
    const Offset* const entries = coupled.items.data();
    Scalar *const saved = coupling.data(), *const scale = diagonal.data();
    for_each(
        "Nonzero::Dirichlet::rows", exec, length(dofs), NONZERO_LAMBDA(Index k) {
          const Index row = dof[k];
          if (at[row] != k || row >= Index(a.rows)) return;
          Scalar sum = 0, largest = 0, *own = nullptr;
          a.visit_row(row, [&](Index j, Scalar& value) {
            if (j == row) own = &value;
            if (j == row) sum += value;
            if (magnitude(value) > magnitude(largest)) largest = magnitude(value);
            value = make_scalar<Scalar>(-0.0, 0);
          });
          // A zero diagonal, as for a pressure, takes the scale of its row.
          scale[k] = sum != Scalar(0) ? sum : largest != Scalar(0) ? largest : Scalar(1);
          *own = scale[k];
        });
    for_each(
        "Nonzero::Dirichlet::columns", exec, length(coupling), NONZERO_LAMBDA(Index k) {
          saved[k] = a.values[entries[k]];
          a.values[entries[k]] = make_scalar<Scalar>(-0.0, 0);
        });
  }

  template <class Values>
  void refuse_conflicts(const Exec& exec, const Values& g) const {
    const Index *const dof = dofs.data(), *const at = position.data();
    const Index bad = first_where(
        "Nonzero::Dirichlet::conflicts", exec, length(dofs),
        NONZERO_LAMBDA(Index k) { return at[dof[k]] != k && g(at[dof[k]]) != g(k); });
    if (bad < length(dofs)) {
      fail("Dirichlet::apply", "dof ", element(exec, dofs, bad), " is listed twice, and dof_values(", bad,
           ") differs from its first value");
    }
  }

  /// The arguments of `apply`.
  template <class Vector, class Values>
  void check(const Exec& exec, const Vector& f, const Values& dof_values) const {
    constexpr const char* function = "Dirichlet::apply";
    static_assert(rank_of<Vector> == rank_of<Values> && (rank_of<Vector> == 1 || rank_of<Vector> == 2),
                  "nonzero: f and dof_values must both have rank 1, or both rank 2");
    require_reachable<Exec, Vector, Values>();
    const Footprint to = footprint(f), from = footprint(dof_values);
    require_length(function, "f", length(f), pattern.rows, "one for each row");
    require_length(function, "dof_values", length(dof_values), length(dofs), "one for each dof");
    if (to.columns != from.columns) fail(function, "f has ", to.columns, " columns, but dof_values has ", from.columns);
    if (overlap(to, from)) fail(function, "f and dof_values overlap in memory");
    for (std::size_t k = 0; k < to.columns && repeats; ++k) refuse_conflicts(exec, column_of(dof_values, k));
  }

  template <class Vector, class Values>
  void lift(const Exec& exec, const Vector& f, const Values& g) const {
    using Sum = widest_t<Scalar, value_t<Vector>, value_t<Values>>;
    const Index count = length(dofs);
    const Index* const at = position.data();
    const Offset *const starts = coupled.offsets.data(), *const entries = coupled.items.data();
    const Ordinal* const columns = pattern.columns.data();
    const Scalar *const saved = coupling.data(), *const scale = diagonal.data();
    for_each(
        "Nonzero::Dirichlet::apply", exec, pattern.rows, NONZERO_LAMBDA(Index i) {
          Sum sum = at[i] < count ? widen<Sum>(scale[at[i]]) * Sum(g(at[i])) : Sum(f(i));
          for (Offset k = starts[i]; k < starts[i + 1]; ++k)
            sum -= widen<Sum>(saved[k]) * Sum(g(at[columns[entries[k]]]));
          f(i) = value_t<Vector>(sum);
        });
  }
};

}  // namespace detail

/// Copies share one state.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class Dirichlet {
  using Exec = typename Space::execution_space;
  using State = detail::Elimination<Scalar, Space, Ordinal, Offset>;

 public:
  Dirichlet() = default;

  /// Eliminates `dofs` from K in place. They may repeat. K may hold only the owned, first rows of its columns.
  template <detail::AnyView Dofs>
  Dirichlet(const typename Space::execution_space& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K,
            const Dofs& dofs)
      : state_(std::make_shared<State>()) {
    state_->analyse(exec, detail::pattern_of(K), dofs);
    state_->eliminate(exec, K);
    exec.fence();
  }
  template <detail::AnyView Dofs>
  Dirichlet(const CrsMatrix<Scalar, Space, Ordinal, Offset>& K, const Dofs& dofs) : Dirichlet(Exec(), K, dofs) {}

  /// Eliminates again, after all of K has been overwritten. It does nothing to a K that has not changed.
  void update_values(const Exec& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K) const {
    constexpr const char* function = "Dirichlet::update_values";
    detail::require_pattern(exec, function, "K", detail::pattern_of(K), state(function).pattern);
    if (!state_->is_eliminated(exec, K)) state_->eliminate(exec, K);
  }
  void update_values(const CrsMatrix<Scalar, Space, Ordinal, Offset>& K) const { update_values(Exec(), K); }

  /// Changes a right-hand side, once, so that the solution has `dof_values(k)` at `dofs(k)`. Both Views may
  /// have a column for each of several right-hand sides.
  template <detail::AnyView Vector, detail::AnyView Values>
  void apply(const Exec& exec, const Vector& f, const Values& dof_values) const {
    const State& s = state("Dirichlet::apply");
    s.check(exec, f, dof_values);
    for (std::size_t k = 0; k < detail::footprint(f).columns; ++k)
      s.lift(exec, detail::column_of(f, k), detail::column_of(dof_values, k));
  }
  template <detail::AnyView Vector, detail::AnyView Values>
  void apply(const Vector& f, const Values& dof_values) const {
    apply(Exec(), f, dof_values);
  }

 private:
  const State& state(const char* function) const {
    if (!state_) detail::fail(function, "the object is default-constructed");
    return *state_;
  }

  std::shared_ptr<State> state_;
};

}  // namespace nonzero
