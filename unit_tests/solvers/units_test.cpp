// `converged` means right: in any units, beside a penalty or multipliers, and from any guess.
#include "support/columns.hpp"
#include "support/real_units.hpp"

namespace test {
namespace {

bool needs_symmetry(const std::string& method) { return method == "cg" || method == "minres" || method == "cocg"; }

/// Without a preconditioner a solve may fail, and with one it may not. No solve may claim a wrong answer.
void compare_with_direct_solves(SystemKind kind, const std::vector<std::string>& names, double most_error) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const DrawnSystem system = draw_system(kind, seed);
    const auto A = to_matrix(system.A);
    for (const std::string& name : names) {
      const auto M = nonzero::make_preconditioner(name, A);
      for (const std::string& method : methods()) {
        if (needs_symmetry(method) && !system.is_symmetric) continue;
        if ((method == "cg" || method == "cocg") && kind == SystemKind::multipliers) continue;
        SCOPED_TRACE(nonzero::detail::join(method, ", ", name, ", ", system.description));
        const auto [result, x] = solve(nonzero::make_solver(method, A, M), system.b, system.guess);
        if (result.converged()) {
          EXPECT_LT(system.error_of(x), most_error);
        } else {
          EXPECT_EQ(name, "none") << result.cause;
          EXPECT_LE(relative_residual(system.A, system.b, x), relative_residual(system.A, system.b, system.guess));
        }
      }
    }
  }
}

// Fields whose forces differ by less than about 1,000 are judged as one, so the weaker may have that many times the
// error.
TEST(DrawnSystems, OfTwoFieldsAreSolvedRightly) {
  compare_with_direct_solves(SystemKind::two_fields, {"none", "jacobi", "ilu", "amg"}, 1e-4);
}
TEST(DrawnSystems, WithConvectionAreSolvedRightly) {
  compare_with_direct_solves(SystemKind::convection, {"none", "jacobi", "ilu", "amg"}, 1e-4);
}
TEST(DrawnSystems, WithAPenaltyAreSolvedRightly) {
  compare_with_direct_solves(SystemKind::penalty, {"none", "jacobi", "ilu", "amg"}, 1e-5);
}
TEST(DrawnSystems, WithMultipliersAreSolvedRightly) {
  compare_with_direct_solves(SystemKind::multipliers, {"none", "saddle-point"}, 1e-5);
}

class AnyUnits : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Solvers, AnyUnits, testing::ValuesIn(methods()), [](const auto& p) { return p.param; });

TEST_P(AnyUnits, APenaltyGivesTheEliminatedSystemsAnswer) {
  for (const double penalty : {1e6, 1e10, 1e20, 1e36}) {
    const KnownSystem sheet = sheet_held_by_penalty(32, penalty);
    const auto A = to_matrix(sheet.A);
    for (const std::string& name : preconditioners()) {
      const auto solver = nonzero::make_solver(GetParam(), A, nonzero::make_preconditioner(name, A));
      const auto [result, x] = solve(solver, sheet.b);
      EXPECT_TRUE(result.converged()) << name << ", " << penalty << ": " << result.cause;
      EXPECT_LT(relative_error(x, sheet.answer), 1e-5) << name << ", " << penalty;
    }
  }
}

TEST_P(AnyUnits, APenaltyHidesNothingBehindAnOperatorALayoutOrOtherColumns) {
  const KnownSystem sheet = sheet_held_by_penalty(12, 1e30);
  const auto A = to_matrix(sheet.A);
  const auto hidden = nonzero::make_operator<double>(
      A.rows(), [&](const auto& exec, auto x, auto y) { nonzero::multiply(exec, A, x, y); });
  const ColumnList B = {Numbers(A.rows(), 1e-20), sheet.b};
  for (const nonzero::Operator<double>& K :
       {hidden, nonzero::Operator<double>(nonzero::tune(A, {.choice = "v1:slices,reordered"}))}) {
    const auto [results, X] = solve_columns(nonzero::make_solver(GetParam(), K, nonzero::Jacobi(A)), B);
    EXPECT_TRUE(results[0].converged() && results[1].converged());
    EXPECT_LT(relative_error(X[0], solved_directly(sheet.A, B[0])), 1e-6);
    EXPECT_LT(relative_error(X[1], sheet.answer), 1e-6);
  }
}

template <class Scalar>
void solve_with_penalty_in(const std::string& method, double most_error) {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    const KnownSystem sheet = sheet_held_by_penalty(12, 1e20);
    const auto A = to_matrix<Scalar>(sheet.A);
    const auto [result, x] = solve(nonzero::make_solver(method, A, nonzero::Jacobi(A)), sheet.b);
    EXPECT_TRUE(result.converged()) << result.cause;
    EXPECT_LT(relative_error(x, sheet.answer), most_error);
  }
}

TEST_P(AnyUnits, APenaltyHidesNothingInAnyCompiledScalar) {
  solve_with_penalty_in<double>(GetParam(), 1e-6);
  solve_with_penalty_in<float>(GetParam(), 1e-4);
  solve_with_penalty_in<Kokkos::complex<double>>(GetParam(), 1e-6);
  solve_with_penalty_in<Kokkos::complex<float>>(GetParam(), 1e-4);
}

TEST_P(AnyUnits, APenaltyThatTiesTwoSheetsHidesNothing) {
  constexpr int edge = 8, n = edge * edge;
  for (const double penalty : {1e4, 1e6, 1e9}) {
    KnownSystem both = sheet_held_by_penalty(edge, 1);
    both.A.rows = both.A.cols = 2 * n;
    both.b.resize(both.A.rows, 1.0 / n);
    for (const Entry& e : neumann(edge).entries) both.A.entries.push_back({n + e.row, n + e.column, e.value});
    for (int i = n - edge, j = n; i < n; ++i, ++j) {
      both.A.entries.insert(both.A.entries.end(),
                            {{i, i, penalty}, {j, j, penalty}, {i, j, -penalty}, {j, i, -penalty}});
      both.b[j] += 0.5 * penalty;  // a gap
      both.b[i] -= 0.5 * penalty;
    }
    both.A = merged(both.A);
    const auto A = to_matrix(both.A);
    const auto [result, x] = solve(nonzero::make_solver(GetParam(), A, nonzero::Ilu(A)), both.b);
    EXPECT_TRUE(result.converged()) << penalty << ": " << result.cause;
    EXPECT_LT(relative_error(x, solved_directly(both.A, both.b)), 1e-5) << penalty;
  }
}

TEST(Multipliers, OfThreeRowsInPascalsAreFound) {
  const auto A = to_matrix(dense({{2e9, -1e9, 0}, {-1e9, 1e9, 1}, {0, 1, 0}}));
  for (const char* method : {"gmres", "minres", "bicgstab"}) {
    for (const char* name : {"none", "saddle-point"}) {
      const auto [result, x] = solve(nonzero::make_solver(method, A, nonzero::make_preconditioner(name, A)), {1, 0, 0});
      EXPECT_TRUE(result.converged()) << method << ", " << name;
      EXPECT_TRUE(near({x[0] * 1e9, x[1] * 1e9, x[2]}, {0.5, 0, 0.5}, 1e-7)) << method << ", " << name;
    }
  }
}

TEST(Multipliers, HoldUpASteelCubeInSiUnits) {
  const Body body = brick(4, true);
  const int n = body.stiffness.rows;
  Model A = scaled(body.stiffness, 2e11);
  Numbers b(n);
  for (int node = 0; node < n / 3; ++node) {
    const double x = body.axes[0][node].real();
    if (x > 0) b[3 * node + 2] = -7850 * 9.81 / 64;
    if (x < body.axes[0].back().real()) continue;
    A.entries.insert(A.entries.end(), {{A.rows, 3 * node + 2, 1}, {3 * node + 2, A.rows, 1}});
    A.cols = ++A.rows;
    b.emplace_back(0);
  }
  const Numbers answer = solved_directly(A, b);
  const auto K = to_matrix(A);
  for (const char* method : {"gmres", "minres"}) {
    const auto [result, x] = solve(nonzero::make_solver(method, K, nonzero::SaddlePoint(K)), b);
    EXPECT_TRUE(result.converged()) << method;
    EXPECT_LT(relative_error(x, answer, 0, n), 1e-5) << method;
    EXPECT_LT(relative_error(x, answer, n), 1e-5) << method;
  }
}

TEST(Multipliers, PullASteelBarInStepsThatEachStartFromTheLast) {
  constexpr int elements = 40;
  const auto A = to_matrix(pulled_bar(elements, 0).A);
  for (const char* method : {"gmres", "minres"}) {
    const auto solver = nonzero::make_solver(method, A, nonzero::SaddlePoint(A));
    Numbers last;
    for (int step = 0; step < 4; ++step) {
      const KnownSystem bar = pulled_bar(elements, 1e-4 * step);
      const auto [result, x] = solve(solver, bar.b, last);
      EXPECT_TRUE(result.converged()) << method << ", " << step;
      EXPECT_LT(relative_error(x, bar.answer, 0, elements), 1e-6) << method << ", " << step;
      EXPECT_LT(relative_error(x, bar.answer, elements), 1e-6) << method << ", " << step;
      EXPECT_EQ(solve(solver, bar.b, x).result.iterations, 0) << method << ", " << step;
      last = x;
    }
  }
}

/// The plain test alone is met at the first limit of iterations that leaves its residual.
TEST_P(AnyUnits, AWellScaledSystemTakesAtMostOneIterationMoreThanThePlainTestAsks) {
  const Model solid = brick(3, true).stiffness, sheet = to_model(nonzero::gallery::laplace2d<double>(24));
  for (const Model& model : {solid, sheet, band(200, 100, -1)}) {
    Numbers point(model.rows);
    point[model.rows - 30] = 1;
    const auto A = to_matrix(model);
    for (const char* name : {"jacobi", "amg"}) {
      const auto M = nonzero::make_preconditioner(name, A);
      for (const Numbers& b : {point, random_numbers(model.rows, 1, false)}) {
        const auto result = solve(nonzero::make_solver(GetParam(), A, M), b).result;
        EXPECT_TRUE(result.converged()) << name;
        const auto sooner =
            nonzero::make_solver(GetParam(), A, M, {.max_iterations = std::max(result.iterations - 2, 0)});
        EXPECT_GT(relative_residual(model, b, solve(sooner, b).x), 1e-8) << name;
      }
    }
  }
}

TEST_P(AnyUnits, ARightAnswerAtTheFloorOfRoundingHasConverged) {
  constexpr double spring = 1e-10;  // all that holds the sheet, so A x cancels to ten digits
  Model model = neumann(6);
  Numbers b(36, 1.0 / 36);
  hold_by_penalty(model, b, 0, 0, spring);
  const auto A = to_matrix(model);
  const auto [result, x] = solve(nonzero::make_solver(GetParam(), A, nonzero::Ilu(A), {.restart = 36}), b);
  EXPECT_TRUE(result.converged()) << result.cause;
  EXPECT_GT(result.relative_residual, 1e-8);
  EXPECT_LT(relative_error(x, Numbers(36, 1 / spring)), 1e-4);
}

}  // namespace
}  // namespace test
