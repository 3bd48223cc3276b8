#include <array>
#include <functional>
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

void require_same(const Ranks* ranks, std::string_view function, std::string_view what, double value) {
  std::array most = {value, -value};
  if (ranks != nullptr) ranks->largest(most.data(), most.size());
  if (most[0] != -most[1])
    throw SharedError(Cause::argument, join("nonzero::", function, ": ", what, " is not the same on all ranks"));
}

void require_same(const Ranks* ranks, std::string_view function, std::string_view what, std::string_view name) {
  require_same(ranks, function, what, static_cast<std::uint32_t>(std::hash<std::string_view>()(name)));
}

}  // namespace nonzero::detail
