// Which elements and which other nodes each node of a mesh touches, and a numbering that keeps neighbours close.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "threads.hpp"

namespace bench {

class NodeGraph {
 public:
  NodeGraph() = default;

  /// `elements` lists `width` nodes for each. A node that is `removed` has no neighbours, and is nobody's.
  NodeGraph(std::span<const int> elements, int width, const std::vector<bool>& removed);

  /// Ascending.
  std::span<const int> elements_of(int node) const {
    return {elements_.data() + first_element_[node], elements_.data() + first_element_[node + 1]};
  }

  /// Ascending, with the node itself.
  std::span<const int> neighbours_of(int node) const {
    const int* const piece = neighbours_[node / piece_length].data();
    return {piece + (node % piece_length == 0 ? 0 : neighbours_end_[node - 1]), piece + neighbours_end_[node]};
  }

  /// The nodes that were not removed, by reverse Cuthill-McKee. Each connected part starts at its least position.
  std::vector<int> banded_order(const std::vector<std::array<double, 3>>& positions) const;

 private:
  void find_elements(std::span<const int> elements, int width);

  std::vector<int> first_element_, elements_;
  std::vector<std::vector<int>> neighbours_;  // one list for each piece of nodes, so that threads can grow them
  std::vector<int> neighbours_end_;           // within the node's piece
};

}  // namespace bench
