// What the caller's matrix is, as far as multigrid depends on it, and the first level that follows from that.
#pragma once

#include "preconditioners/amg/level_values.hpp"
#include "preconditioners/amg/modes.hpp"

namespace nonzero::detail {

/// The cycle works on `left .* A .* right`. Both are empty if it works on A.
struct Scaling {
  Buffer<double> left = {}, right = {};
};

/// The near null vectors are the given ones over the diagonal to these powers: 0, 1/2 or 1.
struct Units {
  double left = 0, right = 0;
  bool misfit = false;      // the given ones are far from null
  double misfit_share = 0;  // of the rows of a Hermitian matrix: those in which they are so at these powers too
};

/// Each takes a level that has been measured.
template <class Wide, class Exec>
struct Diagnosis {
  using Level = LevelValues<Wide, Exec>;

  /// Refuses a row that is not finite, or whose diagonal entry has no inverse.
  static void check(Context<Exec>& context, const Level& level, const Numbering& callers_row);

  /// Apart from the couplings to Dirichlet rows, and to about three digits.
  static bool is_hermitian(Context<Exec>& context, const Level& level);

  static Units find_units(Context<Exec>& context, const Level& level, const GivenModes<Wide, Exec>& given,
                          const Numbering& callers_row);

  /// Sets the modes. If the units call for it, or single precision could not hold the values, it also scales the matrix
  /// to a diagonal of size 1. The level must then be measured again.
  static bool start_level(Context<Exec>& context, Level& level, const GivenModes<Wide, Exec>& given,
                          const Numbering& callers_row, const Units& units, Scaling& scaling);
};

}  // namespace nonzero::detail
