#include <nonzero/core/detail/ranks.hpp>
#include <utility>

namespace nonzero::detail {
namespace {

thread_local RanksListener* innermost = nullptr;

}  // namespace

RanksListener::RanksListener() : outer_(std::exchange(innermost, this)) {}

RanksListener::~RanksListener() { innermost = outer_; }

void RanksListener::announce(const std::shared_ptr<const Ranks>& ranks) {
  for (RanksListener* listener = innermost; listener != nullptr; listener = listener->outer_) {
    if (ranks->size() > (listener->heard_ ? listener->heard_->size() : 1)) listener->heard_ = ranks;
  }
}

}  // namespace nonzero::detail
