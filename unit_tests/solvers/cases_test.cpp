// Systems on which solvers go wrong, and what ours say about them.
#include "support/files.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

class EveryMethod : public testing::TestWithParam<std::string> {
 protected:
  static Solution run(const Model& A, const Numbers& b, const nonzero::SolveOptions& options = {},
                      const Numbers& guess = {}) {
    return solve(nonzero::make_solver(GetParam(), to_matrix(A), options), b, guess);
  }
};
INSTANTIATE_TEST_SUITE_P(Solvers, EveryMethod, testing::ValuesIn(methods()), [](const auto& p) { return p.param; });

TEST_P(EveryMethod, GivesZeroForAZeroRightHandSide) {
  const auto [result, x] = run(tridiagonal(), {0, 0, 0}, {}, {1, not_a_number, 3});
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.relative_residual, 0);
  EXPECT_EQ(x, Numbers(3));
  EXPECT_TRUE(run({}, {}).result.converged());
}

TEST_P(EveryMethod, KeepsAnExactGuess) {
  const auto [result, x] = run(tridiagonal(), {0, 0, 4}, {.rtol = 0}, {1, 2, 3});
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.iterations, 0);
  EXPECT_EQ(x, Numbers({1, 2, 3}));
}

TEST_P(EveryMethod, SolvesAMultipleOfTheIdentityInOneStep) {
  const auto [result, x] = run(dense({{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}), {2, 4, 6});
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.iterations, 1);
  EXPECT_TRUE(near(x, {1, 2, 3}));
}

TEST_P(EveryMethod, LeavesAFiniteIterateOfASingularSystem) {
  const auto [result, x] = run(dense({{1, 0}, {0, 0}}), {1, 1});
  EXPECT_FALSE(result.converged());
  EXPECT_TRUE(std::isfinite(std::abs(x[0]) + std::abs(x[1])));
  EXPECT_GE(result.relative_residual, 0.7);
}

TEST_P(EveryMethod, StopsAtTheLimitOrAtTheAbsoluteTolerance) {
  const Model A = definite_model({20});
  const Numbers b = random_numbers(400, 1, false);
  for (const int limit : {0, 7}) {
    const auto [result, x] = run(A, b, {.max_iterations = limit, .restart = 3});
    EXPECT_EQ(result.status, SolveStatus::iteration_limit);
    EXPECT_EQ(result.iterations, limit);
    EXPECT_NEAR(result.relative_residual, relative_residual(A, b, x), 1e-12);
  }
  const auto loose = run(A, b, {.rtol = 0, .atol = 0.1}).result;
  EXPECT_TRUE(loose.converged());
  EXPECT_GT(loose.relative_residual, 1e-4);
}

TEST_P(EveryMethod, ConvergesAtThePrecisionsFloor) {
  const Model A = definite_model({20});
  const Numbers b = random_numbers(400, 1, false);
  for (const double rtol : {1e-17, 0.0}) {
    const auto [result, x] = run(A, b, {.rtol = rtol, .max_iterations = 5000});
    EXPECT_TRUE(result.converged()) << result.cause;
    EXPECT_LT(relative_residual(A, b, x), 1e-13);
  }
}

TEST_P(EveryMethod, KeepsTheLastFiniteIterate) {
  const Numbers guess = {5, 6, 7};
  for (const auto& [result, x] : {run(tridiagonal(), {0, not_a_number, 4}, {}, guess),
                                  run(dense({{2, 0, 0}, {0, infinity, 0}, {0, 0, 1}}), {0, 0, 4}, {}, guess)}) {
    EXPECT_EQ(result.status, SolveStatus::not_finite);
    EXPECT_EQ(x, guess);
  }

  const Model model = definite_model({10});
  const auto A = to_matrix(model);
  int calls = 0;
  const auto failing = nonzero::make_operator<double>(
      100, [&](const auto& exec, auto r, auto z) { nonzero::axpby(exec, ++calls > 6 ? not_a_number : 1, r, 0, z); });
  const Numbers b = random_numbers(100, 1, false);
  const auto [result, x] = solve(nonzero::make_solver(GetParam(), A, failing), b);
  EXPECT_EQ(result.status, SolveStatus::not_finite);
  EXPECT_GE(result.iterations, 3);
  EXPECT_NEAR(result.relative_residual, relative_residual(model, b, x), 1e-12);
  EXPECT_LT(result.relative_residual, 1);
}

TEST_P(EveryMethod, TakesTheSameStepsInAnyUnits) {
  const Model A = definite_model({12});
  const Numbers b = random_numbers(144, 1, false);
  const Solution plain = run(A, b);
  for (const auto& [of_A, of_b] : {std::pair(0x1p-700, 0x1p-900), {0x1p700, 0x1p900}, {0x1p-100, 0x1p100}}) {
    Numbers other = b;
    for (Number& n : other) n *= of_b;
    auto [result, x] = run(scaled(A, of_A), other);
    for (Number& n : x) n *= of_A / of_b;
    EXPECT_TRUE(result.converged());
    EXPECT_EQ(result.iterations, plain.result.iterations);
    EXPECT_TRUE(near(x, plain.x, 1e-7));
  }
}

TEST(Cg, SaysThatAMatrixOrAPreconditionerIsNotPositiveDefinite) {
  const auto indefinite = to_matrix(dense({{1, 0}, {0, -2}})), identity = to_matrix(dense({{1, 0}, {0, 1}}));
  EXPECT_EQ(solve(nonzero::Cg(indefinite), {1, 1}).result.status, SolveStatus::not_positive_definite);
  EXPECT_EQ(solve(nonzero::Cg(identity, indefinite), {1, 1}).result.status, SolveStatus::not_positive_definite);
}

TEST(BiCgStab, RestartsAfterABreakdownAndReportsOneThatStays) {
  const auto [result, x] = solve(nonzero::BiCgStab(to_matrix(dense({{1, 0, 0}, {-1, 2, -1}, {0, -1, 2}}))), {3, 0, 0});
  EXPECT_TRUE(result.converged());
  EXPECT_TRUE(near(x, {3, 2, 1}));
  EXPECT_EQ(solve(nonzero::BiCgStab(to_matrix(dense({{0, 1}, {-1, 0}}))), {1, 0}).result.status,
            SolveStatus::breakdown);
}

TEST(Gmres, SaysWhenItsRestartIsTooShort) {
  const auto shift = to_matrix(dense({{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}));
  EXPECT_EQ(solve(nonzero::Gmres(shift, {.restart = 2}), {1, 0, 0}).result.status, SolveStatus::stagnation);
  EXPECT_EQ(solve(nonzero::Gmres(shift, {.max_iterations = 2}), {1, 0, 0}).result.status, SolveStatus::iteration_limit);
  EXPECT_TRUE(near(solve(nonzero::Gmres(shift), {1, 0, 0}).x, {0, 0, 1}));
}

TEST(Minres, TakesTheStepsOfUnrestartedGmresOnAnIndefiniteMatrix) {
  const Model model = band(300, 1, -1.25);
  const Numbers b = random_numbers(300, 1, false);
  const Solution minres = solve(nonzero::Minres(to_matrix(model), {.max_iterations = 25}), b);
  EXPECT_TRUE(near(minres.x, solve(nonzero::Gmres(to_matrix(model), {.max_iterations = 25}), b).x, 1e-9));
  const auto [result, x] = solve(nonzero::Minres(to_matrix(model)), b);
  EXPECT_TRUE(result.converged());
  EXPECT_LT(relative_residual(model, b, x), 1.001e-8);
}

TEST(Minres, PassesAStepThatGainsNothing) {
  const auto [result, x] = solve(nonzero::Minres(to_matrix(dense({{0, 2}, {2, 0}}))), {2, 0});
  EXPECT_EQ(result.iterations, 2);
  EXPECT_TRUE(near(x, {0, 1}));
}

TEST(Minres, SaysThatAPreconditionerIsNotPositiveDefiniteAndClaimsNothingOfAnUnsymmetricMatrix) {
  const auto indefinite = to_matrix(dense({{1, 0}, {0, -2}}));
  for (const Numbers& b : {Numbers{1, 1}, Numbers{3, 1}})
    EXPECT_EQ(solve(nonzero::Minres(indefinite, indefinite), b).result.status, SolveStatus::not_positive_definite);
  const Model skewed = definite_model({10}, false, 3);
  const Numbers b = random_numbers(100, 1, false);
  const auto [result, x] = solve(nonzero::Minres(to_matrix(skewed), {.max_iterations = 100}), b);
  EXPECT_FALSE(result.converged());
  EXPECT_NEAR(result.relative_residual, relative_residual(skewed, b, x), 1e-12);
}

/// For b = A ones, from zero. The `plain` test alone is asked for through `atol`.
template <class Scalar>
nonzero::SolveResult solve_file(const std::string& file, const std::string& method, const std::string& preconditioner,
                                bool plain = false) {
  const auto A = nonzero::read_matrix_market<Scalar>(public_data() / file);
  const Numbers b = applied(A, Numbers(A.rows(), 1));
  const nonzero::SolveOptions options{.atol = plain ? 1e-8 * nonzero::norm2(to_scalars<Scalar>(b)) : 0,
                                      .max_iterations = 5000};
  const auto [result, x] =
      solve(nonzero::make_solver(method, A, nonzero::make_preconditioner(preconditioner, A), options), b);
  EXPECT_TRUE(result.converged()) << file << ": " << method << ", " << to_string(result.status);
  EXPECT_LE(relative_residual(to_model(A), b, x), 1.001e-8) << file << ": " << method;
  return result;
}

template <class Scalar>
void compare_iterations(const std::map<std::string, std::string>& row) {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    const double expected = std::stod(row.at("cg_jacobi_iterations"));
    EXPECT_GT(solve_file<Scalar>(row.at("file"), "cg", "jacobi").iterations, 0);
    EXPECT_NEAR(solve_file<Scalar>(row.at("file"), "cg", "jacobi", true).iterations, expected,
                std::max(2.0, 0.05 * expected))
        << row.at("file");
  }
}

TEST(PublicData, JacobiCgMeetsThePlainTestInTheReferencesIterations) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  int systems = 0;
  for (const auto& row : reference_rows()) {
    if (row.at("cg_jacobi_iterations").empty()) continue;
    row.at("field") == "complex" ? compare_iterations<Kokkos::complex<double>>(row) : compare_iterations<double>(row);
    ++systems;
  }
  EXPECT_GT(systems, 0);
}

TEST(PublicData, IluSolvesTheUnsymmetricSystems) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  for (const std::string name : {"BentPipe2D100", "pores_2", "watt_2"}) {
    for (const char* method : {"gmres", "bicgstab"})
      EXPECT_GT(solve_file<double>("matrices/" + name + ".mtx.gz", method, "ilu").iterations, 1);
  }
}

}  // namespace
}  // namespace test
