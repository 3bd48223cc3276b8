// The portable CRS product. Rows and entries together are cut into parts of equal size. A cut moves to
// the start of a short row, but splits a long one, whose pieces are added afterwards in a fixed order.
#pragma once

#include <nonzero/core/detail/progress.hpp>
#include <nonzero/core/detail/teams.hpp>
#include <nonzero/formats/detail/segments.hpp>
#include <nonzero/multiply/detail/crs_columns.hpp>
#include <nonzero/multiply/detail/product.hpp>

namespace nonzero::detail {

struct Cut {
  Index row, entry;
};

inline constexpr Index longest_unsplit_row = 256;
/// Rows plus entries of one team of `team_threads`, whose terms wait in its scratch memory.
inline constexpr Index team_share = 1536;
inline constexpr int team_threads = 256;

template <class Sum, class Exec>
struct CrsPlan {
  Array<Cut, Exec> cuts;     // part p runs from cuts[p] to cuts[p + 1]
  Array<Sum, Exec> carries;  // what part p holds of the row that cuts[p + 1] splits
  bool splits_rows;

  Index parts() const { return length(carries); }
};

template <class Sum, class Exec, class Offset>
CrsPlan<Sum, Exec> plan_crs(const Exec& exec, const Offset* offsets, Index rows, Index entries, Index share) {
  const Index parts = divide_up(rows + entries, share);
  const auto cuts = allocate<Cut, Exec>("Nonzero::multiply::cuts", parts + 1);
  Cut* const cut = cuts.data();
  const Index splits = sum_of(
      "Nonzero::multiply::plan", exec, parts + 1, NONZERO_LAMBDA(Index p) {
        const Index work = smaller(p * share, rows + entries);
        const Index row = bisect(0, rows, [&](Index r) { return r + 1 + static_cast<Index>(offsets[r + 1]) > work; });
        const auto begin = static_cast<Index>(offsets[row]);
        const Index row_length = row == rows ? 0 : static_cast<Index>(offsets[row + 1]) - begin;
        cut[p] = {row, row_length > longest_unsplit_row ? work - row : begin};
        return cut[p].entry > begin ? 1 : 0;
      });
  return {cuts, allocate<Sum, Exec>("Nonzero::multiply::carries", parts), splits > 0};
}

template <class Arrays, class Column>
inline typename Column::sum_type sum_entries(const Arrays& A, const Column& product, Index entry, Index end) {
  typename Column::sum_type even = 0, odd = 0;
  const auto term = [&](Index e) { return product.term(A.values[e], A.columns[e]); };
  const auto look_ahead = [&] {
    prefetch(A.columns + entry, prefetched_entries * sizeof(*A.columns));
    if constexpr (std::is_pointer_v<decltype(A.values)>)
      prefetch(A.values + entry, prefetched_entries * sizeof(*A.values));
  };
  look_ahead();
  for (; entry + 4 <= end; entry += 4) {
    look_ahead();
    even += term(entry) + term(entry + 2);
    odd += term(entry + 1) + term(entry + 3);
  }
  for (; entry < end; ++entry) odd += term(entry);
  return even + odd;
}

/// For CPUs: a thread walks its part.
template <class Exec, class Arrays, class Column, class Plan>
void multiply_parts_by_thread(const Exec& exec, const Arrays& arrays, const Column& column, const Plan& plan) {
  const Cut* const cuts = plan.cuts.data();
  auto* const carries = plan.carries.data();
  for_each("Nonzero::multiply::crs", exec, plan.parts(), [=](Index p) {
    // Local copies, which the stores to y cannot alias.
    const Arrays A = arrays;
    const Column product = column;
    const Cut last = cuts[p + 1];
    Index entry = cuts[p].entry;
    for (Index row = cuts[p].row; row < last.row; ++row) {
      const auto end = static_cast<Index>(A.offsets[row + 1]);
      product.store(row, sum_entries(A, product, entry, end));
      entry = end;
      if (row % rows_between_polls == 0) keep_messages_moving();
    }
    carries[p] = sum_entries(A, product, entry, last.entry);
  });
}

/// For GPUs: a team reads its part's entries side by side, then adds up each row in scratch memory.
template <class Exec, class Arrays, class Column, class Plan>
void multiply_parts_by_team(const Exec& exec, const Arrays& A, const Column& product, const Plan& plan) {
  using Sum = typename Column::sum_type;
  using Launch = Teams<Exec, team_threads, 1, (team_share + longest_unsplit_row) * sizeof(Sum)>;
  int lanes = 1;  // as many to a row as keep the team busy
  while (lanes < DeviceTraits<Exec>::lanes && 2 * lanes * team_share <= team_threads * (A.entries / A.rows + 1))
    lanes *= 2;
  const Cut* const cuts = plan.cuts.data();
  Sum* const carries = plan.carries.data();
  Launch::launch(
      "Nonzero::multiply::crs", exec, plan.parts(),
      NONZERO_LAMBDA(const typename Launch::Team& team) {
        const Cut first = cuts[team.league_rank()], last = cuts[team.league_rank() + 1];
        Sum* const terms = Launch::template scratch<Sum>(team);
        const auto count = static_cast<int>(last.entry - first.entry);
        const auto rows = static_cast<int>(last.row - first.row);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, divide_up(count, 4 * team_threads) * team_threads),
                             [&](int t) {
                               const int base = t / team_threads * 4 * team_threads + t % team_threads;
                               Sum loaded[4];  // four loads in flight before the first store
                               for (int u = 0; u < 4; ++u) {
                                 const Index e = first.entry + smaller(base + u * team_threads, count - 1);
                                 loaded[u] = product.term(A.values[e], A.columns[e]);
                               }
                               for (int u = 0; u < 4; ++u) {
                                 if (base + u * team_threads < count) terms[base + u * team_threads] = loaded[u];
                               }
                             });
        team.team_barrier();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows + 1), [&](int r) {
          const Index row = first.row + r;
          const int begin = r == 0 ? 0 : static_cast<int>(static_cast<Index>(A.offsets[row]) - first.entry);
          const int end = r == rows ? count : static_cast<int>(static_cast<Index>(A.offsets[row + 1]) - first.entry);
          Sum sum = 0;
          Kokkos::parallel_reduce(
              Kokkos::ThreadVectorRange(team, end - begin), [&](int k, Sum& part) { part += terms[begin + k]; }, sum);
          Kokkos::single(Kokkos::PerThread(team), [&] {
            if (r == rows) {
              carries[team.league_rank()] = sum;
            } else {
              product.store(row, sum);
            }
          });
        });
      },
      lanes);
}

template <class Exec, class Arrays, class Column, class Plan>
void add_carries(const Exec& exec, const Arrays& A, const Column& product, const Plan& plan) {
  const Cut* const cuts = plan.cuts.data();
  const auto* const carries = plan.carries.data();
  for_each(
      "Nonzero::multiply::carries", exec, plan.splits_rows ? plan.parts() : 0, NONZERO_LAMBDA(Index p) {
        const Index row = cuts[p + 1].row;
        // The first part that ends inside a row adds that row's pieces.
        if (row == A.rows || (p > 0 && cuts[p].row == row)) return;
        auto sum = carries[p];
        for (Index q = p + 1; cuts[q + 1].row == row; ++q) sum += carries[q];
        product.add(row, sum);
      });
}

/// y = alpha A x + beta y, for at least one row. `product` needs `term`, `store` and `add`.
template <class Exec, bool ByTeam = !on_host<Exec>, class Arrays, class Column>
void multiply_crs(const Exec& exec, const Arrays& A, const Column& product, PlanCache& plans) {
  const Index share = ByTeam ? team_share : divide_up(A.rows + A.entries, DeviceTraits<Exec>::threads(exec));
  plans.use(
      exec, ByTeam, [&] { return plan_crs<typename Column::sum_type>(exec, A.offsets, A.rows, A.entries, share); },
      [&](const auto& plan) {
        if constexpr (ByTeam) {
          multiply_parts_by_team(exec, A, product, plan);
        } else {
          multiply_parts_by_thread(exec, A, product, plan);
        }
        add_carries(exec, A, product, plan);
      });
}

/// Adds a transposed product to y, atomically. `product` has one column or several.
template <class Exec, class Arrays, class Target>
void add_crs_transposed(const Exec& exec, const Arrays& A, const Target& product, Op op) {
  using Offsets = Array<std::remove_pointer_t<decltype(A.offsets)>, Exec>;
  for_each_entry(
      "Nonzero::multiply::crs_transposed", exec, Offsets(A.offsets, A.rows + 1), A.entries,
      NONZERO_LAMBDA(Index row, Index e) { product.add_transposed(op, row, A.columns[e], A.values[e]); });
}

template <class Exec, class Arrays, class Column>
void multiply_crs(const Exec& exec, const Arrays& A, const Column& product, Op op, PlanCache& plans) {
  if (op == Op::none) return multiply_crs(exec, A, product, plans);
  scale_y(exec, product, A.cols);
  add_crs_transposed(exec, A, product, op);
}

/// For at least one row, unless it is transposed.
template <class Exec, class Arrays, class X, class Sum, class Y>
void multiply_crs_columns(const Exec& exec, const Arrays& A, Op op, const Columns<const X>& x,
                          const FinishedColumns<Sum, Y>& to, PlanCache& plans) {
  if (op == Op::none)
    return multiply_crs_packets(exec, A, interleave<Sum, packet_width<Sum, Exec>>(exec, plans, x).first, to, nullptr,
                                plans);
  for_each_element(
      "Nonzero::multiply::scale", exec, A.cols, x.count,
      NONZERO_LAMBDA(Index j, Index k) { to.store_element(j, k, 0); });
  add_crs_transposed(exec, A, TransposedColumns<X, Sum, Y>{x, to}, op);
}

// The default index types are compiled once, in src/multiply.
#define NONZERO_CRS_PRODUCTS(Scalar, Exec, linkage)                                                                  \
  linkage template void multiply_crs(const Exec&, const CrsArrays<int, int, const Scalar*>&, const Product<Scalar>&, \
                                     Op, PlanCache&);                                                                \
  linkage template void multiply_crs_columns(const Exec&, const CrsArrays<int, int, const Scalar*>&, Op,             \
                                             const Columns<const Scalar>&, const FinishedColumns<Scalar>&,           \
                                             PlanCache&);
#define NONZERO_INSTANTIATE(Scalar, Exec) NONZERO_CRS_PRODUCTS(Scalar, Exec, extern)
NONZERO_FOR_SCALARS_AND_SPACES
#undef NONZERO_INSTANTIATE

struct CrsKernel {
  template <class Exec, class Scalar, class Space, class Ordinal, class Offset, class Column>
  static void run(const Exec& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, const Column& product, Op op) {
    multiply_crs(exec, arrays_of(A), product, op, plans_of(A));
  }

  template <class Exec, class Scalar, class Space, class Ordinal, class Offset, class X, class To>
  static void run_columns(const Exec& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, Op op, const X& x,
                          const To& to) {
    multiply_crs_columns(exec, arrays_of(A), op, x, to, plans_of(A));
  }
};

/// `Kernel::run` for one column, as in ByColumn, and `Kernel::run_columns` for several.
template <class Kernel>
struct InOnePass {
  template <class Exec, class Sum, class Matrix, class X, class Y>
  static void apply(const Exec& exec, const Sum& alpha, const Matrix& A, const X& x, const Sum& beta, const Y& y,
                    Op op) {
    if constexpr (rank_of<Y> == 2) {
      const FinishedColumns<Sum, value_t<Y>> to{{}, {alpha, beta}, as_columns(y)};
      if (y.extent(1) > 1 && A.rows() > 0 && A.cols() > 0)
        return Kernel::run_columns(exec, A, op, as_columns(x).as_const(), to);
    }
    ByColumn<Kernel>::apply(exec, alpha, A, x, beta, y, op);
  }
};

}  // namespace nonzero::detail
