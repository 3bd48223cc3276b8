// Direct, against solutions that are chosen first.
#include "support/columns.hpp"

namespace test {
namespace {

using nonzero::Direct;

class DirectSolver : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_mumps) GTEST_SKIP() << no_mumps;
  }

  template <class Matrix>
  static testing::AssertionResult inverts(const Matrix& M, const Model& model, double tolerance = 1e-10) {
    const Numbers x = random_numbers(model.rows, 1, nonzero::detail::is_complex<typename Matrix::scalar_type>);
    return near(applied(M, reference_product(model, x)), x, tolerance);
  }

  /// Large enough for the GPU.
  static constexpr int large_edge = 110;

  /// The Laplacian of a square with free edges, whose weights round.
  static Model floating_square(int edge) {
    Model model{edge * edge, edge * edge};
    for (const Entry& e : to_model(nonzero::gallery::laplace2d<double>(edge)).entries) {
      const double weight = 1 / (3.0 + (e.row + e.column) % 7);
      if (e.row != e.column)
        model.entries.insert(model.entries.end(), {{e.row, e.column, -weight}, {e.row, e.row, weight}});
    }
    return merged(model);
  }
};

TEST_F(DirectSolver, TakesZerosOnTheDiagonalAndCountsNegativeEigenvalues) {
  const Model saddle = dense({{2, 0, 1}, {0, 3, 1}, {1, 1, 0}}), cycle = dense({{0, 2, 0}, {0, 0, 3}, {4, 0, 0}});
  for (const Model& model : {saddle, cycle}) EXPECT_TRUE(inverts(Direct(to_matrix(model)), model));
  // Its eigenvalues are 1 - 2 cos(k pi / 101), so those up to k = 33 are negative.
  const Direct lu(to_matrix(band(100, 1, -1)));
  EXPECT_TRUE(inverts(lu, band(100, 1, -1)));
  EXPECT_TRUE(contains(lu.report(), {"L D L'", "negative eigenvalues: 33\n"}));
}

TEST_F(DirectSolver, TakesComplexMatricesThatAreSymmetricHermitianOrNeither) {
  using Complex = Kokkos::complex<double>;
  [&]<class Scalar>(Scalar) {
    if constexpr (nonzero::detail::is_compiled<Scalar>) {
      Model symmetric = band(50, 1, -1);
      for (Entry& e : symmetric.entries) e.value *= Number(1, e.row == e.column ? 0.25 : 0.125);
      for (const Model& model : {symmetric, definite_model({8}, true), definite_model({8}, true, 0.5)}) {
        const Direct lu(to_matrix<Scalar>(model));
        EXPECT_TRUE(inverts(lu, model));
        EXPECT_TRUE(contains(lu.report(), {model == symmetric ? "L D L'" : "L U"}));
      }
    } else {
      GTEST_SKIP() << "this scalar is not compiled";
    }
  }(Complex());
}

TEST_F(DirectSolver, KeepsItsAnalysisUntilTheMatrixLosesItsSymmetry) {
  const Model first = definite_model({12, 2}), lopsided = definite_model({12, 2}, false, 0.5);
  Model indefinite = first;
  for (Entry& e : indefinite.entries) e.value *= e.row == e.column ? 0.3 : 1;
  const Direct lu(to_matrix(first));
  lu.update_values(to_matrix(indefinite));
  EXPECT_TRUE(inverts(lu, indefinite, 1e-8));
  EXPECT_TRUE(contains(lu.report(), {"L D L'", "analyses: 1, factorizations: 2"}));
  for (const Model& model : {lopsided, first}) {
    lu.update_values(to_matrix(model));
    EXPECT_TRUE(inverts(lu, model));
    EXPECT_TRUE(contains(lu.report(), {"L U", "analyses: 2,"}));
  }
}

TEST_F(DirectSolver, SolvesColumnsOfEitherLayoutAndTheTranspose) {
  const Model model = definite_model({9}, false, 0.5);
  const Direct lu(to_matrix(model));
  const ColumnList X = random_columns(model.rows, 40);
  for (const nonzero::Op op : {nonzero::Op::none, nonzero::Op::transpose}) {
    ColumnList B;
    for (const Numbers& x : X)
      B.push_back(reference_product(op == nonzero::Op::none ? model : transposed(model, false), x));
    const auto found = to_columns<double, Kokkos::LayoutRight>(B);
    nonzero::multiply(lu, to_columns(B), found, op);
    const ColumnList columns = columns_of(found);
    for (std::size_t k = 0; k < X.size(); ++k) EXPECT_TRUE(near(columns[k], X[k], 1e-10)) << k;
  }
}

TEST_F(DirectSolver, NamesARowOfThePartThatFloatsAndKeepsItsOldFactors) {
  // Rows 0 to 899 are one square, and 900 to 1799 another. A spring holds the first.
  Model loose = floating_square(30);
  for (const Entry& e : floating_square(30).entries) loose.entries.push_back({e.row + 900, e.column + 900, e.value});
  loose.rows = loose.cols = 1800;
  loose.entries.front().value += 1;
  Model held = loose;
  held.entries.back().value += 1e-6;

  const Direct lu(to_matrix(held));
  try {
    lu.update_values(to_matrix(loose));
    ADD_FAILURE() << "nothing was thrown";
  } catch (const nonzero::Error& error) {
    const std::string message = error.what();
    ASSERT_TRUE(contains(message, {"singular", "row "}));
    EXPECT_GE(std::stoi(message.substr(message.find("row ") + 4)), 900);
  }
  EXPECT_TRUE(inverts(lu, held, 1e-6));
}

TEST_F(DirectSolver, NamesOtherMatricesThatHaveNoInverse) {
  const auto refused = [](const Model& model, const std::vector<std::string>& parts) {
    return refuses([&] { Direct(to_matrix(model)).report(); }, parts);
  };
  EXPECT_TRUE(refused(dense({{1, 1}, {1, 1}}), {"singular", "row"}));
  EXPECT_TRUE(refused(dense({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}), {"singular"}));
  EXPECT_TRUE(refused(dense({{2, 1, 3}, {1, 0, 0}, {3, 0, 0}}), {"singular", "constraints that repeat"}));
  EXPECT_TRUE(refused(dense({{1, 1, 1}, {1, 0, 0}, {2, 0, 0}}), {"singular"}));
  EXPECT_TRUE(refused(dense({{1, 0}, {not_a_number, 1}}), {"row 1 and column 0", "not finite"}));
}

TEST_F(DirectSolver, TakesNoChoiceOfUnitsAndNoPenaltyForASingularMatrix) {
  const Model plain = definite_model({10});
  const Numbers x = random_numbers(plain.rows, 1, false);
  const auto unit = [](int i) { return std::pow(10.0, 30 * (i % 7) - 90); };
  for (const bool columns_too : {false, true}) {
    Model model = plain;
    Numbers b = reference_product(plain, x);
    for (Entry& e : model.entries) e.value *= unit(e.row) * (columns_too ? unit(e.column) : 1);
    for (int i = 0; i < plain.rows; ++i) b[i] *= unit(i);
    Numbers found = applied(Direct(to_matrix(model)), b);
    for (int i = 0; i < plain.rows && columns_too; ++i) found[i] *= unit(i);
    EXPECT_TRUE(near(found, x, 1e-10)) << columns_too;
  }
  Model pinned = floating_square(10);
  pinned.entries.front().value += 1e30;
  EXPECT_TRUE(inverts(Direct(to_matrix(pinned)), pinned));
}

#ifdef TEST_HAS_CUDSS
constexpr bool has_cudss = true;
#else
constexpr bool has_cudss = false;
#endif

TEST_F(DirectSolver, FactorsADefiniteMatrixOnTheGpuUntilItIsNoLongerSo) {
  if (!has_cudss) GTEST_SKIP() << "this build has no cuDSS";
  Model model = definite_model({large_edge});
  const Direct lu(to_matrix(model));
  EXPECT_TRUE(inverts(lu, model));

  for (Entry& e : model.entries) e.value *= e.row == e.column ? 2 : 1;
  lu.update_values(to_matrix(model));
  EXPECT_TRUE(contains(lu.report(), {"L L'", "on the GPU", "cuDSS", "analyses: 1, factorizations: 2"}));
  const ColumnList X = random_columns(model.rows, 3);
  ColumnList B;
  for (const Numbers& x : X) B.push_back(reference_product(model, x));
  const auto found = to_columns(B);
  nonzero::multiply(lu, to_columns(B), found);
  const ColumnList columns = columns_of(found);
  for (std::size_t k = 0; k < X.size(); ++k) EXPECT_TRUE(near(columns[k], X[k], 1e-10)) << k;

  for (Entry& e : model.entries) e.value *= e.row == e.column ? 0.15 : 1;
  lu.update_values(to_matrix(model));
  EXPECT_TRUE(inverts(lu, model, 1e-6));
  EXPECT_TRUE(contains(lu.report(), {"L D L'", "on the host", "MUMPS", "analyses: 2, factorizations: 3"}));
}

// Rounding leaves the last pivot of either sign, so either library may be the one that refuses.
TEST_F(DirectSolver, RefusesLargeBodiesThatFloat) {
  for (int edge = large_edge; edge < large_edge + (has_cudss ? 6 : 1); ++edge)
    EXPECT_TRUE(refuses([&] { Direct(to_matrix(floating_square(edge))).report(); }, {"singular", "row"})) << edge;
}

TEST(DirectSolverWithoutMumps, SaysWhatToInstall) {
  const auto factor_indefinite = [] { Direct(to_matrix(band(9, 1, -1))).report(); };
  EXPECT_NE(has_mumps, bool(refuses(factor_indefinite, {"MUMPS", "libmumps-seq-dev"})));
}

}  // namespace
}  // namespace test
