#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <nonzero/io/detail/text_file.hpp>
#include <system_error>

namespace nonzero::detail {
namespace {

namespace fs = std::filesystem;

/// Also the longest line, so that a file that is not text cannot fill the memory.
constexpr std::size_t buffer_size = std::size_t{1} << 20;

std::string last_system_error() { return std::generic_category().message(errno); }

/// By a byte-order mark, or by a start of ASCII letters that are each padded with zeros to 2 or 4 bytes.
bool is_wide_text(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.starts_with("\0\0\xFE\xFF"sv))
    return true;
  constexpr std::size_t sample = 32;  // a binary file's first few integers can look like letters, but hardly eight
  const auto has_letters_at = [&](std::size_t place, std::size_t width) {
    for (std::size_t k = 0; k < sample; ++k) {
      const char c = start[k];
      const bool letter = (c >= ' ' && c <= '~') || (c >= '\t' && c <= '\r');
      if (k % width == place ? !letter : c != '\0') return false;
    }
    return true;
  };
  return start.size() >= sample &&
         (has_letters_at(0, 2) || has_letters_at(1, 2) || has_letters_at(0, 4) || has_letters_at(3, 4));
}

/// The file that a chain of symbolic links names, whether or not it exists yet.
fs::path follow_links(fs::path path) {
  std::error_code ignored;
  for (int links = 0; links < 40 && fs::is_symlink(path, ignored); ++links) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

}  // namespace

void CloseGz::operator()(gzFile_s* file) const { gzclose(file); }

LineReader::LineReader(const char* function, const fs::path& path)
    : function_(function), path_(path.string()), file_(gzopen(path.c_str(), "rbe")) {
  if (!file_) detail::fail(function_, path_, ": cannot open: ", last_system_error());
  buffer_.resize(buffer_size);
  gzbuffer(file_.get(), 1U << 17);
  refill();
  if (unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
  if (is_wide_text(unread_)) fail("the file is UTF-16 or UTF-32; save it as UTF-8 or ASCII");
  if (unread_.substr(0, unread_.size() - 1).find('\n') == std::string_view::npos &&
      unread_.find('\r') != std::string_view::npos) {
    ending_ = '\r';
  }
}

bool LineReader::refill() {
  const std::size_t kept = unread_.size();
  if (kept == buffer_.size()) fail_at(line_number_ + 1, "the line is longer than ", kept, " bytes");
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  const int count = gzread(file_.get(), buffer_.data() + kept, static_cast<unsigned>(buffer_.size() - kept));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) detail::fail(function_, path_, ": cannot read: ", last_system_error());
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK) fail_at(line_number_ + 1, "the gzip data is ", status == Z_BUF_ERROR ? "cut short" : "damaged");
  unread_ = {buffer_.data(), kept + count};
  return count > 0;
}

bool LineReader::next(std::string_view& line) {
  std::size_t end = unread_.find(ending_);
  while (end == std::string_view::npos && refill()) end = unread_.find(ending_);
  if (unread_.empty()) return false;
  line = unread_.substr(0, end);
  unread_.remove_prefix(end == std::string_view::npos ? unread_.size() : end + 1);
  while (line.ends_with('\r') || line.ends_with('\n')) line.remove_suffix(1);
  ++line_number_;
  return true;
}

OutputFile::OutputFile(const char* function, const fs::path& path) : function_(function), path_(path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || access(path.c_str(), W_OK) == 0) {
    static std::atomic<int> drafts = 0;
    target_ = follow_links(path);
    fs::path draft;
    do {  // a killed process of the same number may have left its draft
      draft = target_.parent_path() / join(".nonzero-", getpid(), "-", drafts++, ".part");
      descriptor_ = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor_ < 0 && errno == EEXIST);
    if (descriptor_ >= 0) draft_ = draft;
    if (descriptor_ >= 0 && exists && fchmod(descriptor_, old.st_mode & 0777) != 0) give_up();
  }
  if (descriptor_ < 0) give_up();
  // zlib closes the descriptor that it is given, and fsync needs one afterwards.
  file_.reset(gzdopen(dup(descriptor_), path.extension() == ".gz" ? "wb1" : "wT"));
  if (!file_) give_up();
  gzbuffer(file_.get(), 1U << 17);
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::discard() {
  file_.reset();
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = -1;
  if (!draft_.empty()) unlink(draft_.c_str());
  draft_.clear();
}

void OutputFile::give_up() {
  const std::string cause = last_system_error();
  discard();
  fail(function_, path_.string(), ": cannot write: ", cause);
}

void OutputFile::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_.get()) != text.size()) give_up();
}

void OutputFile::commit() {
  if (gzclose(file_.release()) != Z_OK) give_up();
  if (!draft_.empty() && (fsync(descriptor_) != 0 || rename(draft_.c_str(), target_.c_str()) != 0)) give_up();
  draft_.clear();
}

}  // namespace nonzero::detail
