// The system of a shell problem, entry by entry, so that any rank can make any part.
#pragma once

#include <algorithm>
#include <vector>

#include "mesh/shell.hpp"

namespace bench {

/// A fixed dof keeps its row and its column, with zeros beside the diagonal.
class RoofSystem {
 public:
  explicit RoofSystem(const mesh::Roof& roof) : roof_(roof) {
    for (int e = 0; e < roof.edge - 1; ++e) of_strips_.push_back(roof.facet(e).stiffness());
  }

  double stiffness(int row, int column) const {
    if (row != column && (roof_.is_fixed(row) || roof_.is_fixed(column))) return 0;
    const int edge = roof_.edge, i = row / 6, j = column / 6;
    const auto [least_around, most_around] = std::minmax({i % edge, j % edge});
    const auto [least_along, most_along] = std::minmax({i / edge, j / edge});
    double sum = 0;
    for (int along = std::max(most_along - 1, 0); along <= std::min(least_along, edge - 2); ++along) {
      for (int around = std::max(most_around - 1, 0); around <= std::min(least_around, edge - 2); ++around) {
        const auto corners = roof_.corners(along * (edge - 1) + around);
        const auto first_dof = [&](int node) { return 6 * (std::ranges::find(corners, node) - corners.begin()); };
        sum += of_strips_[around][first_dof(i) + row % 6][first_dof(j) + column % 6];
      }
    }
    return sum;
  }

  double load(int row) const { return roof_.is_fixed(row) ? 0 : roof_.load(row); }
  double mass(int row) const { return roof_.is_fixed(row) ? 0 : roof_.mass(row); }

 private:
  mesh::Roof roof_;
  std::vector<mesh::Facet::Matrix> of_strips_;  // the facets behind each other along x are alike
};

}  // namespace bench
