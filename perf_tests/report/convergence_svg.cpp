// For each problem, a panel with each kernel's residual against the iteration.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "report/report.hpp"
#include "report/svg.hpp"

namespace bench {
namespace {

constexpr int left = 70, plot_width = 460, plot_height = 220, panel_height = 300;

void draw_panel(std::ostream& svg, const ProblemResults& problem, int top) {
  constexpr std::array colours = {"#0d47a1", "#e65100", "#2e7d32", "#6a1b9a", "#c62828", "#00838f", "#5d4037"};
  double low = -1, high = 0, last = 1;
  for (const Result& r : problem.results) {
    last = std::max(last, static_cast<double>(r.outcome.history.size()) - 1);
    for (const double residual : r.outcome.history) {
      if (!(residual > 0) || !std::isfinite(residual)) continue;
      low = std::min(low, std::floor(std::log10(residual)));
      high = std::max(high, std::ceil(std::log10(residual)));
    }
  }
  const auto x_of = [&](double iteration) { return left + plot_width * iteration / last; };
  const auto y_of = [&](double power) { return top + plot_height * (high - std::max(power, low)) / (high - low); };

  text_at(svg, 12, top - 14, " font-weight='bold'") << title_of(problem) << "</text>\n";
  for (int power = static_cast<int>(high); power >= low; power -= static_cast<int>(std::ceil((high - low) / 8))) {
    svg << "<path d='M" << left << ' ' << y_of(power) << "h" << plot_width << "' stroke='#ddd'/>\n";
    text_at(svg, left - 8, y_of(power) + 4, " text-anchor='end'") << "1e" << power << "</text>\n";
  }
  for (int iteration = 0; iteration <= last; iteration += static_cast<int>(std::ceil(last / 5)))
    text_at(svg, x_of(iteration), top + plot_height + 18, " text-anchor='middle'") << iteration << "</text>\n";

  for (std::size_t k = 0; k < problem.results.size(); ++k) {
    const Result& r = problem.results[k];
    const std::vector<double>& history = r.outcome.history;
    const std::string stroke = std::string(" fill='none' stroke-width='1.5' stroke='") + colours[k % colours.size()] +
                               (is_peer(r.kernel) ? "' stroke-dasharray='5 4'" : "'");
    svg << "<polyline" << stroke << " points='";
    for (std::size_t i = 0; i < history.size() && std::isfinite(history[i]); ++i)
      svg << x_of(static_cast<double>(i)) << ',' << y_of(std::log10(history[i])) << ' ';
    const int y = top + 10 + 18 * static_cast<int>(k);
    svg << "'/>\n<path d='M" << left + plot_width + 16 << ' ' << y - 4 << "h22'" << stroke << "/>\n";
    text_at(svg, left + plot_width + 44, y, "") << r.kernel << ", " << duration(r.seconds) << "</text>\n";
  }
}

}  // namespace

std::string to_convergence_svg(const Run& run) {
  std::ostringstream body;
  text_at(body, 12, 26, " font-size='15' font-weight='bold'")
      << escaped(run.solver + " with the preconditioner " + run.preconditioner + " on " + run.machine.device)
      << "</text>\n";
  text_at(body, 12, 45, "") << "The relative residual after each iteration. Peers are dashed.</text>\n";
  int top = 90;
  for (const ProblemResults& problem : run.problems) {
    draw_panel(body, problem, top);
    top += panel_height;
  }
  return document(body.str(), top - 40);
}

}  // namespace bench
