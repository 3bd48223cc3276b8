// Instances of another GPU than the default one.
#include <nonzero/core/detail/plan_cache.hpp>
#include <nonzero/core/vectors.hpp>

#include "support/expect.hpp"

namespace test {
namespace {

struct MockGpu {
  int number = 2;
  int cuda_device() const { return number; }
};

TEST(SecondGpu, IsRefusedBeforeAPlanIsMade) {
  nonzero::detail::PlanCache plans;
  int made = 0;
  const auto make = [&] { return ++made; };
  EXPECT_TRUE(refuses([&] { plans.hold(MockGpu{0}, 0, make); }, {"another GPU", "one process for each GPU"}));
  EXPECT_EQ(made, 0);
  EXPECT_EQ(*plans.hold(MockGpu{}, 0, make).plan, 1);
}

TEST(SecondGpu, IsRefusedBeforeAKernelRuns) {
#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40300
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count < 2) GTEST_SKIP() << "it needs two GPUs";
  const int first = Kokkos::Cuda().cuda_device();
  const Kokkos::View<double*> x("x", 3);
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaSetDevice((first + 1) % count), cudaSuccess);
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  {
    const Kokkos::Cuda second(stream);
    EXPECT_TRUE(refuses([&] { nonzero::norm2(second, x); }, {"another GPU"}));
  }
  cudaStreamDestroy(stream);
  cudaSetDevice(first);
#else
  GTEST_SKIP() << "it needs two GPUs, CUDA and Kokkos 4.3";
#endif
}

}  // namespace
}  // namespace test
