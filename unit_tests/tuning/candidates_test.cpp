// Every layout, block size and numbering, forced on matrices that suit it and on ones that do not. The names
// here are also the stored choices that every later release must read.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "layouts/cpu/kernels.hpp"
#include "support/expect.hpp"
#include "tuning/product.hpp"

namespace test {
namespace {

using nonzero::detail::InstructionSet;

/// A + A^T, square, with a size that `block` divides and each row's entries in a random order.
Model symmetrized(const Model& model, int block) {
  const int size = (std::min(std::max(model.rows, model.cols), 900) + block - 1) / block * block;
  Model both{size, size};
  for (const Entry& e : model.entries) {
    both.entries.insert(both.entries.end(),
                        {{e.row % size, e.column % size, e.value}, {e.column % size, e.row % size, e.value}});
  }
  both = merged(both);
  std::shuffle(both.entries.begin(), both.entries.end(), std::mt19937(1));
  return both;
}

std::vector<Model> models_for(int block, bool symmetric, bool square) {
  std::vector<Model> models = {grid_model({.edge = 1, .block = block}),
                               grid_model({.edge = 37 / block + 11, .block = block}),
                               grid_model({.edge = 18, .block = block, .thinned = true}),
                               grid_model({.edge = 17, .block = block, .thinned = true, .shuffled = true})};
  // Fixed dofs break blocks, a constraint couples to everything, and both leave rows of other lengths.
  Model broken = grid_model({.edge = 34 / block, .block = block});
  std::erase_if(broken.entries,
                [](const Entry& e) { return e.row != e.column && (e.row % 41 == 0 || e.column % 41 == 0); });
  for (int j = 0; j < broken.cols * block; ++j)
    broken.entries.insert(broken.entries.end(), {{j % block, j / block, 1}, {j / block, j % block, 1}});
  models.push_back(merged(broken));
  for (unsigned seed = block; seed < block + (block == 1 ? 6U : 2U); ++seed) {
    Model model = random_model(seed, false);
    model.rows += (block - model.rows % block) % block;
    model.cols += (block - model.cols % block) % block;
    if (square) model.rows = model.cols = std::max(model.rows, model.cols);
    models.push_back(symmetric ? symmetrized(model, block) : model);
  }
  for (Model& model : models) {
    for (std::size_t e = 0; e < model.entries.size() && !symmetric; e += 3) model.entries[e].value += 0.25;
  }
  return models;
}

template <class Scalar, class Space>
void expect_right_products(Model model, const std::string& choice) {
  SCOPED_TRACE(choice + ", " + std::to_string(model.rows) + " rows");
  const auto T = nonzero::tune(to_matrix<Scalar, Space>(model), {.choice = choice});
  Numbers x = random_numbers(model.cols, 1, false);
  const Numbers y = random_numbers(model.rows, 2, false);
  ASSERT_EQ(product(T, x, 0.5, -2, y), reference_product(0.5, model, x, -2, y));

  if constexpr (std::is_same_v<Scalar, float>) {  // sums of these are exact only in double
    Numbers fine = x;
    for (Number& element : fine) element += 0x1p-30;
    const auto wide = to_scalars<double, Space>(Numbers(model.rows, not_a_number));
    nonzero::multiply(T, to_scalars<double, Space>(fine), wide);
    ASSERT_EQ(to_numbers(wide), reference_product(model, fine));
  }

  for (Entry& e : model.entries) e.value = -e.value;  // which makes a stored 0 a -0
  T.update_values(to_matrix<Scalar, Space>(model));
  ASSERT_EQ(T.choice(), choice);
  const auto back = to_scalars<Scalar, Space>(Numbers(model.cols));
  nonzero::multiply(T, to_scalars<Scalar, Space>(y), back, nonzero::Op::transpose);
  ASSERT_EQ(to_numbers(back), reference_product(transposed(model, false), y));

  for (int j = model.cols - 1; j >= 0; j -= 53) x[j] = not_a_number;
  const Numbers expected = reference_product(model, x), found = product(T, x);
  for (int i = 0; i < model.rows; ++i) {
    if (std::isnan(expected[i].real()) ? !std::isnan(found[i].real()) : found[i] != expected[i]) FAIL() << "row " << i;
  }
}

template <class Space>
void expect_right_layout(const std::string& layout, int block) {
  for (const bool reordered : {false, true}) {
    const std::string choice =
        "v1:" + layout + (block > 1 ? ",block=" + std::to_string(block) : "") + (reordered ? ",reordered" : "");
    bool in_float = reordered;
    for (const Model& model : models_for(block, layout.starts_with("half"), reordered)) {
      in_float = !in_float && nonzero::detail::is_compiled<float>;
      if constexpr (nonzero::detail::is_compiled<float>) {
        if (in_float) expect_right_products<float, Space>(model, choice);
      }
      if (!in_float) expect_right_products<double, Space>(model, choice);
    }
  }
}

class Layouts : public testing::TestWithParam<std::string> {};

TEST_P(Layouts, AreRightForEveryBlockSizeAndNumbering) {
  for (int block = 1; block <= (GetParam() == "half-tiles" ? 1 : 6); ++block) {
    if (GetParam().ends_with("rows")) {
      expect_right_layout<Host>(GetParam(), block);
    } else {
      expect_right_layout<Device>(GetParam(), block);
    }
  }
}

TEST_P(Layouts, RepeatBitForBit) {
  if (GetParam() == "half-runs") {
    const auto tune = [] { nonzero::tune(to_matrix(tridiagonal()), {.choice = "v1:half-runs", .reproducible = true}); };
    EXPECT_TRUE(refuses(tune, {"need not repeat"}));
    return;
  }
  const auto repeat = [&]<class Space>(Space /*space*/) {
    const auto A = to_matrix<double, Space>(models_for(3, true, true).at(4));
    Numbers x(A.cols());
    for (int j = 0; j < A.cols(); ++j) x[j] = std::exp(j % 30) / 3;
    const nonzero::TuneOptions options{.choice = "v1:" + GetParam() + (GetParam() == "half-tiles" ? "" : ",block=3") +
                                                 ",reordered"};
    const Numbers first = product(nonzero::tune(A, options), x);
    for (int time = 0; time < 5; ++time) EXPECT_EQ(product(nonzero::tune(A, options), x), first);
  };
  if (GetParam().ends_with("rows")) return repeat(Host());
  repeat(Device());
}

INSTANTIATE_TEST_SUITE_P(Tune, Layouts,
                         testing::Values("slices", "diagonals", "rows", "half-diagonals", "half-blocks", "half-tiles",
                                         "half-rows", "half-runs"),
                         [](const auto& layout) {
                           std::string name = layout.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

class HostKernels : public testing::TestWithParam<InstructionSet> {
  void TearDown() override { use_instruction_set(nonzero::detail::best_instruction_set()); }
};

TEST_P(HostKernels, AreRightForEveryLayout) {
  if (GetParam() > nonzero::detail::best_instruction_set()) GTEST_SKIP() << "this processor lacks the instructions";
  use_instruction_set(GetParam());
  for (const char* layout : {"slices", "diagonals", "half-diagonals", "half-rows"})
    expect_right_layout<Host>(layout, 1);
  expect_right_layout<Host>("half-rows", 3);
  // Large enough that each of many threads has whole tiles.
  expect_right_products<double, Host>(grid_model({.edge = 100}), "v1:half-diagonals");
}

constexpr std::array set_names = {"ForGpus", "Portable", "Avx2", "Avx512"};

INSTANTIATE_TEST_SUITE_P(Tune, HostKernels,
                         testing::Values(InstructionSet::none, InstructionSet::portable, InstructionSet::avx2,
                                         InstructionSet::avx512),
                         [](const auto& set) { return set_names.at(set.index); });

}  // namespace
}  // namespace test
