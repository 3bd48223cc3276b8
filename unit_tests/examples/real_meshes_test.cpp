// The mesh examples check themselves; this runs them on the public meshes.
#include "support/expect.hpp"
#include "support/files.hpp"

namespace test {
namespace {

TEST(PublicData, TheMeshExamplesPassOnEveryMesh) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  const Scratch scratch;
  for (const auto& file : std::filesystem::directory_iterator(public_data() / "meshes")) {
    for (const std::string example : {"poisson", "elasticity"}) {
      const std::string command = nonzero::detail::join("'" NONZERO_EXAMPLES "/", example, "' '", file.path().string(),
                                                        "' >", scratch.path("output"), " 2>&1");
      EXPECT_EQ(std::system(command.c_str()), 0) << command;
      EXPECT_TRUE(contains(read_file(scratch.path("output")), {"all checks passed"})) << command;
    }
  }
}

}  // namespace
}  // namespace test
