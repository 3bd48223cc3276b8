// A matrix on its way to Kokkos Kernels and back.
#include <nonzero/interop/kokkos_kernels.hpp>

#include "support.hpp"

namespace released {
namespace {

TEST(KokkosKernels, SharesAMatrixBothWays) {
  const Crs A = matrix_of(2, 3, {1, 0, 2, 0, 3, 4});
  const auto B = nonzero::to_kokkos_kernels(A);
  EXPECT_TRUE(B.numRows() == 2 && B.numCols() == 3 && B.values.data() == A.values().data());
  EXPECT_EQ(dense_of(nonzero::from_kokkos_kernels(B)), List({1, 0, 2, 0, 3, 4}));
  EXPECT_EQ(nonzero::from_kokkos_kernels(Device(), B).values().data(), A.values().data());
}

}  // namespace
}  // namespace released
