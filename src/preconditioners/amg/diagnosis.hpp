// What the caller's matrix is, as far as multigrid depends on it, and the first level that follows from that.
#pragma once

#include <nonzero/preconditioners/near_null_space.hpp>

#include "preconditioners/amg/level_values.hpp"

namespace nonzero::detail {

/// The near null space that was given, or else for each dof of a node the vector that is 1 there in every node.
template <class Wide>
struct GivenModes {
  int block = 1, count = 1;
  Buffer<Wide> vectors = {};  // the caller's rows by mode
  bool is_default = true;
};

/// The cycle works on `left .* A .* right`. Both are empty if it works on A.
struct Scaling {
  Buffer<double> left = {}, right = {};
};

/// The near null vectors are the given ones over the diagonal to these powers: 0, 1/2 or 1.
struct Units {
  double left = 0, right = 0;
  bool misfit = false;  // the given ones are far from null
};

template <class Wide, class Exec>
struct Diagnosis {
  using Level = LevelValues<Wide, Exec>;

  /// Refuses vectors that are not finite. It makes them orthogonal, so that a distant origin of rotations costs no
  /// digits.
  static GivenModes<Wide> copy_modes(Context<Exec>& context, const AnyColumns& given, Index rows, int block, int count);

  // The rest take a level that has been measured.

  /// Refuses a row that is not finite, or whose diagonal entry has no inverse.
  static void check(Context<Exec>& context, const Level& level, const Numbering& callers_row);

  /// Apart from the couplings to Dirichlet rows, and to about three digits.
  static bool is_hermitian(Context<Exec>& context, const Level& level);

  static Units find_units(Context<Exec>& context, const Level& level, const GivenModes<Wide>& given,
                          const Numbering& callers_row);

  /// Sets the modes. If the units call for it, or single precision could not hold the values, it also scales the matrix
  /// to a diagonal of size 1. The level must then be measured again.
  static bool start_level(Context<Exec>& context, Level& level, const GivenModes<Wide>& given,
                          const Numbering& callers_row, const Units& units, Scaling& scaling);
};

}  // namespace nonzero::detail
