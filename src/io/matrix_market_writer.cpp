#include <algorithm>
#include <cmath>
#include <nonzero/io/detail/matrix_market_writer.hpp>
#include <tuple>

#include "io/words.hpp"

namespace nonzero::detail {
namespace {

using Format = MatrixMarketOptions::Format;
using Field = MatrixMarketOptions::Field;
using Symmetry = MatrixMarketOptions::Symmetry;

constexpr const char* function = "write_matrix_market";

bool by_column(const FileEntry& a, const FileEntry& b) { return std::tie(a.column, a.row) < std::tie(b.column, b.row); }

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

std::string place(const FileEntry& entry) { return join("(", entry.row, ", ", entry.column, ")"); }

MatrixMarketOptions checked(MatrixMarketOptions options, std::int64_t rows, std::int64_t cols, ScalarKind scalar) {
  if (options.field == Field::of_scalar) options.field = scalar.complex ? Field::complex : Field::real;
  if (options.field == Field::pattern && options.format == Format::array)
    fail(function, "an array cannot be a pattern");
  if (options.symmetry == Symmetry::hermitian && options.field != Field::complex)
    options.symmetry = Symmetry::symmetric;
  if (options.field == Field::pattern && options.symmetry == Symmetry::skew_symmetric) {
    fail(function, "a pattern cannot be skew-symmetric");
  }
  if (options.symmetry != Symmetry::general && rows != cols) {
    fail(function, "a symmetry needs a square matrix, but this is ", rows, " x ", cols);
  }
  return options;
}

}  // namespace

MatrixMarketWriter::MatrixMarketWriter(const std::filesystem::path& path, std::int64_t rows, std::int64_t cols,
                                       std::int64_t entries, ScalarKind scalar, MatrixMarketOptions options)
    : rows_(rows),
      cols_(cols),
      scalar_(scalar),
      options_(checked(std::move(options), rows, cols, scalar)),
      file_(function, path) {
  if (streams()) {
    write_header(entries);
  } else {
    held_.reserve(entries);
  }
}

bool MatrixMarketWriter::streams() const {
  return options_.format == Format::coordinate && options_.symmetry == Symmetry::general;
}

void MatrixMarketWriter::add(const FileEntry& entry) {
  if (options_.field != Field::complex && options_.field != Field::pattern && entry.imaginary != 0) {
    fail(function, "the entry ", place(entry), " has the imaginary part ", entry.imaginary,
         ", but the field is not complex");
  }
  if (options_.field == Field::integer && (entry.real != std::floor(entry.real) || std::isinf(entry.real))) {
    fail(function, "the entry ", place(entry), " is ", entry.real, ", but the field is integer");
  }
  if (streams()) {
    write_entry(entry);
  } else {
    held_.push_back(entry);
  }
}

void MatrixMarketWriter::merge_held() {
  const auto add_rounded = [&](double& sum, double term) {
    sum = scalar_.single ? static_cast<float>(sum + term) : sum + term;
  };
  std::stable_sort(held_.begin(), held_.end(), by_column);
  std::size_t kept = 0;
  for (const FileEntry& entry : held_) {
    if (kept > 0 && !by_column(held_[kept - 1], entry)) {
      add_rounded(held_[kept - 1].real, entry.real);
      add_rounded(held_[kept - 1].imaginary, entry.imaginary);
    } else {
      held_[kept++] = entry;
    }
  }
  held_.resize(kept);
}

const FileEntry* MatrixMarketWriter::find_held(std::int64_t row, std::int64_t column) const {
  const auto found = std::lower_bound(held_.begin(), held_.end(), FileEntry{row, column, 0, 0}, by_column);
  return found != held_.end() && found->row == row && found->column == column ? &*found : nullptr;
}

void MatrixMarketWriter::check_symmetry() const {
  for (const FileEntry& entry : held_) {
    const FileEntry expected = mirrored(entry, options_.symmetry);
    const FileEntry* const found = find_held(expected.row, expected.column);
    if (found != nullptr && (options_.field == Field::pattern ||
                             (same(found->real, expected.real) && same(found->imaginary, expected.imaginary)))) {
      continue;
    }
    fail(function, "the matrix is not ", symmetry_words[static_cast<int>(options_.symmetry)], ": the entry ",
         place(entry), found != nullptr ? " does not match " : " has no entry at ", place(expected));
  }
}

void MatrixMarketWriter::commit() {
  if (!streams()) {
    merge_held();
    if (options_.symmetry != Symmetry::general) check_symmetry();
    const auto first_row = [&](std::int64_t column) -> std::int64_t {
      if (options_.symmetry == Symmetry::general) return 0;
      return options_.symmetry == Symmetry::skew_symmetric ? column + 1 : column;
    };
    std::erase_if(held_, [&](const FileEntry& entry) { return entry.row < first_row(entry.column); });
    write_header(std::ssize(held_));
    auto next = held_.begin();
    for (std::int64_t j = 0; j < cols_ && options_.format == Format::array; ++j) {
      for (std::int64_t i = first_row(j); i < rows_; ++i) {
        write_entry(next != held_.end() && next->row == i && next->column == j ? *next++ : FileEntry{i, j, 0, 0});
      }
    }
    for (; next != held_.end(); ++next) write_entry(*next);
  }
  file_.commit();
}

void MatrixMarketWriter::write_header(std::int64_t entries) {
  std::string text = join("%%MatrixMarket matrix ", format_words[static_cast<int>(options_.format)], " ",
                          field_words[static_cast<int>(options_.field)], " ",
                          symmetry_words[static_cast<int>(options_.symmetry)], "\n");
  if (!options_.comment.empty()) {
    text += "% ";
    for (const char c : options_.comment) text += c == '\n' || c == '\r' ? std::string("\n% ") : std::string(1, c);
    text += '\n';
  }
  file_.write(join(text, rows_, " ", cols_, options_.format == Format::array ? "" : join(" ", entries), "\n"));
}

void MatrixMarketWriter::write_entry(const FileEntry& entry) {
  std::array<char, 400> line;  // the largest double has 309 digits as an integer
  char* end = line.data();
  const auto put = [&](auto... number) {
    end = std::to_chars(end, &line.back(), number...).ptr;
    *end++ = ' ';
  };
  const auto put_real = [&](double value) { scalar_.single ? put(static_cast<float>(value)) : put(value); };
  if (options_.format == Format::coordinate) {
    put(entry.row + 1);
    put(entry.column + 1);
  }
  if (options_.field == Field::integer) put(entry.real, std::chars_format::fixed);
  if (options_.field == Field::real || options_.field == Field::complex) put_real(entry.real);
  if (options_.field == Field::complex) put_real(entry.imaginary);
  end[-1] = '\n';
  file_.write({line.data(), end});
}

}  // namespace nonzero::detail
