// Keeping messages moving during a CPU's product. MPI moves a large message only inside its own calls, and may be
// called only by the thread that began the product, which is also one of those that run it.
#pragma once

#include <cstdint>
#include <functional>

namespace nonzero::detail {

/// While it lives, `keep_messages_moving` on this thread calls `poll`, until that returns true.
class MessagesUnderWay {
 public:
  explicit MessagesUnderWay(std::function<bool()> poll);
  ~MessagesUnderWay();
  MessagesUnderWay(const MessagesUnderWay&) = delete;
  MessagesUnderWay& operator=(const MessagesUnderWay&) = delete;

 private:
  friend void keep_messages_moving();

  std::function<bool()> poll_;
  MessagesUnderWay* outer_;
};

void keep_messages_moving();

/// A stretch of this many rows takes some tens of microseconds, and a poll less than one.
inline constexpr std::int64_t rows_between_polls = 4096;

/// Calls `work(first, last)` for stretches of [begin, end), and keeps messages moving between them.
template <class Work>
void in_stretches(std::int64_t begin, std::int64_t end, std::int64_t stretch, const Work& work) {
  for (; begin < end; begin += stretch) {
    work(begin, end - begin < stretch ? end : begin + stretch);
    keep_messages_moving();
  }
}

}  // namespace nonzero::detail
