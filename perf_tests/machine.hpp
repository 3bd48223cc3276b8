// What the benchmark runs on.
#pragma once

#include "report/results.hpp"

namespace bench {

/// Measures the read bandwidth of the default execution space.
Machine describe_machine();

}  // namespace bench
