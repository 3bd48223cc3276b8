#include "sparse/extension.hpp"

#include <numeric>

#include "sparse/distinct.hpp"

namespace nonzero::detail {
namespace {

/// The global row and column of each of the `edges`, one after the other.
template <class Exec>
std::vector<Index> ends_of(Context<Exec>& context, const NodeGraph<Exec>& B, const Buffer<int>& edges) {
  const auto pairs = context.template take<Index>(2 * edges.size());
  Index* const ends = pairs.data();
  const int* const edge = edges.data();
  const GraphView g = B.view();
  const NodeNumbers columns = B.columns.numbers();
  const Index first = B.rows.first;
  for_each(
      "Nonzero::sparse::ends", context.exec, edges.size(), NONZERO_LAMBDA(Index k) {
        ends[2 * k] = first + segment_of(g.offsets, g.rows, edge[k]);
        ends[2 * k + 1] = columns.global(g.columns[edge[k]]);
      });
  return context.download(ends, pairs.size());
}

/// Sends the pattern of the `sent_edges`, and appends what comes to B's. Rows arrive in ascending order. Without
/// `added_rows`, the rows are those that come.
template <class Exec>
void trade_patterns(Context<Exec>& context, const NodeGraph<Exec>& B, Extension<Exec>& x) {
  const std::vector<Index> ends = ends_of(context, B, x.sent_edges);
  std::vector<Message> messages;
  auto next = ends.begin();
  for (const auto& parcel : x.parcels) {
    messages.push_back({parcel.rank, {next, next + 2 * parcel.edges}});
    next += 2 * parcel.edges;
  }
  std::vector<Index> rows, columns;
  for (const Message& message : context.exchange(messages)) {
    for (std::size_t k = 0; k < message.words.size(); k += 2) {
      rows.push_back(message.words[k]);
      columns.push_back(message.words[k + 1]);
    }
  }
  if (x.added_rows.empty()) std::unique_copy(rows.begin(), rows.end(), std::back_inserter(x.added_rows));
  require_fits<int>("Preconditioner", "the number of blocks on one rank", B.edges() + std::ssize(rows));

  std::vector<Index> ghosts = B.columns.ghosts();
  ghosts.insert(ghosts.end(), columns.begin(), columns.end());
  x.graph.columns = {context, B.columns.own, std::move(ghosts)};
  const NodeNumbers numbers = x.graph.columns.host_numbers();
  for (Index& column : columns) column = numbers.local(column);

  std::vector<int> arrivals(rows.size()), offsets, indices;
  std::iota(arrivals.begin(), arrivals.end(), 0);
  Index end = 0;
  for (const Index row : x.added_rows) {
    const Index begin = end;
    while (end < std::ssize(rows) && rows[end] == row) ++end;
    std::sort(arrivals.begin() + begin, arrivals.begin() + end, [&](int a, int b) { return columns[a] < columns[b]; });
    offsets.push_back(static_cast<int>(B.edges() + end));
  }
  indices.reserve(arrivals.size());
  for (const int arrival : arrivals) indices.push_back(static_cast<int>(columns[arrival]));

  x.arrival_of_edge = context.upload(arrivals, Life::kept);
  x.graph.offsets = context.template take<int>(B.offsets.size() + std::ssize(offsets), Life::kept);
  context.copy(B.offsets.data(), B.offsets.size(), x.graph.offsets.data());
  context.upload(offsets, x.graph.offsets.data() + B.offsets.size());
  x.graph.indices = context.template take<int>(B.edges() + std::ssize(indices), Life::kept);
  renumber(context, B, x.graph.columns, x.graph.indices.data());
  context.upload(indices, x.graph.indices.data() + B.edges());
}

}  // namespace

template <class Exec>
Extension<Exec> Extension<Exec>::with_rows(Context<Exec>& context, const NodeGraph<Exec>& B,
                                           const std::vector<Index>& wanted) {
  Extension x{B, wanted};
  if (context.is_alone()) return x;
  std::vector<Message> requests;
  for (const Index row : wanted) {
    if (const int owner = B.rows.owner(row); requests.empty() || requests.back().rank != owner)
      requests.push_back({owner, {}});
    requests.back().words.push_back(row);
  }
  const std::vector<Message> asked = context.exchange(requests);
  std::vector<int> asked_rows;
  for (const Message& message : asked) {
    for (const Index row : message.words) asked_rows.push_back(static_cast<int>(row - B.rows.first));
  }

  const auto row_list = context.upload(asked_rows);
  const auto offsets = context.template take<int>(row_list.size() + 1);
  const int* const rows = row_list.data();
  int* const starts = offsets.data();
  const GraphView g = B.view();
  for_each(
      "Nonzero::sparse::count", context.exec, row_list.size(),
      NONZERO_LAMBDA(Index k) { starts[k] = g.degree(rows[k]); });
  x.sent_edges = context.template take<int>(offsets_from_counts(context.exec, offsets), Life::kept);
  int* const sent = x.sent_edges.data();
  for_each_entry(
      "Nonzero::sparse::list", context.exec, offsets.view(context.exec), x.sent_edges.size(),
      NONZERO_LAMBDA(Index k, Index e) { sent[e] = g.offsets[rows[k]] + static_cast<int>(e - starts[k]); });

  const std::vector<int> on_host = context.download(starts, offsets.size());
  std::size_t first = 0;
  for (const Message& message : asked) {
    x.parcels.push_back({message.rank, on_host[first + message.words.size()] - on_host[first]});
    first += message.words.size();
  }
  trade_patterns(context, B, x);
  return x;
}

template <class Exec>
Extension<Exec> Extension<Exec>::with_own_columns(Context<Exec>& context, const NodeGraph<Exec>& B) {
  Extension x{B};
  if (context.is_alone()) return x;
  const auto found = context.template take<int>(B.edges());
  int* const listed = found.data();
  const int *const columns = B.indices.data(), owned = B.columns.own.count;
  const Index count = scan(
      "Nonzero::sparse::ghost_edges", context.exec, 0, B.edges(), NONZERO_LAMBDA(Index e, Index & before, bool final) {
        if (columns[e] < owned) return;
        if (final) listed[before] = static_cast<int>(e);
        ++before;
      });
  const std::vector<int> edges = context.download(listed, count);
  const std::vector<Index> ends = ends_of(context, B, Buffer<int>(listed, count));
  std::map<int, std::vector<int>> by_owner;
  for (Index k = 0; k < count; ++k) by_owner[B.columns.own.owner(ends[2 * k + 1])].push_back(edges[k]);
  std::vector<int> sent;
  for (const auto& [rank, its_edges] : by_owner) {
    x.parcels.push_back({rank, std::ssize(its_edges)});
    sent.insert(sent.end(), its_edges.begin(), its_edges.end());
  }
  x.sent_edges = context.upload(sent, Life::kept);
  trade_patterns(context, B, x);
  return x;
}

#define NONZERO_INSTANTIATE(Exec) template struct Extension<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
