// The guards in headers, as an application compiles them: this file gets -ffast-math.
#include "support/bar.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

class FastMath : public testing::Test {
 protected:
  void SetUp() override {
#ifndef __FAST_MATH__
    GTEST_SKIP() << "this file was compiled without -ffast-math";
#endif
  }

  /// The compiler cannot see its value.
  static double parsed(const char* text) { return std::strtod(text, nullptr); }

  /// Not filled by `deep_copy`, which under -ffast-math takes a NaN for 0 in Kokkos 5.
  static double norm_of_two(double value) { return nonzero::norm2(to_view<double>({value, value})); }
};

TEST_F(FastMath, KeepsTheTestsForNumbersThatAreNotFinite) {
  using nonzero::detail::is_finite;
  for (const char* text : {"nan", "inf", "-inf"}) {
    const double value = parsed(text);
    EXPECT_FALSE(is_finite(value)) << text;
    EXPECT_FALSE(is_finite(static_cast<float>(value))) << text;
    EXPECT_FALSE(is_finite(Kokkos::complex<double>(1, value))) << text;
    EXPECT_FALSE(is_finite(norm_of_two(value))) << text;
    EXPECT_EQ(nonzero::detail::is_nan(value), text[0] == 'n') << text;
  }
  EXPECT_TRUE(is_finite(parsed("-1.7e308")));
}

TEST_F(FastMath, KeepsANormFromOverflowAndUnderflow) {
  for (const char* text : {"1e200", "1", "1e-200"})
    EXPECT_NEAR(norm_of_two(parsed(text)) / parsed(text), std::sqrt(2.0), 1e-14) << text;
}

TEST_F(FastMath, KeepsTheRefusalOfAnOptionThatIsNotANumber) {
  EXPECT_TRUE(
      refuses([] { nonzero::to_ell(nonzero::CrsMatrix<double>(), {.max_fill = parsed("nan")}); }, {"max_fill"}));
}

TEST_F(FastMath, HoldsABarAtItsEndsAndRefusesAValueThatIsNotANumber) {
  const nonzero::Constrained A(to_matrix(bar(5)), std::tuple{std::array{0, 4}, std::array{4}});
  const nonzero::Cg cg(A, {.rtol = 1e-14});
  const Vector f("f", 5), u("u", 5);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(cg.solve(f, u, nonzero::fixed_at(1.0, 2.0)).converged());
    EXPECT_TRUE(near(to_numbers(u), straight_line));
  }
  EXPECT_TRUE(refuses([&] { (void)cg.solve(f, u, nonzero::fixed_at(parsed("nan"))); }, {"not finite"}));
}

}  // namespace
}  // namespace test
