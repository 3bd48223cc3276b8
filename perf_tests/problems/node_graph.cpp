#include "problems/node_graph.hpp"

#include <algorithm>
#include <numeric>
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
  for (const int node : elements) ++first_element_[node];
  std::partial_sum(first_element_.begin(), first_element_.end(), first_element_.begin());
  elements_.resize(elements.size());
  // Each list is filled from its end, which leaves first_element_ at its start.
  for (auto e = static_cast<int>(elements.size() / width) - 1; e >= 0; --e) {
    for (const int node : elements.subspan(std::size_t{1} * e * width, width)) elements_[--first_element_[node]] = e;
  }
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
