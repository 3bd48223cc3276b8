// A rank's rows of a matrix, followed by rows that other ranks own. That is all the communication that a product or a
// transpose needs.
#pragma once

#include <cstring>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// The values of an Extension's graph: this rank's, where they are, and those that came.
template <class T>
struct ExtendedBlocks {
  Blocks<const T> own;
  int own_rows;
  Index own_values;
  const T* arrived;

  KOKKOS_FORCEINLINE_FUNCTION const T* row(Index i, int r) const {
    const Index place = own.row(i, r) - own.values;
    return i < own_rows ? own.values + place : arrived + (place - own_values);
  }
};

template <class Exec>
struct Extension {
  /// With the rows `wanted` of B, which ascend and are not this rank's.
  static Extension with_rows(Context<Exec>& context, const NodeGraph<Exec>& B, const std::vector<Index>& wanted);

  /// With the blocks that other ranks' rows have in this rank's columns.
  static Extension with_own_columns(Context<Exec>& context, const NodeGraph<Exec>& B);

  /// The values are valid while `arrived` and B's live.
  template <class T>
  ExtendedBlocks<T> fetch(Context<Exec>& context, const Blocks<const T>& B, Buffer<T>& arrived) const;

  struct Parcel {
    int rank;
    Index edges;
  };

  NodeGraph<Exec> graph;  // its edges start with those of B, in their order
  std::vector<Index> added_rows = {};
  std::vector<Parcel> parcels = {};
  Buffer<int> sent_edges = {};       // parcel after parcel
  Buffer<int> arrival_of_edge = {};  // for each added edge: its place among the blocks that come
};

template <class Exec>
template <class T>
ExtendedBlocks<T> Extension<Exec>::fetch(Context<Exec>& context, const Blocks<const T>& B, Buffer<T>& arrived) const {
  const int height = B.height, width = B.width, area = height * width;
  const Index own_edges = graph.edges() - arrival_of_edge.size();
  const Blocks<const T> extended{graph.view(), height, width, B.values};
  if (context.is_alone()) return {extended, B.g.rows, own_edges * area, nullptr};

  const auto outgoing = context.template take<T>(sent_edges.size() * area);
  T* const packed = outgoing.data();
  const int *const sent = sent_edges.data(), *const arrival = arrival_of_edge.data();
  for_each(
      "Nonzero::sparse::pack", context.exec, sent_edges.size(), NONZERO_LAMBDA(Index k) {
        const Index i = segment_of(B.g.offsets, B.g.rows, sent[k]), first = Index(sent[k] - B.g.offsets[i]) * width;
        for (int p = 0; p < area; ++p) packed[k * area + p] = B.row(i, p / width)[first + p % width];
      });
  const std::vector<T> blocks = context.download(packed, outgoing.size());
  std::vector<Message> messages;  // the number of values, and their bytes
  const T* next = blocks.data();
  for (const Parcel& parcel : parcels) {
    const Index count = parcel.edges * area;
    messages.push_back({parcel.rank, std::vector<Index>(1 + divide_up(count * sizeof(T), sizeof(Index)), count)});
    if (count > 0) std::memcpy(messages.back().words.data() + 1, next, count * sizeof(T));
    next += count;
  }
  std::vector<T> received;
  for (const Message& message : context.exchange(messages)) {
    if (message.words[0] == 0) continue;  // memcpy takes no null pointer
    const std::size_t before = received.size();
    received.resize(before + message.words[0]);
    std::memcpy(static_cast<void*>(received.data() + before), message.words.data() + 1, message.words[0] * sizeof(T));
  }

  const auto incoming = context.upload(received);
  arrived = context.template take<T>(incoming.size());
  const T* const unsorted = incoming.data();
  T* const sorted = arrived.data();
  for_each(
      "Nonzero::sparse::unpack", context.exec, arrival_of_edge.size(), NONZERO_LAMBDA(Index k) {
        const GraphView& g = extended.g;
        const Index i = segment_of(g.offsets, g.rows, own_edges + k), first = g.offsets[i] - own_edges;
        for (int p = 0; p < area; ++p)
          sorted[first * area + (Index(p / width) * g.degree(i) + k - first) * width + p % width] =
              unsorted[Index(arrival[k]) * area + p];
      });
  return {extended, B.g.rows, own_edges * area, sorted};
}

/// The same edges, with their columns numbered as in `columns`, which has all that they use.
template <class Exec>
void renumber(Context<Exec>& context, const NodeGraph<Exec>& graph, const NodeSet<Exec>& columns, int* indices) {
  const NodeNumbers from = graph.columns.numbers(), to = columns.numbers();
  const int* const given = graph.indices.data();
  for_each(
      "Nonzero::sparse::renumber", context.exec, graph.edges(),
      NONZERO_LAMBDA(Index e) { indices[e] = given[e] < from.owned ? given[e] : to.local(from.global(given[e])); });
}

}  // namespace nonzero::detail
