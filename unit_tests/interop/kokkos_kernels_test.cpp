#include <gtest/gtest.h>

#include <nonzero/interop/kokkos_kernels.hpp>
#include <nonzero/io/matrix_market.hpp>

#include "support/files.hpp"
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

TEST(KokkosKernels, AMatrixThatWasReadIsKeptAliveToo) {
  const Scratch scratch;
  const std::string path = scratch.write("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n2\n");
  const auto theirs = nonzero::to_kokkos_kernels(nonzero::read_matrix_market<double>(path));
  EXPECT_EQ(theirs.graph.entries.use_count(), 1);
}

}  // namespace
}  // namespace test
