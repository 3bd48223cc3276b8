// Moving the eliminated columns, times the prescribed values, to a right-hand side.
#pragma once

#include <algorithm>
#include <nonzero/assembly/detail/elimination.hpp>
#include <nonzero/core/detail/columns.hpp>

namespace nonzero::detail {

/// The steps of Dirichlet::apply for one vector f and its values g. Other conditions on the matrix may have been
/// applied to f before: their rows then stay, and a column that both have is moved only once.
template <class Scalar, class Space, class F, class G>
struct Lifting {
  using Exec = typename Space::execution_space;
  using Sum = widest_t<Scalar, F, G>;

  const Elimination<Scalar, Space>& own;
  Strided<F> f;
  Strided<G> g;                      // across ranks, only for the dofs that this rank owns
  bool reads_matrix;                 // to note the newer values in K, which it does not use
  bool has_company;                  // K has other conditions
  Array<Imprint, Space> known = {};  // for each column; empty if no other conditions have been applied

  /// Looks for the others' imprints, and refuses what cannot be done. It changes nothing.
  void prepare(const Exec& exec, const typename Elimination<Scalar, Space>::History& history) {
    std::vector<const Elimination<Scalar, Space>*> others;
    for (const auto& other : history) {
      if (other->fixed != own.fixed && other->fixed->imprints.time() > 0) others.push_back(other.get());
    }
    std::sort(others.begin(), others.end(),
              [](auto* a, auto* b) { return a->fixed->imprints.time() > b->fixed->imprints.time(); });
    if (!others.empty()) known = filled<Imprint, Space>(exec, "Nonzero::Dirichlet::known", length(own.fixed->position));
    for (const auto* other : others) learn_from(exec, *other);
    if (own.fixed->repeats) refuse_conflicts(exec);
    if (own.any_lost) refuse_lost_columns(exec);
  }

  void learn_from(const Exec& exec, const Elimination<Scalar, Space>& other) {
    const FixedDofsView o = other.fixed->view();
    const Imprints<Space>& imprints = other.fixed->imprints;
    if (imprints.is_merged()) {
      for (const Imprint* record : imprints.records_for(f.data)) learn_record(exec, o, record);
    } else if (const Imprint* const found = imprints.find(exec, o, f, known.data())) {
      learn_record(exec, o, found);
      return;
    }
    if (imprints.has_forgotten()) learn_forgotten(exec, other, imprints.has_digest(digest_of(exec, o, f)));
  }

  /// Takes each imprint that f bears.
  void learn_record(const Exec& exec, const FixedDofsView& o, const Imprint* record) {
    const Strided<F> rows = f;
    Imprint* const by_column = known.data();
    for_each(
        "Nonzero::Dirichlet::learn", exec, o.count, NONZERO_LAMBDA(Index k) {
          const Index dof = o.dofs[k];
          if (o.position[dof] != k || by_column[dof].first != 0 || record[k].first == 0) return;
          if (!o.holds_row(k) || record[k].is_in(rows[dof])) by_column[dof] = record[k];
        });
  }

  /// `other` has no record of f. If it is `certain` to have been applied, the rows themselves tell with which values.
  void learn_forgotten(const Exec& exec, const Elimination<Scalar, Space>& other, bool certain) {
    const FixedDofsView o = other.fixed->view();
    const Strided<F> rows = f;
    const Scalar* const scale = other.diagonal.data();
    const Index serial = other.fixed->serial;
    Imprint* const by_column = known.data();
    for_each(
        "Nonzero::Dirichlet::forgotten", exec, o.count, NONZERO_LAMBDA(Index k) {
          const Index dof = o.dofs[k];
          if (o.position[dof] != k || by_column[dof].first != 0) return;
          if (certain && o.holds_row(k)) {
            by_column[dof] = {AnyScalar(rows[dof]), AnyScalar(Sum(rows[dof]) / Sum(scale[k])), serial};
          } else {
            by_column[dof].perhaps = true;
          }
        });
  }

  void refuse_conflicts(const Exec& exec) const {
    const FixedDofsView d = own.fixed->view();
    const Strided<G> given = g;
    const Index bad = first_where(
        "Nonzero::Dirichlet::conflicts", exec, g.length,
        NONZERO_LAMBDA(Index k) { return d.position[d.dofs[k]] != k && given[d.position[d.dofs[k]]] != given[k]; });
    if (bad < g.length) {
      fail("Dirichlet::apply", "dof ", element(exec, own.fixed->dofs, bad), " is listed twice, and dof_values(", bad,
           ") differs from its first value");
    }
  }

  /// A lost column is no loss if its value is 0, or if whoever has it has been applied to f.
  void refuse_lost_columns(const Exec& exec) const {
    const FixedDofsView d = own.fixed->view();
    const Strided<F> rows = f;
    const Strided<G> given = g;
    const bool* const lost = own.lost.data();
    const Scalar* const scale = own.diagonal.data();
    const Index bad = first_where(
        "Nonzero::Dirichlet::lost", exec, g.length, NONZERO_LAMBDA(Index k) {
          return lost[k] && Sum(given[k]) != Sum(0) && rows[d.dofs[k]] != F(widen<Sum>(scale[k]) * Sum(given[k]));
        });
    if (bad < g.length) {
      fail("Dirichlet::apply", "dof_values(", bad, ") is not 0, but column ", element(exec, own.fixed->dofs, bad),
           " of K had been eliminated before, and its values are gone; assemble K anew, or use the earlier Dirichlet");
    }
  }

  /// Writes the fixed rows. `shifts` gets, for each dof, the multiple of its column that f still lacks.
  template <class Matrix>
  void fix_rows(const Exec& exec, const Matrix& K, AnyScalar* shifts) const {
    const FixedDofsView d = own.fixed->view();
    const Strided<F> rows = f;
    const Strided<G> given = g;
    const Scalar* const scale = own.diagonal.data();
    Scalar* const ignored = own.ignored.data() + length(own.coupling);
    const Imprint* const by_column = known.data();
    Imprint* const record = own.fixed->imprints.take(f.data);
    const Index self = own.fixed->serial;
    const bool reads = reads_matrix;

    for_each(
        "Nonzero::Dirichlet::fix", exec, g.length, NONZERO_LAMBDA(Index k) {
          const Index dof = d.dofs[k];
          const F exact = F(widen<Sum>(scale[k]) * Sum(given[k])), value = exact == F(0) ? eliminated<F>() : exact;
          Imprint now{AnyScalar(value), AnyScalar(given[k]), self};
          shifts[k] = now.given;
          // An imprint that goes back to these conditions is left from an earlier step, in a row that nobody cleared.
          if (by_column != nullptr && by_column[dof].first != 0 && by_column[dof].first != self) {
            shifts[k] -= by_column[dof].given;
            now.first = by_column[dof].first;
          } else if (by_column != nullptr && by_column[dof].perhaps && d.holds_row(k) && now.is_in(rows[dof])) {
            shifts[k] = 0;
          }
          record[k] = now;
          if (!d.holds_row(k)) return;
          rows[dof] = value;
          if (!reads || exact == F(0)) return;
          const Scalar present = diagonal_entry<Scalar>(K, dof);
          if (present != Scalar(0) && differ(present, scale[k], scale[k])) ignored[k] = present;
        });
    if (has_company) own.fixed->imprints.keep_digest(digest_of(exec, d, f));
  }

  template <class Matrix>
  void shift_free_rows(const Exec& exec, const Matrix& K, const AnyScalar* shifts) const {
    const FixedDofsView d = own.fixed->view();
    const Strided<F> rows = f;
    const Scalar *const saved = own.coupling.data(), *const scale = own.diagonal.data();
    const bool reads = reads_matrix;
    Scalar* const ignored = own.ignored.data();
    const Imprint* const by_column = known.data();
    for_each(
        "Nonzero::Dirichlet::apply", exec, d.rows, NONZERO_LAMBDA(Index i) {
          if (d.starts[i] == d.starts[i + 1] || (by_column != nullptr && by_column[i].first != 0)) return;
          Sum sum = Sum(rows[i]);
          for (Index c = d.starts[i]; c < d.starts[i + 1]; ++c) {
            const Index k = d.couplings[c].position;
            const Sum shift = from_any<Sum>(shifts[k]);
            sum -= widen<Sum>(saved[c]) * shift;
            if (!reads || shift == Sum(0)) continue;
            const Scalar present = K[d.couplings[c].entry];
            if (is_eliminated(present)) continue;
            if (differ(present, saved[c], d.holds_row(k) ? scale[k] : diagonal_entry<Scalar>(K, i)))
              ignored[c] = present;
          }
          rows[i] = F(sum);
        });
    if (known.size() > 0) wait_for(exec);
  }

  /// By more than assembling in another order explains. An entry's terms may cancel; `diagonal` tells their size.
  KOKKOS_FUNCTION static bool differ(const Scalar& a, const Scalar& b, const Scalar& diagonal) {
    return magnitude(a - b) > 256 * epsilon<Scalar> * larger(magnitude(b), magnitude(diagonal));
  }
};

/// Checks the arguments of Dirichlet::apply, and prepares a Lifting for each of their columns.
template <class Scalar, class Space, class Exec, class Vector, class Values>
auto prepare_liftings(const Exec& exec, const Elimination<Scalar, Space>& own,
                      const typename Elimination<Scalar, Space>::History& history, Index dofs, const Vector& f,
                      const Values& dof_values, bool reads_matrix) {
  constexpr const char* function = "Dirichlet::apply";
  static_assert(rank_of<Vector> == rank_of<Values> && (rank_of<Vector> == 1 || rank_of<Vector> == 2),
                "nonzero: f and dof_values must both have rank 1, or both rank 2");
  require_reachable<Exec, Vector, Values>();
  const auto to = as_columns(f);
  const auto from = as_columns(dof_values).as_const();
  require_length(function, "f", to.rows, own.fixed->rows, "one for each row");
  require_length(function, "dof_values", from.rows, dofs, "one for each dof");
  if (to.count != from.count) fail(function, "f has ", to.count, " columns, but dof_values has ", from.count);
  if (overlap(footprint(f), footprint(dof_values))) fail(function, "f and dof_values overlap in memory");
  own.fixed->imprints.reserve(exec, length(own.fixed->dofs), to.count);
  own.forget_ignored_if_solved(exec);
  const bool has_company =
      std::any_of(history.begin(), history.end(), [&](const auto& other) { return other->fixed != own.fixed; });
  std::vector<Lifting<Scalar, Space, value_t<Vector>, const value_t<Values>>> liftings;
  for (Index k = 0; k < to.count; ++k) {
    liftings.push_back({own, to.column(k), from.column(k), reads_matrix, has_company});
    liftings.back().prepare(exec, history);
  }
  return liftings;
}

/// `apply` cannot know whether the new values in K or a copy of the old ones will be solved with. This call tells.
template <class Exec, class Matrix, class Elimination>
void refuse_early_apply(const Exec& exec, const Matrix& K, const Elimination& last) {
  if (!last.was_applied_too_early(exec, K)) return;
  fail("Dirichlet::update_values", "apply was called after K got these values, and used the old ones; call ",
       "update_values first, then make the right-hand side anew and apply");
}

}  // namespace nonzero::detail
