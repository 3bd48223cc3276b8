// How much memory there is, and how to ask for it.
#pragma once

#include <cstddef>
#include <string>

namespace nonzero::detail {

/// The most that this process could allocate on the host, or on the device, in bytes.
double memory_capacity(bool host);

/// The least limit of this process's control groups, of version 1 or 2, and of those above them. Containers and batch
/// systems set them. `root` stands before /proc and /sys.
double control_group_limit(const std::string& root = "");

/// For a large array on the host, before its first use. Page faults otherwise take a fifth of a multigrid set-up.
void ask_for_huge_pages(void* data, std::size_t bytes);

}  // namespace nonzero::detail
