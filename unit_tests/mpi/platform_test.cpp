// What MPI and METIS do not promise: many communicators, and an application's state left alone.
#include <atomic>
#include <csignal>
#include <deque>
#include <set>
#include <thread>

#include "mpi/ranks.hpp"

namespace test {
namespace {

using nonzero::detail::Communicator;

/// Each rank owns one entry, and has that of the next as its ghost.
nonzero::Halo ring_halo() { return {MPI_COMM_WORLD, 1, std::vector{(my_rank() + 1) % rank_count()}, std::vector{0}}; }

bool threads_may_call_mpi() {
  int level = 0;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

TEST(ManyObjects, ShareFewCommunicators) {
  std::deque<Communicator> objects;
  std::set<MPI_Comm> communicators;
  std::set<std::pair<MPI_Comm, int>> addresses;
  for (int k = 0; k < 2500; ++k) {
    const Communicator& made = objects.emplace_back("test", k % 2 == 0 ? MPI_COMM_WORLD : objects.back().comm());
    communicators.insert(made.comm());
    addresses.emplace(made.comm(), made.tag_of_halos());
  }
  EXPECT_LE(communicators.size(), threads_may_call_mpi() ? 260 : 2);
  EXPECT_EQ(communicators.count(MPI_COMM_WORLD), 0);
  EXPECT_EQ(addresses.size(), objects.size());
}

TEST(ManyObjects, KeepTheirMessagesApartInWhateverOrderTheyBeginAndEnd) {
  std::vector<nonzero::Halo> lingering = {ring_halo()};
  if (is_last_rank()) lingering.clear();
  const std::array halos = {ring_halo(), ring_halo()};
  const std::array vectors = {to_view<int>({10, 0}), to_view<int>({20, 0})};
  for (const int k : {my_rank() % 2, 1 - my_rank() % 2}) halos[k].begin_update_ghosts(vectors[k]);
  for (const int k : {0, 1}) {
    halos[k].end_update_ghosts(vectors[k]);
    EXPECT_EQ(to_list(vectors[k])[1], 10 * (k + 1));
  }
}

TEST(ManyObjects, OutliveTheCommunicatorThatTheyWereMadeOn) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, my_rank() % 2, 0, &half);
  const Communicator of_all("test", MPI_COMM_WORLD), of_half("test", half);
  MPI_Comm_free(&half);
  EXPECT_EQ(Communicator("test", of_half.comm()).starts(1).back(), (rank_count() + 1 - my_rank() % 2) / 2);
}

TEST(ManyObjects, KeepTheSumsOfThreadsApart) {
  if (!threads_may_call_mpi()) GTEST_SKIP() << "it needs MPI_THREAD_MULTIPLE";
  std::deque<Communicator> objects;
  for (int k = 0; k < 300; ++k) objects.emplace_back("test", MPI_COMM_WORLD);
  const int rank = my_rank(), size = rank_count();
  const auto work = [&](int k) {
    for (int round = 0; round < 10; ++round) {
      double sum = k + rank;
      objects[k].sum(&sum, 1);
      EXPECT_EQ(sum, k * size + size * (size - 1) / 2);
      EXPECT_EQ(objects[k].starts(k)[rank], k * rank);
      EXPECT_EQ(objects[k].exchange({{(rank + 1) % size, {k}}}).at(0).words.at(0), k);
    }
    const auto fail_on_last = [&] {
      if (rank == size - 1) nonzero::detail::fail("test", "object ", k);
    };
    EXPECT_TRUE(refuses([&] { together(&objects[k], fail_on_last); }, {"object " + std::to_string(k)}));
  };
  std::vector<std::jthread> threads;
  for (const int k : {0, 298, 299}) threads.emplace_back(work, k);
}

/// With a handler of SIGTERM as an application sets it.
class Metis : public testing::Test {
 protected:
  void SetUp() override {
#ifndef TEST_HAS_METIS
    GTEST_SKIP() << "this build has no METIS";
#endif
    struct sigaction action {};
    action.sa_sigaction = on_termination;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGTERM, &action, &before_);
    terminations = 0;
  }
  void TearDown() override {
    if (!IsSkipped()) sigaction(SIGTERM, &before_, nullptr);
  }

  static void on_termination(int /*signal*/, siginfo_t* /*sender*/, void* /*context*/) { ++terminations; }

  static bool has_own_handler() {
    struct sigaction now {};
    sigaction(SIGTERM, nullptr, &now);
    return (now.sa_flags & SA_SIGINFO) != 0 && now.sa_sigaction == on_termination;
  }

  static std::vector<int> cut_a_path() {
    constexpr int nodes = 200;
    nonzero::detail::HostPattern A{nodes, nodes, {0}};
    for (int i = 0; i < nodes; ++i) {
      A.columns.push_back((i + 1) % nodes);
      A.offsets.push_back(i + 1);
    }
    const auto parts = partition_nodes(A, 4, {.block_size = 1});
    EXPECT_TRUE(parts.by_metis);
    return parts.rank_of_node;
  }

  static inline std::atomic<int> terminations = 0;

 private:
  struct sigaction before_ {};
};

// NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,concurrency-mt-unsafe)
TEST_F(Metis, LeavesTheRandomNumbersAndTheHandlersAsTheyWere) {
  std::srand(7);
  const std::array expected = {std::rand(), std::rand()};
  std::srand(7);
  const int first = std::rand();
  cut_a_path();
  EXPECT_EQ((std::array{first, std::rand()}), expected);
  EXPECT_TRUE(has_own_handler());
  EXPECT_EQ(terminations, 0);
}
// NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,concurrency-mt-unsafe)

bool terminate_at_next_seed = false;

TEST_F(Metis, PassesOnASigtermThatComesWhileItRuns) {
  const std::vector<int> undisturbed = cut_a_path();
  terminate_at_next_seed = true;
  EXPECT_EQ(cut_a_path(), undisturbed);
  if (std::exchange(terminate_at_next_seed, false)) GTEST_SKIP() << "this METIS does not call srand";
  EXPECT_EQ(terminations, 1);
  EXPECT_TRUE(has_own_handler());
  std::raise(SIGTERM);
  EXPECT_EQ(terminations, 2);
}

}  // namespace
}  // namespace test

// METIS calls it once it has set its handlers. In the C library of Linux, it is srandom by another name.
extern "C" void srand(unsigned seed) noexcept {
  srandom(seed);
  if (std::exchange(test::terminate_at_next_seed, false)) std::raise(SIGTERM);
}
