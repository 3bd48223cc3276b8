// What Kokkos Tools see while an Events object lives.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <string>
#include <vector>

namespace test {

class Events {
 public:
  Events() {
    namespace tools = Kokkos::Tools::Experimental;
    current = this;
    tools::set_push_region_callback([](const char* name) { current->names.emplace_back(name); });
    tools::set_pop_region_callback([] {});
    tools::set_begin_parallel_for_callback(
        [](const char* name, std::uint32_t, std::uint64_t*) { current->names.emplace_back(name); });
    tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t size) {
      if (size > 0) ++current->allocations;  // Kokkos asks for 0 bytes of scratch at each launch of teams
      current->bytes += static_cast<std::int64_t>(size);
      current->peak_bytes = std::max(current->peak_bytes, current->bytes);
    });
    tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t size) {
      current->bytes -= static_cast<std::int64_t>(size);
    });
    tools::set_begin_deep_copy_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, Kokkos::Tools::SpaceHandle, const char*, const void*,
           std::uint64_t size) { current->copied_bytes += static_cast<std::int64_t>(size); });
    // Kokkos 3.4 reports no fence, so the library marks its own. Its reductions and scans all end on the host.
    tools::set_profile_event_callback(
        [](const char* name) { current->waits += std::string(name) == "Nonzero::wait" ? 1 : 0; });
    const auto count_wait = [](const char*, std::uint32_t, std::uint64_t*) { ++current->waits; };
    tools::set_begin_parallel_reduce_callback(count_wait);
    tools::set_begin_parallel_scan_callback(count_wait);
    // Kokkos fences around each kernel for a tool's sake, under names that mention Tools.
    tools::set_begin_fence_callback([](const char* name, std::uint32_t, std::uint64_t*) {
      if (std::string(name).find("Tool") == std::string::npos) ++current->fences;
    });
  }
  ~Events() { Kokkos::Tools::Experimental::set_callbacks({}); }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;

  /// How often a region or a parallel_for of that name began.
  auto count(const std::string& name) const { return std::count(names.begin(), names.end(), name); }

  std::vector<std::string> names;
  int allocations = 0, waits = 0;
  int fences = 0;  // as Kokkos reports them, its own too
  std::int64_t bytes = 0, peak_bytes = 0, copied_bytes = 0;

 private:
  static inline Events* current = nullptr;
};

}  // namespace test
