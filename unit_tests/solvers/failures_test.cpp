// A failed solve returns its best iterate, and names a cause whose advice works.
#include "support/drawn_systems.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

class Failing : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Solvers, Failing, testing::ValuesIn(methods()), [](const auto& p) { return p.param; });

Model free_chain(int n) {
  Model chain = band(n, 2, -1);
  chain.entries[0].value = chain.entries[n - 1].value = 1;
  return chain;
}

TEST_P(Failing, OnABodyThatNothingHoldsItSaysSoAndIsNoWorseThanTheGuess) {
  for (const Model& model : {free_chain(6), free_chain(25), neumann(5), neumann(12)}) {
    const auto A = to_matrix(model);
    for (const char* name : {"none", "jacobi", "amg"}) {
      SCOPED_TRACE(nonzero::detail::join(model.rows, " rows, ", name));
      const auto solver = nonzero::make_solver(GetParam(), A, nonzero::make_preconditioner(name, A));
      Numbers b(model.rows);
      b[0] = 1;
      const auto [result, x] = solve(solver, b);
      EXPECT_FALSE(result.converged());
      EXPECT_TRUE(contains(result.cause, {"singular"}));
      EXPECT_LE(result.relative_residual, 1);
      EXPECT_NEAR(relative_residual(model, b, x), result.relative_residual, 1e-2);
      b.back() = -1;
      EXPECT_TRUE(solve(solver, b).result.converged());
    }
  }
}

// Its load is the rounding error of A x itself, so the residual comes out as 0.
TEST_P(Failing, IsNotMisledByAnXThatAbsorbsTheLoad) {
  const auto A = to_matrix(dense({{0.1, -0.1, 0}, {-0.1, 0.1 + 0.2, -0.2}, {0, -0.2, 0.2}}));
  const auto product =
      nonzero::make_operator<double>(3, [&](const auto& exec, auto x, auto y) { nonzero::multiply(exec, A, x, y); });
  const Numbers far_off(3, 0x1p60), b = applied(A, far_off);
  ASSERT_NE(b, Numbers(3));
  const auto solver = nonzero::make_solver(GetParam(), product);
  const auto result = solver.solve(to_scalars<double>(b), to_scalars<double>(far_off));
  EXPECT_FALSE(result.converged());
  EXPECT_TRUE(contains(result.cause, {"singular"}));
}

TEST(Minres, ReturnsTheLeastResidualOfASystemWithoutASolution) {
  const auto [result, x] = solve(nonzero::Minres(to_matrix(free_chain(6))), {1, 0, 0, 0, 0, 0});
  EXPECT_NEAR(relative_residual(free_chain(6), {1, 0, 0, 0, 0, 0}, x), 1 / std::sqrt(6.0), 1e-6);
}

TEST(Cg, GoesBackToItsBestIterateWhenTheResidualRisesAgain) {
  const Model model = neumann(20);
  // Rounding decides what the recurrence claims after its rise. A few in a thousand claim the target.
  for (unsigned seed = 1; seed <= (nonzero::detail::on_host<Device> ? 600 : 60); ++seed) {
    Numbers b = reference_product(model, random_numbers(400, seed, false));
    for (Number& load : b) load += 1e-9;  // as quadrature leaves in the source of a singular problem
    const auto [result, x] = solve(nonzero::Cg(to_matrix(model), {.rtol = 1e-12}), b);
    EXPECT_FALSE(result.converged()) << seed;
    EXPECT_TRUE(contains(result.cause, {"singular"})) << seed;
    EXPECT_LT(relative_residual(model, b, x), 1.5e-9) << seed;
  }
}

TEST(Cg, ImprovesOnTheGuessAlsoWhileItsResidualRises) {
  const Model model = band(100, 2, -1);
  double last = 0;
  const auto record = [&](const nonzero::Iteration& iteration) { return last = iteration.relative_residual, true; };
  const auto [result, x] =
      solve(nonzero::Cg(to_matrix(model), {.max_iterations = 2, .monitor = record}), Numbers(100, 1));
  EXPECT_EQ(result.status, SolveStatus::iteration_limit);
  EXPECT_GT(last, 5);
  EXPECT_NEAR(relative_residual(model, Numbers(100, 1), x), last / std::hypot(1, last), 1e-12);
}

TEST(Solver, RefusesOneTriangleWhereTheMethodNeedsSymmetry) {
  const Model upper = dense({{2, -1, 0}, {0, 2, -1}, {0, 0, 2}});
  for (const Model& half : {upper, transposed(upper, false)}) {
    const auto U = to_matrix(half);
    const auto S = nonzero::from_triangle(U);
    for (const char* name : {"none", "ilu", "amg"}) {
      for (const char* method : {"cg", "minres"}) {
        const auto run = [&](const auto& A) {
          return solve(nonzero::make_solver(method, A, nonzero::make_preconditioner(name, A)), {0, 0, 4});
        };
        EXPECT_TRUE(refuses([&] { run(U); }, {"from_triangle"}));
        EXPECT_TRUE(refuses([&] { run(nonzero::tune(U)); }, {"from_triangle"}));
        EXPECT_TRUE(near(run(S).x, {1, 2, 3}, 1e-7));
      }
    }
  }
  EXPECT_TRUE(near(solve(nonzero::Gmres(to_matrix(upper)), {0, 0, 4}).x, {0.5, 1, 2}));
}

TEST(Advice, ForConstraintsUnderCgWorks) {
  const auto A = to_matrix(dense({{2, -1, 0}, {-1, 1, 1}, {0, 1, 0}}));
  EXPECT_TRUE(contains(solve(nonzero::Cg(A), {0, 0, 1}).result.cause, {"Gmres or Minres with SaddlePoint"}));
  EXPECT_TRUE(near(solve(nonzero::Gmres(A, nonzero::SaddlePoint(A)), {0, 0, 1}).x, {0.5, 1, -0.5}, 1e-7));
  EXPECT_TRUE(near(solve(nonzero::Minres(A, nonzero::SaddlePoint(A)), {0, 0, 1}).x, {0.5, 1, -0.5}, 1e-7));
}

TEST(Advice, ToUseGmresWorks) {
  const auto indefinite = to_matrix(band(20, 1, -1.25)), rotation = to_matrix(dense({{0, 1}, {-1, 0}}));
  const auto windy = to_matrix(definite_model({10}, false, 1.5));
  const Numbers b = random_numbers(20, 1, false), source = random_numbers(100, 1, false);
  EXPECT_TRUE(contains(solve(nonzero::Cg(indefinite), b).result.cause, {"Gmres"}));
  EXPECT_TRUE(solve(nonzero::Gmres(indefinite), b).result.converged());
  EXPECT_TRUE(contains(solve(nonzero::Minres(indefinite, indefinite), b).result.cause, {"preconditioner", "Gmres"}));
  EXPECT_TRUE(solve(nonzero::Gmres(indefinite, indefinite), b).result.converged());
  EXPECT_TRUE(contains(solve(nonzero::BiCgStab(rotation), {1, 0}).result.cause, {"Gmres"}));
  EXPECT_TRUE(solve(nonzero::Gmres(rotation), {1, 0}).result.converged());
  for (const char* method : {"cg", "minres"})
    EXPECT_TRUE(contains(solve(nonzero::make_solver(method, windy), source).result.cause, {"unsymmetric", "Gmres"}));
  EXPECT_TRUE(solve(nonzero::Gmres(windy), source).result.converged());
}

TEST(Advice, ForRowsThatWereReplacedWorks) {
  Model replaced = band(30, 2, -1);
  for (Entry& e : replaced.entries) e.value = e.row > 0 ? e.value : Number(e.column == 0 ? 1 : 0);
  Numbers b(30);
  b[0] = 30;
  EXPECT_TRUE(contains(solve(nonzero::Cg(to_matrix(replaced)), b).result.cause, {"unsymmetric", "Constrained"}));
  const nonzero::Cg cg(nonzero::Constrained(to_matrix(band(30, 2, -1)), to_view<int>({0})));
  const Vector u("u", 30);
  EXPECT_TRUE(cg.solve(Vector("f", 30), u, nonzero::fixed_at(30.0)).converged());
  EXPECT_NEAR(to_list(u)[10], 20, 1e-6);
}

TEST(Advice, ToRaiseALimitWorks) {
  const auto shift = to_matrix(dense({{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}));
  EXPECT_TRUE(contains(solve(nonzero::Gmres(shift, {.restart = 2}), {1, 0, 0}).result.cause, {"raise restart"}));
  EXPECT_STREQ(solve(nonzero::Gmres(shift, {.restart = 3}), {1, 0, 0}).result.cause, "");
  const auto A = nonzero::gallery::laplace2d<double>(30);
  const Numbers b = random_numbers(900, 1, false);
  EXPECT_TRUE(contains(solve(nonzero::Cg(A, {.max_iterations = 20}), b).result.cause,
                       {"stronger preconditioner", "max_iterations"}));
  EXPECT_TRUE(solve(nonzero::Cg(A, nonzero::Amg(A), {.max_iterations = 20}), b).result.converged());
  EXPECT_TRUE(solve(nonzero::Cg(A, {.max_iterations = 200}), b).result.converged());
}

TEST_P(Failing, OnANaNItSaysWhetherThatWasGiven) {
  const auto A = to_matrix(tridiagonal());
  EXPECT_TRUE(
      contains(solve(nonzero::make_solver(GetParam(), A), {0, not_a_number, 1}).result.cause, {"b, the guess"}));
  const auto spoilt = to_matrix(scaled(tridiagonal(), not_a_number));
  EXPECT_TRUE(
      contains(solve(nonzero::make_solver(GetParam(), A, spoilt), {0, 0, 1}).result.cause, {"preconditioner gave"}));
}

}  // namespace
}  // namespace test
