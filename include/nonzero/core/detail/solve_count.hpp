// How many solves this process has begun. By that, a Dirichlet knows that a right-hand side has had its use.
#pragma once

#include <atomic>
#include <cstdint>

namespace nonzero::detail {

extern std::atomic<std::int64_t> solves_begun;

}  // namespace nonzero::detail
