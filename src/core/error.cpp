#include <array>
#include <charconv>
#include <nonzero/core/error.hpp>

namespace nonzero::detail {

std::string to_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace nonzero::detail
