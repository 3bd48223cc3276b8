// The calls of Dirichlet across ranks, in orders that are right and that are not.
#include "mpi/ranks.hpp"
#include "support/bar.hpp"

namespace test {
namespace {

class DistributedBar : public testing::Test {
 protected:
  struct Condition {
    nonzero::DistributedDirichlet<double> bc;
    Numbers values;
  };

  Condition fix(const std::vector<int>& dofs) const {
    std::vector<int> own;
    Numbers values;
    for (const int dof : dofs) {
      if (owner_of(5, dof) != my_rank()) continue;
      own.push_back(dof - start_of(5));
      values.push_back(straight_line[dof]);
    }
    return {nonzero::Dirichlet(D, to_view(own)), values};
  }

  void apply(const Condition& condition) const { condition.bc.apply(f, to_scalars<double>(condition.values)); }

  /// Clears f for the next.
  testing::AssertionResult gives(const nonzero::DistributedMatrix<double>& A,
                                 const Numbers& expected = straight_line) const {
    const Numbers b = to_numbers(f);
    Kokkos::deep_copy(f, 0);
    return near(solve(nonzero::Cg(A, {.rtol = 1e-14}), b).x, mine(expected));
  }

  nonzero::DistributedMatrix<double> D = distributed(bar(5));
  Vector f{"f", static_cast<std::size_t>(D.rows())};
};

TEST_F(DistributedBar, TakesTheSameConditionsTwice) {
  fix({0, 4});
  const Condition second = fix({0, 4});
  apply(second);
  EXPECT_TRUE(gives(D));
  D.update_values(nonzero::tune(D));
  apply(fix({0, 4}));
  apply(second);
  EXPECT_TRUE(gives(D));
}

TEST_F(DistributedBar, TakesConditionsInReverseOrder) {
  const Condition first = fix({0}), second = fix({1, 4}), third = fix({1, 2});
  for (const Condition* condition : {&third, &second, &first}) apply(*condition);
  EXPECT_TRUE(gives(D));
}

TEST_F(DistributedBar, RefusesAnUpdateThatComesAfterItsApply) {
  const Condition ends = fix({0, 4});
  D.update_values(my_rows(bar(5, 3)));
  apply(ends);
  EXPECT_TRUE(refuses([&] { ends.bc.update_values(D); }, {"apply was called after"}));
  ends.bc.update_values(D);
  Kokkos::deep_copy(f, 0);
  apply(ends);
  EXPECT_TRUE(gives(D));
}

TEST_F(DistributedBar, RefusesToSolveWithACopyThatLacksTheConditions) {
  const Condition ends = fix({0, 4});
  const auto T = nonzero::tune(D);
  for (const bool from_rows : {false, true}) {
    D.update_values(my_rows(bar(5, 3)));
    if (!from_rows) T.update_values(D);
    ends.bc.update_values(D);
    if (from_rows) T.update_values(my_rows(bar(5, 3)));
    apply(ends);
    EXPECT_TRUE(refuses([&] { gives(T); }, {"row 0 of b", "not eliminated"}));
    EXPECT_TRUE(near(applied(T, mine(straight_line)), mine({-0.75, 0, 0, 0, 0.75})));  // the reactions
    T.update_values(D);
    apply(ends);
    EXPECT_TRUE(gives(T));
  }
}

TEST_F(DistributedBar, SolvesWithOtherConditionsOrNoneWhileTheOldOnesLive) {
  const Condition old = fix({0, 4});
  apply(old);
  EXPECT_TRUE(gives(D));
  D.update_values(my_rows(merged(band(5, 2, -1))));
  f = to_scalars<double>(mine({0, -1, 2, -1, 0}));
  EXPECT_TRUE(gives(D, {0, 0, 1, 0, 0}));
  D.update_values(my_rows(bar(5)));
  apply(fix({0, 1, 4}));
  EXPECT_TRUE(gives(D));
}

TEST_F(DistributedBar, RefusesNonzeroValuesForColumnsThatItsRowsHadLost) {
  for (const int dof : {0, 2, 4}) {
    Model eliminated = bar(5);
    for (Entry& e : eliminated.entries) {
      if (e.row != e.column && (e.row == dof || e.column == dof)) e.value = -0.0;
    }
    D = distributed(eliminated);
    Condition again = fix({dof});
    EXPECT_TRUE(refuses([&] { apply(again); }, {"eliminated before"})) << dof;
    again.values.assign(again.values.size(), 0);
    apply(again);
    EXPECT_TRUE(gives(D, Numbers(5)));
  }
}

TEST_F(DistributedBar, TakesAConditionForEachDofAgainAndAgain) {
  for (int step = 0; step < 4; ++step) {
    for (const int dof : {1, 0, 4, 3}) apply(fix({dof}));
    EXPECT_TRUE(gives(D)) << step;
  }
}

}  // namespace
}  // namespace test
