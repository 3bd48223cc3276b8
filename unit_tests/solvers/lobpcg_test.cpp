// The eigensolver, against eigenvalues that are known in closed form or from SciPy.
#include "support/columns.hpp"
#include "support/files.hpp"

namespace test {
namespace {

using nonzero::Lobpcg;

class Modal : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_lapack()) GTEST_SKIP() << no_lapack;
  }
};

Model grid(int edge) { return to_model(nonzero::gallery::laplace2d<double>(edge)); }

template <class Solver>
Modes smallest(const Solver& solver, int rows, int count) {
  return find_modes(solver, ColumnList(count, Numbers(rows)));
}

/// Whether they are converged, ascending and M-orthonormal, with |K x - lambda M x| <= rtol max(|lambda|, floor) |M x|.
testing::AssertionResult are_modes(const Modes& modes, const Model& K, const Model& M, double rtol = 1e-6,
                                   double floor = 0) {
  const auto& [result, X] = modes;
  if (!result.converged()) return testing::AssertionFailure() << to_string(result.status);
  if (!std::is_sorted(result.eigenvalues.begin(), result.eigenvalues.end()))
    return testing::AssertionFailure() << "they do not ascend";
  for (std::size_t k = 0; k < X.size(); ++k) {
    const double value = result.eigenvalues[k];
    const Numbers mass = reference_product(M, X[k]), r = reference_product(1, K, X[k], -value, mass);
    const double residual = std::sqrt(inner(r, r).real() / inner(mass, mass).real());
    if (!(residual <= 1.1 * rtol * std::max(std::abs(value), floor)))
      return testing::AssertionFailure() << "mode " << k << " of " << value << " has the residual " << residual;
    for (std::size_t l = 0; l < X.size(); ++l) {
      if (!(std::abs(inner(X[l], mass) - (k == l ? 1.0 : 0.0)) < rtol / 10))
        return testing::AssertionFailure() << "modes " << k << " and " << l << " give " << inner(X[l], mass);
    }
  }
  return testing::AssertionSuccess();
}

nonzero::Amg<double> multigrid(const Body& body) {
  return nonzero::Amg(to_matrix(body.stiffness),
                      {.near_null_space = nonzero::rigid_body_modes(to_columns(body.axes)), .coarse_rows = 60});
}

TEST_F(Modal, GivesAGridsEigenvaluesWithTheirMultiplicity) {
  const Model K = grid(30);
  const auto A = to_matrix(K);
  for (const int count : {1, 2, 10}) {  // 2 cuts through a pair
    const Modes modes = smallest(Lobpcg(A, nonzero::Amg(A)), K.rows, count);
    EXPECT_TRUE(are_modes(modes, K, band(K.rows, 1, 0)));
    EXPECT_TRUE(near_values(modes.result.eigenvalues, grid_eigenvalues(30, count), 1e-11));
    EXPECT_LE(modes.result.iterations, 25);
    std::cout << count << " modes: " << modes.result.iterations << " iterations\n";
  }
}

TEST_F(Modal, TakesAnyPreconditionerOrNone) {
  const auto A = to_matrix(grid(10));
  for (const std::string& name : preconditioners()) {
    const Modes modes = smallest(Lobpcg(A, nonzero::make_preconditioner(name, A)), 100, 4);
    EXPECT_TRUE(modes.result.converged()) << name;
    EXPECT_TRUE(near_values(modes.result.eigenvalues, grid_eigenvalues(10, 4), 1e-10)) << name;
  }
  const auto own =
      nonzero::make_operator<double>(100, [&](const auto& exec, auto x, auto y) { nonzero::multiply(exec, A, x, y); });
  EXPECT_TRUE(near_values(smallest(Lobpcg(own), 100, 4).result.eigenvalues, grid_eigenvalues(10, 4), 1e-10));
}

TEST_F(Modal, GivesTheModesOfAStringOfLinearElementsInAnyUnits) {
  constexpr int n = 60;
  for (const auto& [of_K, of_M] : {std::pair(1.0, 1.0), {2e11, 1e-9}, {1e-60, 1e40}}) {
    const Model K = scaled(band(n, 2, -1), of_K), M = scaled(band(n, 4, 1), of_M);
    const Modes modes = smallest(Lobpcg(nonzero::tune(to_matrix(K)), to_matrix(M), nonzero::Ilu(to_matrix(K))), n, 5);
    EXPECT_TRUE(are_modes(modes, K, M)) << of_K;
    for (int k = 0; k < 5; ++k) {
      const double cosine = std::cos((k + 1) * M_PI / (n + 1));
      EXPECT_NEAR(modes.result.eigenvalues[k] * of_M / of_K, (1 - cosine) / (2 + cosine), 1e-12) << of_K;
    }
  }
}

TEST_F(Modal, FindsTheSixZerosOfAFreeBodyAndThenItsVibrations) {
  const Body body = brick(3, false);
  const Lobpcg lobpcg(to_matrix(body.stiffness), to_matrix(body.mass), multigrid(body));
  const std::vector<double> expected = {0, 0, 0, 0, 0, 0, 2.324639363, 3.082910693, 3.082910693};  // SciPy's eigh
  for (const int count : {3, 6, 9}) {
    const Modes modes = smallest(lobpcg, body.mass.rows, count);
    EXPECT_TRUE(are_modes(modes, body.stiffness, body.mass, 1e-6, expected[6])) << count;
    EXPECT_TRUE(near_values(modes.result.eigenvalues, {expected.begin(), expected.begin() + count}, 1e-7)) << count;
    EXPECT_LE(modes.result.iterations, 50) << count;
    std::cout << count << " modes: " << modes.result.iterations << " iterations\n";
  }
}

TEST_F(Modal, LeavesOutTheFixedDofsWhereMIsZero) {
  Body body = brick(3, true);
  constexpr int fixed = 3 * 16;
  for (const double diagonal : {1e-6, 1.0, 1e20}) {
    for (Entry& e : body.stiffness.entries) e.value = e.row == e.column && e.row < fixed ? diagonal : e.value;
    const Modes modes =
        smallest(Lobpcg(to_matrix(body.stiffness), to_matrix(body.mass), multigrid(body)), body.mass.rows, 4);
    EXPECT_TRUE(are_modes(modes, body.stiffness, body.mass)) << diagonal;
    EXPECT_TRUE(near_values(modes.result.eigenvalues, {0.137800313, 0.137800313, 0.579814062, 1.678950788}, 1e-7))
        << diagonal;  // SciPy's eigh
    for (const Numbers& x : modes.X)
      EXPECT_TRUE(near({x.begin(), x.begin() + fixed}, Numbers(fixed), 1e-4)) << diagonal;
    EXPECT_LE(modes.result.iterations, 50) << diagonal;
  }
}

TEST_F(Modal, FindsNegativeEigenvaluesAndAllOfASmallMatrix) {
  const double root = std::sqrt(2.0);
  EXPECT_TRUE(
      near_values(smallest(Lobpcg(to_matrix(tridiagonal())), 3, 3).result.eigenvalues, {2 - root, 2, 2 + root}, 1e-12));
  const Model K = band(30, 0, -1);
  const Modes modes = smallest(Lobpcg(to_matrix(K), to_matrix(band(30, 2, 0))), 30, 2);
  EXPECT_TRUE(are_modes(modes, K, band(30, 2, 0)));
  EXPECT_TRUE(near_values(modes.result.eigenvalues, {-std::cos(M_PI / 31), -std::cos(2 * M_PI / 31)}, 1e-10));
  EXPECT_TRUE(are_modes(smallest(Lobpcg(to_matrix(band(30, 5, 0))), 30, 4), band(30, 5, 0), band(30, 1, 0)));
}

TEST_F(Modal, StartsFromTheGuessesEvenIfTheyDependOnEachOther) {
  const auto A = to_matrix(grid(12));
  const Lobpcg lobpcg(A, nonzero::Ilu(A));
  const Modes first = smallest(lobpcg, 144, 3), again = find_modes(lobpcg, first.X);
  EXPECT_TRUE(again.result.converged());
  EXPECT_LT(again.result.iterations, first.result.iterations);
  EXPECT_EQ(smallest(lobpcg, 144, 3).X, first.X);
  EXPECT_TRUE(near_values(find_modes(lobpcg, ColumnList(3, Numbers(144, 1))).result.eigenvalues,
                          grid_eigenvalues(12, 3), 1e-10));
}

TEST_F(Modal, DoesNotTakeAGuessThatIsAHigherModeForTheLowest) {
  constexpr int n = 200;
  Numbers second(n);
  for (int i = 0; i < n; ++i) second[i] = std::sin(2 * M_PI * (i + 1) / (n + 1));
  const auto A = to_matrix(band(n, 2, -1));
  for (const char* name : {"ilu", "jacobi"}) {
    const Modes modes = find_modes(Lobpcg(A, nonzero::make_preconditioner(name, A)), {second});
    EXPECT_TRUE(near_values(modes.result.eigenvalues, {2 - 2 * std::cos(M_PI / (n + 1))}, 1e-10)) << name;
  }
}

TEST_F(Modal, SaysWhyItHasNotConverged) {
  const Model K = grid(12);
  const auto A = to_matrix(K);
  const auto [cut_short, X] = smallest(Lobpcg(A, {.max_iterations = 3}), 144, 1);
  EXPECT_EQ(cut_short.status, SolveStatus::iteration_limit);
  EXPECT_EQ(cut_short.iterations, 3);
  EXPECT_TRUE(contains(cut_short.cause, {"no preconditioner"}));
  Numbers multiple = X[0];
  for (Number& element : multiple) element *= cut_short.eigenvalues[0];
  EXPECT_NEAR(cut_short.relative_residuals[0], relative_residual(K, multiple, X[0]), 1e-12);

  const auto floor = smallest(Lobpcg(A, nonzero::Amg(A), {.rtol = 1e-18}), 144, 2).result;
  EXPECT_EQ(floor.status, SolveStatus::converged);
  EXPECT_LT(floor.iterations, 200);
  EXPECT_TRUE(near_values(floor.eigenvalues, grid_eigenvalues(12, 2), 1e-13));
  EXPECT_TRUE(smallest(Lobpcg(A, nonzero::Amg(A), {.rtol = 0, .atol = 1e-6}), 144, 2).result.converged());

  EXPECT_EQ(smallest(Lobpcg(to_matrix(scaled(K, not_a_number))), 144, 2).result.status, SolveStatus::not_finite);
  EXPECT_EQ(smallest(Lobpcg(A, to_matrix(band(144, -1, 0))), 144, 2).result.status, SolveStatus::not_positive_definite);
  const auto one_mass = to_matrix(dense({{0, 0, 0}, {0, 1, 0}, {0, 0, 0}}));
  const auto too_many = smallest(Lobpcg(to_matrix(tridiagonal()), one_mass), 3, 2).result;
  EXPECT_EQ(too_many.status, SolveStatus::breakdown);
  EXPECT_TRUE(contains(too_many.cause, {"too few dofs have mass"}));
  const auto tied = to_matrix(dense({{2, -1, 0}, {-1, 2, 1e-12}, {0, 1e-12, 0}}));
  EXPECT_TRUE(contains(smallest(Lobpcg(tied, one_mass), 3, 1).result.cause, {"multipliers", "Constrained"}));
}

TEST_F(Modal, KeepsItsLastEstimatesWhenThePreconditionerFails) {
  for (const int good_calls : {0, 40}) {
    int calls = 0;
    const auto failing = nonzero::make_operator<double>(144, [&](const auto& exec, auto r, auto z) {
      nonzero::axpby(exec, ++calls > good_calls ? not_a_number : 1, r, 0, z);
    });
    const auto [result, X] = smallest(Lobpcg(to_matrix(grid(12)), std::nullopt, failing), 144, 2);
    EXPECT_EQ(result.status, SolveStatus::not_finite);
    EXPECT_EQ(std::isfinite(result.eigenvalues[0]), good_calls > 0);
    EXPECT_NEAR(inner(X[0], X[0]).real(), good_calls > 0 ? 1 : 0, 1e-12);
  }
}

template <class Scalar>
void find_modes_in() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    const Model K = nonzero::detail::is_complex<Scalar> ? with_phases(grid(9)) : grid(9);
    const auto A = to_matrix<Scalar>(K);
    const auto X = to_columns<Scalar, Kokkos::LayoutRight>(ColumnList(4, Numbers(81)));
    const OtherInstance<Device> other;
    const auto result = Lobpcg(A, nonzero::Ilu(A), {.rtol = 1e-3}).solve(other.exec, X);
    EXPECT_TRUE(are_modes({result, columns_of(X)}, K, band(81, 1, 0), 1e-3));
    EXPECT_TRUE(near_values(result.eigenvalues, grid_eigenvalues(9, 4), 1e-4));
  }
}

TEST_F(Modal, TakesEveryCompiledScalarOnAnotherInstance) {
  find_modes_in<double>();
  find_modes_in<float>();
  find_modes_in<Kokkos::complex<double>>();
  find_modes_in<Kokkos::complex<float>>();
}

TEST_F(Modal, RefusesBadArguments) {
  const auto A = to_matrix(tridiagonal()), other = to_matrix(dense({{1}}));
  EXPECT_TRUE(refuses([&] { smallest(Lobpcg(A), 4, 1); }, {"Lobpcg", "X has 4 rows", "K has 3"}));
  EXPECT_TRUE(refuses([&] { smallest(Lobpcg(A), 3, 4); }, {"X has 4 columns", "3 rows"}));
  EXPECT_TRUE(refuses([&] { find_modes(Lobpcg(A), {{0, 0, 0}, {1, infinity, 0}}); }, {"column 1", "not finite"}));
  EXPECT_TRUE(refuses([&] { smallest(Lobpcg(A, other), 3, 1); }, {"M is 1 x 1"}));
  EXPECT_TRUE(refuses([&] { smallest(Lobpcg(A, nonzero::Jacobi(other)), 3, 1); }, {"preconditioner is 1 x 1"}));
  EXPECT_TRUE(refuses([&] { smallest(Lobpcg(to_matrix(dense({{1, 2}}))), 1, 1); }, {"K is 1 x 2"}));
  EXPECT_TRUE(refuses([&] { smallest(Lobpcg(A, {.rtol = -1}), 3, 1); }, {"rtol"}));
  EXPECT_TRUE(refuses([&] { smallest(Lobpcg<double>(), 3, 1); }, {"default-constructed"}));
  EXPECT_TRUE(Lobpcg(A).solve(Kokkos::View<double**>("X", 3, 0)).converged());
}

TEST_F(Modal, GivesSciPysEigenvaluesOfThePublicBracket) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  const auto K = nonzero::read_matrix_market<double>(public_system_file("modal", "A")),
             M = nonzero::read_matrix_market<double>(public_system_file("modal", "M"));
  const auto xyz = nonzero::read_matrix_market_array<double>(public_system_file("modal", "xyz"));
  const Modes modes =
      smallest(Lobpcg(K, M, nonzero::Amg(K, {.near_null_space = nonzero::rigid_body_modes(xyz)})), K.rows(), 6);
  EXPECT_TRUE(are_modes(modes, to_model(K), to_model(M)));
  EXPECT_LE(modes.result.iterations, 50);
  std::cout << modes.result.iterations << " iterations\n";
  const std::vector<double> expected = {1113338.11, 16822005.9, 42217894.8, 155689329, 318389647, 531724220};
  for (int k = 0; k < 6; ++k) EXPECT_NEAR(modes.result.eigenvalues[k] / expected[k], 1, 1e-8);
}

}  // namespace
}  // namespace test
