// ILU(0) in one sorted pattern: L below the diagonal, with ones on it left out, and U from the diagonal on. Kokkos
// Kernels is not used. Its spiluk takes a table of (rows) x (rows that do not depend on each other) integers, 30 GB for
// a grid of 100^3, and its triangular solves take quadratic time to analyse a narrow band.
#pragma once

#include "core/scatter.hpp"
#include "graph/independent_sets.hpp"
#include "graph/structure.hpp"

namespace nonzero::detail {

template <class Exec>
struct IluPattern {
  void analyse(const Exec& exec, const Pattern<Exec>& pattern) {
    merged = Structure<Exec>::merged_with_diagonal(exec, Structure<Exec>::graph_of(exec, "Ilu", pattern));
    const GraphView g = graph();
    const auto own = diagonal = allocate<int, Exec>("Nonzero::Ilu::diagonal", g.rows);
    for_each(
        "Nonzero::Ilu::diagonal", exec, g.rows, NONZERO_LAMBDA(Index i) { own(i) = g.find(i, i); });

    const std::vector<int> offsets = downloaded(exec, merged.offsets), columns = downloaded(exec, merged.columns);
    for (const bool of_L : {true, false}) {
      std::vector<int> level(g.rows);
      for (int k = 0; k < g.rows; ++k) {
        const int i = of_L ? k : g.rows - 1 - k;
        for (int e = offsets[i]; e < offsets[i + 1]; ++e) {
          if (of_L ? columns[e] < i : columns[e] > i) level[i] = std::max(level[i], level[columns[e]] + 1);
        }
      }
      (of_L ? lower : upper) = IndependentSets<Exec>::of(exec, uploaded(exec, "Nonzero::Ilu::levels", level));
    }
  }

  GraphView graph() const {
    return {static_cast<int>(merged.rows), static_cast<int>(merged.cols), merged.offsets.data(), merged.columns.data()};
  }

  /// Replaces A's values with the factors of A with its diagonal times `1 + shift`.
  template <class Scalar>
  void factor(const Exec& exec, Scalar* a, real_t<Scalar> shift) const {
    const GraphView g = graph();
    const int* const own = diagonal.data();
    lower.sweep(
        "Nonzero::Ilu::factor", exec, NONZERO_LAMBDA(int i) {
          a[own[i]] += shift * a[own[i]];
          for (int e = g.offsets[i]; e < own[i]; ++e) {
            const int k = g.columns[e];
            a[e] /= a[own[k]];
            // The shorter of the two rows' remainders is looked up in the other, so a dense row costs no quadratic
            // time.
            if (g.offsets[i + 1] - e < g.offsets[k + 1] - own[k]) {
              for (int to = e + 1; to < g.offsets[i + 1]; ++to) {
                if (const int from = g.find(k, g.columns[to]); from >= 0) a[to] -= a[e] * a[from];
              }
            } else {
              for (int from = own[k] + 1; from < g.offsets[k + 1]; ++from) {
                if (const int to = g.find(i, g.columns[from]); to >= 0) a[to] -= a[e] * a[from];
              }
            }
          }
        });
  }

  /// x = L^-1 b
  template <class Scalar>
  void solve_lower(const Exec& exec, const Scalar* a, const Scalar* b, Scalar* x) const {
    const GraphView g = graph();
    const int* const own = diagonal.data();
    lower.sweep(
        "Nonzero::Ilu::L", exec, NONZERO_LAMBDA(int i) {
          Scalar sum = b[i];
          for (int e = g.offsets[i]; e < own[i]; ++e) sum -= a[e] * x[g.columns[e]];
          x[i] = sum;
        });
  }

  /// x = U^-1 x, in the rows up to `last`.
  template <class Scalar>
  void solve_upper(const Exec& exec, const Scalar* a, Scalar* x, Index last) const {
    const GraphView g = graph();
    const int* const own = diagonal.data();
    upper.sweep(
        "Nonzero::Ilu::U", exec, NONZERO_LAMBDA(int i) {
          if (i > last) return;
          Scalar sum = x[i];
          for (int e = own[i] + 1; e < g.offsets[i + 1]; ++e) sum -= a[e] * x[g.columns[e]];
          x[i] = sum / a[own[i]];
        });
  }

  /// x = (L U)^-T x. The levels run backwards, and each row that is done corrects those that it has entries in.
  template <class Scalar>
  void solve_transposed(const Exec& exec, const Scalar* a, Scalar* x) const {
    const GraphView g = graph();
    const int* const own = diagonal.data();
    const Scatter scatter(exec);
    const auto with_upper = NONZERO_LAMBDA(int i) {
      const Scalar done = x[i] /= a[own[i]];
      for (int e = own[i] + 1; e < g.offsets[i + 1]; ++e) scatter.add(x[g.columns[e]], -a[e] * done);
    };
    const auto with_lower = NONZERO_LAMBDA(int i) {
      const Scalar done = x[i];
      for (int e = g.offsets[i]; e < own[i]; ++e) scatter.add(x[g.columns[e]], -a[e] * done);
    };
    upper.sweep("Nonzero::Ilu::U_transposed", exec, with_upper, true);
    lower.sweep("Nonzero::Ilu::L_transposed", exec, with_lower, true);
  }

  SumPlan<Exec, int, int> merged;
  Array<int, Exec> diagonal;           // the entry of each row
  IndependentSets<Exec> lower, upper;  // a row follows those that it has entries of that factor in
};

}  // namespace nonzero::detail
