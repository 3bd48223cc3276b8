// Constrained problems as plain lists, with their answers by a dense direct solve. One process and ranks share them.
#pragma once

#include <algorithm>

#include "support/bar.hpp"
#include "support/solving.hpp"
#include "support/systems.hpp"

namespace test {

/// K u = f + reactions, with u(dofs) = T u + g. No dof repeats.
struct HeldBody {
  using Masters = std::vector<std::pair<int, Number>>;

  void hold(int dof, Number value, const Masters& masters = {}) {
    for (const auto& [master, weight] : masters) T.entries.push_back({T.rows, master, weight});
    T.rows += 1;
    T.cols = K.rows;
    dofs.push_back(dof);
    g.push_back(value);
  }

  std::string name;
  Model K;
  Numbers f = random_numbers(K.rows, 7, false);
  std::vector<int> dofs = {};
  Numbers g = {};
  Model T = {};
};

/// By Gaussian elimination with row exchanges.
inline Numbers dense_answer(const Model& A, Numbers b) {
  const int n = A.rows;
  std::vector<Numbers> a(n, Numbers(n));
  for (const Entry& e : A.entries) a[e.row][e.column] += e.value;
  for (int k = 0; k < n; ++k) {
    const auto pivot =
        std::ranges::max_element(a.begin() + k, a.end(), {}, [&](auto& row) { return std::abs(row[k]); });
    std::swap(b[k], b[pivot - a.begin()]);
    std::swap(a[k], *pivot);
    for (int i = k + 1; i < n; ++i) {
      if (a[i][k] == 0.0) continue;
      const Number factor = a[i][k] / a[k][k];
      for (int j = k; j < n; ++j) a[i][j] -= factor * a[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (int i = n - 1; i >= 0; --i) {
    for (int j = i + 1; j < n; ++j) b[i] -= a[i][j] * b[j];
    b[i] /= a[i][i];
  }
  return b;
}

struct HeldAnswer {
  Numbers u, reactions;
};

/// With a multiplier for each constraint, which is minus its reaction.
inline HeldAnswer answer_of(const HeldBody& body) {
  const int n = body.K.rows, count = static_cast<int>(body.dofs.size());
  Model A{n + count, n + count, body.K.entries};
  const auto couple = [&](int constraint, int dof, Number weight) {
    A.entries.insert(A.entries.end(), {{n + constraint, dof, weight}, {dof, n + constraint, -std::conj(weight)}});
  };
  for (int k = 0; k < count; ++k) couple(k, body.dofs[k], 1);
  for (const Entry& e : body.T.entries) couple(e.row, e.column, -e.value);
  Numbers b = body.f;
  b.insert(b.end(), body.g.begin(), body.g.end());
  const Numbers x = dense_answer(A, b);
  return {{x.begin(), x.begin() + n}, {x.begin() + n, x.end()}};
}

/// To that share of the largest that is expected anywhere, which may be on another rank.
inline testing::AssertionResult agrees(const Numbers& found, const Numbers& expected, const Numbers& all,
                                       double share = 1e-7) {
  double largest = 0;
  for (const Number& x : all) largest = std::max(largest, std::abs(x));
  return near(found, expected, share * largest);
}

/// The nodes of a body whose coordinate along an axis is its smallest, or its largest.
inline std::vector<int> face_of(const Body& body, int axis, bool far) {
  const Numbers& x = body.axes[axis];
  const auto [low, high] = std::ranges::minmax(x, {}, [](Number a) { return a.real(); });
  std::vector<int> nodes;
  for (int node = 0; node < std::ssize(x); ++node) {
    if (x[node] == (far ? high : low)) nodes.push_back(node);
  }
  return nodes;
}

inline HeldBody clamped_brick(const std::string& name, const Body& body, int more_rows = 0) {
  HeldBody held{name, {body.stiffness.rows + more_rows, body.stiffness.rows + more_rows, body.stiffness.entries}};
  for (const int node : face_of(body, 0, false)) {
    for (int axis = 0; axis < 3; ++axis) held.hold(3 * node + axis, 0.125 * (node % 3 + axis));
  }
  return held;
}

/// Its far end follows a reference node with three shifts and three turns, which has no entries in K.
inline HeldBody rigid_end(const Body& body, bool twisted) {
  HeldBody held = clamped_brick(twisted ? "rigid link with a fixed master" : "rigid link", body, 6);
  const int shift = body.stiffness.rows, turn = shift + 3;
  for (const int node : face_of(body, 0, true)) {
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3, last = (axis + 2) % 3;
      held.hold(3 * node + axis, 0,
                {{turn + next, body.axes[last][node]}, {shift + axis, 1}, {turn + last, -body.axes[next][node]}});
    }
  }
  if (twisted) held.hold(turn, 0.5);
  return held;
}

/// Each kind of constraint, on a matrix that is symmetric and definite on the free dofs.
inline std::vector<HeldBody> held_bodies() {
  const Body body = brick(2, false);
  HeldBody skew = clamped_brick("skew supports", body);
  for (const int node : face_of(body, 0, true)) skew.hold(3 * node + 2, 0.25, {{3 * node, -0.75}});

  constexpr int edge = 8;
  const Model sheet = definite_model({edge});
  HeldBody periodic{"periodic", sheet}, hanging{"hanging nodes", sheet};
  for (int i = 0; i < edge; ++i) periodic.hold(edge * (edge - 1) + i, 0.5, {{i, 1}});
  for (int i = 0; i < edge; ++i) hanging.hold(edge * i, i);
  for (int i = 1; i < edge - 1; i += 2) {
    for (const int node : {edge * i + 1, edge * i + 4}) hanging.hold(node, 0, {{node - 1, 0.5}, {node + edge, 0.5}});
  }

  HeldBody unused{"a fixed dof that no element has", {7, 7, bar(5).entries}};
  for (const int dof : {6, 0, 5}) unused.hold(dof, dof + 1);
  return {clamped_brick("clamped", body), skew,  periodic, hanging, rigid_end(body, false),
          rigid_end(body, true),          unused};
}

}  // namespace test
