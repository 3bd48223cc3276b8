// The layouts worth trying for a matrix, with the bytes that each would move. Values play no part here,
// beyond whether they are symmetric.
#pragma once

#include "layouts/layout.hpp"
#include "tuning/choice.hpp"

namespace nonzero::detail {

template <class Exec>
struct Candidate {
  Choice choice;
  Graph<Exec> graph = {};  // these two are empty for a plain layout
  LayoutPointer<Exec> layout = {};
  Index moved = 0;             // bytes, by one product, beside reading x and writing y once
  Index held = 0;              // bytes, without the map for update_values
  Index workspace = 0;         // bytes, for the reordered copies of x and y
  Index cost = 0;              // `moved`, plus an estimate of the rest of the traffic
  std::string ruled_out = {};  // why it is not to be tried, if so
  double seconds = 0;
};

/// What a product moves and what a copy holds as CRS.
template <class Exec>
Candidate<Exec> plain_candidate(Choice::Kind kind, const Pattern<Exec>& pattern, Index scalar_size) {
  const Index bytes = pattern.entries() * (scalar_size + 4) + (pattern.rows + 1) * 4;
  return {.choice = {kind}, .moved = bytes, .held = bytes, .cost = bytes + (pattern.rows + pattern.cols) * scalar_size};
}

struct Wishes {
  bool symmetric;    // the values are
  bool may_reorder;  // it could pay back
  bool repeating;    // products must repeat bit for bit
  bool only_one;     // nothing will be timed, and no cap could rule it out
};

template <class Exec>
struct Analysis {
  const Exec& exec;
  const SortedPattern<Exec>& source;
  Index scalar_size;

  /// Appends to `candidates`, whose plain ones' costs it corrects for the numbering, and to `report`.
  void propose(const Wishes& wishes, std::vector<Candidate<Exec>>& candidates, std::string& report) const;

  /// Throws Error if the choice does not fit the pattern or the space.
  Candidate<Exec> build(const Choice& choice) const;
};

}  // namespace nonzero::detail
