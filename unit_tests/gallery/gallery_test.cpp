#include <nonzero/gallery/gallery.hpp>

#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using nonzero::gallery::laplace2d;
using nonzero::gallery::poisson3d;

TEST(Gallery, Laplace2dIsTheFivePointStencil) {
  EXPECT_EQ(to_model(laplace2d<double>(2)), dense({{4, -1, -1, 0}, {-1, 4, 0, -1}, {-1, 0, 4, -1}, {0, -1, -1, 4}}));
  EXPECT_EQ(to_model(laplace2d<double>(1)), dense({{4}}));
  EXPECT_EQ(laplace2d<double>(0).rows(), 0);
}

TEST(Gallery, Poisson3dJoinsPointsOneStepApart) {
  std::vector<Numbers> expected(64, Numbers(64));
  for (int i = 0; i < 64; ++i) {
    for (int j = 0; j < 64; ++j) {
      const int steps = std::abs(i % 4 - j % 4) + std::abs(i / 4 % 4 - j / 4 % 4) + std::abs(i / 16 - j / 16);
      expected[i][j] = steps == 0 ? 6 : steps == 1 ? -1 : 0;
    }
  }
  EXPECT_EQ(to_model(poisson3d<Kokkos::complex<float>, Device, int, std::int64_t>(4)), dense(expected));
}

TEST(Gallery, RefusesSizesThatItsIndicesCannotHold) {
  EXPECT_TRUE(refuses([] { laplace2d<double>(-2); }, {"laplace2d", "-2"}));
  EXPECT_TRUE(refuses([] { poisson3d<double>(1000); }, {"poisson3d", "entries", "32-bit"}));
  EXPECT_TRUE(refuses([] { poisson3d<double>(1 << 30); }, {"too large"}));
}

}  // namespace
}  // namespace test
