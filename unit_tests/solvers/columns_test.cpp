// Several right-hand sides in one solve.
#include "support/columns.hpp"

#include <sstream>

#include "support/events.hpp"

namespace test {
namespace {

class ManyColumns : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Solvers, ManyColumns, testing::ValuesIn(methods()), [](const auto& p) { return p.param; });

TEST_P(ManyColumns, EachTakesTheStepsThatItWouldAlone) {
  const Model model = definite_model({12});
  const auto A = to_matrix(model);
  ColumnList B = random_columns(model.rows, 3);
  for (Number& element : B[1]) element *= 0x1p-400;
  for (const std::string& name : preconditioners()) {
    const auto M = name == "amg" ? nonzero::Preconditioner<double>(nonzero::Amg(A, {.coarse_rows = 10}))
                                 : nonzero::make_preconditioner(name, A);
    const auto solver = nonzero::make_solver(GetParam(), A, M);
    const auto [results, X] = solve_columns(solver, B);
    ASSERT_EQ(results.size(), B.size());
    for (std::size_t k = 0; k < B.size(); ++k) {
      SCOPED_TRACE(nonzero::detail::join(name, ", column ", k));
      const Solution alone = solve(solver, B[k]);
      EXPECT_TRUE(results[k].converged());
      EXPECT_NEAR(results[k].iterations, alone.result.iterations, 1);
      EXPECT_TRUE(near(X[k], alone.x, k == 1 ? 1e-6 * 0x1p-400 : 1e-6));
      EXPECT_NEAR(results[k].relative_residual, relative_residual(model, B[k], X[k]), 1e-12);
    }
  }
}

TEST_P(ManyColumns, OneThatIsZeroSolvedOrNotFiniteDisturbsNoOther) {
  const Model model = definite_model({12});
  const auto A = to_matrix(model);
  const Numbers x = random_numbers(144, 1, false), b = reference_product(model, x), zero(144), nans(144, not_a_number);
  Numbers spoilt = b;
  spoilt[7] = infinity;
  const auto solver = nonzero::make_solver(GetParam(), A, nonzero::Amg(A, {.coarse_rows = 10}));
  const auto [results, X] = solve_columns(solver, {zero, b, spoilt, b, b}, {nans, x, x, nans, zero});
  const std::vector<SolveStatus> expected = {SolveStatus::converged, SolveStatus::converged, SolveStatus::not_finite,
                                             SolveStatus::not_finite, SolveStatus::converged};
  for (int k = 0; k < 5; ++k) {
    EXPECT_EQ(results[k].status, expected[k]) << k;
    EXPECT_EQ(results[k].iterations > 0, k == 4) << k;
  }
  EXPECT_EQ(X[0], zero);
  EXPECT_EQ(X[1], x);
  EXPECT_EQ(X[2], x);
  EXPECT_TRUE(near(X[4], x, 1e-6));
}

TEST_P(ManyColumns, OneThatFailsDisturbsNoOther) {
  Model model = band(40, 3, -1);
  model.rows = model.cols = 41;  // its last row is empty
  Numbers x = random_numbers(41, 1, false), unreachable(41);
  x.back() = 0;
  unreachable.back() = 1;
  const auto [results, X] =
      solve_columns(nonzero::make_solver(GetParam(), to_matrix(model)), {unreachable, reference_product(model, x)});
  EXPECT_EQ(results[0].status, GetParam() == "cg" ? SolveStatus::not_positive_definite : SolveStatus::breakdown);
  EXPECT_EQ(results[0].relative_residual, 1);
  EXPECT_TRUE(results[1].converged());
  EXPECT_TRUE(near(X[1], x, 1e-6));
}

TEST_P(ManyColumns, EachHasItsOwnLimitFloorAndMonitor) {
  const Model model = definite_model({12});
  const auto A = to_matrix(model);
  const ColumnList B = random_columns(144, 2);
  for (const auto& result : solve_columns(nonzero::make_solver(GetParam(), A, {.max_iterations = 4}), B).results) {
    EXPECT_EQ(result.status, SolveStatus::iteration_limit);
    EXPECT_EQ(result.iterations, 4);
  }
  for (const auto& result :
       solve_columns(nonzero::make_solver(GetParam(), A, {.rtol = 0, .max_iterations = 5000}), B).results) {
    EXPECT_TRUE(result.converged());
    EXPECT_LT(result.relative_residual, 1e-13);
  }
  std::vector<int> calls(2);
  const auto stop_the_first = [&](const nonzero::Iteration& i) {
    EXPECT_EQ(i.number, calls.at(i.column)++);
    return i.column == 1 || i.number < 2;
  };
  const auto results = solve_columns(nonzero::make_solver(GetParam(), A, {.monitor = stop_the_first}), B).results;
  EXPECT_EQ(results[0].status, SolveStatus::stopped);
  EXPECT_TRUE(results[1].converged());
  EXPECT_EQ(calls, std::vector({3, results[1].iterations + 1}));
}

TEST_P(ManyColumns, MayBeAnyNumberInAnyLayoutOnAnyInstance) {
  const Model model = definite_model({6});
  const auto A = nonzero::tune(to_matrix(model), {.choice = "v1:slices,reordered"});
  const auto solver = nonzero::make_solver(GetParam(), A, nonzero::Jacobi(A));
  const OtherInstance<Device> other;
  const ColumnList B = random_columns(36, 35);
  const auto given = to_columns<double, Kokkos::LayoutRight>(B);
  for (const int count : {0, 1, 17, 35}) {
    const auto X = to_columns(ColumnList(35, Numbers(36)));
    const std::pair first(0, count);
    const auto results =
        solver.solve(other.exec, Kokkos::subview(given, Kokkos::ALL, first), Kokkos::subview(X, Kokkos::ALL, first));
    EXPECT_EQ(std::ssize(results), count);
    const ColumnList found = columns_of(X);
    for (int k = 0; k < 35; ++k) EXPECT_NEAR(relative_residual(model, B[k], found[k]), k < count ? 0 : 1, 1.001e-8);
  }
}

template <class Scalar>
void solve_columns_in(const std::string& method) {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    constexpr bool complex = nonzero::detail::is_complex<Scalar>;
    const Model model = definite_model({9}, complex);
    const auto A = to_matrix<Scalar>(model);
    const ColumnList B = random_columns(81, 3, complex);
    const auto [results, X] =
        solve_columns(nonzero::make_solver(method, A, nonzero::Amg(A, {.coarse_rows = 10}), {.rtol = 1e-4}), B);
    for (int k = 0; k < 3; ++k) {
      EXPECT_TRUE(results[k].converged());
      EXPECT_LT(relative_residual(model, B[k], X[k]), 1.5e-4);
    }
  }
}

TEST_P(ManyColumns, AreSolvedInEveryCompiledScalar) {
  solve_columns_in<double>(GetParam());
  solve_columns_in<float>(GetParam());
  solve_columns_in<Kokkos::complex<double>>(GetParam());
  solve_columns_in<Kokkos::complex<float>>(GetParam());
}

TEST(Cg, LaunchesNoMoreKernelsForEightColumnsThanForTwoAndAllocatesOnce) {
  const auto A = nonzero::gallery::laplace2d<double>(30);
  const nonzero::Cg cg(A, nonzero::Amg(A, {.coarse_rows = 20}), {.max_iterations = 3});
  const auto launches = [&](int count) {
    const auto B = to_columns(random_columns(900, count)), X = to_columns(ColumnList(count, Numbers(900)));
    EXPECT_EQ(cg.solve(B, X).back().iterations, 3);
    Kokkos::deep_copy(X, 0.0);
    const Events events;
    EXPECT_EQ(cg.solve(B, X).back().iterations, 3);
    EXPECT_EQ(events.allocations, 0);
    return events.names.size();
  };
  EXPECT_LE(launches(8), launches(2));
}

TEST(Monitor, NamesTheColumnsAfterTheFirst) {
  std::ostringstream table;
  solve_columns(nonzero::Cg(to_matrix(dense({{2}})), {.monitor = nonzero::print_residuals(table)}), {{4}, {2}});
  EXPECT_EQ(table.str(),
            "iteration      residual      relative\n"
            "        0  4.000000e+00  1.000000e+00\n"
            "        0  2.000000e+00  1.000000e+00  column 1\n"
            "        1  0.000000e+00  0.000000e+00\n"
            "        1  0.000000e+00  0.000000e+00  column 1\n");
}

TEST(Solver, RefusesColumnsThatDoNotFitAndLeavesThem) {
  const nonzero::Cg cg(to_matrix(tridiagonal()));
  const ColumnList sevens(3, Numbers(3, 7));
  const auto X = to_columns(sevens);
  const auto two_from = [&](int first) { return Kokkos::subview(X, Kokkos::ALL, std::pair(first, first + 2)); };
  EXPECT_TRUE(refuses([&] { (void)cg.solve(to_columns(random_columns(3, 2)), X); }, {"b has 2 columns", "x has 3"}));
  EXPECT_TRUE(refuses([&] { (void)cg.solve(to_columns(random_columns(4, 3)), X); }, {"b has length 4"}));
  EXPECT_TRUE(refuses([&] { (void)cg.solve(two_from(0), two_from(1)); }, {"overlap"}));
  EXPECT_EQ(columns_of(X), sevens);
}

}  // namespace
}  // namespace test
