// Reads a Matrix Market file as a stream of checked entries.
#pragma once

#include <nonzero/io/detail/file_entry.hpp>
#include <nonzero/io/detail/text_file.hpp>
#include <vector>

namespace nonzero::detail {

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

}  // namespace nonzero::detail
