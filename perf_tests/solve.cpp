#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/solvers/solver.hpp>

#include "commands.hpp"
#include "preconditioning.hpp"
#include "problems/patterns.hpp"
#include "unknowns.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

/// This rank's rows of the file, or of the problem's own load; or no columns if there is neither.
template <class Scalar>
Table given_loads(const Operands<Scalar>& o) {
  const Options& options = o.options;
  const int rows = o.spread.global_rows;
  if (options.rhs.empty()) return o.spread.own_part(o.spread.body.load);
  if (options.rhs == "ones") return {o.raw.rows, 1, 1, std::vector<double>(o.raw.rows, 1)};
  Table whole;
  together(world().ranks, [&] {
    if (world().rank > 0) return;
    whole = read_table<Scalar>(options.rhs);
    if (whole.rows == 1 && rows != 1) std::swap(whole.rows, whole.columns);
    if (whole.rows != rows) {
      throw nonzero::Error(join(options.rhs, " has ", whole.rows, whole.columns > 1 ? " rows" : " elements", ", but ",
                                o.results.name, " has ", rows, " rows"));
    }
    if (whole.columns > 1 && options.load_cases > 0 && options.load_cases != whole.columns)
      throw nonzero::Error(
          join(options.rhs, " has ", whole.columns, " columns, but --columns is ", options.load_cases));
  });
  return o.spread.own_part(whole);
}

/// Further load cases weight each row of the first by a number from 0.5 to 1.5, the same on any number of ranks.
template <class Scalar>
Kokkos::View<Scalar*> with_load_cases(const Operands<Scalar>& o, const Kokkos::View<Scalar*>& first, int count) {
  Kokkos::View<Scalar*> all;
  together(world().ranks, [&] {
    if (2.0 * sizeof(Scalar) * count * o.raw.rows > std::min(memory_capacity(true), memory_capacity(on_host<Exec>)))
      throw nonzero::Error(join("the memory cannot hold ", count, " columns for ", o.results.name));
    std::vector<Scalar> list = downloaded(Exec(), first);
    for (std::uint64_t k = 1; k < static_cast<std::uint64_t>(count); ++k) {
      for (int i = 0; i < o.raw.rows; ++i) {
        const double weight = 0.5 + uniform(k << 32 | o.spread.original(o.raw.first_row + i));
        list.push_back(list[i] * static_cast<real_t<Scalar>>(weight));
      }
    }
    all = uploaded(Exec(), "bench::vector", list);
  });
  return all;
}

/// This rank's rows that have only a diagonal value, and 0 in every column of b, as a mesh problem's held dofs do.
template <class Scalar>
std::vector<Index> held_rows(const Operands<Scalar>& o, const std::vector<Scalar>& b) {
  std::vector<Index> rows;
  for (int i = 0; i < o.raw.rows; ++i) {
    const auto row = o.spread.A.view().row(i);
    bool on_diagonal = false, elsewhere = false;
    for (int k = 0; k < row.size(); ++k)
      (row.column(k) == o.raw.first_row + i ? on_diagonal : elsewhere) |= row.value(k) != Scalar(0);
    for (std::size_t at = i; at < b.size(); at += o.raw.rows) elsewhere |= b[at] != Scalar(0);
    if (on_diagonal && !elsewhere) rows.push_back(i);
  }
  return rows;
}

template <class Scalar>
class SolveRace {
  using Vector = Kokkos::View<Scalar*>;

 public:
  SolveRace(const Problem& problem, const Options& options)
      : o_(problem, options),
        loads_(given_loads(o_)),
        x_(o_, std::max({1, loads_.columns, options.load_cases})),
        preconditioning_(o_) {
    together(world().ranks, [&] {
      for (Vector* v : {&b_, &r_, &z_}) *v = filled<Scalar, Exec>(Exec(), "bench::vector", o_.raw.rows, Scalar(1));
      if (loads_.columns > 0) b_ = on_device<Scalar>(loads_);
    });
    const Stored<Scalar> plain = o_.store("crs");
    A_ = plain.A;
    if (loads_.columns == 0) nonzero::multiply(A_, r_, b_);
    if (x_.count() > std::max(1, loads_.columns)) b_ = with_load_cases(o_, b_, x_.count());
    if (options.constrained) fixed_ = {held_rows(o_, downloaded(Exec(), b_))};
    if (options.preconditioner == "jacobi")
      jacobi_ = PreconditionerMap<Scalar, Exec>::build(Exec(), plain.with_entries(), nonzero::JacobiOptions());
    Exec().fence();
  }

  ProblemResults run() {
    return x_.race([&](std::string_view name) { return ways_of(name); },
                   [&](const Outcome& outcome) { return check(outcome); });
  }

 private:
  Vector load(int k) const { return column_in(b_, o_.raw.rows, k); }

  SolveSetups ways_of(std::string_view name) const {
    if (!is_peer(name)) return {[this, name] { return ours(name); }};
    const RawSystem raw{.product = o_.raw,
                        .columns = x_.count(),
                        .b = b_.data(),
                        .inverse_diagonal = jacobi_ ? jacobi_->diagonal() : nullptr,
                        .x = x_.all().data(),
                        .r = r_.data(),
                        .z = z_.data(),
                        .near_null_space = preconditioning_.near_null_space(),
                        .mesh = preconditioning_.mesh(),
                        .options = o_.options,
                        .ranks = world().size};
    if (name == "petsc" || name == "hypre") return module_solves(name, raw);
    if (name == "mkl") throw Unsuited("it is a peer for the product only");
    return textbook_cg(raw, peer_products(name, o_.raw), name == "kokkos-kernels" ? kokkos_blas : cublas);
  }

  Solve ours(std::string_view name) const {
    const Options& given = o_.options;
    const Preconditioned<Scalar> system = preconditioning_.set_up(name, fixed_);
    const auto solver = nonzero::make_solver(given.solver, system.A, system.M, given.solve);
    // One step allocates the workspace, which the textbook peers are given. Multigrid races set-up plus solve.
    if (!given.uses_multigrid()) {
      nonzero::SolveOptions one_step = solver.options();
      one_step.monitor = [](const nonzero::Iteration& iteration) { return iteration.number == 0; };
      fill(Exec(), x_.all().data(), length(b_), Scalar(0));
      solve_columns(solver, one_step, x_.count() > 1);
    }

    Solve solve = system.solve;
    if (!fixed_.empty()) {
      const auto count = static_cast<Index>(sum_over_ranks(static_cast<double>(fixed_[0].size())));
      solve.report = [count, rest = solve.report] { return join("Constrained fixes ", count, " dofs\n", rest()); };
    }
    solve.run = [solver, this](bool with_history) {
      std::vector<double> history;
      nonzero::SolveOptions options = solver.options();
      if (with_history) {
        options.monitor = [&](const nonzero::Iteration& iteration) {
          if (iteration.column == 0) history.push_back(iteration.relative_residual);
          return true;
        };
      }
      Outcome outcome = solve_columns(solver, options, x_.count() > 1);
      outcome.history = history;
      return outcome;
    };
    if (x_.count() > 1) solve.one_by_one = [solver, this] { return solve_columns(solver, solver.options(), false); };
    return solve;
  }

  Outcome solve_columns(const nonzero::Solver<Scalar>& solver, const nonzero::SolveOptions& options,
                        bool at_once) const {
    const auto solve = [&](const auto& b, const auto& x) {
      return fixed_.empty() ? solver.solve(b, x, options) : solver.solve(b, x, nonzero::fixed_at(0), options);
    };
    std::vector<nonzero::SolveResult> results;
    if (at_once) results = solve(as_left(b_, o_.raw.rows, x_.count()), x_.all());
    return of_columns(x_.count(), [&](int k) {
      const nonzero::SolveResult result = at_once ? results[k] : solve(load(k), x_.column(k));
      return Outcome{result.iterations, to_string(result.status), result.cause};
    });
  }

  /// With the plain product, whose rounding may differ from the solver's by as much as the tolerance.
  Verdict check(const Outcome& outcome) const {
    const Options& options = o_.options;
    Verdict verdict{0, x_.norm(), outcome.status == "converged"};
    for (int k = 0; k < x_.count(); ++k) {
      Kokkos::deep_copy(r_, load(k));
      nonzero::multiply(-1, A_, x_.column(k), 1, r_);
      const double residual = norm_over_ranks(r_), norm_of_b = norm_over_ranks(load(k));
      verdict.error = worse(verdict.error, residual == 0 ? 0 : residual / norm_of_b);
      verdict.ok &= residual <= 2 * std::max(options.solve.rtol * norm_of_b, options.solve.atol);
    }
    return verdict;
  }

  Operands<Scalar> o_;
  Table loads_;
  Unknowns<Scalar> x_;
  Preconditioning<Scalar> preconditioning_;
  nonzero::Operator<Scalar> A_;  // the kernel crs
  Vector b_, r_, z_;
  DofLists fixed_;      // empty without --constrained
  Map<Scalar> jacobi_;  // for the peers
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
