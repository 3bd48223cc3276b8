// Finds the tier (tiers.hpp) of each row of an operator. It needs only products and, where there is one to be had, the
// diagonal. Each solve looks anew, so it sees new values.
#pragma once

#include <array>

#include "solvers/method.hpp"
#include "solvers/table_sums.hpp"

namespace nonzero::detail {

/// As kernels capture it.
struct TierOfRow {
  const unsigned char* tiers = nullptr;  // null if there is one

  KOKKOS_FORCEINLINE_FUNCTION int operator()(Index row) const { return tiers != nullptr ? tiers[row] : 0; }
};

KOKKOS_FORCEINLINE_FUNCTION int bin_of(double size) {
  std::uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  return static_cast<int>(bits >> 53) % size_bins;
}

/// Of either sign, and a size from 1 to 2. A sum of terms times these hardly cancels, so it has the size of its terms.
KOKKOS_FORCEINLINE_FUNCTION float rough(Index row, std::uint64_t seed) {
  const std::uint64_t bits = mix_bits(std::uint64_t(row) + (seed << 40));
  return (bits % 2 == 0 ? 1.0F : -1.0F) * (1 + static_cast<float>(bits >> 48) * 0x1p-16F);
}

/// The diagonal of A in the solve's numbering. It is all 0 for an operator that hides it.
template <class Scalar>
struct DiagonalOfRow {
  const Scalar* entries = nullptr;  // in the caller's numbering
  Numbering callers_row = {};

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(Index row) const {
    return entries != nullptr ? entries[callers_row(row)] : Scalar(0);
  }
};

/// The kind and the bin of a row as one number, or -1 for an empty row.
template <class Scalar>
struct RowBin {
  DiagonalOfRow<Scalar> diagonal;
  const Scalar *first = nullptr, *second = nullptr;  // products with rough vectors

  static constexpr int unknown = zero_diagonal * size_bins;

  KOKKOS_FUNCTION int operator()(Index i) const {
    const Scalar entry = diagonal(i);
    if (entry != Scalar(0))
      return (real_part(entry) < 0 ? negative_diagonal : positive_diagonal) * size_bins + bin_of(magnitude(entry));
    if (first == nullptr) return unknown;
    const double size = larger(magnitude(first[i]), magnitude(second[i]));
    return size == 0 ? -1 : (diagonal.entries != nullptr ? unknown : 0) + bin_of(size);
  }
};

/// The tier of a row and the bin of `size(row)` as one number, or -1 if that is 0.
template <class Size>
struct BinInTier {
  TierOfRow tier_of;
  Size size;

  KOKKOS_FUNCTION int operator()(Index i) const {
    const double found = size(i);
    return found == 0 ? -1 : tier_of(i) * size_bins + bin_of(found);
  }
};

/// All its functions are collective. They are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
struct RowTiers {
  const Exec& exec;
  const Ranks* ranks;
  Index n;
  const LinearMap<Scalar, Exec>* A = nullptr;
  const Constraints<Scalar, Exec>* constraints = nullptr;
  Workspace<Exec>& spare;  // the method's, which it does not need between runs
  Workspace<Exec>& own;

  Tiers tiers = {};
  TierOfRow tier_of = {};
  DiagonalOfRow<Scalar> diagonal = {};
  unsigned char *of_rows = nullptr, *flags = nullptr;
  double* table = nullptr;

  static constexpr Index most_flags = Index(Tiers::most) * size_bins;

  /// Takes its arrays. The caller then requires the workspace.
  void prepare() {
    of_rows = own.template take<unsigned char>(n);
    flags = own.template take<unsigned char>(most_flags);
    table = own.template take<double>(Tiers::most * most_columns);
    tiers.measure = [this](std::vector<Tier>& list) { return measure_gains(list); };
    tiers.is_unsymmetric = [this, known = std::optional<bool>()](bool conjugates) mutable {
      if (!known) known = is_unsymmetric(conjugates);
      return *known;
    };
  }

  std::pair<Scalar*, Scalar*> two_spare_vectors(int count = 1) const {
    spare.rewind();
    Scalar* const first = spare.template take<Scalar>(n * count);
    Scalar* const second = spare.template take<Scalar>(n * count);
    spare.require(ranks);
    return {first, second};
  }

  std::uint64_t own_seed(int seed) const { return seed + Tiers::most * 2 * (ranks != nullptr ? ranks->rank() : 0); }

  /// y = A z, for a z that is rough on one tier, or on all if that is -1. If it is `scaled`, z is in the units in which
  /// the diagonal is 1.
  void probe(int tier, int seed, Scalar* z, Scalar* y, bool scaled = false) const {
    const TierOfRow of = tier_of;
    const DiagonalOfRow<Scalar> entry = diagonal;
    const std::uint64_t own_one = own_seed(seed);
    for_each(
        "Nonzero::solver::probe", exec, n, NONZERO_LAMBDA(Index i) {
          const double size = !scaled ? 1 : entry(i) != Scalar(0) ? 1 / sqrt(double(magnitude(entry(i)))) : 0;
          z[i] = make_scalar<Scalar>(tier < 0 || of(i) == tier ? size * rough(i, own_one) : 0, 0);
        });
    if (constraints != nullptr) constraints->clear(exec, {z, n});
    (*A)(exec, z, y);
  }

  /// Without a diagonal, `room` holds a first probe of all rows already.
  void find(Scalar* room) {
    RowBin<Scalar> bin{diagonal};
    const bool has_diagonal = diagonal.entries != nullptr;
    Tiers::Occupied taken = has_diagonal ? occupied(row_kinds, bin) : Tiers::Occupied();
    if (!has_diagonal || taken[bin.unknown] > 0) {
      const auto [z, y] = two_spare_vectors();
      if (has_diagonal) probe(-1, 0, z, room);
      probe(-1, 1, z, y);
      bin.first = room;
      bin.second = y;
      taken = occupied(row_kinds, bin);
    }
    const Tiers::Table tier_of_bins = tiers.cut(taken);
    if (tiers.count() > 1) sort_rows(tier_of_bins, bin);
    if (tiers.count() > 2 && tiers[tiers.count() - 1].is_constraint) split_constraints(room);
  }

  /// Among unknowns in several units, the size of a constraint's entries does not tell its own unit.
  void split_constraints(Scalar* room) {
    const auto vectors = two_spare_vectors();
    const Scalar* const y = vectors.second;
    probe(-1, 0, vectors.first, room, true);
    probe(-1, 1, vectors.first, vectors.second, true);
    split_by(
        &Tiers::split_constraints,
        NONZERO_LAMBDA(Index i) { return double(larger(magnitude(room[i]), magnitude(y[i]))); });
  }

  /// Splits tiers by `size(row)`, under a rule of Tiers. Returns whether it did.
  template <class Size>
  bool split_by(Tiers::Table (Tiers::*rule)(const Tiers::Occupied&), const Size& size) {
    const BinInTier<Size> bin{tier_of, size};
    const Tiers::Table tier_of_bins = (tiers.*rule)(occupied(tiers.count(), bin));
    if (!tier_of_bins.empty()) sort_rows(tier_of_bins, bin);
    return !tier_of_bins.empty();
  }

  /// A row without a bin stays where it is.
  template <class Bin>
  void sort_rows(const Tiers::Table& tier_of_bins, const Bin& bin) {
    copy_to_device(exec, tier_of_bins, flags);
    const TierOfRow before = tier_of;
    unsigned char *const result = of_rows, *const tier_of_bin = flags;
    for_each(
        "Nonzero::solver::tiers", exec, n, NONZERO_LAMBDA(Index i) {
          const int found = bin(i);
          result[i] = found < 0 ? static_cast<unsigned char>(before(i)) : tier_of_bin[found];
        });
    wait_for(exec);
    tier_of = {of_rows};
  }

  /// 1 for each of the bins that a row of any rank is in, and else 0.
  template <class Bin>
  Tiers::Occupied occupied(int groups, const Bin& bin) const {
    const int bins = groups * size_bins;
    unsigned char* const found = flags;
    fill(exec, found, bins, 0);
    for_each(
        "Nonzero::solver::bins", exec, n, NONZERO_LAMBDA(Index i) {
          const int at = bin(i);
          if (at >= 0 && found[at] == 0) found[at] = 1;
        });
    const std::vector<unsigned char> own_bins = downloaded(exec, Array<const unsigned char, Exec>(found, bins));
    Tiers::Occupied all(own_bins.begin(), own_bins.end());
    if (ranks != nullptr) ranks->largest(all.data(), bins);
    return all;
  }

  struct GainSums {
    Norm y, z;
    double rows = 0;
  };

  PerTier measure_gains(std::vector<Tier>& list) const {
    const int count = tiers.count();
    const auto vectors = two_spare_vectors();
    Scalar *const z = vectors.first, *const y = vectors.second;
    PerTier gains(static_cast<std::size_t>(count) * count);
    for (int from = 0; from < count; ++from) {
      probe(from, 2 + from, z, y);
      const std::vector<GainSums> sums = sum_by_tier<GainSums>(
          "Nonzero::solver::gains", 1, NONZERO_LAMBDA(Index i, int, GainSums& own_sums) {
            own_sums.y.add(y[i]);
            own_sums.z.add(z[i]);
            own_sums.rows += z[i] != Scalar(0) ? 1 : 0;
          });
      list[from].rows = sums[from].rows;
      for (int to = 0; to < count && sums[from].rows > 0; ++to)
        gains[to * count + from] = sums[to].y.value() / sums[from].z.value();
    }
    return gains;
  }

  struct ProbeSums {
    Dot<Scalar> zy;
    Norm y;
  };

  /// Compares z0 . A z1 with A z0 . z1.
  bool is_unsymmetric(bool conjugates) const {
    const auto vectors = two_spare_vectors();
    const Scalar* const y = vectors.second;
    std::array<ProbeSums, 2> sums;
    for (const int seed : {0, 1}) {
      probe(-1, seed, vectors.first, vectors.second);
      const std::uint64_t other = own_seed(1 - seed);
      sums.at(seed) = sum_table<ProbeSums>(
          "Nonzero::solver::symmetry", exec, ranks, own.sums, n, 1, 1,
          NONZERO_LAMBDA(Index i, int, int, ProbeSums& own_sums) {
            own_sums.zy.add(Scalar(rough(i, other)), y[i]);
            own_sums.y.add(y[i]);
          })[0];
    }
    const auto mirror = sums[1].zy.value();
    return magnitude(sums[0].zy.value() - (conjugates ? conjugate(mirror) : mirror)) >
           std::sqrt(epsilon<Scalar>) * sums[0].y.value();
  }

  /// What `body(row, column, sums)` adds up, as the element `tier * columns + column`.
  template <class Sums, class Body>
  std::vector<Sums> sum_by_tier(const char* label, int columns, const Body& body) const {
    const TierOfRow of = tier_of;
    return sum_table<Sums>(
        label, exec, ranks, own.sums, n, tiers.count(), columns, NONZERO_LAMBDA(Index i, int tier, int k, Sums& sums) {
          if (of(i) == tier) body(i, k, sums);
        });
  }

  /// Each element of `to` gets the factor of its column and tier, times that of `from` if there is one. A factor need
  /// not fit in a float, and one of 0, or none, does not read `from`.
  void scale(const std::vector<PerTier>& factors, const Scalar* from, Scalar* to) const {
    const int columns = static_cast<int>(factors.size()), count = tiers.count();
    std::vector<double> all(static_cast<std::size_t>(columns) * count);
    for (int k = 0; k < columns; ++k) std::copy(factors[k].begin(), factors[k].end(), all.begin() + k * count);
    copy_to_device(exec, all, table);
    const double* const factor_of = table;
    const TierOfRow of = tier_of;
    for_each_element(
        "Nonzero::solver::scale", exec, n, columns, NONZERO_LAMBDA(Index i, int k) {
          const double factor = factor_of[k * count + of(i)];
          const Index at = i * columns + k;
          to[at] = factor == 0 || from == nullptr ? make_scalar<Scalar>(factor, 0)
                                                  : Scalar(widen<double>(from[at]) * factor);
        });
    wait_for(exec);
  }
};

}  // namespace nonzero::detail
