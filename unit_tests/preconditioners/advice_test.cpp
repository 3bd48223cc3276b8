// Each note of Amg's report is followed, and must help.
#include "preconditioners/multigrid.hpp"
#include "support/field_models.hpp"

namespace test {
namespace {

std::string notes_on(const Model& A, const nonzero::AmgOptions& options = {}) {
  const std::string report = nonzero::Amg(to_matrix(A), options).report();
  return report.substr(std::min(report.find("note: "), report.size()));
}

/// Two fields on each node, the second with a negative diagonal, as in flow by elements of equal order.
Model equal_order(int edge, double skew) {
  const Model grid = held_square(edge);
  Model A{2 * grid.rows, 2 * grid.rows};
  for (const Entry& e : grid.entries) {
    const int i = 2 * e.row, j = 2 * e.column;
    const double slope = std::abs(e.row - e.column) == 1 ? 0.01 * (e.column - e.row) : 0;
    A.entries.insert(
        A.entries.end(),
        {{i, j, e.value + skew * slope}, {i, j + 1, slope}, {i + 1, j, -slope}, {i + 1, j + 1, -0.1 * e.value}});
  }
  return A;
}

TEST(AmgAdvises, NothingWhereItFits) {
  EXPECT_EQ(notes_on(held_square(40)), "");
  EXPECT_EQ(notes_on(vortex(40, 1e-4)), "");
  const Body body = brick(4, true);
  EXPECT_EQ(notes_on(body.stiffness, with_modes_of(body)), "");
  const Model flow = equal_order(30, 10);
  EXPECT_EQ(notes_on(flow), "");
  EXPECT_LE(iterations_of("gmres", flow, nonzero::Amg(to_matrix(flow))), 25);
}

TEST(AmgAdvises, GmresForAnIndefiniteMatrix) {
  Model shifted = held_square(40);
  for (Entry& e : shifted.entries) e.value -= e.row == e.column ? 0.05 : 0;
  for (const Model& A : {shifted, equal_order(30, 0)}) {
    EXPECT_TRUE(contains(notes_on(A), {"indefinite", "Gmres"}));
    EXPECT_FALSE(contains(notes_on(A), {"Minres"}) || contains(notes_on(A), {"SaddlePoint"}));
    EXPECT_LE(iterations_of("gmres", A, nonzero::Amg(to_matrix(A))), 25);
  }
}

TEST(AmgAdvises, SaddlePointForRowsOfTheOtherSign) {
  const Model A = with_seepage(cavity(8), 1e-5).A;
  EXPECT_TRUE(contains(notes_on(A), {"SaddlePoint"}));
  EXPECT_LE(iterations_of("gmres", A, nonzero::SaddlePoint(to_matrix(A))), 60);
}

TEST(AmgAdvises, RigidBodyModesForASolid) {
  const Body body = brick(5, true);
  EXPECT_TRUE(contains(notes_on(body.stiffness), {"rigid_body_modes"}));
  EXPECT_LT(1.3 * amg_iterations(body.stiffness, with_modes_of(body)), amg_iterations(body.stiffness));
}

TEST(AmgAdvises, ModesAndTheDefaultSmootherForBeams) {
  const Grillage thick = grillage(16, 0.1), thin = grillage(16, 1e-6);
  const nonzero::AmgOptions options{.near_null_space = to_columns(thick.modes)};
  EXPECT_TRUE(contains(notes_on(thick.stiffness), {"near_null_space"}));
  EXPECT_LT(2 * amg_iterations(thick.stiffness, options), amg_iterations(thick.stiffness));

  const nonzero::AmgOptions by_jacobi{.near_null_space = options.near_null_space,
                                      .smoother = nonzero::AmgSmoother::l1_jacobi};
  EXPECT_TRUE(contains(notes_on(thin.stiffness, by_jacobi), {"shells", "default smoother"}));
  EXPECT_EQ(notes_on(thin.stiffness, options), "");
  EXPECT_LT(2.0 * amg_iterations(thin.stiffness, options), amg_iterations(thin.stiffness, by_jacobi));
}

TEST(AmgAdvises, AuxiliarySpaceForEdgeAndFaceElements) {
  for (const Model& A :
       {edge_elements(30, 1e-3), edge_model(6, iron_and_copper(1e2, 1)).A, face_model(5, uniform_material(1)).A})
    EXPECT_TRUE(contains(notes_on(A), {"does not fit", "Edge", "AuxiliarySpace"}));
  EXPECT_GT(amg_iterations(edge_elements(30, 1e-3)), 50);
}

TEST(AmgAdvises, ALowerThresholdIfCoarseningStalls) {
  const Model A = held_square(60);
  EXPECT_TRUE(contains(notes_on(A, {.strength_threshold = 0.5}), {"lower strength_threshold"}));
  EXPECT_LT(3 * amg_iterations(A, {.strength_threshold = 0.1}), amg_iterations(A, {.strength_threshold = 0.5}));
}

TEST(AmgAdvises, GivingTheNodesIfTheyAreUneven) {
  const Body body = brick(5, true);
  const auto is_on_roller = [&](int dof) { return dof % 3 == 2 && body.axes[2][dof / 3] == 0.0; };
  const ColumnList all_modes = columns_of(nonzero::rigid_body_modes(to_columns(body.axes)));
  std::vector<int> free_dofs;
  ColumnList modes(all_modes.size());
  for (int dof = 0; dof < body.stiffness.rows; ++dof) {
    if (!is_on_roller(dof)) free_dofs.push_back(dof);
    for (std::size_t k = 0; k < modes.size() && !is_on_roller(dof); ++k) modes[k].push_back(all_modes[k][dof]);
  }
  const auto K = to_matrix(body.stiffness);
  const auto free = nonzero::submatrix(K, to_view(free_dofs), to_view(free_dofs));
  const nonzero::Amg by_rows(free, {.near_null_space = to_columns(modes), .block_size = 1});
  EXPECT_TRUE(contains(by_rows.report(), {"coarse levels are large", "as nodes"}));
  EXPECT_FALSE(contains(by_rows.report(), {"strength_threshold"}));
  for (int& dof : free_dofs) dof /= 3;
  EXPECT_LT(complexity(nonzero::Amg(free, {.near_null_space = to_columns(modes), .nodes = free_dofs})), 2);
}

}  // namespace
}  // namespace test
