#include "preconditioners/amg/thin.hpp"

#include <numbers>

#include "preconditioners/amg/small_factor.hpp"

namespace nonzero::detail {
namespace {

/// Random walks from a node end in a cloud, which is flat if its directions have a least moment below this share of
/// their middle one. Seven nodes of ten have over 0.4 in a bulky body or a bar, also among slivers, and over 0.22 among
/// cells three times as wide as high. Half have 0.16 in a wall of one element.
constexpr double least_roundness = 0.2, least_flat_share = 0.3;
constexpr int most_sampled_nodes = 64, walks_from_a_node = 96, steps_of_a_walk = 12;

/// Of the steps. More lead to other ranks, whose border would pass for a wall.
constexpr double most_blocked = 0.12;

struct Cloud {
  double moments[3][3];
  double blocked;
};

/// The least eigenvalue of a semidefinite matrix over its middle one.
double roundness_of(const double (&m)[3][3]) {
  const double mean = (m[0][0] + m[1][1] + m[2][2]) / 3;
  const auto off = [&](int r, int c) { return m[r % 3][c % 3] - (r % 3 == c % 3 ? mean : 0); };
  double squares = 0, determinant = 0;
  for (int c = 0; c < 3; ++c) {
    squares += squared(off(0, c)) + squared(off(1, c)) + squared(off(2, c));
    determinant += off(0, c) * (off(1, c + 1) * off(2, c + 2) - off(1, c + 2) * off(2, c + 1));
  }
  const double radius = std::sqrt(squares / 6), third_of_a_turn = 2 * std::numbers::pi / 3;
  if (radius == 0) return 1;
  const double angle = std::acos(std::clamp(determinant / (2 * radius * radius * radius), -1.0, 1.0)) / 3;
  return (mean + 2 * radius * std::cos(angle + third_of_a_turn)) /
         (mean + 2 * radius * std::cos(angle - third_of_a_turn));
}

/// How the three rotations move a node, axis by rotation. It is false if a dof is fixed, or has axes of its own.
KOKKOS_INLINE_FUNCTION bool read_rotations(const double* modes, Index node, double (&moves)[3][3]) {
  for (int r = 0; r < 3; ++r) {
    const double* const row = modes + (node * 3 + r) * rigid_motions;
    if (row[r] == 0 || row[(r + 1) % 3] != 0 || row[(r + 2) % 3] != 0) return false;
    for (int k = 0; k < 3; ++k) moves[r][k] = row[3 + k] / row[r];
  }
  return true;
}

/// Adds d d' for the direction d between two nodes. Any rotation moves one against the other at right angles to d, so
/// the cross product of two such moves lies along it.
KOKKOS_INLINE_FUNCTION void add_direction(const double (&from)[3][3], const double (&to)[3][3], double (&sum)[3][3]) {
  double along[3][3], size = 0;
  for (int k = 0; k < 3; ++k) {
    for (int r = 0; r < 3; ++r) {
      const int l = (k + 1) % 3, s = (r + 1) % 3, t = (r + 2) % 3;
      along[k][r] =
          (to[s][k] - from[s][k]) * (to[t][l] - from[t][l]) - (to[t][k] - from[t][k]) * (to[s][l] - from[s][l]);
      size += squared(along[k][r]);
    }
  }
  for (int p = 0; p < 9 && size > 0; ++p) {
    const int r = p / 3, c = p % 3;
    sum[r][c] += (along[0][r] * along[0][c] + along[1][r] * along[1][c] + along[2][r] * along[2][c]) / size;
  }
}

}  // namespace

template <class Exec>
bool has_thin_walls(Context<Exec>& context, const LevelValues<double, Exec>& level) {
  const GraphView g = level.graph->view();
  const int samples = smaller(g.rows, most_sampled_nodes);
  const auto all = context.template take<Cloud>(samples);
  Cloud* const clouds = all.data();
  const double* const modes = level.right.data();
  for_each_in_lanes(
      "Nonzero::Amg::walls", context.exec, samples, lane_bits(context.exec, 1, walks_from_a_node, 1),
      NONZERO_LAMBDA(Index s, Lanes<Exec> lanes) {
        const Index start = samples == g.rows ? s : spread(s, g.rows);
        double from[3][3], to[3][3];
        Cloud cloud{};
        const int walks = read_rotations(modes, start, from) ? walks_from_a_node : 0;
        for (int walk = lanes.own(); walk < walks; walk += lanes.count()) {
          Index node = start;
          for (int step = 0; step < steps_of_a_walk; ++step) {
            const std::uint64_t lot = mix_bits((s * walks_from_a_node + walk) * steps_of_a_walk + step + 1) >> 32;
            const int next = g.columns[g.offsets[node] + (lot * g.degree(node) >> 32)];
            node = next < g.rows ? next : node;
            cloud.blocked += next < g.rows ? 0 : 1;
          }
          if (read_rotations(modes, node, to)) add_direction(from, to, cloud.moments);
        }
        for (int p = 0; p < 9; ++p) cloud.moments[p / 3][p % 3] = lanes.sum(cloud.moments[p / 3][p % 3]);
        cloud.blocked = lanes.sum(cloud.blocked);
        if (lanes.own() == 0) clouds[s] = cloud;
      });
  struct Nodes {
    double sampled, flat;
  } own{};
  const double each = static_cast<double>(g.rows) / larger(samples, 1);
  for (const auto& [moments, blocked] : context.download(clouds, samples)) {
    if (moments[0][0] + moments[1][1] + moments[2][2] == 0 ||
        blocked > most_blocked * walks_from_a_node * steps_of_a_walk)
      continue;
    own.sampled += each;
    own.flat += roundness_of(moments) < least_roundness ? each : 0;
  }
  const Nodes found = context.sum(own);
  return found.flat > least_flat_share * found.sampled;
}

template <class Exec>
Buffer<double> factors_of_nodes(Context<Exec>& context, const LevelValues<double, Exec>& level) {
  const int n = level.block;
  const auto all = context.template take<double>(level.rows_and_ghosts() * n);
  double* const factors = all.data();
  const double* const free = level.free_inverse.data();
  const Blocks<const double> A = level.matrix();
  for_each(
      "Nonzero::Amg::node_factors", context.exec, A.g.rows, NONZERO_LAMBDA(Index i) {
        double own[rigid_motions * rigid_motions];
        const int place = A.g.find(i, i) - A.g.offsets[i];
        for (int r = 0; r < n; ++r) {
          for (int c = 0; c < n; ++c)
            own[r * n + c] = free[i * n + r] > 0 && free[i * n + c] > 0 ? A.row(i, r)[Index(place) * n + c] : 0;
        }
        factor_and_invert(own, factors + i * n * n, n);
      });
  level.graph->columns.update(context, factors, n * n);
  return all;
}

template <class Exec>
Buffer<float> couplings_of_blocks(Context<Exec>& context, const LevelValues<double, Exec>& level) {
  const NodeGraph<Exec>& graph = *level.graph;
  const auto all = context.template take<float>(graph.edges());
  float* const couplings = all.data();
  const double* const factors = level.node_factors.data();
  const Blocks<const double> A = level.matrix();
  const int n = level.block;
  for_each_entry(
      "Nonzero::Amg::couplings", context.exec, graph.offsets.view(context.exec), graph.edges(),
      NONZERO_LAMBDA(Index i, Index e) {
        const double *const left = factors + i * n * n, *const right = factors + Index(A.g.columns[e]) * n * n;
        double squares = 0;
        for (int r = 0; r < n; ++r) {
          double row[rigid_motions] = {};  // of W_i' A_ij
          for (int k = 0; k <= r; ++k) {
            for (int c = 0; c < n; ++c) row[c] += left[k * n + r] * A.row(i, k)[(e - A.g.offsets[i]) * n + c];
          }
          for (int c = 0; c < n; ++c) {
            double entry = 0;
            for (int k = 0; k <= c; ++k) entry += row[k] * right[k * n + c];
            squares += squared(entry);
          }
        }
        couplings[e] = static_cast<float>(sqrt(smaller(squares, double(n))));  // only an indefinite matrix has more
      });
  return all;
}

#if NONZERO_HAS_FLOAT || NONZERO_HAS_DOUBLE
#define NONZERO_INSTANTIATE(Exec)                                                             \
  template bool has_thin_walls(Context<Exec>&, const LevelValues<double, Exec>&);             \
  template Buffer<double> factors_of_nodes(Context<Exec>&, const LevelValues<double, Exec>&); \
  template Buffer<float> couplings_of_blocks(Context<Exec>&, const LevelValues<double, Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)
#endif

}  // namespace nonzero::detail
