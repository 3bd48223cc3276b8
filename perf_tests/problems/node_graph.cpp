#include "problems/node_graph.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace bench {

NodeGraph::NodeGraph(std::span<const int> elements, int width, const std::vector<bool>& removed)
    : first_element_(removed.size() + 1),
      neighbours_(removed.size() / piece_length + 1),
      neighbours_end_(removed.size()) {
  find_elements(elements, width);
  in_parallel(static_cast<int>(removed.size()), [&](int begin, int end) {
    std::vector<int> list;
    // A neighbour comes up in several elements. Remembering the last pairs met drops most repeats before the sort.
    std::vector<std::pair<int, int>> met(1024, {-1, -1});
    for (int node = begin; node < end; ++node) {
      const auto first = std::ssize(list);
      for (const int e : removed[node] ? std::span<const int>() : elements_of(node)) {
        for (const int other : elements.subspan(std::size_t{1} * e * width, width)) {
          const std::pair pair(node, other);
          if (std::exchange(met[other & 1023], pair) != pair && !removed[other]) list.push_back(other);
        }
      }
      std::sort(list.begin() + first, list.end());
      list.erase(std::unique(list.begin() + first, list.end()), list.end());
      neighbours_end_[node] = static_cast<int>(list.size());
    }
    neighbours_[begin / piece_length] = list;
  });
}

void NodeGraph::find_elements(std::span<const int> elements, int width) {
  const auto nodes = static_cast<int>(first_element_.size()) - 1;
  const auto for_each_incidence = [&](const auto& visit) {
    in_parallel(static_cast<int>(elements.size() / width), [&](int begin, int end) {
      for (int e = begin; e < end; ++e) {
        for (const int node : elements.subspan(std::size_t{1} * e * width, width)) visit(e, node);
      }
    });
  };
  std::vector<std::atomic<int>> unplaced(nodes);
  for_each_incidence([&](int /*element*/, int node) { ++unplaced[node]; });
  for (int node = 0; node < nodes; ++node) first_element_[node + 1] = first_element_[node] + unplaced[node];
  elements_.resize(elements.size());
  for_each_incidence([&](int element, int node) { elements_[first_element_[node + 1] - unplaced[node]--] = element; });
  in_parallel(nodes, [&](int begin, int end) {
    for (int node = begin; node < end; ++node)
      std::sort(elements_.begin() + first_element_[node], elements_.begin() + first_element_[node + 1]);
  });
}

std::vector<int> NodeGraph::banded_order(const std::vector<std::array<double, 3>>& positions) const {
  std::vector<int> order;
  std::vector<bool> reached(positions.size());
  const auto spread_from = [&](int start) {
    std::vector<std::pair<std::size_t, int>> found;  // with their degrees
    reached[start] = true;
    order.push_back(start);
    for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
      found.clear();
      for (const int other : neighbours_of(order[next])) {
        if (reached[other]) continue;
        reached[other] = true;
        found.emplace_back(neighbours_of(other).size(), other);
      }
      std::sort(found.begin(), found.end());
      for (const auto& [degree, other] : found) order.push_back(other);
    }
  };

  std::vector<int> starts;
  for (int node = 0; node < std::ssize(positions); ++node) {
    if (!neighbours_of(node).empty()) starts.push_back(node);
  }
  if (starts.empty()) return {};
  // The first part is nearly always the whole mesh, which leaves nothing to sort.
  const auto comes_first = [&](int a, int b) {
    return positions[a] != positions[b] ? positions[a] < positions[b] : a < b;
  };
  spread_from(*std::min_element(starts.begin(), starts.end(), comes_first));
  std::erase_if(starts, [&](int node) { return reached[node]; });
  std::sort(starts.begin(), starts.end(), comes_first);
  for (const int start : starts) {
    if (!reached[start]) spread_from(start);
  }
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace bench
