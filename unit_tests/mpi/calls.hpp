// What this rank has asked of MPI, as its profiling interface tells.
#pragma once

#include <cstdint>
#include <functional>

namespace test {

struct MpiCalls {
  int reductions = 0, sends = 0, receives = 0, polls = 0;
  std::int64_t received_bytes = 0;
};

/// The calls that `work` makes. With `slow`, no poll finds its messages complete.
MpiCalls calls_of(const std::function<void()>& work, bool slow = false);

}  // namespace test
