// An nz_solver: a Solver that follows its matrix through tuning and new values.
#include <nonzero/preconditioners/detail/inverse.hpp>
#include <nonzero/solvers/solver.hpp>

#include "c/matrix.hpp"

namespace nonzero::c {
namespace {

static_assert(NZ_CONVERGED == static_cast<int>(SolveStatus::converged) &&
              NZ_NOT_FINITE == static_cast<int>(SolveStatus::not_finite));

struct SolverObject : Object {
  SolveOptions options;
  AmgOptions amg;  // its block_size is block-jacobi's too
  IluOptions ilu;
  bool keep_preconditioner = false;
  bool set_up = false;  // with the options as they are

  virtual void solve(Session& session, const nz_array& b, const nz_array& x, nz_result* result) = 0;
  virtual void set_coordinates(Session& session, int axes, const nz_array& coordinates) = 0;

  void set(std::string_view option, double value) {
    const auto whole = [&] {
      if (!(std::abs(value) <= detail::largest_index<int>) || value != std::floor(value))
        refuse(option, " is ", value, ", but must be a whole number up to ", detail::largest_index<int>);
      return static_cast<int>(value);
    };
    const auto flag = [&] {
      if (value != 0 && value != 1) refuse(option, " is ", value, ", but must be 0 or 1");
      return value == 1;
    };
    SolveOptions next = options;
    AmgOptions next_amg = amg;
    IluOptions next_ilu = ilu;
    if (option == "rtol") {
      next.rtol = value;
    } else if (option == "atol") {
      next.atol = value;
    } else if (option == "max_iterations") {
      next.max_iterations = whole();
    } else if (option == "restart") {
      next.restart = whole();
    } else if (option == "preconditioned_residual") {
      next.preconditioned_residual = flag();
    } else if (option == "keep_preconditioner") {
      keep_preconditioner = flag();
    } else if (option == "block_size") {
      next_amg.block_size = whole();
    } else if (option == "strength_threshold") {
      next_amg.strength_threshold = value;
    } else if (option == "single_precision") {
      next_amg.single_precision = flag();
    } else if (option == "shift") {
      next_ilu.shift = value;
    } else {
      refuse("there is no option '", option, "'");
    }
    detail::check("Solver", next);
    detail::check(next_amg);
    detail::check(next_ilu);
    const auto of_set_up = [](const AmgOptions& a, const IluOptions& i) {
      return std::tie(a.block_size, a.strength_threshold, a.single_precision, i.shift);
    };
    if (of_set_up(next_amg, next_ilu) != of_set_up(amg, ilu)) set_up = false;
    std::tie(options, amg, ilu) = std::tie(next, next_amg, next_ilu);
  }
};

template <class Scalar>
class SolverOf final : public SolverObject {
 public:
  SolverOf(std::shared_ptr<MatrixOf<Scalar>> A, std::string method, std::string preconditioner)
      : A_(std::move(A)), method_(std::move(method)), preconditioner_(std::move(preconditioner)) {
    // These refuse a wrong name or shape at once.
    together(A_->ranks.get(), [&] { detail::require_available(detail::kind_named(preconditioner_)); });
    solver_ = Solver<Scalar>(method_, A_->as_operator());
  }

  void solve(Session& session, const nz_array& b, const nz_array& x, nz_result* result) override {
    std::optional<Argument<Scalar>> in, out;
    Array<Scalar, Exec> given, guess;
    together(A_->ranks.get(), [&] {
      required("result", result);
      in.emplace(session, "b", b, A_->rows, "the rows of A");
      out.emplace(session, "x", x, A_->cols, "the columns of A");
      if (in->overlaps(*out)) refuse("b and x overlap in memory");
      given = in->staged(session.input);
      guess = out->staged(session.output);
      detail::wait_for(session.exec);
    });
    follow(session.exec);
    const SolveResult found = solver_.solve(session.exec, given, guess, options);
    out->unstage(session.output);
    detail::wait_for(session.exec);
    *result = {static_cast<int>(found.status), found.iterations, found.relative_residual};
  }

  void set_coordinates(Session& session, int axes, const nz_array& coordinates) override {
    NearNullSpace modes;
    together(A_->ranks.get(), [&] {
      if (axes != 2 && axes != 3) refuse("axes is ", axes, ", but must be 2 or 3");
      if (A_->rows % axes != 0) refuse("A has ", A_->rows, " rows, which are not ", axes, " for each node");
      const auto all =
          Argument<Scalar>(session, "coordinates", coordinates, A_->rows, "the rows of A").shared_or_copied();
      modes = rigid_body_modes(session.exec,
                               Kokkos::View<const Scalar**, Kokkos::LayoutRight>(all.data(), A_->rows / axes, axes));
    });
    amg.near_null_space = modes;
    amg.block_size = axes;
    set_up = false;
  }

 private:
  void follow(const Exec& exec) {
    const bool retuned = tunings_ != A_->tunings;
    if (!set_up) {
      M_ = detail::Inverse<Scalar, Exec>::build(exec, A_->with_entries(exec), kind());
    } else if ((updates_ != A_->updates && !keep_preconditioner) || (retuned && preconditioner_ == "chebyshev")) {
      M_->update_values(exec, A_->with_entries(exec));
    }
    if (!set_up || !keep_preconditioner) updates_ = A_->updates;
    if (!set_up || retuned) solver_ = Solver<Scalar>(method_, A_->as_operator(), Operator<Scalar>(M_));
    tunings_ = A_->tunings;
    set_up = true;
  }

  detail::InverseKind kind() const {
    if (preconditioner_ == "block-jacobi") return BlockJacobiOptions{amg.block_size};
    if (preconditioner_ == "ilu") return ilu;
    if (preconditioner_ == "amg") return amg;
    return preconditioner_;
  }

  std::shared_ptr<MatrixOf<Scalar>> A_;
  std::string method_, preconditioner_;
  std::shared_ptr<detail::Inverse<Scalar, Exec>> M_;
  Solver<Scalar> solver_;
  Index tunings_ = 0, updates_ = 0;
};

}  // namespace
}  // namespace nonzero::c

using namespace nonzero::c;

nz_status nz_solver_create(nz_solver** solver, const nz_matrix* A, const char* method, const char* preconditioner) {
  return call("nz_solver_create", [&](Session& session) {
    with_matrix(session, A, [&]<class Scalar>(const std::shared_ptr<MatrixOf<Scalar>>& matrix) {
      together(matrix->ranks.get(), [&] {
        required("solver", solver);
        required("method", method);
        required("preconditioner", preconditioner);
      });
      *solver = session.add<nz_solver>(std::make_shared<SolverOf<Scalar>>(matrix, method, preconditioner));
    });
  });
}

nz_status nz_solver_set(nz_solver* solver, const char* option, double value) {
  return call("nz_solver_set", [&](Session& session) {
    session.find<SolverObject>("solver", solver)->set(&required("option", option), value);
  });
}

nz_status nz_solver_set_coordinates(nz_solver* solver, int axes, nz_array coordinates) {
  return call("nz_solver_set_coordinates", [&](Session& session) {
    session.find<SolverObject>("solver", solver)->set_coordinates(session, axes, coordinates);
  });
}

nz_status nz_solve(nz_solver* solver, nz_array b, nz_array x, nz_result* result) {
  return call("nz_solve",
              [&](Session& session) { session.find<SolverObject>("solver", solver)->solve(session, b, x, result); });
}
nz_status nz_solve_s(nz_solver* solver, const float* b, float* x, nz_memory memory, nz_result* result) {
  return nz_solve(solver, unsized(b, memory), unsized(x, memory), result);
}
nz_status nz_solve_d(nz_solver* solver, const double* b, double* x, nz_memory memory, nz_result* result) {
  return nz_solve(solver, unsized(b, memory), unsized(x, memory), result);
}

nz_status nz_solver_destroy(nz_solver* solver) {
  return call("nz_solver_destroy", [&](Session& session) { session.destroy<SolverObject>("solver", solver); });
}
