// Showing a run: on the terminal, as JSON and as SVG.
#pragma once

#include <string>

#include "report/results.hpp"

namespace bench {

/// On standard error: one line that is rewritten on a terminal, or a line every few seconds in a log.
void show_progress(const std::string& text);
void clear_progress();

void print_machine(const Machine& machine);
void print_problem(const Machine& machine, const ProblemResults& problem, bool explain);
void print_solves(const ProblemResults& problem, bool explain);
/// For several problems: the geometric mean of each kernel's speed over each peer's.
void print_means(const Run& run);

std::string to_json(const Run& run);
/// Whether `to_json` of this or an earlier release may have written it.
bool is_json_of_a_run(const std::string& text);

/// What every plot starts with.
inline constexpr const char* plot_opening = "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='";
std::string to_speed_svg(const Run& run);
std::string to_convergence_svg(const Run& run);

/// Its scalar, its values, and how its product differs from the usual one.
std::string describe(const ProblemResults& problem);

/// In us, ms or s.
std::string duration(double seconds);

/// With each byte that is not UTF-8 replaced.
std::string valid_utf8(const std::string& text);

}  // namespace bench
