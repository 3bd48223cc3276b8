// Amg's iterations with default options, on matrices that are far from a Laplacian on a grid.
// solver_table_test.cpp has the models of the manual.
#include <random>

#include "preconditioners/multigrid.hpp"
#include "support/files.hpp"

namespace test {
namespace {

struct Demand {
  const char* method;
  int iterations;  // at most a tenth above the measured count, rounded up
  double rtol = 1e-8;
};

/// The operator complexity must stay below 3 too. An empty `b` stands for ones.
template <class Scalar>
testing::AssertionResult meets(const Demand& demand, const nonzero::CrsMatrix<Scalar>& A,
                               const nonzero::AmgOptions& options = {}, const Numbers& b = {}) {
  const nonzero::Amg amg(A, options);
  const auto solver =
      nonzero::make_solver(demand.method, A, amg, {.rtol = demand.rtol, .max_iterations = demand.iterations});
  const auto result = solve(solver, b.empty() ? Numbers(A.rows(), 1) : b).result;
  if (result.converged() && complexity(amg) <= 3) return testing::AssertionSuccess();
  return testing::AssertionFailure() << to_string(result.status) << " after " << result.iterations << '\n'
                                     << amg.report();
}

Model laplacian() { return to_model(nonzero::gallery::laplace2d<double>(128)); }

std::vector<double> five_units(int rows) {
  std::vector<double> units(rows);
  for (int i = 0; i < rows; ++i) units[i] = std::pow(10.0, i % 5);
  return units;
}

TEST(AmgConverges, WithRowsInOtherUnits) {
  const Model A = laplacian();
  std::vector<double> units = five_units(A.rows);
  EXPECT_TRUE(meets({"gmres", 14}, to_matrix(in_units(A, units, {}))));
  std::mt19937 random(1);
  for (double& unit : units) unit = std::pow(10.0, 4e-6 * static_cast<double>(random() % 1000000));
  EXPECT_TRUE(meets({"gmres", 14}, to_matrix(in_units(A, units, {}))));
  EXPECT_TRUE(meets({"gmres", 10}, to_matrix(in_units(A, {}, units))));
}

TEST(AmgConverges, WithRowsAndColumnsInOtherUnits) {
  const Model A = laplacian();
  EXPECT_TRUE(meets({"cg", 14}, to_matrix(in_units(A, five_units(A.rows), five_units(A.rows)))));
}

TEST(AmgConverges, OnStretchedCells) {
  for (const auto& [n, iterations] : {std::pair{48, 13}, {96, 14}, {192, 15}})
    EXPECT_TRUE(meets({"cg", iterations}, to_matrix(stretched_cells(n, 50)))) << n;
}

TEST(AmgConverges, WithAHighContrast) { EXPECT_TRUE(meets({"cg", 7, 1e-3}, to_matrix(inclusions(1e6)))); }

TEST(AmgUnderConvection, SmoothsByL1Jacobi) {
  EXPECT_TRUE(contains(nonzero::Amg(to_matrix(vortex(40, 5e-3))).report(), {"not symmetric", "l1-Jacobi"}));
}

TEST(AmgConverges, WhenTheValuesLoseTheirSymmetry) {
  const nonzero::Amg amg(to_matrix(stretched_cells(59, 1)));
  const auto A = to_matrix(vortex(60, 5e-3));
  amg.update_values(A);
  const Numbers x = random_numbers(A.rows(), 1, false);
  EXPECT_EQ(applied(amg, x), applied(nonzero::Amg(A), x));
}

TEST(AmgConverges, OnElasticityWhosePatternLacksTheZerosOfItsBlocks) {
  Body body = brick(6, true);
  std::erase_if(body.stiffness.entries, [](const Entry& e) { return std::abs(e.value) < 1e-12; });
  const Kokkos::View<double**> nodes("nodes", body.axes[0].size(), 3);
  for (int axis = 0; axis < 3; ++axis)
    Kokkos::deep_copy(Kokkos::subview(nodes, Kokkos::ALL, axis), to_scalars<double>(body.axes[axis]));
  const auto K = to_matrix(body.stiffness);
  const nonzero::AmgOptions options{.near_null_space = nonzero::rigid_body_modes(nodes)};
  EXPECT_TRUE(meets({"cg", 14}, K, options));
  EXPECT_TRUE(contains(nonzero::Amg(K, options).report(), {"in blocks of 3"}));
}

class AmgOnPublicSystems : public testing::Test {
 protected:
  void SetUp() override {
    if (public_data().empty()) GTEST_SKIP() << no_public_data;
  }

  /// With the right-hand side and the near null space that its files give.
  template <class Scalar = double>
  static testing::AssertionResult solves(const std::string& name, const Demand& demand,
                                         nonzero::AmgOptions options = {}) {
    const auto file = [&](const char* part) { return public_data() / "systems" / (name + "." + part + ".mtx.gz"); };
    const auto table = [&](const char* part) { return nonzero::read_matrix_market_array<double>(file(part)); };
    if (exists(file("xyz"))) options.near_null_space = nonzero::rigid_body_modes(table("xyz"));
    if (exists(file("modes"))) options.near_null_space = table("modes");
    return meets(demand, nonzero::read_matrix_market<Scalar>(file("A")), options,
                 exists(file("b")) ? to_numbers(table("b")) : Numbers());
  }
};

TEST_F(AmgOnPublicSystems, SolvesFlow) {
  EXPECT_TRUE(solves("supg_2d_mild", {"gmres", 17, 1e-6}));
  EXPECT_TRUE(solves("supg_2d", {"gmres", 30, 1e-6}));
  EXPECT_TRUE(solves("recirc", {"gmres", 21}, {.coarse_rows = 20}));
}

TEST_F(AmgOnPublicSystems, SolvesThinLayers) {
  EXPECT_TRUE(solves("boundary_layer", {"cg", 15, 1e-6}));
  EXPECT_TRUE(solves("elast_sheet", {"cg", 29, 1e-6}));
}

TEST_F(AmgOnPublicSystems, SolvesSolids) {
  EXPECT_TRUE(solves("bracket", {"cg", 25, 1e-6}));
  EXPECT_TRUE(solves("beam", {"cg", 15, 1e-6}));
  EXPECT_TRUE(solves("nos2", {"cg", 281, 1e-6}));
  EXPECT_TRUE(solves("dg", {"cg", 19, 1e-6}));
}

TEST_F(AmgOnPublicSystems, SolvesAComplexSymmetricOne) {
  using Complex = Kokkos::complex<double>;
  if constexpr (nonzero::detail::is_compiled<Complex>) {
    EXPECT_TRUE(solves<Complex>("helmholtz", {"gmres", 35, 1e-6}));
  } else {
    GTEST_SKIP() << "complex double is not compiled";
  }
}

}  // namespace
}  // namespace test
