#include <nonzero/core/detail/progress.hpp>
#include <utility>

namespace nonzero::detail {
namespace {

thread_local MessagesUnderWay* under_way = nullptr;

}  // namespace

MessagesUnderWay::MessagesUnderWay(std::function<bool()> poll)
    : poll_(std::move(poll)), outer_(std::exchange(under_way, this)) {}

MessagesUnderWay::~MessagesUnderWay() { under_way = outer_; }

void keep_messages_moving() {
  if (under_way != nullptr && under_way->poll_()) under_way = nullptr;
}

}  // namespace nonzero::detail
