// Operator, and the vector kernels.
#include "support/solving.hpp"

namespace test {
namespace {

TEST(Vectors, DotConjugatesItsFirstArgument) {
  using Complex = Kokkos::complex<double>;
  EXPECT_EQ(nonzero::dot(to_scalars<Complex>({{0, 1}, 2}), to_scalars<Complex>({1, 3})), Complex(6, -1));
  EXPECT_EQ(nonzero::dot(to_scalars<float>({1, 2}), to_scalars<double>({3, 4})), 11);
  EXPECT_EQ(nonzero::dot(Vector(), Vector()), 0);
  EXPECT_TRUE(refuses([] { nonzero::dot(Vector("x", 2), Vector("y", 3)); }, {"dot", "length 2", "length 3"}));
}

TEST(Vectors, TheNormSurvivesExtremeSizes) {
  for (const double unit : {0x1p-1060, 0x1p-481, 1.0, 0x1p478, 0x1p1020})
    EXPECT_EQ(nonzero::norm2(to_scalars<double>({3 * unit, 0, -4 * unit})), 5 * unit) << unit;
  EXPECT_EQ(nonzero::norm2(to_scalars<float>({0x3p100, 0x4p100})), 0x5p100F);
  EXPECT_EQ(nonzero::norm2(to_scalars<double>(Numbers(10000, 2))), 200);
  EXPECT_TRUE(std::isnan(nonzero::norm2(to_scalars<double>({1e300, not_a_number}))));
}

TEST(Vectors, AxpbyTakesStridesAndDoesNotReadAVectorTimesZero) {
  const Vector all = to_scalars<double>({1, not_a_number, 2, not_a_number});
  const Kokkos::LayoutStride every_other(2, 2);
  const Kokkos::View<double*, Kokkos::LayoutStride> x(all.data(), every_other), y(all.data() + 1, every_other);
  nonzero::axpby(3, x, 0, y);
  nonzero::axpby(1, y, 2, y);
  EXPECT_EQ(to_numbers(all), Numbers({1, 9, 2, 18}));
  EXPECT_TRUE(refuses([&] { nonzero::axpby(1, Vector(all.data(), 2), 1, Vector(all.data() + 1, 2)); }, {"overlap"}));
}

TEST(Operator, MultipliesAsItsMatrixAndSeesNewValues) {
  const auto A = to_matrix(tridiagonal());
  const auto T = nonzero::tune(A);
  for (const auto& M :
       std::vector<nonzero::Operator<double>>{A, T, nonzero::to_ell(A), to_matrix<float>(tridiagonal())})
    EXPECT_EQ(applied(M, {1, 2, 3}), Numbers({0, 0, 4}));
  const nonzero::Operator tuned = T;
  T.update_values(to_matrix(scaled(tridiagonal(), 2)));
  EXPECT_EQ(applied(tuned, {1, 2, 3}), Numbers({0, 0, 8}));
  const Vector y("y", 2);
  nonzero::multiply(nonzero::Operator(to_matrix(dense({{1, 2}}))), to_scalars<double>({3}), y, nonzero::Op::transpose);
  EXPECT_EQ(to_numbers(y), Numbers({3, 6}));
}

TEST(Operator, GivesACallableAlphaBetaAndColumns) {
  const auto twice =
      nonzero::make_operator<double>(2, [](const auto& exec, auto x, auto y) { nonzero::axpby(exec, 2, x, 0, y); });
  const Vector x = to_scalars<double>({1, 2, 3, 4}), y = to_scalars<double>({1, 1, 1, 1});
  using Columns = Kokkos::View<double**, Kokkos::LayoutRight>;
  nonzero::multiply(3, twice, Columns(x.data(), 2, 2), 10, Columns(y.data(), 2, 2));
  EXPECT_EQ(to_numbers(y), Numbers({16, 22, 28, 34}));
}

}  // namespace
}  // namespace test
