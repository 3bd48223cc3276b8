// The rows of T that are not empty, and the products with T and its adjoint on the rows of a vector. No master is tied,
// so both work in place. The masters that other ranks own are ghosts, and follow this rank's rows.
#pragma once

#include "assembly/fixed_dofs.hpp"

namespace nonzero::detail {

/// Sparse rows that refer to the caller's values of T.
template <class List>
struct TieRows {
  List rows = {};  // ascending
  List offsets = {}, others = {}, entries = {};
};

/// On the host.
struct TiePattern {
  /// `starts` has the first row of each rank, and their end. It refuses a T that does not fit, and chains within this
  /// rank, and communicates nothing. `given` may be null.
  TiePattern(const DofPlaces& dofs, const GivenTies* given, const std::vector<Index>& starts, int rank);

  /// Tells each owner which of its rows are masters here, and refuses those that are tied. Collective.
  void find_lent_rows(const Ranks& ranks, Index first_row);

  TieRows<std::vector<int>> by_tied, by_master;
  std::vector<Index> ghost_owners, ghost_rows;  // the latter are counted from the owner's first
  std::vector<int> lent;                        // this rank's rows that are masters on others
  std::vector<DofPlaces::Repeat> twins;         // entries of T that have to be equal, because their dof is listed twice
};

/// What a product takes in the place of each coefficient t: t, conj(t), -conj(t) or |t|^2.
enum class TieWeights { plain, conjugated, minus_conjugated, squared };

template <class Wide>
KOKKOS_FORCEINLINE_FUNCTION Wide weight_of(const Wide& t, TieWeights weights) {
  if (weights == TieWeights::plain) return t;
  if (weights == TieWeights::squared) return t * conjugate(t);
  return weights == TieWeights::conjugated ? conjugate(t) : -conjugate(t);
}

/// In each kernel, `row_of` takes the caller's row to that of the vectors. Products are collective.
template <class Scalar, class Exec>
class TiedDofs {
  using Wide = wide_t<Scalar>;
  using List = Array<int, Exec>;

 public:
  /// The exchange is null in a single process.
  TiedDofs(const Exec& exec, const TiePattern& pattern, const GivenTies* given, Index rows,
           std::shared_ptr<Exchange<Exec>> of_ghosts)
      : by_tied(upload(exec, pattern.by_tied)),
        values(given != nullptr ? given->values : TieValues()),
        exchange(std::move(of_ghosts)),
        owner_(given != nullptr ? given->owner : nullptr),
        by_master_(upload(exec, pattern.by_master)),
        lent_(uploaded(exec, "Nonzero::Constrained::lent", pattern.lent)),
        twins_(uploaded(exec, "Nonzero::Constrained::twins", pattern.twins)),
        rows_(rows) {}

  /// Refuses values of T that cannot be used, and allocates for products with that many columns.
  void check(const Exec& exec, const char* function, Index columns) const {
    const TieValues t = values;
    const int* const entry = by_tied.entries.data();
    const Index bad = first_where(
        "Nonzero::Constrained::check", exec, length(by_tied.entries),
        NONZERO_LAMBDA(Index e) { return !is_finite(t.get<Wide>(entry[e])); });
    if (bad < length(by_tied.entries))
      fail(function, "values[", element(exec, by_tied.entries, bad), "] of ties is not finite");
    const DofPlaces::Repeat* const twins = twins_.data();
    const Index clash = first_where(
        "Nonzero::Constrained::repeats", exec, length(twins_),
        NONZERO_LAMBDA(Index r) { return t.get<Wide>(twins[r].earlier) != t.get<Wide>(twins[r].later); });
    if (clash < length(twins_)) {
      const auto [a, b] = element(exec, twins_, clash);
      fail(function, "a dof is listed twice with different ties: values[", a, "] and values[", b, "] of ties differ");
    }
    if (!exchange) return;
    room_.lease(exec, room_rows() * columns);
    exchange->reserve(sizeof(Scalar) * columns);
  }

  /// u(dofs) += T u
  void add_masters(const Exec& exec, const Numbering& row_of, const Columns<Scalar>& u) const {
    const auto room = room_.lease(exec, room_rows() * u.count);
    const Columns<Scalar> ghosts = side_by_side(room.data, ghost_count(), u.count);
    if (exchange) {
      exchange->begin_update(exec, u.as_const(), row_of);
      exchange->end_update(exec, ghosts);
    }
    add_products(exec, by_tied, TieWeights::plain, row_of, u, ghosts);
  }

  /// r += T^H r(dofs)
  void pass_to_masters(const Exec& exec, const Numbering& row_of, const Columns<Scalar>& r,
                       TieWeights weights = TieWeights::conjugated) const {
    const Index count = r.count;
    const auto room = room_.lease(exec, room_rows() * count);
    const Columns<Scalar> ghosts = side_by_side(room.data, ghost_count(), count);
    add_products(exec, by_master_, weights, row_of, r, ghosts);
    if (!exchange) return;

    // The exchange knows only the caller's numbering, so it adds to a vector of its own.
    const Columns<Scalar> arrived = side_by_side(room.data + ghost_count() * count, rows_, count);
    const int* const lent = lent_.data();
    exchange->begin_add(exec, ghosts.as_const());
    for_each(
        "Nonzero::fill", exec, length(lent_) * count,
        NONZERO_LAMBDA(Index at) { arrived(lent[at / count], at % count) = 0; });
    exchange->end_add(exec, arrived);
    for_each(
        "Nonzero::Constrained::arrived", exec, length(lent_) * count,
        NONZERO_LAMBDA(Index at) { r(row_of(lent[at / count]), at % count) += arrived(lent[at / count], at % count); });
  }

  /// Adds to each of the rows of `t` its product with v. A ghost's row is set instead. It is public because nvcc allows
  /// device lambdas nowhere else.
  void add_products(const Exec& exec, const TieRows<List>& t, TieWeights weights, const Numbering& row_of,
                    const Columns<Scalar>& v, const Columns<Scalar>& ghosts) const {
    const int *const row = t.rows.data(), *const offsets = t.offsets.data(), *const other = t.others.data();
    const int *const entry = t.entries.data(), count = static_cast<int>(v.count);
    const TieValues coefficients = values;
    const Index sums = length(t.rows) * count, owned = rows_;
    for_each_in_lanes(
        "Nonzero::Constrained::ties", exec, sums, lane_bits(exec, sums, length(t.entries) * count),
        NONZERO_LAMBDA(Index at, Lanes<Exec> lanes) {
          const Index s = quotient(at, count), k = at - s * count;
          Wide sum = 0;
          for (int e = offsets[s] + lanes.own(); e < offsets[s + 1]; e += lanes.count()) {
            const Scalar x = other[e] < owned ? v(row_of(other[e]), k) : ghosts(other[e] - owned, k);
            sum += weight_of(coefficients.get<Wide>(entry[e]), weights) * Wide(x);
          }
          sum = lanes.sum(sum);
          if (lanes.own() > 0) return;
          if (row[s] < owned) {
            v(row_of(row[s]), k) += Scalar(sum);
          } else {
            ghosts(row[s] - owned, k) = Scalar(sum);
          }
        });
  }

  Index ghost_count() const { return exchange ? exchange->ghosts() : 0; }

  TieRows<List> by_tied;
  TieValues values;
  std::shared_ptr<Exchange<Exec>> exchange;

 private:
  static TieRows<List> upload(const Exec& exec, const TieRows<std::vector<int>>& t) {
    const auto up = [&](const std::vector<int>& list) { return uploaded(exec, "Nonzero::Constrained::ties", list); };
    return {up(t.rows), up(t.offsets), up(t.others), up(t.entries)};
  }

  Index room_rows() const { return ghost_count() + (length(lent_) > 0 ? rows_ : 0); }

  std::shared_ptr<const void> owner_;  // of the values
  TieRows<List> by_master_;
  Array<int, Exec> lent_;
  Array<DofPlaces::Repeat, Exec> twins_;
  Index rows_;
  ScratchVector<Scalar, Exec> room_;
};

}  // namespace nonzero::detail
