// The graphs of the generated problems. Each lists the columns of a node's row, in any order.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <nonzero/core/detail/parallel.hpp>
#include <numeric>
#include <random>
#include <vector>

#include "world.hpp"

namespace bench {

using nonzero::detail::mix_bits;

/// In [0, 1). Any entry can be drawn on any thread.
inline double uniform(std::uint64_t seed) { return static_cast<double>(mix_bits(seed) >> 11) * 0x1p-53; }

/// Points numbered along x, then y, then z.
struct Lattice {
  int edge, layers;

  int nodes() const { return edge * edge * layers; }
  std::array<int, 3> position(int node) const { return {node % edge, node / edge % edge, node / edge / edge}; }

  /// Calls `visit(other, step)` for the points at most `reach` away along every axis.
  template <class Visit>
  void around(int node, int reach, const Visit& visit) const {
    const auto [x, y, z] = position(node);
    for (int k = std::max(-reach, -z); k <= std::min(reach, layers - 1 - z); ++k) {
      for (int j = std::max(-reach, -y); j <= std::min(reach, edge - 1 - y); ++j) {
        for (int i = std::max(-reach, -x); i <= std::min(reach, edge - 1 - x); ++i) {
          visit(node + i + edge * (j + edge * k), std::array{i, j, k});
        }
      }
    }
  }
};

/// Finite differences join a point to its neighbours along the axes; hexahedra also to those across corners.
struct GridGraph {
  Lattice lattice;
  bool corners;

  void operator()(int node, std::vector<int>& neighbours) const {
    lattice.around(node, 1, [&](int other, const std::array<int, 3>& step) {
      if (corners || std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]) <= 1) neighbours.push_back(other);
    });
  }
};

/// A random point in each cell, joined to the points within a radius: about 15, as on a tetrahedral mesh.
class CloudGraph {
 public:
  /// Unless it is shuffled, it holds only the cells around the nodes `own`.
  CloudGraph(Lattice lattice, bool shuffled, const Span& own) : lattice_(lattice) {
    const std::int64_t reach = shuffled ? lattice.nodes() : std::int64_t{3} * lattice.edge * lattice.edge;
    first_ = static_cast<int>(std::max<std::int64_t>(0, own.first - reach));
    const auto cells =
        static_cast<int>(std::min<std::int64_t>(lattice.nodes(), own.first + reach + own.count)) - first_;
    jitter_.resize(cells);
    node_of_cell_.resize(cells);
    cell_of_node_.resize(cells);
    std::iota(node_of_cell_.begin(), node_of_cell_.end(), first_);
    if (shuffled) std::shuffle(node_of_cell_.begin(), node_of_cell_.end(), std::mt19937(1));
    for (int k = 0; k < cells; ++k) {
      cell_of_node_[node_of_cell_[k] - first_] = first_ + k;
      for (int d = 0; d < 3; ++d) jitter_[k][d] = uniform(std::uint64_t{3} * (first_ + k) + d);
    }
  }

  void operator()(int node, std::vector<int>& neighbours) const {
    constexpr double radius_squared = 2.34;
    const int cell = cell_of_node_[node - first_];
    lattice_.around(cell, 2, [&](int other, const std::array<int, 3>& step) {
      double squared = 0;
      for (int d = 0; d < 3; ++d)
        squared += std::pow(step[d] + (jitter_[other - first_][d] - jitter_[cell - first_][d]), 2);
      if (squared < radius_squared) neighbours.push_back(node_of_cell_[other - first_]);
    });
  }

 private:
  Lattice lattice_;
  int first_;
  std::vector<std::array<double, 3>> jitter_;
  std::vector<int> node_of_cell_, cell_of_node_;
};

/// Row lengths with a heavy tail, and columns that crowd towards 0. It is not symmetric, and need not have
/// a diagonal.
struct PowerLawGraph {
  int nodes;

  void operator()(int node, std::vector<int>& neighbours) const {
    const auto draws = static_cast<int>(std::min(200000.0, 4 * std::pow(1 - uniform(node), -0.75)));
    for (int k = 0; k < draws; ++k)
      neighbours.push_back(static_cast<int>(nodes * std::pow(uniform(mix_bits(node) + k), 3)));
  }
};

}  // namespace bench
