// Taking the rows and columns of fixed dofs out of a matrix. Eliminated entries hold -0, which no sum that starts from
// 0 gives, so a matrix shows whether it has been assembled anew.
#pragma once

#include <algorithm>
#include <memory>
#include <nonzero/assembly/detail/fixed_dofs.hpp>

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
          "Nonzero::Dirichlet::borrow", exec, d.rows, NONZERO_LAMBDA(Index i) {
            for (Index c = d.starts[i], f = o.starts[i]; c < d.starts[i + 1]; ++c) {
              while (f < o.starts[i + 1] && o.couplings[f].entry < d.couplings[c].entry) ++f;
              if (!is_eliminated(saved(c))) continue;
              if (o.is_fixed(i)) saved(c) = 0;
              if (f < o.starts[i + 1] && o.couplings[f].entry == d.couplings[c].entry) saved(c) = lent[f];
            }
          });
    }

    // A stray -0 is just a zero. With a whole row of them, somebody has taken the column.
    const auto gone = lost = filled<bool, Space>(exec, "Nonzero::Dirichlet::lost", d.count);
    any_lost = sum_of(
                   "Nonzero::Dirichlet::lost", exec, length(saved), NONZERO_LAMBDA(Index c) {
                     const Index k = d.couplings[c].position;
                     if (!is_eliminated(saved(c))) return 0;
                     bool whole_row = d.holds_row(k), beside = false;
                     if (whole_row && !gone(k)) {
                       K.visit_row(d.dofs[k], [&](Index j, Index entry) {
                         beside = beside || j != d.dofs[k];
                         whole_row = whole_row && (j == d.dofs[k] || is_eliminated(K[entry]));
                       });
                     }
                     if (whole_row && beside) gone(k) = true;
                     if (!gone(k)) saved(c) = 0;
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

  /// Whether K has a value that `apply` saw there and did not use. It answers so only once.
  template <class Matrix>
  bool was_applied_too_early(const Exec& exec, const Matrix& K) const {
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

  /// Whether every dof of `other` is one of these.
  bool covers(const Exec& exec, const FixedDofs<Space>& other) const {
    const FixedDofsView d = fixed->view(), o = other.view();
    return first_where(
               "Nonzero::Dirichlet::covers", exec, o.count,
               NONZERO_LAMBDA(Index k) { return !d.is_fixed(o.dofs[k]); }) == o.count;
  }

  std::shared_ptr<FixedDofs<Space>> fixed;
  Array<Scalar, Space> coupling = {}, diagonal = {};  // of `fixed`'s couplings, before elimination; and of its dofs
  Array<Scalar, Space> ignored = {};                  // for both: a newer value that `apply` saw in K, or NaN
  Array<bool, Space> lost = {};                       // for each dof: its column was eliminated, and nobody has it
  bool any_lost = false;
  int times_covered = 0;
};

/// The elimination of `fixed` that K has undergone, or a new one that is ready for `take_out`. It changes no value
/// of K, and leaves only those in `history` that still hold.
template <class Scalar, class Space, class Exec, class Matrix>
std::shared_ptr<Elimination<Scalar, Space>> find_elimination(
    const Exec& exec, const Matrix& K, const std::shared_ptr<FixedDofs<Space>>& fixed,
    std::vector<std::shared_ptr<Elimination<Scalar, Space>>>& history) {
  using Fate = typename Elimination<Scalar, Space>::Fate;
  for (std::size_t k = history.size(); k-- > 0;) {
    Index row = 0;
    const Fate fate = history[k]->fate_in(exec, K, &row);
    if (fate == Fate::altered && history[k]->fixed == fixed) {
      fail("Dirichlet::update_values", "row ", row,
           " of K has changed, but its fixed columns are still eliminated; assemble K anew first");
    }
    if (fate != Fate::holds) history.erase(history.begin() + k);
  }
  for (const auto& done : history) {
    if (done->fixed == fixed) return done;
  }
  const auto next = std::make_shared<Elimination<Scalar, Space>>(Elimination<Scalar, Space>{fixed});
  next->save(exec, K, history);
  return next;
}

/// Carries out what `find_elimination` gave, unless that has been done.
template <class Scalar, class Space, class Exec, class Matrix>
void eliminate(const Exec& exec, const Matrix& K, const std::shared_ptr<Elimination<Scalar, Space>>& next,
               std::vector<std::shared_ptr<Elimination<Scalar, Space>>>& history) {
  if (std::count(history.begin(), history.end(), next) > 0) return;
  // A program that makes a new Dirichlet at every step must not pile them up. One is kept for its imprints.
  for (const auto& done : history) done->times_covered += next->covers(exec, *done->fixed) ? 1 : 0;
  std::erase_if(history, [](const auto& done) { return done->times_covered > 1 && done.use_count() == 1; });
  history.push_back(next);
  next->take_out(exec, K);
  wait_for(exec);
}

}  // namespace nonzero::detail
