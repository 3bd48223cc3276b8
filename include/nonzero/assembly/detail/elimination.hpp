// Taking the rows and columns of fixed dofs out of a matrix. Eliminated entries hold -0, which no sum that starts from
// 0 gives, so a matrix shows whether it has been assembled anew.
#pragma once

#include <memory>
#include <nonzero/assembly/detail/fixed_dofs.hpp>
#include <nonzero/core/detail/solve_count.hpp>
#include <utility>

namespace nonzero::detail {

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_eliminated(const Scalar& value) {
  return is_minus_zero(real_part(value)) && imaginary_part(value) == 0;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar eliminated() {
  return make_scalar<Scalar>(-0.0, 0);
}

template <class Scalar, class Matrix>
KOKKOS_FUNCTION Scalar diagonal_entry(const Matrix& K, Index row) {
  Scalar sum = 0;
  K.visit_row(row, [&](Index j, Index entry) { sum += j == row ? K[entry] : Scalar(0); });
  return sum;
}

/// Whether a row is as an elimination leaves it.
template <class Scalar, class Matrix>
KOKKOS_FUNCTION bool looks_eliminated(const Matrix& K, Index row) {
  bool beside = false, all = true;
  K.visit_row(row, [&](Index j, Index entry) {
    beside = beside || j != row;
    all = all && (j == row || is_eliminated(K[entry]));
  });
  return beside && all && diagonal_entry<Scalar>(K, row) != Scalar(0);
}

/// What one Dirichlet took from one state of a matrix's values.
template <class Scalar, class Space>
struct Elimination {
  using Exec = typename Space::execution_space;
  /// Those that a matrix's values have undergone since they were assembled.
  using History = std::vector<std::shared_ptr<Elimination>>;

  enum class Fate { holds, overwritten, altered };

  /// `altered`: the columns are still eliminated, but the row `*row` has changed, as by scaling K.
  template <class Matrix>
  Fate fate_in(const Exec& exec, const Matrix& K, Index* row = nullptr) const {
    const FixedDofsView d = fixed->view();
    const Index couplings = length(coupling);
    const Scalar *const saved = coupling.data(), *const scale = diagonal.data();
    const auto assembled = NONZERO_LAMBDA(Index c) { return !is_eliminated(K[d.couplings[c].entry]); };
    if (first_where("Nonzero::Dirichlet::assembled", exec, couplings, assembled) < couplings) return Fate::overwritten;
    const Index changed = first_where(
        "Nonzero::Dirichlet::changed", exec, d.count, NONZERO_LAMBDA(Index k) {
          if (!d.holds_row(k)) return false;
          bool coupled = false;
          K.visit_row(d.dofs[k],
                      [&](Index j, Index entry) { coupled = coupled || (j != d.dofs[k] && K[entry] != Scalar(0)); });
          return coupled || diagonal_entry<Scalar>(K, d.dofs[k]) != scale[k];
        });
    if (changed == d.count) return Fate::holds;
    if (row != nullptr) *row = element(exec, fixed->dofs, changed);
    const auto matters = NONZERO_LAMBDA(Index c) { return saved[c] != Scalar(0); };
    return first_where("Nonzero::Dirichlet::matters", exec, couplings, matters) < couplings ? Fate::altered
                                                                                            : Fate::overwritten;
  }

  /// Saves K's values, without changing K yet. What others have eliminated comes from `earlier`.
  template <class Matrix>
  void save(const Exec& exec, const Matrix& K, const History& earlier) {
    const FixedDofsView d = fixed->view();
    const auto saved = coupling = allocate<Scalar, Space>("Nonzero::Dirichlet::coupling", length(fixed->couplings));
    diagonal = filled<Scalar, Space>(exec, "Nonzero::Dirichlet::diagonal", d.count);
    ignored = filled<Scalar, Space>(exec, "Nonzero::Dirichlet::ignored", length(saved) + d.count,
                                    make_scalar<Scalar>(NAN, 0));
    for_each(
        "Nonzero::Dirichlet::save", exec, length(saved),
        NONZERO_LAMBDA(Index c) { saved(c) = K[d.couplings[c].entry]; });
    for (const auto& other : earlier) {
      const FixedDofsView o = other->fixed->view();
      const Scalar* const lent = other->coupling.data();
      for_each(
          "Nonzero::Dirichlet::borrow", exec, length(saved), NONZERO_LAMBDA(Index c) {
            if (!is_eliminated(saved(c))) return;
            const Index i = bisect(0, d.rows, [&](Index row) { return d.starts[row + 1] > c; });
            const Index entry = d.couplings[c].entry, end = o.starts[i + 1];
            const Index f = bisect(o.starts[i], end, [&](Index at) { return o.couplings[at].entry >= entry; });
            if (o.is_fixed(i)) saved(c) = 0;
            if (f < end && o.couplings[f].entry == entry) saved(c) = lent[f];
          });
    }
    find_lost(exec, K, earlier);
  }

  /// A stray -0 is just a zero. With a whole row of them, somebody has taken the column. It is lost if a free row
  /// lacks it: one here, or that of a ghost.
  template <class Matrix>
  void find_lost(const Exec& exec, const Matrix& K, const History& earlier) {
    const FixedDofsView d = fixed->view();
    const auto taken = allocate<bool, Space>("Nonzero::Dirichlet::taken", d.count);
    const auto ghost = filled<Index, Space>(exec, "Nonzero::Dirichlet::ghost", d.count, -1);  // one that lacks it
    for_each(
        "Nonzero::Dirichlet::taken", exec, d.count, NONZERO_LAMBDA(Index k) {
          taken(k) = d.holds_row(k) && looks_eliminated<Scalar>(K, d.dofs[k]);
          if (!taken(k)) return;
          K.visit_row(d.dofs[k], [&](Index j, Index) {
            if (j >= d.rows && !d.is_fixed(j)) ghost(k) = j;
          });
        });
    for (const auto& other : earlier) {
      const FixedDofsView o = other->fixed->view();
      const bool* const also_lost = other->lost.data();
      for_each(
          "Nonzero::Dirichlet::ghost", exec, d.count, NONZERO_LAMBDA(Index k) {
            const bool lent = o.is_fixed(d.dofs[k]) && !also_lost[o.position[d.dofs[k]]];
            if (ghost(k) >= 0 && (lent || o.is_fixed(ghost(k)))) ghost(k) = -1;
          });
    }
    const auto gone = lost = filled<bool, Space>(exec, "Nonzero::Dirichlet::lost", d.count);
    Scalar* const saved = coupling.data();
    for_each(
        "Nonzero::Dirichlet::lost", exec, length(coupling), NONZERO_LAMBDA(Index c) {
          if (!is_eliminated(saved[c])) return;
          if (taken(d.couplings[c].position)) {
            gone(d.couplings[c].position) = true;
          } else {
            saved[c] = 0;
          }
        });
    any_lost = sum_of(
                   "Nonzero::Dirichlet::any_lost", exec, d.count, NONZERO_LAMBDA(Index k) {
                     if (ghost(k) >= 0) gone(k) = true;
                     return gone(k) ? 1 : 0;
                   }) > 0;
  }

  /// It may be repeated on values that have lost the sign of their zeros.
  template <class Matrix>
  void take_out(const Exec& exec, const Matrix& K) const {
    const FixedDofsView d = fixed->view();
    Scalar* const scale = diagonal.data();
    for_each(
        "Nonzero::Dirichlet::rows", exec, d.count, NONZERO_LAMBDA(Index k) {
          if (!d.holds_row(k)) return;
          const Scalar sum = diagonal_entry<Scalar>(K, d.dofs[k]);
          Scalar largest = 0;
          Index own = 0;
          K.visit_row(d.dofs[k], [&](Index j, Index entry) {
            if (j == d.dofs[k]) own = entry;
            if (magnitude(K[entry]) > magnitude(largest)) largest = magnitude(K[entry]);
            K[entry] = eliminated<Scalar>();
          });
          // A zero diagonal, as for a pressure, takes the scale of its row.
          K[own] = scale[k] = sum != Scalar(0) ? sum : largest != Scalar(0) ? largest : Scalar(1);
        });
    for_each(
        "Nonzero::Dirichlet::columns", exec, length(coupling),
        NONZERO_LAMBDA(Index c) { K[d.couplings[c].entry] = eliminated<Scalar>(); });
  }

  /// A solve since the last `apply` has used its right-hand side, with whatever values the caller meant.
  void forget_ignored_if_solved(const Exec& exec) const {
    const Index now = solves_begun;
    if (std::exchange(solves_seen, now) != now)
      fill(exec, ignored.data(), length(ignored), make_scalar<Scalar>(NAN, 0));
  }

  /// Whether K has a value that `apply` saw there and did not use. It answers so only once.
  template <class Matrix>
  bool was_applied_too_early(const Exec& exec, const Matrix& K) const {
    forget_ignored_if_solved(exec);
    const FixedDofsView d = fixed->view();
    const Index couplings = length(coupling);
    Scalar* const seen = ignored.data();
    return sum_of(
               "Nonzero::Dirichlet::too_early", exec, length(ignored), NONZERO_LAMBDA(Index c) {
                 const Scalar then = seen[c];
                 if (!is_finite(then)) return 0;
                 seen[c] = make_scalar<Scalar>(NAN, 0);
                 return then == (c < couplings ? K[d.couplings[c].entry]
                                               : diagonal_entry<Scalar>(K, d.dofs[c - couplings]))
                            ? 1
                            : 0;
               }) > 0;
  }

  std::shared_ptr<FixedDofs<Space>> fixed;
  Array<Scalar, Space> coupling = {}, diagonal = {};  // of `fixed`'s couplings, before elimination; and of its dofs
  Array<Scalar, Space> ignored = {};                  // for both: a newer value that `apply` saw in K, or NaN
  Array<bool, Space> lost = {};                       // for each dof: its column was eliminated, and nobody has it
  bool any_lost = false;
  mutable Index solves_seen = 0;  // `solves_begun` when `ignored` was last written
};

}  // namespace nonzero::detail
