#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/solvers/lobpcg.hpp>

#include "commands.hpp"
#include "preconditioning.hpp"
#include "unknowns.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

/// The file's, or the problem's own; or null for the identity.
template <class Scalar>
Map<Scalar> mass_of(const Operands<Scalar>& o) {
  const std::string& file = o.options.mass;
  HostMatrix<Scalar> whole;
  together(world().ranks, [&] {
    if (world().rank > 0) return;
    if (o.spread.body.mass.rows() > 0) whole = with_scalar<Scalar>(o.spread.body.mass);
    if (file.empty()) return;
    whole = nonzero::read_matrix_market<Scalar, Host>(file);
    if (whole.rows() != o.spread.global_rows || whole.cols() != whole.rows()) {
      throw nonzero::Error(join(file, " is ", whole.rows(), " x ", whole.cols(), ", but ", o.results.name, " has ",
                                o.spread.global_rows, " rows"));
    }
  });
  return largest_over_ranks(whole.rows()) > 0 ? on_ranks(o.spread.own_rows(whole)) : nullptr;
}

template <class Scalar>
class ModesRace {
  using Vector = Kokkos::View<Scalar*>;

 public:
  ModesRace(const Problem& problem, const Options& options)
      : o_(problem, options),
        x_(o_, std::min(options.mode_count, o_.spread.global_rows)),
        preconditioning_(o_),
        K_(o_.store("crs").A),
        M_(mass_of(o_)) {
    together(world().ranks, [&] {
      if (x_.count() < options.mode_count)
        throw nonzero::Error(
            join("--count is ", options.mode_count, ", but ", problem.name, " has ", x_.count(), " rows"));
    });
  }

  ProblemResults run() {
    const auto ways_of = [&](std::string_view name) -> SolveSetups {
      if (is_peer(name)) throw Unsuited("modes has no peers");
      return {[this, name] { return ours(name); }};
    };
    return x_.race(ways_of, [&](const Outcome& outcome) { return check(outcome); });
  }

 private:
  Solve ours(std::string_view name) const {
    const Preconditioned<Scalar> system = preconditioning_.set_up(name);
    const nonzero::EigenOptions options = o_.options.modes;
    const auto solver = M_ ? nonzero::Lobpcg<Scalar>(system.A, nonzero::Operator<Scalar>(M_), system.M, options)
                           : nonzero::Lobpcg<Scalar>(system.A, std::nullopt, system.M, options);
    Solve solve = system.solve;
    solve.run = [solver, this](bool /*with_history*/) {
      const nonzero::EigenResult result = solver.solve(x_.all());
      return Outcome{.iterations = result.iterations,
                     .status = to_string(result.status),
                     .cause = result.cause,
                     .eigenvalues = result.eigenvalues,
                     .claimed_residuals = result.relative_residuals};
    };
    return solve;
  }

  /// |K x - lambda M x| / |M x|, with the plain products.
  double residual_of(const Vector& x, double lambda) const {
    const Vector r = converted<Scalar, Exec>(Exec(), "bench::vector", x);
    if (M_) nonzero::multiply(nonzero::Operator<Scalar>(M_), x, r);
    const double size = norm_over_ranks(r);
    nonzero::multiply(1, K_, x, -static_cast<real_t<Scalar>>(lambda), r);
    return norm_over_ranks(r) / size;
  }

  /// An eigenvalue that its residual does not tell from 0 is measured by the smallest that does. If none does, only
  /// the solver knows a scale, from the further vectors that it iterates.
  Verdict check(const Outcome& outcome) const {
    std::vector<double> residuals;
    double smallest_clear = HUGE_VAL;
    for (int k = 0; k < x_.count(); ++k) {
      const double size = std::abs(outcome.eigenvalues[k]);
      residuals.push_back(residual_of(x_.column(k), outcome.eigenvalues[k]));
      if (residuals[k] < 1e-2 * size) smallest_clear = std::min(smallest_clear, size);
    }
    Verdict verdict{0, x_.norm(), outcome.status == "converged"};
    for (int k = 0; k < x_.count(); ++k) {
      const double error = smallest_clear < HUGE_VAL
                               ? residuals[k] / std::max(std::abs(outcome.eigenvalues[k]), smallest_clear)
                               : outcome.claimed_residuals[k];
      verdict.error = worse(verdict.error, error);
      verdict.ok &= error <= 2 * o_.options.modes.rtol || residuals[k] <= 2 * o_.options.modes.atol;
    }
    return verdict;
  }

  Operands<Scalar> o_;
  Unknowns<Scalar> x_;
  Preconditioning<Scalar> preconditioning_;
  nonzero::Operator<Scalar> K_;  // the kernel crs
  Map<Scalar> M_;
};

}  // namespace

template <class Scalar>
ProblemResults run_modes(const Problem& problem, const Options& options) {
  return ModesRace<Scalar>(problem, options).run();
}

#define NONZERO_INSTANTIATE(Scalar, unused) template ProblemResults run_modes<Scalar>(const Problem&, const Options&);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )
#undef NONZERO_INSTANTIATE

}  // namespace bench
