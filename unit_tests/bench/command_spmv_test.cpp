// The command spmv.
#include "bench/command.hpp"

#include "built/scalars.hpp"

namespace test {
namespace {

TEST_F(Bench, RunsOrListsEveryKernelOnEveryFamily) {
  ASSERT_EQ(
      run("spmv --rounds 1 --json out.json LAPLACE2D 2 poisson7:4 hex27:4 elasticity-hex:3 cloud:6 cloud-shuffled:6 "
          "elasticity-cloud:4 power-law:500 mesh:box:2:1",
          ""),
      0)
      << output;
  EXPECT_TRUE(contains(
      output, {"read bandwidth", "crs-portable", "tuned", "cusparse-sell", "kokkos-kernels", "mkl", "absent"}));
  const auto all = json();
  EXPECT_EQ(all["version"], 1);
  EXPECT_GT(all["machine"]["read_gbs"], 0);
  for (const auto& result : all["results"]) EXPECT_EQ(result["ok"], true) << result;
  const auto first = all["results"][0];
  EXPECT_EQ(first["problem"], "laplace2d:2");
  EXPECT_EQ(first["kernel"], "crs");
  EXPECT_EQ(std::vector<int>({first["rows"], first["cols"], first["nnz"]}), std::vector({4, 4, 12}));
  EXPECT_NEAR(first["norm2_y"], std::hypot(std::hypot(1.625, 2.125), std::hypot(2.625, 3.125)), 1e-14);
  EXPECT_NEAR(first["gflops"].get<double>() * first["seconds"].get<double>(), 24e-9, 1e-18);
  for (const char* key : {"setup_seconds", "gbs", "error"}) EXPECT_TRUE(first[key].is_number()) << key;
}

TEST_F(Bench, PassesItsOptionsToTheFormatsAndListsOneThatIsRefused) {
  ASSERT_EQ(run("spmv --rounds 1 --only ell,sellp,bsr --blocksize 2 --alignment 4 --slice-height 2 power-law:20000"), 0)
      << output;
  EXPECT_TRUE(contains(output, {"slice height 2, alignment 4", "block 2", "skipped: nonzero::to_ell"}));
}

TEST_F(Bench, ReplaysAChoiceAndExplainsIt) {
  ASSERT_EQ(run("spmv --rounds 1 --only crs,tuned --explain --choice v1:slices,block=3 elasticity-hex:4"), 0) << output;
  EXPECT_TRUE(contains(output, {"kept v1:slices,block=3", "tuning costs"}));
}

TEST_F(Bench, RacesMklsBlockFormsAgainstItsCsrForms) {
  ASSERT_EQ(run("spmv --rounds 1 --only mkl --explain elasticity-hex:4"), 0) << output;
  if (contains(output, {"absent from this build"})) GTEST_SKIP() << "this build has no MKL";
  EXPECT_TRUE(
      contains(output, {"CSR, general:", "CSR, symmetric:", "BSR, general:", "BSR, symmetric, Fortran style:"}));
  EXPECT_FALSE(contains(output, {"wrong"})) << output;
}

TEST_F(Bench, MultipliesColumnsInEitherLayoutAndTransposed) {
  scratch.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 8\n1 3 16\n2 2 -8\n");
  // 8 x has the columns (8, 9, 10) and (9, 11, 13).
  const std::vector<std::pair<std::string, double>> squared_norms = {
      {"--columns 2 --layout left", 28 * 28 + 9 * 9 + 35 * 35 + 11 * 11},
      {"--columns 2 --layout right", 28 * 28 + 9 * 9 + 35 * 35 + 11 * 11},
      {"--transpose", 8 * 8 + 9 * 9 + 16 * 16},
      {"--transpose --columns 2 --layout right", 8 * 8 + 9 * 9 + 16 * 16 + 9 * 9 + 11 * 11 + 18 * 18}};
  for (const auto& [arguments, squared_norm] : squared_norms) {
    ASSERT_EQ(run("spmv --rounds 1 --json out.json a.mtx " + arguments), 0) << output;
    const auto results = json()["results"];
    EXPECT_GE(results.size(), 3U);
    for (const auto& result : results) {
      EXPECT_NEAR(result["norm2_y"], std::sqrt(squared_norm), 1e-13) << result;
      EXPECT_EQ(result["transpose"], arguments.starts_with("--transpose")) << result;
    }
  }
}

TEST_F(Bench, CountsTheMatrixOnceAndTheVectorsForEachColumn) {
  ASSERT_EQ(run("spmv --rounds 1 --only crs --columns 5 --layout right --json out.json laplace2d:2"), 0) << output;
  const auto crs = json()["results"][0];
  EXPECT_EQ(crs["columns"], 5);
  EXPECT_EQ(crs["layout"], "right");
  EXPECT_NEAR(1e9 * crs["gflops"].get<double>() * crs["seconds"].get<double>(), 5 * 2 * 12, 1e-9);
  EXPECT_NEAR(1e9 * crs["gbs"].get<double>() * crs["seconds"].get<double>(), 12 * 12 + 4 * 4 + 5 * 8 * 8, 1e-9);
}

TEST_F(Bench, MultipliesFloatValuesInDoubleBesidePeersInDouble) {
  if (!contains(std::string(" ") + built::scalars, {" float"})) GTEST_SKIP() << "float is not compiled";
  scratch.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 0.1\n1 2 1e-9\n");
  ASSERT_EQ(run("spmv --rounds 1 --precision mixed --json out.json a.mtx"), 0) << output;
  const auto results = json()["results"];
  for (const auto& result : results) {
    EXPECT_DOUBLE_EQ(result["norm2_y"], double{0.1F} + 1.125 * double{1e-9F}) << result;
    EXPECT_EQ(result["mixed"],
              static_cast<bool>(contains("crs crs-portable tuned", {result["kernel"].get<std::string>()})))
        << result;
  }
  EXPECT_NEAR(1e9 * results[0]["gbs"].get<double>() * results[0]["seconds"].get<double>(), 2 * 8 + 4 + 3 * 8, 1e-9);
  scratch.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 1e39\n");
  EXPECT_EQ(run("spmv --precision mixed a.mtx"), 2);
  EXPECT_TRUE(contains(output, {"float cannot hold"}));
}

TEST_F(Bench, RunsAComplexFileInComplexArithmetic) {
  if (!contains(built::scalars, {"complex_float"})) GTEST_SKIP() << "complex_float is not compiled";
  scratch.write("z.mtx", "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 3 4\n");
  ASSERT_EQ(run("spmv --rounds 1 --precision single --json out.json z.mtx"), 0) << output;
  EXPECT_EQ(json()["results"][0]["scalar"], "complex float");
  EXPECT_EQ(json()["results"][0]["norm2_y"], 5);
}

TEST_F(Bench, ExitsWith1WhenACheckFails) {
  scratch.write("overflows.mtx", "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 1e308\n1 2 1e308\n");
  EXPECT_EQ(run("spmv --rounds 1 --only crs --json out.json overflows.mtx"), 1);
  EXPECT_TRUE(contains(output, {"failed"}));
  EXPECT_EQ(json()["results"][0]["ok"], false);
}

}  // namespace
}  // namespace test
