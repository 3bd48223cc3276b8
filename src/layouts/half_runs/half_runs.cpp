// Building the layout of format.hpp.
#include "layouts/half_runs/gpu_kernel.hpp"
#include "layouts/layout_map.hpp"

namespace nonzero::detail {
namespace {

/// The rows of the upper half, laid end to end.
struct UpperHalf {
  GraphView g;
  const int* starts;

  KOKKOS_FUNCTION int first_above(Index node) const {
    return g.offsets[node + 1] - (starts[node + 1] - starts[node] - 1);
  }
  KOKKOS_FUNCTION int column_at(Index node, Index position) const {
    return position == starts[node] ? static_cast<int>(node)
                                    : g.columns[first_above(node) + position - starts[node] - 1];
  }
};

/// A slot before the sorting, as one number that sorts by node.
struct SlotKey {
  static constexpr std::uint64_t spare = 0xffffffff;

  /// `step` is that of the edge in its run, or the run's length for the row that it starts in.
  KOKKOS_FUNCTION static std::uint64_t of(std::uint64_t node, unsigned thread, unsigned step, bool opens) {
    return node << 32 | thread << 16 | step << 1 | (opens ? 1 : 0);
  }
  KOKKOS_FUNCTION static std::uint64_t node(std::uint64_t key) { return key >> 32; }
  KOKKOS_FUNCTION static int thread(std::uint64_t key) { return static_cast<int>(key >> 16 & 0xffff); }
  KOKKOS_FUNCTION static int step(std::uint64_t key) { return static_cast<int>((key & 0xffff) >> 1); }
  KOKKOS_FUNCTION static bool opens(std::uint64_t key) { return key % 2 != 0; }
};

template <class Exec>
class HalfRuns : public LayoutOf<Exec, HalfRuns<Exec>> {
 public:
  using Layout<Exec>::size;

  HalfRuns(const Exec& exec, const Graph<Exec>& graph) : LayoutOf<Exec, HalfRuns>(graph) {
    const int block = graph.block;
    size.slots = Index(this->rows_) + graph.edges() / 2;  // a bound on the positions, which must fit too
    if (size.slots > largest_index<int>) return;
    const auto starts = upper_starts(exec, graph.view());
    teams_ = divide_up(element(exec, starts, this->rows_), run_threads * run_length(block));
    size.slots = teams_ * run_threads * run_length(block) * block * block;
    if (size.slots > largest_index<int>) return;
    size.edges = graph.edges();
    size.column_step = run_threads;
    size.row_step = run_threads * block;
    encode(exec, sorted_keys(exec, {graph.view(), starts.data()}));
    size.index_bytes_read = size.index_bytes_held =
        bytes_in(first_segments_, segment_nodes_, chunks_, start_codes_, codes_);
    size.vector_elements = 2 * block * length(segment_nodes_);
  }

  Array<int, Exec> upper_starts(const Exec& exec, const GraphView& g) const {
    const auto starts = allocate<int, Exec>("Nonzero::half_runs::starts", Index(g.rows) + 1);
    for_each(
        "Nonzero::half_runs::count", exec, g.rows, NONZERO_LAMBDA(Index node) {
          const int end = g.offsets[node + 1];
          starts(node) =
              1 + end - static_cast<int>(bisect(g.offsets[node], end, [&](Index e) { return g.columns[e] > node; }));
        });
    counts_to_offsets(exec, starts);
    return starts;
  }

  Array<std::uint64_t, Exec> sorted_keys(const Exec& exec, const UpperHalf& half) const {
    const int run = run_length(this->block()), slots = team_slots(this->block()), nodes = this->rows_;
    const auto keys = allocate<std::uint64_t, Exec>("Nonzero::half_runs::keys", teams_ * slots);
    for_each(
        "Nonzero::half_runs::keys", exec, teams_ * run_threads, NONZERO_LAMBDA(Index runner) {
          std::uint64_t* const own = &keys(runner * (run + 1));
          const auto thread = static_cast<unsigned>(runner % run_threads);
          Index node = segment_of(half.starts, nodes, runner * run);
          own[run] = SlotKey::of(node < nodes ? node : SlotKey::spare, thread, run, false);
          for (int step = 0; step < run; ++step) {
            const Index position = runner * run + step;
            if (node < nodes && position == half.starts[node + 1]) ++node;
            own[step] = node < nodes
                            ? SlotKey::of(half.column_at(node, position), thread, step, position == half.starts[node])
                            : SlotKey::of(SlotKey::spare, thread, step, true);
          }
        });
    const auto offsets = allocate<Index, Exec>("Nonzero::half_runs::teams", teams_ + 1);
    for_each(
        "Nonzero::half_runs::teams", exec, teams_ + 1, NONZERO_LAMBDA(Index team) { offsets(team) = team * slots; });
    sort_segments(exec, offsets, keys, Ascending());
    return keys;
  }

  void encode(const Exec& exec, const Array<std::uint64_t, Exec>& keys) {
    const int run = run_length(this->block()), slots = team_slots(this->block()), chunk = chunk_slots(this->block()),
              per_team = team_chunks(this->block());
    const auto chunks = chunks_ = allocate<std::uint32_t, Exec>("Nonzero::half_runs::chunks", teams_ * per_team);
    const auto before = allocate<int, Exec>("Nonzero::half_runs::segments", length(chunks) + 1);
    for_each(
        "Nonzero::half_runs::ends", exec, length(chunks), NONZERO_LAMBDA(Index c) {
          const std::uint64_t* const own = &keys(c / per_team * slots + c % per_team * chunk);
          const auto count = static_cast<int>(smaller<Index>(chunk, slots - c % per_team * chunk));
          std::uint32_t ends = 0;
          for (int p = 0; p < count && SlotKey::node(own[p]) != SlotKey::spare; ++p) {
            if (p + 1 == count || SlotKey::node(own[p + 1]) != SlotKey::node(own[p])) ends |= 1U << p;
          }
          chunks(c) = ends;
          before(c) = count_bits(ends);
        });
    const auto nodes = segment_nodes_ =
        allocate<int, Exec>("Nonzero::half_runs::nodes", counts_to_offsets(exec, before));
    const auto start_codes = start_codes_ =
        allocate<std::uint16_t, Exec>("Nonzero::half_runs::codes", teams_ * run_threads);
    const auto codes = codes_ = allocate<std::uint16_t, Exec>("Nonzero::half_runs::codes", teams_ * run_threads * run);
    for_each(
        "Nonzero::half_runs::codes", exec, length(keys), NONZERO_LAMBDA(Index k) {
          const Index team = k / slots, slot = k - team * slots, c = team * per_team + slot / chunk;
          const auto place = static_cast<unsigned>(slot % chunk);
          const std::uint64_t key = keys(k);
          const int thread = SlotKey::thread(key), step = SlotKey::step(key);
          std::uint16_t& code = step == run ? start_codes(team * run_threads + thread)
                                            : codes(((team * run + step) / 2 * run_threads + thread) * 2 + step % 2);
          code = static_cast<std::uint16_t>(
              SlotCode::of(static_cast<unsigned>(slot / chunk), place, SlotKey::opens(key)).bits);
          if ((chunks(c) >> place) % 2 != 0)
            nodes(before(c) + count_bits(chunks(c) & ((1U << place) - 1))) = static_cast<int>(SlotKey::node(key));
        });
    const auto firsts = first_segments_ = allocate<int, Exec>("Nonzero::half_runs::firsts", teams_ + 1);
    for_each(
        "Nonzero::half_runs::firsts", exec, length(before), NONZERO_LAMBDA(Index c) {
          if (c % per_team == 0) firsts(c / per_team) = before(c);
          if (c < Index(chunks.extent(0))) chunks(c) |= std::uint32_t(before(c) - before(c - c % per_team)) << chunk;
        });
    wait_for(exec);
  }

  Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const override {
    const auto starts = upper_starts(exec, graph.view());
    const UpperHalf half{graph.view(), starts.data()};
    const int run = run_length(graph.block), area = graph.block * graph.block;
    const auto result = allocate<int, Exec>("Nonzero::half_runs::places", graph.edges());
    for_each_entry(
        "Nonzero::half_runs::places", exec, graph.offsets, graph.edges(), NONZERO_LAMBDA(Index node, Index e) {
          result(e) = mirrored_edge;
          if (half.g.columns[e] < node) return;
          const int position = half.starts[node] + 1 + static_cast<int>(e - half.first_above(node));
          const int runner = position / run, step = runner / run_threads * run + position % run;
          result(e) = step * area * run_threads + runner % run_threads;
        });
    wait_for(exec);
    return result;
  }

  bool can_launch() const override { return can_launch_up_to<largest_block>(); }

  template <int Block>
  bool can_launch_up_to() const {
    if constexpr (Block > 1) {
      if (this->block() < Block) return can_launch_up_to<Block - 1>();
    }
    return RunsKernel<Block, Exec, float, float>::Launch::can_launch() &&
           RunsKernel<Block, Exec, double, double>::Launch::can_launch();
  }

  template <int Block, class Value, class Scalar>
  Index run(const Exec& exec, const Value* values, const Column<Scalar>& column, double* /*dots*/) const {
    const RunsView view{static_cast<int>(teams_), first_segments_.data(),
                        segment_nodes_.data(),    chunks_.data(),
                        start_codes_.data(),      reinterpret_cast<const std::uint32_t*>(codes_.data())};
    multiply_runs<Block>(exec, view, Index(this->rows_) * Block, values, column);
    return 0;
  }

 private:
  Index teams_ = 0;
  Array<int, Exec> first_segments_, segment_nodes_;
  Array<std::uint32_t, Exec> chunks_;
  Array<std::uint16_t, Exec> start_codes_, codes_;
};

}  // namespace

template <class Exec>
LayoutPointer<Exec> make_half_runs(const Exec& exec, const Graph<Exec>& graph) {
  return std::make_shared<HalfRuns<Exec>>(exec, graph);
}

#define NONZERO_INSTANTIATE(Exec) template LayoutPointer<Exec> make_half_runs(const Exec&, const Graph<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
