// The direct solve on the last level. As a rule one rank has all its rows. If several do, each of those inverts the
// whole matrix, and keeps its own rows of the inverse.
#pragma once

#include <nonzero/core/detail/scratch.hpp>
#include <numeric>

#include "preconditioners/amg/elimination.hpp"
#include "preconditioners/amg/level_values.hpp"
#include "sparse/extension.hpp"
#include "sparse/transposed_product.hpp"

namespace nonzero::detail {

/// Of the pivots that are not pinned.
struct PivotSigns {
  double positive, negative;
};

struct Factoring {
  PivotSigns signs;
  double condition;  // the trace of the inverse, where the rows' scales are 1
  double pinned;     // of the rows that have a scale
};

/// Prolongations in single precision leave a null vector a quotient of up to 3e-15, a tenth of the first term. The
/// other is the caller's own rounding.
inline double least_quotient_under(double noise) { return std::max(0x1p-45, std::pow(noise, 4.0 / 3)); }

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

  /// `noise` is the `noise_share` of the caller's scalar. In a definite matrix, the `condition` is the sum of each
  /// pivot's weight over it. So a small one proves that panels have passed no pivot that a single step would pin.
  Factoring factor(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double noise) {
    if (level.hermitian) {
      const Factoring found = eliminate(context, level, noise, true);
      if (found.pinned == 0 && found.signs.positive * found.signs.negative == 0 &&
          found.condition < smaller(0x1p33, 0.5 / noise))
        return found;
    }
    return eliminate(context, level, noise, false);
  }

  /// Public, as nvcc allows device lambdas nowhere else.
  Factoring eliminate(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double noise, bool in_panels) {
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
    Wide* const dense = work.data();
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
              dense[(columns.global(g.columns[e]) * block + c) * n + global_row(i)] = *values++;
          }
          scales[global_row(i)] = weights[global_row(i)] = given[i];
        });
    DenseElimination<Wide, Exec> elimination{n, dense, dense + n * n, pivots};
    if (in_panels) {
      elimination.in_panels(exec);
    } else {
      elimination.step_by_step(exec, scales, weights, noise, least_quotient_under(noise));
    }
    const Wide* const from = elimination.matrix;
    Wide* const kept = inverse_.data();
    for_each(
        "Nonzero::Amg::inverse", exec, own * n,
        NONZERO_LAMBDA(Index at) { kept[at] = from[global_row(at % n) * n + global_row(at / n)]; });
    return sum_over<Factoring>(
        "Nonzero::Amg::signs", exec, context.ranks_in_step(), own, NONZERO_LAMBDA(Index i, Factoring & sums) {
          const Index k = global_row(i);
          sums.signs.positive += pivots[k] > 0 ? 1 : 0;
          sums.signs.negative += pivots[k] < 0 ? 1 : 0;
          sums.pinned += pivots[k] == 0 && scales[k] != 0 ? 1 : 0;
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

  /// For one column.
  template <class Vector>
  void solve_transposed(const Exec& exec, const Vector* b, Vector* x) const {
    const Index n = size(), own = rows();
    const auto room = ghosts_.lease(exec, n - own);
    Vector* const ghosts = reinterpret_cast<Vector*>(room.data);
    const Wide* const inverse = inverse_.data();
    for_each(
        "Nonzero::Amg::direct_transposed", exec, n, NONZERO_LAMBDA(Index j) {
          Wide sum = 0;
          for (Index i = 0; i < own; ++i) sum += inverse[i * n + j] * Wide(b[i]);
          (j < own ? x[j] : ghosts[j - own]) = Vector(sum);
        });
    add_to_owners(exec, nodes_, ghosts, x, block_);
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
