// The direct solve on the last level. As a rule one rank has all its rows. If several do, each of those inverts the
// whole matrix, and keeps its own rows of the inverse.
#pragma once

#include <nonzero/core/detail/scratch.hpp>
#include <numeric>

#include "preconditioners/amg/level_values.hpp"
#include "sparse/extension.hpp"

namespace nonzero::detail {

/// Step k of Gauss-Jordan elimination in the order of the rows, on a matrix that is stored column by column.
///
/// The pivot is w^H A v, for the v and w that are 1 at k and that A takes to 0 in the rows and columns before k. Its
/// `weight` is the sum of |w_i v_i| times the scale of row i. A pivot that is only rounding beside that weight belongs
/// to a null vector, however little of the vector lies in row k. The weight takes its place. This pins one unknown of
/// each null vector, so a singular system that has solutions gets one.
template <class Wide>
struct EliminationStep {
  const Wide* from;
  Index n, k;
  const double *scales, *weights;
  double noise, least_quotient;  // of a pivot: over its row's scale, and over its weight

  KOKKOS_FUNCTION bool pins() const {
    return !(magnitude(from[k * n + k]) > larger(noise * scales[k], least_quotient * weights[k]));
  }

  /// These two give the next matrix: its entry (k, j), and from that its entry (i, j) in another row.
  KOKKOS_FUNCTION Wide in_pivot_row(Index j) const {
    const Wide pivot = pins() ? Wide(weights[k]) : from[k * n + k];
    return pivot == Wide(0) ? Wide(0) : (j == k ? Wide(1) : from[j * n + k]) / pivot;
  }
  KOKKOS_FUNCTION Wide in_row(Index i, Index j, const Wide& of_pivot_row) const {
    return (j == k ? Wide(0) : from[j * n + i]) - from[k * n + i] * of_pivot_row;
  }

  /// The next matrix has v in its column k + 1, and w in that row.
  template <class Exec>
  KOKKOS_FUNCTION double next_weight(const Lanes<Exec>& lanes) const {
    const Wide v_k = in_pivot_row(k + 1);
    double sum = 0;
    for (Index i = lanes.own(); i <= k; i += lanes.count())
      sum += magnitude(i == k ? v_k : in_row(i, k + 1, v_k)) * scales[i] * magnitude(in_row(k + 1, i, in_pivot_row(i)));
    return scales[k + 1] + lanes.sum(sum);
  }
};

/// Of the pivots that are not pinned.
struct PivotSigns {
  double positive, negative;
};

struct Factoring {
  PivotSigns signs;
  double condition;  // the trace of the inverse, where the rows' scales are 1
};

template <class Wide, class Exec>
class DenseInverse {
 public:
  DenseInverse(Context<Exec>& context, const NodeGraph<Exec>& graph, int block) : block_(block) {
    std::vector<Index> all(graph.rows.count > 0 ? graph.rows.total() : 0);
    std::iota(all.begin(), all.end(), 0);
    nodes_ = {context, graph.rows, all};
    nodes_.connect(context);
    whole_ = Extension<Exec>::with_rows(context, graph, nodes_.ghosts());
    inverse_ = context.template take<Wide>(rows() * size(), Life::kept);
    ghosts_.lease(context.exec, size() - rows());
    if (nodes_.halo) nodes_.halo->reserve(block * sizeof(Wide));
  }

  /// `noise` is the `noise_share` of the caller's scalar.
  Factoring factor(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double noise) {
    const Exec& exec = context.exec;
    const Index n = size(), own = rows();
    const int block = block_;
    Buffer<Wide> arrived;
    const ExtendedBlocks<Wide> A = whole_.fetch(context, level.matrix(), arrived);
    const auto local_scales = nodes_.with_ghosts(context, level.scales, block);
    const auto work = context.filled(2 * n * n, Wide(0));
    const auto of_rows = context.template take<double>(3 * n);
    const double* const given = local_scales.data();
    double *const scales = of_rows.data(), *const weights = scales + n, *const pivots = weights + n;
    Wide *from = work.data(), *to = from + n * n;
    const NodeNumbers nodes = nodes_.numbers(), columns = whole_.graph.columns.numbers();
    const auto global_row = NONZERO_LAMBDA(Index i) {
      return nodes.global(static_cast<int>(i / block)) * block + i % block;
    };
    for_each(
        "Nonzero::Amg::densify", exec, n, NONZERO_LAMBDA(Index i) {
          const GraphView& g = A.own.g;
          const Wide* values = A.row(i / block, static_cast<int>(i % block));
          for (int e = g.offsets[i / block]; e < g.offsets[i / block + 1]; ++e) {
            for (int c = 0; c < block; ++c)
              from[(columns.global(g.columns[e]) * block + c) * n + global_row(i)] = *values++;
          }
          scales[global_row(i)] = weights[global_row(i)] = given[i];
        });
    // Prolongations in single precision leave a null vector a quotient of up to 3e-15, a tenth of the first term. The
    // other is the caller's own rounding.
    const double least_quotient = std::max(0x1p-45, std::pow(noise, 4.0 / 3));
    const int bits = lane_bits(exec, 1, n, 1);
    const Index height = on_host<Exec> ? larger<Index>(n, 1) : 1 << bits, pieces = divide_up(n, height);  // of a column
    for (Index k = 0; k < n; ++k, std::swap(from, to)) {
      const EliminationStep<Wide> step{from, n, k, scales, weights, noise, least_quotient};
      for_each_in_lanes(
          "Nonzero::Amg::eliminate", exec, 1 + n * pieces, bits, NONZERO_LAMBDA(Index task, Lanes<Exec> lanes) {
            if (task == 0) {
              const double weight = k + 1 < n ? step.next_weight(lanes) : 0;
              if (lanes.own() == 0 && k + 1 < n) weights[k + 1] = weight;
              if (lanes.own() == 0) pivots[k] = step.pins() ? 0 : real_part(step.from[k * n + k]);
              return;
            }
            const Index j = quotient(task - 1, static_cast<int>(pieces));
            const Index first = (task - 1 - j * pieces) * height + lanes.own(),
                        end = smaller(first - lanes.own() + height, n);
            const Wide of_pivot_row = step.in_pivot_row(j);
            for (Index i = first; i < end; i += lanes.count()) to[j * n + i] = step.in_row(i, j, of_pivot_row);
            if (k >= first && k < end && (k - first) % lanes.count() == 0) to[j * n + k] = of_pivot_row;
          });
    }
    Wide* const kept = inverse_.data();
    for_each(
        "Nonzero::Amg::inverse", exec, own * n,
        NONZERO_LAMBDA(Index at) { kept[at] = from[global_row(at % n) * n + global_row(at / n)]; });
    return sum_over<Factoring>(
        "Nonzero::Amg::signs", exec, context.ranks_in_step(), own, NONZERO_LAMBDA(Index i, Factoring & sums) {
          const Index k = global_row(i);
          sums.signs.positive += pivots[k] > 0 ? 1 : 0;
          sums.signs.negative += pivots[k] < 0 ? 1 : 0;
          sums.condition += scales[k] * magnitude(from[k * n + k]);
        });
  }

  /// Each row has `count` columns side by side.
  template <class Vector>
  void solve(const Exec& exec, const Vector* b, Vector* x, int count) const {
    const Index n = size(), own = rows(), each = Index(block_) * count;
    const auto room = ghosts_.lease(exec, (n - own) * count);
    Vector* const ghosts = reinterpret_cast<Vector*>(room.data);
    if (n > own) {
      nodes_.halo->begin_update(exec, side_by_side(b, nodes_.own.count, each));
      nodes_.halo->end_update(exec, side_by_side(ghosts, std::ssize(nodes_.ghosts()), each));
    }
    const Wide* const inverse = inverse_.data();
    for_each_in_lanes(
        "Nonzero::Amg::direct", exec, own * count, lane_bits(exec, own * count, own * count * n),
        NONZERO_LAMBDA(Index at, Lanes<Exec> lanes) {
          const Index i = quotient(at, count), k = at - i * count;
          Wide sum = 0;
          for (Index j = lanes.own(); j < n; j += lanes.count())
            sum += inverse[i * n + j] * Wide(j < own ? b[j * count + k] : ghosts[(j - own) * count + k]);
          sum = lanes.sum(sum);
          if (lanes.own() == 0) x[at] = Vector(sum);
        });
  }

 private:
  Index rows() const { return Index(nodes_.own.count) * block_; }
  Index size() const { return Index(nodes_.size()) * block_; }

  int block_;
  NodeSet<Exec> nodes_;
  Extension<Exec> whole_;
  Buffer<Wide> inverse_;
  ScratchVector<Wide, Exec> ghosts_;
};

}  // namespace nonzero::detail
