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
           "; the smoother is ", s.steps, s.steps == 1 ? " step of " : " steps of ",
           s.thinness != Thinness::none ? "a factored approximate inverse\n"
           : s.chebyshev                ? "Chebyshev\n"
                                        : "l1-Jacobi\n");
  if (s.thinness != Thinness::none) {
    text += join(
        s.thinness == Thinness::walls ? "the solid has thin walls" : "the nodes have rotations, as in shells and beams",
        ", so the prolongations have the least energy\n");
  }
  if (s.padded_rows) {
    text += join("the nodes were no consecutive blocks of one size, so level 0 has their rows together, and ",
                 *s.padded_rows, " more as padding\n");
  }
  if (s.gaps) {
    text += join("of the penalty's ", s.gaps->given, " gaps, ", s.gaps->with_slave, " have a dof of their own, and ",
                 s.gaps->stiff, " of those are stiff, and take its place on level 0\n");
  }
  if (s.scaled) text += "its rows and columns are scaled to a diagonal of size 1\n";
  if (s.relaxed) text += "the near null space did not fit, and is relaxed on each level\n";
  if (s.interpolation == AmgSummary::Interpolated::as_given) text += "level 1 comes from the given prolongation\n";
  if (s.interpolation == AmgSummary::Interpolated::from_corners)
    text += "the elements are quadratic, so level 1 has their corners\n";
  if (s.restrained)
    text += "some couplings reach far, as those of hubs do, so the prolongation does not spread along them\n";
  if (s.renumbered)
    text += "the nodes were numbered far from their neighbours, so the levels have a numbering of their own\n";
  if (s.tuned_numbering) text += "the levels are in the tuned matrix's numbering\n";
  return text;
}

/// The shares of nodes that do not fit, and the operator complexity, from which they are worth a note.
constexpr double notable_share = 0.1, notable_complexity = 3;

/// A last level whose rows sum to more beside their diagonal is not solved by smoothing.
constexpr double most_for_smoothing = 0.9;

/// On what the matrix is. The first that applies would explain the signs of the others.
std::string note_on_problem(const AmgSummary& s) {
  const int block = s.levels[0].block;
  if (s.mixed_diagonal && s.hermitian && block == 1)
    return "the diagonal has both signs, as with constraints or pressures; use SaddlePoint";
  if (s.indefinite && s.hermitian) return "the matrix seems indefinite, and so is this cycle; use it with Gmres";
  if (s.has_rotations && s.thinness == Thinness::none && s.misfit_share <= notable_share)
    return "the nodes have rotations, as in shells and beams, which can take thousands of iterations. The method for "
           "those needs a real symmetric matrix with a positive diagonal, the default smoother, and no prolongation";
  if (s.gaps && 2 * s.gaps->with_slave < s.gaps->given)
    return "most gaps share all their dofs with others, as in contact by two passes, so a stiff penalty costs "
           "iterations";
  if (const double share = std::fmax(s.misfit_share, s.pushed_share); share > notable_share && s.hermitian)
    return join(
        "the near null space does not fit ", std::round(100 * share),
        "% of the nodes. For solids, beams and shells, give their rigid-body modes as near_null_space. Edge and face "
        "elements have no such vectors, and can take thousands of iterations; use AuxiliarySpace for them");
  if (!s.levels.back().direct && !s.mixed_diagonal && s.last_row_sum > most_for_smoothing)
    return "the last level has too few strong couplings to coarsen, but is not dominated by its diagonal; lower "
           "strength_threshold";
  if (s.modes == 0 && s.hermitian && (block == 2 || block == 3 || block == 6))
    return "a node has several dofs, and no near_null_space is given; elasticity needs rigid_body_modes";
  return "";
}

std::string advice(const AmgSummary& s, double complexity) {
  std::string text = note_on_problem(s);
  if (!text.empty()) text = join("note: ", text, "\n");
  if (complexity > notable_complexity && s.levels[0].block == 1 && s.modes > 1)
    text +=
        "note: the coarse levels are large, because the rows do not form nodes of one size; give the node of each "
        "row as nodes\n";
  return text;
}

}  // namespace

std::string AmgSummary::text() const {
  std::string text =
      join("smoothed aggregation, with values ", narrow ? "and vectors " : "", "in single precision\n", choices(*this));
  double entries = 0;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    const Level& level = levels[l];
    text += join("  level ", l, ": ", level.rows, " rows, ", level.entries, " entries");
    if (level.block > 1) text += join(" in blocks of ", level.block);
    if (level.has_halves) text += ", rounded to 16 bits";
    if (ranks > 1) text += join(", on ", level.ranks, level.ranks == 1 ? " rank" : " ranks");
    if (l + 1 == levels.size())
      text += level.direct ? ", solved directly" : "; coarsening stalled, so this level is only smoothed";
    text += "\n";
    entries += static_cast<double>(level.entries);
  }
  const double complexity = entries / std::fmax(static_cast<double>(callers_entries.value_or(levels[0].entries)), 1);
  text += join("operator complexity ", rounded(complexity), "\n");
  if (ranks > 1)
    text += join("in a cycle, a rank receives at most ", std::llround(messages), " messages and ", std::llround(bytes),
                 " bytes\n");
  text += times("set-up", set_up);
  if (update) text += times("last update", *update);
  return text + advice(*this, complexity);
}

}  // namespace nonzero::detail
