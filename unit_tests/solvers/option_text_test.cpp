// Methods and preconditioners as text, such as "amg degree=3".
#include "support/solving.hpp"

namespace test {
namespace {

nonzero::SolveOptions options_in(const std::string& text, const nonzero::SolveOptions& others = {}) {
  return nonzero::make_solver(text, to_matrix(tridiagonal()), others).options();
}

TEST(OptionText, GivesThePreconditionerOfTheSameStruct) {
  const auto A = to_matrix(definite_model({30, 2}));
  const Numbers x = random_numbers(static_cast<int>(A.rows()), 1, false);
  const auto expect_same = [&](const std::string& text, const nonzero::Preconditioner<double>& M) {
    const Numbers found = applied(nonzero::make_preconditioner(text, A), x);
    EXPECT_TRUE(near(found, applied(M, x))) << text;
    EXPECT_FALSE(near(found, applied(nonzero::make_preconditioner(text.substr(0, text.find(' ')), A), x))) << text;
  };
  expect_same("block-jacobi block_size=5", nonzero::BlockJacobi(A, {.block_size = 5}));
  expect_same("chebyshev degree=2 eigenvalue_ratio=8", nonzero::Chebyshev(A, {.degree = 2, .eigenvalue_ratio = 8}));
  expect_same("ilu shift=0.25", nonzero::Ilu(A, {.shift = 0.25}));
  expect_same("amg smoother=l1_jacobi degree=3 coarse_rows=4",
              nonzero::Amg(A, {.smoother = nonzero::AmgSmoother::l1_jacobi, .degree = 3, .coarse_rows = 4}));
}

TEST(OptionText, ReplacesOnlyWhatItNames) {
  const nonzero::SolveOptions options = options_in("gmres restart=50 rtol=1e-3", {.rtol = 0.5, .max_iterations = 7});
  EXPECT_EQ(options.restart, 50);
  EXPECT_EQ(options.rtol, 1e-3);
  EXPECT_EQ(options.max_iterations, 7);
}

TEST(OptionText, IsReadAsPeopleTypeIt) {
  for (const char* text : {"GMRES RTOL=1E-6 MAX_ITERATIONS=2000", "  gmres, rtol = 1d-6, max-iterations= 2e3  ",
                           "Gmres\trtol =+.000001\r\nMaxIterations=2000.\n"}) {
    EXPECT_EQ(options_in(text).rtol, 1e-6) << text;
    EXPECT_EQ(options_in(text).max_iterations, 2000) << text;
  }
  for (const char* text : {"BlockJacobi block-size=3", "block_jacobi, BLOCK_SIZE=3"})
    EXPECT_TRUE(contains(nonzero::make_preconditioner(text, to_matrix(tridiagonal())).report(), {"blocks of 3"}));
}

TEST(OptionText, NamesTheCauseOfARefusal) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "no method ''; choose from cg, bicgstab, gmres, minres or cocg"},
      {"cg rtol", "'rtol' has no value"},
      {"cg rtol 1e-6", "write options as name=value"},
      {"cg rtol=", "rtol is '', which is not a number"},
      {"cg rtol=1e-6x", "rtol is '1e-6x'"},
      {"cg rtol=1,5e-6", "'5e-6' has no value"},  // a decimal comma must not give 1
      {"cg rtol=nan", "rtol is not a number"},
      {"cg rtol=inf", "must be finite and at least 0"},
      {"cg rtol=1e-6 RTOL=1e-8", "rtol is given twice"},
      {"cg max_iterations=2.5", "whole number"},
      {"cg max_iterations=3000000000", "is 3000000000, but must be a whole number up to 2147483647"},
      {"gmres restart=0", "restart is 0, but must be at least 1"},
      {"cg monitor=1", "monitor cannot be given as text"}};
  for (const auto& each : cases) EXPECT_TRUE(refuses([&] { options_in(each.first); }, {"Solver", each.second}));
}

TEST(OptionText, SuggestsTheNearestName) {
  const auto A = to_matrix(tridiagonal());
  const std::vector<std::pair<std::string, std::string>> methods = {
      {"gmers", "gmres"}, {"bicg", "bicgstab"}, {"cg max_it=5", "max_iterations"}, {"cg rtoll=1", "rtol"}};
  for (const auto& each : methods)
    EXPECT_TRUE(refuses([&] { options_in(each.first); }, {"did you mean '" + each.second + "'?"}));
  const std::vector<std::pair<std::string, std::string>> preconditioners = {
      {"agm", "amg"},
      {"chebychev", "chebyshev"},
      {"ilu0", "ilu"},
      {"amg degre=3", "degree"},
      {"saddle-point threshold=0.1", "strength_threshold"},
      {"amg smoother=jacobi", "l1_jacobi"}};
  for (const auto& each : preconditioners) {
    EXPECT_TRUE(refuses([&] { nonzero::make_preconditioner(each.first, A); }, {"did you mean '" + each.second + "'?"}));
  }
  EXPECT_TRUE(
      refuses([&] { nonzero::make_preconditioner("ilu sweeps=2", A); }, {"Ilu", "'sweeps'; choose from shift"}));
  EXPECT_TRUE(refuses([&] { nonzero::make_preconditioner("jacobi degree=2", A); }, {"'degree', nor any other"}));
}

TEST(OptionTable, OfAnotherThingIsNoPreconditioners) {
  const auto A = to_matrix(tridiagonal());
  EXPECT_TRUE(refuses([&] { nonzero::Preconditioner<double>(Device(), A, nonzero::SolveOptions()).report(); },
                      {"those of no preconditioner"}));
}

TEST(OptionTable, TakesInfinityOnlyForALimit) {
  nonzero::EllOptions options;
  table_of(options).set("max_fill=inf");
  EXPECT_GT(options.max_fill, 1e300);
  EXPECT_TRUE(refuses([&] { table_of(options).set("max_fill=-inf"); }, {"to_ell", "must be at least 1"}));
}

TEST(OptionTable, TakesTheLargestIntegerOf64Bits) {
  nonzero::TuneOptions options;
  table_of(options).set("max_bytes=9223372036854775807 reproducible=TRUE");
  EXPECT_EQ(options.max_bytes, std::numeric_limits<std::int64_t>::max());
  EXPECT_TRUE(options.reproducible);
  EXPECT_TRUE(refuses([&] { table_of(options).set("reproducible=0.5"); }, {"tune", "0 or 1"}));
}

}  // namespace
}  // namespace test
