// What the benchmark runs on.
#pragma once

#include "report/results.hpp"

namespace bench {

/// Starts Kokkos with its part of the command line, and ends it.
class KokkosScope {
 public:
  KokkosScope(char* program, std::vector<std::string> arguments);
  ~KokkosScope();
  KokkosScope(const KokkosScope&) = delete;
  KokkosScope& operator=(const KokkosScope&) = delete;
};

/// Measures the read bandwidth of the default execution space, on an array of `bytes`, or with 0 on one that no cache
/// holds.
Machine describe_machine(double bytes);

}  // namespace bench
