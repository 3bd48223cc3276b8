#include "preconditioners/amg/thin.hpp"

#include "preconditioners/amg/small_factor.hpp"

namespace nonzero::detail {

/// Of the sampled nodes that have free neighbours.
struct WallSample {
  double nodes, flat;
};

namespace {

/// The directions to the nodes within two edges have a mean outer product, whose determinant is at most 1 / 27. In a
/// bulky body, also at its surface and among slivers, nine nodes of ten have over 0.8 of that. In a wall of one quadratic
/// element, three of four have less.
constexpr double least_roundness = 0.8, least_flat_share = 0.3;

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
      along[k][r] = (to[s][k] - from[s][k]) * (to[t][l] - from[t][l]) - (to[t][k] - from[t][k]) * (to[s][l] - from[s][l]);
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
  constexpr int most_samples = 128, most_visited = 24;  // the latter of each node's neighbours
  const GraphView g = level.graph->view();
  const int samples = smaller(g.rows, most_samples);
  const auto found = context.template take<WallSample>(samples);
  WallSample* const of_sample = found.data();
  level.graph->columns.update(context, level.right.data(), level.block * level.count);
  const double* const modes = level.right.data();
  const auto neighbour = NONZERO_LAMBDA(Index i, int k) {
    return g.columns[g.offsets[i] + Index(k) * g.degree(i) / smaller(g.degree(i), most_visited)];
  };
  for_each_in_lanes(
      "Nonzero::Amg::walls", context.exec, samples, lane_bits(context.exec, 1, most_visited * most_visited),
      NONZERO_LAMBDA(Index s, Lanes<Exec> lanes) {
        const Index i = samples == g.rows ? s : spread(s, g.rows);
        double own[3][3], other[3][3], m[3][3] = {};
        const int visited = read_rotations(modes, i, own) ? smaller(g.degree(i), most_visited) : 0;
        for (int k = lanes.own(); k < visited; k += lanes.count()) {
          const int j = neighbour(i, k);
          for (int l = 0; l < smaller(g.degree(j), most_visited); ++l) {
            if (read_rotations(modes, neighbour(j, l), other)) add_direction(own, other, m);
          }
        }
        double mean = 0, determinant = 0;
        for (int p = 0; p < 9; ++p) m[p / 3][p % 3] = lanes.sum(m[p / 3][p % 3]);
        for (int c = 0; c < 3; ++c) {
          mean += m[c][c] / 3;
          determinant += m[0][c] * (m[1][(c + 1) % 3] * m[2][(c + 2) % 3] - m[1][(c + 2) % 3] * m[2][(c + 1) % 3]);
        }
        if (lanes.own() == 0)
          of_sample[s] = {mean > 0 ? 1.0 : 0.0, determinant < least_roundness * mean * mean * mean ? 1.0 : 0.0};
      });
  WallSample own{};
  const double nodes_each = static_cast<double>(g.rows) / larger(samples, 1);
  for (const WallSample& sample : context.download(of_sample, samples))
    own = {own.nodes + nodes_each * sample.nodes, own.flat + nodes_each * sample.flat};
  const WallSample all = context.sum(own);
  return all.flat > least_flat_share * all.nodes;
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
