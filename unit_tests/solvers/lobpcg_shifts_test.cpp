// Buckling factors, and eigenvalues near a value, against closed forms and dense solves.
#include "support/pencils.hpp"

namespace test {
namespace {

using nonzero::Lobpcg;

class Buckling : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_lapack()) GTEST_SKIP() << no_lapack;
  }

  /// A chain of bars with rotational springs between them. The first share of the bars is compressed by 1, and the
  /// others are stretched by `tension`.
  static PencilModel column(int n, double compressed, double tension) {
    PencilModel pencil{{n, n}, {n, n}};
    const auto add = [&](Model& to, int first, const std::vector<double>& strain, double factor) {
      for (int a = 0; a < std::ssize(strain); ++a) {
        for (int b = 0; b < std::ssize(strain); ++b) {
          if (std::min(a, b) + first >= 0 && std::max(a, b) + first < n)
            to.entries.push_back({first + a, first + b, factor * strain[a] * strain[b]});
        }
      }
    };
    for (int i = -1; i + 1 < n; ++i) add(pencil.K, i, {1, -2, 1}, 1);
    for (int i = -1; i < n; ++i) add(pencil.M, i, {-1, 1}, i < compressed * n ? 1 : -tension);
    return {merged(pencil.K), merged(pencil.M)};
  }

  /// Ascending, by LAPACK on M x = mu K x.
  static std::vector<double> positive_factors(const PencilModel& pencil) {
    nonzero::detail::Dense K(pencil.K.rows, pencil.K.rows), M = K;
    for (const Entry& e : pencil.K.entries) K(e.row, e.column) += e.value;
    for (const Entry& e : pencil.M.entries) M(e.row, e.column) += e.value;
    std::vector<double> factors = nonzero::detail::hermitian_eigenpairs(M, K).value().values;
    std::erase_if(factors, [](double mu) { return mu < 1e-10; });
    std::reverse(factors.begin(), factors.end());
    for (double& factor : factors) factor = 1 / factor;
    return factors;
  }

  static std::vector<double> part(const std::vector<double>& all, int first, int count) {
    return {all.begin() + first, all.begin() + first + count};
  }

  static auto shifted(const PencilModel& pencil, double shift) {
    Model sum = scaled(pencil.M, -shift);
    sum.entries.insert(sum.entries.end(), pencil.K.entries.begin(), pencil.K.entries.end());
    return to_matrix(merged(sum));
  }
};

TEST_F(Buckling, GivesTheSmallestPositiveFactorsThoughNegativeOnesAreSmaller) {
  for (const auto& [compressed, tension] : {std::pair(0.5, 1.0), {0.3, 10.0}}) {
    const PencilModel pencil = column(80, compressed, tension);
    const auto K = to_matrix(pencil.K);
    const auto [result, X] = find_modes(Lobpcg(K, to_matrix(pencil.M), nonzero::Ilu(K)), ColumnList(3, Numbers(80)));
    EXPECT_TRUE(has_eigenvalues(result, part(positive_factors(pencil), 0, 3))) << tension;
    EXPECT_TRUE((TiedDofs{{}, {0, 80}}.are_met_by(X, pencil.M)));
  }
}

TEST_F(Buckling, IsQuickUnderMuchTensionWithThePreconditionerOfAPartOfTheLoad) {
  const PencilModel pencil = column(80, 0.3, 10);
  const std::vector<double> factors = part(positive_factors(pencil), 0, 3);
  const Lobpcg solver(to_matrix(pencil.K), to_matrix(pencil.M), nonzero::Ilu(shifted(pencil, factors[0] / 2)));
  const nonzero::EigenResult result = from_zeros(solver, 80, 3);
  EXPECT_TRUE(has_eigenvalues(result, factors));
  EXPECT_LE(result.iterations, 40);
}

TEST_F(Buckling, TakesAStressStiffnessWithoutADiagonalInAnyUnits) {
  constexpr int n = 200;
  const auto factor = [](int k) { return 1 / std::cos(k * M_PI / (n + 1)) - 1; };
  for (const double unit : {1e-20, 1.0, 1e20}) {
    const auto K = to_matrix(band(n, 2, -1));
    const Lobpcg solver(K, to_matrix(band(n, 0, unit)), nonzero::Amg(K, {.coarse_rows = 10}));
    EXPECT_TRUE(has_eigenvalues(from_zeros(solver, n, 2), {factor(1) / unit, factor(2) / unit})) << unit;
  }
}

TEST_F(Buckling, MeetsFixedDofsAndTies) {
  const PencilModel pencil = column(40, 0.5, 2);
  const TiedDofs tied = ring_with_a_fixed_and_a_hanging_node(40);
  const nonzero::Constrained A(to_matrix(pencil.K), tied.dofs, {.ties = to_matrix(tied.T)});
  const auto [result, X] = find_modes(Lobpcg(A, to_matrix(pencil.M), nonzero::Amg(A)), ColumnList(2, Numbers(40)));
  EXPECT_TRUE(has_eigenvalues(result, part(positive_factors({tied.reduced(pencil.K), tied.reduced(pencil.M)}), 0, 2)));
  EXPECT_TRUE(tied.are_met_by(X, pencil.M));
}

TEST_F(Buckling, SaysThatTooLittleIsCompressed) {
  for (const auto& [compressed, status] :
       {std::pair(-1.0, SolveStatus::not_positive_definite), {0.05, SolveStatus::breakdown}}) {
    const PencilModel pencil = column(20, compressed, 1);
    const auto result = from_zeros(Lobpcg(to_matrix(pencil.K), to_matrix(pencil.M)), 20, 4);
    EXPECT_EQ(result.status, status);
    EXPECT_TRUE(contains(result.cause, {"fewer positive eigenvalues", "minus the stress stiffness"}));
  }
}

class Nearest : public Buckling {
 protected:
  /// The `count` of `all` that are nearest to `target`, ascending.
  static std::vector<double> nearest(std::vector<double> all, double target, int count) {
    std::sort(all.begin(), all.end(), [&](double a, double b) { return std::abs(a - target) < std::abs(b - target); });
    std::sort(all.begin(), all.begin() + count);
    return part(all, 0, count);
  }

  static PencilModel square(int edge) {
    return {to_model(nonzero::gallery::laplace2d<double>(edge)), band(edge * edge, 1, 0)};
  }
};

TEST_F(Nearest, AreFoundWithTheirMultiplicityEvenRightOnAnEigenvalue) {
  if (!has_mumps) GTEST_SKIP() << no_mumps;
  const PencilModel pencil = square(20);
  const std::vector<double> all = grid_eigenvalues(20, 400);
  for (const double target : {-0.01, 1.0, all[30] + 5e-14, all[150] + 5e-14, (all[60] + all[62]) / 2, 8.0}) {
    const Lobpcg solver(to_matrix(pencil.K), nonzero::Direct(shifted(pencil, target)), {.near = target});
    const auto [result, X] = find_modes(solver, ColumnList(4, Numbers(400)));
    EXPECT_TRUE(has_eigenvalues(result, nearest(all, target, 4))) << target;
    EXPECT_TRUE((TiedDofs{{}, {0, 400}}.are_met_by(X, pencil.M))) << target;
    EXPECT_LE(result.iterations, 25) << target;
  }
}

TEST_F(Nearest, AreTheSameWithThePreconditionerOfAnotherShiftOrOfK) {
  const PencilModel pencil = square(14);
  const auto K = to_matrix(pencil.K);
  const std::vector<double> expected = nearest(grid_eigenvalues(14, 196), 0.7, 3);
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, nonzero::Ilu(K), {.near = 0.7}), 196, 3), expected));
  if (!has_mumps) GTEST_SKIP() << no_mumps;
  for (const double shift : {0.0, 0.9}) {
    const Lobpcg solver(K, nonzero::Direct(shifted(pencil, shift)), {.near = 0.7});
    EXPECT_TRUE(has_eigenvalues(from_zeros(solver, 196, 3), expected)) << shift;
  }
}

TEST_F(Nearest, MayBeAFreeBodysZeroOrLieUnderTiesOrBeBucklingFactors) {
  if (!has_mumps) GTEST_SKIP() << no_mumps;
  const PencilModel string = string_pencil(60, true);
  const auto K = to_matrix(string.K), M = to_matrix(string.M);
  const Lobpcg free_body(K, M, nonzero::Direct(shifted(string, 1e-3)), {.near = 1e-3});
  EXPECT_TRUE(has_eigenvalues(from_zeros(free_body, 60, 3), dense_eigenvalues(string, 3), 1e-9, 1e-3));

  const TiedDofs tied = ring_with_a_fixed_and_a_hanging_node(60);
  const auto held = [&](const auto& A) { return nonzero::Constrained(A, tied.dofs, {.ties = to_matrix(tied.T)}); };
  const Lobpcg ring(held(K), M, nonzero::Direct(held(shifted(string, 1))), {.near = 1});
  const auto [result, X] = find_modes(ring, ColumnList(3, Numbers(60)));
  const std::vector<double> all = dense_eigenvalues({tied.reduced(string.K), tied.reduced(string.M)}, 57);
  EXPECT_TRUE(has_eigenvalues(result, nearest(all, 1, 3)));
  EXPECT_TRUE(tied.are_met_by(X, string.M));

  const PencilModel bars = column(60, 0.5, 2);
  const Lobpcg factors(to_matrix(bars.K), to_matrix(bars.M), nonzero::Direct(shifted(bars, 0.1)), {.near = 0.1});
  EXPECT_TRUE(has_eigenvalues(from_zeros(factors, 60, 3), nearest(positive_factors(bars), 0.1, 3)));
}

TEST_F(Nearest, AreTheLastFiniteOnesForAValueBeyondThem) {
  const PencilModel few = {band(30, 2, -1), {30, 30, {{3, 3, 1}, {9, 9, 1}, {15, 15, 2}, {20, 20, 1}, {27, 27, 3}}}};
  const auto K = to_matrix(few.K), M = to_matrix(few.M);
  const std::vector<double> expected = part(dense_eigenvalues(few, 5), 3, 2);
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, M, nonzero::Ilu(K), {.near = 100}), 30, 2), expected));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, M, {.near = 100}), 30, 2), expected));
  EXPECT_TRUE(refuses([&] { (void)Lobpcg(K, M, {.near = not_a_number}); }, {"near is not a number"}));
}

TEST_F(Nearest, StopAtTheLimitOfIterations) {
  const auto K = to_matrix(band(300, 2, -1));
  const auto result = from_zeros(Lobpcg(K, nonzero::Ilu(K), {.max_iterations = 3, .near = 0.5}), 300, 2);
  EXPECT_EQ(result.status, SolveStatus::iteration_limit);
  EXPECT_EQ(result.iterations, 3);
  EXPECT_EQ(result.eigenvalues.size(), 2);
}

}  // namespace
}  // namespace test
