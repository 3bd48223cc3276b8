// Counting what Kokkos allocates in the default execution space's memory.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <map>
#include <string_view>

namespace bench {

/// Counts while it lives, and only one may. Kokkos then waits for the device more often, so time nothing meanwhile.
class MemoryCount {
  using Space = Kokkos::Tools::SpaceHandle;

 public:
  MemoryCount() {
    current = this;
    Kokkos::Tools::Experimental::set_allocate_data_callback(allocated);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(freed);
  }
  ~MemoryCount() { Kokkos::Tools::Experimental::set_callbacks(before_); }
  MemoryCount(const MemoryCount&) = delete;
  MemoryCount& operator=(const MemoryCount&) = delete;

  double held_bytes = 0, peak_bytes = 0;

 private:
  static void allocated(Space space, const char* /*label*/, const void* data, std::uint64_t size) {
    if (std::string_view(space.name) != Kokkos::DefaultExecutionSpace::memory_space::name()) return;
    current->held_bytes += current->sizes_[data] = static_cast<double>(size);
    current->peak_bytes = std::max(current->peak_bytes, current->held_bytes);
  }
  static void freed(Space /*space*/, const char* /*label*/, const void* data, std::uint64_t /*size*/) {
    if (const auto counted = current->sizes_.extract(data)) current->held_bytes -= counted.mapped();
  }

  static inline MemoryCount* current = nullptr;
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
  std::map<const void*, double> sizes_;
};

}  // namespace bench
