// A table of sums over the rows of some columns: one for each column, or for each pair.
#pragma once

#include <nonzero/core/detail/scratch.hpp>
#include <nonzero/core/detail/sums.hpp>

#include "core/lanes.hpp"

namespace nonzero::detail {

/// What `body(i, k, l, sums)` adds up for each row i, on all ranks, as the element `k * width + l`. The order of the
/// terms is fixed. Waits for `exec`.
template <class Sums, class Exec, class Body>
std::vector<Sums> sum_table(const char* label, const Exec& exec, const Ranks* ranks,
                            const ScratchVector<double, Exec>& scratch, Index rows, int height, int width,
                            const Body& body) {
  constexpr int doubles = Reduced<Sums>::count;
  const int cells = height * width;
  const Index threads = DeviceTraits<Exec>::threads(exec);
  const Index parts = on_host<Exec> ? threads : larger<Index>(smaller(rows / 16, threads / larger(cells, 1)), 1);
  const Index pitch = on_host<Exec> ? aligned_length(cells) : cells;
  const auto room = scratch.lease(exec, (parts + 1) * pitch * doubles);
  auto* const of_parts = reinterpret_cast<Sums*>(room.data);

  // A GPU's neighbouring threads take the cells of one row. A CPU's thread takes all cells of a few rows in its cache.
  const auto by_cell = NONZERO_LAMBDA(Index thread) {
    const Index part = quotient(thread, cells);
    const int k = static_cast<int>(thread - part * cells) / width, l = static_cast<int>(thread - part * cells) % width;
    Sums sums{};
    for (Index i = part; i < rows; i += parts) body(i, k, l, sums);
    of_parts[thread] = sums;
  };
  const auto by_part = NONZERO_LAMBDA(Index part) {
    constexpr Index tile = 32;
    Sums* const own = of_parts + part * pitch;
    for (int cell = 0; cell < cells; ++cell) own[cell] = Sums{};
    for (Index first = rows * part / parts, end = rows * (part + 1) / parts; first < end; first += tile) {
      for (int cell = 0; cell < cells; ++cell) {
        const int k = cell / width, l = cell % width;
        Sums sums = own[cell];
        for (Index i = first; i < smaller(first + tile, end); ++i) body(i, k, l, sums);
        own[cell] = sums;
      }
    }
  };
  if constexpr (on_host<Exec>) {
    for_each(label, exec, parts, by_part);
  } else {
    for_each(label, exec, parts * cells, by_cell);
  }

  const Index count = Index(cells) * doubles;
  double* const terms = room.data;
  double* const totals = room.data + parts * pitch * doubles;
  // A small table has too many parts for the lanes of one sum, so a GPU first folds them onto the first few.
  const Index folded = on_host<Exec> ? parts : smaller<Index>(parts, 2048);
  if (folded < parts) {
    for_each(
        "Nonzero::sum_table::fold", exec, folded * count, NONZERO_LAMBDA(Index first) {
          double sum = 0;
          for (Index at = first; at < parts * count; at += folded * count) sum += terms[at];
          terms[first] = sum;
        });
  }
  for_each_in_lanes(
      "Nonzero::sum_table", exec, count, lane_bits(exec, count, count * folded),
      NONZERO_LAMBDA(Index at, Lanes<Exec> lanes) {
        double sum = 0;
        for (Index first = lanes.own(); first < folded; first += 8 * lanes.count()) {
          NONZERO_UNROLL
          for (int u = 0; u < 8; ++u) {
            const Index part = first + u * lanes.count();
            const double term = terms[smaller(part, folded - 1) * pitch * doubles + at];
            sum += part < folded ? term : 0;
          }
        }
        sum = lanes.sum(sum);
        if (lanes.own() == 0) totals[at] = sum;
      });
  std::vector<Sums> table(cells);
  auto* const on_the_host = reinterpret_cast<double*>(table.data());
  copy_view(exec, Kokkos::View<double*, Kokkos::HostSpace>(on_the_host, count),
            Array<const double, Exec>(totals, count));
  wait_for(exec);
  if (ranks != nullptr) ranks->sum(on_the_host, static_cast<int>(count));
  return table;
}

}  // namespace nonzero::detail
