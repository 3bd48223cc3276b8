// The loop around every method. It recomputes the residual from x, has the method correct x, and says why it ends.
// A method sees the residual divided by a power of two, so the units of b change nothing, not even the rounding.
#include <algorithm>
#include <atomic>
#include <nonzero/core/detail/solve_count.hpp>
#include <nonzero/solvers/solver.hpp>

#include "solvers/method.hpp"
#include "solvers/system.hpp"

namespace nonzero::detail {

std::atomic<std::int64_t> solves_begun = 0;

namespace {

/// M A, whose residual is the preconditioned one.
template <class Scalar, class Exec>
class LeftPreconditioned final : public AssigningMap<Scalar, Exec> {
 public:
  explicit LeftPreconditioned(const LinearSystem<Scalar, Exec>& system)
      : AssigningMap<Scalar, Exec>(system.n), system_(system) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    (*system_.A)(exec, x, system_.r);
    (*system_.M)(exec, system_.r, y);
  }

 private:
  const LinearSystem<Scalar, Exec>& system_;
};

/// The strictest tolerances and the widest limits of any rank, so that all take the same steps. If any has a monitor,
/// all get one.
SolveOptions agreed(const Ranks& ranks, const SolveOptions& own) {
  struct Demands {  // of each, the largest holds
    double minus_rtol, minus_atol, max_iterations, restart, preconditioned_residual, monitor;
  };
  Reduced<Demands> reduced{{.minus_rtol = -own.rtol,
                            .minus_atol = -own.atol,
                            .max_iterations = 1.0 * own.max_iterations,
                            .restart = 1.0 * own.restart,
                            .preconditioned_residual = own.preconditioned_residual ? 1.0 : 0.0,
                            .monitor = own.monitor ? 1.0 : 0.0}};
  ranks.largest(reduced.parts(), reduced.count);
  const Demands& all = reduced.sums;
  const Monitor monitor = [&own](const Iteration& iteration) { return !own.monitor || own.monitor(iteration); };
  return {.rtol = -all.minus_rtol,
          .atol = -all.minus_atol,
          .max_iterations = static_cast<int>(all.max_iterations),
          .restart = static_cast<int>(all.restart),
          .preconditioned_residual = all.preconditioned_residual > 0,
          .monitor = all.monitor > 0 ? monitor : nullptr};
}

template <class Scalar, class Exec>
class Driver final : public SolverState<Scalar, Exec> {
  using Map = MapPointer<Scalar, Exec>;
  using System = LinearSystem<Scalar, Exec>;
  using Residual = typename System::Residual;

 public:
  Driver(const Method<Scalar, Exec>& method, const Map& A, const std::optional<Map>& M, const SolveOptions& options)
      : method_(method), A_(A), M_(M && *M && !(*M)->is_identity() ? *M : nullptr), options_(options) {
    if (!A) fail("Solver", "A is default-constructed");
    together(A->ranks().get(), [&] {
      if (A->rows() != A->cols()) fail("Solver", "A is ", A->rows(), " x ", A->cols(), ", but must be square");
      if (M && !*M) fail("Solver", "the preconditioner is default-constructed");
      if (M && ((*M)->rows() != A->rows() || (*M)->cols() != A->rows()))
        fail("Solver", "the preconditioner is ", (*M)->rows(), " x ", (*M)->cols(), ", but A is ", A->rows(), " x ",
             A->cols());
      check("Solver", options);
    });
    solve_across(A->ranks());
  }

  const SolveOptions& options() const override { return options_; }

  SolveResult solve(const Exec& exec, const Strided<const Scalar>& b, const Strided<Scalar>& x,
                    const SolveOptions& given) override {
    const Region region("Nonzero::solve");
    if (busy_.exchange(true)) fail("solve", "this solver is in the middle of another solve");
    const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> release(&busy_,
                                                                                   [](auto* busy) { *busy = false; });

    const Index n = A_->rows();
    together(ranks_.get(), [&] {
      check("solve", given);
      if (b.length != n) fail("solve", "b has length ", b.length, ", but A has ", n, " rows");
      if (x.length != n) fail("solve", "x has length ", x.length, ", but A has ", n, " columns");
      if (overlap(footprint_of(b), footprint_of(x))) fail("solve", "b and x overlap in memory");
      A_->require_made_for(exec, b);
    });
    ++solves_begun;
    System system{exec, ranks_.get(), n, A_.get(), M_.get(), b};
    vectors_.rewind();
    system.prepare(vectors_);
    system.gather({x.data, x.length, x.stride}, system.x);
    multiply_guess(system);

    const std::optional<SolveOptions> shared = ranks_ ? std::optional(agreed(*ranks_, given)) : std::nullopt;
    const SolveOptions& options = shared ? *shared : given;
    if (options.preconditioned_residual && M_) system.precondition_residual(vectors_);
    SolveResult result{SolveStatus::converged};
    if (const Residual of_zero = system.residual(nullptr, nullptr); of_zero.plain == 0) {
      fill(exec, system.x, n, Scalar(0));
    } else {
      result = improve(system, of_zero, options);
    }
    system.scatter(system.x, x);
    wait_for(exec);
    return result;
  }

 private:
  void solve_across(const std::shared_ptr<const Ranks>& ranks) {
    ranks_ = ranks;
    global_rows_ = sum_over_ranks(static_cast<double>(A_->rows()));
  }

  double sum_over_ranks(double value) const {
    if (ranks_) ranks_->sum(&value, 1);
    return value;
  }

  /// Leaves A x in `system.next`. It comes before any sum, because it shows whether an operator that names no ranks
  /// exchanges ghosts all the same. Its sums then have to span those ranks, or they would stop at different times.
  void multiply_guess(System& system) {
    const RanksListener listener;
    (*system.A)(system.exec, system.x, system.next);
    if (ranks_ || !listener.heard()) return;
    solve_across(listener.heard());
    system.ranks = ranks_.get();
  }

  SolveResult improve(System& system, const Residual& of_zero, const SolveOptions& options) {
    const double tolerance = std::max(options.rtol * of_zero.measured, options.atol);
    Residual now = system.residual(system.x, system.next);
    int iterations = 0;
    const auto end = [&](SolveStatus status) { return SolveResult{status, iterations, now.plain / of_zero.plain}; };
    if (!is_finite(now.measured) || !is_finite(of_zero.measured)) return end(SolveStatus::not_finite);
    if (of_zero.measured == 0) return end(SolveStatus::breakdown);  // M is singular, and hides b

    // All ranks stop when one's monitor says so.
    bool wanted = true;
    const auto watch = [&](int number, double residual) {
      together(system.ranks, [&] { wanted = options.monitor({number, residual, residual / of_zero.measured}); });
      wanted = sum_over_ranks(wanted ? 0 : 1) == 0;
      return wanted;
    };
    if (options.monitor) watch(0, now.measured);

    Progress last{};
    for (double before = HUGE_VAL; now.measured > tolerance;) {
      if (!wanted) return end(SolveStatus::stopped);
      if (const auto failure = failure_of(last, now.measured / before)) return end(*failure);
      if (iterations == options.max_iterations) return end(SolveStatus::iteration_limit);

      // A recurrence says nothing below the rounding of its first residual. After one that claimed too much, ask
      // for a clear but modest gain: if that does not show in the true residual, the floor is reached.
      const double ratio = tolerance / now.measured;
      const double gain =
          last.stop == Stop::target_met ? std::clamp(ratio, 1e-3, 0.25) : std::max(ratio, epsilon<Scalar>);
      const double unit = unit_of(now.measured);
      std::function<bool(const Progress&)> monitor;
      if (options.monitor)
        monitor = [&](const Progress& p) { return watch(iterations + p.iterations, p.residual * unit); };
      last = correct(system, unit, {now.measured / unit, gain * (now.measured / unit)},
                     options.max_iterations - iterations, options, monitor);

      (*system.A)(system.exec, system.next, system.r);
      const Residual next = system.residual(system.next, system.r);
      if (!is_finite(next.measured)) return end(SolveStatus::not_finite);
      std::swap(system.x, system.next);
      iterations += last.iterations;
      before = std::exchange(now, next).measured;
    }
    return end(now.measured == 0 && now.plain > 0 ? SolveStatus::breakdown : SolveStatus::converged);  // M hides it
  }

  /// Why not to go on after a run that changed the true residual by `factor`. A breakdown is cured by a restart.
  std::optional<SolveStatus> failure_of(const Progress& run, double factor) const {
    const bool no_gain = method_.minimizes_residual && factor >= 1;
    switch (run.stop) {
      case Stop::not_finite:
        return SolveStatus::not_finite;
      case Stop::not_positive_definite:
        return SolveStatus::not_positive_definite;
      case Stop::breakdown:
        if (run.iterations == 0 || no_gain) return SolveStatus::breakdown;
        break;
      case Stop::target_met:
        if (run.target <= 0.25 * run.first_residual && factor > 0.7) return SolveStatus::stagnation;
        break;
      case Stop::basis_full:
        if (no_gain) return SolveStatus::stagnation;
        break;
      case Stop::not_yet:
        break;
    }
    return std::nullopt;
  }

  /// Makes one run, and leaves the corrected iterate in `system.next`.
  Progress correct(const System& system, double unit, const Progress& start, int most_iterations,
                   const SolveOptions& options, const std::function<bool(const Progress&)>& monitor) {
    const bool left = system.measure_preconditioned && !method_.measures_preconditioned;
    const LeftPreconditioned<Scalar, Exec> product(system);
    const Run<Scalar, Exec> run{.exec = system.exec,
                                .ranks = system.ranks,
                                .n = system.n,
                                .A = left ? &product : system.A,
                                .M = left ? nullptr : system.M,
                                .measure_preconditioned = system.measure_preconditioned,
                                .r = left ? system.z : system.r,
                                .d = system.next,
                                .start = start,
                                .most_iterations = most_iterations,
                                .options = options,
                                .global_rows = global_rows_,
                                .monitor = monitor,
                                .workspace = methods_vectors_};
    methods_vectors_.rewind();
    system.scale(run.r, 1 / unit);
    const Progress end = method_.run(run);
    system.scale(system.next, unit, system.x);
    return end;
  }

  Method<Scalar, Exec> method_;
  Map A_, M_;
  std::shared_ptr<const Ranks> ranks_;
  SolveOptions options_;
  Workspace<Exec> vectors_, methods_vectors_;
  double global_rows_ = 0;

  std::atomic<bool> busy_ = false;
};

}  // namespace

template <class Scalar, class Exec>
std::shared_ptr<SolverState<Scalar, Exec>> make_driver(const Method<Scalar, Exec>& method,
                                                       const MapPointer<Scalar, Exec>& A,
                                                       const std::optional<MapPointer<Scalar, Exec>>& M,
                                                       const SolveOptions& options) {
  return std::make_shared<Driver<Scalar, Exec>>(method, A, M, options);
}

template <class Scalar, class Exec>
std::shared_ptr<SolverState<Scalar, Exec>> SolverState<Scalar, Exec>::make(
    std::string_view name, const MapPointer<Scalar, Exec>& A, const std::optional<MapPointer<Scalar, Exec>>& M,
    const SolveOptions& options) {
  Method<Scalar, Exec> method{};
  together(A ? A->ranks().get() : nullptr, [&] {
    if (name == "cg") method = compiled_cg<Scalar, Exec>();
    if (name == "bicgstab") method = compiled_bicgstab<Scalar, Exec>();
    if (name == "gmres") method = compiled_gmres<Scalar, Exec>();
    if (method.run == nullptr) fail("Solver", "the method is '", name, "', but must be cg, bicgstab or gmres");
  });
  return make_driver(method, A, M, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec)                                                                           \
  template class SolverState<Scalar, Exec>;                                                                         \
  template std::shared_ptr<SolverState<Scalar, Exec>> make_driver(                                                  \
      const Method<Scalar, Exec>&, const MapPointer<Scalar, Exec>&, const std::optional<MapPointer<Scalar, Exec>>&, \
      const SolveOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
