#include "tuning/candidates.hpp"

#include <cmath>

namespace nonzero::detail {
namespace {

/// The Survey::scatter that grids and well-numbered meshes stay below. A random numbering has 1.
double well_numbered(int block) { return block == 1 ? 0.3 : 0.6; }

/// A smaller x stays in the nearest caches in any numbering.
constexpr Index least_bytes_to_reorder = 1 << 19;
/// With more hubs than this, the graph is no mesh that a new numbering could help.
constexpr Index most_hubs = 256;

template <class Exec>
LayoutPointer<Exec> make_layout(const Exec& exec, const Choice& choice, const Graph<Exec>& graph,
                                const Survey& survey) {
  if constexpr (on_host<Exec>) {
    if (choice.is_for_cpus()) return make_rows(exec, graph, choice.is_half());
  }
  if (choice.kind == Choice::slices)
    return make_slices(exec, graph, {.dictionary = survey.fullest_offsets(256, 0), .diagonals = true});
  if (choice.kind == Choice::half_tiles) return make_half_tiles(exec, graph);
  if (choice.kind == Choice::half_runs) return make_half_runs(exec, graph);
  if (choice.kind == Choice::half_blocks) return make_half_blocks(exec, graph);
  return make_diagonals(exec, graph, survey, choice.is_half());
}

/// Each piece of x that the nearest cache lacks costs about half as much as a piece of the matrix.
template <class Exec>
Index gather_cost(const Graph<Exec>& graph, const Survey& survey) {
  return static_cast<Index>(larger(survey.scatter - well_numbered(graph.block), 0.0) * 16 * graph.block *
                            static_cast<double>(graph.edges()));
}

template <class Exec>
Candidate<Exec> make_candidate(const Analysis<Exec>& analysis, const Choice& choice, const Graph<Exec>& graph,
                               const Survey& survey) {
  Candidate<Exec> c{choice, graph, make_layout(analysis.exec, choice, graph, survey)};
  const Pattern<Exec>& pattern = analysis.source.pattern;
  const LayoutSize& size = c.layout->size;
  const Index scalar = analysis.scalar_size, rest = pattern.entries() - size.edges * graph.block * graph.block;
  const Index values = size.slots * scalar + rest * (scalar + 4), rest_rows = smaller(rest, pattern.rows);
  const Index orders = bytes_in(graph.new_of_old, graph.old_of_new),
              copies = choice.reordered ? 2 * pattern.rows * scalar : 0;
  c.moved = values + size.index_bytes_read + rest_rows * 8 + orders + 2 * copies;
  c.held = values + size.index_bytes_held + rest_rows * 8 + orders;
  c.workspace = copies;
  c.cost = c.moved + (pattern.rows + pattern.cols + 2 * rest_rows + size.vector_elements) * scalar +
           gather_cost(graph, survey);
  if (size.slots + rest > largest_index<int>) c.ruled_out = "it has too many values for 32-bit places";
  if (!c.layout->can_launch()) c.ruled_out = "its kernel was built for a larger GPU than this one";
  return c;
}

/// Whether most edges lie on diagonals that are mostly full.
template <class Exec>
bool is_banded(const Graph<Exec>& graph, const Survey& survey) {
  double on_diagonals = 0;
  for (const Diagonal& diagonal : survey.diagonals)
    on_diagonals += diagonal.fill >= least_diagonal_fill ? diagonal.fill : 0;
  return on_diagonals * graph.rows >= 0.8 * static_cast<double>(graph.edges());
}

/// The layouts that suit a graph. The first is the one to take without measuring: it repeats bit for bit, is quick to
/// build, and is seldom far from the best.
template <class Exec>
std::vector<Choice::Kind> suited_layouts(const Graph<Exec>& graph, const Survey& survey, bool symmetric) {
  // A CPU's vector lanes suit single rows, and its registers suit blocks.
  const bool by_lanes = !on_host<Exec> || graph.block == 1, banded = by_lanes && is_banded(graph, survey);
  const bool symmetric_on_gpu = symmetric && !on_host<Exec>;
  std::vector<Choice::Kind> kinds;
  if (symmetric && banded) kinds.push_back(Choice::half_diagonals);
  if (banded) kinds.push_back(Choice::diagonals);
  if (symmetric && on_host<Exec>) kinds.push_back(Choice::half_rows);
  if (symmetric_on_gpu && graph.block > 1) kinds.push_back(Choice::half_blocks);
  kinds.push_back(by_lanes ? Choice::slices : Choice::rows);
  if (symmetric_on_gpu && !banded && graph.block == 1) kinds.push_back(Choice::half_tiles);
  // It gains only where neighbouring rows share nodes.
  if (symmetric_on_gpu && !banded && survey.scatter <= well_numbered(graph.block)) kinds.push_back(Choice::half_runs);
  return kinds;
}

template <class Exec>
void propose_for(const Analysis<Exec>& analysis, const Graph<Exec>& graph, const Survey& survey, const Wishes& wishes,
                 std::vector<Candidate<Exec>>& candidates) {
  const Index plain_bytes = candidates[0].held;
  for (const Choice::Kind kind : suited_layouts(graph, survey, wishes.symmetric)) {
    const Choice choice{kind, graph.block, graph.old_of_new.size() > 0};
    if (wishes.repeating && !choice.repeats(on_host<Exec>)) continue;
    const Candidate<Exec>& c = candidates.emplace_back(make_candidate(analysis, choice, graph, survey));
    if (wishes.only_one && c.ruled_out.empty() && c.held <= plain_bytes) return;
  }
}

double rounded(double share) { return std::round(100 * share) / 100; }

}  // namespace

template <class Exec>
void Analysis<Exec>::propose(const Wishes& wishes, std::vector<Candidate<Exec>>& candidates,
                             std::string& report) const {
  const Graph<Exec> graph = block_graph(exec, source.graph, find_blocks(exec, source.graph, true));
  const Survey survey = survey_of(exec, graph);
  report += join("values: ", wishes.symmetric ? "symmetric" : "not symmetric", "; block size: ", graph.block,
                 "; scatter of x (0 to 1): ", rounded(survey.scatter));
  for (Candidate<Exec>& plain : candidates) plain.cost += gather_cost(graph, survey);
  propose_for(*this, graph, survey, wishes, candidates);

  if (survey.scatter > well_numbered(graph.block) && source.pattern.rows == source.pattern.cols &&
      source.pattern.cols * scalar_size >= least_bytes_to_reorder && count_hubs(exec, graph) <= most_hubs) {
    if (wishes.may_reorder) {
      const Graph<Exec> renumbered = reordered(exec, graph);
      const Survey second = survey_of(exec, renumbered);
      report += join(", reordered ", rounded(second.scatter));
      propose_for(*this, renumbered, second, wishes, candidates);
    } else {
      report += "; reordering could not pay back";
    }
  }
  report += "\n";
}

template <class Exec>
Candidate<Exec> Analysis<Exec>::build(const Choice& choice) const {
  const Index rows = source.pattern.rows, cols = source.pattern.cols;
  if (choice.is_for_cpus() && !on_host<Exec>)
    refuse(choice, join("its layout is for CPUs, and A is on ", Exec::name()));
  const Alignment blocks = align_blocks(exec, source.graph, choice.block, true);
  if ((rows % choice.block != 0 || cols % choice.block != 0) && blocks.share < enough_in_blocks)
    refuse(choice, join("its block size does not divide ", rows, " x ", cols, ", and A has no such blocks"));
  if (choice.kind == Choice::half_tiles && choice.block > 1) refuse(choice, "its layout has no blocks");
  if (choice.reordered && rows != cols)
    refuse(choice, join("reordering needs a square matrix, and A is ", rows, " x ", cols));
  Graph<Exec> graph = block_graph(exec, source.graph, blocks.nodes);
  if (choice.reordered) graph = reordered(exec, graph);
  Candidate<Exec> candidate = make_candidate(*this, choice, graph, survey_of(exec, graph));
  if (!candidate.ruled_out.empty()) refuse(choice, candidate.ruled_out);
  return candidate;
}

#define NONZERO_INSTANTIATE(Exec) template struct Analysis<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
