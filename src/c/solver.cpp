// The calls on a solver. They take the caller's arguments, so that what one rank gets wrong is an error on all.
#include "c/solver.hpp"

#include "c/indices.hpp"

namespace nonzero::c {
namespace {

static_assert(NZ_CONVERGED == static_cast<int>(SolveStatus::converged) &&
              NZ_STOPPED == static_cast<int>(SolveStatus::stopped));

/// Calls `work(session, solver)` with the SolverOf that the handle stands for.
template <class Work>
nz_status call_on(const char* function, const nz_solver* handle, const Work& work) {
  return call(function, [&](Session& session) {
    const auto any = session.find<SolverObject>("solver", handle);
    with_scalar(any->type, [&]<class Scalar>(Scalar) { work(session, static_cast<SolverOf<Scalar>&>(*any)); });
  });
}

/// Another matrix, which has to go with A.
template <class Scalar>
std::shared_ptr<MatrixOf<Scalar>> take_matrix(const Session& session, const char* name, const nz_matrix* handle,
                                              const MatrixOf<Scalar>& A) {
  auto other = find_like(session, name, handle, A);
  require_same_ranks(name, *other, A);
  return other;
}

template <class Scalar>
void set_matrix(const Session& session, SolverOf<Scalar>& solver, const char* option, const nz_matrix* handle) {
  std::string_view name;
  std::shared_ptr<MatrixOf<Scalar>> matrix;
  together(solver.ranks(), [&] {
    name = Options::matrix_named(&required("option", option));
    matrix = take_matrix(session, option, handle, solver.matrix());
  });
  solver.set_matrix(name, matrix);
}

/// Of a near null space. Under "saddle-point" they may be those of K, which only the set-up knows.
template <class Scalar>
Index rows_for_multigrid(const SolverOf<Scalar>& solver, Index given) {
  const Index all = solver.matrix().rows;
  const bool is_saddle_point = solver.options.preconditioner.template as<SaddlePointOptions>() != nullptr;
  return is_saddle_point && given != NZ_ANY_LENGTH && given < all ? given : all;
}

/// Only the array tells how many there are, since the gradient may come later.
template <class Scalar>
Coordinates take_vertices(const Session& session, int axes, const nz_array& coordinates) {
  const Index length = resolved(session, "coordinates", coordinates).length;
  if (length == NZ_ANY_LENGTH) refuse("coordinates needs its length, since A does not tell the number of vertices");
  if (length % axes != 0) refuse("coordinates has ", length, " elements, which are not ", axes, " for each vertex");
  const auto given = Argument<Scalar>(session, "coordinates", coordinates, length, "its length").shared_or_copied();
  const Kokkos::View<Scalar**, Kokkos::LayoutRight> copy(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::coordinates"), length / axes, axes);
  detail::copy_view(session.exec, Array<Scalar, Exec>(copy.data(), length), given);
  detail::wait_for(session.exec);
  return copy;
}

template <class Scalar>
void set_coordinates(const Session& session, SolverOf<Scalar>& solver, int axes, const nz_array& coordinates,
                     const RigidBodyOptions& kind) {
  solver.require_same("axes", axes);
  solver.change([&](Options& options) {
    if (axes != 2 && axes != 3) refuse("axes is ", axes, ", but must be 2 or 3");
    if (options.preconditioner.table().find("coordinates") != nullptr)
      return options.give("coordinates", take_vertices<Scalar>(session, axes, coordinates));
    const int dofs = kind.rotations ? axes * (axes + 1) / 2 : axes;
    const Index given = resolved(session, "coordinates", coordinates).length;
    const Index rows = rows_for_multigrid(solver, given == NZ_ANY_LENGTH ? given : given * dofs / axes);
    if (rows % dofs != 0) refuse("the coordinates are for ", rows, " rows, which are not ", dofs, " for each node");
    const auto all = Argument<Scalar>(session, "coordinates", coordinates, rows / dofs * axes,
                                      kind.rotations ? "the nodes times the axes" : by_rows)
                         .shared_or_copied();
    const Kokkos::View<const Scalar**, Kokkos::LayoutRight> points(all.data(), rows / dofs, axes);
    options.set("block_size", dofs);
    return options.give("near_null_space", NearNullSpace(rigid_body_modes(session.exec, points, kind)));
  });
}

template <class Scalar>
NearNullSpace take_vectors(const Session& session, const SolverOf<Scalar>& solver, const nz_columns& vectors) {
  const Index rows = rows_for_multigrid(solver, resolved(session, "vectors", vectors.first).length);
  Stage stage;  // the session's would stay this large
  const auto given = Argument<Scalar>(session, "vectors", vectors, rows, by_rows).staged(stage);
  const Kokkos::View<Scalar**, Kokkos::LayoutLeft> copy(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::near_null_space"), rows, vectors.count);
  detail::copy_view(session.exec, Array<Scalar, Exec>(copy.data(), given.size()), given);
  detail::wait_for(session.exec);
  return copy;
}

/// g is null for a matrix without constraints.
template <class Scalar>
void solve(Session& session, SolverOf<Scalar>& solver, const nz_columns& b, const nz_columns& x, const nz_columns* g,
           nz_result* results, Index result_count) {
  std::optional<Argument<Scalar>> in, out;
  detail::Columns<Scalar> given, guess;
  detail::FixedValues<Scalar> fixed;
  together(solver.ranks(), [&] {
    if (result_count > 0) required("result", results);
    in.emplace(session, "b", b, solver.matrix().rows, by_rows);
    out.emplace(session, "x", x, solver.matrix().cols, by_columns);
    if (x.count != b.count) refuse("b has ", b.count, " columns, but x has ", x.count);
    if (result_count != b.count) refuse("b has ", b.count, " columns, but there are ", result_count, " results");
    if (in->overlaps(*out)) refuse("b and x overlap in memory");
    if (g != nullptr) {
      const auto values = take_fixed_values(session, solver.matrix(), *g);
      if (values.overlaps(*out)) refuse("g and x overlap in memory");
      fixed = by_lists(solver.matrix(), values.staged_columns(session.fixed));
    } else if (solver.matrix().constrained() != nullptr) {
      refuse("A is constrained, so it needs the fixed values: call nz_solve_fixed_at, or in Fortran give fixed_at");
    }
    given = in->staged_columns(session.input);
    guess = out->staged_columns(session.output);
    detail::wait_for(session.exec);
  });
  const std::vector<SolveResult> found = solver.solve(session.exec, given, guess, g != nullptr ? &fixed : nullptr);
  out->unstage(session.output);
  detail::wait_for(session.exec);
  for (Index k = 0; k < result_count; ++k)
    results[k] = {static_cast<int>(found[k].status), found[k].iterations, found[k].relative_residual};
}

template <class Scalar>
void solve_modes(Session& session, SolverOf<Scalar>& solver, const nz_matrix* M, const nz_columns& x,
                 const nz_array& eigenvalues, nz_result* result) {
  std::shared_ptr<MatrixOf<Scalar>> mass;
  std::optional<Argument<Scalar>> vectors, values;
  detail::Columns<Scalar> guess;
  Array<Scalar, Exec> room;
  together(solver.ranks(), [&] {
    required("result", result);
    if (M != nullptr) mass = take_matrix(session, "M", M, solver.matrix());
    vectors.emplace(session, "x", x, solver.matrix().rows, by_rows);
    values.emplace(session, "eigenvalues", eigenvalues, x.count, "the columns of x");
    if (values->overlaps(*vectors)) refuse("eigenvalues and x overlap in memory");
    guess = vectors->staged_columns(session.output);
    room = values->staged(session.input, false);
    detail::wait_for(session.exec);
  });
  const EigenResult found = solver.solve_modes(session.exec, mass, guess);
  const std::vector<Scalar> rounded(found.eigenvalues.begin(), found.eigenvalues.end());
  detail::copy_view(session.exec, room, Kokkos::View<const Scalar*, Kokkos::HostSpace>(rounded.data(), rounded.size()));
  values->unstage(session.input);
  vectors->unstage(session.output);
  detail::wait_for(session.exec);
  *result = {static_cast<int>(found.status), found.iterations, 0};
  for (const double residual : found.relative_residuals) {
    if (std::isnan(residual) || residual > result->relative_residual) result->relative_residual = residual;
  }
}

template <class Scalar>
void precondition(Session& session, SolverOf<Scalar>& solver, Op op, const nz_array& r, const nz_array& z) {
  std::optional<Argument<Scalar>> in, out;
  detail::Columns<Scalar> given, result;
  together(solver.ranks(), [&] {
    in.emplace(session, "r", r, solver.matrix().rows, by_rows);
    out.emplace(session, "z", z, solver.matrix().rows, by_rows);
    if (in->overlaps(*out) && !in->is_same_as(*out)) refuse("r and z overlap in memory, but are not the same vector");
    given = in->staged_columns(session.input);
    result = out->staged_columns(session.output, false);
  });
  solver.precondition(session.exec, op, given, result);
  out->unstage(session.output);
  in->release();
}

}  // namespace
}  // namespace nonzero::c

using namespace nonzero::c;

nz_status nz_solver_create(nz_solver** solver, const nz_matrix* A, const char* method, const char* preconditioner) {
  return call("nz_solver_create", [&](Session& session) {
    with_matrix(session, "A", A, [&]<class Scalar>(const std::shared_ptr<MatrixOf<Scalar>>& matrix) {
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
  return call_on("nz_solver_set", solver, [&](Session&, auto& own) {
    own.change([&](Options& options) {
      options.set(&required("option", option), value);
      return false;
    });
  });
}

nz_status nz_solver_set_coordinates(nz_solver* solver, int axes, nz_array coordinates) {
  return call_on("nz_solver_set_coordinates", solver,
                 [&](Session& session, auto& own) { set_coordinates(session, own, axes, coordinates, {}); });
}

nz_status nz_solver_set_shell_coordinates(nz_solver* solver, int axes, nz_array coordinates) {
  return call_on("nz_solver_set_shell_coordinates", solver, [&](Session& session, auto& own) {
    set_coordinates(session, own, axes, coordinates, {.rotations = true});
  });
}

nz_status nz_solver_set_nodes(nz_solver* solver, nz_array nodes) {
  return call_on("nz_solver_set_nodes", solver, [&](Session& session, auto& own) {
    own.change([&](Options& options) {
      const nonzero::RowList numbers = take_row_list(session, "nodes", nodes, nonzero::detail::largest_index<int>, 0);
      return options.give("nodes", numbers);
    });
  });
}

nz_status nz_solver_set_near_null_space(nz_solver* solver, nz_columns vectors) {
  return call_on("nz_solver_set_near_null_space", solver, [&](Session& session, auto& own) {
    own.change([&](Options& options) { return options.give("near_null_space", take_vectors(session, own, vectors)); });
  });
}

nz_status nz_solver_set_constraints(nz_solver* solver, nz_array constraints, int base) {
  return call_on("nz_solver_set_constraints", solver, [&](Session& session, auto& own) {
    own.change([&](Options& options) {
      const nonzero::RowList rows = take_row_list(session, "constraints", constraints, own.matrix().rows, base);
      return options.give("constraints", rows);
    });
  });
}

nz_status nz_solver_set_matrix(nz_solver* solver, const char* option, const nz_matrix* matrix) {
  return call_on("nz_solver_set_matrix", solver,
                 [&](Session& session, auto& own) { set_matrix(session, own, option, matrix); });
}

nz_status nz_solver_set_schur(nz_solver* solver, const nz_matrix* schur) {
  return call_on("nz_solver_set_schur", solver,
                 [&](Session& session, auto& own) { set_matrix(session, own, "schur", schur); });
}

nz_status nz_solver_set_monitor(nz_solver* solver, nz_monitor monitor, void* context) {
  return call("nz_solver_set_monitor", [&](Session& session) {
    const nonzero::Monitor relay = [=](const nonzero::Iteration& step) {
      const nz_iteration iteration = {step.number, step.column, step.residual, step.relative_residual};
      return monitor(&iteration, context) != 0;
    };
    session.find<SolverObject>("solver", solver)->options.solve.monitor = monitor != nullptr ? relay : nullptr;
  });
}

nz_status nz_solve(nz_solver* solver, nz_array b, nz_array x, nz_result* result) {
  return call_on("nz_solve", solver, [&](Session& session, auto& own) {
    solve(session, own, one_column(b), one_column(x), nullptr, result, 1);
  });
}
nz_status nz_solve_s(nz_solver* solver, const float* b, float* x, nz_memory memory, nz_result* result) {
  return nz_solve(solver, unsized(b, memory), unsized(x, memory), result);
}
nz_status nz_solve_d(nz_solver* solver, const double* b, double* x, nz_memory memory, nz_result* result) {
  return nz_solve(solver, unsized(b, memory), unsized(x, memory), result);
}

nz_status nz_solve_columns(nz_solver* solver, nz_columns b, nz_columns x, nz_result* results, int64_t result_count) {
  return call_on("nz_solve_columns", solver,
                 [&](Session& session, auto& own) { solve(session, own, b, x, nullptr, results, result_count); });
}

nz_status nz_solve_fixed_at(nz_solver* solver, nz_columns b, nz_columns x, nz_columns g, nz_result* results,
                            int64_t result_count) {
  return call_on("nz_solve_fixed_at", solver,
                 [&](Session& session, auto& own) { solve(session, own, b, x, &g, results, result_count); });
}

nz_status nz_solve_modes(nz_solver* solver, const nz_matrix* M, nz_columns x, nz_array eigenvalues, nz_result* result) {
  return call_on("nz_solve_modes", solver,
                 [&](Session& session, auto& own) { solve_modes(session, own, M, x, eigenvalues, result); });
}

nz_status nz_solver_precondition(nz_solver* solver, nz_array r, nz_array z) {
  return call_on("nz_solver_precondition", solver,
                 [&](Session& session, auto& own) { precondition(session, own, nonzero::Op::none, r, z); });
}
nz_status nz_solver_precondition_transposed(nz_solver* solver, nz_array r, nz_array z) {
  return call_on("nz_solver_precondition_transposed", solver,
                 [&](Session& session, auto& own) { precondition(session, own, nonzero::Op::transpose, r, z); });
}

nz_status nz_solver_report(nz_solver* solver, const char** report) {
  return call_on("nz_solver_report", solver, [&](Session&, auto& own) {
    const char*& text = required("report", report);
    own.report = own.describe_preconditioner();
    text = own.report.c_str();
  });
}

nz_status nz_solver_cause(const nz_solver* solver, int64_t column, const char** cause) {
  return call("nz_solver_cause", [&](Session& session) {
    const auto own = session.find<SolverObject>("solver", solver);
    if (column < 0 || column >= std::ssize(own->causes))
      refuse("the last solve gave ", own->causes.size(), " results, and none for this column");
    required("cause", cause) = own->causes[column];
  });
}

nz_status nz_solver_destroy(nz_solver* solver) {
  return call("nz_solver_destroy", [&](Session& session) { session.destroy<SolverObject>("solver", solver); });
}
