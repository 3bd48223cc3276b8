// The caller's lists of dofs, and the kernels on those rows of a vector. A place is a position in all the lists, one
// after the other. Each dof is kept once, at its last place.
//
//   lists    {4, 0}, {2, 4}      rows     0 2 4
//   places    0  1    2  3       places   1 2 3
#pragma once

#include <algorithm>
#include <nonzero/assembly/detail/constrained_map.hpp>

#include "core/lanes.hpp"

namespace nonzero::detail {

/// On the host.
struct DofPlaces {
  /// Two places in one list that name the same dof.
  struct Repeat {
    int earlier, later;
  };

  /// Refuses a dof that is not among the `rows`.
  DofPlaces(const DofLists& lists, Index rows, bool distributed);

  Index lists() const { return std::ssize(list_starts) - 1; }
  Index list_of(Index place) const {
    return std::upper_bound(list_starts.begin(), list_starts.end(), place) - list_starts.begin() - 1;
  }
  /// "dofs[3]", or "dofs[3] of list 1".
  std::string name(const char* array, Index place) const;

  std::vector<int> dofs;                 // of each place
  std::vector<Index> list_starts = {0};  // among the places
  std::vector<int> kept;                 // the places that count, ascending
  std::vector<Index> kept_starts;        // of each list among those
  std::vector<Repeat> repeats;
};

/// In each kernel, `row_of` takes the caller's row to that of the vectors.
template <class Scalar, class Exec>
class FixedDofs {
 public:
  FixedDofs(const Exec& exec, DofPlaces given) : host(std::move(given)) {
    std::vector<int> kept_rows;
    kept_rows.reserve(host.kept.size());
    for (const int place : host.kept) kept_rows.push_back(host.dofs[place]);
    rows = uploaded(exec, "Nonzero::Constrained::rows", kept_rows);
    places = uploaded(exec, "Nonzero::Constrained::places", host.kept);
    repeats_ = uploaded(exec, "Nonzero::Constrained::repeats", host.repeats);
  }

  void check(const Exec& exec, const char* function, const FixedValues<Scalar>& g, Index columns) const {
    if (std::ssize(g) != host.lists() && !serves_all_lists(g))
      fail(function, "fixed_at has ", g.size(), " arguments, but needs ", host.lists(), ": one for each list of dofs");
    for (Index list = 0; list < std::ssize(g); ++list) {
      const std::string name = g.size() == 1 ? "fixed_at" : join("argument ", list, " of fixed_at");
      if (!g[list].constant) {
        check_values(exec, function, name, list, g[list].values, columns);
      } else if (!is_finite(*g[list].constant)) {
        fail(function, name, " is not finite");
      }
    }
  }

  void check_values(const Exec& exec, const char* function, const std::string& name, Index list,
                    const Columns<const Scalar>& g, Index columns) const {
    const Index first = host.list_starts[list], count = host.list_starts[list + 1] - first;
    if (g.rows != count) fail(function, name, " has ", g.rows, " values, but there are ", count, " dofs");
    if (g.count != 1 && g.count != columns)
      fail(function, name, " has ", g.count, " columns, but needs 1, or one for each of the ", columns, " vectors");
    const Index bad = first_where(
        "Nonzero::Constrained::check", exec, count * g.count,
        NONZERO_LAMBDA(Index at) { return !is_finite(g(at / g.count, at % g.count)); });
    if (bad < count * g.count) fail(function, name, " is not finite in row ", bad / g.count);
    if (host.repeats.empty()) return;

    const DofPlaces::Repeat* const repeats = repeats_.data();
    const Index clash = first_where(
        "Nonzero::Constrained::repeats", exec, length(repeats_), NONZERO_LAMBDA(Index r) {
          const Index a = repeats[r].earlier - first, b = repeats[r].later - first;
          bool differ = false;
          for (Index k = 0; k < g.count && a >= 0 && a < count; ++k) differ = differ || g(a, k) != g(b, k);
          return differ;
        });
    if (clash == length(repeats_)) return;
    const auto [a, b] = host.repeats[clash];
    fail(function, "dof ", host.dofs[a], " is listed twice with different values, in the rows ", a - first, " and ",
         b - first, " of ", name);
  }

  /// u(dofs) = g
  void write(const Exec& exec, const Numbering& row_of, const FixedValues<Scalar>& g, Index first_column,
             const Columns<Scalar>& u) const {
    const auto count = static_cast<int>(u.count);
    for (Index list = 0; list < host.lists(); ++list) {
      const FixedList<Scalar>& given = g[serves_all_lists(g) ? 0 : list];
      const bool is_constant = given.constant.has_value();
      const Scalar constant = given.constant.value_or(Scalar(0));
      const Columns<const Scalar> values = given.values;
      const Index first = host.kept_starts[list], first_place = host.list_starts[list];
      const int *const row = rows.data() + first, *const place = places.data() + first;
      for_each(
          "Nonzero::Constrained::write", exec, (host.kept_starts[list + 1] - first) * count, NONZERO_LAMBDA(Index at) {
            const Index d = quotient(at, count), k = at - d * count;
            u(row_of(row[d]), k) =
                is_constant ? constant : values(place[d] - first_place, values.count == 1 ? 0 : first_column + k);
          });
    }
  }

  /// v(dofs) = 0
  void clear(const Exec& exec, const Numbering& row_of, const Columns<Scalar>& v) const {
    const int *const row = rows.data(), count = static_cast<int>(v.count);
    for_each(
        "Nonzero::Constrained::clear", exec, length(rows) * count, NONZERO_LAMBDA(Index at) {
          const Index d = quotient(at, count);
          v(row_of(row[d]), at - d * count) = 0;
        });
  }

  /// `listed` gets v(dofs) at the places that count, and 0 at the others.
  void read(const Exec& exec, const Columns<const Scalar>& v, const Columns<Scalar>& listed) const {
    const int *const row = rows.data(), *const place = places.data();
    for_each(
        "Nonzero::fill", exec, listed.rows * listed.count,
        NONZERO_LAMBDA(Index at) { listed(at / listed.count, at % listed.count) = 0; });
    for_each(
        "Nonzero::Constrained::read", exec, length(rows) * v.count,
        NONZERO_LAMBDA(Index at) { listed(place[at / v.count], at % v.count) = v(row[at / v.count], at % v.count); });
  }

  DofPlaces host;
  Array<int, Exec> rows, places;  // of each dof that is kept

 private:
  static bool serves_all_lists(const FixedValues<Scalar>& g) { return g.size() == 1 && g[0].constant; }

  Array<DofPlaces::Repeat, Exec> repeats_;
};

}  // namespace nonzero::detail
