// nonzero-bench check: every kernel, layout and solver against its reference, and a short benchmark.
#pragma once

#include "options.hpp"

namespace bench {

/// Writes `options.json` anew before each step, so that the file also names a step that crashes.
ExitStatus check_machine(const Options& options, char* program);

}  // namespace bench
