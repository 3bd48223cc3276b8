// The host's threads, for the work that is not timed. Files that use them need not compile Kokkos.
#pragma once

#include <functional>

namespace bench {

inline constexpr int piece_length = 1024;

/// Calls `work(begin, end)` for each piece of [0, count). `work` must not throw.
void in_parallel(int count, const std::function<void(int begin, int end)>& work);

}  // namespace bench
