#include "problems/problem.hpp"

#include <map>

#include "support/solving.hpp"

namespace test {
namespace {

using bench::Values;

Model generate(const std::string& name, Values values) {
  return to_model(bench::generate(bench::parse_problem(name, values), values));
}

bool is_symmetric(const Model& model) {
  std::map<std::pair<int, int>, Number> entries, mirrors;
  for (const Entry& e : model.entries) entries[{e.row, e.column}] = mirrors[{e.column, e.row}] = e.value;
  return entries == mirrors;
}

TEST(BenchProblems, GridsHaveTheirStencilsEntryCounts) {
  EXPECT_EQ(generate("laplace2d:5", Values::physical).entries.size(), 5 * 25 - 4 * 5);
  EXPECT_EQ(generate("poisson7:5", Values::physical).entries.size(), 7 * 125 - 6 * 25);
  EXPECT_EQ(generate("hex27:5", Values::physical).entries.size(), 13 * 13 * 13);
  EXPECT_EQ(generate("elasticity-hex:5", Values::physical).entries.size(), 9 * 13 * 13 * 13);
}

TEST(BenchProblems, AreExactlySymmetricUnlessGeneral) {
  for (const char* name : {"poisson7:4", "hex27:4", "elasticity-hex:4", "cloud:6", "cloud-shuffled:6",
                           "elasticity-cloud:4", "roof:4", "thin-roof:3", "mesh:box:3:0", "poisson-p1:box:3:1",
                           "poisson-p2:box:3:0", "elasticity-p1:box:3:0", "elasticity-p2:box:3:0"}) {
    EXPECT_TRUE(is_symmetric(generate(name, Values::physical))) << name;
    EXPECT_TRUE(is_symmetric(generate(name, Values::symmetric))) << name;
    EXPECT_FALSE(is_symmetric(generate(name, Values::general))) << name;
  }
}

TEST(BenchProblems, TheRoofSinksAsPublished) {
  if (!has_mumps) GTEST_SKIP() << no_mumps;
  bench::Body body;
  const Model K = to_model(bench::generate(bench::parse_problem("roof:33", Values::physical), Values::physical, &body));
  const Numbers u = applied(nonzero::Direct(to_matrix(K)), {body.load.numbers.begin(), body.load.numbers.end()});
  EXPECT_NEAR(u[6 * 33 * 16 + 2].real(), -0.3024, 0.02 * 0.3024);
}

TEST(BenchProblems, ARotationStrainsTheElasticBlockOnlyAtItsClamp) {
  const Model K = generate("elasticity-hex:4", Values::physical);
  Numbers rotation;
  for (int node = 0; node < 64; ++node) rotation.insert(rotation.end(), {Number(-(node / 4 % 4)), Number(node % 4), 0});
  const Numbers force = reference_product(K, rotation);
  double at_clamp = 0, elsewhere = 0;
  for (int dof = 0; dof < 192; ++dof) (dof / 3 % 4 < 2 ? at_clamp : elsewhere) += std::abs(force[dof]);
  EXPECT_GT(at_clamp, 1);
  EXPECT_LT(elsewhere, 1e-13);
}

TEST(BenchProblems, AGridIsCutWithTheLeastSurface) {
  EXPECT_EQ(bench::box_of({8, 8, 8}, 0, 8).how, "2 x 2 x 2 boxes");
  EXPECT_EQ(bench::box_of({8, 8, 1}, 0, 4).how, "2 x 2 x 1 boxes");
  EXPECT_EQ(bench::box_of({8, 8, 8}, 0, 3).how, "1 x 1 x 3 boxes");
}

TEST(BenchProblems, TheBoxesTogetherHoldTheWholeMatrix) {
  using Entries = std::map<std::pair<int, int>, Number>;
  for (const auto& [name, ranks] : {std::pair("elasticity-hex:3", 12), {"cloud:5", 8}, {"poisson7:2", 7}}) {
    const bench::Problem problem = bench::parse_problem(name, Values::general);
    Entries whole, from_boxes;
    for (const Entry& e : generate(name, Values::general).entries) whole[{e.row, e.column}] = e.value;
    int nodes = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const bench::Share share = bench::box_of(problem.grid(), rank, ranks);
      const bench::Renumbering original = bench::of_rows(share.original, problem.block);
      if (share.own.count > 0) {
        EXPECT_EQ(share.own.first, nodes) << name;
      }
      for (const Entry& e : to_model(bench::generate(problem, Values::general, nullptr, share)).entries)
        from_boxes[{original(nodes * problem.block + e.row), original(e.column)}] = e.value;
      nodes += share.own.count;
    }
    ASSERT_EQ(from_boxes.size(), whole.size()) << name;
    for (const auto& [place, value] : whole) EXPECT_LT(std::abs(from_boxes[place] - value), 1e-12) << name;
  }
}

}  // namespace
}  // namespace test
