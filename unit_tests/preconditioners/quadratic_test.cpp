// A second level of linear elements: found among quadratic ones, or given.
#include "support/quadratic.hpp"

#include "preconditioners/multigrid.hpp"

namespace test {
namespace {

nonzero::AmgOptions options_for(const QuadraticModel& model) {
  if (model.A.rows == model.from_corners.rows) return {};
  return {.near_null_space = nonzero::rigid_body_modes(to_columns(model.axes))};
}

int rows_of_second_level(const nonzero::Preconditioner<double>& amg) {
  const std::string report = amg.report(), before = "  level 1: ";
  return std::stoi(report.substr(report.find(before) + before.size()));
}

TEST(AmgOnQuadraticElements, FindsTheCornersWhetherTheFixedNodesAreKeptOrNot) {
  for (const auto& [box, most] :
       {std::pair(QuadraticBox{.cells = 8}, 9), std::pair(QuadraticBox{.cells = 8, .keeps_fixed = false}, 9),
        std::pair(QuadraticBox{.cells = 5, .block = 3}, 14)}) {
    const QuadraticModel model = quadratic_model(box);
    const nonzero::Amg amg(to_matrix(model.A), options_for(model));
    EXPECT_TRUE(contains(amg.report(), {"the elements are quadratic"}));
    const int corners = model.from_corners.cols * box.block;
    EXPECT_NEAR(rows_of_second_level(amg), corners, 0.15 * corners);
    EXPECT_LE(iterations_of("cg", model.A, amg), most);
  }
}

TEST(AmgOnQuadraticElements, AggregatesFlatLongOrIncompressibleOnesAndLinearOnes) {
  for (const QuadraticBox& box :
       {QuadraticBox{.cells = 6, .height = 0.1}, QuadraticBox{.cells = 4, .block = 3, .height = 4},
        QuadraticBox{.cells = 4, .block = 3, .poissons_ratio = 0.499}}) {
    const QuadraticModel model = quadratic_model(box);
    EXPECT_FALSE(contains(nonzero::Amg(to_matrix(model.A), options_for(model)).report(), {"quadratic"}));
  }
  EXPECT_FALSE(contains(nonzero::Amg(to_matrix(stretched_cells(30, 1))).report(), {"quadratic"}));
}

TEST(AmgOnQuadraticElements, KeepsANodeThatIsOffTheMiddleOfItsEdge) {
  QuadraticModel model = quadratic_model({.cells = 5, .block = 3});
  const auto A = to_matrix(model.A);
  const int straight = rows_of_second_level(nonzero::Amg(A, options_for(model)));
  model.axes[2][5 + 11 * (4 + 11 * 4)] += 0.02;
  EXPECT_EQ(rows_of_second_level(nonzero::Amg(A, options_for(model))), straight + 3);
}

TEST(AmgWithAProlongation, TakesOneForTheNodesOrForTheRows) {
  const QuadraticModel model = quadratic_model({.cells = 4, .block = 3});
  const auto A = to_matrix(model.A);
  const Numbers b = random_numbers(model.A.rows, 1, false);
  std::vector<Numbers> cycled;
  for (const Model& P : {model.from_corners, for_each_dof(model.from_corners, 3)}) {
    nonzero::AmgOptions options = options_for(model);
    options.prolongation = to_matrix(P);
    options.coarse_rows = 100;
    nonzero::Amg amg(A, options);
    EXPECT_TRUE(contains(amg.report(), {"given prolongation", "level 1: 375 rows"}));
    EXPECT_LE(iterations_of("cg", model.A, amg), 14);
    amg.update_values(to_matrix(scaled(model.A, 4)));
    cycled.push_back(applied(amg, b));
    EXPECT_LE(iterations_of("cg", scaled(model.A, 4), amg), 14);
  }
  EXPECT_TRUE(near(cycled[0], cycled[1]));
}

TEST(AmgWithAProlongation, WorksInAnyUnitsWithoutSymmetryAndWithAnEmptyColumn) {
  const QuadraticModel model = quadratic_model({.cells = 6});
  const auto iterations = [](const char* method, const Model& A, const Model& P) {
    return iterations_of(method, A, nonzero::Amg(to_matrix(A), {.prolongation = to_matrix(P), .coarse_rows = 50}));
  };
  const int plain = iterations("cg", model.A, model.from_corners);
  EXPECT_LE(plain, 9);
  EXPECT_LE(iterations("cg", scaled(model.A, 1e80), scaled(model.from_corners, 1e3)), plain + 1);

  Model wider = model.from_corners, drifting = model.A;
  ++wider.cols;
  EXPECT_LE(iterations("cg", model.A, wider), plain + 1);
  for (Entry& e : drifting.entries) e.value *= e.column == e.row + 1 ? 1.01 : e.column == e.row - 1 ? 0.99 : 1;
  EXPECT_LE(iterations("gmres", drifting, model.from_corners), plain + 2);
}

TEST(AmgWithAProlongation, RefusesOneThatDoesNotFit) {
  const auto A = to_matrix(band(6, 2, -1));
  const auto refuses_it = [&](const nonzero::SharedMatrix& P, int block, const std::vector<std::string>& words) {
    return refuses([&] { [[maybe_unused]] const nonzero::Amg amg(A, {.block_size = block, .prolongation = P}); },
                   words);
  };
  EXPECT_TRUE(
      refuses_it(to_matrix(Model{3, 2, {{0, 0, 1}}}), 1, {"prolongation has 3 rows, but A has 6", "block_size"}));
  EXPECT_TRUE(refuses_it(to_matrix(Model{4, 2, {{0, 0, 1}}}), 2, {"4 rows", "in 3 nodes"}));
  EXPECT_TRUE(refuses_it(to_matrix(Model{6, 3, {{0, 0, 1}}}), 2, {"3 columns", "nodes of 2 dofs"}));
  EXPECT_TRUE(refuses_it(to_matrix(Model{6, 6, {{0, 0, 1}}}), 1, {"6 x 6", "fewer"}));
  EXPECT_TRUE(refuses_it(to_matrix(Model{6, 2, {{0, 0, not_a_number}}}), 1, {"prolongation", "not finite"}));
}

}  // namespace
}  // namespace test
