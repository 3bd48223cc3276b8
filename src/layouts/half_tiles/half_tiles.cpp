// Symmetric scalar meshes on GPUs: slices, in which an edge inside a window of 256 rows is stored once, with
// the later row. One team of threads takes the window. The later row multiplies the value by its own x too,
// and leaves that term in the team's scratch memory, where the earlier row collects it after a barrier.
//
//   scratch   slot 0  | term for row 0 | row 1 | ... | row 255 |     each term has a slot of its own, so the
//             slot 1  | ...                                          sums need no atomics and repeat exactly
//
// The slot and the earlier row make up a column number beyond the matrix's, which the slices code like any other.
#include "layouts/layout_map.hpp"
#include "layouts/slices/gpu_kernel.hpp"

namespace nonzero::detail {
namespace {

/// Slots for each row. Their column numbers fill one page of 16-bit codes. Further edges are stored twice.
constexpr int slots = (1 << page_bits) / window_height;

/// Warps idle at the barrier, so more and lighter teams pay: on an H100, 8 steps with 4 teams were 3% slower.
constexpr int tile_steps_in_flight = 4, resident_tiles = 6;

/// Which edges of a symmetric graph are stored once.
struct Pairing {
  GraphView g;
  int first_shared;  // the column number of slot 0 of row 0

  KOKKOS_FUNCTION int first_later(Index row) const {
    return static_cast<int>(bisect(g.offsets[row], g.offsets[row + 1], [&](Index e) { return g.columns[e] > row; }));
  }

  /// How many of its first later neighbours leave the row a term.
  KOKKOS_FUNCTION int collected(Index row) const {
    int count = 0;
    for (int e = first_later(row); e < g.offsets[row + 1] && count < slots; ++e, ++count) {
      if (g.columns[e] / window_height != row / window_height || g.degree(g.columns[e]) > longest_sliced_row) break;
    }
    return count;
  }

  /// Calls `visit(edge, column number)` for a row's edges, with -1 for those that their mirrors stand for.
  template <class Visit>
  KOKKOS_FUNCTION void visit_row(Index row, const std::uint8_t* counts, const Visit& visit) const {
    const int later = first_later(row);
    for (int e = g.offsets[row]; e < g.offsets[row + 1]; ++e) {
      int column = g.columns[e];
      if (column < row && column / window_height == row / window_height) {
        const int slot = g.find(column, row) - first_later(column);
        if (slot < counts[column]) column = first_shared + slot * window_height + column % window_height;
      }
      visit(e, e >= later && e < later + counts[row] ? -1 : column);
    }
  }
};

/// For `sum_slice_row`: reads x for a shared edge from the window, and leaves its mirror's term.
template <class Scalar>
struct SharingRow {
  using sum_type = Scalar;
  static constexpr int in_flight = tile_steps_in_flight;

  const Scalar* x;
  Scalar* terms;
  int first_shared, first_row;
  Scalar own = 0;

  KOKKOS_FORCEINLINE_FUNCTION void start(unsigned row) { own = load_cached(x + row); }
  KOKKOS_FORCEINLINE_FUNCTION Scalar x_at(int column, int /*c*/) const {
    return load_cached(x + (column < first_shared ? column : first_row + column % window_height));
  }
  KOKKOS_FORCEINLINE_FUNCTION void used(int column, Scalar value) const {
    if (column >= first_shared) terms[column - first_shared] = value * own;
  }
};

/// Each row has its slots, its sum, and a byte that counts its terms.
template <class Exec, class Scalar>
using TileTeams = Teams<Exec, window_height, resident_tiles, window_height*((slots + 1) * sizeof(Scalar) + 1)>;

template <class Exec, class Value, class Scalar>
void multiply_by_team(const Exec& exec, const SlicesView& s, const std::uint8_t* counts, int first_shared,
                      const Value* values, const Column<Scalar>& product) {
  using Launch = TileTeams<Exec, Scalar>;
  Launch::launch(
      "Nonzero::tuned::half_tiles", exec, divide_up(s.rows, window_height),
      NONZERO_LAMBDA(const typename Launch::Team& team) {
        Scalar* const terms = Launch::template scratch<Scalar>(team);
        Scalar* const sums = terms + slots * window_height;
        auto* const collected = reinterpret_cast<std::uint8_t*>(sums + window_height);
        const int first = team.league_rank() * window_height, rows = smaller(window_height, s.rows - first);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int t) {
          const std::uint8_t count = load_once(counts + first + t);
          const auto row =
              sum_slice_row<1>(s, values, first + t, SharingRow<Scalar>{product.x, terms, first_shared, first});
          sums[row.index - first] = row.sum;
          collected[t] = count;  // read here, so that nothing waits for memory after the barrier
        });
        team.team_barrier();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int t) {
          Scalar sum = sums[t];
          for (int slot = 0; slot < collected[t]; ++slot) sum += terms[slot * window_height + t];
          product.store(first + t, sum);
        });
      });
}

template <class Exec>
class HalfTiles : public LayoutOf<Exec, HalfTiles<Exec>, 1> {
 public:
  using Layout<Exec>::size;

  HalfTiles(const Exec& exec, const Graph<Exec>& graph) : LayoutOf<Exec, HalfTiles, 1>(graph) {
    const Index first_shared = divide_up(graph.cols, 1 << page_bits) << page_bits;
    size.slots = first_shared + (1 << page_bits);
    if (size.slots > largest_index<int>) return;
    first_shared_ = static_cast<int>(first_shared);
    count_collected(exec, graph.view());
    const Graph<Exec> stored = stored_graph(exec, graph.view());
    slices_ = make_slices(exec, stored, {.diagonals = true, .keep_uneven = true});
    size = slices_->size;
    size.edges += graph.edges() - stored.edges();
    size.index_bytes_read += bytes_in(counts_);
    size.index_bytes_held += bytes_in(counts_);
  }

  void count_collected(const Exec& exec, const GraphView& g) {
    counts_ = allocate<std::uint8_t, Exec>("Nonzero::half_tiles::counts", g.rows);
    std::uint8_t* const counts = counts_.data();
    const Pairing pairing{g, first_shared_};
    for_each(
        "Nonzero::half_tiles::count", exec, g.rows,
        NONZERO_LAMBDA(Index row) { counts[row] = static_cast<std::uint8_t>(pairing.collected(row)); });
  }

  Graph<Exec> stored_graph(const Exec& exec, const GraphView& g) const {
    const Pairing pairing{g, first_shared_};
    const std::uint8_t* const counts = counts_.data();
    const auto offsets = allocate<int, Exec>("Nonzero::half_tiles::graph", Index(g.rows) + 1);
    for_each(
        "Nonzero::half_tiles::degrees", exec, g.rows,
        NONZERO_LAMBDA(Index row) { offsets(row) = g.degree(row) - counts[row]; });
    const auto columns = allocate<int, Exec>("Nonzero::half_tiles::graph", counts_to_offsets(exec, offsets));
    for_each(
        "Nonzero::half_tiles::columns", exec, g.rows, NONZERO_LAMBDA(Index row) {
          int next = offsets(row);
          pairing.visit_row(row, counts, [&](int, int column) {
            if (column >= 0) columns(next++) = column;
          });
        });
    return {g.rows, first_shared_ + (1 << page_bits), offsets, columns};
  }

  Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const override {
    Graph<Exec> stored = stored_graph(exec, graph.view());
    const auto stored_places = slices_->places(exec, stored);
    wait_for(exec);
    stored.columns = {};
    const auto result = allocate<int, Exec>("Nonzero::half_tiles::places", graph.edges());
    const Pairing pairing{graph.view(), first_shared_};
    const std::uint8_t* const counts = counts_.data();
    const int* const offsets = stored.offsets.data();
    for_each(
        "Nonzero::half_tiles::places", exec, graph.rows, NONZERO_LAMBDA(Index row) {
          int next = offsets[row];
          pairing.visit_row(row, counts,
                            [&](int e, int column) { result(e) = column < 0 ? mirrored_edge : stored_places(next++); });
        });
    wait_for(exec);
    return result;
  }

  bool can_launch() const override {
    return TileTeams<Exec, float>::can_launch() && TileTeams<Exec, double>::can_launch();
  }

  template <int Block, class Value, class Scalar>
  Index run(const Exec& exec, const Value* values, const Column<Scalar>& column, double* /*dots*/) const {
    multiply_by_team(exec, view_of_slices(*slices_), counts_.data(), first_shared_, values, column);
    return 0;
  }

 private:
  int first_shared_ = 0;
  Array<std::uint8_t, Exec> counts_;  // the terms that each row collects
  LayoutPointer<Exec> slices_;
};

}  // namespace

template <class Exec>
LayoutPointer<Exec> make_half_tiles(const Exec& exec, const Graph<Exec>& graph) {
  return std::make_shared<HalfTiles<Exec>>(exec, graph);
}

#define NONZERO_INSTANTIATE(Exec) template LayoutPointer<Exec> make_half_tiles(const Exec&, const Graph<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
