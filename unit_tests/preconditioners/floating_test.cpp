// Cg with Amg on bodies that nothing holds.
#include "preconditioners/multigrid.hpp"
#include "support/drawn_systems.hpp"

namespace test {
namespace {

TEST(AmgOnFloatingBodies, FindsTheResistanceAcrossASheet) {
  const auto A = to_matrix(neumann(117));
  Numbers b(A.rows());
  b.front() = 1;
  b.back() = -1;
  const auto [result, x] = solve(nonzero::Cg(A, nonzero::Amg(A)), b);
  EXPECT_TRUE(result.converged()) << to_string(result.status);
  EXPECT_LE(result.iterations, 14);
  EXPECT_NEAR((x.front() - x.back()).real(), 6.1407265, 1e-6);
}

// A pivot that is rounding, and is taken for a value, makes the cycle some 1e9 times larger along its null vector. Here
// most of that rounding comes from stiff rows that lie far from the last one.
TEST(AmgOnFloatingBodies, PinsTheNullVectorOfASheetOfAnySize) {
  for (const int edge : {12, 24, 30, 36, 48}) {
    Model A = scaled(neumann(edge), 0.7);
    const Model stiffener = scaled(neumann(edge / 2), 1e3);
    A.entries.insert(A.entries.end(), stiffener.entries.begin(), stiffener.entries.end());
    const nonzero::Amg amg(to_matrix(A));
    EXPECT_TRUE(near(applied(amg, Numbers(A.rows, 1)), Numbers(A.rows), 100.0 * A.rows)) << edge;
    EXPECT_LE(iterations_of("cg", A, amg), 20) << edge;
  }
}

TEST(AmgOnFloatingBodies, PinsAllRigidMotionsOfASlenderSolid) {
  for (const int count : {6, 16, 20, 33, 60}) {
    const Body beam = free_beam(count);
    const Model K = scaled(beam.stiffness, 2e11);
    const nonzero::Amg amg(to_matrix(K), with_modes_of(beam));
    EXPECT_LE(iterations_of("cg", K, amg), 25) << count;
    const double deflection = std::pow(2.0 * count, 4) / 2e11;  // of a cantilever under such a load, about
    EXPECT_TRUE(near(applied(amg, Numbers(K.rows, 1)), Numbers(K.rows), 100 * deflection)) << count;
  }
}

TEST(AmgOnFloatingBodies, SolvesSeveralPartsBesideOneThatIsHeld) {
  std::vector<Model> sheets = {held_square(20), neumann(2)};
  for (int k = 0; k < 12; ++k) sheets.push_back(scaled(neumann(3 + 3 * k), 1 + 0.3 * k));
  EXPECT_LE(amg_iterations(unconnected(sheets)), 15);

  std::vector<Model> solids;
  Body all{{}, {}, std::vector<Numbers>(3)};
  for (const Body& body : {brick(3, false), free_beam(1), brick(2, true), free_beam(9)}) {
    solids.push_back(body.stiffness);
    for (int axis = 0; axis < 3; ++axis) {
      for (const Number& x : body.axes[axis]) all.axes[axis].push_back(x + 30.0 * static_cast<double>(solids.size()));
    }
  }
  EXPECT_LE(amg_iterations(unconnected(solids), with_modes_of(all)), 25);
}

TEST(AmgOnFloatingBodies, DoesNotPinABodyOnASoftSpring) {
  Model A = neumann(15);
  A.entries.push_back({0, 0, 0x1p-30});
  const Numbers x = applied(nonzero::Amg(to_matrix(A)), Numbers(A.rows, 0x1p-30));
  EXPECT_NEAR(x[0].real(), A.rows, 1e-3 * A.rows);
}

}  // namespace
}  // namespace test
