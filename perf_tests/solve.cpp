#include <nonzero/io/matrix_market.hpp>
#include <nonzero/preconditioners/detail/inverse.hpp>

#include <nonzero/solvers/solver.hpp>

#include <nonzero/core/detail/compiled.hpp>
#include "commands.hpp"
#include "operands.hpp"
#include "report/report.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

/// A kernel's product, which Chebyshev multiplies with, and the entries of the plain matrix.
template <class Scalar>
class WithEntries final : public LinearMap<Scalar, Exec> {
 public:
  WithEntries(const MapPointer<Scalar, Exec>& product, const MapPointer<Scalar, Exec>& plain)
      : LinearMap<Scalar, Exec>(product->rows(), product->cols(), product->ranks()), product_(product), plain_(plain) {}

  Index apply(const Exec& exec, nonzero::Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override {
    return product_->apply(exec, op, x, finish, y);
  }
  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& exec) const override {
    return plain_->entries(exec);
  }

 private:
  MapPointer<Scalar, Exec> product_, plain_;
};

template <class Scalar>
class SolveRace {
  using Vector = Kokkos::View<Scalar*>;

 public:
  SolveRace(const Problem& problem, const Options& options) : o_(problem, options) {
    const Index n = o_.results.rows;
    together(world().ranks, [&] {
      if (n != o_.results.cols)
        throw nonzero::Error(join(problem.name, " is ", n, " x ", o_.results.cols, ", but must be square"));
      for (Vector* v : {&b_, &x_, &r_, &z_}) *v = filled<Scalar, Exec>(Exec(), "bench::vector", o_.raw.rows, Scalar(1));
      if (options.rhs.empty() || options.rhs == "ones") return;
      const Vector whole = nonzero::read_matrix_market_vector<Scalar>(options.rhs);
      if (length(whole) != n)
        throw nonzero::Error(
            join(options.rhs, " has ", length(whole), " elements, but ", problem.name, " has ", n, " rows"));
      Kokkos::deep_copy(b_, own_part(whole));
    });
    const Stored<Scalar> plain = o_.store("crs");
    A_ = plain.A;
    if (options.rhs.empty()) set_default_rhs();
    if (options.preconditioner == "jacobi")
      jacobi_ = Inverse<Scalar, Exec>::build(Exec(), plain.with_entries(), nonzero::JacobiOptions());
    amg_.block_size = o_.raw.block > 1 ? o_.raw.block : 0;
    amg_.single_precision = options.amg_single;
    amg_.expected_cycles = options.amg_cycles;
    if (options.preconditioner == "amg" && any_rank_has(o_.body.coordinates)) {
      const auto list = uploaded(Exec(), "bench::coordinates", o_.body.coordinates);
      amg_.near_null_space =
          nonzero::rigid_body_modes(Kokkos::View<double**, Kokkos::LayoutRight>(list.data(), list.size() / 3, 3));
    }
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
    if (best_error_ < HUGE_VAL) write_solution();
    return results;
  }

 private:
  static bool any_rank_has(const std::vector<double>& list) { return largest_over_ranks(list.empty() ? 0 : 1) > 0; }

  void set_default_rhs() {
    if (any_rank_has(o_.body.load)) {
      b_ = converted<Scalar, Exec>(Exec(), "bench::vector", uploaded(Exec(), "bench::load", o_.body.load));
    } else {
      nonzero::multiply(A_, x_, b_);
    }
    Exec().fence();
  }

  template <class View>
  auto own_part(const View& whole) const {
    return Kokkos::subview(whole, std::pair(o_.raw.first_row, o_.raw.first_row + o_.raw.rows));
  }

  /// The ranks' parts are gathered as a sum.
  void write_solution() const {
    using Wide = wide_t<Scalar>;
    const auto whole = filled<Wide, Host>(Host(), "bench::solution", o_.results.rows);
    Kokkos::deep_copy(own_part(whole), converted<Wide, Exec>(Exec(), "bench::solution", best_));
    if (world().launched)
      world().ranks->sum(reinterpret_cast<double*>(whole.data()), static_cast<int>(whole.size() * (sizeof(Wide) / 8)));
    together(world().ranks, [&] {
      if (world().rank == 0)
        nonzero::write_matrix_market(o_.options.solution, converted<Scalar, Host>(Host(), "bench::solution", whole));
    });
  }

  SolveSetups setup_of(std::string_view name) const {
    if (!is_peer(name)) return {[this, name] { return ours(name); }};
    const Scalar* const inverse_diagonal = jacobi_ ? jacobi_->diagonal() : nullptr;
    const RawSystem raw{o_.raw, b_.data(), inverse_diagonal, x_.data(), r_.data(), z_.data(), o_.options};
    if (name == "petsc" || name == "hypre") return module_solves(name, raw);
    if (name == "mkl") throw Unsuited("it is a peer for the product only");
    return textbook_cg(raw, peer_products(name, o_.raw), name == "kokkos-kernels" ? kokkos_blas : cublas);
  }

  Solve ours(std::string_view name) const {
    const Options& given = o_.options;
    const Stored<Scalar> stored = o_.store(name);
    const auto A = std::make_shared<const WithEntries<Scalar>>(map_of(stored.A), stored.with_entries());
    const auto M = Inverse<Scalar, Exec>::build(
        Exec(), A, given.preconditioner == "amg" ? InverseKind(amg_) : given.preconditioner);
    const auto solver = nonzero::make_solver(
        given.solver, stored.A, nonzero::Operator<Scalar>(M),
        {given.rtol, given.atol, given.max_iterations, given.restart, given.preconditioned_residual});
    // One step allocates the workspace, which the textbook peers are given. hypre is not, and races set-up plus solve.
    if (given.preconditioner != "amg") {
      nonzero::SolveOptions one_step = solver.options();
      one_step.monitor = [](const nonzero::Iteration& iteration) { return iteration.number == 0; };
      fill(Exec(), x_.data(), length(x_), Scalar(0));
      (void)solver.solve(b_, x_, one_step);
    }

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
    return {run, stored.kernel.matrix_bytes, stored.kernel.note, stored.kernel.report + M->report(),
            [M, A] { M->update_values(Exec(), A); }};
  }

  /// With the plain product, whose rounding may differ from the solver's by as much as the tolerance.
  Verdict check(const Outcome& outcome) {
    const Options& options = o_.options;
    Kokkos::deep_copy(r_, b_);
    nonzero::multiply(-1, A_, x_, 1, r_);
    const auto norm = [](const Vector& v) { return norm_over(Exec(), world().ranks, as_vector<Exec>(v)); };
    const double residual = norm(r_), norm_of_b = norm(b_);
    const bool small =
        options.preconditioned_residual || residual <= 2 * std::max(options.rtol * norm_of_b, options.atol);
    const Verdict verdict{residual == 0 ? 0 : residual / norm_of_b, norm(x_), small && outcome.status == "converged"};
    if (!options.solution.empty() && verdict.error < best_error_) {
      best_ = converted<Scalar, Exec>(Exec(), "bench::solution", x_);
      best_error_ = verdict.error;
    }
    return verdict;
  }

  Operands<Scalar> o_;
  nonzero::Operator<Scalar> A_;  // the kernel crs
  nonzero::AmgOptions amg_;
  Vector b_, x_, r_, z_, best_;
  double best_error_ = HUGE_VAL;
  MapPointer<Scalar, Exec> jacobi_;  // for the peers
};

}  // namespace

template <class Scalar>
ProblemResults run_solve(const Problem& problem, const Options& options) {
  return SolveRace<Scalar>(problem, options).run();
}

#define NONZERO_INSTANTIATE(Scalar, unused) template ProblemResults run_solve<Scalar>(const Problem&, const Options&);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )
#undef NONZERO_INSTANTIATE

}  // namespace bench
