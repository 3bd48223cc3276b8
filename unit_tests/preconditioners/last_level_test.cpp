// A matrix that is its own last level, which Amg inverts: in panels if it is definite, and else row by row.
#include "preconditioners/multigrid.hpp"

namespace test {
namespace {

TEST(LastLevel, InvertsSizesAroundThoseOfItsPanels) {
  for (const int edge : {1, 2, 3, 4, 5, 7, 17}) {
    const Model A = held_square(edge);
    const Load load(A);
    EXPECT_TRUE(near(applied(nonzero::Amg(to_matrix(A)), load.b), load.x)) << A.rows << " rows";
  }
}

}  // namespace
}  // namespace test
