// `converged` means right, and no rank is left waiting, wherever the large rows and the loads are.
#include "mpi/ranks.hpp"
#include "support/real_units.hpp"

namespace test {
namespace {

TEST(DistributedUnits, APenaltyOnSomeRanksHidesNothingOnTheOthers) {
  const KnownSystem sheet = sheet_held_by_penalty(12, 1e30);
  const auto D = distributed(sheet.A);
  const nonzero::Amg amg(D, {.coarse_rows = 20});
  for (const std::string& method : methods()) {
    const auto [result, x] = solve(nonzero::make_solver(method, D, amg), mine(sheet.b));
    EXPECT_TRUE(result.converged()) << method;
    EXPECT_TRUE(near(x, mine(sheet.answer), 1e-6)) << method;
  }
}

TEST(DistributedUnits, AMultiplierOnOneRankPullsABarFromTheLastAnswer) {
  const KnownSystem before = pulled_bar(40, 1e-4), bar = pulled_bar(40, 2e-4);
  const auto D = distributed(bar.A);
  const Numbers expected = mine(bar.answer);
  for (const char* method : {"gmres", "minres"}) {
    const auto solver = nonzero::make_solver(method, D, nonzero::SaddlePoint(D));
    const auto [result, x] = solve(solver, mine(bar.b), mine(before.answer));
    EXPECT_TRUE(result.converged()) << method;
    for (std::size_t i = 0; i < x.size(); ++i)
      EXPECT_NEAR(std::abs(x[i] / expected[i]), 1, 1e-6) << method << ", " << i;
  }
}

TEST(DistributedUnits, DrawnSystemsAreSolvedRightly) {
  for (const SystemKind kind : {SystemKind::convection, SystemKind::penalty}) {
    for (unsigned seed = 0; seed < 4; ++seed) {
      const DrawnSystem system = draw_system(kind, seed);
      const auto D = distributed(system.A);
      const auto [result, x] = solve(nonzero::Gmres(D, nonzero::Ilu(D)), mine(system.b), mine(system.guess));
      EXPECT_TRUE(result.converged()) << system.description;
      EXPECT_LT(system.error_of(joined(x)), 1e-5) << system.description;
    }
  }
}

TEST(Distributed, RefusesATriangleWhoseValuesAreAllOnOtherRanks) {
  const Model upper = dense({{2, -1, 0}, {0, 2, -1}, {0, 0, 2}});
  for (const Model& half : {upper, transposed(upper, false)}) {
    const auto U = distributed(half);
    EXPECT_TRUE(refuses([&] { solve(nonzero::Cg(U, nonzero::Amg(U)), mine({0, 0, 4})); }, {"from_triangle"}));
    EXPECT_TRUE(near(solve(nonzero::Cg(nonzero::from_triangle(U)), mine({0, 0, 4})).x, mine({1, 2, 3})));
  }
}

TEST(Distributed, TakesThePreconditionersRanksForAnOperatorThatExchangesNothing) {
  const Model model = band(8, 2, 0);
  const auto D = distributed(model);
  const auto twice = nonzero::make_operator<double>(
      D.rows(), [](const auto& exec, auto x, auto y) { nonzero::axpby(exec, 2, x, 0, y); });
  const nonzero::Amg amg(distributed(band(8, 2, -0.5)));
  const auto hidden = nonzero::make_operator<double>(
      D.rows(), [&](const auto& exec, auto r, auto z) { nonzero::multiply(exec, amg, r, z); });
  const Numbers b = {0, 0, 0, 0, 0, 0, 0, 4}, answer = {0, 0, 0, 0, 0, 0, 0, 2};
  for (const std::string& method : methods()) {
    EXPECT_TRUE(near(solve(nonzero::make_solver(method, twice, amg), mine(b)).x, mine(answer), 1e-7)) << method;
    EXPECT_TRUE(near(solve(nonzero::make_solver(method, twice, hidden), mine(b)).x, mine(answer), 1e-7)) << method;
  }
}

}  // namespace
}  // namespace test
