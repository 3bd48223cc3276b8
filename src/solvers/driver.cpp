// The loop around every method. It recomputes the residual from x, has the method correct x, and says why it ends.
// A method sees the residual divided by a power of two, so the units of b change nothing, not even the rounding.
#include <algorithm>
#include <array>
#include <atomic>
#include <nonzero/solvers/solver.hpp>

#include "core/instantiate.hpp"
#include "solvers/cycle.hpp"
#include "solvers/system.hpp"

namespace nonzero::detail {
namespace {

/// M A, whose residual is the preconditioned one.
template <class Scalar, class Exec>
class LeftPreconditioned final : public LinearMap<Scalar, Exec> {
 public:
  explicit LeftPreconditioned(const System<Scalar, Exec>& system) : system_(system) {}

  void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const override {
    system_.A->apply(exec, Scalar(1), x, Scalar(0), system_.r);
    system_.M->apply(exec, alpha, system_.r, beta, y);
  }

 private:
  const System<Scalar, Exec>& system_;
};

void check(const char* function, const SolveOptions& options) {
  for (const auto& [name, value] : {std::pair("rtol", options.rtol), std::pair("atol", options.atol)}) {
    if (!(value >= 0) || !is_finite(value)) fail(function, name, " is ", value, ", but must be finite and at least 0");
  }
  if (options.max_iterations < 0) fail(function, "max_iterations is negative (", options.max_iterations, ")");
  if (options.restart < 1) fail(function, "restart is ", options.restart, ", but must be at least 1");
}

/// The strictest tolerances and the widest limits of any rank, so that all take the same steps. If any has a monitor,
/// all get one.
SolveOptions agreed(const Ranks& ranks, const SolveOptions& own) {
  std::array<double, 6> all = {-own.rtol,
                               -own.atol,
                               1.0 * own.max_iterations,
                               1.0 * own.restart,
                               own.preconditioned_residual ? 1.0 : 0.0,
                               own.monitor ? 1.0 : 0.0};
  ranks.largest(all.data(), all.size());
  const Monitor monitor = [&own](const Iteration& iteration) { return !own.monitor || own.monitor(iteration); };
  return {
      -all[0], -all[1], static_cast<int>(all[2]), static_cast<int>(all[3]), all[4] > 0, all[5] > 0 ? monitor : nullptr};
}

enum class Method { cg, bicgstab, gmres };

Method method_named(std::string_view name) {
  if (name == "cg") return Method::cg;
  if (name == "bicgstab") return Method::bicgstab;
  if (name == "gmres") return Method::gmres;
  fail("Solver", "the method is '", name, "', but must be cg, bicgstab or gmres");
}

template <class Scalar, class Exec>
class Driver final : public AnySolver<Scalar, Exec> {
  using Residual = typename System<Scalar, Exec>::Residual;

 public:
  Driver(std::string_view method, const Erased<Scalar, Exec>& A, const std::optional<Erased<Scalar, Exec>>& M,
         const SolveOptions& options)
      : A_(A), M_(M && M->map && !M->map->is_identity() ? M->map : nullptr), options_(options) {
    together(A.ranks.get(), [&] {
      method_ = method_named(method);
      if (!A.map) fail("Solver", "A is default-constructed");
      if (A.rows != A.cols) fail("Solver", "A is ", A.rows, " x ", A.cols, ", but must be square");
      if (M && !M->map) fail("Solver", "the preconditioner is default-constructed");
      if (M && (M->rows != A.rows || M->cols != A.rows))
        fail("Solver", "the preconditioner is ", M->rows, " x ", M->cols, ", but A is ", A.rows, " x ", A.cols);
      check("Solver", options);
    });
    global_rows_ = sum_over_ranks(static_cast<double>(A.rows));
  }

  const SolveOptions& options() const override { return options_; }

  SolveResult solve(const Exec& exec, const Strided<const Scalar>& b, const Strided<Scalar>& x,
                    const SolveOptions& given) override {
    const Region region("Nonzero::solve");
    if (busy_.exchange(true)) fail("solve", "this solver is in the middle of another solve");
    const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> release(&busy_,
                                                                                   [](auto* busy) { *busy = false; });

    const Ranks* const ranks = A_.ranks.get();
    together(ranks, [&] {
      check("solve", given);
      if (b.length != A_.rows) fail("solve", "b has length ", b.length, ", but A has ", A_.rows, " rows");
      if (x.length != A_.rows) fail("solve", "x has length ", x.length, ", but A has ", A_.rows, " columns");
      if (overlap(footprint_of(b), footprint_of(x))) fail("solve", "b and x overlap in memory");
    });
    const std::optional<SolveOptions> shared = ranks != nullptr ? std::optional(agreed(*ranks, given)) : std::nullopt;
    const SolveOptions& options = shared ? *shared : given;
    System<Scalar, Exec> system{exec, ranks, A_.rows, A_.map.get(), M_.get(), options.preconditioned_residual && M_, b};
    vectors_.rewind();
    system.prepare(vectors_);

    SolveResult result{SolveStatus::converged};
    if (const Residual of_zero = system.residual(nullptr); of_zero.plain == 0) {
      fill(exec, system.x, system.n, Scalar(0));
    } else {
      system.gather({x.data, x.length, x.stride}, system.x);
      result = improve(system, of_zero, options);
    }
    system.scatter(system.x, x);
    exec.fence();
    return result;
  }

 private:
  double sum_over_ranks(double value) const {
    if (A_.ranks) A_.ranks->sum(&value, 1);
    return value;
  }

  int restart(const SolveOptions& options) const {
    return static_cast<int>(std::min<double>(options.restart, global_rows_));
  }

  SolveResult improve(System<Scalar, Exec>& system, const Residual& of_zero, const SolveOptions& options) {
    const double tolerance = std::max(options.rtol * of_zero.measured, options.atol);
    Residual now = system.residual(system.x);
    int iterations = 0;
    const auto end = [&](SolveStatus status) { return SolveResult{status, iterations, now.plain / of_zero.plain}; };
    if (!is_finite(now.measured) || !is_finite(of_zero.measured)) return end(SolveStatus::not_finite);
    if (of_zero.measured == 0) return end(SolveStatus::breakdown);  // M is singular, and hides b

    // All ranks stop when one's monitor says so.
    bool wanted = true;
    const auto watch = [&](int number, double residual) {
      together(system.ranks, [&] { wanted = options.monitor({number, residual, residual / of_zero.measured}); });
      return wanted = sum_over_ranks(wanted ? 0 : 1) == 0;
    };
    if (options.monitor) watch(0, now.measured);

    Progress last{};
    for (double before = HUGE_VAL; now.measured > tolerance;) {
      if (!wanted) return end(SolveStatus::stopped);
      if (const auto failure = failure_of(last, now.measured / before, options)) return end(*failure);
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

      const Residual next = system.residual(system.next);
      if (!is_finite(next.measured)) return end(SolveStatus::not_finite);
      std::swap(system.x, system.next);
      iterations += last.iterations;
      before = std::exchange(now, next).measured;
    }
    return end(now.measured == 0 && now.plain > 0 ? SolveStatus::breakdown : SolveStatus::converged);  // M hides it
  }

  /// Why not to go on after a cycle that changed the true residual by `factor`. A breakdown is cured by a restart.
  std::optional<SolveStatus> failure_of(const Progress& cycle, double factor, const SolveOptions& options) const {
    const bool no_gain = method_ == Method::gmres && factor >= 1;  // the others' residuals may rise for a while
    switch (cycle.stop) {
      case Stop::not_finite:
        return SolveStatus::not_finite;
      case Stop::not_positive_definite:
        return SolveStatus::not_positive_definite;
      case Stop::breakdown:
        if (cycle.iterations == 0 || no_gain) return SolveStatus::breakdown;
        break;
      case Stop::target_met:
        if (cycle.target <= 0.25 * cycle.first_residual && factor > 0.7) return SolveStatus::stagnation;
        break;
      case Stop::not_yet:
        if (no_gain && cycle.iterations == restart(options)) return SolveStatus::stagnation;
    }
    return std::nullopt;
  }

  /// Runs one cycle, and leaves the corrected iterate in `system.next`.
  Progress correct(const System<Scalar, Exec>& system, double unit, const Progress& start, int most_iterations,
                   const SolveOptions& options, const std::function<bool(const Progress&)>& monitor) {
    const bool left = system.measure_preconditioned && method_ != Method::cg;
    const LeftPreconditioned<Scalar, Exec> product(system);
    const Cycle<Scalar, Exec> cycle{.exec = system.exec,
                                    .ranks = system.ranks,
                                    .n = system.n,
                                    .A = left ? &product : system.A,
                                    .M = left ? nullptr : system.M,
                                    .measure_preconditioned = system.measure_preconditioned,
                                    .r = left ? system.z : system.r,
                                    .d = system.next,
                                    .start = start,
                                    .most_iterations = most_iterations,
                                    .restart = std::min(restart(options), options.max_iterations),
                                    .monitor = monitor,
                                    .workspace = methods_vectors_};
    methods_vectors_.rewind();
    system.scale(cycle.r, 1 / unit);
    const Progress end = method_ == Method::cg ? cg(cycle) : method_ == Method::gmres ? gmres(cycle) : bicgstab(cycle);
    system.scale(system.next, unit, system.x);
    return end;
  }

  Method method_ = Method::cg;
  Erased<Scalar, Exec> A_;
  std::shared_ptr<const LinearMap<Scalar, Exec>> M_;
  SolveOptions options_;
  Workspace<Exec> vectors_, methods_vectors_;
  double global_rows_ = 0;

  std::atomic<bool> busy_ = false;
};

}  // namespace

template <class Scalar, class Exec>
std::shared_ptr<AnySolver<Scalar, Exec>> AnySolver<Scalar, Exec>::make(std::string_view method,
                                                                       const Erased<Scalar, Exec>& A,
                                                                       const std::optional<Erased<Scalar, Exec>>& M,
                                                                       const SolveOptions& options) {
  return std::make_shared<Driver<Scalar, Exec>>(method, A, M, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template class AnySolver<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
