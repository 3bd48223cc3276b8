// Real numbers as C and Fortran write them, with an exponent of any size.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nonzero::detail {

/// Fortran writes 1.0D+00 or 1.0Q+00, and drops the letter from an exponent of three digits or more: 1.0-100.
inline std::string with_c_exponent(std::string_view word) {
  std::string text(word);
  const std::size_t at = text.find_first_not_of("0123456789.", 1);
  if (at == std::string::npos) return text;
  if (std::string_view("dDqQ").find(text[at]) != std::string_view::npos) text[at] = 'e';
  if ((text[at] == '+' || text[at] == '-') && text.size() >= at + 4 && text.find('.') < at) text.insert(at, 1, 'e');
  return text;
}

/// For a well-formed number that is far from 1 and not 0, though its digits or its exponent may fit no type.
inline bool is_below_one(std::string_view number) {
  const std::size_t mark = number.find_first_of("eE");
  const std::string_view digits = number.substr(0, mark);
  const auto point = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));
  const auto leading = static_cast<std::int64_t>(digits.find_first_of("123456789"));
  std::int64_t exponent = 0;
  if (mark != std::string_view::npos) {
    const std::string_view rest = number.substr(mark + (number[mark + 1] == '+' ? 2 : 1));
    if (std::from_chars(rest.data(), rest.data() + rest.size(), exponent).ec != std::errc())
      return rest.starts_with('-');
  }
  return exponent < leading - point;
}

template <class Real>
struct ParsedReal {
  Real value = 0;
  bool too_large = false;
};

/// Nothing if the word is no number. One that is too small for `Real` becomes a zero of its sign.
template <class Real>
std::optional<ParsedReal<Real>> parse_real(std::string_view word) {
  const std::string text = with_c_exponent(word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word);
  const char *const begin = text.data(), *const end = begin + text.size();
  Real value = 0;
  const auto [stop, error] = std::from_chars(begin, end, value);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  if (error == std::errc()) return ParsedReal<Real>{value};
  if (!is_below_one(text)) return ParsedReal<Real>{.too_large = true};
  // Some standard libraries call a subnormal number out of range too.
  long double wide = text.starts_with('-') ? -0.0L : 0.0L;
  std::from_chars(begin, end, wide);
  return ParsedReal<Real>{static_cast<Real>(wide)};
}

}  // namespace nonzero::detail
