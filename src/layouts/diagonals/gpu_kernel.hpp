// The product of the layout in format.hpp: a thread to a row.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

#include "layouts/diagonals/format.hpp"

namespace nonzero::detail {

template <int Block, bool Half, class Value, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_row(const DiagonalsView& d, const Value* values, const Scalar* x, unsigned row) {
  // Half of a symmetric matrix's loads hit the cache, so a thread needs many in flight to fill the memory's
  // pipeline: on an H100, 3 x 3 blocks took 186 us with 9 loads, 146 with 15 and 137 with 21.
  constexpr int in_flight = Block == 1 ? 9 : 21 / Block;
  const auto pitch = static_cast<unsigned>(d.pitch);
  Scalar sum = 0;
  for (int k = 0; k < d.count; k += in_flight) {
    Value a[in_flight * Block];
    Scalar b[in_flight * Block];
    for (int u = 0; u < in_flight; ++u) {
      const DiagonalStep step = d.steps[smaller(k + u, d.count - 1)];
      const unsigned other = row / Block + step.offset;
      const bool inside = k + u < d.count && other < static_cast<unsigned>(d.cols);
      const bool mirror = Half && k + u < d.mirrored;
      const unsigned first = step.first_value + (mirror ? row % Block * pitch + other * Block : row);
      for (unsigned c = 0; c < Block; ++c) {
        const Value* const at = values + (first + (mirror ? c : c * pitch));
        a[u * Block + c] = !inside ? 0 : Half ? load_cached(at) : load_once(at);
        b[u * Block + c] = inside ? load_cached(x + other * Block + c) : 0;
      }
    }
    for (int v = 0; v < in_flight * Block; ++v) sum += is_minus_zero(a[v]) ? 0 : a[v] * b[v];
  }
  return sum;
}

template <int Block, bool Half, class Exec, class Value, class Scalar>
void multiply_diagonals(const Exec& exec, const DiagonalsView& d, const Value* values, const Column<Scalar>& column) {
  Teams<Exec, 256, Block == 1 ? 4 : 2>::launch_threads(
      "Nonzero::tuned::diagonals", exec, d.rows * Block,
      NONZERO_LAMBDA(unsigned row) { column.store(row, sum_row<Block, Half>(d, values, column.x, row)); });
}

/// Each group of lanes gives a partial sum: with one for each team, its barrier made poisson7:200 40% slower.
template <class Exec, class Value, class Scalar>
Index multiply_diagonals_and_sum(const Exec& exec, const DiagonalsView& d, const Value* values,
                                 const Column<Scalar>& column, double* partial_sums) {
  constexpr int lanes = gpu_lanes, threads = 256;
  using Launch = Teams<Exec, threads, 4>;
  constexpr int rows_a_team = on_host<Exec> ? lanes : threads;
  Launch::launch(
      "Nonzero::tuned::diagonals_and_dot", exec, divide_up(d.rows, rows_a_team),
      NONZERO_LAMBDA(const typename Launch::Team& team) {
        const unsigned first = team.league_rank() * rows_a_team + team.team_rank() * lanes;
        if (first >= static_cast<unsigned>(d.rows)) return;
        double dot = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, unsigned{lanes}),
            [&](unsigned lane, double& part) {
              const unsigned row = first + lane;
              if (row >= static_cast<unsigned>(d.rows)) return;
              const Scalar result = column.store(row, sum_row<1, true>(d, values, column.x, row));
              part += real_dot(load_cached(column.x + row), result);
            },
            dot);
        Kokkos::single(Kokkos::PerThread(team), [&] { partial_sums[first / lanes] = dot; });
      },
      lanes);
  return divide_up(d.rows, lanes);
}

}  // namespace nonzero::detail
