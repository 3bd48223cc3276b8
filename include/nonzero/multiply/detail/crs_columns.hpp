// The portable CRS product with several columns, in one pass over the matrix. A GPU gives each row a thread for each
// packet of columns. Very long rows are cut into pieces, whose sums are added afterwards in a fixed order.
#pragma once

#include <nonzero/core/detail/packets.hpp>
#include <nonzero/core/detail/progress.hpp>
#include <nonzero/formats/detail/segments.hpp>
#include <nonzero/multiply/detail/crs_arrays.hpp>

namespace nonzero::detail {

inline constexpr Index piece_entries = 512;

/// The rows of more than `piece_entries`.
template <class Exec>
struct LongRows {
  Array<Index, Exec> rows, first_pieces;
  Index pieces;
};

template <class Exec, class Offset>
LongRows<Exec> find_long_rows(const Exec& exec, const Offset* offsets, Index rows) {
  const auto pieces_of = NONZERO_LAMBDA(Index i) {
    return divide_up(Index(offsets[i + 1] - offsets[i]), piece_entries);
  };
  const Index count = sum_of(
      "Nonzero::multiply::long_rows", exec, rows, NONZERO_LAMBDA(Index i) { return pieces_of(i) > 1 ? 1 : 0; });
  if (count == 0) return {{}, {}, 0};
  const auto listed = allocate<Index, Exec>("Nonzero::multiply::long_rows", count);
  const auto pieces = allocate<Index, Exec>("Nonzero::multiply::long_rows", count + 1);
  scan(
      "Nonzero::multiply::long_rows", exec, 0, rows, NONZERO_LAMBDA(Index i, Index & before, bool final) {
        if (pieces_of(i) <= 1) return;
        if (final) listed(before) = i;
        if (final) pieces(before) = pieces_of(i);
        ++before;
      });
  return {listed, pieces, counts_to_offsets(exec, pieces)};
}

template <class Exec, class Arrays, class Sum, int Width>
KOKKOS_FORCEINLINE_FUNCTION Packet<Sum, Width> sum_packet(const Arrays& A, const Interleaved<Sum, Width>& x, Index p,
                                                          Index entry, Index end) {
  constexpr int in_flight = on_host<Exec> ? 1 : 8;
  Packet<Sum, Width> sum;
  for (; entry < end; entry += in_flight) {
    std::remove_cvref_t<decltype(A.values[0])> a[in_flight];
    Packet<Sum, Width> b[in_flight];
    for (int u = 0; u < in_flight; ++u) {
      a[u] = entry + u < end ? A.values[entry + u] : 0;
      if (entry + u < end) b[u] = x(Index(A.columns[entry + u]), p);
    }
    for (int u = 0; u < in_flight; ++u) sum += a[u] * b[u];
  }
  return sum;
}

/// Row i of A finishes the row `rows[i]` of y, or without `rows`, its row i.
template <class Exec, class Arrays, class Sum, int Width, class Y>
void multiply_crs_packets(const Exec& exec, const Arrays& A, const Interleaved<Sum, Width>& x,
                          const FinishedColumns<Sum, Y>& to, const int* rows, PlanCache& plans) {
  const auto short_row = NONZERO_LAMBDA(Index i, Index p) {
    const auto begin = Index(A.offsets[i]), end = Index(A.offsets[i + 1]);
    if (end - begin <= piece_entries) to.store(rows != nullptr ? rows[i] : i, p, sum_packet<Exec>(A, x, p, begin, end));
  };
  if constexpr (on_host<Exec>) {
    const Index parts = DeviceTraits<Exec>::threads(exec);
    for_each("Nonzero::multiply::crs_columns", exec, parts, [=](Index part) {
      const Index end = start_of_share(A.offsets, A.rows, part + 1, parts);
      for (Index i = start_of_share(A.offsets, A.rows, part, parts); i < end; ++i) {
        for (Index p = 0; p < x.packets; ++p) short_row(i, p);
        if (i % rows_between_polls == 0) keep_messages_moving();
      }
    });
  } else {
    for_each_element("Nonzero::multiply::crs_columns", exec, A.rows, x.packets, short_row);
  }

  const auto held = plans.hold(exec, 0, [&] { return find_long_rows(exec, A.offsets, A.rows); });
  const Index *const long_rows = held.plan->rows.data(), *const first_pieces = held.plan->first_pieces.data(),
                     count = length(held.plan->rows);
  const auto room = lease_scratch<Sum>(exec, plans, held.plan->pieces * x.packets * Width);
  auto* const sums = reinterpret_cast<Packet<Sum, Width>*>(room.data);
  for_each_element(
      "Nonzero::multiply::pieces", exec, held.plan->pieces, x.packets, NONZERO_LAMBDA(Index piece, Index p) {
        const Index r = segment_of(first_pieces, count, piece),
                    begin = Index(A.offsets[long_rows[r]]) + (piece - first_pieces[r]) * piece_entries;
        sums[piece * x.packets + p] =
            sum_packet<Exec>(A, x, p, begin, smaller(begin + piece_entries, Index(A.offsets[long_rows[r] + 1])));
      });
  for_each_element(
      "Nonzero::multiply::long_rows", exec, count, x.packets, NONZERO_LAMBDA(Index r, Index p) {
        Packet<Sum, Width> sum;
        for (Index piece = first_pieces[r]; piece < first_pieces[r + 1]; ++piece) sum += sums[piece * x.packets + p];
        to.store(rows != nullptr ? rows[long_rows[r]] : long_rows[r], p, sum);
      });
}

/// What Product::add_transposed is for one column.
template <class X, class Sum, class Y>
struct TransposedColumns {
  Columns<const X> x;
  FinishedColumns<Sum, Y> to;

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void add_transposed(Op op, Index i, Index j, const Value& value) const {
    const auto a = widen<Sum>(op == Op::conjugate_transpose ? conjugate(value) : value);
    for (Index k = 0; k < x.count; ++k) add_atomically(to.y(j, k), Y(weighted(to.f, j, a * Sum(x(i, k)))));
  }
};

}  // namespace nonzero::detail
