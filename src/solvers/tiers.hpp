// A tier is a set of rows of like size, with the unknowns of the same numbers: the rows of a penalty, the multipliers,
// or a field in other units. A solve is judged tier by tier, so that no row can hide another. This file has what the
// host knows of them; row_tiers.hpp finds them.
#pragma once

#include <functional>
#include <vector>

namespace nonzero::detail {

using PerTier = std::vector<double>;

/// The Euclidean norm.
double norm_of(const PerTier& parts);

/// Sizes are sorted into bins of a factor of 4, over the whole range of a double.
inline constexpr int size_bins = 1024;

/// Rows are binned by their diagonal entry, or by all their entries if that is zero.
enum RowKind { positive_diagonal, negative_diagonal, zero_diagonal, row_kinds };

struct Tier {
  bool is_constraint = false;  // it has no diagonal
  double rows = 0;
};

/// Bins that make one tier, from the largest down.
struct Stretch {
  int top, last;
  bool is_first;  // of its group
};

class Tiers {
 public:
  static constexpr int most = 128;

  /// Says for each group of rows and each bin whether any of those rows is in it.
  using Occupied = std::vector<double>;
  /// The tier of the rows of each group and bin.
  using Table = std::vector<unsigned char>;

  /// Makes the tiers. The groups are the kinds of rows.
  Table cut(const Occupied& by_size);

  // In these, the groups are the tiers. The table is empty if none has been split.

  /// Narrows the tiers of constraints by a second measure of their size.
  Table split_constraints(const Occupied& by_size);
  /// Splits each tier at its first gap between the forces on its rows.
  Table split_at_gaps(const Occupied& by_force);

  int count() const { return static_cast<int>(list_.size()); }
  const Tier& operator[](int tier) const { return list_[tier]; }

  /// Whether all rows are so alike that the plain norm is worth trying first.
  bool are_alike() const { return are_alike_; }

  /// Whether the diagonal shows that A is not definite.
  bool is_indefinite() const { return is_indefinite_; }

  /// |A x| on the rows of tier `to`, for a rough x of norm 1 on tier `from`. The first call measures them all, with a
  /// product for each tier, and is collective.
  double gain(int to, int from) const;
  double rows(int tier) const;

  /// Fills in `rows`, and returns the gains, row by row.
  std::function<PerTier(std::vector<Tier>&)> measure;

  /// The first call probes A with two products, and is collective. It compares A with its adjoint if the method
  /// `conjugates`, and else with its transpose.
  std::function<bool(bool conjugates)> is_unsymmetric;

  /// Whether the tier looks like rows that a penalty holds, which a division by their diagonal solves.
  bool is_penalty(int tier) const;

  /// A positive diagonal preconditioner for a solver that has none; empty if the tiers are too alike to need it.
  PerTier balancing() const;

 private:
  Table split(const Occupied& occupied, const std::function<bool(int tier, const Stretch&, int bin)>& ends);
  void require_gains() const;

  mutable std::vector<Tier> list_;
  mutable PerTier gains_;
  bool are_alike_ = true, is_indefinite_ = false;
};

}  // namespace nonzero::detail
