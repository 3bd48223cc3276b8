#include "preconditioners/amg/diagnosis.hpp"

#include "sparse/diagonal.hpp"

namespace nonzero::detail {

/// Of all rows, as a sample would miss a few that are in other units.
struct Outliers {
  double rows;     // in which a mode's terms do not cancel, and are lopsided
  double largest;  // ratio of the terms' sizes, of any modes, or `lopsided` if that is more
};

namespace {

/// x to the power of `halves` / 2, from -2 to 2.
KOKKOS_INLINE_FUNCTION double half_power(double x, int halves) {
  const double power = halves == 0 ? 1 : halves == 1 || halves == -1 ? sqrt(x) : x;
  return halves < 0 ? 1 / power : power;
}

template <class Wide>
struct ModeReader {
  const Wide* vectors;  // or null
  int block, count;
  Numbering callers_row;

  KOKKOS_FUNCTION Wide operator()(Index i, int k) const {
    return vectors != nullptr ? vectors[callers_row(i) * count + k] : Wide(block == 1 || i % block == k ? 1 : 0);
  }
};

template <class Wide, class Exec>
ModeReader<Wide> reader_of(const GivenModes<Wide, Exec>& given, const Numbering& callers_row) {
  return {given.is_default ? nullptr : given.vectors.data(), given.block, given.count, callers_row};
}

/// Row by mode, with ghosts: the modes times the sizes of the diagonal, over `unit`, to the power of `halves` / 2.
template <class Wide, class Exec>
Buffer<Wide> scaled_modes(Context<Exec>& context, const LevelValues<Wide, Exec>& level, const ModeReader<Wide>& given,
                          int halves, double unit) {
  const auto modes = context.template take<Wide>(level.rows_and_ghosts() * given.count);
  Wide* const to = modes.data();
  const Wide* const diagonal = level.diagonal.data();
  for_each(
      "Nonzero::Amg::modes", context.exec, level.rows() * given.count, NONZERO_LAMBDA(Index at) {
        const Index i = quotient(at, given.count);
        to[at] = given(i, static_cast<int>(at - i * given.count)) *
                 (halves == 0 ? 1 : half_power(magnitude(diagonal[i]) / unit, halves));
      });
  return modes;
}

/// Of a sample of the rows, for the modes over the diagonal to the powers 0, 1/2 and 1. A row's misfit is its element
/// of A v, over that of D v. Dirichlet conditions and a mass term make it positive; a wrong v makes it negative too.
/// The modes fit unless hardly a row is null and many are negative, or several are wildly so. If nearly all are
/// negative, that is a shift of the spectrum, as in Helmholtz's equation, and no fault of v.
struct Misfits {
  double rows, null, below, wild, far_below[3];  // counts of rows
  double negative, size[3];                      // sums of misfits
};

/// A null row's terms cancel to three digits. A wild row's other terms are three times its diagonal one, and a far one
/// is worth a word in the report. The cap keeps one row from deciding a sum.
constexpr double null_misfit = 1e-3, far_misfit = -0.25, wild_misfit = -2, misfit_cap = 100;

/// Of the rows: the share that is null, or the mean negative misfit, where the modes fit; and the share below 0 that
/// shows a shift.
constexpr double least_null_share = 0.25, most_mean_negative = 1e-3, least_shifted_share = 0.9;

/// So many wild or lopsided rows do no harm to a symmetric cycle.
constexpr double harmless_rows = 2;

template <class Wide, class Exec>
Misfits sample_misfits(Context<Exec>& context, const LevelValues<Wide, Exec>& level, const Blocks<const Wide>& A,
                       bool adjoint, const Wide* modes, const Wide* diagonal) {
  constexpr Index most_samples = 4096, longest_sampled = 2048;
  const Index rows = level.rows(), samples = smaller(rows, most_samples);
  const int count = level.count, leading = level.leading;
  const auto found = context.template take<Misfits>(samples);
  Misfits* const of_row = found.data();
  const double* const beside = level.beside.data();
  for_each_in_lanes(
      "Nonzero::Amg::misfit", context.exec, samples, lane_bits(context.exec, samples, 32 * samples),
      NONZERO_LAMBDA(Index s, Lanes<Exec> lanes) {
        const Index i = samples == rows ? s : spread(s, rows);
        const ScalarRow row(A, i);
        Wide sums[3] = {};
        double own = 0;
        for (int k = 0; k < leading && beside[i] > 0 && row.degree < longest_sampled; ++k) {
          const Wide v = conjugate(modes[i * count + k]);
          own += squared(v);
          if (v == Wide(0)) continue;
          row.visit(lanes, [&](Index j, Index place) {
            const double ratio = magnitude(diagonal[i]) / magnitude(diagonal[j]);
            const Wide term =
                v * modes[j * count + k] * (row.values[place] / (adjoint ? conjugate(diagonal[i]) : diagonal[i]));
            for (int halves = 0; halves < 3; ++halves) sums[halves] += term * half_power(ratio, halves);
          });
        }
        Misfits misfits{own > 0 ? 1.0 : 0.0, 0, 0, 0, {}, 0, {}};
        for (int halves = 0; halves < 3; ++halves) {
          const double sum = real_part(lanes.sum(sums[halves])), misfit = own > 0 ? sum / own : 0;
          misfits.size[halves] = smaller(misfit_cap, magnitude(misfit));
          misfits.far_below[halves] = misfit < far_misfit ? 1 : 0;
          if (halves > 0) continue;
          misfits.negative = smaller(1.0, larger(0.0, -misfit));
          misfits.null = own > 0 && magnitude(misfit) < null_misfit ? 1 : 0;
          misfits.below = misfit < 0 ? 1 : 0;
          misfits.wild = misfit < wild_misfit ? 1 : 0;
        }
        if (lanes.own() == 0) of_row[s] = misfits;
      });
  Reduced<Misfits> all;
  for (const Misfits& misfits : context.download(of_row, samples)) all += Reduced<Misfits>{misfits};
  return context.sum(all.sums);
}

/// A row whose other terms of A v are this many times its diagonal one is lopsided. Finite elements stay below 5.
constexpr double lopsided = 16;

/// Sizes that are this many times as lopsided on one side as on the other come from that side's units.
constexpr double one_sided = 2;

/// For the modes over the `diagonal` to the power of `halves` / 2.
template <class Wide, class Exec>
Outliers find_outliers(Context<Exec>& context, const LevelValues<Wide, Exec>& level, bool adjoint, const Wide* modes,
                       const Wide* diagonal, int halves) {
  const Blocks<const Wide> A = adjoint ? level.adjoint_matrix() : level.matrix();
  const int count = level.count, leading = level.leading;
  const double* const beside = level.beside.data();
  const auto of_row = NONZERO_LAMBDA(Index i) {
    const double own = magnitude(diagonal[i]);
    if (beside[i] == 0 || (!adjoint && halves == 0 && beside[i] < lopsided * own)) return Outliers{0, 0};
    const ScalarRow row(A, i);
    double size = 0, sizes = 0, sums = 0;
    for (int k = 0; k < leading; ++k) {
      Wide sum = 0;
      row.visit(Lanes<Exec>{0, 1}, [&](Index j, Index place) {
        const Wide term = row.values[place] * modes[j * count + k] *
                          (halves == 0 ? 1 : half_power(own / magnitude(diagonal[j]), halves));
        sum += term;
        sizes += magnitude(term);
      });
      size += own * magnitude(modes[i * count + k]);
      sums += magnitude(modes[i * count + k]) > 0 ? magnitude(sum) : 0;
    }
    return size > 0 ? Outliers{sums > lopsided * size ? 1.0 : 0.0, smaller(0x1p60, sizes / size)} : Outliers{0, 0};
  };
  const Index most = max_of(
      "Nonzero::Amg::outliers", context.exec, level.rows(),
      NONZERO_LAMBDA(Index i) { return static_cast<Index>(of_row(i).largest); });
  const double largest = larger(lopsided, context.largest(static_cast<double>(most)));
  if (largest == lopsided) return {0, largest};
  return {
      context.sum(sum_of<double>(
          "Nonzero::Amg::outliers", context.exec, level.rows(), NONZERO_LAMBDA(Index i) { return of_row(i).rows; })),
      largest};
}

constexpr int probes = 4;

/// The sum of the probes' squares over the number of rows, where mirrors agree to about three digits.
constexpr double most_asymmetry = 1e-6;

/// A weight needs only a few digits. So its lower 32 bits hold a random key of its row, and one load fetches both.
KOKKOS_INLINE_FUNCTION double with_key(double weight, Index row) {
  const std::uint64_t bits = Bits<double>::of(weight) >> 32 << 32 | mix_bits(row) >> 32;
  memcpy(&weight, &bits, sizeof weight);
  return weight;
}
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t key_of(double weight) {
  return static_cast<std::uint32_t>(Bits<double>::of(weight));
}

/// Read with a sign, the difference of two keys is random, and changes its sign when they trade places. So it is after
/// a multiplication, which gives each probe its own. This brings its mean square to 1.
constexpr double unit_of_keys = 1.7320508 * 0x1p-31;
constexpr std::uint32_t next_probe = 0x9e3779b9;

struct Probes {
  double of[probes];
};

/// The binary exponent of a size. Intel's runtime for CPUs lacks `ilogb` on 32 lanes.
KOKKOS_FORCEINLINE_FUNCTION Index exponent_of(double size) { return Index(Bits<double>::of(size) >> 52) - 1023; }

}  // namespace

template <class Wide, class Exec>
void Diagnosis<Wide, Exec>::check(Context<Exec>& context, const Level& level, const Numbering& callers_row) {
  const Wide* const diagonal = level.diagonal.data();
  const double* const beside = level.beside.data();
  const Numbering own_row = callers_row.inverse();
  const Index bad = first_where(
      "Nonzero::Amg::check", context.exec, level.rows(),
      NONZERO_LAMBDA(Index i) { return !has_inverse(diagonal[own_row(i)]) || !is_finite(beside[own_row(i)]); });
  if (bad < level.rows()) {
    const auto entry = context.template take<Wide>(1);
    Wide* const found = entry.data();
    for_each(
        "Nonzero::Amg::check", context.exec, 1, NONZERO_LAMBDA(Index) { *found = diagonal[own_row(bad)]; });
    const Index row = level.graph->rows.first * level.block + bad;
    if (const Wide value = context.download(found, 1)[0]; !has_inverse(value))
      refuse_diagonal("Amg", row, magnitude(value));
    fail("Amg", "row ", row, " has an entry that is not finite");
  }
  context.ranks_in_step();
}

// Each probe adds up all entries, scaled to a diagonal of size 1, with random factors by which mirrors cancel.
template <class Wide, class Exec>
bool Diagnosis<Wide, Exec>::is_hermitian(Context<Exec>& context, const Level& level) {
  const Index rows = level.rows();
  const auto weights = context.template take<double>(level.rows_and_ghosts());
  const auto of_rows = context.template take<float>(rows * probes);
  double* const weight = weights.data();
  float* const found = of_rows.data();
  const Wide* const diagonal = level.diagonal.data();
  const double* const beside = level.beside.data();
  const Index first_row = level.graph->rows.first * level.block;
  for_each(
      "Nonzero::Amg::symmetry", context.exec, rows, NONZERO_LAMBDA(Index i) {
        weight[i] = beside[i] > 0 ? with_key(1 / sqrt(magnitude(diagonal[i])), first_row + i) : 0;
      });
  level.graph->columns.update(context, weight, level.block);
  const Blocks<const Wide> A = level.matrix();
  for_each_row(
      "Nonzero::Amg::symmetry", context.exec, *level.graph, level.block, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow row(A, i);
        const double own = weight[i];
        float sums[probes] = {};
        row.visit(lanes, [&](Index j, Index place) {
          const auto term = narrow_t<Wide>(row.values[place] * (own * weight[j]));
          std::uint32_t odd = key_of(own) - key_of(weight[j]), even = key_of(own) + key_of(weight[j]);
          for (int p = 0; p < probes; ++p, odd *= next_probe, even *= next_probe) {
            sums[p] += real_part(term) * static_cast<float>(static_cast<std::int32_t>(odd));
            if (is_complex<Wide>) sums[p] += imaginary_part(term) * static_cast<float>(static_cast<std::int32_t>(even));
          }
        });
        for (int p = 0; p < probes; ++p) {
          const float sum = lanes.sum(sums[p]);
          if (lanes.own() == 0) found[i * probes + p] = sum;
        }
      });
  const auto all = sum_over<Probes>(
      "Nonzero::Amg::symmetry", context.exec, context.ranks_in_step(), rows, NONZERO_LAMBDA(Index i, Probes & sums) {
        for (int p = 0; p < probes; ++p) sums.of[p] += found[i * probes + p];
      });
  double squares = 0;
  for (const double probe : all.of) squares += squared(probe * unit_of_keys);
  return squares <= most_asymmetry * static_cast<double>(level.graph->rows.total() * level.block);
}

template <class Wide, class Exec>
Units Diagnosis<Wide, Exec>::find_units(Context<Exec>& context, const Level& level, const GivenModes<Wide, Exec>& given,
                                        const Numbering& callers_row) {
  const NodeSet<Exec>& nodes = level.graph->columns;
  const auto modes = scaled_modes(context, level, reader_of(given, callers_row), 0, 1);
  nodes.update(context, modes.data(), level.block * level.count);
  const auto diagonal = nodes.with_ghosts(context, level.diagonal, level.block);
  const auto outliers = [&](bool adjoint, int halves) {
    return find_outliers(context, level, adjoint, modes.data(), diagonal.data(), halves);
  };
  const Outliers of_rows = outliers(false, 0), of_columns = level.hermitian ? of_rows : outliers(true, 0);
  Units units;
  const auto best_power = [&](const Blocks<const Wide>& A, bool adjoint) {
    const Misfits m = sample_misfits(context, level, A, adjoint, modes.data(), diagonal.data());
    const Outliers &own = adjoint ? of_columns : of_rows, &other = adjoint ? of_rows : of_columns;
    const bool other_units = level.hermitian
                                 ? own.rows > harmless_rows
                                 : own.largest > one_sided * other.largest || (own.rows > 0 && other.rows > 0);
    // Beside a support, a rotation about a distant axis looks wild in a shell.
    const bool often_null = m.null >= least_null_share * m.rows, is_tame = m.wild <= harmless_rows;
    const bool fit = (given.has_rotations && often_null && level.hermitian) ||
                     (!other_units && (m.negative <= most_mean_negative * m.rows || often_null) && is_tame);
    auto halves = fit ? 0 : static_cast<int>(std::min_element(m.size + (other_units ? 1 : 0), m.size + 3) - m.size);
    if (other_units && !level.hermitian &&
        outliers(adjoint, halves).largest > one_sided * outliers(adjoint, 3 - halves).largest)
      halves = 3 - halves;
    const bool is_shift = halves == 0 && is_tame && m.below > least_shifted_share * m.rows;
    units.misfit = units.misfit || !(fit || is_shift);
    if (level.hermitian && !is_shift && !(fit && given.has_rotations))
      units.misfit_share = m.far_below[halves] / larger(m.rows, 1.0);
    return 0.5 * halves;
  };
  units.right = best_power(level.matrix(), false);
  units.left = level.hermitian ? units.right : best_power(level.adjoint_matrix(), true);
  return units;
}

template <class Wide, class Exec>
bool Diagnosis<Wide, Exec>::start_level(Context<Exec>& context, Level& level, const GivenModes<Wide, Exec>& given,
                                        const Numbering& callers_row, const Units& units, Scaling& scaling) {
  const Exec& exec = context.exec;
  const Index rows = level.rows();
  const Wide* const diagonal = level.diagonal.data();
  const double* const beside = level.beside.data();
  constexpr Index bias = 2000, widest_unscaled = 60;  // binary exponents; the bias makes each positive
  const auto highest = NONZERO_LAMBDA(Index i) {
    return bias + exponent_of(larger(magnitude(diagonal[i]), beside[i]));
  };
  const auto lowest = NONZERO_LAMBDA(Index i) { return bias - exponent_of(magnitude(diagonal[i])); };
  struct Exponents {
    double above, below;
  };
  const auto range =
      context.largest(Exponents{static_cast<double>(max_of("Nonzero::Amg::range", exec, rows, highest) - bias),
                                static_cast<double>(max_of("Nonzero::Amg::range", exec, rows, lowest) - bias)});
  const bool scales = units.left + units.right > 0 || larger(range.above, range.below) > widest_unscaled;

  // In halves: the powers of the diagonal that divide the rows and the columns, and those that then multiply the modes.
  const int of_rows = units.left > units.right + 0.5   ? 2
                      : units.right > units.left + 0.5 ? 0
                                                       : 1,
            of_columns = 2 - of_rows;
  const auto modes_for = [&](int halves, double power) {
    return scaled_modes(context, level, reader_of(given, callers_row),
                        scales ? halves - static_cast<int>(2 * power) : 0,
                        std::ldexp(1.0, static_cast<int>(range.above - range.below) / 2));
  };
  level.right = modes_for(of_columns, units.right);
  level.left = level.hermitian ? level.right : modes_for(of_rows, units.left);
  level.relaxed = units.misfit;
  if (!scales) {
    scaling = {};
    return false;
  }

  const Scaling next{context.template take<double>(rows, Life::kept),
                     context.template take<double>(level.rows_and_ghosts(), Life::kept)};
  double *const left = next.left.data(), *const right = next.right.data();
  for_each(
      "Nonzero::Amg::scaling", exec, rows, NONZERO_LAMBDA(Index i) {
        left[i] = half_power(magnitude(diagonal[i]), -of_rows);
        right[i] = half_power(magnitude(diagonal[i]), -of_columns);
      });
  level.graph->columns.update(context, right, level.block);
  const auto values = context.template take<Wide>(level.values.size());
  const Blocks<const Wide> A = level.matrix();
  Wide* const scaled = values.data();
  constexpr double largest_entry = 0x1p100;  // sums of these still fit a float
  const Index bad = first_where(
      "Nonzero::Amg::scale", exec, rows, NONZERO_LAMBDA(Index i) {
        const ScalarRow row(A, i);
        bool fits = true;
        row.visit(Lanes<Exec>{0, 1}, [&](Index j, Index place) {
          const Wide value = scaled[row.values - A.values + place] = row.values[place] * (left[i] * right[j]);
          fits = fits && magnitude(value) < largest_entry;
        });
        return !fits;
      });
  if (bad < rows)
    fail("Amg",
         "an entry is over 1e30 times the diagonal entries of its row and column, outside the range of single "
         "precision");
  context.ranks_in_step();
  level.values = values;
  scaling = next;
  return true;
}

#define NONZERO_INSTANTIATE(Wide, Exec) template struct Diagnosis<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
