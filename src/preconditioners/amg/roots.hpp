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

/// Gives `root` the mark `radius + 1`, its neighbours one less, and so on, where they have less. `queue` has room for
/// all that it reaches, and one more.
inline void mark_around(const GraphView g, int root, int radius, std::uint8_t* marks, int* queue) {
  marks[root] = static_cast<std::uint8_t>(radius + 1);
  queue[0] = root;
  for (int mark = radius, begin = 0, end = 1; mark > 0; --mark) {
    const int last = end;
    for (; begin < last; ++begin) {
      for (int e = g.offsets[queue[begin]], stop = g.offsets[queue[begin] + 1]; e < stop && g.columns[e] < g.rows;
           ++e) {
        const int other = queue[end] = g.columns[e], before = marks[other];
        end += before < mark ? 1 : 0;  // no branch to mispredict
        marks[other] = static_cast<std::uint8_t>(larger(before, mark));
      }
    }
  }
}

/// Whether the nodes' farthest neighbours lie, on average, a quarter of all nodes away, as in a mesher's numbering.
/// Among few nodes they do so in any numbering, which tells nothing.
inline bool lies_scattered(const GraphView& g) {
  constexpr int samples = 256, fewest_nodes = 200;
  if (g.rows < fewest_nodes) return false;
  Index sum = 0, coupled = 0;
  for (int s = 0; s < samples; ++s) {
    const Index i = spread(s, g.rows);
    Index farthest = 0;
    for (int e = g.offsets[i]; e < g.offsets[i + 1] && g.columns[e] < g.rows; ++e)
      farthest = larger(farthest, std::abs(i - g.columns[e]));
    sum += farthest;
    coupled += farthest > 0 ? 1 : 0;
  }
  return 4 * sum > coupled * g.rows;
}

/// Calls `visit` for each node, in the order in which a front reaches it.
template <class Visit>
void visit_breadth_first(const GraphView& g, const Visit& visit) {
  std::vector<int> queue;
  std::vector<bool> is_reached(g.rows);
  const auto reach = [&](int node) {
    if (node >= g.rows || is_reached[node]) return;
    is_reached[node] = true;
    queue.push_back(node);
  };
  for (int seed = 0, next = 0; seed < g.rows; ++seed) {
    for (reach(seed); next < std::ssize(queue); ++next) {
      const int node = queue[next];
      visit(node);
      for (int e = g.offsets[node]; e < g.offsets[node + 1]; ++e) reach(g.columns[e]);
    }
  }
}

/// What becomes of nodes in a scattered order. A solid gains from the tight aggregates along a front. A wave that the
/// next level barely resolves can lose by them.
enum class IfScattered { keep_order, follow_a_front };

/// On the host: takes each node in turn that no root has reached. That packs the aggregates more tightly than rounds
/// do. Nodes beside a ghost are left undecided, so that the roots of two ranks stay apart.
///
/// The threads share stretches of the nodes: first every other one, and then those between. A stretch is so long that
/// its marks never meet those of the next but one. So the roots do not depend on the number of threads. Scattered
/// nodes are one stretch, and in their own order would leave gaps between the aggregates.
template <class Host>
void choose_in_turn(const Host& host, const GraphView& g, int radius, IfScattered order, Index first_node,
                    std::uint32_t* keys) {
  constexpr Index shortest_stretch = 1 << 15;
  const Index farthest = max_of(
      "Nonzero::Amg::roots", host, g.rows, NONZERO_LAMBDA(Index i) {
        int last = g.offsets[i + 1] - 1;
        while (last >= g.offsets[i] && g.columns[last] >= g.rows) --last;
        return last < g.offsets[i] ? 0 : larger(i - g.columns[g.offsets[i]], g.columns[last] - i);
      });
  const Index stretch = larger(shortest_stretch, 2 * radius * farthest), stretches = divide_up(g.rows, stretch);
  const Index room = smaller<Index>(2 * stretch, g.rows) + 1;
  const auto all_marks = filled<std::uint8_t, Host>(host, "Nonzero::Amg::marks", g.rows);
  const auto queues = allocate<int, Host>("Nonzero::Amg::queues", divide_up(stretches, 2) * room);
  std::uint8_t* const marks = all_marks.data();
  const auto try_root = [&](Index i, int* queue) {
    if (marks[i] == 0 && g.degree(i) > 0 && g.columns[g.offsets[i + 1] - 1] < g.rows)
      mark_around(g, static_cast<int>(i), radius, marks, queue);
  };
  if (order == IfScattered::follow_a_front && stretches == 1 && lies_scattered(g)) {
    visit_breadth_first(g, [&](int i) { try_root(i, queues.data()); });
  } else {
    for (const Index parity : {0, 1}) {
      for_each("Nonzero::Amg::roots", host, divide_up(stretches - parity, 2), [&](Index pair) {
        const Index first = (2 * pair + parity) * stretch, end = smaller<Index>(first + stretch, g.rows);
        for (Index i = first; i < end; ++i) try_root(i, queues.data() + pair * room);
      });
    }
  }
  for_each("Nonzero::Amg::roots", host, g.rows, [&](Index i) {
    keys[i] = marks[i] > radius                  ? root_key
              : marks[i] > 0 || g.degree(i) == 0 ? covered_key
                                                 : random_key(first_node + i, 0);
  });
  wait_for(host);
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
                                   int radius, IfScattered order) {
  constexpr Index most_edges_in_turn = 1 << 17;  // the host is as quick with these as a GPU's rounds
  const auto all_keys = context.template take<std::uint32_t>(g.cols);
  std::uint32_t* const keys = all_keys.data();
  const Index first = nodes.own.first;
  const auto draw = NONZERO_LAMBDA(Index i) { keys[i] = g.degree(i) == 0 ? covered_key : random_key(first + i, 0); };
  const bool in_turn = on_host<Exec> || edges <= most_edges_in_turn;
  if constexpr (on_host<Exec>) {
    choose_in_turn(context.exec, g, radius, order, first, keys);
  } else if (in_turn) {
    const std::vector<int> offsets = context.download(g.offsets, Index(g.rows) + 1),
                           columns = context.download(g.columns, edges);
    std::vector<std::uint32_t> chosen(g.rows);
    choose_in_turn(Kokkos::DefaultHostExecutionSpace(), {g.rows, g.cols, offsets.data(), columns.data()}, radius, order,
                   first, chosen.data());
    context.upload(chosen, keys);
  } else {
    for_each("Nonzero::Amg::roots", context.exec, g.rows, draw);
  }
  if (!in_turn || !context.is_alone()) choose_in_rounds(context, nodes, g, radius, keys);
  return all_keys;
}

}  // namespace nonzero::detail
