// The product of BSR matrices.
#pragma once

#include <nonzero/formats/bsr_matrix.hpp>
#include <nonzero/multiply/detail/crs_kernels.hpp>

namespace nonzero::detail {

/// For any block size: a thread to a row.
template <class Exec, class View, class Column>
void multiply_bsr_by_row(const Exec& exec, const View& a, const Column& product) {
  for_each(
      "Nonzero::multiply::bsr", exec, a.rows, NONZERO_LAMBDA(Index i) {
        typename Column::sum_type sum = 0;
        a.visit_row(i, [&](Index j, const auto& value) { sum += product.term(value, j); });
        product.store(i, sum);
      });
}

/// On an H100 with 3 x 3 blocks, these were up to 11% faster than 256 threads with 4, 5 or 8 loads in flight.
inline constexpr int bsr_team_threads = 128, bsr_teams_resident = 12, bsr_loads_in_flight = 6;

template <class Exec, class Sum>
using BsrTeams =
    Teams<Exec, bsr_team_threads, sizeof(Sum) <= 8 ? bsr_teams_resident : 1, bsr_team_threads * sizeof(Sum)>;

/// For GPUs: a thread to each place in a block, so that neighbouring threads read neighbouring values. A
/// block must have no more places than a team has threads.
template <class Exec, class Scalar, class Ordinal, class Offset, class Column>
void multiply_bsr_by_team(const Exec& exec, const BsrView<Scalar, Ordinal, Offset>& a, const Column& product) {
  using Sum = typename Column::sum_type;
  using Launch = BsrTeams<Exec, Sum>;
  constexpr int in_flight = bsr_loads_in_flight;

  const int block = static_cast<int>(a.block), area = block * block, rows_a_team = bsr_team_threads / area;
  const Index block_rows = divide_up(a.rows, block), whole_blocks = a.cols / block;
  Launch::launch(
      "Nonzero::multiply::bsr", exec, divide_up(block_rows, rows_a_team),
      NONZERO_LAMBDA(const typename Launch::Team& team) {
        Sum* const sums = Launch::template scratch<Sum>(team);
        const Index first = Index(team.league_rank()) * rows_a_team;
        const auto count = static_cast<int>(smaller<Index>(rows_a_team, block_rows - first));
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count * area), [&](int t) {
          const int node = t / area, place = t - node * area, c = place % block;
          const auto begin = Index(a.offsets[first + node]);
          // Past this block column, the thread's place overhangs the matrix.
          const auto beyond = static_cast<Ordinal>(c < a.cols - whole_blocks * block ? whole_blocks + 1 : whole_blocks);
          const Ordinal* columns = a.columns + begin;
          const Scalar* values = a.values + begin * area + place;
          Sum sum = 0;
          for (auto left = std::make_signed_t<Offset>(Index(a.offsets[first + node + 1]) - begin); left > 0;
               left -= in_flight) {
            Ordinal column[in_flight];
            Scalar value[in_flight];
            for (int u = 0; u < in_flight; ++u) column[u] = u < left ? load_cached(columns + u) : beyond;
            for (int u = 0; u < in_flight; ++u) value[u] = u < left ? load_cached(values + u * area) : Scalar(0);
            Sum x[in_flight];
            for (int u = 0; u < in_flight; ++u)
              // NOLINTNEXTLINE(bugprone-misplaced-widening-cast): a column fits Ordinal
              x[u] = column[u] < beyond ? product.x_at(Index(column[u] * Ordinal(block) + Ordinal(c))) : Sum(0);
            for (int u = 0; u < in_flight; ++u) {
              if (column[u] < beyond) sum += widen<Sum>(value[u]) * x[u];
            }
            columns += in_flight;
            values += in_flight * area;
          }
          sums[t] = sum;
        });
        team.team_barrier();
        const auto rows = static_cast<int>(smaller<Index>(Index(count) * block, a.rows - first * block));
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int r) {
          Sum sum = 0;
          for (int c = 0; c < block; ++c) sum += sums[r * block + c];
          product.store(first * block + r, sum);
        });
      });
}

/// For CPUs, unrolled, where the block size divides the shape. Each thread gets an equal share of the blocks.
template <int Block, class Exec, class Scalar, class Ordinal, class Offset, class Column>
void multiply_bsr_unrolled(const Exec& exec, const BsrView<Scalar, Ordinal, Offset>& view, const Column& column) {
  const Index block_rows = view.rows / Block, parts = DeviceTraits<Exec>::threads(exec);
  for_each("Nonzero::multiply::bsr", exec, parts, [=](Index part) {
    const auto a = view;  // copies, which the stores to y cannot alias
    const Column product = column;
    const Index end = start_of_share(a.offsets, block_rows, part + 1, parts);
    for (Index i = start_of_share(a.offsets, block_rows, part, parts); i < end; ++i) {
      typename Column::sum_type sums[Block] = {};
      for (auto b = Index(a.offsets[i]); b < Index(a.offsets[i + 1]); ++b) {
        const Scalar* const values = a.values + b * Block * Block;
        for (std::size_t byte = 0; byte < sizeof(Scalar) * Block * Block; byte += 64) {
          prefetch(values, prefetched_entries * sizeof(Scalar) + byte);
        }
        for (int r = 0; r < Block; ++r) {
          typename Column::sum_type row = product.term(values[r * Block], Index(a.columns[b]) * Block);
          for (int c = 1; c < Block; ++c) row += product.term(values[r * Block + c], Index(a.columns[b]) * Block + c);
          sums[r] += row;
        }
      }
      for (int r = 0; r < Block; ++r) product.store(i * Block + r, sums[r]);
    }
  });
}

struct BsrKernel {
  template <class Exec, class Matrix, class Column>
  static void run(const Exec& exec, const Matrix& A, const Column& product, Op op) {
    const auto a = A.view();
    if (a.block == 1) {
      const CrsArrays<typename Matrix::offset_type, typename Matrix::ordinal_type, const typename Matrix::scalar_type*>
          arrays{a.rows, a.cols, length(A.values()), a.offsets, a.columns, a.values};
      return multiply_crs(exec, arrays, product, op, plans_of(A));
    }
    if (op != Op::none) return multiply_transposed_by_rows(exec, a, product, op);
    if constexpr (!on_host<Exec>) {
      if (a.block * a.block <= bsr_team_threads && BsrTeams<Exec, typename Column::sum_type>::can_launch())
        return multiply_bsr_by_team(exec, a, product);
    } else if (a.rows % a.block == 0 && a.cols % a.block == 0) {
      if (a.block == 2) return multiply_bsr_unrolled<2>(exec, a, product);
      if (a.block == 3) return multiply_bsr_unrolled<3>(exec, a, product);
      if (a.block == 4) return multiply_bsr_unrolled<4>(exec, a, product);
      if (a.block == 5) return multiply_bsr_unrolled<5>(exec, a, product);
      if (a.block == 6) return multiply_bsr_unrolled<6>(exec, a, product);
    }
    multiply_bsr_by_row(exec, a, product);
  }
};

}  // namespace nonzero::detail
