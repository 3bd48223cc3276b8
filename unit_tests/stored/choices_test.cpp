// The choice strings that a release gave out must still replay.
#include <gtest/gtest.h>

#include <fstream>
#include <nonzero/multiply/multiply.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

#include "built/stored.hpp"
#include "support/views.hpp"

namespace test {
namespace {

/// 9 x 8 nodes with full blocks between neighbours. All sums of its products are exact.
Model grid_of_blocks(int block, bool symmetric) {
  Model A{72 * block, 72 * block};
  for (int i = 0; i < A.rows; ++i) {
    for (int j = 0; j < A.cols; ++j) {
      const int p = i / block, q = j / block;
      if (std::abs(p % 9 - q % 9) + std::abs(p / 9 - q / 9) > 1) continue;
      A.entries.push_back({i, j, i == j ? 40 * block : -1 - (i + j) % 5 - (symmetric || i < j ? 0 : 0.5)});
    }
  }
  return A;
}

template <class Space>
void expect_right_product(const std::string& choice) {
  const std::size_t at = choice.find("block=");
  const Model A = grid_of_blocks(at == std::string::npos ? 1 : choice[at + 6] - '0', choice.starts_with("v1:half"));
  const Numbers x = random_numbers(A.cols, 1, false);
  const Kokkos::View<double*, Space> y("y", A.rows);
  nonzero::multiply(nonzero::tune(to_matrix<double, Space>(A), {.choice = choice}), to_scalars<double, Space>(x), y);
  EXPECT_EQ(to_numbers(y), reference_product(A, x)) << choice << " on " << Space::name();
}

TEST(StoredChoices, GiveTheRightProduct) {
  std::ifstream choices(std::string(built::stored) + "/choices.txt");
  int count = 0;
  for (std::string choice; std::getline(choices, choice); ++count) {
    expect_right_product<Host>(choice);
    const bool for_cpus = choice.find("rows") != std::string::npos;
    if (!for_cpus && !std::is_same_v<Device, Host>) expect_right_product<Device>(choice);
  }
  EXPECT_EQ(count, 76);
}

}  // namespace
}  // namespace test
