// The Matrix Market format as a stream of entries, the same for every scalar, index type and space.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nonzero/io/text_file.hpp>
#include <string>
#include <vector>

namespace nonzero {

/// The three words of a Matrix Market banner, and a comment. A matrix that does not have the field or the
/// symmetry asked for is refused.
struct MatrixMarketOptions {
  enum class Format { coordinate, array };
  enum class Field { of_scalar, real, complex, integer, pattern };
  enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

  Format format = Format::coordinate;
  Field field = Field::of_scalar;
  Symmetry symmetry = Symmetry::general;
  std::string comment = {};
};

/// What a file's banner and size line say.
struct MatrixMarketHeader {
  MatrixMarketOptions::Format format{};
  MatrixMarketOptions::Field field{};
  MatrixMarketOptions::Symmetry symmetry{};
  std::int64_t rows = 0, cols = 0;
  std::int64_t entries = 0;  ///< as listed, before mirroring and before repeats are summed
};

MatrixMarketHeader read_matrix_market_header(const std::filesystem::path& path);

namespace detail {

/// With 0-based indices. A float is held exactly.
struct FileEntry {
  std::int64_t row, column;
  double real, imaginary;
};

/// The entry that a symmetry implies across the diagonal.
inline FileEntry mirrored(const FileEntry& entry, MatrixMarketOptions::Symmetry symmetry) {
  using Symmetry = MatrixMarketOptions::Symmetry;
  return {entry.column, entry.row, symmetry == Symmetry::skew_symmetric ? -entry.real : entry.real,
          symmetry == Symmetry::symmetric ? entry.imaginary : -entry.imaginary};
}

struct ScalarKind {
  bool complex, single;
};

/// Reads and checks the banner and the size line. The entries of a file that `is_vector` have one index.
MatrixMarketHeader read_header(LineReader& lines, bool& is_vector);

class MatrixMarketReader {
 public:
  MatrixMarketReader(const std::filesystem::path& path, ScalarKind scalar);

  const MatrixMarketHeader& header() const { return header_; }

  /// Throws an Error that points at the size line.
  template <class... Parts>
  [[noreturn]] void refuse_size(const Parts&... cause) const {
    lines_.fail_at(size_line_, cause...);
  }
  /// Refuses the file unless that many bytes fit in the host's memory, and in the device's.
  void require_memory(double host_bytes, double device_bytes) const;

  /// The next listed entry. False after the last, once the rest of the file has been checked.
  bool next(FileEntry& entry);

  /// A file with a symmetry may use both triangles, but must not list a pair twice, which would double it.
  /// If this is true after the last entry, pass every entry to `check_unpaired`.
  bool uses_both_triangles() const { return !strays_.empty(); }
  void check_unpaired(std::int64_t row, std::int64_t column) const;

 private:
  struct Stray {
    std::int64_t row, column, line;
    auto operator<=>(const Stray&) const = default;  // NOLINT(modernize-use-nullptr): misread by clang-tidy 14
  };

  std::int64_t read_index(std::string_view& line, const char* name, std::int64_t size) const;
  double read_value(std::string_view& line) const;
  void check_symmetry(const FileEntry& entry);
  void advance_in_array();

  LineReader lines_;
  ScalarKind scalar_;
  MatrixMarketHeader header_;
  bool one_index_ = false;
  std::int64_t size_line_ = 0, entries_read_ = 0, array_row_ = 0, array_column_ = 0;
  int first_triangle_ = 0;     // 1 lower, -1 upper
  std::vector<Stray> strays_;  // entries of the other triangle
};

class MatrixMarketWriter {
 public:
  MatrixMarketWriter(const std::filesystem::path& path, std::int64_t rows, std::int64_t cols, std::int64_t entries,
                     ScalarKind scalar, MatrixMarketOptions options);

  void add(const FileEntry& entry);
  void commit();

 private:
  bool streams() const;
  void merge_held();
  const FileEntry* find_held(std::int64_t row, std::int64_t column) const;
  void check_symmetry() const;
  void write_header(std::int64_t entries);
  void write_entry(const FileEntry& entry);

  std::int64_t rows_, cols_;
  ScalarKind scalar_;
  MatrixMarketOptions options_;
  OutputFile file_;
  std::vector<FileEntry> held_;  // for forms that need the whole matrix first
};

}  // namespace detail
}  // namespace nonzero
