#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <memory>
#include <nonzero/core/detail/gpu_runtime.hpp>
#include <nonzero/core/detail/memory.hpp>
#include <string>

namespace nonzero::detail {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

double limit_in_file(const std::string& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  double limit = 0;
  return file >> limit ? limit : unlimited;
}

/// The least of `file` in the folder of `group` under `mount`, and in those above it.
double limit_along(const std::string& mount, std::string group, const char* file) {
  double limit = unlimited;
  group += '/';
  for (auto slash = group.rfind('/'); slash != std::string::npos; slash = group.rfind('/')) {
    group.resize(slash);
    limit = std::min(limit, limit_in_file(mount + group + file));
  }
  return limit;
}

double host_capacity() {
  double capacity = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    capacity = std::min(capacity, static_cast<double>(limit.rlim_cur));
  }
  return std::min(capacity, control_group_limit());
}

}  // namespace

// Each line of /proc/self/cgroup is NUMBER:CONTROLLERS:GROUP. Version 2 has no controllers there.
double control_group_limit(const std::string& root) {
  double limit = unlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, group;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (controllers.empty()) limit = std::min(limit, limit_along(root + "/sys/fs/cgroup", group, "/memory.max"));
    if (("," + controllers + ",").find(",memory,") != std::string::npos)
      limit = std::min(limit, limit_along(root + "/sys/fs/cgroup/memory", group, "/memory.limit_in_bytes"));
  }
  return limit;
}

double memory_capacity(bool host) { return host ? host_capacity() : free_gpu_memory(); }

void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t(2) << 20;
  if (bytes < 2 * huge_page) return;
  std::align(huge_page, huge_page, data, bytes);
  madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // a refusal only costs time
#endif
}

}  // namespace nonzero::detail
