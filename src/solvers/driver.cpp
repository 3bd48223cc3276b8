// The loop around every method. It recomputes the residual from x, and has the method correct x until the judge says
// stop.
#include <algorithm>
#include <atomic>
#include <nonzero/core/detail/solve_count.hpp>
#include <nonzero/solvers/solver.hpp>

#include "core/column_ranges.hpp"
#include "solvers/cg_columns.hpp"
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
SolveOptions agreed(const Ranks& ranks, const SolveOptions& own, Index columns) {
  struct Demands {  // of each, the largest holds
    double minus_rtol, minus_atol, max_iterations, restart, preconditioned_residual, monitor, columns, minus_columns;
  };
  Reduced<Demands> reduced{{.minus_rtol = -own.rtol,
                            .minus_atol = -own.atol,
                            .max_iterations = 1.0 * own.max_iterations,
                            .restart = 1.0 * own.restart,
                            .preconditioned_residual = own.preconditioned_residual ? 1.0 : 0.0,
                            .monitor = own.monitor ? 1.0 : 0.0,
                            .columns = static_cast<double>(columns),
                            .minus_columns = -static_cast<double>(columns)}};
  ranks.largest(reduced.parts(), reduced.count);
  const Demands& all = reduced.sums;
  if (all.columns != -all.minus_columns)
    throw SharedError(Cause::argument, join("nonzero::solve: b has ", -all.minus_columns, " columns on one rank, and ",
                                            all.columns, " on another"));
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

  std::vector<SolveResult> solve(const Exec& exec, const Columns<const Scalar>& b, const Columns<Scalar>& x,
                                 const FixedValues<Scalar>* /*g*/, const SolveOptions& given) override {
    const Region region("Nonzero::solve");
    if (busy_.exchange(true)) fail("solve", "this solver is in the middle of another solve");
    const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> release(&busy_,
                                                                                   [](auto* busy) { *busy = false; });
    together(ranks_.get(), [&] { check_arguments(b, x, given); });
    ++solves_begun;
    options_in_use_.reset();
    if (ranks_) options_in_use_ = agreed(*ranks_, given, x.count);
    std::vector<SolveResult> results;
    const Index at_once = method_.shares_passes ? CgColumns<Scalar, Exec>::most_columns : 1;
    for (Index k = 0; k < x.count; k += at_once) {
      const Index count = smaller(at_once, x.count - k);
      vectors_.rewind();
      if (count == 1) {
        results.push_back(solve_one(exec, b.column(k), x.column(k), given, {k, x.count}));
      } else {
        const auto found =
            solve_together(exec, columns_from(b, k, count), columns_from(x, k, count), given, {k, x.count});
        results.insert(results.end(), found.begin(), found.end());
      }
    }
    wait_for(exec);
    return results;
  }

 private:
  /// Among the caller's columns.
  struct Place {
    Index first, of;
  };

  void check_arguments(const Columns<const Scalar>& b, const Columns<Scalar>& x, const SolveOptions& given) const {
    const Index n = A_->rows();
    check("solve", given);
    if (b.rows != n) fail("solve", "b has length ", b.rows, ", but A has ", n, " rows");
    if (x.rows != n) fail("solve", "x has length ", x.rows, ", but A has ", n, " columns");
    if (b.count != x.count) fail("solve", "b has ", b.count, " columns, but x has ", x.count);
    if (overlap(footprint_of(b), footprint_of(x))) fail("solve", "b and x overlap in memory");
  }

  const LinearMap<Scalar, Exec>* preconditioner() const {
    return M_ && method_.needs_definite ? &M_->definite() : M_.get();
  }

  void solve_across(const std::shared_ptr<const Ranks>& ranks) {
    ranks_ = ranks;
    global_rows_ = static_cast<double>(A_->rows());
    if (ranks_) ranks_->sum(&global_rows_, 1);
  }

  /// Calls `multiply`, which applies A, and returns the options to solve with. It comes before any sum, because it
  /// shows whether an operator that names no ranks exchanges ghosts all the same. Its sums then have to span those
  /// ranks, or they would stop at different times.
  template <class Multiply>
  const SolveOptions& after_first_product(const Multiply& multiply, const SolveOptions& given, const Place& place) {
    const RanksListener listener;
    multiply();
    if (!ranks_ && listener.heard()) {
      solve_across(listener.heard());
      options_in_use_ = agreed(*ranks_, given, place.of);
    }
    return options_in_use_ ? *options_in_use_ : given;
  }

  SolveResult solve_one(const Exec& exec, const Strided<const Scalar>& b, const Strided<Scalar>& x,
                        const SolveOptions& given, const Place& place) {
    System system{exec, ranks_.get(), A_->rows(), A_.get(), preconditioner(), b};
    system.prepare(vectors_);
    system.gather({x.data, x.length, x.stride}, system.x);
    const SolveOptions& options = after_first_product([&] { (*system.A)(exec, system.x, system.next); }, given, place);
    system.ranks = ranks_.get();
    if (options.preconditioned_residual && M_) system.precondition_residual(vectors_);

    const Residual of_zero = system.residual(nullptr, nullptr);
    if (of_zero.plain == 0) fill(exec, system.x, system.n, Scalar(0));
    Judge judge({options, system.ranks, epsilon<Scalar>, method_.minimizes_residual, static_cast<int>(place.first)},
                of_zero, of_zero.plain == 0 ? of_zero : system.residual(system.x, system.next));
    while (!judge.is_done()) {
      const Progress run = correct(system, judge, options);
      (*system.A)(exec, system.next, system.r);
      if (judge.accept(run, system.residual(system.next, system.r))) std::swap(system.x, system.next);
    }
    system.scatter(system.x, x);
    return judge.result();
  }

  std::vector<SolveResult> solve_together(const Exec& exec, const Columns<const Scalar>& b, const Columns<Scalar>& x,
                                          const SolveOptions& given, const Place& place) {
    CgColumns<Scalar, Exec> cg{exec, ranks_.get(), *A_, preconditioner(), sums_, b};
    const SolveOptions& options = after_first_product([&] { cg.start(vectors_, x); }, given, place);
    cg.ranks = ranks_.get();
    return cg.solve(options, static_cast<int>(place.first), x);
  }

  /// Makes one run, and leaves the corrected iterate in `system.next`.
  Progress correct(const System& system, Judge& judge, const SolveOptions& options) {
    const double unit = judge.unit();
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
                                .start = judge.start(),
                                .most_iterations = judge.iterations_left(),
                                .options = options,
                                .global_rows = global_rows_,
                                .monitor = judge.monitor(),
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
  std::optional<SolveOptions> options_in_use_;  // across ranks, during a solve
  Workspace<Exec> vectors_, methods_vectors_;
  ScratchVector<double, Exec> sums_;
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
    if (name == "minres") method = compiled_minres<Scalar, Exec>();
    if (method.run == nullptr) fail("Solver", "the method is '", name, "', but must be cg, bicgstab, gmres or minres");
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
