#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <Kokkos_Macros.hpp>
#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <memory>
#include <nonzero/core/detail/memory.hpp>
#include <string>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace nonzero::detail {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

double limit_in_file(const std::string& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  double limit = 0;
  return file >> limit ? limit : unlimited;
}

/// Containers and batch systems limit memory through the process's control group or one above it.
double control_group_limit() {
  double limit = limit_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    std::string group = line.substr(3) + "/";
    for (auto slash = group.rfind('/'); slash != std::string::npos; slash = group.rfind('/')) {
      group.resize(slash);
      limit = std::min(limit, limit_in_file("/sys/fs/cgroup" + group + "/memory.max"));
    }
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

/// One column of a Footprint.
struct Comb {
  std::int64_t start, width, teeth, step;

  std::int64_t end() const { return start + (teeth - 1) * step + width; }

  bool touches(std::int64_t from, std::int64_t to) const {
    if (to <= start || from >= end()) return false;
    const std::int64_t last_begun = step == 0 ? 0 : std::min((to - 1 - start) / step, teeth - 1);
    return start + last_begun * step + width > from;
  }
};

Comb column_of(const Footprint& vector, std::size_t k) {
  return {static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(vector.data) + k * vector.column_step),
          static_cast<std::int64_t>(vector.element_size), static_cast<std::int64_t>(vector.rows),
          static_cast<std::int64_t>(vector.row_step)};
}

bool overlap(Comb a, Comb b) {
  if (a.start < b.start) std::swap(a, b);
  // With equal steps, the teeth of the later comb all lie against the other's as its first does.
  const std::int64_t teeth = a.step == b.step ? 1 : a.teeth;
  for (std::int64_t i = 0, at = a.start; i < teeth && at < b.end(); ++i, at += a.step) {
    if (b.touches(at, at + a.width)) return true;
  }
  return false;
}

}  // namespace

double memory_capacity(bool host) {
  if (host) return host_capacity();
#ifdef KOKKOS_ENABLE_CUDA
  if (std::size_t free = 0, total = 0; cudaMemGetInfo(&free, &total) == cudaSuccess) return static_cast<double>(free);
#endif
  return unlimited;
}

void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t(2) << 20;
  if (bytes < 2 * huge_page) return;
  std::align(huge_page, huge_page, data, bytes);
  madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // a refusal only costs time
#endif
}

bool pointer_is_reachable([[maybe_unused]] const void* pointer, [[maybe_unused]] bool host) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess) {
    return host ? attributes.type != cudaMemoryTypeDevice : attributes.devicePointer != nullptr;
  }
  cudaGetLastError();  // the runtime cannot tell, which is no error of the caller's
#endif
  return true;
}

bool overlap(const Footprint& a, const Footprint& b) {
  if (a.rows * a.columns == 0 || b.rows * b.columns == 0) return false;
  if (column_of(a, a.columns - 1).end() <= column_of(b, 0).start) return false;
  if (column_of(b, b.columns - 1).end() <= column_of(a, 0).start) return false;
  for (std::size_t j = 0; j < a.columns; ++j) {
    for (std::size_t k = 0; k < b.columns; ++k) {
      if (overlap(column_of(a, j), column_of(b, k))) return true;
    }
  }
  return false;
}

}  // namespace nonzero::detail
