// The modes of a Constrained, against those of the reduced matrices.
#include "support/pencils.hpp"

namespace test {
namespace {

using nonzero::Constrained;
using nonzero::Lobpcg;

class ConstrainedModes : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_lapack()) GTEST_SKIP() << no_lapack;
  }

  static constexpr int n = 40;
  const PencilModel string_ = string_pencil(n, true);
};

TEST_F(ConstrainedModes, AreThoseOfTheFreeDofsWhateverMHasOnTheOthers) {
  const TiedDofs ends{{0, n - 1}, {2, n}};
  const std::vector<double> expected = dense_eigenvalues({ends.reduced(string_.K), ends.reduced(string_.M)}, 5);
  const Constrained A(to_matrix(string_.K), ends.dofs);
  for (const double added : {0.0, 1e20, -5.0}) {
    Model M = string_.M;
    M.entries[0].value += added;
    const auto [result, X] = find_modes(Lobpcg(A, to_matrix(M), nonzero::Amg(A)), random_columns(n, 5));
    EXPECT_TRUE(has_eigenvalues(result, expected)) << added;
    EXPECT_TRUE(ends.are_met_by(X, M)) << added;
    EXPECT_EQ(X[0][0], 0.0);
  }
}

TEST_F(ConstrainedModes, MeetTheirTies) {
  const TiedDofs ring = ring_with_a_fixed_and_a_hanging_node(n);
  const nonzero::ConstrainedOptions ties{.ties = to_matrix(ring.T)};
  const auto M = to_matrix(string_.M);
  const Constrained A(nonzero::tune(to_matrix(string_.K)), ring.dofs, ties);
  const Model K = ring.reduced(string_.K), identity = band(n, 1, 0);
  for (const auto& solver : {Lobpcg(A, M), Lobpcg(A, M, nonzero::Ilu(A)), Lobpcg(A, Constrained(M, ring.dofs, ties))}) {
    const auto [result, X] = find_modes(solver, ColumnList(4, Numbers(n)));
    EXPECT_TRUE(has_eigenvalues(result, dense_eigenvalues({K, ring.reduced(string_.M)}, 4)));
    EXPECT_TRUE(ring.are_met_by(X, string_.M));
  }
  const auto [all, X] = find_modes(Lobpcg(A), ColumnList(n - 3, Numbers(n)));
  EXPECT_TRUE(has_eigenvalues(all, dense_eigenvalues({K, ring.reduced(identity)}, n - 3)));
  EXPECT_TRUE(ring.are_met_by(X, identity));
}

TEST_F(ConstrainedModes, KeepARowThatLooksFixedAndWasNotNamed) {
  const Constrained A(to_matrix(dense({{4, -1, 0}, {-1, 4, 0}, {0, 0, 1}})), std::vector<int>());
  EXPECT_TRUE(has_eigenvalues(from_zeros(Lobpcg(A, to_matrix(band(3, 1, 0))), 3, 1), {1}));
}

TEST_F(ConstrainedModes, RefuseTooManyColumnsAndOtherConstraintsOnM) {
  const auto K = to_matrix(string_.K);
  const Constrained A(K, std::vector{0}), M(to_matrix(string_.M), std::vector{1});
  EXPECT_TRUE(refuses([&] { (void)from_zeros(Lobpcg(A), n, n); }, {"40 columns", "39 free dofs"}));
  EXPECT_TRUE(refuses([&] { (void)from_zeros(Lobpcg(A, M), n, 1); }, {"M is Constrained in 1 dofs"}));
  EXPECT_TRUE(refuses([&] { (void)from_zeros(Lobpcg(K, M), n, 1); }, {"M is Constrained in 1 dofs"}));
}

}  // namespace
}  // namespace test
