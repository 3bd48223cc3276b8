// A bar of unit elements, whose displacement between two fixed nodes is a straight line.
#pragma once

#include "support/model.hpp"

namespace test {

inline Model bar(int nodes, double stiffness = 1) {
  Model model{nodes, nodes};
  for (int i = 1; i < nodes; ++i) {
    model.entries.insert(
        model.entries.end(),
        {{i - 1, i - 1, stiffness}, {i - 1, i, -stiffness}, {i, i - 1, -stiffness}, {i, i, stiffness}});
  }
  return merged(model);
}

/// Of the bar of 5 nodes with u(0) = 1 and u(4) = 2.
inline const Numbers straight_line = {1, 1.25, 1.5, 1.75, 2};

}  // namespace test
