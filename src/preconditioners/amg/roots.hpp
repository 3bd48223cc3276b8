// The nodes from which aggregates grow: each node with a strong coupling lies within `radius` edges of a root, and no
// other root does.
#pragma once

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// A node's key is one of these, or while it is undecided, a random number between them.
inline constexpr std::uint32_t root_key = 0, covered_key = 0xffffffff;

KOKKOS_INLINE_FUNCTION std::uint32_t random_key(Index node, int round) {
  return static_cast<std::uint32_t>(mix_bits(std::uint64_t(node) << 8 | (round & 255)) >> 33) + 1;
}

/// Gives `node` the mark `reach`, its neighbours one less, and so on, where they have less.
inline void mark_around(const GraphView& g, int node, int reach, std::vector<std::uint8_t>& marks) {
  marks[node] = static_cast<std::uint8_t>(reach);
  for (int k = 0; k < g.degree(node) && reach > 1; ++k) {
    if (const int other = g.columns[g.offsets[node] + k]; marks[other] < reach - 1)
      mark_around(g, other, reach - 1, marks);
  }
}

/// On the host: takes each node in turn that no root has reached. That packs the aggregates more tightly than a
/// parallel choice. Nodes beside a ghost are left undecided, so that the roots of two ranks stay apart.
inline std::vector<std::uint32_t> choose_in_turn(const GraphView& g, int radius, Index first_node) {
  std::vector<std::uint8_t> marks(g.cols);
  for (int i = 0; i < g.rows; ++i) {
    if (marks[i] == 0 && g.degree(i) > 0 && g.columns[g.offsets[i + 1] - 1] < g.rows)
      mark_around(g, i, radius + 1, marks);
  }
  std::vector<std::uint32_t> keys(g.rows);
  for (int i = 0; i < g.rows; ++i)
    keys[i] = marks[i] > radius                  ? root_key
              : marks[i] > 0 || g.degree(i) == 0 ? covered_key
                                                 : random_key(first_node + i, 0);
  return keys;
}

/// Decides the rest, in rounds: a node whose key is the least within the radius becomes a root. `keys` has room for
/// ghosts.
template <class Exec>
void choose_in_rounds(Context<Exec>& context, const NodeSet<Exec>& nodes, const GraphView& g, int radius,
                      std::uint32_t* keys) {
  const auto least_within = context.filled(Index(radius - 1) * g.cols, std::uint32_t(1));
  const auto least_around = NONZERO_LAMBDA(const std::uint32_t* of, Index i) {
    std::uint32_t least = of[i];
    for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) least = smaller(least, of[g.columns[e]]);
    return least;
  };
  const Index first = nodes.own.first;
  for (Index round = 1, undecided = 1; undecided > 0; ++round) {
    nodes.update(context, keys);
    const std::uint32_t* nearer = keys;
    for (int distance = 1; distance < radius; ++distance) {
      std::uint32_t* const least = least_within.data() + Index(distance - 1) * g.cols;
      for_each(
          "Nonzero::Amg::roots", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
            if (least[i] != root_key && least[i] != covered_key) least[i] = least_around(nearer, i);
          });
      nodes.update(context, least);
      nearer = least;
    }
    undecided = context.sum(sum_of(
        "Nonzero::Amg::roots", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
          if (keys[i] == root_key || keys[i] == covered_key) return 0;
          const std::uint32_t least = least_around(nearer, i);
          keys[i] = least == root_key  ? covered_key
                    : least == keys[i] ? root_key
                                       : random_key(first + i, static_cast<int>(round));
          return keys[i] == root_key || keys[i] == covered_key ? 0 : 1;
        }));
  }
}

/// The key of each node.
template <class Exec>
Buffer<std::uint32_t> choose_roots(Context<Exec>& context, const NodeSet<Exec>& nodes, const GraphView& g, Index edges,
                                   int radius) {
  constexpr Index most_edges_in_turn = 1 << 17;  // the host is as quick with these as a GPU's rounds
  const auto all_keys = context.template take<std::uint32_t>(g.cols);
  std::uint32_t* const keys = all_keys.data();
  const Index first = nodes.own.first;
  const auto draw = NONZERO_LAMBDA(Index i) { keys[i] = g.degree(i) == 0 ? covered_key : random_key(first + i, 0); };
  const bool in_turn = on_host<Exec> || edges <= most_edges_in_turn;
  if (on_host<Exec>) {
    wait_for(context.exec);
    context.upload(choose_in_turn(g, radius, first), keys);
  } else if (in_turn) {
    const std::vector<int> offsets = context.download(g.offsets, Index(g.rows) + 1),
                           columns = context.download(g.columns, edges);
    context.upload(choose_in_turn({g.rows, g.cols, offsets.data(), columns.data()}, radius, first), keys);
  } else {
    for_each("Nonzero::Amg::roots", context.exec, g.rows, draw);
  }
  if (!in_turn || !context.is_alone()) choose_in_rounds(context, nodes, g, radius, keys);
  return all_keys;
}

}  // namespace nonzero::detail
