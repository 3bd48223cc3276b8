// From a list of contributions, each to a row and a column, to a sorted CRS pattern and the contributions of
// each of its entries. Summing by entry then needs no atomics, and gives the same bits on every run.
#pragma once

#include <nonzero/formats/detail/pattern.hpp>
#include <nonzero/formats/detail/segments.hpp>

namespace nonzero::detail {

template <class Space, class Ordinal, class Offset>
struct SumPlan {
  Index rows = 0, cols = 0;
  Array<Offset, Space> offsets;
  Array<Ordinal, Space> columns;
  Buckets<Offset, Space> sources;  // of each entry, ascending

  CrsPattern<Space, Ordinal, Offset> pattern() const { return {rows, cols, offsets, columns}; }

  /// The pattern, which it shares, with zero values.
  template <class Scalar, class Exec>
  CrsMatrix<Scalar, Space, Ordinal, Offset> matrix(const Exec& exec) const;
};

template <class Space, class Ordinal, class Offset>
template <class Scalar, class Exec>
CrsMatrix<Scalar, Space, Ordinal, Offset> SumPlan<Space, Ordinal, Offset>::matrix(const Exec& exec) const {
  const auto zeros = filled<Scalar, Space>(exec, "Nonzero::values", length(columns));
  wait_for(exec);
  return {unchecked, rows, cols, offsets, columns, zeros};
}

template <class Ordinal>
struct ByIndexThenPosition {
  const Ordinal* columns;

  template <class Item>
  KOKKOS_FUNCTION bool operator()(Item a, Item b) const {
    return columns[a] < columns[b] || (columns[a] == columns[b] && a < b);
  }
};

template <class T>
struct ElementOf {
  const T* array;

  KOKKOS_FUNCTION Index operator()(Index i) const { return static_cast<Index>(array[i]); }
};

/// Contribution k goes to (`row_of[k]`, `column_of[k]`), or nowhere if that row is negative.
template <class Space, class Offset, class Exec, class Row, class Ordinal>
SumPlan<Space, Ordinal, Offset> make_sum_plan(const Exec& exec, Index rows, Index cols, Index count, const Row* row_of,
                                              const Ordinal* column_of) {
  const auto by_row =
      bucket_by<Offset, Space>(exec, count, rows, ElementOf<Row>{row_of}, ByIndexThenPosition<Ordinal>{column_of});
  const Offset *const begins = by_row.offsets.data(), *const items = by_row.items.data();
  const Index kept = length(by_row.items);

  const auto entries_before = allocate<Offset, Space>("Nonzero::sum_plan::ranks", kept + 1);
  for_each_entry(
      "Nonzero::sum_plan::mark", exec, by_row.offsets, kept, NONZERO_LAMBDA(Index row, Index k) {
        entries_before(k) = k == Index(begins[row]) || column_of[items[k]] != column_of[items[k - 1]] ? 1 : 0;
      });
  const Index entries = counts_to_offsets(exec, entries_before);

  const auto offsets = allocate<Offset, Space>("Nonzero::row_offsets", rows + 1);
  const auto columns = allocate<Ordinal, Space>("Nonzero::columns", entries);
  const auto starts = allocate<Offset, Space>("Nonzero::sum_plan::starts", entries + 1);
  for_each(
      "Nonzero::sum_plan::offsets", exec, rows + 1,
      NONZERO_LAMBDA(Index i) { offsets(i) = entries_before(begins[i]); });
  for_each(
      "Nonzero::sum_plan::entries", exec, kept + 1, NONZERO_LAMBDA(Index k) {
        if (k < kept && entries_before(k + 1) == entries_before(k)) return;
        starts(entries_before(k)) = static_cast<Offset>(k);
        if (k < kept) columns(entries_before(k)) = column_of[items[k]];
      });
  wait_for(exec);
  return {rows, cols, offsets, columns, {starts, by_row.items}};
}

/// Sets each element of `result`, or adds to it, the sum of `term(item)` over its bucket's items from `first`
/// to below `end`.
template <class Exec, class Buckets, class Term, class Scalar>
void sum_buckets(const Exec& exec, const Buckets& buckets, Index first, Index end, const Term& term, Scalar* result,
                 Index stride, bool add) {
  const auto *const starts = buckets.offsets.data(), *const items = buckets.items.data();
  for_each(
      "Nonzero::sum_buckets", exec, length(buckets.offsets) - 1, NONZERO_LAMBDA(Index g) {
        using Sum = widest_t<Scalar, decltype(term(0))>;
        Sum sum = 0;
        for (auto k = starts[g]; k < starts[g + 1]; ++k) {
          const auto item = static_cast<Index>(items[k]);
          if (item >= first && item < end) sum += Sum(term(item - first));
        }
        result[g * stride] = Scalar(add ? Sum(result[g * stride]) + sum : sum);
      });
}

/// The term of `sum_buckets` for a rank-1 View.
template <class T>
struct Listed {
  const T* data;
  Index stride;

  KOKKOS_FUNCTION T operator()(Index k) const { return data[k * stride]; }
};

/// Sorted, with repeats summed.
template <class Space, class Offset, class Exec, class Ordinal, class Scalar>
CrsMatrix<Scalar, Space, Ordinal, Offset> sum_triplets(const Exec& exec, Index rows, Index cols, Index count,
                                                       const Ordinal* row_of, const Ordinal* column_of,
                                                       const Scalar* values) {
  const auto map = make_sum_plan<Space, Offset>(exec, rows, cols, count, row_of, column_of);
  const auto A = map.template matrix<Scalar>(exec);
  sum_buckets(exec, map.sources, 0, count, Listed<Scalar>{values, 1}, A.values().data(), 1, false);
  wait_for(exec);
  return A;
}

}  // namespace nonzero::detail
