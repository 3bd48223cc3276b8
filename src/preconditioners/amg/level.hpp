// What the cycle keeps of one level: its matrix in single precision, and its smoother.
#pragma once

#include <nonzero/preconditioners/options.hpp>

#include "preconditioners/amg/level_values.hpp"
#include "preconditioners/smoother.hpp"
#include "sparse/block_map.hpp"

namespace nonzero::detail {

template <class Wide, class Exec>
struct SmoothedLevel {
  SmoothedLevel(Context<Exec>& context, const NodeGraph<Exec>& graph, int block);

  /// Takes the values of a level whose free rows are known. It sets their `damping`, and relaxes their modes if those
  /// need it.
  void set_values(Context<Exec>& context, LevelValues<Wide, Exec>& level, const AmgOptions& options, bool is_first);

  BlockMap<Wide, Exec> A;
  Buffer<Wide> weights;  // the smoother's inverse diagonal
  Smoother<Wide, Exec> smoother;
};

}  // namespace nonzero::detail
