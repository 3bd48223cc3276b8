// What the cycle keeps of one level: its matrix, and its smoother. A wide level has values of `float` for vectors in
// double precision. A narrow one takes vectors of `float` too.
#pragma once

#include <nonzero/preconditioners/options.hpp>

#include "preconditioners/amg/approximate_inverse.hpp"
#include "preconditioners/amg/unit_diagonal_map.hpp"
#include "preconditioners/smoother.hpp"

namespace nonzero::detail {

template <class Wide, class Exec>
struct SmoothedLevel {
  /// Takes the values of a level whose free rows are known. It sets their `damping`, and relaxes their modes if those
  /// need it. It is narrow if it `may_be_narrow`, and 16 bits can hold its rows.
  void set_values(Context<Exec>& context, LevelValues<Wide, Exec>& level, const AmgOptions& options, bool is_first,
                  bool may_be_narrow);

  /// Of a narrow level that still has its `exact` values.
  void widen(Context<Exec>& context, const NodeGraph<Exec>& graph, int block);

  std::vector<SmoothingStep> steps = {};

  std::shared_ptr<BlockMap<Wide, Exec>> wide = {};
  Buffer<Wide> weights = {};                                // its smoother's inverse diagonal
  std::shared_ptr<ApproximateInverse<Exec>> factored = {};  // of a thin structure, in the place of that

  std::shared_ptr<UnitDiagonalMap<Exec>> narrow = {};
  Buffer<Wide> exact = {};  // its values, until the last level has shown whether it can stay so
};

}  // namespace nonzero::detail
