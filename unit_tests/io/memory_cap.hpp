// A limit on the process's address space, as `ulimit -v` sets one, for as long as the object lives.
#pragma once

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>

namespace test {

class MemoryCap {
 public:
  /// A sanitizer's allocator ends the program instead of throwing.
  static bool is_possible() {
#ifdef __SANITIZE_ADDRESS__
    return false;
#else
    return bytes_in_use() > 0;
#endif
  }
  static constexpr const char* impossible = "it needs Linux, and no address sanitizer";

  /// Leaves `spare` bytes. A further gigabyte is in use, so that the limit itself looks ample.
  explicit MemoryCap(std::size_t spare) : ballast_(mmap(nullptr, gigabyte, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0)) {
    getrlimit(RLIMIT_AS, &old_);
    const rlimit limit = {bytes_in_use() + spare, old_.rlim_max};
    if (ballast_ == MAP_FAILED || setrlimit(RLIMIT_AS, &limit) != 0) throw std::runtime_error("cannot cap the memory");
  }
  ~MemoryCap() {
    setrlimit(RLIMIT_AS, &old_);
    munmap(ballast_, gigabyte);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;

 private:
  static constexpr std::size_t gigabyte = std::size_t(1) << 30;

  static std::size_t bytes_in_use() {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  }

  void* ballast_;
  rlimit old_{};
};

}  // namespace test
