#include "assembly/elimination.hpp"

#include "sparse/export.hpp"
#include "sparse/galerkin.hpp"
#include "sparse/import.hpp"

namespace nonzero::detail {
namespace {

/// I + sign T, with the rows of T at those of their dofs.
template <class Scalar, class Exec>
SplitMatrix<wide_t<Scalar>, Exec> identity_with_ties(const Exec& exec, const TiedDofs<Scalar, Exec>& tied, Index n,
                                                     double sign) {
  using Wide = wide_t<Scalar>;
  const auto& t = tied.by_tied;
  const int *const row = t.rows.data(), *const starts = t.offsets.data(), *const master = t.others.data();
  const int* const entry = t.entries.data();
  const TieValues weights = tied.values;
  const Index count = length(t.rows);

  const auto offsets = filled<Index, Exec>(exec, "Nonzero::offsets", n + 1, 1);
  const auto ghost_offsets = allocate<int, Exec>("Nonzero::offsets", count + 1);
  for_each(
      "Nonzero::Constrained::count", exec, count, NONZERO_LAMBDA(Index s) {
        const Index first_ghost = bisect(starts[s], starts[s + 1], [&](Index e) { return master[e] >= n; });
        offsets(row[s]) += first_ghost - starts[s];
        ghost_offsets(s) = static_cast<int>(starts[s + 1] - first_ghost);
      });
  const auto columns = allocate<int, Exec>("Nonzero::columns", counts_to_offsets(exec, offsets));
  const auto ghost_columns = allocate<int, Exec>("Nonzero::columns", counts_to_offsets(exec, ghost_offsets));
  const auto values = allocate<Wide, Exec>("Nonzero::values", length(columns));
  const auto ghost_values = allocate<Wide, Exec>("Nonzero::values", length(ghost_columns));
  for_each(
      "Nonzero::Constrained::identity", exec, n, NONZERO_LAMBDA(Index i) {
        columns(offsets(i)) = static_cast<int>(i);
        values(offsets(i)) = 1;
      });
  for_each(
      "Nonzero::Constrained::ties", exec, count, NONZERO_LAMBDA(Index s) {
        Index own = offsets(row[s]) + 1, ghost = ghost_offsets(s);
        for (int e = starts[s]; e < starts[s + 1]; ++e) {
          const Wide value = sign * weights.get<Wide>(entry[e]);
          if (master[e] < n) {
            columns(own) = master[e];
            values(own++) = value;
          } else {
            ghost_columns(ghost) = static_cast<int>(master[e] - n);
            ghost_values(ghost++) = value;
          }
        }
      });
  return {{unchecked, n, n, offsets, columns, values},
          {exec, unchecked, count, tied.ghost_count(), ghost_offsets, ghost_columns, ghost_values},
          t.rows,
          tied.exchange};
}

/// Q^H A Q, for Q = I + sign T.
template <class Scalar, class Exec>
NodeMatrix<wide_t<Scalar>, Exec> through_ties(Context<Exec>& context, const SplitMatrix<Scalar, Exec>& given,
                                              const TiedDofs<Scalar, Exec>& tied, double sign) {
  const auto A = imported(context, "Constrained", given);
  const auto Q = imported(context, "Constrained", identity_with_ties(context.exec, tied, given.local.rows(), sign));
  return Galerkin<Exec>::of(context, A.graph, Q.graph).matrix(context, A.blocks(), Q.blocks());
}

/// The first entry on the diagonal in row i, or -1.
KOKKOS_INLINE_FUNCTION Index first_diagonal_entry(const Index* offsets, const int* columns, Index i) {
  for (Index e = offsets[i]; e < offsets[i + 1]; ++e) {
    if (columns[e] == i) return e;
  }
  return -1;
}

/// A itself if each of the `rows` has a diagonal entry. Otherwise a copy that has them, in which sorted rows stay so.
template <class Scalar, class Exec>
Entries<Scalar, Exec> with_diagonal_entries(const Exec& exec, const Entries<Scalar, Exec>& A,
                                            const Array<int, Exec>& rows) {
  const auto a = A.view();
  const auto lacks_one = NONZERO_LAMBDA(Index d) {
    return first_diagonal_entry(a.row_offsets, a.columns, rows(d)) < 0;
  };
  if (first_where("Nonzero::Constrained::diagonal", exec, length(rows), lacks_one) == length(rows)) return A;

  const Index n = A.rows();
  const auto added = filled<Index, Exec>(exec, "Nonzero::offsets", n + 1);
  for_each(
      "Nonzero::Constrained::count", exec, length(rows),
      NONZERO_LAMBDA(Index d) { added(rows(d)) = lacks_one(d) ? 1 : 0; });
  const auto columns = allocate<int, Exec>("Nonzero::columns", A.nnz() + counts_to_offsets(exec, added));
  const auto values = allocate<Scalar, Exec>("Nonzero::values", length(columns));
  const auto offsets = allocate<Index, Exec>("Nonzero::offsets", n + 1);
  for_each(
      "Nonzero::Constrained::widen", exec, n + 1, NONZERO_LAMBDA(Index i) {
        Index to = offsets(i) = a.row_offsets[i] + added(i);
        if (i == n) return;
        bool is_due = added(i + 1) > added(i);
        for (Index e = a.row_offsets[i]; e < a.row_offsets[i + 1] || is_due; ++to) {
          const bool is_new = is_due && (e == a.row_offsets[i + 1] || a.columns[e] > i);
          columns(to) = is_new ? static_cast<int>(i) : a.columns[e];
          values(to) = is_new ? Scalar(0) : a.values[e++];
          is_due = is_due && !is_new;
        }
      });
  wait_for(exec);
  return {unchecked, n, n, offsets, columns, values};
}

/// New values, with 0 in the rows and columns that are marked. `row_of` may be null if A has all rows.
template <class Scalar, class Exec, class Offset>
CrsMatrix<Scalar, Exec, int, Offset> without_marked(const Exec& exec, const CrsMatrix<Scalar, Exec, int, Offset>& A,
                                                    const int* row_of, const char* row_marks,
                                                    const char* column_marks) {
  const auto values = allocate<Scalar, Exec>("Nonzero::Constrained::values", A.nnz());
  Scalar* const to = values.data();
  const auto a = A.view();
  for_each_in_lanes(
      "Nonzero::Constrained::eliminate", exec, a.rows, lane_bits(exec, a.rows, A.nnz()),
      NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const char mark = row_marks[row_of != nullptr ? row_of[i] : i];
        for (Index e = a.row_offsets[i] + lanes.own(), end = a.row_offsets[i + 1]; e < end; e += lanes.count())
          to[e] = (mark | column_marks[a.columns[e]]) != 0 ? Scalar(0) : a.values[e];
      });
  return {exec, unchecked, A.rows(), A.cols(), A.row_offsets(), A.columns(), values};
}

template <class Exec>
void mark_rows(const Exec& exec, const Array<int, Exec>& rows, char* marks) {
  for_each(
      "Nonzero::Constrained::mark", exec, length(rows), NONZERO_LAMBDA(Index d) { marks[rows(d)] = 1; });
}

template <class Scalar, class Exec>
void set_diagonal_entries(const Exec& exec, const Entries<Scalar, Exec>& A, const Array<int, Exec>& rows,
                          const Scalar* D) {
  const auto a = A.view();
  for_each(
      "Nonzero::Constrained::diagonal", exec, length(rows),
      NONZERO_LAMBDA(Index d) { a.values[first_diagonal_entry(a.row_offsets, a.columns, rows(d))] = D[d]; });
}

template <class Scalar, class Exec>
void choose_diagonal(const Exec& exec, const SplitMatrix<Scalar, Exec>& K, const Array<int, Exec>& rows, Scalar* D) {
  const auto a = K.local.view();
  for_each(
      "Nonzero::Constrained::diagonal", exec, length(rows), NONZERO_LAMBDA(Index d) {
        Scalar own = 0;
        real_t<Scalar> largest = 0;
        a.visit_row(rows(d), [&](Index j, const Scalar& value) {
          if (j == rows(d)) own += value;
          if (is_finite(value)) largest = larger(largest, magnitude(value));
        });
        D[d] = own != Scalar(0) && is_finite(own) ? own : Scalar(largest > 0 ? largest : 1);
      });
}

}  // namespace

template <class Scalar, class Exec>
Array<Scalar, Exec> Elimination<Scalar, Exec>::diagonal(const Split& K) const {
  Array<Scalar, Exec> D;
  together(ranks, [&] { D = allocate<Scalar, Exec>("Nonzero::Constrained::diagonal", length(fixed.rows)); });
  choose_diagonal(exec, K, fixed.rows, D.data());
  return D;
}

// The columns of I + T for the free dofs are those of P, and the others are cleared afterwards.
template <class Scalar, class Exec>
auto Elimination<Scalar, Exec>::entries(const Split& K, const Array<Scalar, Exec>& D) const -> Split {
  Split A = K;
  if (tied != nullptr) {
    together(ranks, [&] {
      Context<Exec> context(exec, ranks, K);
      A = as_split<Scalar>(exec, through_ties(context, K, *tied, 1));
      if (context.is_alone()) A.exchange = K.exchange;
    });
  }
  const Index n = A.local.rows(), ghosts = A.exchange ? A.exchange->ghosts() : 0;
  Array<char, Exec> marks;
  together(ranks, [&] {
    marks = filled<char, Exec>(exec, "Nonzero::Constrained::marks", n + ghosts);
    if (A.exchange) A.exchange->reserve(sizeof(char));
  });
  mark_rows(exec, fixed.rows, marks.data());
  if (A.exchange) {
    A.exchange->begin_update(exec, Columns<const char>{marks.data(), n});
    A.exchange->end_update(exec, Columns<char>{marks.data() + n, ghosts});
  }
  Split result = A;
  together(ranks, [&] {
    const auto local = with_diagonal_entries(exec, A.local, fixed.rows);
    result.local = without_marked(exec, local, nullptr, marks.data(), marks.data());
    if (A.ghost.nnz() > 0)
      result.ghost = without_marked(exec, A.ghost, A.ghost_rows.data(), marks.data(), marks.data() + n);
    set_diagonal_entries(exec, result.local, fixed.rows, D.data());
    wait_for(exec);
  });
  return result;
}

template <class Scalar, class Exec>
GlobalRows<Scalar, Exec> Elimination<Scalar, Exec>::exported(const Split& K, const Array<Scalar, Exec>& D) const {
  const Split A = entries(K, D);
  GlobalRows<Scalar, Exec> result{};
  together(ranks, [&] {
    Context<Exec> context(exec, ranks, A);
    result = as_global_rows<Scalar>(
        exec, tied != nullptr ? through_ties(context, A, *tied, -1) : imported(context, "eliminate", A));
  });
  return result;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct Elimination<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
