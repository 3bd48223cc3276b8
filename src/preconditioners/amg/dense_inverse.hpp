// The direct solve on the last level. As a rule one rank has all its rows. If several do, each of those inverts the
// whole matrix, and keeps its own rows of the inverse.
#pragma once

#include <nonzero/core/detail/scratch.hpp>
#include <numeric>

#include "preconditioners/amg/level_values.hpp"
#include "sparse/extension.hpp"

namespace nonzero::detail {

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

  /// Gauss-Jordan elimination in the order of the rows. A pivot that is `noise` beside its row's scale is replaced by
  /// that scale. This pins one unknown of each null vector, so a singular system that has solutions gets one.
  void factor(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double noise) {
    const Exec& exec = context.exec;
    const Index n = size(), own = rows();
    const int block = block_;
    Buffer<Wide> arrived;
    const ExtendedBlocks<Wide> A = whole_.fetch(context, level.matrix(), arrived);
    const auto local_scales = nodes_.with_ghosts(context, level.scales, block);
    const auto work = context.filled(2 * n * n, Wide(0));
    const auto global_scales = context.template take<double>(n);
    const double* const given = local_scales.data();
    double* const scales = global_scales.data();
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
          scales[global_row(i)] = given[i];
        });
    // The last pivot collects the rounding errors of all rows.
    const double least = std::max(noise, static_cast<double>(n) * std::pow(noise, 4.0 / 3));
    const Index height = on_host<Exec> ? n : 1, pieces = on_host<Exec> ? 1 : n;  // of a column, for one thread
    for (Index k = 0; k < n; ++k, std::swap(from, to)) {
      for_each(
          "Nonzero::Amg::eliminate", exec, n * pieces, NONZERO_LAMBDA(Index piece) {
            const Index j = quotient(piece, static_cast<int>(pieces)), first = piece - j * pieces;
            const Wide found = from[k * n + k], pivot = magnitude(found) > least * scales[k] ? found : Wide(scales[k]);
            const Wide in_row_k = pivot == Wide(0) ? Wide(0) : (j == k ? Wide(1) : from[j * n + k]) / pivot;
            for (Index i = first; i < first + height; ++i)
              to[j * n + i] = (j == k ? Wide(0) : from[j * n + i]) - from[k * n + i] * in_row_k;
            if (k >= first && k < first + height) to[j * n + k] = in_row_k;
          });
    }
    Wide* const kept = inverse_.data();
    for_each(
        "Nonzero::Amg::inverse", exec, own * n,
        NONZERO_LAMBDA(Index at) { kept[at] = from[global_row(at % n) * n + global_row(at / n)]; });
  }

  /// Each row has `count` columns side by side.
  void solve(const Exec& exec, const Wide* b, Wide* x, int count) const {
    const Index n = size(), own = rows(), each = Index(block_) * count;
    const auto room = ghosts_.lease(exec, (n - own) * count);
    if (n > own) {
      nodes_.halo->begin_update(exec, side_by_side(b, nodes_.own.count, each));
      nodes_.halo->end_update(exec, side_by_side(room.data, std::ssize(nodes_.ghosts()), each));
    }
    const Wide *const inverse = inverse_.data(), *const ghosts = room.data;
    for_each_in_lanes(
        "Nonzero::Amg::direct", exec, own * count, lane_bits(exec, own * count, own * count * n),
        NONZERO_LAMBDA(Index at, Lanes<Exec> lanes) {
          const Index i = quotient(at, count), k = at - i * count;
          Wide sum = 0;
          for (Index j = lanes.own(); j < n; j += lanes.count())
            sum += inverse[i * n + j] * (j < own ? b[j * count + k] : ghosts[(j - own) * count + k]);
          sum = lanes.sum(sum);
          if (lanes.own() == 0) x[at] = sum;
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
