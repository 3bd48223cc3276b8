// A matrix that is its own last level, which Amg inverts: in panels if it is definite, and else row by row.
// A large one gets sparse factors.
#include "preconditioners/multigrid.hpp"
#include "support/drawn_systems.hpp"

namespace test {
namespace {

TEST(LastLevel, InvertsSizesAroundThoseOfItsPanels) {
  for (const int edge : {1, 2, 3, 4, 5, 7, 17}) {
    const Model A = held_square(edge);
    const Load load(A);
    EXPECT_TRUE(near(applied(nonzero::Amg(to_matrix(A)), load.b), load.x)) << A.rows << " rows";
  }
}

TEST(LastLevel, OfManyRowsGetsSparseFactorsOrSaysWhatToInstall) {
  const Model A = held_square(70);
  const auto amg = [&] { return nonzero::Amg(to_matrix(A), {.coarse_rows = 5000}); };
  if (!has_mumps) {
    EXPECT_TRUE(refuses(amg, {"MUMPS"}));
    return;
  }
  const Load load(A);
  EXPECT_TRUE(near(applied(amg(), load.b), load.x, 1e-10));
}

TEST(LastLevel, OfManyRowsMayFloatAndLieBelowAnother) {
  if (!has_mumps) GTEST_SKIP() << no_mumps;
  const Model sheets = unconnected({neumann(2), scaled(neumann(150), 0.7), neumann(130)});
  const nonzero::Amg amg(to_matrix(sheets), {.coarse_rows = 20000});
  EXPECT_GT(std::stoi(amg.report().substr(amg.report().find("level 1: ") + 9)), 4096);
  EXPECT_FALSE(contains(amg.report(), {"level 2"}));
  EXPECT_LE(iterations_of("cg", sheets, amg), amg_iterations(sheets));
  amg.update_values(to_matrix(scaled(sheets, 3)));
  EXPECT_LE(iterations_of("cg", scaled(sheets, 3), amg), amg_iterations(sheets));

  const Body beam = free_beam(200);
  nonzero::AmgOptions options = with_modes_of(beam);
  options.coarse_rows = beam.stiffness.rows;
  ASSERT_GT(options.coarse_rows, 4096);
  EXPECT_LE(amg_iterations(beam.stiffness, options), 3);
}

}  // namespace
}  // namespace test
