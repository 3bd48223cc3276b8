// Smoothed-aggregation multigrid, in one process or over all ranks: building the levels, and giving them new
// values.
#pragma once

#include <deque>

#include "preconditioners/amg/conditioning.hpp"
#include "preconditioners/amg/cycle.hpp"
#include "preconditioners/amg/diagnosis.hpp"
#include "preconditioners/amg/hubs.hpp"
#include "preconditioners/amg/level.hpp"
#include "preconditioners/amg/summary.hpp"
#include "preconditioners/amg/transfer.hpp"
#include "sparse/import.hpp"

namespace nonzero::detail {

template <class Wide, class Exec>
class Hierarchy {
 public:
  /// The options are the same on all ranks. `noise` is the `noise_share` of the caller's scalar.
  Hierarchy(Context<Exec>& context, const AnyRows<Wide, Exec>& A, const Numbering& callers_row,
            GivenModes<Wide, Exec> modes, std::optional<Interpolation<Wide, Exec>> interpolation, AmgOptions options,
            double noise);

  /// Keeps the aggregates and the patterns. It changes nothing if it refuses A, or if it returns false: A has lost the
  /// symmetry or the sign that those rest on. The modes have the shape that they had.
  bool update(Context<Exec>& context, const AnyRows<Wide, Exec>& A, const GivenModes<Wide, Exec>& modes);

  /// The cycles are for `scaling().left .* A .* scaling().right`, in this numbering. A narrow hierarchy has the
  /// `unit_scales` on both sides of that, and only it has the cycle on floats.
  bool is_narrow() const { return summary_.narrow; }
  const Cycle<Wide, Exec>& wide_cycle() const { return wide_cycle_; }
  const Cycle<float, Exec>& narrow_cycle() const { return narrow_cycle_; }
  const float* unit_scales() const { return is_narrow() ? levels_[0].smoothed->narrow->scales().data() : nullptr; }

  /// False after an update that threw halfway.
  bool is_whole() const { return is_whole_; }
  bool spans_ranks() const { return summary_.ranks > 1; }
  Numbering callers_row() const { return import_.callers_row(); }
  const Scaling& scaling() const { return scaling_; }
  bool is_scaled() const { return summary_.scaled; }
  const AmgSummary& summary() const { return summary_; }

 private:
  using Values = LevelValues<Wide, Exec>;

  /// It is solved directly, or smoothed. Only the last has no transfer.
  struct Level {
    Level(Context<Exec>& context, NodeGraph<Exec> its_graph, int its_block)
        : graph(std::move(its_graph)), block(its_block), edges(context.sum(graph.edges())) {}
    Index rows() const { return Index(graph.rows.count) * block; }
    Index entries() const { return edges * block * block; }

    NodeGraph<Exec> graph;
    int block;
    Index edges;  // of all ranks, as are the entries
    std::optional<TransposePlan<Exec>> adjoint;
    std::optional<LastLevel<Wide, Exec>> direct;
    std::optional<SmoothedLevel<Wide, Exec>> smoothed;
    std::optional<Transfer<Wide, Exec>> transfer;
  };

  template <class Work>
  void in_phase(const Exec& exec, AmgSummary::Phase phase, const Work& work);

  Values checked_values(Context<Exec>& context, const AnyRows<Wide, Exec>& A) const;
  void find_adjoint(Context<Exec>& context, Level& level, Values& values) const;
  void start_values(Context<Exec>& context, Values& values);
  Thinness find_thinness(Context<Exec>& context, const Values& values) const;

  /// Each runs the phases below, from the first level's values down.
  void build_levels(Context<Exec>& context, Values values);
  void update_levels(Context<Exec>& context, Values values);

  void invert(Context<Exec>& context, Level& level, Values& values);
  void set_smoother(Context<Exec>& context, std::size_t l, Values& values);
  /// Sets the transfer from level l, and replaces its values with those of the next.
  void descend(Context<Exec>& context, std::size_t l, Values& values);
  /// Widens the narrow levels as far as their conditioning asks, and hands all to a cycle.
  void prepare_cycle(Context<Exec>& context, Values& values);
  bool is_visited_twice(std::size_t l) const;
  void settle_widths(Context<Exec>& context);
  /// Adds a level after the first, if its prolongation is given or can be found.
  bool try_interpolating(Context<Exec>& context, const Values& values);
  void coarsen(Context<Exec>& context, std::size_t l, const Values& values);
  /// Adds a level after the last, unless coarsening stalls. It returns false if that would have over `most_edges`.
  bool try_coarsening(Context<Exec>& context, const Values& values, const Hubs<Exec>& hubs, Restraint restraint,
                      double most_edges);
  void summarize(Context<Exec>& context);

  AmgOptions options_;
  GivenModes<Wide, Exec> modes_;
  std::optional<Interpolation<Wide, Exec>> given_;
  double noise_;
  Import<Wide, Exec> import_;
  Units units_;
  Scaling scaling_;
  std::deque<Level> levels_;
  Cycle<Wide, Exec> wide_cycle_;
  Cycle<float, Exec> narrow_cycle_;
  Conditioning conditioning_;  // of the levels so far, while they are narrow
  PivotSigns signs_ = {};      // of the diagonal entries and the pivots of the levels so far
  bool is_whole_ = true;
  AmgSummary summary_;
  AmgSummary::Seconds seconds_ = {};
};

}  // namespace nonzero::detail
