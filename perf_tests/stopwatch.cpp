// The timed loop. It has its own file because the rest of timing.hpp is compiled without optimization.
#include <chrono>

#include "timing.hpp"

namespace bench {

double seconds_per_call(const std::function<void()>& fence, int count, const std::function<void()>& work) {
  fence();
  largest_over_ranks(0);  // starts the ranks together
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) work();
  fence();
  return largest_over_ranks(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()) / count;
}

}  // namespace bench
