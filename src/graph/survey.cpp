#include "graph/survey.hpp"

#include <algorithm>
#include <unordered_map>

namespace nonzero::detail {
namespace {

constexpr Index run_rows = 256;  // as many as share a GPU's first-level cache
constexpr Index most_runs = 64, most_edges = 250000, runs_for_scatter = 12;
constexpr std::size_t most_diagonals = 8192;

struct Run {
  Index first_row;
  std::vector<int> offsets, columns;
};

template <class Exec>
std::vector<Run> sample_runs(const Exec& exec, const GraphView& g) {
  const Index all = divide_up(g.rows, run_rows);
  std::vector<Run> runs;
  for (Index i = 0, edges = 0; i < smaller(all, most_runs) && (edges < most_edges || i < 4); ++i) {
    const Index first = (all <= most_runs ? i : spread(i, all)) * run_rows;
    Run run{
        first, downloaded(exec, Array<const int, Exec>(g.offsets + first, smaller(run_rows, g.rows - first) + 1)), {}};
    const Index count = run.offsets.back() - run.offsets.front();
    if (count > most_edges) continue;
    run.columns = downloaded(exec, Array<const int, Exec>(g.columns + run.offsets.front(), count));
    edges += count;
    runs.push_back(std::move(run));
  }
  return runs;
}

std::vector<Diagonal> count_diagonals(const std::vector<Run>& runs) {
  std::unordered_map<int, int> counts(2 * most_diagonals);
  double rows = 0;
  for (const Run& run : runs) {
    for (Index r = 0; r + 1 < std::ssize(run.offsets); ++r, ++rows) {
      for (int e = run.offsets[r]; e < run.offsets[r + 1]; ++e) {
        const auto offset = static_cast<int>(run.columns[e - run.offsets.front()] - (run.first_row + r));
        if (counts.size() < most_diagonals || counts.contains(offset)) ++counts[offset];
      }
    }
  }
  std::vector<Diagonal> diagonals;
  diagonals.reserve(counts.size());
  for (const auto& [offset, count] : counts) diagonals.push_back({offset, count / rows});
  std::sort(diagonals.begin(), diagonals.end(), [](const Diagonal& a, const Diagonal& b) {
    return a.fill > b.fill || (a.fill == b.fill && a.offset < b.offset);
  });
  return diagonals;
}

double measure_scatter(std::vector<Run> runs, int block) {
  runs.resize(smaller<Index>(std::ssize(runs), runs_for_scatter));
  double distinct = 0, asked = 0;
  for (Run& run : runs) {
    for (int& column : run.columns) column /= block == 1 ? 4 : block == 2 ? 2 : 1;
    std::sort(run.columns.begin(), run.columns.end());
    asked += static_cast<double>(run.columns.size());
    distinct += static_cast<double>(std::unique(run.columns.begin(), run.columns.end()) - run.columns.begin());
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
  const std::vector<Run> runs = sample_runs(exec, graph.view());
  return {count_diagonals(runs), measure_scatter(runs, graph.block)};
}

#define NONZERO_INSTANTIATE(Exec) template Survey survey_of(const Exec&, const Graph<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
