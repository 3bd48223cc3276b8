// The banner and the size line of a Matrix Market file.
#include <algorithm>
#include <nonzero/io/detail/matrix_market_reader.hpp>

#include "io/words.hpp"

namespace nonzero {
namespace detail {
namespace {

using Format = MatrixMarketOptions::Format;
using Field = MatrixMarketOptions::Field;
using Symmetry = MatrixMarketOptions::Symmetry;

std::string lower_case(std::string_view word) {
  std::string result(word);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

template <std::size_t N>
int take_keyword(const LineReader& lines, std::string_view& line, const char* what,
                 const std::array<std::string_view, N>& words) {
  const std::string_view word = take_word(line);
  const auto found = std::find(words.begin(), words.end(), lower_case(word));
  if (found != words.end()) return static_cast<int>(found - words.begin());
  std::string expected;
  for (const std::string_view known : words) expected += join(expected.empty() ? "" : ", ", known);
  lines.fail("the banner's ", what, " is ", word.empty() ? "missing" : quote(word), "; expected one of: ", expected);
}

/// AmgX names the arrays that it appends to the entries in a comment such as "%%AMGX rhs solution".
void note_amgx_sections(std::string_view comment, std::string& sections) {
  if (!comment.starts_with("%%")) return;
  comment.remove_prefix(2);
  const std::string mark = lower_case(take_word(comment));
  if (mark != "amgx" && mark != "nvamg") return;
  while (!at_end(comment)) {
    const std::string word = lower_case(take_word(comment));
    const char* const separator = sections.empty() ? "" : " and ";
    if (word == "diagonal") sections += join(separator, "the matrix's diagonal");
    if (word == "rhs") sections += join(separator, "a right-hand side");
    if (word == "solution") sections += join(separator, "a solution");
  }
}

std::string_view find_size_line(LineReader& lines, std::string& amgx_sections) {
  for (std::string_view line; lines.next(line);) {
    if (!at_end(line)) return line;
    note_amgx_sections(line, amgx_sections);
  }
  lines.fail("the file ends before its size line");
}

/// No text has a NUL byte before its banner.
void refuse_binary(const LineReader& lines) {
  using namespace std::string_view_literals;
  constexpr std::size_t sample = 1024;
  const std::string start = lower_case(lines.ahead().substr(0, sample));
  if (start.find('\0') >= start.find("matrixmarket")) return;
  // PETSc starts with the number of the object's class, in 32 or 64 bits: 1211216 for a Mat, 1211214 for a Vec.
  const bool petsc = start.starts_with("\0\x12\x7B"sv) || start.starts_with("\0\0\0\0\0\x12\x7B"sv);
  lines.fail("this is not a Matrix Market file, but a binary one", petsc ? " of PETSc" : "",
             "; export it in Matrix Market format");
}

/// The rest of the banner's line, after any blank and comment lines.
std::string_view find_banner(LineReader& lines, std::string& amgx_sections) {
  std::int64_t first_line = 0;
  std::string first_text;
  for (std::string_view line; lines.next(line);) {
    skip_blanks(line);
    if (line.empty()) continue;
    if (first_line == 0) {
      first_line = lines.line_number();
      first_text = quote(line);
    }
    if (line.front() != '%') break;
    note_amgx_sections(line, amgx_sections);
    const bool doubled = line.starts_with("%%");
    line.remove_prefix(doubled ? 2 : 1);
    if (!doubled && (line.empty() || is_blank(line.front()))) continue;
    if (lower_case(take_word(line)) == "matrixmarket") return line;
  }
  if (first_line == 0) lines.fail("the file is empty");
  lines.fail_at(first_line,
                "this is not a Matrix Market file: expected a banner such as '%%MatrixMarket matrix coordinate real "
                "general', found ",
                first_text);
}

std::int64_t take_size(const LineReader& lines, std::string_view& line, const char* what) {
  if (at_end(line)) lines.fail("the size line lacks the number of ", what);
  std::int64_t size = 0;
  if (!take_number(line, size)) {
    const std::string_view word = take_word(line);
    const bool digits = word.find_first_not_of("0123456789") == std::string_view::npos;
    lines.fail("the number of ", what, ", ", quote(word),
               digits ? ", is more than any index type holds" : ", is not a whole number");
  }
  if (size < 0) lines.fail("the number of ", what, " is negative (", size, ")");
  return size;
}

/// Lis ends the size line with two flags: whether a right-hand side follows the entries, and whether a solution does.
int take_lis_flags(std::string_view& line) {
  std::string_view rest = line;
  int vectors = 0;
  for (int k = 0; k < 2; ++k) {
    const std::string_view flag = take_word(rest);
    if (flag != "0" && flag != "1") return 0;
    if (flag == "1") ++vectors;
  }
  line = rest;
  return vectors;
}

std::int64_t array_entries(const LineReader& lines, const MatrixMarketHeader& header) {
  if (header.cols > 0 && header.rows > INT64_MAX / 2 / header.cols) {
    lines.fail("an array of ", header.rows, " x ", header.cols, " is more than any index type holds");
  }
  const std::int64_t all = header.rows * header.cols;
  if (header.symmetry == Symmetry::general) return all;
  return (header.symmetry == Symmetry::skew_symmetric ? all - header.rows : all + header.rows) / 2;
}

}  // namespace

FileHead read_head(LineReader& lines) {
  FileHead head;
  auto& [header, is_vector, amgx_sections, lis_vectors] = head;
  refuse_binary(lines);
  std::string_view line = find_banner(lines, amgx_sections);
  is_vector = take_keyword(lines, line, "object", std::array<std::string_view, 2>{"matrix", "vector"}) == 1;
  header.format = static_cast<Format>(take_keyword(lines, line, "format", format_words));
  header.field = static_cast<Field>(take_keyword(lines, line, "field", field_words));
  if (header.field == Field::of_scalar) header.field = Field::real;
  if (!is_vector || !at_end(line)) {
    header.symmetry = static_cast<Symmetry>(take_keyword(lines, line, "symmetry", symmetry_words));
  }
  if (!at_end(line)) lines.fail("unexpected ", quote(line), " at the end of the banner");
  if (header.field == Field::pattern && header.format == Format::array) lines.fail("an array cannot be a pattern");

  line = find_size_line(lines, amgx_sections);
  header.rows = take_size(lines, line, "rows");
  header.cols = is_vector ? 1 : take_size(lines, line, "columns");
  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    lines.fail("a ", symmetry_words[static_cast<int>(header.symmetry)], " matrix must be square, but this is ",
               header.rows, " x ", header.cols);
  }
  if (header.format == Format::array) {
    header.entries = array_entries(lines, header);
  } else if (is_vector) {
    header.entries = at_end(line) ? header.rows : take_size(lines, line, "entries");  // Lis gives only the length
  } else {
    header.entries = take_size(lines, line, "entries");
    lis_vectors = take_lis_flags(line);
  }
  if (!at_end(line)) lines.fail("unexpected ", quote(line), " at the end of the size line");
  return head;
}

}  // namespace detail

MatrixMarketHeader read_matrix_market_header(const std::filesystem::path& path) {
  return detail::read_within_memory("read_matrix_market", path, [&] {
    detail::LineReader lines("read_matrix_market", path);
    return detail::read_head(lines).header;
  });
}

}  // namespace nonzero
