// The command check, and what all commands do with bad input and with their files.
#include "bench/command.hpp"

#include <set>

namespace test {
namespace {

TEST_F(Bench, KeepsAFilesNameAsText) {
  const std::string name = "<a>&\"\x01\xff.mtx";
  scratch.write(name, "%%MatrixMarket matrix coordinate real general\n2 3 0\n");
  ASSERT_EQ(run("spmv --rounds 1 --json out.json --plot out.svg '" + name + "'"), 0) << output;
  EXPECT_EQ(json()["results"][0]["problem"], "<a>&\"\x01\xEF\xBF\xBD.mtx");
  EXPECT_TRUE(contains(read_file(scratch.path("out.svg")), {"&lt;a&gt;&amp;\" \xEF\xBF\xBD.mtx", "<rect", "</svg>"}));
}

TEST_F(Bench, ExitsWith2OnBadInputAndKeepsOldOutput) {
  of_crs("spmv hex27:2");
  const std::string old = read_file(scratch.path("out.json"));
  scratch.write("bad.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 1,5\n");
  const std::vector<std::pair<std::string, std::string>> cases = {{"hex27:4 absent.mtx", "absent.mtx"},
                                                                  {"bad.mtx", "bad.mtx:3"},
                                                                  {"hex27:0", "from 1"},
                                                                  {"hex27:4x", "whole number"},
                                                                  {"hex27:5000", "32-bit"},
                                                                  {"hex28:4", "neither a file"},
                                                                  {"LAPLACE2D", "laplace2d:N"},
                                                                  {"", "PROBLEM"},
                                                                  {"--only crs,origami hex27:4", "origami"},
                                                                  {"--values odd hex27:4", "odd"},
                                                                  {"--plot absent/a.svg hex27:4", "absent/a.svg"},
                                                                  {"--plot bad.mtx bad.mtx", "both"},
                                                                  {"--plot bad.mtx poisson-p1:bad.mtx:0", "both"},
                                                                  {"mesh:bad.mtx", "REFINEMENTS"},
                                                                  {"poisson-p2:bad.mtx", "poisson-p2:FILE"},
                                                                  {"poisson-p1:box:1:0", "only fixed nodes"},
                                                                  {"elasticity-p2:box:105:0", "32-bit"},
                                                                  {"mesh:bad.mtx:0", "not a Gmsh mesh"},
                                                                  {"--columns 0 hex27:4", "columns"},
                                                                  {"--layout up hex27:4", "up"},
                                                                  {"--blocksize 0 hex27:4", "blocksize"},
                                                                  {"--choice v1:origami hex27:4", "origami"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_EQ(run("spmv --json out.json " + arguments), 2) << arguments;
    EXPECT_TRUE(contains(output, {cause}));
  }
  EXPECT_EQ(read_file(scratch.path("out.json")), old);
}

TEST_F(Bench, ReplacesOnlyAnEarlierOutputOfTheSameKind) {
  const std::string solve = "solve --rounds 1 --only crs ";
  for (const std::string end : {"", ".gz"}) {
    const std::string outputs =
        nonzero::detail::join("--json out.json", end, " --plot out.svg", end, " --solution x.mtx", end);
    scratch.write("out.json" + end, "");  // as mktemp leaves it
    ASSERT_EQ(run(solve + outputs + " hex27:2"), 0) << output;
    ASSERT_EQ(run(solve + outputs + " laplace2d:2"), 0) << output;
  }
  EXPECT_EQ(json()["results"][0]["problem"], "laplace2d:2");
  expect_solution({1, 1, 1, 1});

  scratch.write("a.mtx", diagonal_file(2, 1));
  scratch.write("b.mtx", array_file(2, {1, 2}));
  scratch.write("own.json", R"({"version": 1, "machine": "mine", "results": []})");
  scratch.write("own.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>");
  scratch.write("binary", std::string("\xFF\xFE\0\1", 4));
  std::filesystem::create_symlink("a.mtx", scratch.path("link"));
  const auto files = scratch.file_count();
  for (const auto& [option, own] : {std::pair{"--json", "out.json"}, {"--plot", "out.svg"}, {"--solution", "x.mtx"}}) {
    for (const std::string name :
         {"a.mtx", "b.mtx", "own.json", "own.svg", "binary", "link", "out.json", "out.svg", "x.mtx"}) {
      if (name == own) continue;
      const std::string before = read_file(scratch.path(name));
      EXPECT_EQ(run(nonzero::detail::join(solve, option, " ", name, " hex27:2")), 2) << option << ' ' << name;
      EXPECT_TRUE(contains(output, {option, "would overwrite " + name}));
      EXPECT_EQ(read_file(scratch.path(name)), before);
    }
  }
  EXPECT_EQ(run("spmv --json a.mtx b.mtx"), 2);
  EXPECT_EQ(read_file(scratch.path("a.mtx")), diagonal_file(2, 1));
  EXPECT_EQ(scratch.file_count(), files);
}

TEST_F(Bench, ChecksEveryLayoutOfThisMachineIntoOneFile) {
  EXPECT_EQ(run("check --no-benchmark --json out.json"), 0) << output;
  const nlohmann::json report = json();
  std::set<std::string> layouts, solvers;
  for (const auto& result : report["results"]) {
    EXPECT_TRUE(result["ok"]) << result["command"];
    layouts.insert(result["note"].get<std::string>());
    solvers.insert(result.value("solver", ""));
  }
  for (const char* layout : {"v1:slices,reordered", "v1:diagonals,block=3", "v1:half-diagonals", "v1:half-tiles",
                             "v1:half-blocks,block=3", "v1:half-runs"})
    EXPECT_TRUE(layouts.contains(layout)) << layout;
  EXPECT_EQ(solvers, (std::set<std::string>{"", "bicgstab", "cg", "gmres", "minres"}));
  for (const auto& step : report["steps"]) {
    const bool has_cause = !step["cause"].get<std::string>().empty();
    EXPECT_TRUE(step["status"] == "passed" || (step["status"] == "skipped" && has_cause)) << step;
  }
}

TEST_F(Bench, KeepsAFileThatNoCheckWrote) {
  scratch.write("nonzero-check.json", "notes");
  EXPECT_EQ(run("check"), 2);
  EXPECT_EQ(read_file(scratch.path("nonzero-check.json")), "notes");
}

}  // namespace
}  // namespace test
