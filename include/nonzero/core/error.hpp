// The one exception that Nonzero throws. It needs only C++17, as interop/tpetra.hpp does.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace nonzero {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// What the C interface tells apart.
enum class Cause { argument, handle, not_initialized, memory, other };

/// A plain Error stands for a bad argument.
class Failure : public Error {
 public:
  Failure(Cause its_cause, const std::string& message) : Error(message), cause(its_cause) {}

  Cause cause;
};

Cause cause_of(const std::exception& error) noexcept;

/// The shortest text that reads back as `value`, whatever the locale.
std::string to_text(double value);

/// Strings and numbers, joined.
template <class... Parts>
std::string join(const Parts&... parts) {
  std::string text;
  const auto append = [&text](const auto& part) {
    using Part = std::decay_t<decltype(part)>;
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else if constexpr (std::is_floating_point_v<Part>) {
      text += to_text(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

/// Throws "nonzero::function: parts".
template <class... Parts>
[[noreturn]] void fail(std::string_view function, const Parts&... parts) {
  throw Error(join("nonzero::", function, ": ", parts...));
}

}  // namespace detail
}  // namespace nonzero
