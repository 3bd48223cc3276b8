// Several Dirichlet objects on one matrix, and their calls in any order.
#include "support/bar.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

using nonzero::Dirichlet;
using Matrix = nonzero::CrsMatrix<double>;

class Bar : public testing::Test {
 protected:
  Dirichlet<double> fix(const std::vector<int>& dofs) const { return {K, to_view(dofs)}; }
  void apply(const Dirichlet<double>& bc, const Numbers& values) const { bc.apply(f, to_scalars<double>(values)); }
  void assemble(double stiffness) const { Kokkos::deep_copy(K.values(), to_matrix(bar(5, stiffness)).values()); }

  /// Clears f for the next.
  template <class Operator>
  testing::AssertionResult gives(const Operator& A, const Numbers& expected = straight_line) const {
    const Numbers x = solve(nonzero::Cg(A, {.rtol = 1e-14}), to_numbers(f)).x;
    Kokkos::deep_copy(f, 0);
    return near(x, expected);
  }

  Matrix K = to_matrix(bar(5));
  Vector f{"f", 5};
};

TEST_F(Bar, TakesTheSameConditionsAgainAndAgain) {
  const Dirichlet first = fix({0, 4});
  for (int step = 0; step < 10; ++step) {
    apply(fix({4, 0}), {2, 1});
    EXPECT_TRUE(gives(K));
  }
  apply(first, {1, 2});
  apply(fix({0, 4}), {1, 2});
  EXPECT_TRUE(gives(K));
}

TEST_F(Bar, KeepsItsColumnsAfterTheirConditionsHaveGoneAndUnderAnotherWrapper) {
  fix({0, 4});
  apply(Dirichlet(Matrix(5, 5, K.row_offsets(), K.columns(), K.values()), to_view<int>({0, 4})), {1, 2});
  EXPECT_TRUE(gives(K));
}

TEST_F(Bar, RefusesNonzeroValuesForColumnsThatACopyHasLost) {
  const Dirichlet first = fix({0, 4});
  const Matrix copy = nonzero::copy_to<Device>(K);
  const Dirichlet second(copy, to_view<int>({0, 4}));
  EXPECT_TRUE(refuses([&] { apply(second, {0, 2}); }, {"dof_values(1) is not 0", "column 4", "eliminated before"}));
  apply(second, {0, 0});
  EXPECT_TRUE(gives(copy, Numbers(5)));
  first.update_values(copy);
  apply(first, {1, 2});
  apply(second, {1, 2});
  EXPECT_TRUE(gives(copy));
}

TEST_F(Bar, TakesAStrayMinusZeroForAZero) {
  K = to_matrix({2, 2, {{0, 0, 1}, {0, 1, 1}, {1, 0, -0.0}, {1, 1, 1}}});
  f = Vector("f", 2);
  apply(fix({0}), {3});
  EXPECT_TRUE(gives(K, {3, 0}));
}

TEST_F(Bar, TakesConditionsThatTouchOrShareDofsInEveryOrder) {
  const std::vector<std::vector<int>> sets = {{0}, {1, 4}, {0, 1}, {4}};
  for (std::vector<int> order = {0, 1, 2, 3};;) {
    assemble(1);
    std::vector<Dirichlet<double>> all;
    all.reserve(sets.size());
    for (const auto& dofs : sets) all.push_back(fix(dofs));
    for (const double stiffness : {1, 3}) {
      if (stiffness != 1) assemble(stiffness);
      for (const int k : order) all[k].update_values(K);
      for (const int k : order) {
        Numbers values;
        for (const int dof : sets[k]) values.push_back(straight_line[dof]);
        apply(all[k], values);
      }
      EXPECT_TRUE(gives(K)) << testing::PrintToString(order);
    }
    if (!std::next_permutation(order.begin(), order.end())) break;
  }
}

TEST_F(Bar, KeepsADofThatIsFixedAtZeroBesideAnother) {
  const Dirichlet first = fix({0}), second = fix({1, 4});
  apply(second, {0, 3});
  apply(first, {7});
  EXPECT_TRUE(gives(K, {7, 0, 1, 2, 3}));
}

TEST_F(Bar, GivesASharedDofTheLaterValue) {
  const Dirichlet both = fix({0, 4}), end = fix({4});
  apply(both, {1, 9});
  apply(end, {2});
  EXPECT_TRUE(gives(K));
}

TEST_F(Bar, TakesManyVectorsFromOneConditionAndThenFromTheOther) {
  const Dirichlet left = fix({0}), both = fix({0, 4});
  std::vector<Vector> vectors;
  for (int k = 1; k <= 12; ++k) left.apply(vectors.emplace_back("f", 5), to_scalars<double>({1.0 * k}));
  double k = 0;
  for (const Vector& vector : vectors) {
    f = vector;
    ++k;
    apply(both, {k, k + 4});
    EXPECT_TRUE(gives(K, {k, k + 1, k + 2, k + 3, k + 4})) << k;
  }
}

TEST_F(Bar, StillServesACopyFromBeforeLaterConditionsOrValues) {
  const Dirichlet ends = fix({0, 4});
  const auto T = nonzero::tune(K);
  apply(fix({1}), {0});
  Kokkos::deep_copy(f, 0);
  apply(ends, {1, 2});
  EXPECT_TRUE(gives(T));
  assemble(5);
  apply(ends, {1, 2});
  EXPECT_TRUE(gives(T));
  assemble(3);
  ends.update_values(K);
}

TEST_F(Bar, RefusesAnUpdateThatComesAfterItsApply) {
  const Dirichlet ends = fix({0, 4});
  assemble(3);
  apply(ends, {1, 2});
  EXPECT_TRUE(refuses([&] { ends.update_values(K); }, {"apply was called after K got these values"}));
  ends.update_values(K);
  Kokkos::deep_copy(f, 0);
  apply(ends, {1, 2});
  EXPECT_TRUE(gives(K));
}

TEST_F(Bar, TakesThatOrderIfItMakesNoDifference) {
  const Dirichlet ends = fix({0, 4});
  assemble(1 + 1e-15);
  apply(ends, {1, 2});
  ends.update_values(K);
  EXPECT_TRUE(gives(K));
  assemble(3);
  f = to_scalars<double>({0, 0, 3, 0, 0});
  apply(ends, {0, 0});
  ends.update_values(K);
  EXPECT_TRUE(gives(K, {0, 0.5, 1, 0.5, 0}));
}

TEST_F(Bar, KeepsTheFixedRowsOfManyVectorsFromAnEarlierCondition) {
  const Dirichlet first = fix({0, 4}), second = fix({1, 4});
  std::vector<Vector> vectors;
  for (int k = 1; k <= 7; ++k) second.apply(vectors.emplace_back("f", 5), to_scalars<double>({1.0 * k, 99}));
  double k = 0;
  for (const Vector& vector : vectors) {
    Kokkos::deep_copy(f, vector);
    ++k;
    apply(first, {9, k + 3});
    EXPECT_TRUE(gives(K, {9, k, k + 1, k + 2, k + 3})) << k;
  }
}

TEST_F(Bar, StillServesACopyAfterLaterConditionsHaveHadManyVectors) {
  const Dirichlet ends = fix({0, 4});
  const Matrix copy = nonzero::copy_to<Device>(K);
  const Dirichlet inner = fix({1});
  for (int k = 1; k <= 7; ++k) inner.apply(Vector("f", 5), to_scalars<double>({1.0 * k}));
  f = to_scalars<double>({0, 1, 0, 0, 0});
  apply(ends, {1, 2});
  EXPECT_TRUE(gives(copy, {1, 2, 2, 2, 2}));
}

TEST_F(Bar, MovesAColumnOnceForAnyNumberOfShortLivedConditions) {
  for (int time = 0; time < 40; ++time) {
    apply(fix({0, 4}), {1, 2});
    ASSERT_EQ(to_numbers(f), Numbers({1, 1, 0, 2, 2})) << time;
  }
}

TEST_F(Bar, KeepsALoadThatIsAddedBetweenTwoConditionsOnTheSameDofs) {
  apply(fix({0, 4}), {1, 2});
  Numbers loaded = to_numbers(f);
  loaded[1] += 1;
  f = to_scalars<double>(loaded);
  apply(fix({0, 4}), {1, 2});
  EXPECT_TRUE(gives(K, {1, 2, 2, 2, 2}));
}

TEST_F(Bar, MovesASharedGhostColumnOnceForEachRightHandSide) {
  K = to_matrix({2, 3, {{0, 0, 1}, {0, 1, -1}, {1, 0, -1}, {1, 1, 2}, {1, 2, -1}}});
  const Dirichlet first = fix({0, 2}), second = fix({2});
  const auto rows = to_view<double>({0, 0, 0, 0}), both = to_view<double>({1, 3, 1, 5}),
             ghost = to_view<double>({3, 5});
  using Columns = Kokkos::View<double**, Kokkos::LayoutLeft>;
  first.apply(Columns(rows.data(), 2, 2), Columns(both.data(), 2, 2));
  second.apply(Columns(rows.data(), 2, 2), Columns(ghost.data(), 1, 2));
  EXPECT_EQ(to_numbers(rows), Numbers({1, 4, 1, 6}));
}

TEST_F(Bar, KeepsFewRecordsOfManyShortLivedConditionsAndAllTheirColumns) {
  constexpr int nodes = 61;
  K = to_matrix(bar(nodes));
  f = Vector("f", nodes);
  Numbers line(nodes);
  for (int i = 0; i < nodes; ++i) line[i] = i + 1;
  const Dirichlet start = fix({0});
  for (int step = 0; step < 2; ++step) {
    for (int dof = 1; dof < nodes; ++dof) {
      if (dof % 4 != 2) apply(fix({dof}), {dof == 3 ? 99 : line[dof]});
    }
    apply(fix({3}), {line[3]});
    apply(start, {line[0]});
    EXPECT_TRUE(gives(K, line)) << step;
    EXPECT_LT(nonzero::detail::history_of(Device::execution_space(), K)->size(), 10U);
  }
}

TEST_F(Bar, TakesACellWithoutStiffnessForWhatItIs) {
  K = to_matrix({2, 2, {{0, 0, 0}, {0, 1, -0.0}, {1, 0, -0.0}, {1, 1, 1}}});
  f = Vector("f", 2);
  apply(fix({0}), {20});
  EXPECT_TRUE(gives(K, {20, 0}));
}

TEST_F(Bar, TakesAnUpdateAfterASolveWithTheOldValues) {
  const Dirichlet ends = fix({0, 4});
  const Matrix lagged = nonzero::copy_to<Device>(K);
  assemble(3);
  apply(ends, {1, 2});
  EXPECT_TRUE(gives(lagged));
  ends.update_values(K);
  apply(ends, {1, 2});
  EXPECT_TRUE(gives(K));
  assemble(5);
  apply(ends, {1, 2});
  EXPECT_TRUE(refuses([&] { ends.update_values(K); }, {"apply was called after K got these values"}));
}

TEST_F(Bar, TakesACouplingThatCancelsOnlyToRoundingForTheSame) {
  K = to_matrix({2, 2, {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}, {1, 1, 1}}});
  f = to_scalars<double>({0, 1});
  const Dirichlet bc = fix({0});
  Kokkos::deep_copy(K.values(), to_view<double>({1, 1e-17, 1e-17, 1}));
  apply(bc, {3});
  bc.update_values(K);
  EXPECT_TRUE(gives(K, {3, 1}));
}

TEST_F(Bar, NeitherKeepsNorReadsTheValuesOfAMatrixThatHasGone) {
  const auto values = K.values();
  const Dirichlet ends = fix({0, 4});
  K = nonzero::copy_to<Device>(K);
  EXPECT_EQ(values.use_count(), 1);
  const Matrix stiffer = to_matrix(bar(5, 3));
  Kokkos::deep_copy(values, stiffer.values());  // to read these would make the update below come too late
  apply(ends, {1, 2});
  EXPECT_EQ(to_numbers(f), Numbers({1, 1, 0, 2, 2}));
  EXPECT_NO_THROW(ends.update_values(stiffer));
}

TEST_F(Bar, KeepsConditionsTogetherWhenAnotherMatrixTakesTheMemoryOfTheirs) {
  const Dirichlet both = fix({0, 4}), end = fix({4});
  const Matrix copy = nonzero::copy_to<Device>(K);
  K = Matrix(5, 5, K.row_offsets(), K.columns(), K.values());
  assemble(3);
  fix({2});
  apply(both, {1, 2});
  apply(end, {2});
  EXPECT_TRUE(gives(copy));
}

}  // namespace
}  // namespace test
