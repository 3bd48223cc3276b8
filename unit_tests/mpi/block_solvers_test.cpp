// Saddle points, several right-hand sides, modes and the algebra of blocks, across ranks.
#include <random>

#include "mpi/ranks.hpp"
#include "support/algebra.hpp"
#include "support/columns.hpp"

namespace test {
namespace {

using nonzero::SaddlePoint;

ColumnList my_part(ColumnList columns) {
  for (Numbers& column : columns) column = mine(column);
  return columns;
}

/// Of some numbers below `count`, those that this rank owns, counted from its first.
Kokkos::View<int*> my_indices(const std::vector<int>& list, int count) {
  std::vector<int> own;
  for (const int i : list) {
    if (owner_of(count, i) == my_rank()) own.push_back(i - start_of(count));
  }
  return to_view(own);
}

/// Whether the two give the same product with a random vector, however the ranks share the rows and columns.
testing::AssertionResult acts_as(const nonzero::DistributedMatrix<double>& D, const Model& model) {
  const Numbers x = random_numbers(D.cols(), my_rank(), false), all = joined(x), y = joined(applied(D, x));
  if (std::ssize(all) != model.cols) return testing::AssertionFailure() << "it has " << all.size() << " columns";
  return near(y, reference_product(model, all), 0);
}

TEST(DistributedAlgebra, EqualsTheModels) {
  for (const Model& model : {tridiagonal(), random_model(1, false), random_model(2, false), random_model(4, false)}) {
    std::vector<int> rows, columns;
    for (int i = 0; i < model.rows; i += 2) rows.push_back(i);
    for (int j = model.cols / 3; j < model.cols; j += 1 + j % 2) columns.push_back(j);
    const auto D = distributed(model);
    EXPECT_TRUE(acts_as(nonzero::submatrix(D, my_indices(rows, model.rows), my_indices(columns, model.cols)),
                        reference_submatrix(model, rows, columns)));
    const Model mirror = transposed(model, false);
    EXPECT_TRUE(acts_as(nonzero::matrix_product(nonzero::tune(D), distributed(mirror)),
                        reference_matrix_product(model, mirror)));
  }
}

TEST(DistributedAlgebra, GivesEveryRankTheSameRefusal) {
  const auto D = distributed(band(12, 2, -1));
  const auto good = to_view<int>({0}), twice = is_last_rank() ? to_view<int>({1, 1}) : good;
  EXPECT_TRUE(
      refuses([&] { nonzero::submatrix(D, to_view<int>({is_last_rank() ? 12 : 0}), good); }, {"rows[0] is 12"}));
  EXPECT_TRUE(refuses([&] { nonzero::submatrix(D, good, twice); }, {"columns has 1 twice"}));
  EXPECT_TRUE(
      refuses([&] { nonzero::matrix_product(D, distributed(band(13, 2, -1))); }, {"matrix_product", "but B has"}));
}

void expect_the_serial_iterations(const ConstrainedSystem& system, const nonzero::Preconditioner<double>& P,
                                  const nonzero::SaddlePointOptions& serial_options) {
  const auto A = to_matrix(system.A);
  const auto D = distributed(system.A);
  const SaddlePoint serial(A, serial_options);
  for (const char* method : {"gmres", "minres"}) {
    const auto [result, x] = solve(nonzero::make_solver(method, D, P, {.rtol = 1e-6}), mine(system.b));
    EXPECT_TRUE(result.converged()) << method;
    EXPECT_LT(relative_residual(system.A, system.b, joined(x)), 1.1e-6) << method;
    const int alone = solve(nonzero::make_solver(method, A, serial, {.rtol = 1e-6}), system.b).result.iterations;
    EXPECT_LE(result.iterations, 1.2 * alone + 2) << method;
  }
}

TEST(DistributedSaddlePoint, SolvesFlowsWhetherAllRanksHaveConstraintsOrNot) {
  for (const int kind : {0, 1, 2}) {
    for (const bool scattered : {false, true}) {
      SCOPED_TRACE(nonzero::detail::join(kind, ", ", scattered));
      ConstrainedSystem flow = kind == 2 ? with_seepage(cavity(8), 1) : cavity(8, kind == 1);
      const int n = flow.A.rows, free = n - flow.constraints;
      std::vector<int> place(n);
      std::iota(place.begin(), place.end(), 0);
      if (scattered) std::shuffle(place.begin(), place.end(), std::mt19937(1));
      std::sort(place.begin(), place.begin() + free);
      std::sort(place.begin() + free, place.end());
      flow = {renumbered(flow.A, place), renumbered(flow.b, place), flow.constraints};
      const std::vector<int> tied(place.begin() + free, place.end());
      nonzero::SaddlePointOptions options{.amg = {.block_size = 1}}, serial = options;
      if (kind == 2) options.constraints = my_indices(tied, n);
      serial.constraints = tied;
      const SaddlePoint P(distributed(scaled(flow.A, 3)), options);
      P.update_values(distributed(flow.A));
      expect_the_serial_iterations(flow, P, serial);
    }
  }
}

TEST(DistributedSaddlePoint, TakesADistributedSchurMatrix) {
  const ConstrainedSystem flow = cavity(10);
  const int n = flow.A.rows, free = n - flow.constraints;
  Model padded{n, n};
  for (const Entry& e : flow.pressure_mass.entries) padded.entries.push_back({free + e.row, free + e.column, e.value});
  std::vector<int> pressures(flow.constraints);
  std::iota(pressures.begin(), pressures.end(), free);
  const auto own = my_indices(pressures, n);
  const SaddlePoint P(distributed(flow.A), {.schur = nonzero::submatrix(distributed(padded), own, own)});
  expect_the_serial_iterations(flow, P, {.schur = to_matrix(flow.pressure_mass)});
}

TEST(DistributedSaddlePoint, GivesEveryRankTheSameRefusalAndKeepsItsOldValues) {
  const Model model = dense({{2, 0, 2}, {0, 4, 4}, {2, 4, 0}});
  const auto D = distributed(model);
  const SaddlePoint P(D);
  Model bad = model;
  bad.entries[2].value = 0;
  EXPECT_TRUE(refuses([&] { P.update_values(distributed(bad)); }, {"row 1", "not among the constraints"}));
  EXPECT_TRUE(near(applied(P, mine({4, 12, -6})), mine({1, 2, 1}), 1e-6));
  EXPECT_TRUE(refuses([&] { SaddlePoint(D, {.schur = D}).report(); }, {"schur is", "constraints"}));
  EXPECT_TRUE(refuses([&] { SaddlePoint(D, {.schur = distributed(dense({{-1}}))}).report(); }, {"positive definite"}));
  const std::vector<int> beyond(is_last_rank() ? 1 : 0, 3);
  EXPECT_TRUE(refuses([&] { SaddlePoint(D, {.constraints = beyond}).report(); }, {"constraints[0] is 3"}));
}

TEST(DistributedColumns, EachGetsItsOwnResultInEveryMethod) {
  for (const Model& model : {tridiagonal(), definite_model({14})}) {
    const auto D = distributed(model);
    const nonzero::Amg amg(D, {.coarse_rows = 10});
    ColumnList B = random_columns(model.rows, 4);
    B[1] = B[2] = Numbers(model.rows);
    B[2].back() = 1;
    B[3].back() = not_a_number;
    for (const std::string& method : methods()) {
      const auto [results, X] = solve_columns(nonzero::make_solver(method, D, amg), my_part(B));
      for (const int k : {0, 2}) {
        EXPECT_TRUE(results[k].converged()) << method;
        EXPECT_LT(relative_residual(model, B[k], joined(X[k])), 1.001e-8) << method;
      }
      EXPECT_EQ(results[1].iterations, 0) << method;
      EXPECT_EQ(results[3].status, SolveStatus::not_finite) << method;
    }
  }
}

TEST(DistributedColumns, MustBeAsManyOnEveryRank) {
  if (rank_count() == 1) return;
  const ColumnList B = my_part(random_columns(3, is_last_rank() ? 3 : 2));
  EXPECT_TRUE(
      refuses([&] { solve_columns(nonzero::Cg(distributed(tridiagonal())), B); }, {"2 columns", "3 on another"}));
}

class CountingRanks final : public nonzero::detail::RanksOf {
 public:
  CountingRanks() : RanksOf("test", MPI_COMM_WORLD) {}
  void sum(double* values, int count) const override {
    ++sums;
    RanksOf::sum(values, count);
  }
  mutable int sums = 0;
};

TEST(DistributedCg, SumsTwiceAnIterationForAnyNumberOfColumns) {
  const auto D = distributed(definite_model({20}));
  auto product = [&](const auto& exec, auto x, auto y) { nonzero::multiply(exec, D, x, y); };
  const auto ranks = std::make_shared<CountingRanks>();
  const nonzero::Operator<double> A(nonzero::detail::MapPointer<double, Device>(
      std::make_shared<nonzero::detail::CallableMap<double, Device, decltype(product)>>(D.rows(), product, ranks)));
  for (const char* name : {"none", "jacobi", "chebyshev"}) {
    const auto M = nonzero::make_preconditioner(name, D);
    const auto sums = [&](int iterations, int columns) {
      ranks->sums = 0;
      const nonzero::Cg cg(A, M, {.max_iterations = iterations});
      EXPECT_EQ(solve_columns(cg, my_part(random_columns(400, columns))).results[0].iterations, iterations);
      return ranks->sums;
    };
    EXPECT_EQ(sums(7, 1) - sums(3, 1), 8) << name;
    EXPECT_EQ(sums(7, 5) - sums(3, 5), 8) << name;
  }
}

TEST(DistributedCg, TakesTheSerialIterationsOnAHardSystemAndKnowsAnIndefiniteOne) {
  const Body body = brick(3, true);
  const auto K = to_matrix(body.stiffness);
  const auto D = distributed(body.stiffness);
  const Numbers b = random_numbers(K.rows(), 1, false);
  const int serial = solve(nonzero::Cg(K, nonzero::Jacobi(K), {.rtol = 1e-11}), b).result.iterations;
  const auto result = solve(nonzero::Cg(D, nonzero::Jacobi(D), {.rtol = 1e-11}), mine(b)).result;
  EXPECT_TRUE(result.converged());
  EXPECT_NEAR(result.iterations, serial, 0.05 * serial);
  EXPECT_EQ(solve(nonzero::Cg(distributed(band(20, 1.9, -1))), mine(random_numbers(20, 1, false))).result.status,
            SolveStatus::not_positive_definite);
}

TEST(DistributedLobpcg, GivesTheEigenvaluesOfAGridAndOfAMatrixWithFewerRowsThanRanks) {
  if (!has_lapack()) GTEST_SKIP() << no_lapack;
  const Model K = to_model(nonzero::gallery::laplace2d<double>(16));
  const auto D = distributed(K);
  const nonzero::Lobpcg lobpcg(D, distributed(band(256, 0.5, 0)), nonzero::Amg(D, {.coarse_rows = 30}),
                               {.rtol = is_last_rank() ? 1e-7 : 0.1});
  const auto [result, X] = find_modes(lobpcg, ColumnList(4, Numbers(D.rows())));
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.iterations, 25);
  for (int k = 0; k < 4; ++k) {
    const double expected = grid_eigenvalues(16, 4)[k];
    const Numbers x = joined(X[k]);
    EXPECT_NEAR(result.eigenvalues[k], 2 * expected, 1e-11);
    EXPECT_TRUE(near(reference_product(1, K, x, -expected, x), Numbers(256), 1e-7));
    EXPECT_NEAR(inner(x, x).real(), 2, 1e-10);
  }

  const nonzero::Lobpcg small(distributed(tridiagonal()));
  const auto zeros = [](int count) { return ColumnList(count, Numbers(share_of(3))); };
  EXPECT_TRUE(near_values(find_modes(small, zeros(2)).result.eigenvalues, {2 - std::sqrt(2.0), 2}, 1e-12));
  EXPECT_TRUE(refuses([&] { find_modes(small, my_part({{0, 0, infinity}})); }, {"column 0", "not finite"}));
  EXPECT_TRUE(rank_count() == 1 ||
              refuses([&] { find_modes(small, zeros(is_last_rank() ? 2 : 1)); }, {"another rank"}));
}

}  // namespace
}  // namespace test
