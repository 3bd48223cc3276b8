#include "preconditioners/amg/hierarchy.hpp"

#include <set>

namespace nonzero::detail {
namespace {

/// A level that keeps more of the rows than this costs more than it gains.
constexpr double most_kept = 0.8;

/// Where there are hubs, each level may take a share of what is left of this operator complexity.
constexpr double complexity_with_hubs = 2.9, share_of_a_level = 2.0 / 3;

/// Otherwise it may have this many times the edges of the level before. Meshes stay below 1.
constexpr double most_growth = 1.5;

/// Aggregates with fewer nodes than this, on average, are lines.
constexpr Index fewest_nodes_of_a_patch = 4;

/// With fewer rows than this, a rank waits longer for its messages than it computes.
template <class Exec>
constexpr Index fewest_rows_a_rank = on_host<Exec> ? 200 : 5000;

/// Each rank keeps its own aggregates while they are many. Fewer are shared equally among fewer ranks, evenly spaced.
template <class Exec>
Ownership owners_of(const Context<Exec>& context, const Aggregates& aggregates, int modes, int coarse_rows) {
  Ownership own(aggregates.starts, context.rank());
  const Index total = own.total(), rows = total * modes, ranks = std::ssize(own.starts) - 1;
  const Index wanted = rows <= coarse_rows ? 1 : larger<Index>(rows / fewest_rows_a_rank<Exec>, 1);
  if (wanted >= own.ranks_with_nodes()) return own;
  for (Index r = 0; r <= ranks; ++r) own.starts[r] = total * divide_up(r * wanted, ranks) / wanted;
  return {own.starts, context.rank()};
}

template <class Wide, class Exec>
Buffer<double> sizes_of(Context<Exec>& context, const Buffer<Wide>& values) {
  const auto sizes = context.template take<double>(values.size());
  const Wide* const from = values.data();
  double* const to = sizes.data();
  for_each(
      "Nonzero::Amg::scales", context.exec, values.size(), NONZERO_LAMBDA(Index i) { to[i] = magnitude(from[i]); });
  return sizes;
}

/// Of the rows that have couplings and a diagonal entry that is no noise.
struct RowCounts {
  double positive, negative, beside;  // the last sums their other entries over the diagonal one
};

template <class Wide, class Exec>
RowCounts count_rows(Context<Exec>& context, const LevelValues<Wide, Exec>& level) {
  const Wide* const inverse = level.free_inverse.data();
  const double* const beside = level.beside.data();
  return sum_over<RowCounts>(
      "Nonzero::Amg::signs", context.exec, context.ranks_in_step(), level.rows(),
      NONZERO_LAMBDA(Index i, RowCounts & counts) {
        counts.positive += real_part(inverse[i]) > 0 ? 1 : 0;
        counts.negative += real_part(inverse[i]) < 0 ? 1 : 0;
        counts.beside += beside[i] * magnitude(inverse[i]);
      });
}

/// What a rank receives.
struct Traffic {
  double messages, bytes;

  template <class Wide, class Exec>
  void add(const BlockMap<Wide, Exec>& A, int products) {
    const NodeSet<Exec>& nodes = A.graph().columns;
    std::set<int> owners;
    for (const Index ghost : nodes.ghosts()) owners.insert(nodes.own.owner(ghost));
    messages += static_cast<double>(products * owners.size());
    bytes += static_cast<double>(products * nodes.ghosts().size() * A.blocks().width * sizeof(Wide));
  }
};

}  // namespace

template <class Wide, class Exec>
template <class Work>
void Hierarchy<Wide, Exec>::in_phase(const Exec& exec, AmgSummary::Phase phase, const Work& work) {
  const Region region(join("Nonzero::Amg: ", AmgSummary::phase_names[phase]).c_str());
  const Kokkos::Timer timer;
  work();
  wait_for(exec);
  seconds_[phase] += timer.seconds();
}

template <class Wide, class Exec>
Hierarchy<Wide, Exec>::Hierarchy(Context<Exec>& context, const AnyRows<Wide, Exec>& A, const Numbering& callers_row,
                                 GivenModes<Wide, Exec> modes, AmgOptions options, double noise)
    : options_(std::move(options)), modes_(std::move(modes)), noise_(noise) {
  Values values{};
  in_phase(context.exec, AmgSummary::diagnosis, [&] {
    import_ = Import<Wide, Exec>::of(context, A, modes_.block, callers_row);
    values = checked_values(context, A);
    summary_.hermitian = Diagnosis<Wide, Exec>::is_hermitian(context, values);
    if (!summary_.hermitian) {
      values = {};
      import_.make_pattern_symmetric(context);
      values = checked_values(context, A);
    }
    find_adjoint(context, levels_.emplace_back(context, import_.graph, modes_.block), values);
    units_ = Diagnosis<Wide, Exec>::find_units(context, values, modes_, import_.callers_row());
    start_values(context, values);
  });
  build_levels(context, std::move(values));
  summarize(context);
  summary_.set_up = seconds_;
}

template <class Wide, class Exec>
bool Hierarchy<Wide, Exec>::update(Context<Exec>& context, const AnyRows<Wide, Exec>& A) {
  seconds_ = {};
  Values values{};
  bool fits = true;
  in_phase(context.exec, AmgSummary::diagnosis, [&] {
    values = checked_values(context, A);
    fits = !summary_.hermitian || Diagnosis<Wide, Exec>::is_hermitian(context, values);
    if (!fits) return;
    find_adjoint(context, levels_[0], values);
    start_values(context, values);
  });
  if (!fits) return false;
  update_levels(context, std::move(values));
  summary_.update = seconds_;
  return true;
}

template <class Wide, class Exec>
auto Hierarchy<Wide, Exec>::checked_values(Context<Exec>& context, const AnyRows<Wide, Exec>& A) const -> Values {
  Values values{&import_.graph, modes_.block, modes_.count, modes_.leading, summary_.hermitian};
  values.values = import_.values(context, "Amg::update_values", A);
  values.measure(context);
  Diagnosis<Wide, Exec>::check(context, values, import_.callers_row());
  return values;
}

// The pattern is symmetric, so the adjoint has the same.
template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::find_adjoint(Context<Exec>& context, Level& level, Values& values) const {
  if (values.hermitian) return;
  if (!level.adjoint) level.adjoint = TransposePlan<Exec>::of(context, level.graph);
  values.adjoint = level.adjoint->values(context, values.matrix());
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::start_values(Context<Exec>& context, Values& values) {
  summary_.scaled =
      Diagnosis<Wide, Exec>::start_level(context, values, modes_, import_.callers_row(), units_, scaling_);
  if (summary_.scaled) {
    values.measure(context);
    find_adjoint(context, levels_[0], values);
  }
  values.clear_modes_at_penalties(context);
  values.scales = sizes_of(context, values.diagonal);
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::build_levels(Context<Exec>& context, Values values) {
  for (std::size_t l = 0; l < levels_.size(); ++l) {
    Level& level = levels_[l];
    if (level.graph.rows.total() * level.block <= options_.coarse_rows) {
      invert(context, level, values);
    } else {
      set_smoother(context, l, values);
      coarsen(context, l, values);  // adds the next level
    }
    if (level.transfer) descend(context, l, values);
  }
  prepare_cycle(context, values);
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::update_levels(Context<Exec>& context, Values values) {
  vectors_.release();  // lowers the peak
  signs_ = {};
  for (std::size_t l = 0; l < levels_.size(); ++l) {
    Level& level = levels_[l];
    if (level.direct) invert(context, level, values);
    if (level.smoothed) set_smoother(context, l, values);
    if (level.transfer) descend(context, l, values);
  }
  prepare_cycle(context, values);
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::invert(Context<Exec>& context, Level& level, const Values& values) {
  in_phase(context.exec, AmgSummary::direct_solve, [&] {
    if (!level.direct) level.direct.emplace(context, level.graph, level.block);
    const PivotSigns pivots = level.direct->factor(context, values, noise_);
    signs_ = {signs_.positive + pivots.positive, signs_.negative + pivots.negative};
  });
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::set_smoother(Context<Exec>& context, std::size_t l, Values& values) {
  Level& level = levels_[l];
  in_phase(context.exec, AmgSummary::smoothers, [&] {
    if (!level.smoothed) level.smoothed.emplace(context, level.graph, level.block);
    if (l > 0) {
      values.measure(context);
      find_adjoint(context, level, values);
    }
    values.find_free_rows(context, noise_);
    const RowCounts counts = count_rows(context, values);
    signs_ = {signs_.positive + counts.positive, signs_.negative + counts.negative};
    if (l == 0) summary_.mixed_diagonal = counts.positive > 0 && counts.negative > 0;
    summary_.last_row_sum = counts.beside / larger(counts.positive + counts.negative, 1.0);
    values.diagonal = {};
    level.smoothed->set_values(context, values, options_, l == 0);
    values.inverse = values.free_inverse = {};
    values.beside = {};
  });
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::descend(Context<Exec>& context, std::size_t l, Values& values) {
  Transfer<Wide, Exec>& transfer = *levels_[l].transfer;
  const NodeMatrix<Wide, Exec> A{levels_[l].graph, values.values, values.block};
  in_phase(context.exec, AmgSummary::prolongations,
           [&] { values = transfer.set_values(context, values, levels_[l + 1].graph); });
  const auto R = transfer.R.blocks().as_const(), P = transfer.P.blocks().as_const();
  in_phase(context.exec, AmgSummary::coarse_matrices,
           [&] { values.values = transfer.patterns.coarse.matrix(context, R, A.blocks(), P).values; });
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::prepare_cycle(Context<Exec>& context, Values& values) {
  summary_.indefinite = signs_.positive > 0 && signs_.negative > 0;
  values = {};
  context.free_unused();
  vectors_.lease(context.exec, vector_elements());
}

// It takes the least restraint under which the next level is sparse enough.
template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::coarsen(Context<Exec>& context, std::size_t l, const Values& values) {
  Hubs<Exec> hubs{};
  in_phase(context.exec, AmgSummary::aggregates, [&] { hubs = Hubs<Exec>::of(context, levels_[l].graph); });
  double entries = 0;
  for (const Level& level : levels_) entries += static_cast<double>(level.entries());
  const double affordable = (complexity_with_hubs * static_cast<double>(levels_[0].entries()) - entries) *
                            share_of_a_level / (modes_.count * modes_.count);
  const double bearable = larger(affordable, most_growth * static_cast<double>(levels_[l].edges));

  const auto fits = [&](Restraint restraint, double most_edges) {
    return try_coarsening(context, values, hubs, restraint, most_edges);
  };
  if (hubs.matter ? fits(Restraint::none, affordable) || fits(Restraint::hubs_apart, affordable) ||
                        fits(Restraint::hubs_left_out, bearable)
                  : fits(Restraint::none, bearable))
    return;
  fits(Restraint::unsmoothed, HUGE_VAL);
}

template <class Wide, class Exec>
bool Hierarchy<Wide, Exec>::try_coarsening(Context<Exec>& context, const Values& values, const Hubs<Exec>& hubs,
                                           Restraint restraint, double most_edges) {
  const std::size_t l = levels_.size() - 1;
  Level& level = levels_[l];
  Strength<Exec> strength{};
  Aggregates aggregates;
  const bool of_lines = l > 0 && levels_[l - 1].graph.rows.total() < fewest_nodes_of_a_patch * level.graph.rows.total();
  in_phase(context.exec, AmgSummary::aggregates, [&] {
    strength = find_strength(context, values, options_.strength_threshold, static_cast<int>(l), of_lines);
    hubs.restrain(context, level.graph, restraint, strength);
    aggregates = find_aggregates(context, level.graph, strength, level.block, modes_.count);
  });
  const auto nodes = static_cast<double>(level.graph.rows.total());
  if (l == 0) summary_.pushed_share = static_cast<double>(context.sum(strength.misfits)) / nodes;
  const auto coarse_rows = static_cast<double>(aggregates.starts.back() * modes_.count);
  if (coarse_rows == 0 || coarse_rows > most_kept * nodes * level.block) return true;

  in_phase(context.exec, AmgSummary::patterns, [&] {
    const Ownership coarse = owners_of(context, aggregates, modes_.count, options_.coarse_rows);
    auto patterns = TransferPatterns<Exec>::of(context, level.graph, std::move(strength), std::move(aggregates), coarse,
                                               most_edges);
    if (!patterns) return;
    if (l == 0 && !on_host<Exec>) context.free_unused();  // its hash tables would raise the peak
    level.transfer.emplace(context, std::move(*patterns), level.block, modes_.count);
    levels_.emplace_back(context, level.transfer->patterns.coarse.graph, modes_.count);
    summary_.restrained = summary_.restrained || restraint != Restraint::none;
  });
  return level.transfer.has_value();
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::summarize(Context<Exec>& context) {
  Traffic traffic{};
  for (const Level& level : levels_) {
    const Ownership& own = level.graph.rows;
    summary_.levels.push_back(
        {own.total() * level.block, level.entries(), level.block, own.ranks_with_nodes(), level.direct.has_value()});
    if (level.smoothed) {
      summary_.steps = static_cast<int>(level.smoothed->smoother.steps.size());
      traffic.add(level.smoothed->A, 2 * summary_.steps - (level.transfer ? 0 : 1));
    }
    if (level.transfer) {
      traffic.add(level.transfer->P, 1);
      traffic.add(level.transfer->R, 1);
    }
  }
  traffic = context.largest(traffic);
  summary_.messages = traffic.messages;
  summary_.bytes = traffic.bytes;
  summary_.ranks = static_cast<int>(import_.graph.rows.starts.size()) - 1;
  summary_.chebyshev = summary_.hermitian && options_.smoother == AmgSmoother::chebyshev;
  summary_.relaxed = units_.misfit;
  summary_.reordered = context.any(import_.image.size() > 0);
  summary_.misfit_share = units_.misfit_share;
  summary_.modes = modes_.is_default ? 0 : modes_.count;
  summary_.has_rotations = modes_.has_rotations;
}

// The first level has a spare vector. Each other has its b and x too.
template <class Wide, class Exec>
Index Hierarchy<Wide, Exec>::vector_elements() const {
  Index elements = 0;
  for (const Level& level : levels_) elements += (&level == &levels_[0] ? 1 : 3) * aligned_length(level.rows());
  return elements;
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::cycle(const Exec& exec, const Wide* b, Wide* x, int count) const {
  cycle_from(exec, 0, b, x, count, vectors_.lease(exec, vector_elements() * count).data);
}

// The same smoother before and after makes it symmetric. The two have an odd number of products together, so an iterate
// that starts in the spare vector ends in `result`.
template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::cycle_from(const Exec& exec, std::size_t l, const Wide* b, Wide* result, int count,
                                       Wide* room) const {
  const Level& level = levels_[l];
  if (level.direct) return level.direct->solve(exec, b, result, count);
  const auto take = [&](Index rows) { return std::exchange(room, room + aligned_length(rows) * count); };
  const auto multiply = [&](const BlockMap<Wide, Exec>& M, const Wide* from, Wide* to, const Finish<Wide>& finish) {
    M.apply(exec, Op::none, side_by_side(from, M.cols(), count), finish, side_by_side(to, M.rows(), count));
  };
  const auto& [A, weights, smoother] = *level.smoothed;
  Wide *x = take(level.rows()), *other = result;

  smoother.smooth(exec, A, b, x, other, true, count);
  if (level.transfer) {
    Wide* const coarse_b = take(levels_[l + 1].rows());
    Wide* const coarse_x = take(levels_[l + 1].rows());
    multiply(A, x, other, {.alpha = -1, .b = side_by_side(b, level.rows(), count)});
    multiply(level.transfer->R, other, coarse_b, {});
    cycle_from(exec, l + 1, coarse_b, coarse_x, count, room);
    multiply(level.transfer->P, coarse_x, x, {.beta = 1});
  }
  smoother.smooth(exec, A, b, x, other, false, count);
}

#define NONZERO_INSTANTIATE(Wide, Exec) template class Hierarchy<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
