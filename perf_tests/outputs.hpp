// The files that nonzero-bench writes, and which ones it may replace.
#pragma once

#include <string>
#include <vector>

#include "options.hpp"
#include "problems/description.hpp"

namespace bench {

/// The comment of a --solution file. Nothing else tells one from a user's right-hand side.
inline constexpr const char* solution_comment = "a solution from nonzero-bench";

/// Refuses an output that cannot be written, or that would replace anything but an earlier output of its kind.
void check_outputs(const Options& options, const std::vector<Problem>& problems);

/// On rank 0, whole or not at all. An empty path is no output.
void write_output(const std::string& path, const std::string& text);

}  // namespace bench
