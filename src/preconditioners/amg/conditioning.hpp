// How much rounding a hierarchy bears.
//
// A level's product is off by some share of each entry's term. Where those terms cancel, as for a vector of low energy,
// the error is large beside their sum. The levels show how far they do: each row has its `scale`, the size of the first
// level's terms that its diagonal entry was summed from.
#pragma once

#include "preconditioners/amg/level_values.hpp"

namespace nonzero::detail {

/// The same on all ranks.
struct Conditioning {
  /// Takes in a level that has been measured.
  template <class Wide, class Exec>
  void add(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double noise) {
    const Wide* const diagonal = level.diagonal.data();
    const double* const scales = level.scales.data();
    const Index most = max_of(
        "Nonzero::Amg::cancelling", context.exec, level.rows(), NONZERO_LAMBDA(Index i) {
          return magnitude(diagonal[i]) > noise * scales[i] ? static_cast<Index>(scales[i] / magnitude(diagonal[i]))
                                                            : 0;
        });
    local = larger(local, context.largest(static_cast<double>(most)));
  }

  /// Vectors of `float` are off by 2^-24, so their errors have 2^-48 of that condition as a share of the energy. The
  /// residual of a soft material feels that early: around stiff inclusions a larger one costs up to a quarter more
  /// iterations.
  bool bears_floats() const { return larger(local, whole) <= 0x1p31; }

  /// `rounding` is that of a UnitDiagonalMap, which counts only for the modes. Other vectors of low energy, as between
  /// the layers of stretched cells, meet errors of 2^-12.
  bool bears_halves(double rounding) const { return rounding * larger(local, whole) <= 0.1 && local <= 0x1p20; }

  double local = 1;  // the largest scale over its diagonal entry
  double whole = 1;  // about the condition of the first level with a unit diagonal, from the last level's inverse
};

}  // namespace nonzero::detail
