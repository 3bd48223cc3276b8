#include <gtest/gtest.h>

#include <array>
#include <nonzero/core/detail/footprint.hpp>
#include <random>
#include <set>

namespace {

using nonzero::detail::Footprint;

std::set<const char*> bytes_of(const Footprint& f) {
  std::set<const char*> bytes;
  for (std::size_t k = 0; k < f.rows * f.columns * f.element_size; ++k) {
    const std::size_t element = k / f.element_size;
    bytes.insert(static_cast<const char*>(f.data) + element % f.rows * f.row_step + element / f.rows * f.column_step +
                 k % f.element_size);
  }
  return bytes;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  const std::array<char, 2048> memory{};
  std::mt19937 random(1);
  const auto draw = [&] {
    const std::size_t size = 4U << random() % 3;
    return Footprint{memory.data() + 4 * (random() % 40),
                     size,
                     random() % 6,
                     size * (random() % 5),
                     1 + random() % 3,
                     size * (random() % 9)};
  };
  int overlapping = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const Footprint a = draw(), b = draw();
    std::set<const char*> all = bytes_of(a), second = bytes_of(b);
    all.merge(second);  // leaves the shared bytes behind
    ASSERT_EQ(overlap(a, b), !second.empty()) << "trial " << trial;
    overlapping += second.empty() ? 0 : 1;
  }
  EXPECT_GT(overlapping, 500);
}

}  // namespace
