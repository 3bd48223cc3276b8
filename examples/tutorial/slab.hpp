// Cuts a mesh across x into one slab a rank. It stands for the application's own partitioner, which would not hold
// the whole mesh.
#pragma once

#include <algorithm>
#include <numeric>

#include "mesh/mesh.hpp"

/// Every element that touches a node of this rank. Its nodes are numbered from 0: the owned ones, then the ghosts.
struct Slab {
  mesh::Mesh mesh;
  int owned_nodes = 0;
  std::vector<int> ghost_ranks, ghost_indices;  // for each of a ghost's three dofs: its owner, and its number there
};

inline Slab cut_slab(const mesh::Mesh& whole, int rank, int ranks) {
  const auto count = static_cast<int>(whole.nodes.size());
  std::vector<int> along_x(count);
  std::iota(along_x.begin(), along_x.end(), 0);
  std::stable_sort(along_x.begin(), along_x.end(), [&](int a, int b) { return whole.nodes[a][0] < whole.nodes[b][0]; });
  const int share = (count + ranks - 1) / ranks;
  std::vector<int> owner(count);
  for (int k = 0; k < count; ++k) owner[along_x[k]] = k / share;

  constexpr int absent = -1;
  Slab slab;
  std::vector<int> on_owner(count), here(count, absent), owned_so_far(ranks);
  for (int node = 0; node < count; ++node) {
    on_owner[node] = owned_so_far[owner[node]]++;
    if (owner[node] != rank) continue;
    here[node] = on_owner[node];
    slab.mesh.nodes.push_back(whole.nodes[node]);
  }
  slab.owned_nodes = owned_so_far[rank];

  const auto add_ghost = [&](int node) {
    here[node] = static_cast<int>(slab.mesh.nodes.size());
    slab.mesh.nodes.push_back(whole.nodes[node]);
    for (int axis = 0; axis < 3; ++axis) {
      slab.ghost_ranks.push_back(owner[node]);
      slab.ghost_indices.push_back(3 * on_owner[node] + axis);
    }
  };
  for (std::array<int, 4> corners : whole.tetrahedra) {
    if (std::none_of(corners.begin(), corners.end(), [&](int node) { return owner[node] == rank; })) continue;
    for (int& node : corners) {
      if (here[node] == absent) add_ghost(node);
      node = here[node];
    }
    slab.mesh.tetrahedra.push_back(corners);
  }
  return slab;
}
