// A x = b during one solve of up to `most_columns` columns: the iterates and their true residuals, on the free dofs and
// in the numbering in which A is fastest.
#pragma once

#include <algorithm>
#include <nonzero/core/operator.hpp>

#include "solvers/row_tiers.hpp"
#include "solvers/solve_maps.hpp"

namespace nonzero::detail {

/// A number for each column, as kernels capture it.
struct PerColumn {
  double of[most_columns] = {};
};

inline bool is_any(const PerColumn& flags) {
  return std::any_of(std::begin(flags.of), std::end(flags.of), [](double flag) { return flag != 0; });
}

template <class Exec>
bool are_equal(const Exec& exec, const Numbering& a, const Numbering& b) {
  const Index count = a.nodes.count;
  return b.image != nullptr && a.nodes.block == b.nodes.block && a.nodes.first == b.nodes.first &&
         count == b.nodes.count &&
         first_difference(exec, Array<const int, Exec>(a.image, count), Array<const int, Exec>(b.image, count)) ==
             count;
}

/// Some of the caller's columns.
template <class Scalar>
struct Problem {
  Columns<const Scalar> b;
  Columns<Scalar> x;
  const FixedValues<Scalar>* g;
  Index first_column;
};

/// It points into itself, so it stays where it is made. Its functions are public because nvcc allows device lambdas
/// nowhere else.
template <class Scalar, class Exec>
struct LinearSystem {
  using Map = LinearMap<Scalar, Exec>;

  const Exec& exec;
  Problem<Scalar> given;
  const Map *A, *M;  // M may be null
  RowTiers<Scalar, Exec> rows;

  Index n = given.b.rows;
  int count = static_cast<int>(given.b.count);
  Numbering callers_row = {};
  const Constraints<Scalar, Exec>* constraints = nullptr;
  Scalar *x = nullptr, *next = nullptr, *r = nullptr, *free_b = nullptr;  // side by side
  Scalar* diagonal = nullptr;                                             // room for that of A
  std::vector<PerTier> b = {};                                            // its norms, as of the last `residual`

  std::optional<FreeMap<Scalar, Exec>> free_A = {};
  std::optional<DiagonalMap<Scalar, Exec>> diagonal_M = {};
  std::optional<PermutedMap<Scalar, Exec>> permuted_M = {};
  std::optional<ClearedMap<Scalar, Exec>> cleared_M = {};

  Columns<Scalar> columns(Scalar* data) const { return side_by_side(data, n, count); }

  /// Takes the vectors, and goes over to the numbering of A and to its free dofs.
  void prepare() {
    Workspace<Exec>& memory = rows.own;
    memory.rewind();
    callers_row = A->numbering();
    const bool reordered = callers_row.image != nullptr;
    if (reordered) A = &A->native();
    constraints = A->constraints();
    if (constraints != nullptr) A = &free_A.emplace(*constraints);

    for (Scalar** vector : {&x, &next, &r}) *vector = memory.template take<Scalar>(n * count);
    diagonal = memory.template take<Scalar>(n);
    free_b = memory.template take<Scalar>(constraints != nullptr ? n * count : 0);
    const bool m_differs = reordered && M != nullptr && !are_equal(exec, callers_row, M->numbering());
    Scalar* const room = memory.template take<Scalar>(!m_differs                 ? 0
                                                      : M->diagonal() != nullptr ? n
                                                                                 : 2 * aligned_length(n) * count);
    rows.A = A;
    rows.constraints = constraints;
    rows.prepare();
    memory.require(rows.ranks);
    if (M != nullptr) prepare_preconditioner(reordered, m_differs, room);
  }

  void prepare_preconditioner(bool reordered, bool differs, Scalar* room) {
    if (reordered && !differs) M = &M->native();
    M = &M->roughly();
    if (M->diagonal() != nullptr) {
      if (differs) gather_rows<Scalar>(exec, callers_row, {M->diagonal(), n}, {room, n});
      M = &diagonal_M.emplace(n, differs ? room : M->diagonal());
      return;
    }
    if (differs) M = &permuted_M.emplace(*M, callers_row, room);
    if (constraints != nullptr) M = &cleared_M.emplace(*M, *constraints);
  }

  /// Gives a solver that has no preconditioner one that evens out the tiers, if they need it.
  void balance() {
    const PerTier factors = M == nullptr ? rows.tiers.balancing() : PerTier();
    if (factors.empty()) return;
    Scalar* const entries = rows.own.template take<Scalar>(n);
    rows.own.require(rows.ranks);
    rows.scale({factors}, nullptr, entries);
    M = &diagonal_M.emplace(n, entries);
  }

  /// Takes the guess, and moves the fixed values to the right-hand side.
  void load() {
    gather_rows(exec, callers_row, given.x.as_const(), columns(x));
    if (constraints == nullptr) return;
    constraints->clear(exec, columns(x));
    fill(exec, next, n * count, Scalar(0));
    constraints->impose(exec, given.g, given.first_column, columns(next));
    constraints->unconstrained().apply(exec, Op::none, columns(next).as_const(), {}, columns(r));
    const Numbering row = callers_row;
    const Columns<const Scalar> f = given.b;
    const Columns<Scalar> forces = columns(r), rest = columns(free_b);
    for_each_element(
        "Nonzero::solver::lift", exec, n, count,
        NONZERO_LAMBDA(Index i, int k) { rest(i, k) = f(row(i), k) - forces(i, k); });
    constraints->condense(exec, rest);
  }

  /// Writes the `chosen` columns of an iterate to the caller's x, with the fixed values.
  void deliver(Scalar* iterate, const PerColumn& chosen) const {
    if (!is_any(chosen)) return;
    const Numbering row = callers_row;
    const Columns<Scalar> from = columns(iterate), to = given.x;
    if (constraints != nullptr) constraints->impose(exec, given.g, given.first_column, from);
    for_each_element(
        "Nonzero::solver::scatter", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          if (chosen.of[k] != 0) to(row(i), k) = from(i, k);
        });
    if (constraints != nullptr) constraints->clear(exec, from);
  }

  /// As kernels read it.
  struct RightHandSide {
    Columns<const Scalar> values;
    Numbering row;

    KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(Index i, int k) const { return values(row(i), k); }
  };
  RightHandSide right_hand_side() const {
    return constraints != nullptr ? RightHandSide{columns(free_b).as_const(), {}} : RightHandSide{given.b, callers_row};
  }

  struct ResidualSums {
    Norm r, x, step, b;
  };

  /// r = b - A at, for `x` or `next`.
  std::vector<Norms> residual(Scalar* at) {
    const Columns<Scalar> iterates = columns(at), before = columns(x), result = columns(r);
    const RightHandSide loads = right_hand_side();
    const bool has_stepped = at != x;
    A->apply(exec, Op::none, iterates.as_const(), {}, result);
    const std::vector<ResidualSums> sums = rows.template sum_by_tier<ResidualSums>(
        "Nonzero::solver::residual", count, NONZERO_LAMBDA(Index i, int k, ResidualSums& own) {
          const Scalar load = loads(i, k), value = iterates(i, k), left = load - result(i, k);
          result(i, k) = left;
          own.r.add(left);
          own.x.add(value);
          if (has_stepped) {
            own.step.add(value - before(i, k));
          } else {
            own.b.add(load);
          }
        });
    std::vector<Norms> norms(count);
    if (!has_stepped) b.assign(count, {});
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      Norms& own = norms[cell % count];
      own.r.push_back(sums[cell].r.value());
      own.x.push_back(sums[cell].x.value());
      own.step.push_back(sums[cell].step.value());
      if (!has_stepped) b[cell % count].push_back(sums[cell].b.value());
    }
    return norms;
  }

  /// next = x + unit d, where d is in `next`. A unit of 0 does not read it.
  void add_step(const PerColumn& units) const {
    const Columns<Scalar> from = columns(x), to = columns(next);
    for_each_element(
        "Nonzero::solver::step", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          to(i, k) = units.of[k] == 0 ? from(i, k) : from(i, k) + Scalar(widen<double>(to(i, k)) * units.of[k]);
        });
  }

  struct StepSums {
    double rq = 0;
    Norm q;
  };

  /// Moves the `chosen` columns of `next`, whose residual is in r, to the least residual on the line through x.
  void shorten_step(const PerColumn& chosen) const {
    const auto vectors = rows.two_spare_vectors(count);
    const Columns<Scalar> from = columns(x), to = columns(next), left = columns(r);
    const Columns<Scalar> step = columns(vectors.first), q = columns(vectors.second);
    for_each_element(
        "Nonzero::solver::step", exec, n, count,
        NONZERO_LAMBDA(Index i, int k) { step(i, k) = to(i, k) - from(i, k); });
    A->apply(exec, Op::none, step.as_const(), {}, q);
    const std::vector<StepSums> sums = sum_table<StepSums>(
        "Nonzero::solver::shorten", exec, rows.ranks, rows.own.sums, n, 1, count,
        NONZERO_LAMBDA(Index i, int, int k, StepSums& own) {
          own.rq += real_dot(left(i, k), q(i, k));
          own.q.add(q(i, k));
        });
    PerColumn parts;
    for (int k = 0; k < count; ++k) parts.of[k] = 1 + sums[k].rq / sums[k].q.value() / sums[k].q.value();
    for_each_element(
        "Nonzero::solver::step", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          if (chosen.of[k] != 0) to(i, k) = from(i, k) + real_t<Scalar>(parts.of[k]) * step(i, k);
        });
  }

  /// x = next in the `chosen` columns. Returns whether that is all, so that r still belongs to x.
  bool advance(const PerColumn& chosen) {
    if (std::all_of(chosen.of, chosen.of + count, [](double flag) { return flag != 0; })) {
      std::swap(x, next);
      return true;
    }
    const Columns<Scalar> from = columns(next), to = columns(x);
    for_each_element(
        "Nonzero::solver::advance", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          if (chosen.of[k] != 0) to(i, k) = from(i, k);
        });
    return false;
  }

  /// next = x + r / diagonal, on the rows of a tier that has hardly any other entries.
  void divide_by_diagonal(int tier) const {
    const auto vectors = rows.two_spare_vectors();
    Scalar *const ones = vectors.first, *const row_sums = vectors.second;
    PerTier indicator(rows.tiers.count());
    indicator[tier] = 1;
    rows.scale({indicator}, nullptr, ones);
    if (constraints != nullptr) constraints->clear(exec, {ones, n});
    (*A)(exec, ones, row_sums);
    const Columns<Scalar> from = columns(x), residuals = columns(r), to = columns(next);
    for_each_element(
        "Nonzero::solver::penalty", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          const bool moves = ones[i] != Scalar(0) && row_sums[i] != Scalar(0);
          to(i, k) = moves ? from(i, k) + residuals(i, k) / row_sums[i] : from(i, k);
        });
  }

  /// Splits the tiers that hide rows with far smaller forces under x, in the `chosen` columns. Returns whether it did.
  bool split_tiers(const PerColumn& chosen) {
    const auto vectors = rows.two_spare_vectors(count);
    const Columns<Scalar> iterates = columns(x), shaken = columns(vectors.first), terms = columns(vectors.second);
    const RightHandSide loads = right_hand_side();
    for_each_element(
        "Nonzero::solver::probe", exec, n, count,
        NONZERO_LAMBDA(Index i, int k) { shaken(i, k) = real_t<Scalar>(rough(i, 0)) * iterates(i, k); });
    A->apply(exec, Op::none, shaken.as_const(), {}, terms);
    const DiagonalOfRow<Scalar> entry = rows.diagonal;
    bool has_split = false;
    for (int k = 0; k < count; ++k) {
      const auto force = NONZERO_LAMBDA(Index i) {
        return double(
            larger(larger(magnitude(terms(i, k)), magnitude(loads(i, k))), magnitude(entry(i) * iterates(i, k))));
      };
      if (chosen.of[k] == 0) continue;
      // Without a diagonal, rows of one size can belong to unknowns in different units.
      const auto size = NONZERO_LAMBDA(Index i) { return double(magnitude(iterates(i, k))); };
      if (entry.entries == nullptr && rows.tiers.count() > 1) has_split |= rows.split_by(&Tiers::split_at_gaps, size);
      has_split |= rows.split_by(&Tiers::split_at_gaps, force);
    }
    return has_split;
  }
};

}  // namespace nonzero::detail
