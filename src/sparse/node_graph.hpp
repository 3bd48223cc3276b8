// A rank's rows of a matrix of small dense blocks. Its columns are numbered as this rank's own nodes, then its ghosts.
//
// The values of a node lie as in CRS, one row after the other. So a CRS matrix of sorted, full blocks needs no copy.
//
//   node i, with 3 blocks of 2 x 2:   | a a  b b  c c | a a  b b  c c |
//                                       row 0           row 1
#pragma once

#include <algorithm>

#include "core/lanes.hpp"
#include "graph/graph.hpp"
#include "sparse/context.hpp"

namespace nonzero::detail {

/// Each rank owns consecutive nodes.
struct Ownership {
  Ownership() = default;
  Ownership(std::vector<Index> of_ranks, int rank)
      : starts(std::move(of_ranks)), first(starts[rank]), count(static_cast<int>(starts[rank + 1] - first)) {}

  Index total() const { return starts.back(); }
  bool has(Index node) const { return node >= first && node < first + count; }
  int owner(Index node) const {
    return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), node) - starts.begin()) - 1;
  }
  int ranks_with_nodes() const {
    int found = 0;
    for (std::size_t r = 1; r < starts.size(); ++r) found += starts[r] > starts[r - 1] ? 1 : 0;
    return found;
  }

  std::vector<Index> starts = {0, 0};
  Index first = 0;
  int count = 0;
};

inline void sort_and_merge(std::vector<Index>& list) {
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// Between the local and the global numbers of a NodeSet, for kernels.
struct NodeNumbers {
  Index first;
  int owned, ghost_count;
  const Index* ghosts;

  KOKKOS_FORCEINLINE_FUNCTION Index global(int node) const {
    return node < owned ? first + node : ghosts[node - owned];
  }
  KOKKOS_FUNCTION int local(Index node) const {
    if (node >= first && node < first + owned) return static_cast<int>(node - first);
    return owned + static_cast<int>(bisect(0, ghost_count, [&](Index k) { return ghosts[k] >= node; }));
  }
};

/// The nodes that a rank owns, and its ghosts, ascending by their global numbers.
template <class Exec>
class NodeSet {
 public:
  NodeSet() = default;
  /// `others` may have repeats, and nodes that this rank owns.
  NodeSet(Context<Exec>& context, Ownership ownership, std::vector<Index> others)
      : own(std::move(ownership)), ghosts_(std::move(others)) {
    std::erase_if(ghosts_, [&](Index node) { return own.has(node); });
    sort_and_merge(ghosts_);
    require_fits<int>("Preconditioner", "the number of nodes and ghosts on one rank", own.count + std::ssize(ghosts_));
    if (!ghosts_.empty()) on_device_ = context.upload(ghosts_, Life::kept);
  }

  int size() const { return own.count + static_cast<int>(ghosts_.size()); }
  const std::vector<Index>& ghosts() const { return ghosts_; }
  NodeNumbers numbers() const { return {own.first, own.count, size() - own.count, on_device_.data()}; }
  NodeNumbers host_numbers() const { return {own.first, own.count, size() - own.count, ghosts_.data()}; }

  /// Makes the halo, which `update` and products need.
  void connect(Context<Exec>& context) {
    if (context.is_alone()) return;
    std::vector<Index> owners, indices;
    for (const Index node : ghosts_) {
      owners.push_back(own.owner(node));
      indices.push_back(node - own.starts[owners.back()]);
    }
    halo = context.any_exchange().sibling(context.exec, own.count, owners, indices);
  }

  /// Gives the ghosts their owners' elements. Each node has `width` of them.
  template <class T>
  void update(const Context<Exec>& context, T* elements, Index width = 1) const {
    if (context.is_alone()) return;
    halo->reserve(width * sizeof(T));
    context.ranks_in_step();
    halo->begin_update(context.exec, Columns<const T>{elements, own.count, width, width, 1});
    halo->end_update(context.exec, Columns<T>{elements + own.count * width, size() - own.count, width, width, 1});
  }

  /// The elements of the owned nodes, followed by those of the ghosts. In a single process, it is `owned` itself.
  template <class T>
  Buffer<T> with_ghosts(Context<Exec>& context, const Buffer<T>& owned, Index width = 1) const {
    if (context.is_alone()) return owned;
    const Buffer<T> all = context.template take<T>(size() * width);
    context.copy(owned.data(), own.count * width, all.data());
    update(context, all.data(), width);
    return all;
  }

  Ownership own;
  std::shared_ptr<Exchange<Exec>> halo;

 private:
  std::vector<Index> ghosts_;
  Buffer<Index> on_device_;
};

/// Each row ascends by the local numbers, with no repeats.
template <class Exec>
struct NodeGraph {
  Ownership rows;
  NodeSet<Exec> columns;
  Buffer<int> offsets = {}, indices = {};

  Index edges() const { return indices.size(); }
  GraphView view() const {
    return {static_cast<int>(offsets.size()) - 1, columns.size(), offsets.data(), indices.data()};
  }
};

/// A graph with its values, for kernels.
template <class T>
struct Blocks {
  GraphView g;
  int height, width;
  T* values;

  /// Row r of node i. Its block k starts `k * width` further.
  KOKKOS_FORCEINLINE_FUNCTION T* row(Index i, int r) const {
    return values + (Index(g.offsets[i]) * height + Index(r) * (g.offsets[i + 1] - g.offsets[i])) * width;
  }
  Blocks<const T> as_const() const { return {g, height, width, values}; }
};

template <class T, class Exec>
Blocks<const T> blocks_on(const NodeGraph<Exec>& graph, const Buffer<T>& values, int height = 1, int width = 1) {
  return {graph.view(), height, width, values.data()};
}

/// A graph with its values, which it shares. Its blocks are square.
template <class T, class Exec>
struct NodeMatrix {
  NodeGraph<Exec> graph;
  Buffer<T> values;
  int block = 1;

  Blocks<const T> blocks() const { return blocks_on(graph, values, block, block); }
};

/// One row of a Blocks, by its entries.
template <class T>
struct ScalarRow {
  T* values;
  const int* nodes;
  int degree, width;

  KOKKOS_FORCEINLINE_FUNCTION ScalarRow(const Blocks<T>& A, Index row) : width(A.width) {
    const Index i = quotient(row, A.height);
    values = A.row(i, static_cast<int>(row - i * A.height));
    nodes = A.g.columns + A.g.offsets[i];
    degree = A.g.offsets[i + 1] - A.g.offsets[i];
  }

  /// Calls `visit(column, place in values)` for this lane's share.
  template <class Exec, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(const Lanes<Exec>& lanes, const Visit& visit) const {
    if (width == 1) {
      for (int k = lanes.own(); k < degree; k += lanes.count()) visit(Index(nodes[k]), Index(k));
      return;
    }
    for (int k = lanes.own(); k < degree; k += lanes.count()) {
      for (int c = 0; c < width; ++c) visit(Index(nodes[k]) * width + c, Index(k) * width + c);
    }
  }
};

/// Calls `body(row, lanes)` for the rows of the matrix, `height` for each node of its graph.
template <class Exec, class Body>
void for_each_row(const char* label, const Exec& exec, const NodeGraph<Exec>& graph, int height, const Body& body) {
  const Index rows = Index(graph.rows.count) * height;
  for_each_in_lanes(label, exec, rows, lane_bits(exec, rows, graph.edges() * height), body);
}

}  // namespace nonzero::detail
