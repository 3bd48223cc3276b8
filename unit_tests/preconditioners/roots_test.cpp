// The roots of aggregates, as a CPU's threads choose them.
#include "preconditioners/amg/roots.hpp"

#include "support/solving.hpp"

namespace test {
namespace {

TEST(Roots, CoverEachNodeAndKeepApartAcrossTheThreadsStretches) {
  using namespace nonzero::detail;
  constexpr int width = 40, height = 2600, radius = 2;  // four stretches
  std::vector<int> offsets = {0}, columns;
  const auto is_inside = [](int x, int y) { return x >= 0 && x < width && y >= 0 && y < height; };
  for (int i = 0; i < width * height; ++i) {
    for (const auto [dx, dy] : {std::array{0, -1}, {-1, 0}, {1, 0}, {0, 1}}) {
      if (is_inside(i % width + dx, i / width + dy)) columns.push_back(i + dy * width + dx);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  std::vector<std::uint32_t> keys(width * height);
  choose_in_turn(Host(), {width * height, width * height, offsets.data(), columns.data()}, radius,
                 IfScattered::keep_order, 0, keys.data());

  int uncovered = 0, crowded = 0;
  for (int i = 0; i < width * height; ++i) {
    int roots = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = std::abs(dy) - radius; dx <= radius - std::abs(dy); ++dx)
        roots += is_inside(i % width + dx, i / width + dy) && keys[i + dy * width + dx] == root_key ? 1 : 0;
    }
    uncovered += roots == 0 ? 1 : 0;
    crowded += keys[i] == root_key && roots > 1 ? 1 : 0;
  }
  EXPECT_EQ(uncovered, 0);
  EXPECT_EQ(crowded, 0);
}

}  // namespace
}  // namespace test
