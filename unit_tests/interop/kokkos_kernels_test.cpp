#include <gtest/gtest.h>

#include <nonzero/interop/kokkos_kernels.hpp>

#include "support/views.hpp"

namespace test {
namespace {

TEST(KokkosKernels, MatricesShareTheirArraysBothWaysAndKeepThemAlive) {
  // Its own default offset type, whichever that is in this build.
  using Theirs = KokkosSparse::CrsMatrix<double, int, Device::device_type>;
  const Theirs theirs =
      nonzero::to_kokkos_kernels(to_matrix<double, Device, int, Theirs::non_const_size_type>(tridiagonal()));
  EXPECT_EQ(theirs.graph.entries.use_count(), 1);
  const auto ours = nonzero::from_kokkos_kernels(theirs);
  EXPECT_EQ(ours.row_offsets().data(), theirs.graph.row_map.data());
  EXPECT_EQ(ours.columns().data(), theirs.graph.entries.data());
  EXPECT_EQ(ours.values().data(), theirs.values.data());
  EXPECT_EQ(to_model(ours), tridiagonal());
}

}  // namespace
}  // namespace test
