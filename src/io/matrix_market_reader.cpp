// The entries of a Matrix Market file.
#include <algorithm>
#include <cmath>
#include <nonzero/core/detail/memory.hpp>
#include <nonzero/io/detail/matrix_market_reader.hpp>

#include "core/reals.hpp"
#include "io/words.hpp"

namespace nonzero::detail {
namespace {

using Format = MatrixMarketOptions::Format;
using Field = MatrixMarketOptions::Field;
using Symmetry = MatrixMarketOptions::Symmetry;

/// A float is parsed as one: through double it could be rounded twice.
template <class Real>
double take_real(const LineReader& lines, std::string_view& line) {
  Real value = 0;
  if (take_number(line, value)) return value;

  const std::string_view word = take_word(line);
  if (const auto real = parse_real<Real>(word)) {
    if (real->too_large) lines.fail(quote(word), " is too large for ", sizeof(Real) == 4 ? "float" : "double");
    return real->value;
  }
  if (word.find(',') != std::string_view::npos) {
    lines.fail(quote(word), " has a decimal comma or a comma as a separator; write numbers as 1234.5");
  }
  lines.fail(quote(word), " is not a number");
}

/// In GB, rounded apart so that a need never reads as equal to the capacity that it exceeds.
std::string shortage(double bytes, bool host) {
  return join(std::ceil(bytes / 1e8) / 10, " GB of ", host ? "host" : "device", " memory, but there are ",
              std::floor(memory_capacity(host) / 1e8) / 10, " GB");
}

/// Nothing if the line holds anything else.
std::optional<int> count_numbers(std::string_view line) {
  int count = 0;
  for (; !at_end(line); ++count) {
    if (!parse_real<double>(take_word(line))) return std::nullopt;
  }
  return count;
}

}  // namespace

MatrixMarketReader::MatrixMarketReader(const std::filesystem::path& path, ScalarKind scalar)
    : lines_("read_matrix_market", path), scalar_(scalar) {
  const FileHead head = read_head(lines_);
  header_ = head.header;
  one_index_ = head.is_vector;
  amgx_sections_ = head.amgx_sections;
  lis_vectors_ = head.lis_vectors;
  size_line_ = lines_.line_number();
  if (header_.field == Field::complex && !scalar_.complex) {
    refuse_size("the file is complex, but is being read as real; read it as Kokkos::complex<double>");
  }
  if (header_.symmetry == Symmetry::skew_symmetric) array_row_ = 1;
}

void MatrixMarketReader::require_memory(double host_bytes, double device_bytes) const {
  for (const bool host : {true, false}) {
    const double bytes = host ? host_bytes : device_bytes;
    if (bytes == 0 || bytes <= memory_capacity(host)) continue;
    refuse_size(header_.rows, " x ", header_.cols, " with ", header_.entries, " entries needs ", shortage(bytes, host));
  }
}

void MatrixMarketReader::require_more_memory(double host_bytes) const {
  if (host_bytes < 1e6) return;  // finding the capacity reads several files, which many small needs would repeat
  const double bytes = bytes_held_ + host_bytes;
  if (bytes > memory_capacity(true)) throw Failure(Cause::memory, "reading its entries needs " + shortage(bytes, true));
}

std::int64_t MatrixMarketReader::read_index(std::string_view& line, const char* name, std::int64_t size) const {
  std::int64_t index = 0;
  if (!take_number(line, index)) {
    if (at_end(line)) lines_.fail("the line ends before the entry's ", name);
    // Programs that keep the indices in a floating-point array write 3.0 or 3e+00.
    const std::string_view word = take_word(line);
    std::string_view rest = word;
    double real = 0;
    if (!take_number(rest, real) || real != std::floor(real)) {
      lines_.fail("the ", name, " ", quote(word), " is not a whole number",
                  word.find_first_of(",;") == std::string_view::npos
                      ? ""
                      : "; separate the fields with blanks, not commas or semicolons");
    }
    if (std::abs(real) >= 0x1p53) lines_.fail("the ", name, " ", quote(word), " is outside the range 1 to ", size);
    index = static_cast<std::int64_t>(real);
  }
  if (index == 0) lines_.fail("the ", name, " is 0: the file looks 0-based, but Matrix Market counts from 1");
  if (index < 0 || index > size) lines_.fail("the ", name, " ", index, " is outside the range 1 to ", size);
  return index - 1;
}

double MatrixMarketReader::read_value(std::string_view& line) const {
  if (at_end(line)) {
    lines_.fail(header_.field == Field::complex ? "the line ends before the entry's real and imaginary value"
                                                : "the line ends before the entry's value");
  }
  const double value = scalar_.single ? take_real<float>(lines_, line) : take_real<double>(lines_, line);
  if (header_.field == Field::integer && value != std::floor(value)) {
    lines_.fail("the value ", value, " is not a whole number, but the banner says integer");
  }
  return value;
}

void MatrixMarketReader::check_symmetry(const FileEntry& entry) {
  if (entry.row != entry.column) {
    const int triangle = entry.row > entry.column ? 1 : -1;
    if (first_triangle_ == 0) first_triangle_ = triangle;
    if (triangle != first_triangle_) add_stray(entry);
  } else if (header_.symmetry == Symmetry::skew_symmetric && (entry.real != 0 || entry.imaginary != 0)) {
    lines_.fail("the diagonal of a skew-symmetric matrix must be zero");
  } else if (header_.symmetry == Symmetry::hermitian && entry.imaginary != 0) {
    lines_.fail("the diagonal of a hermitian matrix must be real");
  }
}

/// Repeats are dropped before the list grows, so it is never more than four times as long as its distinct places.
void MatrixMarketReader::add_stray(const FileEntry& entry) {
  if (const std::size_t room = strays_.capacity(); strays_.size() == room) {
    merge_strays();
    if (2 * strays_.size() >= room) {
      const auto still_to_come = static_cast<std::size_t>(header_.entries - entries_read_);
      const std::size_t wanted = std::min(std::max<std::size_t>(2 * room, 64), strays_.size() + still_to_come);
      require_more_memory(static_cast<double>(room + wanted) * sizeof(Stray));
      strays_.reserve(wanted);
    }
  }
  strays_.push_back({entry.row, entry.column, lines_.line_number()});
}

/// Sorts them, and keeps the first line of each place.
void MatrixMarketReader::merge_strays() {
  const auto same_place = [](const Stray& a, const Stray& b) { return a.row == b.row && a.column == b.column; };
  if (!std::is_sorted(strays_.begin(), strays_.end())) std::sort(strays_.begin(), strays_.end());
  strays_.erase(std::unique(strays_.begin(), strays_.end(), same_place), strays_.end());
}

void MatrixMarketReader::refuse_pair(std::int64_t row, std::int64_t column) const {
  const auto found = std::lower_bound(strays_.begin(), strays_.end(), Stray{column, row, 0});
  if (found == strays_.end() || found->row != column || found->column != row) return;
  lines_.fail_at(found->line, "both (", column + 1, ", ", row + 1, ") and (", row + 1, ", ", column + 1,
                 ") are listed, but the banner says ", symmetry_words[static_cast<int>(header_.symmetry)],
                 "; list one triangle, or say general");
}

/// Checks the vectors that start with `line`, so that no surplus entry passes for one. Returns whether a line is left.
bool MatrixMarketReader::pass_lis_vectors(std::string_view& line) {
  const int numbers = header_.field == Field::complex ? 3 : 2;
  bool more = true;
  for (int vector = 0; vector < lis_vectors_; ++vector) {
    for (std::int64_t row = 0; row < header_.rows; ++row) {
      if (!more) lines_.fail("the file ends within the vectors that its size line declares, as Lis writes it");
      if (count_numbers(line) != numbers) {
        lines_.fail("expected a row and a value of the vector that the size line declares after its ", header_.entries,
                    " entries, as Lis writes it, but found ", quote(line));
      }
      more = next_data_line(lines_, line);
    }
  }
  return more;
}

/// Names what `line`, the first after the declared entries, seems to start.
void MatrixMarketReader::refuse_surplus(std::string_view line) const {
  const std::string declared = join("the ", header_.entries, " entries that the size line declares");
  if (!amgx_sections_.empty()) {
    const bool has_diagonal = amgx_sections_.find("diagonal") != std::string::npos;
    const bool several = amgx_sections_.find(" and ") != std::string::npos;
    lines_.fail(amgx_sections_, several ? " seem" : " seems", " to be appended to ", declared, ", as AmgX writes; ",
                has_diagonal ? "list the diagonal among the entries, and " : "",
                "move each appended vector to a file of its own");
  }
  const std::optional<int> numbers = count_numbers(line);
  if (!numbers) lines_.fail("unexpected ", quote(line), " after ", declared);
  const int indices = header_.format == Format::array ? 0 : (one_index_ ? 1 : 2);
  const int values = header_.field == Field::pattern ? 0 : (header_.field == Field::complex ? 2 : 1);
  if (*numbers != indices + values) {
    lines_.fail("a right-hand side seems to be appended to ", declared, ", for ", quote(line),
                " is no entry; move it to a file of its own");
  }
  lines_.fail("there are more entries than the ", header_.entries, " that the size line declares");
}

/// An array runs down its columns: all of each, or the part that its symmetry leaves.
void MatrixMarketReader::advance_in_array() {
  if (++array_row_ < header_.rows) return;
  ++array_column_;
  if (header_.symmetry == Symmetry::general) {
    array_row_ = 0;
  } else {
    array_row_ = array_column_ + (header_.symmetry == Symmetry::skew_symmetric ? 1 : 0);
  }
}

bool MatrixMarketReader::next(FileEntry& entry) {
  std::string_view line;
  const bool more = next_data_line(lines_, line);
  if (entries_read_ == header_.entries) {
    if (more && pass_lis_vectors(line)) refuse_surplus(line);
    return false;
  }
  if (!more) lines_.fail("the file ends after ", entries_read_, " of its ", header_.entries, " entries");

  if (header_.format == Format::array) {
    entry.row = array_row_;
    entry.column = array_column_;
    advance_in_array();
  } else {
    entry.row = read_index(line, "row", header_.rows);
    entry.column = one_index_ ? 0 : read_index(line, "column", header_.cols);
  }
  entry.real = header_.field == Field::pattern ? 1 : read_value(line);
  entry.imaginary = header_.field == Field::complex ? read_value(line) : 0;
  if (!at_end(line)) {
    lines_.fail("unexpected ", quote(line), " after the entry; the banner says ",
                field_words[static_cast<int>(header_.field)]);
  }
  if (header_.symmetry != Symmetry::general) check_symmetry(entry);
  ++entries_read_;
  return true;
}

}  // namespace nonzero::detail
