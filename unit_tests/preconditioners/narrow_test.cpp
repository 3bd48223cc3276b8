// Multigrid with values of 16 bits and vectors of `float`, and where it does without them.
#include <random>

#include "layouts/cpu/kernels.hpp"
#include "preconditioners/multigrid.hpp"
#include "support/events.hpp"
#include "support/table_models.hpp"

namespace test {
namespace {

using nonzero::detail::InstructionSet;

const std::vector<std::string> narrow_words = {"vectors in single precision", "rounded to 16 bits"};

int wide_iterations(const Model& A, const nonzero::AmgOptions& options = {}) {
  const Narrowing never(Narrowing::never);
  return amg_iterations(A, options);
}

double largest_of(const Numbers& x) {
  double most = 0;
  for (const Number& element : x) most = std::max(most, std::abs(element));
  return most;
}

TEST(Half, HoldsTheNearestNumberOfElevenBits) {
  using nonzero::detail::rounded_to_half;
  const auto value_of = [](int bits) {
    return std::ldexp(bits % 1024 + (bits < 1024 ? 0 : 1024), std::max(bits / 1024, 1) - 25);
  };
  for (int bits = 0; bits < 0x7800; bits += 7) {
    const double value = value_of(bits), gap = value_of(bits + 1) - value;
    for (const double sign : {1, -1}) {
      for (const auto& [share, step] : {std::pair(0.0, 0), std::pair(0.49, 0), std::pair(0.51, 1)}) {
        const auto rounded = rounded_to_half(static_cast<float>(sign * (value + share * gap)));
        ASSERT_EQ(rounded.value, sign * (value + step * gap)) << bits;
        ASSERT_EQ(static_cast<int>(rounded.half), bits + step + (sign < 0 ? 0x8000 : 0));
        ASSERT_EQ(nonzero::detail::to_float(rounded.half), rounded.value);
      }
    }
  }
}

class NarrowKernels : public testing::TestWithParam<InstructionSet> {
 protected:
  void SetUp() override {
    const bool is_best = GetParam() == nonzero::detail::best_instruction_set();
    if (GetParam() > nonzero::detail::best_instruction_set()) GTEST_SKIP() << "this processor lacks the instructions";
    if (!nonzero::detail::on_host<Device> && !is_best) GTEST_SKIP() << "a GPU has one set of kernels";
    use_instruction_set(GetParam());
  }
  void TearDown() override { use_instruction_set(nonzero::detail::best_instruction_set()); }

  /// The wide cycle has other kernels, and differs only by rounding.
  static void expect_the_wide_cycle(const Model& model, int block) {
    const auto A = to_matrix(model);
    const nonzero::AmgOptions options{.block_size = block, .coarse_rows = 30};
    const ColumnList B = random_columns(model.rows, 3);
    const nonzero::Amg wide = (Narrowing(Narrowing::never), nonzero::Amg(A, options));
    const nonzero::Amg narrow = (Narrowing(), nonzero::Amg(A, options));
    EXPECT_FALSE(contains(wide.report(), {narrow_words[0]}));
    EXPECT_TRUE(contains(narrow.report(), narrow_words));
    const Numbers expected = applied(wide, B[2]);
    for (const auto& M : {nonzero::Operator<double>(narrow), roughly(narrow)}) {
      const auto X = to_columns(B);
      nonzero::multiply(M, to_columns(B), X);
      EXPECT_TRUE(near(applied(M, B[2]), expected, 3e-3 * largest_of(expected)));
      EXPECT_TRUE(near(columns_of(X)[2], expected, 3e-3 * largest_of(expected)));
    }
  }
};

TEST_P(NarrowKernels, GiveTheWideCycleForBlocksOfEachSize) {
  for (int block = 1; block <= 6; ++block) {
    for (const bool irregular : {false, true}) {
      SCOPED_TRACE(nonzero::detail::join("blocks of ", block, irregular ? ", shuffled" : ""));
      expect_the_wide_cycle(
          definite_model({.edge = block == 1 ? 37 : 17, .block = block, .thinned = irregular, .shuffled = irregular}),
          block);
    }
  }
}

TEST_P(NarrowKernels, GiveTheWideCycleWithALongRow) {
  for (const int block : {1, 2}) {  // the last one is alone in its window
    for (const bool first : {true, false}) expect_the_wide_cycle(merged(with_hub(16, block, first, 0.1)), block);
  }
}

constexpr std::array narrow_set_names = {"ForGpus", "Portable", "Avx2", "Avx512"};

INSTANTIATE_TEST_SUITE_P(Amg, NarrowKernels,
                         testing::Values(InstructionSet::none, InstructionSet::portable, InstructionSet::avx2,
                                         InstructionSet::avx512),
                         [](const auto& set) { return narrow_set_names.at(static_cast<int>(set.param)); });

class NarrowAmg : public testing::Test {
  Narrowing small_ones_too_;
};

TEST_F(NarrowAmg, IsSymmetricAndRepeatsWithoutAllocatingOrWaiting) {
  const auto A = nonzero::gallery::poisson3d<double>(16);
  const Numbers u = random_numbers(A.rows(), 1, false), v = random_numbers(A.rows(), 2, false);
  const Vector x = to_scalars<double>(u), z("z", A.rows());
  for (const int degree : {1, 2, 3}) {
    const nonzero::Amg amg(A, {.degree = degree});
    EXPECT_TRUE(contains(amg.report(), narrow_words));
    for (const auto& M : {nonzero::Operator<double>(amg), roughly(amg)}) {
      {
        const Events events;
        nonzero::multiply(M, x, z);
        EXPECT_EQ(events.allocations + events.waits + events.fences + events.copied_bytes, 0);
      }
      EXPECT_EQ(applied(M, u), to_numbers(z));
      EXPECT_LT(std::abs(inner(v, to_numbers(z)) - inner(u, applied(M, v))), 0x1p-23 * inner(u, to_numbers(z)).real());
    }
  }
}

TEST_F(NarrowAmg, IsLinearButInsideTheSolvers) {
  const nonzero::Amg amg(to_matrix(held_square(30)));
  const Numbers u = random_numbers(amg.rows(), 1, false);
  const auto is_linear = [&](const nonzero::Operator<double>& M) {
    Numbers third = u;
    for (Number& element : third) element /= 3;
    Numbers tripled = applied(M, third);
    for (Number& element : tripled) element *= 3;
    return static_cast<bool>(near(tripled, applied(M, u), 1e-12));
  };
  EXPECT_TRUE(contains(amg.report(), narrow_words));
  EXPECT_TRUE(is_linear(amg));
  EXPECT_FALSE(is_linear(roughly(amg)));
}

TEST_F(NarrowAmg, TakesVectorsAndMatricesOfAnySize) {
  const Model model = held_square(30);
  const Numbers b = random_numbers(model.rows, 1, false), expected = applied(nonzero::Amg(to_matrix(model)), b);
  for (const double of_A : {1e-100, 1e-15, 1.0, 1e17, 1e100}) {
    const nonzero::Amg amg(to_matrix(scaled(model, of_A)));
    EXPECT_TRUE(contains(amg.report(), narrow_words));
    const std::vector<double> sizes = {1e-180, 1e-42, 0, 1e45, 1e180};
    ColumnList B(sizes.size(), b);
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      for (Number& element : B[k]) element *= sizes[k];
    }
    const auto X = to_columns(B);
    nonzero::multiply(roughly(amg), to_columns(B), X);
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      Numbers in_units = expected;
      for (Number& element : in_units) element *= sizes[k] / of_A;
      EXPECT_TRUE(near(columns_of(X)[k], in_units, 1e-3 * largest_of(in_units))) << of_A << ' ' << sizes[k];
      for (const auto& M : {nonzero::Operator<double>(amg), roughly(amg)})
        EXPECT_TRUE(near(applied(M, B[k]), in_units, 1e-3 * largest_of(in_units))) << of_A << ' ' << sizes[k];
    }
  }
}

TEST_F(NarrowAmg, MeetsTwelveDigitsInTheIterationsOfTheWideCycle) {
  const Body body = brick(5, true);
  for (const auto& [model, options] :
       {std::pair(inclusions(1e3), nonzero::AmgOptions()), std::pair(body.stiffness, with_modes_of(body))}) {
    const auto A = to_matrix(model);
    const Load load(model);
    const nonzero::Amg narrow(A, options), wide = (Narrowing(Narrowing::never), nonzero::Amg(A, options));
    EXPECT_TRUE(contains(narrow.report(), narrow_words));
    for (const std::string& method : methods()) {
      const auto [result, x] = solve(nonzero::make_solver(method, A, narrow, {.rtol = 1e-12}), load.b);
      EXPECT_TRUE(result.converged()) << method;
      EXPECT_LT(relative_residual(model, load.b, x), 1.1e-12) << method;
      EXPECT_LE(result.iterations,
                1.1 * solve(nonzero::make_solver(method, A, wide, {.rtol = 1e-12}), load.b).result.iterations)
          << method;
    }
  }
}

TEST_F(NarrowAmg, ServesAMatrixOfFloats) {
#if NONZERO_HAS_FLOAT
  const Model model = held_square(30);
  const Numbers b = random_numbers(model.rows, 1, false), expected = applied(nonzero::Amg(to_matrix(model)), b);
  const nonzero::Amg amg(to_matrix<float>(model));
  EXPECT_TRUE(contains(amg.report(), narrow_words));
  EXPECT_TRUE(near(applied(amg, b), expected, 1e-4 * largest_of(expected)));
#else
  GTEST_SKIP() << "the library is built without float";
#endif
}

TEST_F(NarrowAmg, WidensBeforeRoundingCostsIterations) {
  const auto expect_no_loss = [](const char* name, const Model& A, const nonzero::AmgOptions& options = {}) {
    const int wide = wide_iterations(A, options);
    EXPECT_LT(wide, 1000) << name;
    EXPECT_LE(amg_iterations(A, options), 1.1 * wide) << name;
  };
  for (const double contrast : {1e5, 1e7, 2e7, 1e9}) expect_no_loss("inclusions", inclusions(contrast));
  for (const double aspect : {1e2, 1e4}) expect_no_loss("stretched cells", stretched_cells(40, aspect));
  expect_no_loss("a chain", band(20000, 2, -1));
  for (const TableModel& solid : {slender_solid(), thin_sheet()})
    expect_no_loss("a thin solid", solid.A, {.near_null_space = nonzero::rigid_body_modes(to_columns(solid.axes))});
  const Body beam = free_beam(20);
  expect_no_loss("a free beam", beam.stiffness, with_modes_of(beam));

  Model pinned = held_square(30);
  for (int i = 0; i < 30; ++i) pinned.entries.push_back({i, i, 1e16});
  for (const Model& A : {merged(pinned), inclusions(1e7), inclusions(1e10)})
    EXPECT_FALSE(contains(nonzero::Amg(to_matrix(A)).report(), {narrow_words[0]}));
}

TEST_F(NarrowAmg, WidensWhenNewValuesAskForIt) {
  const auto A = to_matrix(inclusions(1e2));
  nonzero::Amg amg(A), wide = (Narrowing(Narrowing::never), nonzero::Amg(A));
  EXPECT_TRUE(contains(amg.report(), narrow_words));
  for (const double contrast : {1e9, 1e2}) {
    const Model model = inclusions(contrast);
    amg.update_values(to_matrix(model));
    wide.update_values(to_matrix(model));
    EXPECT_FALSE(contains(amg.report(), {narrow_words[0]})) << contrast;
    EXPECT_LE(iterations_of("cg", model, amg), iterations_of("cg", model, wide) + 1) << contrast;
  }
}

/// A square whose nodes are numbered in runs of that length, which come in a random order.
Model shuffled_square(int edge, int run) {
  std::vector<int> runs(edge * edge / run), place(edge * edge);
  std::iota(runs.begin(), runs.end(), 0);
  std::shuffle(runs.begin(), runs.end(), std::mt19937(1));
  for (int i = 0; i < edge * edge; ++i) place[i] = runs[i / run] * run + i % run;
  return renumbered(held_square(edge), place);
}

TEST_F(NarrowAmg, RenumbersNodesThatAreFarFromTheirNeighbours) {
  constexpr int edge = 320;
  const int in_order = amg_iterations(held_square(edge));
  for (const int run : {1, 64}) {  // the pages of 16-bit codes reach the latter
    const Model model = shuffled_square(edge, run);
    const nonzero::Amg amg(to_matrix(model));
    EXPECT_TRUE(contains(amg.report(), narrow_words));
    EXPECT_EQ(static_cast<bool>(contains(amg.report(), {"a numbering of their own"})), run == 1);
    EXPECT_LE(iterations_of("cg", model, amg), in_order + (run == 1 ? 2 : 6));
  }
}

}  // namespace
}  // namespace test
