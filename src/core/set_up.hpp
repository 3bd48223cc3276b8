// How a set-up fails.
#pragma once

#include <new>
#include <nonzero/core/detail/ranks.hpp>

namespace nonzero::detail {

/// As `together`. It also makes an Error of a standard container's lack of memory, in the name of `function`.
template <class Work>
void set_up_together(const char* function, const Ranks* ranks, const Work& work) {
  together(ranks, [&] {
    try {
      work();
    } catch (const std::bad_alloc&) {
      throw Failure(Cause::memory, join("nonzero::", function, ": out of memory on the host"));
    }
  });
}

}  // namespace nonzero::detail
