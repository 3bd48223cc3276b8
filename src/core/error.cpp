#include <array>
#include <charconv>
#include <new>
#include <nonzero/core/error.hpp>

// The compiled guards rely on comparisons with NaN. All of src/ has this file's flags.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "Nonzero's own sources need precise floating point, which its CMake files did not get from this compiler"
#endif

namespace nonzero::detail {

Cause cause_of(const std::exception& error) noexcept {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->cause;
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return Cause::memory;
  return dynamic_cast<const Error*>(&error) != nullptr ? Cause::argument : Cause::other;
}

std::string to_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace nonzero::detail
