// Conjugate gradients for several right-hand sides, which share each product with A and with M. Each has its own
// scalars and its own judge, so its iterates are those that it would have alone.
#pragma once

#include <deque>

#include "solvers/cg.hpp"
#include "solvers/judge.hpp"
#include "solvers/table_sums.hpp"

namespace nonzero::detail {

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
struct CgColumns {
  static constexpr int most_columns = 16;  // more gain nothing
  using Real = real_t<Scalar>;

  /// A number for each column. Where it is 0, the column is left alone.
  struct Factors {
    double of[most_columns] = {};
  };

  const Exec& exec;
  const Ranks* ranks;
  const LinearMap<Scalar, Exec>&A, *M;  // M may be null
  const ScratchVector<double, Exec>& scratch;
  Columns<const Scalar> b;
  Index n = b.rows;
  int count = static_cast<int>(b.count);
  bool measure_preconditioned = false;
  Scalar *x = nullptr, *d = nullptr, *r = nullptr, *p = nullptr, *q = nullptr;  // side by side

  /// Takes the guess, and leaves its product with A in q.
  void start(Workspace<Exec>& memory, const Columns<Scalar>& guess) {
    for (Scalar** vector : {&x, &d, &r, &p, &q}) *vector = memory.template take<Scalar>(n * count);
    memory.require(ranks);
    const Columns<Scalar> own = columns(x);
    for_each_element(
        "Nonzero::solver::gather", exec, n, count, NONZERO_LAMBDA(Index i, int k) { own(i, k) = guess(i, k); });
    apply(A, x, q);
  }

  /// `first_column` is the number of b's first one, for the monitor.
  std::vector<SolveResult> solve(const SolveOptions& options, int first_column, const Columns<Scalar>& solution) {
    measure_preconditioned = options.preconditioned_residual && M != nullptr;
    const std::vector<Residual> of_zero = residuals(nullptr), of_guess = residuals(x);
    std::deque<Judge> judges;
    for (int k = 0; k < count; ++k)
      judges.emplace_back(Judge::Rules{options, ranks, epsilon<Scalar>, false, first_column + k}, of_zero[k],
                          of_guess[k]);
    while (!std::all_of(judges.begin(), judges.end(), [](const Judge& judge) { return judge.is_done(); }))
      correct(judges);

    Factors kept;
    std::vector<SolveResult> results;
    for (int k = 0; k < count; ++k) {
      kept.of[k] = of_zero[k].plain == 0 ? 0 : 1;
      results.push_back(judges[k].result());
    }
    const Columns<Scalar> own = columns(x);
    for_each_element(
        "Nonzero::solver::scatter", exec, n, count,
        NONZERO_LAMBDA(Index i, int k) { solution(i, k) = kept.of[k] == 0 ? Scalar(0) : own(i, k); });
    return results;
  }

  /// One run for the columns that are not done, and the verdicts on it.
  void correct(std::deque<Judge>& judges) {
    Factors units, over_units, accepted;
    for (int k = 0; k < count; ++k) {
      units.of[k] = judges[k].is_done() ? 0 : judges[k].unit();
      over_units.of[k] = judges[k].is_done() ? 0 : 1 / units.of[k];
    }
    scale(r, over_units);
    const std::vector<CgState> ends = run(judges);
    scale(d, units, x);
    apply(A, d, q);
    const std::vector<Residual> next = residuals(d);
    for (int k = 0; k < count; ++k) accepted.of[k] = !judges[k].is_done() && judges[k].accept(ends[k], next[k]) ? 1 : 0;
    const Columns<Scalar> from = columns(d), to = columns(x);
    for_each_element(
        "Nonzero::solver::accept", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          if (accepted.of[k] != 0) to(i, k) = from(i, k);
        });
  }

  /// From d = 0 towards A d = r. z takes the place of q.
  std::vector<CgState> run(std::deque<Judge>& judges) {
    std::vector<CgState> states(count);
    std::vector<int> active;
    for (int k = 0; k < count; ++k) {
      if (judges[k].is_done()) continue;
      states[k] = {judges[k].start()};
      active.push_back(k);
    }
    fill(exec, d, n * count, Scalar(0));
    fill(exec, p, n * count, Scalar(0));
    while (true) {
      const std::vector<CgSums> sums = precondition_and_sum();
      std::erase_if(active, [&](int k) {
        CgState& s = states[k];
        const int before = s.iterations;
        TakeRho()(s, sums[k]);
        const auto monitor = judges[k].monitor();
        const bool unwanted = monitor && s.iterations > before && !monitor(s);
        return unwanted || s.stop != Stop::not_yet || s.iterations == judges[k].iterations_left();
      });
      if (active.empty()) return states;

      Factors is_active, beta, alpha;
      for (const int k : active) {
        is_active.of[k] = 1;
        beta.of[k] = states[k].beta;
      }
      direction(is_active, beta);
      const std::vector<double> curvatures = product_and_curvature();
      std::erase_if(active, [&](int k) {
        TakeCurvature()(states[k], curvatures[k]);
        alpha.of[k] = states[k].alpha;
        return states[k].stop != Stop::not_yet;
      });
      step(alpha);
    }
  }

  /// z = M r, and the sums r . z and r . r
  std::vector<CgSums> precondition_and_sum() const {
    if (M != nullptr) apply(*M, r, q);
    const Columns<Scalar> rs = columns(r), zs = columns(M != nullptr ? q : r);
    const bool measure_z = measure_preconditioned;
    return sum_table<CgSums>(
        "Nonzero::cg::residual", exec, ranks, scratch, n, 1, count, NONZERO_LAMBDA(Index i, int, int k, CgSums& sums) {
          sums.measured += squared(measure_z ? zs(i, k) : rs(i, k));
          sums.rz += real_dot(rs(i, k), zs(i, k));
        });
  }

  /// p = z + beta p
  void direction(const Factors& is_active, const Factors& beta) const {
    const Columns<Scalar> ps = columns(p), zs = columns(M != nullptr ? q : r);
    for_each_element(
        "Nonzero::cg::direction", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          ps(i, k) = is_active.of[k] == 0 ? Scalar(0) : zs(i, k) + Real(beta.of[k]) * ps(i, k);
        });
  }

  /// q = A p, and the sum p . q
  std::vector<double> product_and_curvature() const {
    apply(A, p, q);
    const Columns<Scalar> ps = columns(p), qs = columns(q);
    return sum_table<double>(
        "Nonzero::cg::curvature", exec, ranks, scratch, n, 1, count,
        NONZERO_LAMBDA(Index i, int, int k, double& sum) { sum += real_dot(ps(i, k), qs(i, k)); });
  }

  /// d += alpha p;  r -= alpha q
  void step(const Factors& alpha) const {
    const Columns<Scalar> ds = columns(d), rs = columns(r), ps = columns(p), qs = columns(q);
    for_each_element(
        "Nonzero::cg::step", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          if (alpha.of[k] == 0) return;
          const Scalar next_d = ds(i, k) + Real(alpha.of[k]) * ps(i, k),
                       next_r = rs(i, k) - Real(alpha.of[k]) * qs(i, k);
          ds(i, k) = next_d;
          rs(i, k) = next_r;
        });
  }

  /// Sets r for the iterates `at`, whose products with A are in q; or for 0 if it is null. A norm is not finite unless
  /// its iterate is.
  std::vector<Residual> residuals(Scalar* at) const {
    const Columns<const Scalar> given = b;
    const Columns<Scalar> iterates = columns(at), rs = columns(r), qs = columns(q), zs = columns(p);
    const std::vector<Norm> plain = sum_table<Norm>(
        "Nonzero::solver::residual", exec, ranks, scratch, n, 1, count,
        NONZERO_LAMBDA(Index i, int, int k, Norm& norm) {
          rs(i, k) = at == nullptr ? given(i, k) : given(i, k) - qs(i, k);
          norm.add(at == nullptr || is_finite(iterates(i, k)) ? rs(i, k) : iterates(i, k));
        });
    std::vector<Residual> result;
    Factors units, over_units;
    for (int k = 0; k < count; ++k) {
      result.push_back({plain[k].value(), plain[k].value()});
      units.of[k] = sizeof(Real) == 8 ? unit_of(result[k].plain) : 1;  // M may work in float
      over_units.of[k] = 1 / units.of[k];
    }
    const auto add_z = NONZERO_LAMBDA(Index i, int, int k, Norm& norm) { norm.add(zs(i, k)); };
    if (!measure_preconditioned) return result;
    scale(r, over_units);
    apply(*M, r, p);
    scale(r, units);
    const std::vector<Norm> measured = sum_table<Norm>("Nonzero::norm2", exec, ranks, scratch, n, 1, count, add_z);
    for (int k = 0; k < count; ++k) {
      if (is_finite(result[k].plain)) result[k].measured = measured[k].value() * units.of[k];
    }
    return result;
  }

  /// v = factor v + base, if there is one. A factor need not fit in a float, and one of 0 does not read v.
  void scale(Scalar* v, const Factors& factors, Scalar* base = nullptr) const {
    const Columns<Scalar> vs = columns(v), bases = columns(base);
    for_each_element(
        "Nonzero::solver::scale", exec, n, count, NONZERO_LAMBDA(Index i, int k) {
          const Scalar scaled = factors.of[k] == 0 ? Scalar(0) : Scalar(widen<double>(vs(i, k)) * factors.of[k]);
          vs(i, k) = base == nullptr ? scaled : scaled + bases(i, k);
        });
  }

  Columns<Scalar> columns(Scalar* data) const { return side_by_side(data, n, count); }
  void apply(const LinearMap<Scalar, Exec>& map, Scalar* from, Scalar* to) const {
    map.apply(exec, Op::none, columns(from).as_const(), {}, columns(to));
  }
};

}  // namespace nonzero::detail
