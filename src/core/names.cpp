#include "core/names.hpp"

#include <algorithm>
#include <nonzero/core/error.hpp>

namespace nonzero::detail {
namespace {

/// In lower case whatever the locale, and without hyphens and underscores.
std::string plain_letters(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (c != '-' && c != '_') letters += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return letters;
}

/// The letters to add, drop, replace, or swap with their neighbour, to make one word of the other.
std::size_t typing_errors(const std::string& a, const std::string& b) {
  std::vector errors(a.size() + 1, std::vector<std::size_t>(b.size() + 1));  // between the first i and the first j
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& least = errors[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      least = std::min({errors[i - 1][j] + 1, errors[i][j - 1] + 1, errors[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        least = std::min(least, errors[i - 2][j - 2] + 1);
    }
  }
  return errors.back().back();
}

/// Empty if half of the letters are wrong for every name. A part of a name, such as "max_it", is one error.
std::string_view nearest_name(std::string_view name, const std::vector<std::string_view>& names) {
  constexpr std::size_t shortest_part = 3;
  const std::string typed = plain_letters(name);
  std::string_view nearest;
  std::size_t fewest = (typed.size() + 1) / 2;
  for (const std::string_view candidate : names) {
    const std::string letters = plain_letters(candidate);
    const bool is_part = typed.size() >= shortest_part && letters.find(typed) != std::string::npos;
    const std::size_t errors = is_part ? 1 : typing_errors(typed, letters);
    if (errors >= fewest) continue;
    fewest = errors;
    nearest = candidate;
  }
  return nearest;
}

}  // namespace

bool is_same_name(std::string_view a, std::string_view b) { return plain_letters(a) == plain_letters(b); }

std::size_t place_of_name(std::string_view function, std::string_view what, std::string_view name,
                          const std::vector<std::string_view>& names) {
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (is_same_name(name, names[place])) return place;
  }
  const std::string unknown = join("there is no ", what, " '", name, "'");
  if (names.empty()) fail(function, unknown, ", nor any other");
  const std::string_view nearest = nearest_name(name, names);
  if (nearest.empty()) fail(function, unknown, "; choose from ", one_of(names));
  fail(function, unknown, "; did you mean '", nearest, "'? Choose from ", one_of(names));
}

std::string one_of(const std::vector<std::string_view>& names) {
  std::string list;
  for (std::size_t k = 0; k < names.size(); ++k)
    list += join(k == 0 ? "" : k + 1 < names.size() ? ", " : " or ", names[k]);
  return list;
}

void skip_any_of(std::string_view characters, std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view take_until(std::string_view ends, std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

NameAndOptions::NameAndOptions(std::string_view text) : options(text) {
  skip_any_of(option_separators, options);
  name = take_until(option_separators, options);
}

}  // namespace nonzero::detail
