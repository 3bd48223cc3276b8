// The product of the layout in format.hpp. No address of a value depends on a load, so a thread asks for its whole run
// at once. One array in scratch memory holds, in turn, x for each segment, the term of each slot, and the segments'
// sums.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

#include "layouts/half_runs/format.hpp"

namespace nonzero::detail {

template <int Block, class Exec, class Value, class Scalar>
struct RunsKernel {
  static constexpr int run = run_length(Block), chunk = chunk_slots(Block), chunks = team_chunks(Block);
  static constexpr int cell_count = chunks * chunk * Block;
  static_assert(chunks * Block <= run_threads);

  /// A team loads and computes in turn, so more of them pay even where that spills some registers: on an H100, 6 were
  /// 15% slower without blocks, and 4 were 7% slower with blocks of 3. Prefetching later teams' values gained nothing.
  static constexpr int resident = Block == 1 ? 8 : Block == 3 ? 6 : Block <= 4 ? 4 : 2;
  using Launch = Teams<Exec, run_threads, resident, cell_count * sizeof(Scalar) + chunks * sizeof(std::uint32_t)>;

  RunsView layout;
  const Value* values;
  Column<Scalar> column;  // whose y is finished, but for the product

  struct Shared {
    Scalar* cells;
    std::uint32_t* chunks;
    const int* nodes;
    int rows;  // of all segments
    Index team;
  };

  /// What a thread keeps across barriers.
  struct Registers {
    SlotCode start;
    std::uint32_t pairs[run / 2];
    Value a[run][Block * Block];
    Scalar terms[run][Block], last_sum[Block], walked[chunk];

    KOKKOS_FORCEINLINE_FUNCTION SlotCode code(int k) const { return SlotCode{pairs[k / 2] >> (k % 2 * 16)}; }
  };

  KOKKOS_FORCEINLINE_FUNCTION void load(const Shared& s, int t, Registers& r) const {
    r.start = SlotCode{load_once(layout.start_codes + s.team * run_threads + t)};
    NONZERO_UNROLL
    for (int k = 0; k < run; ++k) {
      const Index step = s.team * run + k;
      if (k % 2 == 0) r.pairs[k / 2] = load_once(layout.code_pairs + step / 2 * run_threads + t);
      NONZERO_UNROLL
      for (int e = 0; e < Block * Block; ++e)
        r.a[k][e] = load_once(values + (step * Block * Block + e) * run_threads + t);
    }
    if (t < chunks) s.chunks[t] = load_once(layout.chunks + s.team * chunks + t);
    constexpr int in_flight = 4;
    for (int first = t; first < s.rows; first += in_flight * run_threads) {
      Scalar x[in_flight];
      for (int u = 0; u < in_flight; ++u)
        x[u] = load_cached(column.x + row_of(s, smaller(first + u * run_threads, s.rows - 1)));
      for (int u = 0; u < in_flight && first + u * run_threads < s.rows; ++u) s.cells[first + u * run_threads] = x[u];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Shared& s, int /*t*/, Registers& r) const {
    Scalar own[Block], sum[Block] = {};
    for (int i = 0; i < Block; ++i) own[i] = x_of(s, r.start)[i];
    NONZERO_UNROLL
    for (int k = 0; k < run; ++k) {
      const bool opens = r.code(k).opens();
      const Scalar* const found = x_of(s, r.code(k));
      Scalar theirs[Block];
      for (int j = 0; j < Block; ++j) theirs[j] = found[j];
      for (int j = 0; j < Block; ++j) {
        Scalar mirrored = 0;
        for (int i = 0; i < Block; ++i) mirrored += r.a[k][i * Block + j] * own[i];
        r.terms[k][j] = opens ? sum[j] : mirrored;
      }
      const bool absent = is_minus_zero(r.a[k][0]);  // a row is opened even if it has no diagonal block
      for (int i = 0; i < Block; ++i) {
        Scalar term = 0;
        for (int j = 0; j < Block; ++j) term += r.a[k][i * Block + j] * theirs[j];
        sum[i] = absent ? 0 : opens ? term : sum[i] + term;
        if (opens) own[i] = theirs[i];
      }
    }
    for (int i = 0; i < Block; ++i) r.last_sum[i] = sum[i];
  }

  /// An opening edge has ended the row before it, whose sum goes to the slot that opened that one.
  KOKKOS_FORCEINLINE_FUNCTION void deposit(const Shared& s, int /*t*/, Registers& r) const {
    int open_slot = slot_of(r.start);
    NONZERO_UNROLL
    for (int k = 0; k < run; ++k) {
      const int slot = slot_of(r.code(k)), to = r.code(k).opens() ? open_slot : slot;
      for (int j = 0; j < Block; ++j) s.cells[to * Block + j] = r.terms[k][j];
      if (r.code(k).opens()) open_slot = slot;
    }
    for (int i = 0; i < Block; ++i) s.cells[open_slot * Block + i] = r.last_sum[i];
  }

  KOKKOS_FORCEINLINE_FUNCTION void read_chunk(const Shared& s, int t, Registers& r) const {
    const int own = smaller(t, chunks * Block - 1);
    NONZERO_UNROLL
    for (int p = 0; p < chunk; ++p) r.walked[p] = s.cells[(own / Block * chunk + p) * Block + own % Block];
  }

  KOKKOS_FORCEINLINE_FUNCTION void sum_segments(const Shared& s, int t, Registers& r) const {
    const std::uint32_t ends = t < chunks * Block ? s.chunks[t / Block] : 0;
    auto segment = static_cast<int>(ends >> chunk);
    Scalar sum = 0;
    NONZERO_UNROLL
    for (int p = 0; p < chunk; ++p) {
      sum += r.walked[p];
      if ((ends >> p) % 2 == 0) continue;
      s.cells[segment++ * Block + t % Block] = sum;
      sum = 0;
    }
  }

  /// Neighbouring threads add to neighbouring rows, which was 10% faster than adding in `sum_segments`.
  KOKKOS_FORCEINLINE_FUNCTION void add_to_y(const Shared& s, int t) const {
    constexpr int in_flight = 4;
    for (int first = t; first < s.rows; first += in_flight * run_threads) {
      int rows[in_flight];
      for (int u = 0; u < in_flight; ++u) rows[u] = row_of(s, smaller(first + u * run_threads, s.rows - 1));
      for (int u = 0; u < in_flight && first + u * run_threads < s.rows; ++u)
        add_atomically(column.y[rows[u]], weighted(column, rows[u], s.cells[first + u * run_threads]));
    }
  }

  KOKKOS_FUNCTION void operator()(const typename Launch::Team& team) const {
    Scalar* const cells = Launch::template scratch<Scalar>(team);
    const int first = load_cached(layout.first_segments + team.league_rank()),
              end = load_cached(layout.first_segments + team.league_rank() + 1);
    const Shared s{cells, reinterpret_cast<std::uint32_t*>(cells + cell_count), layout.nodes + first,
                   (end - first) * Block, team.league_rank()};
    constexpr int played = on_host<Exec> ? run_threads : 1;  // a host's one thread plays all
    Registers r[played];
    const int t = team.team_rank();
    for (int u = 0; u < played; ++u) load(s, t + u, r[u]);
    team.team_barrier();
    for (int u = 0; u < played; ++u) multiply(s, t + u, r[u]);
    team.team_barrier();
    for (int u = 0; u < played; ++u) deposit(s, t + u, r[u]);
    team.team_barrier();
    for (int u = 0; u < played; ++u) read_chunk(s, t + u, r[u]);
    team.team_barrier();
    for (int u = 0; u < played; ++u) sum_segments(s, t + u, r[u]);
    team.team_barrier();
    for (int u = 0; u < played; ++u) add_to_y(s, t + u);
  }

  KOKKOS_FORCEINLINE_FUNCTION static int row_of(const Shared& s, int k) {
    return load_cached(s.nodes + k / Block) * Block + k % Block;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int slot_of(SlotCode code) {
    return static_cast<int>(code.chunk() * chunk + code.place());
  }

  /// The last team's spare slots are in no segment. They read any value, and nothing reads their terms.
  KOKKOS_FORCEINLINE_FUNCTION static const Scalar* x_of(const Shared& s, SlotCode code) {
    const std::uint32_t ends = s.chunks[code.chunk()];
    return s.cells + ((ends >> chunk) + count_bits(ends & ((1U << code.place()) - 1))) * Block;
  }
};

template <int Block, class Exec, class Value, class Scalar>
void multiply_runs(const Exec& exec, const RunsView& layout, Index rows, const Value* values,
                   const Column<Scalar>& column) {
  using Kernel = RunsKernel<Block, Exec, Value, Scalar>;
  constexpr Index lanes = DeviceTraits<Exec>::lanes, steps = 4;
  for_each(
      "Nonzero::tuned::start_y", exec, divide_up(rows, lanes * steps) * lanes, NONZERO_LAMBDA(Index thread) {
        const Index first = thread / lanes * lanes * steps + thread % lanes;
        for (Index i = first; i < smaller(rows, first + lanes * steps); i += lanes) column.store(i, 0);
      });
  Kernel::Launch::launch("Nonzero::tuned::half_runs", exec, layout.teams, Kernel{layout, values, column});
}

}  // namespace nonzero::detail
