// Eigenproblems that invite a wrong `converged`: units, penalties, guesses, fixed dofs, rounding and lack of symmetry.
#include <random>

#include "support/pencils.hpp"

namespace test {
namespace {

using nonzero::Lobpcg;

class ModalCases : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_lapack()) GTEST_SKIP() << no_lapack;
  }

  static Model diagonal(const std::vector<double>& values) {
    Model model{static_cast<int>(values.size()), static_cast<int>(values.size())};
    for (int i = 0; i < model.rows; ++i) model.entries.push_back({i, i, values[i]});
    return model;
  }

  /// D A D
  static Model in_units(Model A, const std::vector<double>& d) {
    for (Entry& e : A.entries) e.value *= d[e.row] * d[e.column];
    return A;
  }

  static Model side_by_side(Model first, const Model& second) {
    for (const Entry& e : second.entries) first.entries.push_back({first.rows + e.row, first.rows + e.column, e.value});
    first.cols = first.rows += second.rows;
    return first;
  }

  /// It hides the entries.
  static nonzero::Operator<double> as_callable(const Model& model) {
    return nonzero::make_operator<double>(
        model.rows, [A = to_matrix(model)](const auto& exec, auto x, auto y) { nonzero::multiply(exec, A, x, y); });
  }

  /// Hermite elements on a unit length, clamped at one end.
  static PencilModel cantilever(int elements) {
    const double h = 1.0 / elements;
    const std::array<std::array<double, 4>, 4> k = {{{12, 6, -12, 6}, {6, 4, -6, 2}, {-12, -6, 12, -6}, {6, 2, -6, 4}}},
                                               m = {{{156, 22, 54, -13},
                                                     {22, 4, 13, -3},
                                                     {54, 13, 156, -22},
                                                     {-13, -3, -22, 4}}};
    PencilModel beam{{2 * elements, 2 * elements}, {2 * elements, 2 * elements}};
    for (int first = -2; first < 2 * elements - 2; first += 2) {
      for (int at = 0; at < 16; ++at) {
        const int a = at / 4, b = at % 4;
        if (first + std::min(a, b) < 0) continue;
        const double lengths = std::pow(h, a % 2 + b % 2);
        beam.K.entries.push_back({first + a, first + b, k[a][b] * lengths / (h * h * h)});
        beam.M.entries.push_back({first + a, first + b, m[a][b] * lengths * h / 420});
      }
    }
    return {merged(beam.K), merged(beam.M)};
  }
};

TEST_F(ModalCases, FindsAModeInARowOfSmallUnits) {
  for (const double unit : {1e-8, 1e-24, 1e24}) {
    const Model K = diagonal({1, 2, 3, 4, 5, 6, 7, 8, unit / 2}), M = diagonal({1, 1, 1, 1, 1, 1, 1, 1, unit});
    EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(to_matrix(K), to_matrix(M)), 9, 1), {0.5})) << unit;
    EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(as_callable(K), as_callable(M), std::nullopt), 9, 2), {0.5, 1}))
        << unit;
  }
}

TEST_F(ModalCases, GivesTheDenseEigenvaluesInAnyUnitsUnderPenaltiesAndFromAnyGuess) {
  const Body body = brick(1, false);
  const PencilModel string = string_pencil(20, false), free_string = string_pencil(16, true);
  const std::vector<PencilModel> kinds = {
      string_pencil(30, false),
      free_string,
      {definite_model({6}), band(36, 1, 0)},
      {body.stiffness, body.mass},
      {side_by_side(string.K, scaled(string.K, 0.7)), side_by_side(string.M, string.M)}};
  for (unsigned seed = 0; seed < 120; ++seed) {
    std::mt19937 random(seed);
    PencilModel pencil = kinds[seed % kinds.size()];
    const int n = pencil.K.rows, count = 1 + static_cast<int>(random() % 7);
    TiedDofs held{{}, {0, n}};
    if (random() % 2 == 0) held.dofs = {static_cast<int>(random() % (n - 1)), n - 1};
    const std::vector<double> expected = dense_eigenvalues({held.reduced(pencil.K), held.reduced(pencil.M)}, count);
    for (const int dof : held.dofs) pencil.K.entries.push_back({dof, dof, seed % 3 == 0 ? 1e14 : 1e30});

    std::array<double, 3> of_block{};
    for (double& unit : of_block) unit = std::pow(10.0, static_cast<int>(random() % 25) - 12);
    const bool interleaved = random() % 2 == 0;
    std::vector<double> units(n);
    for (int i = 0; i < n; ++i) units[i] = of_block[interleaved ? i % 3 : 3 * i / n];
    const Model K = in_units(merged(pencil.K), units), M = in_units(pencil.M, units);

    const ColumnList X = random() % 3 == 0 ? random_columns(n, count) : ColumnList(count, Numbers(n));
    const auto A = to_matrix(K), B = to_matrix(M);
    const unsigned way = random() % 4;
    const auto solver = way == 0   ? Lobpcg(A, B)
                        : way == 1 ? Lobpcg(as_callable(K), as_callable(M), std::nullopt)
                        : way == 2 ? Lobpcg(A, B, nonzero::Jacobi(A))
                                   : Lobpcg(A, B, nonzero::Chebyshev(A));
    EXPECT_TRUE(has_eigenvalues(find_modes(solver, X).result, expected, 1e-8, 1e-3))
        << "seed " << seed << ", way " << way;
  }
}

TEST_F(ModalCases, IsNotMisledByAStiffTieOrAStiffPartThatFloats) {
  const PencilModel string = string_pencil(24, false), loose = string_pencil(3, true);
  const TiedDofs tie{{11}, {1, 24, {{0, 6, 1}}}};
  const std::vector<double> tied = dense_eigenvalues({tie.reduced(string.K), tie.reduced(string.M)}, 2);
  for (const double penalty : {1e8, 1e11, 1e14, 1e20}) {
    Model K = string.K;
    K.entries.insert(K.entries.end(), {{6, 6, penalty}, {11, 11, penalty}, {6, 11, -penalty}, {11, 6, -penalty}});
    const auto result = from_zeros(Lobpcg(to_matrix(merged(K)), to_matrix(string.M)), 24, 2);
    EXPECT_TRUE(has_eigenvalues(result, tied, 1e-4) || (penalty > 1e8 && !result.converged())) << penalty;

    const auto beside = from_zeros(Lobpcg(to_matrix(side_by_side(string.K, scaled(loose.K, penalty / 1e6))),
                                          to_matrix(side_by_side(string.M, loose.M))),
                                   27, 1);
    EXPECT_TRUE(has_eigenvalues(beside, {0}, 1e-4, dense_eigenvalues(string, 1)[0]) ||
                (penalty > 1e14 && !beside.converged()))
        << penalty;
  }
}

TEST_F(ModalCases, FindsRepeatedEigenvaluesThatExactGuessesHide) {
  for (const auto& [others, repeats, count] : {std::tuple(20, 3, 6), {20, 6, 6}, {200, 9, 12}, {60, 1, 1}}) {
    std::vector<double> values(others + repeats, 1);
    std::iota(values.begin(), values.begin() + others, 2);
    ColumnList X(count, Numbers(values.size()));
    for (int k = 0; k < count; ++k) X[k][k] = 1;
    const auto K = to_matrix(diagonal(values));
    std::sort(values.begin(), values.end());
    values.resize(count);
    EXPECT_TRUE(has_eigenvalues(find_modes(Lobpcg(K), X).result, values)) << repeats;
    EXPECT_TRUE(has_eigenvalues(find_modes(Lobpcg(K, nonzero::Jacobi(K), {.rtol = 1e-3}), X).result, values, 1e-4))
        << repeats;
  }
}

TEST_F(ModalCases, ReturnsNothingWorseThanTheGuessesWhenItIsCutShort) {
  const auto K = to_matrix(band(80, 2, -1));
  const Modes first = find_modes(Lobpcg(K, nonzero::Ilu(K)), ColumnList(3, Numbers(80)));
  const auto again = find_modes(Lobpcg(K, {.max_iterations = 2}), first.X).result;
  EXPECT_EQ(again.status, SolveStatus::iteration_limit);
  EXPECT_TRUE(near_values(again.eigenvalues, first.result.eigenvalues, 1e-12));
}

TEST_F(ModalCases, TakesAnOperatorAsWhatTheCallSays) {
  const PencilModel string = string_pencil(20, false);
  const auto K = to_matrix(string.K);
  const auto M = as_callable(string.M);
  const std::vector<double> plain = dense_eigenvalues({string.K, band(20, 1, 0)}, 2);
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, M, std::nullopt), 20, 2), dense_eigenvalues(string, 2)));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, std::nullopt, M), 20, 2), plain));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, nonzero::Preconditioner<double>(M)), 20, 2), plain));
}

TEST_F(ModalCases, TakesRowsWithTheSameDiagonalInKAndMForFixedDofs) {
  constexpr int fixed = 3 * 9;
  const Body body = brick(2, true);
  const int n = body.mass.rows;
  std::vector<double> expected = dense_eigenvalues({body.stiffness, body.mass}, 6);
  for (double& value : expected) value *= 2e11 / 7850;
  for (const double mark : {1.0, 1e-3, 1e30}) {
    Model K = scaled(body.stiffness, 2e11), M = scaled(body.mass, 7850);
    std::erase_if(K.entries, [](const Entry& e) { return e.row < fixed; });
    for (int i = 0; i < fixed; ++i) {
      K.entries.push_back({i, i, mark});
      M.entries.push_back({i, i, mark});
    }
    const auto A = to_matrix(K);
    for (const auto& solver :
         {Lobpcg(A, to_matrix(M), nonzero::Ilu(A)), Lobpcg(as_callable(K), as_callable(M), nonzero::Ilu(A))}) {
      const auto [result, X] = find_modes(solver, ColumnList(6, Numbers(n)));
      EXPECT_TRUE(has_eigenvalues(result, expected)) << mark;
      EXPECT_EQ(result.marked_dofs, fixed);
      EXPECT_EQ(Numbers(X[0].begin(), X[0].begin() + fixed), Numbers(fixed));
    }
  }
}

TEST_F(ModalCases, KeepsTheTrueEigenvaluesOfRowsThatStandAlone) {
  const Model pair = dense({{4, -1}, {-1, 4}});
  const auto K = to_matrix(side_by_side(pair, diagonal({1}))), identity = to_matrix(band(3, 1, 0));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, identity), 3, 1), {3}));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, identity), 3, 3), {1, 3, 5}));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K), 3, 1), {1}));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(K, to_matrix(diagonal({1, 1, 2}))), 3, 1), {0.5}));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(to_matrix(diagonal({2, 1, 3})), identity), 3, 1), {1}));
  const auto unused = to_matrix(side_by_side(pair, diagonal({0})));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(unused, to_matrix(diagonal({1, 1, 0}))), 3, 2), {3, 5}));
}

TEST_F(ModalCases, KeepsAnEigenvalueFarFromTheOthersAndFindsNegativeOnesBesideATinyDiagonal) {
  const PencilModel string = string_pencil(20, false);
  const auto soft = to_matrix(side_by_side(string.K, diagonal({1e-30}))),
             M = to_matrix(side_by_side(string.M, diagonal({1})));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(soft, M), 21, 2), {0, dense_eigenvalues(string, 1)[0]}, 1e-9, 1e-3));
  Model K = band(30, 1e-20, -1);
  K.entries[0].value = 1;  // the modes are then sines about the point half a step before the first row
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(to_matrix(K)), 30, 1), {-2 * std::cos(M_PI / 30.5)}));
}

TEST_F(ModalCases, FindsTheSlowModeOfALargeMassToItsOwnPrecision) {
  for (const double mass : {1e10, 1e12, 1e18}) {
    PencilModel string = string_pencil(50, false);
    string.M.entries[10].value += mass;
    const double value = (1.0 / 11 + 1.0 / 40) / mass;  // on 11 springs in series, and 40
    const auto K = to_matrix(string.K), M = to_matrix(string.M);
    for (const auto& solver : {Lobpcg(K, M), Lobpcg(K, M, nonzero::Ilu(K))})
      EXPECT_TRUE(has_eigenvalues(from_zeros(solver, 50, 4), {value}, 1e-7)) << mass;
  }
}

TEST_F(ModalCases, FindsAFewOfTheZerosOfManyFreeBodies) {
  const PencilModel string = string_pencil(4, true);
  PencilModel all = string;
  for (int k = 2; k <= 20; ++k) all = {side_by_side(all.K, scaled(string.K, k)), side_by_side(all.M, string.M)};
  const Lobpcg solver(to_matrix(all.K), to_matrix(all.M));
  for (const int count : {1, 6}) {
    const auto result = from_zeros(solver, all.K.rows, count);
    EXPECT_TRUE(has_eigenvalues(result, std::vector<double>(count), 1e-12, 1)) << count;
    EXPECT_LE(result.iterations, 60) << count;
  }
}

TEST_F(ModalCases, GoesOnWhenItsSearchHasFilledASmallSpace) {
  PencilModel beam = cantilever(8);
  const TiedDofs held{{3, 15}, {2, 16}};
  const std::vector<double> expected = dense_eigenvalues({held.reduced(beam.K), held.reduced(beam.M)}, 6);
  for (const int dof : held.dofs) beam.K.entries.push_back({dof, dof, 1e30});
  for (const double unit : {1e-12, 1e-6, 1e6, 1e12}) {
    std::vector<double> units(16, 1);
    std::fill_n(units.begin(), 6, unit);
    const Lobpcg solver(to_matrix(in_units(merged(beam.K), units)), to_matrix(in_units(beam.M, units)));
    EXPECT_TRUE(has_eigenvalues(find_modes(solver, random_columns(16, 6)).result, expected, 1e-8)) << unit;
  }
}

TEST_F(ModalCases, ConvergesAtTheFloorOfRounding) {
  for (const double spring : {1e-10, 1e-12, 1e-13}) {
    const auto result = from_zeros(Lobpcg(to_matrix(dense({{1 + spring, -1}, {-1, 1}}))), 2, 2);
    EXPECT_TRUE(has_eigenvalues(result, {spring / 2, 2}, 1e-15 / spring)) << spring;
  }
  for (const auto& [elements, tolerance] : {std::pair(220, 1e-6), {600, 1e-4}}) {
    const PencilModel beam = cantilever(elements);
    const auto K = to_matrix(beam.K);
    const auto result = from_zeros(Lobpcg(K, to_matrix(beam.M), nonzero::Ilu(K)), 2 * elements, 2);
    EXPECT_TRUE(has_eigenvalues(result, {12.3623634, 485.518819}, tolerance)) << elements;
    EXPECT_LE(result.iterations, 30) << elements;
  }
}

TEST_F(ModalCases, DoesNotConvergeWhereRoundingHidesTheValue) {
  const PencilModel beam = cantilever(4000);
  const auto K = to_matrix(beam.K);
  const auto result = from_zeros(Lobpcg(K, to_matrix(beam.M), nonzero::Ilu(K), {.max_iterations = 12}), 8000, 1);
  EXPECT_FALSE(result.converged());
  EXPECT_TRUE(contains(result.cause, {"rounding hides"}));
}

TEST_F(ModalCases, RefusesMatricesThatAreNotSymmetric) {
  const auto one_row_replaced = to_matrix(dense({{1, 0, 0}, {-1, 2, -1}, {0, -1, 2}}));
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(one_row_replaced, to_matrix(diagonal({0, 1, 1}))), 3, 1), {1}));

  const PencilModel string = string_pencil(400, false);
  std::vector<double> units(400, 1e9);
  std::fill_n(units.begin(), 20, 1e-9);
  const Model K = in_units(string.K, units), M = in_units(string.M, units);
  Model upper = K, skew = M;
  std::erase_if(upper.entries, [](const Entry& e) { return e.column < e.row; });
  skew.entries.push_back({4, 5, 1e-19});
  EXPECT_TRUE(refuses([&] { (void)from_zeros(Lobpcg(to_matrix(upper), to_matrix(M)), 400, 1); },
                      {"K is not symmetric", "from_triangle"}));
  EXPECT_TRUE(refuses([&] { (void)from_zeros(Lobpcg(to_matrix(K), as_callable(skew), std::nullopt), 400, 1); },
                      {"M is not symmetric"}));
}

}  // namespace
}  // namespace test
