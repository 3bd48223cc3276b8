#include "program.hpp"

namespace program {
namespace {

TEST(PetscOptions, ChangeThePreconditionerAlsoBetweenSolves) {
  const Solver solver(matrix_of({.width = 15}),
                      "-pc_nonzero_coarse_rows 50 -pc_nonzero_degree 1 -pc_nonzero_smoother l1_jacobi");
  const PetscInt weak = solver.solve();
  ok(solver.take("-pc_nonzero_degree 4"));
  EXPECT_LT(solver.solve(), weak);
  ok(solver.take("-pc_nonzero_coarse_rows 300"));
  EXPECT_LE(solver.solve(), 2);
  ok(solver.take(""));
  solver.solve();
  EXPECT_TRUE(has(solver.view(), "set-ups: 3 anew, 0 for new values only"));
}

TEST(PetscOptions, ChooseAKindThatGetsTheBlockSizeAndAgreesWithPetscs) {
  const Matrix K = matrix_of({.dofs = 2});
  const Vector r = known_vector(K), ours = known_vector(K), theirs = known_vector(K);
  ok(PCApply(Solver(K, "-pc_nonzero_type block-jacobi").pc(), r, ours));
  ok(PCApply(Solver(K, "-pc_type pbjacobi").pc(), r, theirs));
  EXPECT_LT(distance(ours, theirs), 1e-14);

  const Matrix A = matrix_of({.height = 40});
  ok(MatSetBlockSize(A, 2));  // which its pattern does not show
  ok(PCApply(Solver(A, "-pc_nonzero_type block-jacobi").pc(), r, ours));
  ok(PCApply(Solver(A, "-pc_type pbjacobi").pc(), r, theirs));
  EXPECT_LT(distance(ours, theirs), 1e-14);
}

TEST(PetscOptions, HelpListsThemWithTheirValues) {
  const Solver solver(matrix_of({}));
  ok(PetscOptionsInsertString(nullptr, "-help -new_pc_type nonzero"));
  Owned<PC, PCDestroy> pc;
  ok(PCCreate(PETSC_COMM_WORLD, &pc));
  ok(PCSetOptionsPrefix(pc, "new_"));  // PETSc prints the help of a prefix only at its first use
  const std::string help = printed_by([&] { ok(PCSetFromOptions(pc)); });
  EXPECT_TRUE(has(help, "-new_pc_nonzero_type"));
  EXPECT_TRUE(has(help, "saddle-point"));
  EXPECT_TRUE(has(help, "-new_pc_nonzero_degree"));
  EXPECT_TRUE(has(help, "from 1 to 100"));
  EXPECT_TRUE(has(help, "chebyshev or l1_jacobi"));
  EXPECT_FALSE(has(help, "-new_pc_nonzero_near_null_space"));
}

TEST(PetscOptions, KspViewShowsThemAndTheLevels) {
  const Solver solver(matrix_of({}), "-pc_nonzero_degree 3 -ksp_view");
  EXPECT_FALSE(has(solver.view(), "level 0"));
  const std::string view = printed_by([&] { solver.solve(); });
  EXPECT_TRUE(has(view, "type: nonzero"));
  EXPECT_TRUE(has(view, "degree=3"));
  EXPECT_TRUE(has(view, "level 0: 1200 rows"));
}

TEST(PetscErrors, NameAWrongOption) {
  const Matrix A = matrix_of({});
  const auto refusal = [&](const char* options) {
    const Solver solver(A);
    return error_of([&] { return solver.take(options); });
  };
  EXPECT_TRUE(has(refusal("-pc_nonzero_degree 0"), "degree is 0, but must be from 1 to 100"));
  EXPECT_TRUE(has(refusal("-pc_nonzero_degree"), "degree is '', which is not a number"));
  EXPECT_TRUE(has(refusal("-pc_nonzero_smoother chebyshew"), "chebyshew"));
  EXPECT_TRUE(has(refusal("-pc_nonzero_type amq"), "amq"));
}

TEST(PetscErrors, ReachAllRanksAndLeaveThePcUsable) {
  for (const bool is_first_set_up : {true, false}) {
    const Matrix A = matrix_of({});
    const Solver solver(A);
    if (!is_first_set_up) solver.solve();
    ok(MatSetValue(A, 1199, 1199, NAN, INSERT_VALUES));
    assemble(A);
    const Vector r = known_vector(A), z = known_vector(A);
    for (int attempt = 0; attempt < 2; ++attempt)
      EXPECT_TRUE(has(error_of([&] { return PCApply(solver.pc(), r, z); }), "row 1199 has the size nan"));
    ok(MatSetValue(A, 1199, 1199, 3, INSERT_VALUES));
    assemble(A);
    solver.solve();
  }
}

TEST(PetscErrors, RefuseAMatrixWithoutEntries) {
  Matrix shell;
  ok(MatCreateShell(PETSC_COMM_WORLD, 5, 5, PETSC_DETERMINE, PETSC_DETERMINE, nullptr, &shell));
  const Solver solver(shell);
  EXPECT_TRUE(has(error_of([&] { return PCSetUp(solver.pc()); }), "type shell has no entries"));
}

TEST(PetscErrors, RefuseCoordinatesOfOtherNodes) {
  const Solver solver(matrix_of({.dofs = 2}));
  std::array<PetscReal, 14> points{};
  ok(PCSetCoordinates(solver.pc(), 2, 7, points.data()));
  EXPECT_TRUE(has(error_of([&] { return PCSetUp(solver.pc()); }), "PCSetCoordinates gave 7 points"));
}

}  // namespace
}  // namespace program
