// The mesh examples check themselves; this runs them on the public meshes.
#include "built/examples.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace test {
namespace {

TEST(PublicData, TheMeshExamplesPassOnEveryMesh) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  const Scratch scratch;
  for (const auto& file : std::filesystem::directory_iterator(public_data() / "meshes")) {
    for (const std::string example : {"poisson", "elasticity", "nonlinear_heat"}) {
      const std::string command =
          nonzero::detail::join("'", built::examples, "/", example, "' '", file.path().string(), "' 0 ",
                                scratch.path("out.vtk"), " >", scratch.path("output"), " 2>&1");
      EXPECT_EQ(std::system(command.c_str()), 0) << command;
      EXPECT_TRUE(contains(read_file(scratch.path("output")), {"all checks passed"})) << command;
      EXPECT_TRUE(contains(read_file(scratch.path("out.vtk")), {"UNSTRUCTURED_GRID", "POINT_DATA"})) << command;
    }
  }
}

}  // namespace
}  // namespace test
