#include <algorithm>

#include "support/solving.hpp"

namespace test {
namespace {

TEST(Jacobi, TakesEveryFormat) {
  const auto A = to_matrix({2, 2, {{0, 1, 5}, {0, 0, 1}, {0, 0, 1}, {1, 1, 4}}});
  for (const auto& M : std::vector<nonzero::Preconditioner<double>>{
           nonzero::Jacobi(A), nonzero::Jacobi(nonzero::to_coo(A)), nonzero::Jacobi(nonzero::to_hyb(A)),
           nonzero::Jacobi(nonzero::tune(A)), nonzero::Jacobi(to_matrix<double, Device, std::int64_t>(to_model(A))),
           nonzero::Jacobi<double>(to_matrix<float>(to_model(A)))})
    EXPECT_EQ(applied(M, {2, 2}), Numbers({1, 0.5}));
}

TEST(Preconditioner, NamesTheRowOfAZeroOrAbsentDiagonalAndKeepsItsOldValues) {
  const Model zero = {2, 2, {{0, 0, 1}, {1, 1, 0}}}, absent = dense({{1, 0}, {1, 0}});
  for (const std::string& name : preconditioners()) {
    if (name == "none") continue;
    SCOPED_TRACE(name);
    for (const Model& model : {zero, absent})
      EXPECT_TRUE(refuses([&] { nonzero::make_preconditioner(name, to_matrix(model)); }, {"row 1"}));
    const auto M = nonzero::make_preconditioner(name, to_matrix(dense({{2, 0}, {0, 4}})));
    const Numbers before = applied(M, {1, 1});
    EXPECT_TRUE(refuses([&] { M.update_values(to_matrix(zero)); }, {"row 1"}));
    EXPECT_EQ(applied(M, {1, 1}), before);
  }
}

TEST(Preconditioner, IsSymmetricAndFollowsNewValues) {
  const Model model = definite_model({9, 2});
  const Numbers x = random_numbers(model.rows, 1, false), y = random_numbers(model.rows, 2, false);
  const auto dot = [](const Numbers& a, const Numbers& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), Number());
  };
  for (const std::string& name : preconditioners()) {
    const auto M = nonzero::make_preconditioner(name, to_matrix(model));
    Numbers before = applied(M, x);
    EXPECT_TRUE(near({dot(y, before)}, {dot(x, applied(M, y))}, 1e-10)) << name;
    M.update_values(to_matrix(scaled(model, 4)));
    for (Number& n : before) n /= name == "none" ? 1 : 4;
    EXPECT_TRUE(near(applied(M, x), before)) << name;
    EXPECT_TRUE(refuses([&] { M.update_values(to_matrix(tridiagonal())); }, {"update_values", "3 x 3"})) << name;
    EXPECT_EQ(applied(nonzero::make_preconditioner(name, to_matrix({})), {}), Numbers()) << name;
  }
}

TEST(BlockJacobi, InvertsBlocksThatNeedPivotingAndAShortLastOne) {
  const auto A = to_matrix(dense({{0, 0, 2, 9}, {1, 1, 0, 0}, {0, 4, 0, 0}, {9, 0, 0, 8}}));
  EXPECT_TRUE(near(applied(nonzero::BlockJacobi(A, {.block_size = 3}), {6, 3, 8, 32}), {1, 2, 3, 4}));
  EXPECT_TRUE(refuses([&] { nonzero::BlockJacobi(A, {.block_size = 2}).report(); }, {"row 0 to row 1", "singular"}));
  EXPECT_TRUE(refuses([&] { nonzero::BlockJacobi(A, {.block_size = 65}).report(); }, {"block_size is 65"}));
  EXPECT_TRUE(contains(nonzero::BlockJacobi(to_matrix(definite_model({20, 3}))).report(), {"blocks of 3"}));
}

TEST(Chebyshev, IsThatPolynomial) {
  // D^-1 A has the eigenvalue 1/2 here, which [1/4, 2] maps to 5/7. The residual is T2(5/7) / T2(9/7) = 1/113.
  const auto A = to_matrix(dense({{2, -1}, {-1, 2}}));
  const nonzero::Chebyshev M(A, {.degree = 2, .eigenvalue_ratio = 8, .largest_eigenvalue = 2});
  EXPECT_TRUE(near(applied(M, {1, 1}), Numbers(2, 112.0 / 113)));
  EXPECT_TRUE(refuses([&] { nonzero::Chebyshev(A, {.degree = 0}).report(); }, {"degree is 0"}));
}

TEST(Chebyshev, EstimatesABoundJustAboveTheLargestEigenvalue) {
  for (const double unit : {1.0, -1e-200}) {
    const auto A = to_matrix(scaled(to_model(nonzero::gallery::poisson3d<double>(20)), unit));
    const std::string report = nonzero::Chebyshev(A).report();
    const double bound = std::stod(report.substr(report.rfind(' '))), largest = 1 + std::cos(M_PI / 21);
    EXPECT_GT(bound, 1.1 * 0.96 * largest);
    EXPECT_LT(bound, 1.1 * largest);
  }
}

TEST(GaussSeidel, SolvesATriangleAndConvergesWithItsSweeps) {
  if (!has_kokkos_kernels) GTEST_SKIP() << no_kokkos_kernels;
  EXPECT_TRUE(near(applied(nonzero::GaussSeidel(to_matrix(dense({{2, 0}, {1, 4}}))), {2, 9}), {1, 2}));
  const auto A = to_matrix(tridiagonal());
  EXPECT_TRUE(near(applied(nonzero::GaussSeidel(A, {.sweeps = 60, .relaxation = 1.2}), {0, 0, 4}), {1, 2, 3}));
  EXPECT_TRUE(refuses([&] { nonzero::GaussSeidel(A, {.relaxation = 2}).report(); }, {"relaxation is 2"}));
}

TEST(Preconditioner, SaysWhatIsMissing) {
  const auto A = to_matrix(tridiagonal());
  EXPECT_TRUE(refuses([&] { nonzero::make_preconditioner("magic", A); }, {"'magic'", "block-jacobi"}));
  EXPECT_TRUE(refuses([&] { nonzero::Jacobi<double>().update_values(A); }, {"default-constructed"}));
  EXPECT_TRUE(refuses([&] { nonzero::make_preconditioner("jacobi", to_matrix(dense({{1, 2}}))); }, {"1 x 2"}));
  EXPECT_NE(has_kokkos_kernels, bool(refuses([&] { nonzero::GaussSeidel(A).report(); }, {"Kokkos Kernels"})));
}

TEST(Preconditioner, RefreshesTheApplicationsOwn) {
  double factor = 1;
  const auto scale = [&](const auto& exec, auto x, auto y) { nonzero::axpby(exec, factor, x, 0, y); };
  const nonzero::Preconditioner<double> M(nonzero::make_operator<double>(3, scale), [&] { factor = 2; });
  M.update_values(to_matrix(tridiagonal()));
  EXPECT_EQ(applied(M, {1, 2, 3}), Numbers({2, 4, 6}));
}

}  // namespace
}  // namespace test
