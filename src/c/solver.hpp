// What an nz_solver is: a method and a preconditioner that follow their matrix through tuning and new values.
#pragma once

#include <map>
#include <nonzero/solvers/lobpcg.hpp>

#include "c/matrix.hpp"
#include "c/options.hpp"
#include "c/ranks.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::c {

struct SolverObject : Object {
  nz_type type = NZ_DOUBLE;
  Options options;
  std::string report;               // that the caller points to
  std::vector<const char*> causes;  // for each column of the last solve
};

/// Across ranks, whatever can fail in it does so on all or on none.
template <class Scalar>
class SolverOf final : public SolverObject {
  using Matrix = std::shared_ptr<MatrixOf<Scalar>>;
  using State = detail::SolverState<Scalar, Exec>;

 public:
  SolverOf(Matrix A, std::string_view method, std::string_view preconditioner) : A_{std::move(A)} {
    type = type_of<Scalar>;
    together(ranks(), [&] {
      options.method = detail::choose_method(method, options.of_method());
      options.preconditioner = detail::PreconditionerChoice::named(preconditioner);
      detail::require_possible_choice<Scalar, Exec>(options.preconditioner);
    });
    state_ = State::make(options.method, product(), std::nullopt, {});  // which refuses a wrong shape at once
    require_same("the preconditioner", options.preconditioner.name());
    require_same("keep_preconditioner", options.keep_preconditioner ? 1.0 : 0.0);
  }

  const MatrixOf<Scalar>& matrix() const { return *A_.matrix; }
  const detail::Ranks* ranks() const { return matrix().ranks.get(); }

  template <class Value>
  void require_same(std::string_view what, const Value& value) const {
    detail::require_same(ranks(), "Solver", what, value);
  }

  /// Calls `edit` with a copy of the options, and takes that unless any rank refuses. `edit` returns whether it gave
  /// the preconditioner something that is no number.
  template <class Edit>
  void change(const Edit& edit) {
    Options next;
    bool needs_set_up = false;
    together(ranks(), [&] {
      next = options;
      needs_set_up = edit(next) || next.preconditioner.table().numbers() != options.preconditioner.table().numbers();
      if (needs_set_up) detail::require_possible_choice<Scalar, Exec>(next.preconditioner);
    });
    require_same("keep_preconditioner", next.keep_preconditioner ? 1.0 : 0.0);
    if (on_any_rank(ranks(), needs_set_up)) is_set_up_ = false;
    options = std::move(next);
  }

  /// `option` lives as long as the program.
  void set_matrix(std::string_view option, Matrix matrix) {
    require_same("the option", option);
    if (options.preconditioner.table().find(option) == nullptr) return;
    given_[option] = {std::move(matrix)};
    is_set_up_ = false;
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
    require_same("whether M is given", M ? 1.0 : 0.0);
    A_.matrix->catch_up(exec);
    if (M) M->catch_up(exec);
    detail::EigenProblem<Scalar, Exec> problem{
        .K = product(),
        .options = {options.solve.rtol, options.solve.atol, options.solve.max_iterations, options.near}};
    if (M) problem.M = map_of(M->as_operator());
    problem.check();
    follow(exec);
    problem.preconditioner = preconditioner_;
    EigenResult result = problem.solve(exec, x);
    causes = {result.cause};
    return result;
  }

  /// In the form that the method takes.
  void precondition(const Exec& exec, Op op, const detail::Columns<Scalar>& r, const detail::Columns<Scalar>& z) {
    follow(exec);
    (state_->is_hermitian() ? preconditioner_->definite() : *preconditioner_).apply(exec, op, r.as_const(), {}, z);
  }

  std::string describe_preconditioner() const { return preconditioner_ ? preconditioner_->report() : std::string(); }

 private:
  detail::MapPointer<Scalar, Exec> product() const { return map_of(matrix().as_operator()); }

  void follow(const Exec& exec) {
    A_.matrix->catch_up(exec);
    bool has_new_values = A_.is_updated();
    for (auto& [option, other] : given_) {
      other.matrix->catch_up(exec);
      has_new_values |= other.is_updated();
      if (other.is_retuned()) is_set_up_ = false;  // the preconditioner holds a form of it that gets no more values
    }
    const bool takes_values = !is_set_up_ || !options.keep_preconditioner;
    if (!is_set_up_ || (takes_values && has_new_values) || (A_.is_retuned() && preconditioner_->keeps_matrix()))
      renew_preconditioner(exec);
    if (!is_set_up_ || A_.is_retuned()) state_ = State::make(options.method, product(), preconditioner_, {});
    A_.mark_seen(takes_values);
    for (auto& [option, other] : given_) other.mark_seen(takes_values);
    is_set_up_ = true;
  }

  void renew_preconditioner(const Exec& exec) {
    detail::MapPointer<Scalar, Exec> A;
    together(ranks(), [&] { A = A_.matrix->with_entries(exec); });
    if (is_set_up_) return preconditioner_->update_values(exec, A);
    Options whole;
    together(ranks(), [&] {
      whole = options;
      for (auto& [option, other] : given_) whole.give(option, SharedMatrix(other.matrix->with_entries(exec)));
    });
    preconditioner_ = detail::PreconditionerMap<Scalar, Exec>::build(exec, A, whole.preconditioner);
  }

  Followed<Scalar> A_;
  std::map<std::string_view, Followed<Scalar>> given_;  // the options that are matrices
  bool is_set_up_ = false;                              // with the options as they are; the same on all ranks
  std::shared_ptr<detail::PreconditionerMap<Scalar, Exec>> preconditioner_;
  std::shared_ptr<State> state_;
};

}  // namespace nonzero::c
