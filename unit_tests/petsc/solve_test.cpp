#include <petscdmshell.h>

#include "program.hpp"

namespace program {
namespace {

/// It takes 9 iterations, and 14 to 16. Without its rigid motions, the truss takes 20 to 22.
constexpr PetscInt on_diffusion = 11, on_truss = 18;

using NullSpace = Owned<MatNullSpace, MatNullSpaceDestroy>;

NullSpace rigid_motions(const Grid& grid, Mat A) {
  const std::vector<PetscReal> points = coordinates_of(grid, A);
  const Vector coordinates = known_vector(A);
  PetscScalar* values = nullptr;
  ok(VecGetArray(coordinates, &values));
  std::copy(points.begin(), points.end(), values);
  ok(VecRestoreArray(coordinates, &values));
  NullSpace space;
  ok(MatNullSpaceCreateRigidBody(coordinates, &space));
  return space;
}

TEST(Petsc, SolvesWithEachFormatAlsoIfARankHasNoRows) {
  for (const MatType type : {MATAIJ, MATBAIJ, MATSBAIJ}) {
    for (const bool idle : {false, true}) {
      SCOPED_TRACE(testing::Message() << type << (idle ? ", with an idle rank" : ""));
      EXPECT_LE(Solver(matrix_of({.type = type, .first_rank_is_idle = idle})).solve(), on_diffusion);

      const Grid truss{.dofs = 2, .type = type, .first_rank_is_idle = idle};
      const Matrix K = matrix_of(truss);
      ok(MatSetNearNullSpace(K, rigid_motions(truss, K)));
      const Solver solver(K, "-ksp_type cg");
      EXPECT_LE(solver.solve(), on_truss);
      ok(MatScale(K, 1e6));
      EXPECT_LE(solver.solve(), on_truss);
      EXPECT_TRUE(has(solver.view(), "set-ups: 1 anew, 1 for new values only"));
    }
  }
}

TEST(Petsc, GmresThatIsNotFlexibleReachesATightTolerance) {
  const Matrix A = matrix_of({.width = 200, .height = 150});
  EXPECT_LE(Solver(A, "-ksp_pc_side right -ksp_rtol 1e-12").solve(), 16);
  EXPECT_LE(Solver(A, "-ksp_pc_side left -ksp_rtol 1e-12").solve(), 16);

  const Solver cg(A, "-ksp_type cg");
  EXPECT_LE(cg.solve(), 16);
  EXPECT_TRUE(has(cg.view(), "rounded to 16 bits")) << "or the matrix is too small to show anything";
}

TEST(Petsc, TakesTheRigidMotionsInEachWayThatGamgDoes) {
  const Grid truss{.dofs = 2, .first_rank_is_idle = true};
  const Matrix K = matrix_of(truss);
  const PetscInt without = Solver(K, "-ksp_type cg").solve();
  const auto expect_gain = [&](const Solver& solver) {
    EXPECT_LT(solver.solve(), without);
    EXPECT_TRUE(has(solver.view(), "in blocks of 3")) << "a coarse node has a dof for each motion";
  };

  for (const int times : {1, 2}) {  // for each node, and for each row
    const Solver solver(K, "-ksp_type cg");
    std::vector<PetscReal> points = coordinates_of(truss, K, times);
    ok(PCSetCoordinates(solver.pc(), 2, PetscInt(points.size() / 2), points.data()));
    expect_gain(solver);
  }
  {
    Owned<DM, DMDestroy> dm;
    Owned<PetscContainer, PetscContainerDestroy> field;
    ok(DMShellCreate(PETSC_COMM_WORLD, &dm));
    ok(PetscContainerCreate(PETSC_COMM_WORLD, &field));
    const auto object = PetscObject(PetscContainer(field));
    ok(PetscObjectCompose(object, "nearnullspace", PetscObject(MatNullSpace(rigid_motions(truss, K)))));
    ok(DMAddField(dm, nullptr, object));
    const Solver solver(K, "-ksp_type cg");
    ok(PCSetDM(solver.pc(), dm));
    expect_gain(solver);
  }

  const Solver solver(K, "-ksp_type cg");
  solver.solve();
  ok(MatSetNearNullSpace(K, rigid_motions(truss, K)));
  ok(MatScale(K, 2));
  expect_gain(solver);
}

TEST(Petsc, TakesTheConstantOfANearNullSpace) {
  const Matrix A = matrix_of({});
  NullSpace constant;
  ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, &constant));
  ok(MatSetNearNullSpace(A, constant));
  EXPECT_LE(Solver(A).solve(), on_diffusion);
}

TEST(Petsc, ReusesTheSetUpForNewValuesButNotForANewPattern) {
  const Matrix A = matrix_of({});
  const Solver solver(A, "-ksp_type cg");
  solver.solve();

  ok(MatShift(A, 100));
  EXPECT_LE(solver.solve(), 8);
  EXPECT_TRUE(has(solver.view(), "set-ups: 1 anew, 1 for new values only"));

  const std::array<PetscInt, 2> corners = {0, 1199};
  const std::array<PetscScalar, 4> spring = {1, -1, -1, 1};
  ok(MatSetValues(A, 2, corners.data(), 2, corners.data(), spring.data(), ADD_VALUES));
  assemble(A);
  EXPECT_LE(solver.solve(), 8);
  EXPECT_TRUE(has(solver.view(), "set-ups: 2 anew, 1 for new values only"));

  const Matrix larger = matrix_of({.width = 70});
  ok(KSPReset(solver));
  ok(KSPSetOperators(solver, larger, larger));
  EXPECT_LE(solver.solve(), on_diffusion);
}

TEST(Petsc, AKeptPreconditionerDoesNotDependOnItsMatrixAnyMore) {
  for (const std::string kind : {"amg", "jacobi", "block-jacobi", "chebyshev", "ilu"}) {
    SCOPED_TRACE(kind);
    const Matrix A = matrix_of({});
    const Vector r = known_vector(A), before = known_vector(A), after = known_vector(A);
    const Solver solver(A, "-pc_nonzero_type " + kind);
    ok(PCApply(solver.pc(), r, before));
    ok(PCSetReusePreconditioner(solver.pc(), PETSC_TRUE));
    ok(MatScale(A, 3));
    const std::array<PetscInt, 3> rows = {0, 500, 1000};
    ok(MatZeroRows(A, rows.size(), rows.data(), 1, nullptr, nullptr));  // which moves the columns in their array
    ok(PCApply(solver.pc(), r, after));
    EXPECT_EQ(distance(after, before), 0);
  }
}

TEST(Petsc, AppliesTheTranspose) {
  const Matrix A = matrix_of({.wind = 0.5, .first_rank_is_idle = true});
  const Solver solver(A);
  EXPECT_LE(solver.solve(true), on_diffusion);

  const Vector x = known_vector(A), y = known_vector(A, 2), product = known_vector(A);
  const auto dot_after = [&](decltype(PCApply) apply, Vec right, Vec left) {
    PetscScalar dot = 0;
    ok(apply(solver.pc(), right, product));
    ok(VecTDot(left, product, &dot));
    return PetscRealPart(dot);
  };
  const double expected = dot_after(PCApply, x, y);
  EXPECT_NEAR(dot_after(PCApplyTranspose, y, x), expected, 1e-6 * expected);
  EXPECT_GT(std::abs(dot_after(PCApply, y, x) - expected), 1e-4 * expected) << "or the test shows nothing";
  EXPECT_LE(Solver(A, "-ksp_type bicg").solve(), 13);
}

TEST(Petsc, IsABlockOfAFieldSplit) {
  const Matrix K = matrix_of({.dofs = 2});
  const Solver solver(K,
                      "-ksp_gmres_restart 100 -pc_type fieldsplit -fieldsplit_0_pc_type nonzero "
                      "-fieldsplit_1_pc_type nonzero -fieldsplit_1_pc_nonzero_degree 3");
  EXPECT_LE(solver.solve(), 34);
  const std::string view = solver.view();
  EXPECT_TRUE(has(view, "degree=2"));
  EXPECT_TRUE(has(view, "degree=3"));
}

TEST(Petsc, IsASolverOnEachRankAlone) {
  EXPECT_LE(Solver(matrix_of({}), "-pc_type bjacobi -sub_pc_type nonzero").solve(), 40);
}

}  // namespace
}  // namespace program
