// Modes across ranks.
#include "mpi/ranks.hpp"
#include "support/pencils.hpp"

namespace test {
namespace {

class DistributedModes : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_lapack()) GTEST_SKIP() << no_lapack;
  }

  static ColumnList whole(const ColumnList& own, int rows) {
    ColumnList all(own.size(), Numbers(rows));
    for (std::size_t k = 0; k < own.size(); ++k) {
      std::copy(own[k].begin(), own[k].end(), all[k].begin() + start_of(rows));
      MPI_Allreduce(MPI_IN_PLACE, all[k].data(), 2 * rows, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return all;
  }
};

TEST_F(DistributedModes, TakeTheFirstRanksAnswerToASmallProblem) {
  using nonzero::detail::Dense;
  const nonzero::detail::RanksOf ranks("test", MPI_COMM_WORLD);
  const auto matrix = [](double corner, Number beside) {
    Dense A(2, 2);
    A.values = {corner, std::conj(beside), beside, 2};
    return A;
  };
  const Dense A = matrix(1 + my_rank(), {0.5, 0.25}), definite = matrix(1, 0), indefinite = matrix(-1, 0);
  const auto expected = hermitian_eigenpairs(matrix(1, {0.5, 0.25}), definite).value();
  const auto found = shared_eigenpairs(&ranks, A, my_rank() == 0 ? definite : indefinite).value();
  EXPECT_EQ(found.values, expected.values);
  EXPECT_EQ(found.vectors.values, expected.vectors.values);
  EXPECT_FALSE(shared_eigenpairs(&ranks, A, my_rank() == 0 ? indefinite : definite));
}

TEST_F(DistributedModes, MeetFixedDofsAndTiesBetweenRanks) {
  constexpr int n = 40;
  const PencilModel string = string_pencil(n, true);
  for (const TiedDofs& all : {ring_with_a_fixed_and_a_hanging_node(n), TiedDofs{{0}, {1, n}}}) {
    std::vector<int> dofs;
    Model T{0, n};
    for (int row = 0; row < std::ssize(all.dofs); ++row) {
      if (owner_of(n, all.dofs[row]) != my_rank()) continue;
      for (const Entry& e : all.T.entries) {
        if (e.row == row) T.entries.push_back({T.rows, e.column, e.value});
      }
      ++T.rows;
      dofs.push_back(all.dofs[row] - start_of(n));
    }
    const nonzero::Constrained A(distributed(string.K), dofs, {.ties = to_matrix(T)});
    const auto [result, X] =
        find_modes(nonzero::Lobpcg(A, distributed(string.M), nonzero::Amg(A)), ColumnList(4, Numbers(A.rows())));
    EXPECT_TRUE(has_eigenvalues(result, dense_eigenvalues({all.reduced(string.K), all.reduced(string.M)}, 4)));
    EXPECT_TRUE(all.are_met_by(whole(X, n), string.M));
  }
}

TEST_F(DistributedModes, AreFoundInTheSmallUnitsOfOneRankAndRefusedOnAllForItsLackOfSymmetry) {
  Model K = band(24, 1, 0), M = K;
  for (Entry& e : K.entries) e.value += e.row;
  K.entries.back().value = 5e-21;
  M.entries.back().value = 1e-20;
  const auto mass = distributed(M);
  EXPECT_TRUE(has_eigenvalues(from_zeros(nonzero::Lobpcg(distributed(K), mass), mass.rows(), 2), {0.5, 1}));
  K.entries.push_back({23, 22, 1e-10});
  EXPECT_TRUE(refuses([&] { (void)from_zeros(nonzero::Lobpcg(distributed(K), mass), mass.rows(), 2); },
                      {"K is not symmetric"}));
}

}  // namespace
}  // namespace test
