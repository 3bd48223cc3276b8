// A bar for each kernel on each problem.
#include <algorithm>
#include <iomanip>
#include <sstream>

#include "report/report.hpp"
#include "report/svg.hpp"

namespace bench {
namespace {

const char* colour(const Result& result) {
  if (!result.verdict.ok) return "#c62828";
  if (is_peer(result.kernel)) return "#9e9e9e";
  return result.kernel == "tuned" ? "#0d47a1" : "#64a0e0";
}

}  // namespace

std::string to_speed_svg(const Run& run) {
  constexpr int left = 130, longest_bar = 460, line = 19;
  double fastest = 1e-9;
  for (const ProblemResults& problem : run.problems) {
    for (const Result& result : problem.results) fastest = std::max(fastest, problem.gflops(result));
  }

  std::ostringstream body;

  int y = 26;
  const auto text = [&](double x, const char* attributes) -> std::ostream& { return text_at(body, x, y, attributes); };
  text(12, " font-size='15' font-weight='bold'") << "y = A x on " << escaped(run.machine.device) << "</text>\n";
  y += line;
  text(12, "") << "GFLOP/s, and speed relative to the fastest peer (grey). Longer is faster.</text>\n";
  for (const ProblemResults& problem : run.problems) {
    y += line * 3 / 2;
    text(12, " font-weight='bold'") << title_of(problem) << "</text>\n";
    for (const Result& result : problem.results) {
      y += line;
      const double length = longest_bar * problem.gflops(result) / fastest, speedup = problem.speedup(result);
      text(left - 8, " text-anchor='end'") << result.kernel << "</text>\n";
      body << "<rect x='" << left << "' y='" << y - 12 << "' width='" << length << "' height='15' fill='"
           << colour(result) << "'/>\n";
      text(left + length + 6, "") << problem.gflops(result);
      if (speedup > 0) body << " (" << std::setprecision(2) << speedup << "x)";
      body << (result.verdict.ok ? "" : " failed") << "</text>\n";
    }
  }
  return document(body.str(), y + line);
}

}  // namespace bench
