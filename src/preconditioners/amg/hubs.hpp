// Keeping the next level sparse where some couplings reach far.
//
// Smoothing the prolongation couples all aggregates around a node with each other. In a mesh, most of them are coupled
// anyway. Around a node that is tied to 100 scattered ones, that makes 10,000 new entries and more.
#pragma once

#include "preconditioners/amg/strength.hpp"

namespace nonzero::detail {

/// Each makes a sparser level than the one before, and a weaker correction.
enum class Restraint {
  none,
  hubs_apart,  // a hub's aggregate has only other hubs, and its followers: the nodes that nothing else pulls strongly
  hubs_left_out,  // a hub is left to the smoother unless it has such nodes, and nothing spreads to those
  unsmoothed      // the prolongation does not spread beyond a node's aggregate
};

template <class Exec>
struct Hubs {
  /// The nodes that have far more neighbours than their neighbours have, or somewhat more and scattered ones.
  static Hubs of(Context<Exec>& context, const NodeGraph<Exec>& graph);

  /// Takes from `strength` what the restraint forbids.
  void restrain(Context<Exec>& context, const NodeGraph<Exec>& graph, Restraint restraint,
                Strength<Exec>& strength) const;

  Buffer<bool> marks;  // for each node and ghost
  bool matter;         // they are enough to fill the next level
};

}  // namespace nonzero::detail
