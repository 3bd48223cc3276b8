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

class Tiers {
 public:
  static constexpr int most = 32;

  /// `occupied` says for each kind and each of its bins whether any row is in it. Returns the tier of each.
  std::vector<unsigned char> cut(const std::vector<double>& occupied);

  /// `occupied` says for each tier and bin whether the forces of any of its rows are in it. A tier in which they lie
  /// far apart gives its rows below `bin` to the new tier `to`.
  struct Split {
    int bin = 0, to = 0;
  };
  std::vector<Split> split(const double* occupied);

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

  /// Whether the tier looks like rows that a penalty holds, which a division by their diagonal solves.
  bool is_penalty(int tier) const;

  /// A positive diagonal preconditioner for a solver that has none; empty if the tiers are too alike to need it.
  PerTier balancing() const;

 private:
  void require_gains() const;

  mutable std::vector<Tier> list_;
  mutable PerTier gains_;
  bool are_alike_ = true, is_indefinite_ = false;
};

}  // namespace nonzero::detail
