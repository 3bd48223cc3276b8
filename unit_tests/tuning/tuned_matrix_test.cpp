#include <array>
#include <nonzero/gallery/gallery.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

#include "support/expect.hpp"
#include "support/views.hpp"
#include "tuning/host_kernels.hpp"

namespace test {
namespace {

using nonzero::tune;
using nonzero::detail::InstructionSet;

template <class Matrix>
Numbers product(const Matrix& T, const Numbers& x) {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::execution_space;
  const auto y = to_scalars<Scalar, Space>(Numbers(T.rows(), not_a_number));
  nonzero::multiply(T, to_scalars<Scalar, Space>(x), y);
  return to_numbers(y);
}

TEST(Tune, KeepsItsOwnCopy) {
  for (const char* choice : {"v1:crs", "v1:slices"}) {
    const auto offsets = to_view<int>({0, 2}), columns = to_view<int>({0, 1});
    const auto values = to_view<double>({3, 4});
    const auto T = tune(nonzero::CrsMatrix<double>(1, 2, offsets, columns, values), {.choice = choice});
    Kokkos::deep_copy(offsets, 0);
    Kokkos::deep_copy(columns, 0);
    Kokkos::deep_copy(values, 0.0);
    EXPECT_EQ(product(T, {1, 10}), Numbers{43});
  }
}

TEST(Tune, EveryCopySeesNewValues) {
  for (const char* choice : {"v1:crs", "v1:slices"}) {
    Model model = random_model(3, false);
    const auto T = tune(to_matrix(model), {.choice = choice});
    const std::vector copies(1, T);
    for (Entry& entry : model.entries) entry.value = 1.0 - entry.value;
    T.update_values(to_matrix(model));
    const Numbers x = random_numbers(model.cols, 1, false);
    EXPECT_EQ(product(copies[0], x), reference_product(model, x));
  }
}

TEST(Tune, UpdateValuesRefusesAnotherPatternAndKeepsTheOldValues) {
  const auto T = tune(to_matrix(dense({{1, 2, 0}, {0, 0, 3}})));
  EXPECT_TRUE(refuses([&] { T.update_values(to_matrix(tridiagonal())); }, {"3 x 3", "2 x 3"}));
  EXPECT_TRUE(refuses(
      [&] {
        T.update_values(to_matrix(dense({{5, 0, 0}, {0, 5, 5}})));
      },
      {"another pattern", "row 0"}));
  EXPECT_TRUE(refuses(
      [&] {
        T.update_values(to_matrix(dense({{5, 0, 5}, {0, 0, 5}})));
      },
      {"columns[1] is 2 instead of 1"}));
  EXPECT_TRUE(
      refuses([] { nonzero::TunedMatrix<double>().update_values(to_matrix(tridiagonal())); }, {"default-constructed"}));
  EXPECT_EQ(product(T, {1, 1, 1}), Numbers({3, 3}));
}

TEST(Tune, ReplaysItsChoiceAndReportsIt) {
  const auto A = nonzero::gallery::poisson3d<double>(20);
  const auto T = tune(A);
  EXPECT_TRUE(contains(T.report(), {"crs", "slices", T.choice()}));
  EXPECT_EQ(tune(A, {.choice = T.choice()}).choice(), T.choice());
  EXPECT_TRUE(refuses([&] { tune(A, {.choice = "v1:origami"}); }, {"tune", "v1:origami"}));
}

TEST(Tune, SlicesOfAGridNeedAlmostNoIndexBytes) {
  const auto A = nonzero::gallery::laplace2d<double>(256);
  EXPECT_LT(state_of(tune(A, {.choice = "v1:slices"})).stored.bytes, 8.4 * A.nnz());
}

class HostKernels : public testing::TestWithParam<InstructionSet> {
  void TearDown() override { use_instruction_set(nonzero::detail::best_instruction_set()); }
};

template <class Scalar>
void expect_right_products() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    for (unsigned seed = 0; seed < 24; ++seed) {
      const Model model = random_model(seed, false);
      const Numbers x = random_numbers(model.cols, seed, false);
      const auto T = tune(to_matrix<Scalar, Host>(model), {.choice = "v1:slices"});
      ASSERT_EQ(product(T, x), reference_product(model, x)) << "seed " << seed;
    }
  }
}

TEST_P(HostKernels, MultiplyRandomMatrices) {
  if (GetParam() > nonzero::detail::best_instruction_set()) GTEST_SKIP() << "this processor lacks the instructions";
  use_instruction_set(GetParam());
  expect_right_products<double>();
  expect_right_products<float>();
}

constexpr std::array set_names = {"ForGpus", "Portable", "Avx2", "Avx512"};

INSTANTIATE_TEST_SUITE_P(Tune, HostKernels,
                         testing::Values(InstructionSet::none, InstructionSet::portable, InstructionSet::avx2,
                                         InstructionSet::avx512),
                         [](const auto& set) { return set_names.at(set.index); });

}  // namespace
}  // namespace test
