// Direct across ranks, and beside MPI.
#include "mpi/ranks.hpp"
#include "preconditioners/direct/factors.hpp"
#include "support/pencils.hpp"

namespace test {
namespace {

#ifdef TEST_HAS_PARALLEL_MUMPS
constexpr bool has_parallel_mumps = true;
#else
constexpr bool has_parallel_mumps = false;
#endif

/// It solves 4 x = 1 before `main`, and so before MPI_Init.
const double solved_before_mpi = [] {
  if (!has_mumps) return 0.0;
  nonzero::detail::Factors<double> factors(nullptr, {1}, {0}, nonzero::detail::Home::host);
  factors.set_values({4}, {});
  return factors.solve({1}, 1, false)[0];
}();

class DistributedDirect : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_mumps) GTEST_SKIP() << no_mumps;
  }

  /// Large enough for the ranks to share.
  static Model large_grid(double shift, double skew = 0) {
    Model model = to_model(nonzero::gallery::laplace2d<double>(101));
    for (Entry& e : model.entries) e.value += e.row == e.column ? -shift : e.row < e.column ? skew : 0;
    return model;
  }

  static testing::AssertionResult inverts(const nonzero::Direct<double>& lu, const Model& model) {
    const Numbers x = random_numbers(model.rows, 1, false);
    const auto y = to_scalars<double>(mine(reference_product(transposed(model, false), x)));
    nonzero::multiply(lu, y, y, nonzero::Op::transpose);
    const auto plain = near(applied(lu, mine(reference_product(model, x))), mine(x), 1e-8);
    return plain ? near(to_numbers(y), mine(x), 1e-8) : plain;
  }
};

TEST_F(DistributedDirect, SharesALargeMatrixAndFollowsItsValues) {
  const nonzero::Direct lu(distributed(large_grid(0)));
  EXPECT_TRUE(inverts(lu, large_grid(0)));
  if (rank_count() > 1) {
    EXPECT_TRUE(contains(lu.report(), {has_parallel_mumps ? "shared by" : "on the first of"}));
  }

  // The smallest eigenvalues are about 2, 5, 5 and 8 times (pi / 102)^2.
  const double unit = std::pow(M_PI / 102, 2);
  lu.update_values(distributed(large_grid(6 * unit)));
  EXPECT_TRUE(inverts(lu, large_grid(6 * unit)));
  EXPECT_TRUE(contains(lu.report(), {"negative eigenvalues: 3\n", "analyses: 1,"}));

  Model floating = large_grid(4);
  const Numbers sums = reference_product(floating, Numbers(floating.rows, 1));
  for (Entry& e : floating.entries) e.value -= e.row == e.column ? sums[e.row] : 0;
  EXPECT_TRUE(refuses([&] { lu.update_values(distributed(floating)); }, {"singular", "row"}));
  EXPECT_TRUE(inverts(lu, large_grid(6 * unit)));

  lu.update_values(distributed(large_grid(0, 0.125)));
  EXPECT_TRUE(inverts(lu, large_grid(0, 0.125)));
}

TEST_F(DistributedDirect, IsTheLastLevelOfMultigrid) {
  const Model model = to_model(nonzero::gallery::laplace2d<double>(200));
  const auto A = distributed(model);
  const nonzero::Amg amg(A, {.coarse_rows = 20000});
  EXPECT_GT(std::stoi(amg.report().substr(amg.report().find("level 1: ") + 9)), 4096);
  EXPECT_FALSE(contains(amg.report(), {"level 2"}));
  const Numbers expected = random_numbers(model.rows, 1, false);
  const auto [result, x] = solve(nonzero::Cg(A, amg, {.rtol = 1e-12}), mine(reference_product(model, expected)));
  EXPECT_LE(result.iterations, 16);
  EXPECT_TRUE(near(x, mine(expected), 1e-8));
}

TEST_F(DistributedDirect, MayEndOnOneRankWhileTheOthersGoOn) {
  nonzero::Direct lu(distributed(large_grid(0)));
  if (is_last_rank()) lu = {};
  EXPECT_TRUE(inverts(nonzero::Direct(distributed(large_grid(-1))), large_grid(-1)));
}

TEST_F(DistributedDirect, NeedsNoMpiAndLeavesItToBeStartedLater) {
  EXPECT_EQ(solved_before_mpi, 0.25);
  int ranks = 1;
  MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(ranks, rank_count());
}

TEST_F(DistributedDirect, OfARanksOwnMatrixInvolvesNoOther) {
  if (!is_last_rank()) return;
  EXPECT_TRUE(near(applied(nonzero::Direct(to_matrix(tridiagonal())), {0, 0, 4}), {1, 2, 3}));
}

TEST_F(DistributedDirect, LeadsToModesNearAValueAndToBucklingFactors) {
  if (!has_lapack()) GTEST_SKIP() << no_lapack;
  constexpr int n = 60;
  const auto value = [](int k) { return 2 - 2 * std::cos(k * M_PI / (n + 1)); };
  const double shift = (value(20) + value(21)) / 2;
  const auto K = distributed(band(n, 2, -1));
  for (const double factored : {shift, 0.0}) {
    const nonzero::Direct lu(distributed(band(n, 2 - factored, -1)));
    EXPECT_TRUE(
        has_eigenvalues(from_zeros(nonzero::Lobpcg(K, lu, {.near = shift}), K.rows(), 2), {value(20), value(21)}));
  }
  const nonzero::Lobpcg buckling(K, distributed(band(n, 0, 1)), nonzero::Direct(K));
  EXPECT_TRUE(
      has_eigenvalues(from_zeros(buckling, K.rows(), 2), {value(1) / (2 - value(1)), value(2) / (2 - value(2))}));
}

}  // namespace
}  // namespace test
