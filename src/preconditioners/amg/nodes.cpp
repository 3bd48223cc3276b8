#include "preconditioners/amg/nodes.hpp"

#include <unordered_map>

namespace nonzero::detail {
namespace {

/// Rows that share their pattern with more than this many are no nodes, but a dense part.
constexpr int most_twins = 48;

/// Of the rows: the nodes, if they are worth having; and those that a block may put with the wrong node.
constexpr double most_nodes = 0.75, most_misplaced = 1e-3;

/// Padded to one size, the nodes may have this many times the rows.
constexpr double most_padding = 2.2;

template <class Wide, class Exec>
Buffer<int> kinds_of_rows(Context<Exec>& context, Index rows, const GivenModes<Wide, Exec>& modes) {
  const auto all = context.filled(rows, 0);
  int* const kinds = all.data();
  const Wide* const v = modes.vectors.data();
  const int count = modes.count;
  for_each(
      "Nonzero::Amg::kinds", context.exec, modes.is_default ? 0 : rows, NONZERO_LAMBDA(Index i) {
        for (int k = count - 1; k >= 0; --k) kinds[i] = v[i * count + k] != Wide(0) ? k : kinds[i];
      });
  return all;
}

/// The rows of a node are *twins*: they have the same columns. Where several nodes do, the first row of each kind goes
/// to the first of them, and so on.
template <class Exec>
Buffer<int> leaders_of_twins(Context<Exec>& context, const GraphView& g, const int* kinds, int most_in_a_node) {
  const auto of_rows = context.template take<std::uint64_t>(g.rows);
  const auto all = context.template take<int>(g.rows);
  std::uint64_t* const hashes = of_rows.data();
  int* const leaders = all.data();
  for_each(
      "Nonzero::Amg::twins", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        std::uint64_t hash = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) hash += mix_bits(g.columns[e] + 1);
        hashes[i] = hash;
      });
  for_each(
      "Nonzero::Amg::twins", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        int twins[most_twins + 1], count = 0, own = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1] && g.columns[e] < g.rows && count <= most_twins; ++e) {
          own = g.columns[e] == i ? count : own;
          if (hashes[g.columns[e]] == hashes[i]) twins[count++] = g.columns[e];
        }
        const auto turn_of = [&](int twin) {
          int turn = 0;
          for (int k = 0; k < twin && count > most_in_a_node; ++k)
            turn += kinds[twins[k]] == kinds[twins[twin]] ? 1 : 0;
          return turn;
        };
        int first = 0;
        while (first < own && turn_of(first) != turn_of(own)) ++first;
        leaders[i] = count == 0 || count > most_twins ? static_cast<int>(i) : twins[first];
      });
  return all;
}

/// For a matrix that does not store its zeros: a node is a run of rows whose kinds ascend.
template <class Exec>
Buffer<int> leaders_of_runs(Context<Exec>& context, int rows, const int* kinds) {
  const auto all = context.template take<int>(rows);
  int* const leaders = all.data();
  for_each(
      "Nonzero::Amg::runs", context.exec, rows, NONZERO_LAMBDA(Index i) {
        auto first = static_cast<int>(i);
        while (first > 0 && kinds[first - 1] < kinds[first]) --first;
        leaders[i] = first;
      });
  return all;
}

template <class Exec>
double count_nodes(Context<Exec>& context, const Buffer<int>& of_rows) {
  const int* const leaders = of_rows.data();
  return static_cast<double>(context.sum(sum_of(
      "Nonzero::Amg::nodes", context.exec, of_rows.size(),
      NONZERO_LAMBDA(Index i) { return leaders[i] == i ? 1 : 0; })));
}

/// The rows with neighbours that are in another node than the row before them in their block.
template <class Exec>
double count_misplaced(Context<Exec>& context, const GraphView& g, const int* leaders, int block) {
  return static_cast<double>(context.sum(sum_of(
      "Nonzero::Amg::nodes", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        return i % block > 0 && leaders[i] != leaders[i - 1] && g.degree(i) > 1 && g.degree(i - 1) > 1 ? 1 : 0;
      })));
}

}  // namespace

template <class Wide, class Exec>
RowsOfNodes nodes_as_given(Context<Exec>& context, const std::vector<std::int64_t>& numbers, Index rows,
                           const GivenModes<Wide, Exec>& modes) {
  if (std::ssize(numbers) != rows) fail("Amg", "nodes has ", numbers.size(), " elements, but A has ", rows, " rows");
  struct Node {
    int leader, rows;
  };
  std::unordered_map<std::int64_t, Node> seen;
  std::vector<int> leaders(rows);
  for (int i = 0; i < rows; ++i) {
    Node& node = seen.try_emplace(numbers[i], Node{i, 0}).first->second;
    if (++node.rows > most_dofs_of_a_node)
      fail("Amg", "nodes has the number ", numbers[i], " for more than ", most_dofs_of_a_node, " rows");
    leaders[i] = node.leader;
  }
  return {context.upload(leaders), kinds_of_rows(context, rows, modes)};
}

template <class Wide, class Exec>
std::optional<RowsOfNodes> find_nodes(Context<Exec>& context, const NodeGraph<Exec>& graph,
                                      const GivenModes<Wide, Exec>& modes) {
  constexpr double clearly_fewer = 0.8;
  const GraphView g = graph.view();
  const Buffer<int> kinds = kinds_of_rows(context, g.rows, modes);
  const Buffer<int> twins = leaders_of_twins(context, g, kinds.data(), modes.kinds_of_dofs),
                    runs = leaders_of_runs(context, g.rows, kinds.data());
  const double of_twins = count_nodes(context, twins), of_runs = count_nodes(context, runs);
  const bool by_runs = of_runs < clearly_fewer * of_twins;
  const double nodes = by_runs ? of_runs : of_twins, rows = static_cast<double>(graph.rows.total());
  if (nodes > most_nodes * rows || nodes * modes.kinds_of_dofs > most_padding * rows) return std::nullopt;
  const RowsOfNodes found{by_runs ? runs : twins, kinds};
  if (modes.block > 1 && count_misplaced(context, g, found.leaders.data(), modes.block) <= most_misplaced * rows)
    return std::nullopt;
  return found;
}

#define NONZERO_INSTANTIATE(Wide, Exec)                                                        \
  template RowsOfNodes nodes_as_given(Context<Exec>&, const std::vector<std::int64_t>&, Index, \
                                      const GivenModes<Wide, Exec>&);                          \
  template std::optional<RowsOfNodes> find_nodes(Context<Exec>&, const NodeGraph<Exec>&, const GivenModes<Wide, Exec>&);
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
