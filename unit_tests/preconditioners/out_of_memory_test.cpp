// Set-ups on the host, with less and less memory missing.
#include <cstdlib>

#include "io/memory_cap.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

/// A cap that also takes what the heap has free from earlier work.
class SpareMemory {
 public:
  explicit SpareMemory(std::size_t bytes) {
    taken_.reserve(1 << 18);
    cap_.emplace(bytes);
    for (void* block = nullptr; taken_.size() < taken_.capacity() && (block = std::malloc(block_bytes)) != nullptr;)
      taken_.push_back(block);
    for (; bytes >= block_bytes && !taken_.empty(); bytes -= block_bytes) {
      std::free(taken_.back());
      taken_.pop_back();
    }
  }
  ~SpareMemory() {
    for (void* block : taken_) std::free(block);
  }
  SpareMemory(const SpareMemory&) = delete;
  SpareMemory& operator=(const SpareMemory&) = delete;

 private:
  static constexpr std::size_t block_bytes = 1 << 16;

  std::vector<void*> taken_;
  std::optional<MemoryCap> cap_;
};

/// What `work` sets up in the end must multiply x as it does with no cap.
void expect_errors_until_it_fits(const std::function<nonzero::Operator<double, Host>()>& work, const Numbers& x) {
  const auto product = [&](const nonzero::Operator<double, Host>& M) {
    const auto y = to_scalars<double, Host>(x);
    nonzero::multiply(M, to_scalars<double, Host>(x), y);
    return to_numbers(y);
  };
  const Numbers expected = product(work());
  int refusals = 0;
  for (std::size_t spare = 1 << 18;; spare += spare / 8, ++refusals) {
    nonzero::Operator<double, Host> made;
    try {
      const SpareMemory memory(spare);
      made = work();
    } catch (const nonzero::Error& error) {
      ASSERT_TRUE(contains(error.what(), {"out of memory"}));
      continue;
    }
    EXPECT_EQ(product(made), expected);
    break;
  }
  EXPECT_GT(refusals, 3);
}

TEST(OutOfMemory, IsAnErrorInEachSetUp) {
  if (!MemoryCap::is_possible()) GTEST_SKIP() << MemoryCap::impossible;
  const auto A = nonzero::gallery::poisson3d<double, Host>(30);
  const Numbers x = random_numbers(A.rows(), 1, false);
  expect_errors_until_it_fits([&] { return nonzero::Amg(A); }, x);
  expect_errors_until_it_fits([&] { return nonzero::Ilu(A); }, x);
  expect_errors_until_it_fits([&] { return nonzero::Chebyshev(A); }, x);
  expect_errors_until_it_fits([&] { return nonzero::matrix_product(A, A); }, x);
  expect_errors_until_it_fits([&] { return nonzero::tune(A, {.choice = "v1:slices,reordered"}); }, x);
}

}  // namespace
}  // namespace test
