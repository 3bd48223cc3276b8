// What a sample of a graph's rows shows of its numbering.
#pragma once

#include <vector>

#include "graph/graph.hpp"

namespace nonzero::detail {

struct Diagonal {
  int offset;   // column - row
  double fill;  // the share of the rows that have an edge on it
};

/// Below this fill, a diagonal's entries cost fewer bytes with their own indices than as a whole diagonal.
inline constexpr double least_diagonal_fill = 0.55;

inline constexpr int most_surveyed_diagonals = 512;

struct Survey {
  std::vector<Diagonal> diagonals;  // the fullest first
  /// Neighbouring rows' distinct 32-byte pieces of x, over the pieces that they ask for. 1: no reuse at all.
  double scatter = 0;

  /// Ascending: the offsets of up to `most` diagonals that are at least that full.
  std::vector<int> fullest_offsets(std::size_t most, double least_fill) const;
};

template <class Exec>
Survey survey_of(const Exec& exec, const Graph<Exec>& graph);

}  // namespace nonzero::detail
