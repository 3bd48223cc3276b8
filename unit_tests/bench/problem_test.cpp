#include "problems/problem.hpp"

#include <map>

#include "support/expect.hpp"
#include "support/views.hpp"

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
  for (const char* name :
       {"poisson7:4", "hex27:4", "elasticity-hex:4", "cloud:6", "cloud-shuffled:6", "elasticity-cloud:4",
        "mesh:box:3:0", "poisson-p1:box:3:1", "poisson-p2:box:3:0", "elasticity-p1:box:3:0", "elasticity-p2:box:3:0"}) {
    EXPECT_TRUE(is_symmetric(generate(name, Values::physical))) << name;
    EXPECT_TRUE(is_symmetric(generate(name, Values::symmetric))) << name;
    EXPECT_FALSE(is_symmetric(generate(name, Values::general))) << name;
  }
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

}  // namespace
}  // namespace test
