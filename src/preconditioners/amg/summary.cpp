#include "preconditioners/amg/summary.hpp"

#include <cmath>
#include <nonzero/core/error.hpp>
#include <numeric>

namespace nonzero::detail {
namespace {

double rounded(double value) { return std::round(100 * value) / 100; }

std::string times(const char* what, const AmgSummary::Seconds& seconds) {
  std::string text = join(what, " ", rounded(1e3 * std::accumulate(seconds.begin(), seconds.end(), 0.0)), " ms");
  const char* separator = ": ";
  for (std::size_t phase = 0; phase < seconds.size(); ++phase) {
    if (seconds[phase] == 0) continue;
    text += join(separator, AmgSummary::phase_names[phase], " ", rounded(1e3 * seconds[phase]));
    separator = ", ";
  }
  return text + "\n";
}

std::string choices(const AmgSummary& s) {
  std::string text =
      join("the matrix is ", s.hermitian ? "symmetric" : "not symmetric, so the restriction comes from its transpose",
           "; the smoother is ", s.steps, " steps of ", s.chebyshev ? "Chebyshev\n" : "l1-Jacobi\n");
  if (s.scaled) text += "its rows and columns are scaled to a diagonal of size 1\n";
  if (s.relaxed) text += "the near null space did not fit, and is relaxed on each level\n";
  if (s.reordered) text += "the levels are in the tuned matrix's numbering\n";
  return text;
}

std::string advice(const AmgSummary& s, double complexity) {
  std::string text;
  if (s.indefinite) {
    text +=
        "note: the matrix seems indefinite, which multigrid is not made for; use Gmres or Minres, and for constraints "
        "SaddlePoint\n";
  }
  if (!s.levels.back().direct && s.last_row_sum > 0.9) {
    text +=
        "note: the last level has too few strong couplings to coarsen, but is not dominated by its diagonal; lower "
        "strength_threshold, or try Ilu\n";
  }
  if (s.misfit_share > 0.1) {
    text += join(
        "note: the near null space does not fit ", std::round(100 * s.misfit_share),
        "% of the nodes, as for beams, shells or edge elements; give near_null_space and block_size, or try Ilu\n");
  }
  if (s.lacks_modes)
    text += "note: a node has several dofs, and no near_null_space is given; elasticity needs rigid_body_modes\n";
  if (complexity > 3) text += "note: the coarse levels are large, so a cycle is slow; lower strength_threshold\n";
  return text;
}

}  // namespace

std::string AmgSummary::text() const {
  std::string text = "smoothed aggregation, with values in single precision\n" + choices(*this);
  double entries = 0;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    const Level& level = levels[l];
    text += join("  level ", l, ": ", level.rows, " rows, ", level.entries, " entries");
    if (level.block > 1) text += join(" in blocks of ", level.block);
    if (ranks > 1) text += join(", on ", level.ranks, level.ranks == 1 ? " rank" : " ranks");
    if (l + 1 == levels.size())
      text += level.direct ? ", solved directly" : "; coarsening stalled, so this level is only smoothed";
    text += "\n";
    entries += static_cast<double>(level.entries);
  }
  const double complexity = entries / std::fmax(static_cast<double>(levels[0].entries), 1);
  text += join("operator complexity ", rounded(complexity), "\n");
  if (ranks > 1)
    text += join("in a cycle, a rank receives at most ", std::llround(messages), " messages and ", std::llround(bytes),
                 " bytes\n");
  text += times("set-up", set_up);
  if (update) text += times("last update", *update);
  return text + advice(*this, complexity);
}

}  // namespace nonzero::detail
