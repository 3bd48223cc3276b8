#include <algorithm>

#include "mesh/p1.hpp"
#include "support/eliminated.hpp"
#include "support/events.hpp"
#include "support/files.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

TEST(Ilu, IsExactWithoutFillWhateverTheOrderOfTheEntries) {
  Model reversed = tridiagonal();
  std::reverse(reversed.entries.begin(), reversed.entries.end());
  const auto A = to_matrix(reversed);
  const nonzero::Ilu ilu(A);
  for (const std::string& method : methods()) {
    const auto [result, x] = solve(nonzero::make_solver(method, A, ilu), {0, 0, 4});
    EXPECT_EQ(result.iterations, 1);
    EXPECT_TRUE(near(x, {1, 2, 3}));
  }
  EXPECT_TRUE(refuses([&] { ilu.update_values(to_matrix(tridiagonal())); }, {"another pattern"}));
  EXPECT_TRUE(refuses(
      [&] {
        nonzero::Ilu(to_matrix(dense({{1, 1}, {1, 1}})), {.shift = 0}).report();
      },
      {"row 1", "zero pivot"}));
}

TEST(Ilu, DropsTheFill) {
  const Model product_of_factors = dense({{2, 1, 1}, {2, 3, 1}, {4, 2, 5}});
  const nonzero::Ilu ilu(to_matrix(dense({{2, 1, 1}, {2, 3, 0}, {4, 0, 5}})));
  EXPECT_TRUE(near(applied(ilu, reference_product(product_of_factors, {1, 2, 3})), {1, 2, 3}));
}

TEST(Ilu, AddsAnAbsentDiagonalEntryToItsPattern) {
  const nonzero::Ilu ilu(to_matrix(dense({{2, 1}, {1, 0}})));
  EXPECT_TRUE(near(applied(ilu, {4, 1}), {1, 2}));
  EXPECT_FALSE(contains(ilu.report(), {"shift"}));
}

TEST(Ilu, ShiftsTheDiagonalOfASingularMatrixOnlyWhileItHasTo) {
  for (const int n : {2, 3, 1000}) {
    for (const double unit : {1.0, 0.1, -1e100}) {
      Model neumann = band(n, 2, -1);
      neumann.entries[0].value = neumann.entries[n - 1].value = 1;
      const auto A = to_matrix(scaled(neumann, unit));
      const nonzero::Ilu ilu(A);
      EXPECT_TRUE(contains(ilu.report(), {"diagonal shift of", "a pivot failed"})) << n;
      const Numbers b = applied(A, random_numbers(n, 1, false));
      EXPECT_TRUE(
          solve(nonzero::make_solver(unit > 0 ? "cg" : "gmres", A, ilu, {.restart = 200}), b).result.converged())
          << n;
      ilu.update_values(to_matrix(band(n, 2, -1)));
      EXPECT_FALSE(contains(ilu.report(), {"shift"}));
    }
  }
}

TEST(Ilu, StaysDefiniteOnKershawsMatrix) {
  const Model kershaw = dense({{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}});
  const auto A = to_matrix(kershaw);
  const Numbers x = {1, 2, 3, 4}, b = reference_product(kershaw, x);
  EXPECT_TRUE(near(solve(nonzero::Cg(A, nonzero::Ilu(A)), b).x, x, 1e-6));
  EXPECT_EQ(solve(nonzero::Cg(A, nonzero::Ilu(A, {.shift = 0})), b).result.status, SolveStatus::not_positive_definite);
}

TEST(Ilu, LeavesTheNegativePivotsOfAnIndefiniteMatrix) {
  const Model model = band(50, 1.7, -1);
  const Numbers x = random_numbers(50, 1, false);
  EXPECT_TRUE(near(applied(nonzero::Ilu(to_matrix(model)), reference_product(model, x)), x, 1e-9));
}

TEST(Ilu, TakesAGivenShift) {
  const auto A = to_matrix(dense({{2, 0}, {0, 4}}));
  const nonzero::Ilu ilu(A, {.shift = 1});
  EXPECT_EQ(applied(ilu, {4, 4}), Numbers({1, 0.5}));
  EXPECT_TRUE(contains(ilu.report(), {"diagonal shift of 1\n"}));
  EXPECT_TRUE(refuses([&] { nonzero::Ilu(A, {.shift = -1}).report(); }, {"shift is -1"}));
}

TEST(Ilu, SolvesAThinBeamAndAMeshWithAMostlyFreeBoundary) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  const mesh::DeviceMesh mesh(mesh::make_mesh(public_data() / "meshes/rc.msh.gz", 0));
  const nonzero::Assembler assembler(mesh.tetrahedra, mesh.node_count());
  const auto K = assembler.matrix<double>();
  assembler.assemble(mesh::laplace_matrices(mesh), K);
  const auto held = eliminated(K, Kokkos::subview(mesh.boundary_nodes, std::pair(0, 20)));
  for (const auto& A : {held, nonzero::read_matrix_market<double>(public_data() / "systems/nos2.A.mtx.gz")}) {
    const nonzero::Ilu ilu(A);
    const auto result = solve(nonzero::Cg(A, ilu, {.rtol = 1e-6, .max_iterations = 5000}), Numbers(A.rows(), 1)).result;
    std::cout << result.iterations << " iterations with " << ilu.report();
    EXPECT_TRUE(result.converged()) << to_string(result.status);
  }
}

TEST(Ilu, LaunchesAsFewKernelsForALongChainAsForAShortOne) {
  const auto launches = [](int n) {
    const Model model = band(n, 4, -1);
    const auto A = to_matrix(model);
    const Numbers x = random_numbers(n, 1, false);
    const Events events;
    EXPECT_TRUE(near(applied(nonzero::Ilu(A), reference_product(model, x)), x));
    return events.count("Nonzero::Ilu::factor") + events.count("Nonzero::Ilu::L") + events.count("Nonzero::Ilu::U");
  };
  EXPECT_EQ(launches(800), 3);
  EXPECT_EQ(launches(80000), 3);
}

TEST(Ilu, IsExactOnAStarWhoseHubIsLast) {
  constexpr int n = 3000;
  Model star = band(n, 2, 0);
  star.entries.back().value = n;
  for (int i = 0; i + 1 < n; ++i) star.entries.insert(star.entries.end(), {{i, n - 1, -1}, {n - 1, i, -0.5}});
  const Numbers x = random_numbers(n, 1, false);
  EXPECT_TRUE(near(applied(nonzero::Ilu(to_matrix(star)), reference_product(star, x)), x));
}

TEST(Ilu, PreconditionsAGridWithAHubAtEitherEnd) {
  for (const bool first : {true, false}) {
    const auto A = to_matrix(with_hub(60, 1, first));
    EXPECT_LE(solve(nonzero::Cg(A, nonzero::Ilu(A)), Numbers(A.rows(), 1)).result.iterations, 70);
  }
}

}  // namespace
}  // namespace test
