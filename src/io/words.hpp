// Cutting a Matrix Market line into words and numbers, under any locale.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <nonzero/io/detail/text_file.hpp>
#include <string>
#include <string_view>

namespace nonzero::detail {

// The banner's words, in the order of the enums of MatrixMarketOptions.
inline constexpr std::array<std::string_view, 2> format_words = {"coordinate", "array"};
inline constexpr std::array<std::string_view, 5> field_words = {"double", "real", "complex", "integer", "pattern"};
inline constexpr std::array<std::string_view, 4> symmetry_words = {"general", "symmetric", "skew-symmetric",
                                                                   "hermitian"};

inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

inline void skip_blanks(std::string_view& line) {
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
}

/// Whether only blanks or a comment are left.
inline bool at_end(std::string_view& line) {
  skip_blanks(line);
  return line.empty() || line.front() == '%';
}

inline std::string_view take_word(std::string_view& line) {
  skip_blanks(line);
  std::size_t size = 0;
  while (size < line.size() && !is_blank(line[size]) && (size == 0 || line[size] != '%')) ++size;
  const std::string_view word = line.substr(0, size);
  line.remove_prefix(size);
  return word;
}

/// Takes the next word if it is a plain number. Otherwise leaves it, for the caller to look at.
template <class Number>
bool take_number(std::string_view& line, Number& number) {
  skip_blanks(line);
  const char* begin = line.data();
  const char* const end = begin + line.size();
  if (line.size() > 1 && line[0] == '+' && line[1] != '-') ++begin;
  const auto [stop, error] = std::from_chars(begin, end, number);
  if (error != std::errc() || (stop != end && !is_blank(*stop) && *stop != '%')) return false;
  line.remove_prefix(stop - line.data());
  return true;
}

/// Names what an editor or a terminal does not show, and so a reader of the message would not find.
inline const char* invisible_part(std::string_view text) {
  if (text.find("\xC2\xA0") != std::string_view::npos) return " (with a no-break space)";
  if (text.find("\x1B[") != std::string_view::npos) return " (with a terminal's colour code)";
  return text.find('\0') != std::string_view::npos ? " (with a NUL byte)" : "";
}

/// A piece of the file for a message: short, and with no control characters.
inline std::string quote(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string result = "'";
  for (const char c : text.substr(0, longest)) result += c >= ' ' && c <= '~' ? c : '?';
  return result + (text.size() > longest ? "...'" : "'") + invisible_part(text);
}

/// The next line that is neither blank nor a comment.
inline bool next_data_line(LineReader& lines, std::string_view& line) {
  while (lines.next(line)) {
    if (!at_end(line)) return true;
  }
  return false;
}

}  // namespace nonzero::detail
