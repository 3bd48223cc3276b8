// What differs between devices and threads: launch bounds, lanes, waits, and calls from inside OpenMP.
#include <thread>

#include "layouts/diagonals/gpu_kernel.hpp"
#include "support/events.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

using namespace nonzero::detail;

TEST(LaunchBounds, FollowEachCardsLimits) {
  struct Card {
    const char* name;
    int capability, tiles, blocks, bsr;
  };
  // Teams of half-tiles have 256 threads and 20,768 bytes with Kokkos' own; of half-blocks 256 and 4,128; of BSR 128
  // and 2,080.
  for (const Card& card : {Card{"V100", 70, 4, 8, 16}, Card{"T4", 75, 3, 4, 8}, Card{"A100", 80, 8, 8, 16},
                           Card{"A10", 86, 4, 6, 12}, Card{"L4", 89, 4, 6, 12}, Card{"H100", 90, 8, 8, 16},
                           Card{"RTX 5090", 120, 4, 6, 12}, Card{"unknown", 0, 3, 4, 8}}) {
    const Multiprocessor limits = multiprocessor_of(card.capability);
    EXPECT_EQ(limits.teams_that_fit(256, 18704), card.tiles) << card.name;
    EXPECT_EQ(limits.teams_that_fit(256, 2064), card.blocks) << card.name;
    EXPECT_EQ(limits.teams_that_fit(128, 1040), card.bsr) << card.name;
  }
  using Greedy = Teams<Device, 256, 100, 18688>;
  EXPECT_EQ(Greedy::resident, built_multiprocessor.teams_that_fit(256, 18704));
  EXPECT_TRUE(Greedy::can_launch());
}

// 1,536 threads are 24 groups of 64 lanes, or 48 of 32, on four units.
TEST(LaunchBounds, CountWavesOnAmd) {
  EXPECT_EQ(waves_for(6, 256, 64), 6);
  EXPECT_EQ(waves_for(6, 256, 32), 12);
  EXPECT_EQ(waves_for(1, 128, 64), 1);
  EXPECT_EQ(amd_compute_unit.teams_that_fit(256, 18704), 3);
}

TEST(GpuRuntime, TellsWhereAPointerLivesAndHowMuchMemoryIsFree) {
  if (on_host<Device>) GTEST_SKIP() << "this build has no GPU";
  const Vector on_gpu("on_gpu", 3);
  const std::vector<double> on_heap(3);
  EXPECT_TRUE(reach_of(on_gpu.data() + 1).gpu);
  EXPECT_FALSE(reach_of(on_gpu.data() + 1).host);
  EXPECT_TRUE(reach_of(on_heap.data()).host);
  EXPECT_GT(free_gpu_memory(), 1e6);
  EXPECT_LT(free_gpu_memory(), 1e13);
  EXPECT_LT(describe_gpu().number, count_gpus());
}

/// A card that holds fewer teams than any that Kokkos is built for. Where one team is enough, as on SYCL, it holds
/// none.
class SmallCard : public testing::Test {
  static constexpr int threads = built_multiprocessor.teams == 1 ? 64 : 512;
  void SetUp() override { real_ = std::exchange(DeviceTraits<Device>::in_use(), {threads, 2, 32768}); }
  void TearDown() override { DeviceTraits<Device>::in_use() = real_; }
  Multiprocessor real_{};
};

TEST_F(SmallCard, GetsOnlyKernelsThatItCanLaunch) {
  for (const int block : {1, 3}) {
    const Model model = grid_model({.edge = 40, .block = block, .thinned = true, .shuffled = true});
    const auto A = to_matrix(model);
    const Numbers x = random_numbers(model.cols, 1, false), expected = reference_product(model, x);
    const char* const choice = block == 1 ? "v1:half-tiles" : "v1:half-blocks,block=3";
    EXPECT_TRUE(refuses([&] { nonzero::tune(A, {.choice = choice}); }, {"built for a larger GPU"}));
    const auto T = nonzero::tune(A);
    EXPECT_TRUE(on_host<Device> || contains(T.report(), {"not tried: its kernel was built for a larger GPU"}));
    EXPECT_EQ(applied(T, x), expected);
    EXPECT_EQ(applied(nonzero::to_bsr(A, block), x), expected);
  }
}

// A host gives a team one lane, whatever it asks for.
TEST(Lanes, AddUpAPartialDotProductHoweverFewTheyAre) {
  constexpr int rows = 70;
  const auto steps = to_view<DiagonalStep>({{0, 0}});
  const Vector values = to_scalars<double>(Numbers(rows, 2)), x = to_scalars<double>(Numbers(rows, 3)), y("y", rows),
               sums("sums", divide_up(rows, gpu_lanes));
  const DiagonalsView layout{
      .rows = rows, .cols = rows, .pitch = rows, .count = 1, .mirrored = 0, .steps = steps.data()};
  const Index count =
      multiply_diagonals_and_sum(Device(), layout, values.data(), Column<double>{{x.data(), y.data()}}, sums.data());
  const std::vector<double> found = to_list(sums);
  EXPECT_EQ(std::accumulate(found.begin(), found.begin() + count, 0.0), 18 * rows);
}

TEST(Waits, AreSeenOnAnyKokkos) {
  const Vector x("x", 3);
  const Events events;
  EXPECT_EQ(nonzero::norm2(x), 0);
  EXPECT_EQ(events.waits, 1);
  wait_for(Device());
  EXPECT_EQ(events.waits, 2);
}

class OtherThreads : public testing::TestWithParam<std::string> {
 protected:
  static void run_there(const std::function<void()>& work) {
    if (GetParam() == "PlainThread") return std::thread(work).join();
#ifdef _OPENMP
    const int levels = omp_get_max_active_levels();
#pragma omp parallel num_threads(GetParam() == "RegionOfOne" ? 1 : 2)
#pragma omp master
    {
      work();
      EXPECT_EQ(omp_get_max_active_levels(), levels);
    }
#else
    GTEST_SKIP() << "this build has no OpenMP";
#endif
  }
};

TEST_P(OtherThreads, GetTheAnswerAndSpoilNothing) {
  const Model model = definite_model({100});
  const Numbers x = random_numbers(model.rows, 1, false), b = reference_product(model, x);
  const auto A = to_matrix<double, Host>(model);
  const auto check = [&] {
    const auto product = [&](const auto& M) {
      const auto y = to_scalars<double, Host>(Numbers(model.rows, not_a_number));
      nonzero::multiply(M, to_scalars<double, Host>(x), y);
      return to_numbers(y);
    };
    EXPECT_TRUE(near(product(A), b));
    EXPECT_TRUE(near(product(nonzero::to_coo(A)), b));
    for (const char* choice : {"v1:half-rows,reordered", "v1:diagonals"})
      EXPECT_TRUE(near(product(nonzero::tune(A, {.choice = choice})), b)) << choice;
    for (const char* name : {"jacobi", "chebyshev", "ilu"})
      EXPECT_TRUE(near(solve(nonzero::Cg(A, nonzero::make_preconditioner(name, A), {.rtol = 1e-12}), b).x, x, 1e-8))
          << name;
  };
  run_there(check);
  check();
}

TEST_P(OtherThreads, GetMultigrid) {
  const auto A = nonzero::gallery::laplace2d<double, Host>(60);
  const auto converges = [&](const nonzero::Amg<double, Host>& amg) {
    return solve(nonzero::Cg(A, amg), Numbers(A.rows(), 1)).result.converged();
  };
  const nonzero::Amg before(A);
  run_there([&] {
    before.update_values(A);
    EXPECT_TRUE(converges(before));
    EXPECT_TRUE(converges(nonzero::Amg(A)));
  });
}

TEST(TwoOpenMpRegions, GetTheAnswerOrAnError) {
#ifdef KOKKOS_ENABLE_OPENMP
  const auto A = nonzero::gallery::laplace2d<double, Host>(60);
  const auto x = to_scalars<double, Host>(Numbers(A.rows(), 1)), y = to_scalars<double, Host>(Numbers(A.rows(), 0));
  const auto product = [&] { nonzero::multiply(A, x, y); };
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(1)
  {
    if (KOKKOS_VERSION >= 50000) {
      EXPECT_TRUE(refuses(product, {"inside two OpenMP regions"}));
    } else {
      product();
    }
  }
  EXPECT_EQ(y(0), KOKKOS_VERSION >= 50000 ? 0 : 2);
#else
  GTEST_SKIP() << "this build has no OpenMP";
#endif
}

INSTANTIATE_TEST_SUITE_P(Calls, OtherThreads, testing::Values("RegionOfOne", "RegionOfTwo", "PlainThread"),
                         [](const auto& where) { return where.param; });

}  // namespace
}  // namespace test
