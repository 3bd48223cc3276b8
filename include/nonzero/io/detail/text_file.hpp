// Text files, plain or gzip: read line by line, and written whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <new>
#include <nonzero/core/error.hpp>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace nonzero::detail {

struct CloseGz {
  void operator()(gzFile_s* file) const;
};

/// Returns `read()`. If memory runs out in it, throws an Error that names the file.
template <class Read>
auto read_within_memory(const char* function, const std::filesystem::path& path, const Read& read) {
  const auto failure = [&](std::string_view cause) {
    return Failure(Cause::memory, join("nonzero::", function, ": ", path.string(), ": ", cause));
  };
  try {
    return read();
  } catch (const std::bad_alloc&) {
    throw failure("out of memory while reading the file");
  } catch (const Failure& error) {
    if (error.cause != Cause::memory) throw;
    std::string_view cause = error.what();
    if (constexpr std::string_view library = "nonzero: "; cause.starts_with(library))
      cause.remove_prefix(library.size());
    throw failure(cause);
  }
}

/// Takes any line ending, and skips a UTF-8 byte-order mark. `function` is named in errors.
class LineReader {
 public:
  LineReader(const char* function, const std::filesystem::path& path);

  /// The next line without its ending, valid until the next call. False at the end of the file.
  bool next(std::string_view& line);

  /// Some of the bytes that `next` has not given out yet: at first, the start of the file.
  std::string_view ahead() const { return unread_; }

  std::int64_t line_number() const { return line_number_; }

  /// Throws an Error that names the file, `line` and the cause.
  template <class... Parts>
  [[noreturn]] void fail_at(std::int64_t line, const Parts&... cause) const {
    detail::fail(function_, path_, ":", line > 0 ? line : 1, ": ", cause...);
  }
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    fail_at(line_number_, cause...);
  }

 private:
  bool refill();

  const char* function_;
  std::string path_;
  std::unique_ptr<gzFile_s, CloseGz> file_;
  std::vector<char> buffer_;
  std::string_view unread_;
  char ending_ = '\n';
  std::int64_t line_number_ = 0;
};

/// Writes beside the target and renames on `commit`, so that a failure leaves an old file whole. A name
/// that ends in .gz is compressed. A device or a pipe is written to directly.
class OutputFile {
 public:
  OutputFile(const char* function, const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void give_up();
  void discard();

  const char* function_;
  std::filesystem::path path_, target_, draft_;
  int descriptor_ = -1;
  std::unique_ptr<gzFile_s, CloseGz> file_;
};

}  // namespace nonzero::detail
