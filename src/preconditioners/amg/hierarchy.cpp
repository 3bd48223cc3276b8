#include "preconditioners/amg/hierarchy.hpp"

#include "preconditioners/amg/corners.hpp"
#include "preconditioners/amg/renumbering.hpp"
#include "preconditioners/amg/thin.hpp"
#include "preconditioners/amg/traffic.hpp"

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

/// A thin structure loses accuracy with each level, so its cycle visits those from the third on twice, if they have no
/// more than this share of the entries before them.
constexpr double most_for_two_visits = 0.4;

/// Of the last level. A thin structure's is as large as can be inverted in about a tenth of the set-up.
int usual_coarse_rows(bool is_thin, Index entries) {
  constexpr double fewest = 400, most = 2000, cubed_rows_an_entry = 500;
  return static_cast<int>(is_thin ? std::clamp(std::cbrt(cubed_rows_an_entry * entries), fewest, most) : fewest);
}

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
  double lone_negative;               // of the rows without couplings
};

template <class Wide, class Exec>
RowCounts count_rows(Context<Exec>& context, const LevelValues<Wide, Exec>& level) {
  const Wide *const inverse = level.free_inverse.data(), *const of_all = level.inverse.data();
  const double* const beside = level.beside.data();
  return sum_over<RowCounts>(
      "Nonzero::Amg::signs", context.exec, context.ranks_in_step(), level.rows(),
      NONZERO_LAMBDA(Index i, RowCounts & counts) {
        counts.positive += real_part(inverse[i]) > 0 ? 1 : 0;
        counts.negative += real_part(inverse[i]) < 0 ? 1 : 0;
        counts.lone_negative += inverse[i] == Wide(0) && real_part(of_all[i]) < 0 ? 1 : 0;
        counts.beside += beside[i] * magnitude(inverse[i]);
      });
}

template <class Wide, class Exec>
bool has_positive_diagonal(Context<Exec>& context, const LevelValues<Wide, Exec>& level) {
  const Wide* const diagonal = level.diagonal.data();
  const auto is_negative = NONZERO_LAMBDA(Index i) { return real_part(diagonal[i]) < 0; };
  return !context.any(first_where("Nonzero::Amg::signs", context.exec, level.rows(), is_negative) < level.rows());
}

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
                                 GivenModes<Wide, Exec> modes, std::optional<Interpolation<Wide, Exec>> interpolation,
                                 AmgOptions options, double noise)
    : options_(std::move(options)), modes_(std::move(modes)), given_(std::move(interpolation)), noise_(noise) {
  Values values{};
  in_phase(context.exec, AmgSummary::diagnosis, [&] {
    import_ = Import<Wide, Exec>::of(context, A, modes_.block, callers_row);
    summary_.tuned_numbering = context.any(callers_row.image != nullptr);
    summary_.renumbered = !summary_.tuned_numbering && !given_ && renumber_if_scattered(context, A, import_);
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
    values.thinness = summary_.thinness = find_thinness(context, values);
  });
  if (options_.coarse_rows == 0) options_.coarse_rows = usual_coarse_rows(values.is_thin(), levels_[0].entries());
  summary_.narrow = !is_complex<Wide> && summary_.hermitian && !units_.misfit && !values.is_thin() &&
                    options_.smoother == AmgSmoother::chebyshev &&
                    is_worth_slices<Exec>(import_.graph.rows, modes_.block);
  build_levels(context, std::move(values));
  summary_.set_up = seconds_;
}

template <class Wide, class Exec>
bool Hierarchy<Wide, Exec>::update(Context<Exec>& context, const AnyRows<Wide, Exec>& A,
                                   const GivenModes<Wide, Exec>& modes) {
  seconds_ = {};
  Values values{};
  bool fits = true;
  in_phase(context.exec, AmgSummary::diagnosis, [&] {
    values = checked_values(context, A);
    fits = !summary_.hermitian || Diagnosis<Wide, Exec>::is_hermitian(context, values);
    fits = fits && (!values.is_thin() || has_positive_diagonal(context, values));
    if (!fits) return;
    modes_ = modes;
    find_adjoint(context, levels_[0], values);
    start_values(context, values);
  });
  if (!fits) return false;
  is_whole_ = false;
  update_levels(context, std::move(values));
  is_whole_ = true;
  summary_.update = seconds_;
  return true;
}

template <class Wide, class Exec>
auto Hierarchy<Wide, Exec>::checked_values(Context<Exec>& context, const AnyRows<Wide, Exec>& A) const -> Values {
  Values values{&import_.graph, modes_.block, modes_.count, modes_.leading, summary_.hermitian};
  values.thinness = summary_.thinness;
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
Thinness Hierarchy<Wide, Exec>::find_thinness(Context<Exec>& context, const Values& values) const {
  if constexpr (!is_complex<Wide>) {
    if (!values.hermitian || modes_.is_default || values.count != rigid_motions || values.block > rigid_motions ||
        options_.smoother != AmgSmoother::chebyshev || given_)
      return Thinness::none;
    const bool is_thin = modes_.has_rotations || (values.block == 3 && has_thin_walls(context, values));
    if (is_thin && has_positive_diagonal(context, values))
      return modes_.has_rotations ? Thinness::rotations : Thinness::walls;
  }
  return Thinness::none;
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::build_levels(Context<Exec>& context, Values values) {
  for (std::size_t l = 0; l < levels_.size(); ++l) {
    Level& level = levels_[l];
    if (level.graph.rows.total() * level.block <= options_.coarse_rows) {
      invert(context, level, values);
    } else {
      set_smoother(context, l, values);
      if (l > 0 || !try_interpolating(context, values)) coarsen(context, l, values);  // each adds the next level
    }
    if (level.transfer) descend(context, l, values);
  }
  prepare_cycle(context, values);
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::update_levels(Context<Exec>& context, Values values) {
  signs_ = {};
  conditioning_ = {};
  for (std::size_t l = 0; l < levels_.size(); ++l) {
    Level& level = levels_[l];
    if (level.direct) invert(context, level, values);
    if (level.smoothed) set_smoother(context, l, values);
    if (level.transfer) descend(context, l, values);
  }
  prepare_cycle(context, values);
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::invert(Context<Exec>& context, Level& level, Values& values) {
  in_phase(context.exec, AmgSummary::direct_solve, [&] {
    if (!level.direct) level.direct.emplace(context, level.graph, level.block);
    const Factoring found = level.direct->factor(context, values, noise_);
    signs_ = {signs_.positive + found.signs.positive, signs_.negative + found.signs.negative};
    if (!summary_.narrow) return;
    values.measure(context);
    conditioning_.add(context, values, noise_);
    conditioning_.whole = found.condition;
  });
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::set_smoother(Context<Exec>& context, std::size_t l, Values& values) {
  Level& level = levels_[l];
  in_phase(context.exec, AmgSummary::smoothers, [&] {
    if (!level.smoothed) level.smoothed.emplace();
    if (l > 0) {
      values.measure(context);
      find_adjoint(context, level, values);
    }
    values.find_free_rows(context, noise_);
    const RowCounts counts = count_rows(context, values);
    signs_ = {signs_.positive + counts.positive, signs_.negative + counts.negative};
    const bool has_negative = counts.negative + counts.lone_negative > 0;
    if (l == 0) summary_.mixed_diagonal = counts.positive > 0 && counts.negative > 0;
    summary_.last_row_sum = counts.beside / larger(counts.positive + counts.negative, 1.0);
    if (summary_.narrow && l > 0) conditioning_.add(context, values, noise_);
    values.diagonal = {};
    level.smoothed->set_values(context, values, options_, l == 0, summary_.narrow && !has_negative);
    summary_.narrow = level.smoothed->narrow != nullptr;
    values.inverse = values.free_inverse = {};
    values.beside = {};
  });
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::descend(Context<Exec>& context, std::size_t l, Values& values) {
  Transfer<Wide, Exec>& transfer = *levels_[l].transfer;
  const NodeMatrix<Wide, Exec> A{levels_[l].graph, values.values, values.block};
  in_phase(context.exec, AmgSummary::prolongations,
           [&] { values = transfer.set_values(context, values, scaling_, levels_[l + 1].graph); });
  const auto R = transfer.R.blocks().as_const(), P = transfer.P.blocks().as_const();
  in_phase(context.exec, AmgSummary::coarse_matrices,
           [&] { values.values = transfer.patterns.coarse.matrix(context, R, A.blocks(), P).values; });
}

template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::prepare_cycle(Context<Exec>& context, Values& values) {
  summary_.indefinite = signs_.positive > 0 && signs_.negative > 0;
  values = {};
  in_phase(context.exec, AmgSummary::smoothers, [&] { settle_widths(context); });
  context.free_unused();
  summarize(context);

  std::vector<typename Cycle<Wide, Exec>::Level> wide;
  std::vector<typename Cycle<float, Exec>::Level> narrow;
  for (const Level& level : levels_) {
    const auto* const inverse = level.direct ? &*level.direct : nullptr;
    const auto* const transfer = level.transfer ? &*level.transfer : nullptr;
    const SmoothedLevel<Wide, Exec> own = level.smoothed.value_or(SmoothedLevel<Wide, Exec>());
    wide.push_back({level.rows(),
                    inverse,
                    own.wide.get(),
                    transfer ? &transfer->P : nullptr,
                    transfer ? &transfer->R : nullptr,
                    {own.weights.view(context.exec), own.steps, is_narrow()}});
    if constexpr (!is_complex<Wide>) {
      if (own.factored) wide.back().factored = {own.factored->G.get(), own.factored->transposed.get(), own.steps};
      wide.back().is_visited_twice = is_visited_twice(wide.size() - 1);
      if (!is_narrow()) continue;
      wide.back().A = own.narrow.get();
      narrow.push_back({level.rows(),
                        inverse,
                        own.narrow ? &own.narrow->for_floats() : nullptr,
                        transfer ? transfer->narrow_P.get() : nullptr,
                        transfer ? transfer->narrow_R.get() : nullptr,
                        {.inverse_diagonal = {}, .steps = own.steps, .has_unit_diagonal = true}});
    }
  }
  wide_cycle_.set_levels(std::move(wide));
  narrow_cycle_.set_levels(std::move(narrow));
}

template <class Wide, class Exec>
bool Hierarchy<Wide, Exec>::is_visited_twice(std::size_t l) const {
  return summary_.thinness != Thinness::none && l >= 2 && levels_[l].smoothed &&
         static_cast<double>(levels_[l].entries()) <=
             most_for_two_visits * static_cast<double>(levels_[l - 1].entries());
}

// What has been widened stays so under new values.
template <class Wide, class Exec>
void Hierarchy<Wide, Exec>::settle_widths(Context<Exec>& context) {
  summary_.narrow = summary_.narrow && levels_[0].smoothed && signs_.negative == 0 && conditioning_.bears_floats();
  for (Level& level : levels_) {
    if (!level.smoothed || !level.smoothed->narrow) continue;
    SmoothedLevel<Wide, Exec>& own = *level.smoothed;
    if constexpr (!is_complex<Wide>) {
      if (!is_narrow()) {
        own.widen(context, level.graph, level.block);
      } else if (own.narrow->has_halves() && !conditioning_.bears_halves(own.narrow->rounding())) {
        own.narrow->give_up_halves(context, own.exact);
      }
    }
    own.exact = {};
  }
  for (std::size_t l = 0; is_narrow() && l + 1 < levels_.size(); ++l) {
    const auto& next = levels_[l + 1].smoothed;
    levels_[l].transfer->make_narrow(context, levels_[l].smoothed->narrow->scales(),
                                     next ? next->narrow->scales() : Buffer<float>());
  }
}

template <class Wide, class Exec>
bool Hierarchy<Wide, Exec>::try_interpolating(Context<Exec>& context, const Values& values) {
  std::optional<Interpolation<Wide, Exec>> interpolation = given_;
  if (!given_ && !values.is_thin() && values.hermitian && !values.relaxed && !summary_.scaled &&
      !summary_.mixed_diagonal && values.leading == values.block) {
    in_phase(context.exec, AmgSummary::aggregates,
             [&] { interpolation = interpolation_from_corners(context, values, !modes_.is_default); });
  }
  if (!interpolation) return false;
  in_phase(context.exec, AmgSummary::patterns, [&] {
    Level& level = levels_[0];
    level.transfer.emplace(context, level.graph, std::move(*interpolation), level.block);
    levels_.emplace_back(context, level.transfer->patterns.coarse.graph, level.block);
  });
  summary_.interpolation = given_ ? AmgSummary::Interpolated::as_given : AmgSummary::Interpolated::from_corners;
  return true;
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
  const auto depth = static_cast<int>(l) - (summary_.interpolation != AmgSummary::Interpolated::no ? 1 : 0);
  const bool of_lines =
      depth > 0 && levels_[l - 1].graph.rows.total() < fewest_nodes_of_a_patch * level.graph.rows.total();
  in_phase(context.exec, AmgSummary::aggregates, [&] {
    strength = find_strength(context, values, options_.strength_threshold, depth, of_lines);
    hubs.restrain(context, level.graph, restraint, strength);
    aggregates = find_aggregates(context, level.graph, strength, level.block, modes_.count);
  });
  const auto nodes = static_cast<double>(level.graph.rows.total());
  if (depth == 0) summary_.pushed_share = static_cast<double>(context.sum(strength.misfits)) / nodes;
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
  summary_.levels.clear();
  for (const Level& level : levels_) {
    const Ownership& own = level.graph.rows;
    const bool has_halves = level.smoothed && level.smoothed->narrow && level.smoothed->narrow->has_halves();
    summary_.levels.push_back({own.total() * level.block, level.entries(), level.block, own.ranks_with_nodes(),
                               level.direct.has_value(), has_halves});
    if (level.smoothed) summary_.steps = static_cast<int>(level.smoothed->steps.size());
  }
  const Traffic traffic = context.largest(traffic_of_cycle(levels_, is_narrow() ? sizeof(float) : sizeof(Wide),
                                                           [this](std::size_t l) { return is_visited_twice(l); }));
  summary_.messages = traffic.messages;
  summary_.bytes = traffic.bytes;
  summary_.ranks = static_cast<int>(import_.graph.rows.starts.size()) - 1;
  summary_.chebyshev = summary_.hermitian && options_.smoother == AmgSmoother::chebyshev;
  summary_.relaxed = units_.misfit;
  summary_.misfit_share = units_.misfit_share;
  summary_.modes = modes_.is_default ? 0 : modes_.count;
  summary_.has_rotations = modes_.has_rotations;
}

#define NONZERO_INSTANTIATE(Wide, Exec) template class Hierarchy<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
