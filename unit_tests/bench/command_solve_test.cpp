// The commands solve and modes.
#include "bench/command.hpp"

#include <numbers>

namespace test {
namespace {

TEST_F(Bench, SolvesAUsersSystemAndWritesTheSolutionAndAPlot) {
  scratch.write("a<.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n");
  scratch.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n0\n3\n");
  ASSERT_EQ(run("solve --preconditioner jacobi --rhs b.mtx --solution x.mtx --json out.json --plot out.svg 'a<.mtx'"),
            0)
      << output;
  const auto all = json();
  EXPECT_GE(all["results"].size(), 2U);
  for (const auto& result : all["results"]) {
    EXPECT_EQ(result["iterations"], 2) << result;
    EXPECT_LT(result["relative_residual"], 1e-14) << result;
    EXPECT_NEAR(result["norm2_y"], std::sqrt(5.0), 1e-14) << result;
  }
  EXPECT_TRUE(contains(read_file(scratch.path("x.mtx")), {"2 1\n1\n2\n"}));
  EXPECT_TRUE(contains(read_file(scratch.path("out.svg")), {"a&lt;.mtx", "<polyline", "</svg>"}));
}

TEST_F(Bench, NamesTheCauseOfAFailedSolve) {
  // A free spring has a solution only for a load that is in balance, as the first is.
  scratch.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 1\n2 1 -1\n2 2 1\n");
  scratch.write("b.mtx", array_file(2, {1, -1, 1, 0}));
  ASSERT_EQ(run("solve --rounds 1 --only crs --solver minres --rhs b.mtx --json out.json a.mtx"), 1) << output;
  const std::string cause = json()["results"][0]["cause"];
  EXPECT_TRUE(contains(cause, {"singular"}));
  EXPECT_TRUE(contains(output, {cause}));
  EXPECT_EQ(of_crs("solve laplace2d:2")["cause"], "");
}

TEST_F(Bench, SolvesAMeshProblemForItsOwnLoad) {
  // The one free node of this cube has six edges of 1/2 along the axes, and a shape function of integral 1/8.
  ASSERT_EQ(run("solve --rounds 1 --only crs --json out.json poisson-p1:box:2:0"), 0) << output;
  EXPECT_NEAR(json()["results"][0]["norm2_y"], 0.125 / 3, 1e-15);
}

TEST_F(Bench, GivesMultigridTheRigidBodyModesOfAnElasticMesh) {
  const auto crs = of_crs("solve --preconditioner amg elasticity-p2:box:4:0");
  EXPECT_LT(crs["iterations"], 36);
  EXPECT_EQ(crs["notes"], nlohmann::json::array());
}

TEST_F(Bench, TakesMultigridsVectorsFromCoordinatesOrFromAFile) {
  constexpr int edge = 7, nodes = edge * edge * edge;
  std::vector<double> coordinates, translations;
  for (const int step : {1, edge, edge * edge}) {
    for (int node = 0; node < nodes; ++node) coordinates.push_back(node / step % edge);
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (int row = 0; row < 3 * nodes; ++row) translations.push_back(row % 3 == axis ? 1 : 0);
  }
  scratch.write("xyz.mtx", array_file(nodes, coordinates));
  scratch.write("translations.mtx", array_file(3 * nodes, translations));
  const std::string solve = "solve --preconditioner amg --rhs ones --shuffle elasticity-hex:7";
  const auto with_rotations = of_crs(solve + " --coordinates xyz.mtx");
  const auto without = of_crs(solve + " --near-null-space translations.mtx");
  EXPECT_LT(1.2 * with_rotations["iterations"].get<double>(), without["iterations"]);
  EXPECT_NEAR(with_rotations["norm2_y"].get<double>() / without["norm2_y"].get<double>(), 1, 1e-6);
}

TEST_F(Bench, TakesTheLibrarysOptionsAsTextAndAsFlags) {
  const auto as_text =
      of_crs("solve --solver 'cg rtol=1e-4' --preconditioner 'AMG coarse_rows=20 degree=3' poisson7:8");
  const auto as_flags =
      of_crs("solve --rtol 1e-4 --preconditioner 'amg degree=1' --degree 3 --coarse-rows 20 --explain poisson7:8");
  EXPECT_TRUE(contains(output, {"3 steps", "level 1"}));
  for (const auto& result : {as_text, as_flags}) {
    EXPECT_EQ(result["preconditioner"], "amg degree=3 coarse_rows=20");
    EXPECT_GT(result["relative_residual"], 1e-8);
  }
  EXPECT_EQ(as_text["iterations"], as_flags["iterations"]);
}

TEST_F(Bench, TakesASaddlePointsConstraintsFromAFile) {
  // [2 1 0; 1 1/4 1; 0 1 2] has no diagonal entry that shows its constraint.
  scratch.write("a.mtx",
                "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 2\n2 1 1\n2 2 .25\n3 2 1\n3 3 2\n");
  scratch.write("rows.mtx", array_file(1, {2}));
  of_crs("solve --solver gmres --preconditioner saddle-point --constraints rows.mtx --shuffle --explain a.mtx");
  EXPECT_TRUE(contains(output, {"1 constraint"}));
}

TEST_F(Bench, ReportsMultigridsNotesUpdateAndMemory) {
  const auto crs = of_crs("solve --preconditioner amg --values symmetric elasticity-hex:6");
  EXPECT_TRUE(contains(output, {"note:", "rigid_body_modes"}));
  EXPECT_TRUE(contains(crs["notes"].dump(), {"rigid_body_modes"}));
  EXPECT_GT(crs["update_seconds"], 0);
  EXPECT_EQ(crs["matrix_bytes"], 12 * 9 * 16 * 16 * 16 + 4 * 648);
  EXPECT_GT(crs["peak_bytes"], crs["matrix_bytes"].get<double>() + 3 * 8 * 648);  // CG's own vectors
}

TEST_F(Bench, SolvesEachColumnOfARightHandSideInTheGivenNumbering) {
  // The inverse of laplace2d:2 has 7, 2 and 1 twenty-fourths, for a node itself, a neighbour and the far corner.
  scratch.write("b.mtx", array_file(4, {24, 0, 0, 0, 0, 0, 0, 0, 0, 48, 0, 24}));
  ASSERT_EQ(run("solve --rounds 1 --shuffle --rhs b.mtx --solution x.mtx --json out.json laplace2d:2"), 0) << output;
  expect_solution({7, 2, 2, 1, 0, 0, 0, 0, 5, 16, 4, 11});
  const auto results = json()["results"];
  for (const auto& result : results) EXPECT_NEAR(result["norm2_y"], std::sqrt(58.0 + 418), 1e-6) << result;
  EXPECT_EQ(results[0]["columns"], 3);
  EXPECT_GT(results[0]["one_by_one_seconds"], 0);
}

TEST_F(Bench, MakesLoadCasesThatDiffer) {
  scratch.write("a.mtx", diagonal_file(1000, 1));
  const auto crs = of_crs("solve --rhs ones --columns 8 a.mtx");
  // A number from 0.5 to 1.5 has a mean square of 13 / 12.
  EXPECT_NEAR(crs["norm2_y"], std::sqrt(1000 * (1 + 7 * 13.0 / 12)), 1);
  EXPECT_TRUE(contains(output, {"one after another the 8 columns take"}));
}

TEST_F(Bench, FixesTheUnloadedDiagonalRowsThroughConstrained) {
  scratch.write("a.mtx", diagonal_file(3, 2));
  scratch.write("b.mtx", array_file(3, {0, 4, 0, 0, 0, 6}));
  of_crs("solve --constrained --preconditioner jacobi --explain --rhs b.mtx --solution x.mtx a.mtx");
  EXPECT_TRUE(contains(output, {"Constrained fixes 1 dofs"}));
  expect_solution({0, 2, 0, 0, 0, 3});
}

TEST_F(Bench, SolvesASaddlePointWithTheSchurComplementGiven) {
  scratch.write("a.mtx", constrained_file);
  scratch.write("s.mtx", diagonal_file(1, 1));
  scratch.write("b.mtx", array_file(3, {4, 4, 8}));
  scratch.write("free.mtx", array_file(2, {1, 1}));
  for (const std::string way : {"gmres --schur s.mtx", "minres --near-null-space free.mtx"}) {
    of_crs("solve --preconditioner saddle-point --rhs b.mtx --solution x.mtx a.mtx --solver " + way);
    expect_solution({1, 2, 3});
  }
}

TEST_F(Bench, SolvesEdgeElementsOnAMeshInAnyNumbering) {
  for (const std::string order : {"", " --shuffle"}) {
    const auto crs = of_crs("solve --preconditioner auxiliary-space --explain maxwell:box:3:1" + order);
    EXPECT_LE(crs["iterations"], 12);
    EXPECT_TRUE(contains(output, {"1854 edges, of which 648 are fixed", "on 307 of 343 rows"}));
  }
}

TEST_F(Bench, TakesTheMeshOfEdgeOrFaceElementsFromFiles) {
  // A tetrahedron with the matrix D' D + I for its faces, which all point outwards; and C' C + I for one face's edges.
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  scratch.write("F.mtx", array_file(4, {2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2}));
  scratch.write("G.mtx", banner +
                             "6 4 12\n1 1 -1\n1 2 1\n2 1 -1\n2 3 1\n3 1 -1\n3 4 1\n4 2 -1\n4 3 1\n5 2 -1\n5 4 1\n"
                             "6 3 -1\n6 4 1\n");
  scratch.write("C.mtx", banner +
                             "4 6 12\n1 4 1\n1 6 1\n1 5 -1\n2 3 1\n2 6 -1\n2 2 -1\n3 1 1\n3 5 1\n3 3 -1\n4 2 1\n"
                             "4 4 -1\n4 1 -1\n");
  scratch.write("xyz.mtx", array_file(4, {0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}));
  scratch.write("b.mtx", array_file(4, {11, 12, 13, 14}));
  const std::string solve = "solve --preconditioner auxiliary-space --shuffle --rhs b.mtx --solution x.mtx ";
  of_crs(solve + "--gradient G.mtx --curl C.mtx --coordinates xyz.mtx F.mtx");
  expect_solution({1, 2, 3, 4});

  scratch.write("E.mtx", array_file(3, {2, 1, 1, 1, 2, 1, 1, 1, 2}));
  scratch.write("G.mtx", array_file(3, {-1, 0, 1, 1, -1, 0, 0, 1, -1}));
  scratch.write("xy.mtx", array_file(3, {0, 1, 0, 0, 0, 1}));
  scratch.write("b.mtx", array_file(3, {7, 8, 9}));
  of_crs(solve + "--gradient G.mtx --coordinates xy.mtx E.mtx");
  expect_solution({1, 2, 3});
}

TEST_F(Bench, FindsAGridsModesWithTheirMultiplicityAndMass) {
  scratch.write("m.mtx", diagonal_file(144, 2));
  const int status = run("modes --rounds 1 --count 4 --mass m.mtx --shuffle --json out.json laplace2d:12");
  if (contains(output, {"needs LAPACK"})) GTEST_SKIP() << "this build has no LAPACK";
  ASSERT_EQ(status, 0) << output;
  const double first = 1 - std::cos(std::numbers::pi / 13), second = 1 - std::cos(2 * std::numbers::pi / 13);
  const std::vector<double> exact = {2 * first, first + second, first + second, 2 * second};
  const auto results = json()["results"];
  ASSERT_EQ(results.size(), 2U);
  for (const auto& result : results) {
    for (int k = 0; k < 4; ++k) EXPECT_NEAR(result["eigenvalues"][k], exact[k], 1e-9) << result;
  }
}

TEST_F(Bench, GivesModesAMeshProblemsOwnMass) {
  const int status = run("modes --rounds 1 --only crs --count 1 --json out.json poisson-p2:box:4:0");
  if (contains(output, {"needs LAPACK"})) GTEST_SKIP() << "this build has no LAPACK";
  ASSERT_EQ(status, 0) << output;
  // Conforming elements come to the unit cube's eigenvalue from above.
  const double ratio = json()["results"][0]["eigenvalues"][0].get<double>() / (3 * std::pow(std::numbers::pi, 2));
  EXPECT_GT(ratio, 1);
  EXPECT_LT(ratio, 1.01);
}

TEST_F(Bench, RefusesFilesThatDoNotFitTheSystemOrWouldBeIgnored) {
  scratch.write("a.mtx", constrained_file);
  scratch.write("t.mtx", array_file(4, {1, 2, 3, 4, 5, 6, 7, 8}));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"solve --coordinates t.mtx hex27:2", "needs --preconditioner amg, saddle-point or auxiliary-space"},
      {"solve --preconditioner auxiliary-space hex27:2", "needs both --gradient and --coordinates"},
      {"solve --preconditioner auxiliary-space --gradient t.mtx --coordinates t.mtx hex27:2",
       "one for each row of hex27:2"},
      {"solve --schur t.mtx --preconditioner amg a.mtx", "needs --preconditioner saddle-point"},
      {"solve --degree 3 --preconditioner ilu a.mtx",
       "--degree needs --preconditioner chebyshev, amg, saddle-point or auxiliary-space"},
      {"solve --preconditioner 'amg degre=3' a.mtx", "did you mean 'degree'?"},
      {"solve --constraints t.mtx --preconditioner saddle-point a.mtx", "lists 5, but the rows of a.mtx are 1 to 3"},
      {"solve --schur t.mtx --preconditioner saddle-point a.mtx", "has 1 constraints"},
      {"solve --near-null-space t.mtx --preconditioner saddle-point a.mtx", "has 3, or 2 without its constraints"},
      {"solve --rhs t.mtx --columns 3 laplace2d:2", "has 2 columns, but --columns is 3"},
      {"modes --coordinates t.mtx elasticity-hex:2", "vectors of 8 rows, but elasticity-hex:2 has 24"},
      {"modes --coordinates t.mtx --near-null-space t.mtx hex27:2", "excludes"},
      {"modes --mass a.mtx hex27:2", "is 3 x 3, but hex27:2 has 8 rows"},
      {"modes --mass a.mtx --solution a.mtx hex27:2", "both"},
      {"modes --count 9 hex27:2", "--count is 9"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_EQ(run(arguments), 2) << arguments;
    EXPECT_TRUE(contains(output, {cause}));
  }
}

TEST_F(Bench, SolvesOverEveryFormatAndExitsWith1AtTheIterationLimit) {
  ASSERT_EQ(run("solve --rounds 1 --only coo,ell,sellp,hyb,bsr,crs-portable,kokkos-kernels --solver gmres "
                "--preconditioner chebyshev --rhs ones hex27:5"),
            0)
      << output;
  EXPECT_EQ(run("solve --rounds 1 --max-iterations 3 --json out.json cloud:6"), 1) << output;
  EXPECT_EQ(json()["results"][0]["status"], "iteration limit");
  EXPECT_EQ(json()["results"][0]["iterations"], 3);
}

TEST_F(Bench, RefusesASystemThatDoesNotFit) {
  scratch.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n0\n3\n");
  const std::vector<std::pair<std::string, std::string>> cases = {{"--rhs b.mtx hex27:2", "has 2 elements"},
                                                                  {"b.mtx", "square"},
                                                                  {"--rhs b.mtx --solution b.mtx hex27:2", "both"},
                                                                  {"--solution x.mtx hex27:2 hex27:3", "one problem"},
                                                                  {"--rtol -1 hex27:2", "rtol"},
                                                                  {"--solution a --plot ./a hex27:2", "two of"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_EQ(run("solve " + arguments), 2) << arguments;
    EXPECT_TRUE(contains(output, {cause}));
  }
}

TEST_F(Bench, GivesMultigridTheNodesAndTheGaps) {
  scratch.write("A.mtx", diagonal_file(4, 2));
  scratch.write("nodes.mtx", array_file(4, {1, 2, 1, 2}));
  scratch.write("B.mtx", "%%MatrixMarket matrix coordinate real general\n1 4 2\n1 1 1\n1 2 -1\n");
  of_crs("solve --preconditioner amg --nodes nodes.mtx --penalty B.mtx --explain A.mtx");
  EXPECT_TRUE(contains(output, {"in blocks of 2", "of the penalty's 1 gaps"}));
}

}  // namespace
}  // namespace test
