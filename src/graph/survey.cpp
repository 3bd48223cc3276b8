#include "graph/survey.hpp"

#include <algorithm>
#include <bit>

namespace nonzero::detail {
namespace {

constexpr Index run_rows = 256;  // as many as share a GPU's first-level cache
constexpr Index most_runs = 64, most_edges = 250000, runs_for_scatter = 12;
constexpr std::size_t most_diagonals = 8192;

/// Runs of rows, which come from the device together.
struct Sample {
  struct Run {
    Index first_row, rows;
    Index place;  // of its first column in `columns`
  };

  const int* offsets_of(std::size_t run) const { return &offsets[run * (run_rows + 1)]; }

  std::vector<Run> runs;
  std::vector<int> offsets, columns;
};

template <class Exec>
Sample sample_of(const Exec& exec, const GraphView& g) {
  const Index all = divide_up(g.rows, run_rows), count = smaller(all, most_runs);
  const auto first_row = NONZERO_LAMBDA(Index run) { return (all <= most_runs ? run : spread(run, all)) * run_rows; };
  const auto offsets = allocate<int, Exec>("Nonzero::tune::sample", count * (run_rows + 1));
  for_each(
      "Nonzero::tune::sample", exec, length(offsets), NONZERO_LAMBDA(Index k) {
        offsets(k) = g.offsets[smaller<Index>(first_row(k / (run_rows + 1)) + k % (run_rows + 1), g.rows)];
      });
  Sample sample{{}, downloaded(exec, offsets), {}};

  Kokkos::Array<Index, most_runs + 1> places = {};
  for (Index run = 0; run < count; ++run) {
    const Index edges = sample.offsets_of(run)[run_rows] - sample.offsets_of(run)[0];
    const bool taken = edges <= most_edges && (places[run] < most_edges || run < 4);
    sample.runs.push_back({first_row(run), taken ? smaller(run_rows, g.rows - first_row(run)) : 0, places[run]});
    places[run + 1] = places[run] + (taken ? edges : 0);
  }
  const auto columns = allocate<int, Exec>("Nonzero::tune::sample", places[count]);
  for_each(
      "Nonzero::tune::sample", exec, length(columns), NONZERO_LAMBDA(Index k) {
        const Index run = segment_of(places.data(), count, k);
        columns(k) = g.columns[g.offsets[first_row(run)] + (k - places[run])];
      });
  sample.columns = downloaded(exec, columns);
  return sample;
}

/// Counts up to `most` distinct keys, and ignores further ones.  It allocates nothing for a key, as a map would.
class Counts {
 public:
  explicit Counts(std::size_t most) : most_(most), cells_(std::bit_ceil(2 * most + 1)) {}

  void add(int key) {
    const std::size_t mask = cells_.size() - 1;
    std::size_t at = (std::uint32_t(key) * std::uint64_t(0x9e3779b97f4a7c15) >> 32) & mask;
    while (cells_[at].count > 0 && cells_[at].key != key) at = (at + 1) & mask;
    if (cells_[at].count == 0 && distinct_ == most_) return;
    distinct_ += cells_[at].count == 0 ? 1 : 0;
    cells_[at] = {key, cells_[at].count + 1};
  }

  struct Cell {
    int key = 0, count = 0;
  };
  const std::vector<Cell>& cells() const { return cells_; }
  std::size_t distinct() const { return distinct_; }

 private:
  std::size_t most_, distinct_ = 0;
  std::vector<Cell> cells_;
};

std::vector<Diagonal> count_diagonals(const Sample& sample) {
  Counts counts(most_diagonals);
  double rows = 0;
  for (std::size_t k = 0; k < sample.runs.size(); ++k) {
    const Sample::Run& run = sample.runs[k];
    const int* const offsets = sample.offsets_of(k);
    for (Index r = 0; r < run.rows; ++r, ++rows) {
      for (int e = offsets[r]; e < offsets[r + 1]; ++e)
        counts.add(static_cast<int>(sample.columns[run.place + e - offsets[0]] - (run.first_row + r)));
    }
  }
  std::vector<Diagonal> diagonals;
  for (const auto& [offset, count] : counts.cells()) {
    if (count > 0) diagonals.push_back({offset, count / rows});
  }
  const auto fuller = [](const Diagonal& a, const Diagonal& b) {
    return a.fill > b.fill || (a.fill == b.fill && a.offset < b.offset);
  };
  const auto end = diagonals.begin() + smaller<Index>(std::ssize(diagonals), most_surveyed_diagonals);
  std::partial_sort(diagonals.begin(), end, diagonals.end(), fuller);
  return {diagonals.begin(), end};
}

double measure_scatter(const Sample& sample, int block) {
  const int shift = block == 1 ? 2 : block == 2 ? 1 : 0;  // from a node to its piece of x
  double distinct = 0, asked = 0;
  for (std::size_t k = 0, measured = 0; k < sample.runs.size() && measured < runs_for_scatter; ++k) {
    const Index edges = sample.offsets_of(k)[sample.runs[k].rows] - sample.offsets_of(k)[0];
    Counts pieces(edges);
    for (Index e = 0; e < edges; ++e) pieces.add(sample.columns[sample.runs[k].place + e] >> shift);
    asked += static_cast<double>(edges);
    distinct += static_cast<double>(pieces.distinct());
    measured += edges > 0 ? 1 : 0;
  }
  return distinct / larger(asked, 1.0);
}

}  // namespace

std::vector<int> Survey::fullest_offsets(std::size_t most, double least_fill) const {
  std::vector<int> offsets;
  for (const Diagonal& diagonal : diagonals) {
    if (offsets.size() < most && diagonal.fill >= least_fill) offsets.push_back(diagonal.offset);
  }
  std::sort(offsets.begin(), offsets.end());
  return offsets;
}

template <class Exec>
Survey survey_of(const Exec& exec, const Graph<Exec>& graph) {
  const Sample sample = sample_of(exec, graph.view());
  return {count_diagonals(sample), measure_scatter(sample, graph.block)};
}

#define NONZERO_INSTANTIATE(Exec) template Survey survey_of(const Exec&, const Graph<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
