// Reads a Matrix Market file as a stream of checked entries.
#pragma once

#include <nonzero/io/detail/file_entry.hpp>
#include <nonzero/io/detail/text_file.hpp>
#include <vector>

namespace nonzero::detail {

/// All that a file says before its entries.
struct FileHead {
  MatrixMarketHeader header;
  bool is_vector = false;     ///< its entries then have one index
  std::string amgx_sections;  ///< what a line %%AMGX says follows the entries, in words; empty if nothing
  int lis_vectors = 0;        ///< how many vectors the size line says follow the entries
};

/// Reads and checks the lines up to the size line.
FileHead read_head(LineReader& lines);

class MatrixMarketReader {
 public:
  MatrixMarketReader(const std::filesystem::path& path, ScalarKind scalar);

  const MatrixMarketHeader& header() const { return header_; }

  /// Throws an Error that points at the size line.
  template <class... Parts>
  [[noreturn]] void refuse_size(const Parts&... cause) const {
    lines_.fail_at(size_line_, cause...);
  }
  /// Refuses the size line unless that many bytes fit in the host's memory, and in the device's.
  void require_memory(double host_bytes, double device_bytes) const;

  /// For needs that only the entries reveal. A control group would kill the process rather than refuse it memory.
  void require_more_memory(double host_bytes) const;
  /// The caller's own arrays, which `require_more_memory` adds to each need.
  void set_bytes_held(double host_bytes) { bytes_held_ = host_bytes; }

  /// The next listed entry. False after the last, once the rest of the file has been checked.
  bool next(FileEntry& entry);

  /// A file with a symmetry may use both triangles, but must not list a pair twice, which would double it.
  /// `listed` has the `row` and the `column` of every entry so far.
  template <class Entries>
  void refuse_pairs(const Entries& listed) {
    if (strays_.empty()) return;
    merge_strays();
    for (const auto& entry : listed) refuse_pair(std::int64_t(entry.row), std::int64_t(entry.column));
    if (entries_read_ == header_.entries) strays_ = std::vector<Stray>();
  }

 private:
  struct Stray {
    std::int64_t row, column, line;
    auto operator<=>(const Stray&) const = default;  // NOLINT(modernize-use-nullptr): misread by clang-tidy 14
  };

  std::int64_t read_index(std::string_view& line, const char* name, std::int64_t size) const;
  double read_value(std::string_view& line) const;
  void check_symmetry(const FileEntry& entry);
  void add_stray(const FileEntry& entry);
  void merge_strays();
  void refuse_pair(std::int64_t row, std::int64_t column) const;
  bool pass_lis_vectors(std::string_view& line);
  [[noreturn]] void refuse_surplus(std::string_view line) const;
  void advance_in_array();

  LineReader lines_;
  ScalarKind scalar_;
  MatrixMarketHeader header_;
  bool one_index_ = false;
  std::string amgx_sections_;
  int lis_vectors_ = 0;
  double bytes_held_ = 0;
  std::int64_t size_line_ = 0, entries_read_ = 0, array_row_ = 0, array_column_ = 0;
  int first_triangle_ = 0;     // 1 lower, -1 upper
  std::vector<Stray> strays_;  // entries of the other triangle
};

}  // namespace nonzero::detail
