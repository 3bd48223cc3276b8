// What an nz_solver is: a method and a preconditioner that follow their matrix through tuning and new values.
#pragma once

#include <nonzero/solvers/lobpcg.hpp>

#include "c/matrix.hpp"
#include "c/options.hpp"
#include "c/ranks.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::c {

struct SolverObject : Object {
  nz_type type = NZ_DOUBLE;
  Options options;
  bool set_up = false;              // with the options as they are; the same on all ranks
  std::string report;               // that the caller points to
  std::vector<const char*> causes;  // for each column of the last solve
};

/// Across ranks, whatever can fail in it does so on all or on none.
template <class Scalar>
class SolverOf final : public SolverObject {
  using Matrix = std::shared_ptr<MatrixOf<Scalar>>;
  using State = detail::SolverState<Scalar, Exec>;

 public:
  SolverOf(Matrix A, std::string method, std::string preconditioner) : A_{std::move(A)}, method_(std::move(method)) {
    type = type_of<Scalar>;
    options.preconditioner = std::move(preconditioner);
    // These refuse a wrong name or shape at once.
    together(ranks(), [&] { detail::require_available(detail::kind_named(options.preconditioner)); });
    state_ = State::make(method_, product(), std::nullopt, {});
    require_same(ranks(), "the method", method_);
    require_same(ranks(), "the preconditioner", options.preconditioner);
  }

  const MatrixOf<Scalar>& matrix() const { return *A_.matrix; }
  const detail::Ranks* ranks() const { return matrix().ranks.get(); }

  /// Calls `edit` with a copy of the options, and takes that unless any rank refuses.
  template <class Edit>
  void change(const Edit& edit) {
    Options next;
    together(ranks(), [&] {
      next = options;
      edit(next);
      check(next);
    });
    require_same(ranks(), "keep_preconditioner", next.keep_preconditioner ? 1.0 : 0.0);
    if (next.preconditioner == "chebyshev") {
      require_same(ranks(), "degree", next.chebyshev.degree);
      require_same(ranks(), "eigenvalue_ratio", next.chebyshev.eigenvalue_ratio);
      require_same(ranks(), "largest_eigenvalue", next.chebyshev.largest_eigenvalue);
    }
    if (on_any_rank(ranks(), next.of_set_up() != options.of_set_up())) set_up = false;
    options = std::move(next);
  }

  void set_schur(Matrix schur) {
    schur_ = {std::move(schur)};
    set_up = false;
  }

  /// g may be null.
  std::vector<SolveResult> solve(const Exec& exec, const detail::Columns<Scalar>& b, const detail::Columns<Scalar>& x,
                                 const detail::FixedValues<Scalar>* g) {
    follow(exec);
    auto results = state_->solve(exec, b.as_const(), x, g, options.solve);
    causes.clear();
    for (const SolveResult& result : results) causes.push_back(result.cause);
    return results;
  }

  /// M may be null.
  EigenResult solve_modes(const Exec& exec, const Matrix& M, const detail::Columns<Scalar>& x) {
    require_same(ranks(), "whether M is given", M ? 1.0 : 0.0);
    A_.matrix->catch_up(exec);
    if (M) M->catch_up(exec);
    detail::EigenProblem<Scalar, Exec> problem{
        .K = product(), .options = {options.solve.rtol, options.solve.atol, options.solve.max_iterations}};
    if (M) problem.M = map_of(M->as_operator());
    problem.check();
    follow(exec);
    problem.preconditioner = inverse_;
    EigenResult result = problem.solve(exec, x);
    causes = {result.cause};
    return result;
  }

  std::string describe_preconditioner() const { return inverse_ ? inverse_->report() : std::string(); }

 private:
  detail::MapPointer<Scalar, Exec> product() const { return map_of(matrix().as_operator()); }

  /// Chebyshev and Gauss-Seidel check their options as they are made, before any set-up.
  void check(const Options& next) const {
    detail::check("Solver", next.solve);
    detail::check(next.amg);
    detail::check(next.ilu);
    if (next.of_set_up() == options.of_set_up()) return;
    if (next.preconditioner == "chebyshev") detail::make_map(*product(), next.chebyshev);
    if (next.preconditioner == "gauss-seidel") detail::make_map(*product(), next.gauss_seidel);
  }

  void follow(const Exec& exec) {
    A_.matrix->catch_up(exec);
    if (schur_.matrix) schur_.matrix->catch_up(exec);
    if (schur_.is_retuned()) set_up = false;  // the preconditioner holds a form of it that gets no more values
    const bool takes_values = !set_up || !options.keep_preconditioner;
    const bool outdated = (takes_values && (A_.is_updated() || schur_.is_updated())) ||
                          (A_.is_retuned() && options.preconditioner == "chebyshev");
    if (!set_up || outdated) {
      detail::MapPointer<Scalar, Exec> A;
      SharedMatrix schur;
      together(ranks(), [&] {
        A = A_.matrix->with_entries(exec);
        if (schur_.matrix) schur = SharedMatrix(schur_.matrix->with_entries(exec));
      });
      if (set_up) {
        inverse_->update_values(exec, A);
      } else {
        inverse_ = detail::PreconditionerMap<Scalar, Exec>::build(exec, A, options.kind(schur));
      }
    }
    if (!set_up || A_.is_retuned()) state_ = State::make(method_, product(), inverse_, {});
    A_.mark_seen(takes_values);
    schur_.mark_seen(takes_values);
    set_up = true;
  }

  Followed<Scalar> A_, schur_;
  std::string method_;
  std::shared_ptr<detail::PreconditionerMap<Scalar, Exec>> inverse_;
  std::shared_ptr<State> state_;
};

}  // namespace nonzero::c
