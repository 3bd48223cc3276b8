// Amg where some nodes are tied to many that lie far apart.
#include "preconditioners/multigrid.hpp"

namespace test {
namespace {

void expect_sparse_and_quick(const Model& A, int most_iterations, const nonzero::AmgOptions& options = {}) {
  const nonzero::Amg amg(to_matrix(A), options);
  EXPECT_LT(complexity(amg), 3) << amg.report();
  EXPECT_LE(iterations_of("cg", A, amg), most_iterations) << amg.report();
  EXPECT_FALSE(contains(amg.report(), {"note"})) << amg.report();
}

TEST(AmgWithHubs, StaysSparseOnALargeGrid) {
  expect_sparse_and_quick(with_far_ties(held_square(400), {.hubs = 800, .ties = 100}), 20);
}

TEST(AmgWithHubs, StaysSparseWithAnyNumberAndStiffnessOfTies) {
  for (FarTies kind :
       {FarTies{32, 100}, {32, 30}, {320, 10}, {6, 200}, {6, 500}, {.hubs = 16, .ties = 100, .reach = 800}}) {
    for (const double spring : {1e-3, 1.0, 1e3}) {
      SCOPED_TRACE(nonzero::detail::join(kind.hubs, " hubs with ", kind.ties, " springs of ", spring));
      kind.spring = spring;
      expect_sparse_and_quick(with_far_ties(held_square(80), kind), 30);
    }
  }
}

TEST(AmgWithHubs, StaysSparseInASolid) {
  Body body = brick(7, true);
  for (Numbers& axis : body.axes) axis.resize(axis.size() + 12, 0.5);
  expect_sparse_and_quick(with_far_ties(body.stiffness, {.hubs = 12, .ties = 100, .spring = 0.01, .block = 3}), 30,
                          with_modes_of(body));
}

TEST(AmgWithHubs, KeepsItsRestraintForNewValues) {
  const Model A = with_far_ties(held_square(80), {.hubs = 32, .ties = 100});
  const nonzero::Amg amg(to_matrix(scaled(A, 4)));
  amg.update_values(to_matrix(A));
  EXPECT_TRUE(contains(amg.report(), {"hubs"}));
  EXPECT_TRUE(near(applied(amg, Load(A).b), applied(nonzero::Amg(to_matrix(A)), Load(A).b), 1e-9));
}

}  // namespace
}  // namespace test
