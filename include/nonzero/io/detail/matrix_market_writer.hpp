// Writes a stream of entries as a Matrix Market file.
#pragma once

#include <nonzero/io/detail/file_entry.hpp>
#include <nonzero/io/detail/text_file.hpp>
#include <vector>

namespace nonzero::detail {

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

}  // namespace nonzero::detail
