// Models in real units on which a few huge rows hide the others, for the tests on one rank and on many.
#pragma once

#include "support/drawn_systems.hpp"

namespace test {

struct KnownSystem {
  Model A;
  Numbers b, answer;
};

/// A square with a source of 1 in all. A penalty holds its first edge at 1, and its last at 0.
inline KnownSystem sheet_held_by_penalty(int edge, double penalty) {
  const int n = edge * edge;
  KnownSystem sheet{neumann(edge), Numbers(n, 1.0 / n), {}};
  for (int k = 0; k < edge; ++k) {
    hold_by_penalty(sheet.A, sheet.b, k, 1, penalty);
    hold_by_penalty(sheet.A, sheet.b, n - 1 - k, 0, penalty);
  }
  for (int i = 0; i < n; ++i) {
    const int line = i / edge, last = edge - 1;
    sheet.answer.emplace_back(1 - 1.0 * line / last + 0.5 * line * (last - line) / n);
  }
  return sheet;
}

/// A steel bar of 1 m and 1 cm^2, fixed at one end, with 1,000 N on each other node. A multiplier, the last unknown,
/// holds its tip at `shift`.
inline KnownSystem pulled_bar(int elements, double shift) {
  const double k = 2e11 * 1e-4 * elements, load = 1000;
  const int tip = elements - 1;
  KnownSystem bar{{elements + 1, elements + 1}, Numbers(elements, load), {}};
  for (int i = 0; i < elements; ++i) {
    bar.A.entries.push_back({i, i, i == tip ? k : 2 * k});
    if (i > 0) bar.A.entries.insert(bar.A.entries.end(), {{i, i - 1, -k}, {i - 1, i, -k}});
    bar.answer.emplace_back(shift * (i + 1) / elements + load * (i + 1) * (tip - i) / (2 * k));
  }
  bar.A.entries.insert(bar.A.entries.end(), {{tip, elements, 1}, {elements, tip, 1}});
  bar.b.emplace_back(shift);
  bar.answer.emplace_back(load * (elements + 1) / 2 - k * shift / elements);
  return bar;
}

}  // namespace test
