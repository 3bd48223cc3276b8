#include <nonzero/io/matrix_market.hpp>
#include <nonzero/preconditioners/preconditioner.hpp>
#include <nonzero/solvers/solver.hpp>

#include "commands.hpp"
#include "core/instantiate.hpp"
#include "operands.hpp"
#include "report/report.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

template <class Scalar>
class System {
  using Vector = Kokkos::View<Scalar*>;

 public:
  System(const Problem& problem, const Options& options) : o_(problem, options) {
    const Index n = o_.A.rows();
    if (n != o_.A.cols())
      throw nonzero::Error(join(problem.name, " is ", n, " x ", o_.A.cols(), ", but must be square"));
    for (Vector* v : {&b_, &x_, &r_, &z_}) *v = filled<Scalar, Exec>(Exec(), "bench::vector", n, Scalar(1));
    if (options.rhs.empty()) {
      nonzero::multiply(o_.A, x_, b_);
    } else if (options.rhs != "ones") {
      b_ = nonzero::read_matrix_market_vector<Scalar>(options.rhs);
      if (length(b_) != n)
        throw nonzero::Error(
            join(options.rhs, " has ", length(b_), " elements, but ", problem.name, " has ", n, " rows"));
    }
    if (options.preconditioner == "jacobi") jacobi_ = nonzero::make_preconditioner("jacobi", o_.A);
  }

  ProblemResults run() {
    const Options& options = o_.options;
    std::vector<SolveEntrant> entrants;
    for (const std::string_view name : kernel_names) {
      if (options.wants(name)) entrants.push_back({std::string(name), [this, name] { return setup_of(name); }});
    }
    const SolveRig rig{.fence = [] { Exec().fence(); },
                       .clear_x = [&] { fill(Exec(), x_.data(), length(x_), Scalar(0)); },
                       .check_x = [&](const Outcome& outcome) { return check(outcome); }};
    ProblemResults results = o_.results;
    race_solvers(rig, entrants, options.rounds, !options.plot.empty(), results);
    if (!options.solution.empty() && best_.data() != nullptr) nonzero::write_matrix_market(options.solution, best_);
    return results;
  }

 private:
  SolveSetup setup_of(std::string_view name) const {
    if (!is_peer(name)) return [this, name] { return ours(name); };
    const Scalar* const inverse_diagonal = jacobi_.rows() > 0 ? erased_of(jacobi_).map->diagonal() : nullptr;
    const RawSystem raw{o_.raw, b_.data(), inverse_diagonal, x_.data(), r_.data(), z_.data(), o_.options};
    if (name == "mkl") throw Unsuited("it is a peer for the product only");
    return textbook_cg(raw, peer_products(name, o_.raw), name == "kokkos-kernels" ? kokkos_blas : cublas);
  }

  Solve ours(std::string_view name) const {
    const Options& given = o_.options;
    const Stored<Scalar> stored = o_.store(name);
    // Chebyshev multiplies with the kernel under test.
    const Source<Scalar, Exec> entries{erased_of(stored.A), entries_of<Scalar>(Exec(), "bench", o_.A)};
    const auto M = nonzero::make_preconditioner(given.preconditioner, entries);
    const auto solver = nonzero::make_solver(
        given.solver, stored.A, M,
        {given.rtol, given.atol, given.max_iterations, given.restart, given.preconditioned_residual});
    const auto run = [solver, this](bool with_history) {
      Outcome outcome;
      nonzero::SolveOptions options = solver.options();
      if (with_history) {
        options.monitor = [&](const nonzero::Iteration& iteration) {
          outcome.history.push_back(iteration.relative_residual);
          return true;
        };
      }
      const nonzero::SolveResult result = solver.solve(b_, x_, options);
      outcome.iterations = result.iterations;
      outcome.status = to_string(result.status);
      return outcome;
    };
    return {run, stored.kernel.matrix_bytes, stored.kernel.note, stored.kernel.report + M.report(),
            [M, entries] { M.update_values(entries); }};
  }

  /// With the plain product, whose rounding may differ from the solver's by as much as the tolerance.
  Verdict check(const Outcome& outcome) {
    const Options& options = o_.options;
    Kokkos::deep_copy(r_, b_);
    nonzero::multiply(-1, o_.A, x_, 1, r_);
    const double residual = nonzero::norm2(r_), norm_of_b = nonzero::norm2(b_);
    const bool small =
        options.preconditioned_residual || residual <= 2 * std::max(options.rtol * norm_of_b, options.atol);
    const Verdict verdict{residual == 0 ? 0 : residual / norm_of_b, nonzero::norm2(x_),
                          small && outcome.status == "converged"};
    if (!options.solution.empty() && verdict.error < best_error_) {
      best_ = converted<Scalar, Exec>(Exec(), "bench::solution", x_);
      best_error_ = verdict.error;
    }
    return verdict;
  }

  Operands<Scalar> o_;
  Vector b_, x_, r_, z_, best_;
  double best_error_ = HUGE_VAL;
  nonzero::Preconditioner<Scalar> jacobi_;  // for the peers
};

}  // namespace

template <class Scalar>
ProblemResults run_solve(const Problem& problem, const Options& options) {
  return System<Scalar>(problem, options).run();
}

#define NONZERO_INSTANTIATE(Scalar, unused) template ProblemResults run_solve<Scalar>(const Problem&, const Options&);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )

}  // namespace bench
