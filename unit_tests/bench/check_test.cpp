// The benchmark's check must be able to fail.
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "timing.hpp"

namespace {

// Row 0 is 10^12 times as large as row 1, and x is (1, 1.125).
constexpr std::array offsets = {0, 2, 3, 3};
constexpr std::array columns = {0, 1, 1};
constexpr std::array values = {1e12, -8e12, 8.0};
using Vector = std::array<double, 3>;
constexpr Vector right = {-8e12, 9, 0};

bench::Verdict check(const Vector& y) {
  return bench::Reference(3, offsets.data(), columns.data(), values.data(), false).check(y.data());
}

TEST(BenchCheck, PassesTheRightAnswerToRounding) {
  EXPECT_EQ(check(right).error, 0);
  EXPECT_TRUE(check({-8e12, std::nextafter(9.0, 10.0), 0}).ok);
}

TEST(BenchCheck, FailsOneWrongRowHoweverSmall) {
  EXPECT_FALSE(check({-8e12, 9 + 1e-12, 0}).ok);
  EXPECT_FALSE(check({-8e12, 9, 1e-300}).ok);
  EXPECT_FALSE(check({NAN, 9, 0}).ok);
  EXPECT_NEAR(check({-8e12, 9.9, 0}).error, 0.1, 1e-12);
}

TEST(BenchCheck, TellsColumnsAndLayoutsApart) {
  // The second column of x is (1.125, 1.375).
  const bench::Reference reference(3, offsets.data(), columns.data(), values.data(), false, {.columns = 2});
  constexpr std::array<double, 6> left = {-8e12, 9, 0, -9.875e12, 11, 0}, by_rows = {-8e12, -9.875e12, 9, 11, 0, 0};
  EXPECT_EQ(reference.check(left.data(), bench::Layout::left).error, 0);
  EXPECT_EQ(reference.check(by_rows.data(), bench::Layout::right).error, 0);
  EXPECT_FALSE(reference.check(left.data(), bench::Layout::right).ok);
  EXPECT_FALSE(reference.check(std::array<double, 6>{-8e12, 9, 0, -8e12, 9, 0}.data()).ok);
}

TEST(BenchCheck, TellsATransposedProductFromAPlainOne) {
  const bench::Reference reference(3, offsets.data(), columns.data(), values.data(), false, {.transposed = true},
                                   {.global_cols = 3, .own_cols = 3});
  EXPECT_EQ(reference.check(Vector{1e12, -8e12 + 9, 0}.data()).error, 0);
  EXPECT_FALSE(reference.check(right.data()).ok);
}

TEST(BenchCheck, FailsAKernelThatLeavesTheLastOnesAnswerInY) {
  Vector y{};
  const bench::Rig rig{[] {}, [&] { y.fill(NAN); }, [&] { return check(y); }};
  bench::ProblemResults problem{};
  bench::race(
      rig,
      {{"crs", {[&] { return bench::Kernel{[&] { y = right; }}; }}}, {"mkl", {[] { return bench::Kernel{[] {}}; }}}}, 1,
      problem);
  EXPECT_TRUE(problem.results.at(0).verdict.ok);
  EXPECT_FALSE(problem.results.at(1).verdict.ok);
  EXPECT_EQ(problem.speedup(problem.results.at(0)), 0);
}

TEST(BenchCheck, ComparesOnlyEqualWorkOnEqualCores) {
  const auto solve = [](const char* kernel, double seconds, bool converged) {
    bench::Result result{};
    result.kernel = kernel;
    result.seconds = seconds;
    result.verdict.ok = converged;
    result.outcome.status = converged ? "converged" : "iteration limit";
    return result;
  };
  bench::ProblemResults problem{};
  problem.results = {solve("kokkos-kernels", 2, false), solve("petsc", 3, true)};
  EXPECT_EQ(problem.speedup(solve("crs", 1, true)), 3);
  EXPECT_EQ(problem.speedup(solve("crs", 1, false)), 2);
  problem.one_core_a_rank = false;
  EXPECT_EQ(problem.speedup(solve("crs", 1, true)), 0);
}

}  // namespace
