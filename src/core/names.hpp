// Names as people type them: of methods, preconditioners, options and their values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nonzero::detail {

/// Case, hyphens and underscores do not matter.
bool is_same_name(std::string_view a, std::string_view b);

/// The place of `name` among `names`. Refuses any other in the name of `function`, and suggests the nearest. `what` is
/// a noun, such as "method".
std::size_t place_of_name(std::string_view function, std::string_view what, std::string_view name,
                          const std::vector<std::string_view>& names);

/// "a, b or c".
std::string one_of(const std::vector<std::string_view>& names);

/// Each takes from the front of `text`.
void skip_any_of(std::string_view characters, std::string_view& text);
std::string_view take_until(std::string_view ends, std::string_view& text);

/// The two parts of "amg degree=3".
struct NameAndOptions {
  explicit NameAndOptions(std::string_view text);

  std::string_view name, options;
};

/// What may stand between a name and its options, and between those.
inline constexpr std::string_view option_separators = " \t\r\n,";

}  // namespace nonzero::detail
