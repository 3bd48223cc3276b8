// The solvers' sums by teams and their batches of iterations, on whatever the default space is.
#include "solvers/bicgstab.hpp"
#include "solvers/cg.hpp"
#include "solvers/cocg.hpp"
#include "solvers/gmres.hpp"
#include "solvers/minres.hpp"
#include "support/events.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

using namespace nonzero::detail;

Solution solve_with(SolverState<double, Device>& solver, const Numbers& b) {
  const Vector given = to_scalars<double>(b), x("x", b.size());
  const auto result =
      solver.solve(Device(), {given.data(), length(given)}, {x.data(), length(x)}, nullptr, solver.options())[0];
  return {result, to_numbers(x)};
}

class AsOnGpu : public testing::TestWithParam<std::string> {
 protected:
  static auto driver(const nonzero::Operator<double>& A, const nonzero::Preconditioner<double>& M,
                     const nonzero::SolveOptions& options) {
    const std::map<std::string, Method<double, Device>> methods = {{"cg", cg_method<double, Device, true>},
                                                                   {"bicgstab", bicgstab_method<double, Device, true>},
                                                                   {"gmres", gmres_method<double, Device, true>},
                                                                   {"minres", minres_method<double, Device, true>},
                                                                   {"cocg", cocg_method<double, Device, true>}};
    return make_driver<double, Device>(methods.at(GetParam()), map_of(A), map_of(M), options);
  }
};

TEST_P(AsOnGpu, StopsAtTheIterationThatAWatchedSolveStopsAt) {
  for (const int edge : {2, 37}) {
    const Model model = definite_model({edge});
    const auto A = nonzero::tune(to_matrix(model), {.choice = "v1:diagonals"});
    const Numbers b = random_numbers(model.rows, 1, false);
    for (const char* name : {"none", "jacobi", "chebyshev"}) {
      const auto M = nonzero::make_preconditioner(name, A);
      const Solution batched = solve_with(*driver(A, M, {}), b);
      const Solution watched =
          solve_with(*driver(A, M, {.monitor = [](const nonzero::Iteration&) { return true; }}), b);
      EXPECT_TRUE(batched.result.converged()) << name;
      EXPECT_LT(relative_residual(model, b, batched.x), 1.001e-8) << name;
      EXPECT_EQ(batched.result.iterations, watched.result.iterations) << name;
      EXPECT_EQ(batched.x, watched.x) << name;
      EXPECT_NEAR(batched.result.iterations, solve(nonzero::make_solver(GetParam(), A, M), b).result.iterations, 3)
          << name;
    }
  }
}

TEST_P(AsOnGpu, SeldomWaits) {
  const auto A = nonzero::gallery::laplace2d<double>(100);
  const auto solver = driver(A, nonzero::Jacobi(A), {.rtol = 1e-14, .max_iterations = 150, .restart = 50});
  const Numbers b = random_numbers(A.rows(), 1, false);
  const Events events;
  EXPECT_EQ(solve_with(*solver, b).result.iterations, 150);
  EXPECT_GT(events.waits, 5);
  EXPECT_LT(events.waits, 75);
}

TEST_P(AsOnGpu, KeepsTheLastFiniteIterateWhenABatchRunsIntoANaN) {
  const auto A = to_matrix(definite_model({20}));
  int products = 0;
  const auto failing = nonzero::make_operator<double>(A.rows(), [&](const auto& exec, auto x, auto y) {
    nonzero::multiply(exec, ++products == 11 ? not_a_number : 1, A, x, 0, y);
  });
  const auto [result, x] = solve_with(*driver(failing, nonzero::Jacobi(A), {}), random_numbers(A.rows(), 1, false));
  EXPECT_EQ(result.status, SolveStatus::not_finite);
  EXPECT_GT(result.iterations, 2);
  EXPECT_TRUE(std::all_of(x.begin(), x.end(), [](const Number& n) { return std::isfinite(n.real()); }));
}

INSTANTIATE_TEST_SUITE_P(Solver, AsOnGpu, testing::ValuesIn(methods()),
                         [](const auto& method) { return method.param; });

}  // namespace
}  // namespace test
