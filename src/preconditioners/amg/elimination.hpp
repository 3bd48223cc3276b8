// Gauss-Jordan elimination in the order of the rows, which turns a dense matrix into its inverse. Each launch reads one
// copy of the matrix, stored column by column, and writes another.
#pragma once

#include "core/lanes.hpp"

namespace nonzero::detail {

/// Step k.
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

/// The steps from k on at once, for a matrix in which none of them pins, other than in an empty row.
template <class Wide>
struct PanelStep {
  static constexpr int width = 8;

  const Wide* from;
  Index n, k;

  /// Finds column j of the next matrix in the rows of the panel, and their pivots.
  KOKKOS_FORCEINLINE_FUNCTION void solve(Index j, Wide (&column)[width], Wide (&pivots)[width]) const {
    Wide a[width][width];
    NONZERO_UNROLL
    for (int r = 0; r < width; ++r) {
      column[r] = has(j) || k + r >= n ? Wide(j == k + r ? 1 : 0) : from[j * n + k + r];
      NONZERO_UNROLL
      for (int c = 0; c < width; ++c) a[r][c] = k + r < n && k + c < n ? from[(k + c) * n + k + r] : Wide(0);
    }
    NONZERO_UNROLL
    for (int p = 0; p < width; ++p) {
      pivots[p] = a[p][p];
      const Wide inverse = pivots[p] == Wide(0) ? Wide(0) : Wide(1) / pivots[p];
      column[p] *= inverse;
      NONZERO_UNROLL
      for (int c = p + 1; c < width; ++c) a[p][c] *= inverse;
      NONZERO_UNROLL
      for (int r = p + 1; r < width; ++r) {
        column[r] -= a[r][p] * column[p];
        NONZERO_UNROLL
        for (int c = p + 1; c < width; ++c) a[r][c] -= a[r][p] * a[p][c];
      }
    }
    NONZERO_UNROLL
    for (int p = width - 1; p > 0; --p) {
      NONZERO_UNROLL
      for (int r = 0; r < p; ++r) column[r] -= a[r][p] * column[p];
    }
  }

  /// From that, its entry (i, j) in another row.
  KOKKOS_FORCEINLINE_FUNCTION Wide in_row(Index i, Index j, const Wide (&column)[width]) const {
    Wide entry = has(j) ? Wide(0) : from[j * n + i];
    NONZERO_UNROLL
    for (int c = 0; c < width; ++c) entry -= from[smaller(k + c, n - 1) * n + i] * column[c];
    return entry;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has(Index j) const { return j >= k && j < k + width; }
};

/// Each way leaves the inverse in `matrix`, and the real parts of the pivots in `pivots`, with 0 for a pinned one.
template <class Wide, class Exec>
struct DenseElimination {
  Index n;
  Wide *matrix, *spare;
  double* pivots;

  /// `weights` starts as a copy of the rows' `scales`.
  void step_by_step(const Exec& exec, const double* scales, double* weights, double noise, double least_quotient) {
    const int bits = lane_bits(exec, 1, n, 1);
    const Index size = n, height = on_host<Exec> ? larger<Index>(n, 1) : 1 << bits, pieces = divide_up(n, height);
    double* const found = pivots;
    for (Index k = 0; k < size; ++k, std::swap(matrix, spare)) {
      const EliminationStep<Wide> step{matrix, size, k, scales, weights, noise, least_quotient};
      Wide* const to = spare;
      for_each_in_lanes(
          "Nonzero::Amg::eliminate", exec, 1 + size * pieces, bits, NONZERO_LAMBDA(Index task, Lanes<Exec> lanes) {
            if (task == 0) {
              const double weight = k + 1 < size ? step.next_weight(lanes) : 0;
              if (lanes.own() == 0 && k + 1 < size) weights[k + 1] = weight;
              if (lanes.own() == 0) found[k] = step.pins() ? 0 : real_part(step.from[k * size + k]);
              return;
            }
            const Index j = quotient(task - 1, static_cast<int>(pieces));
            const Index first = (task - 1 - j * pieces) * height + lanes.own(),
                        end = smaller(first - lanes.own() + height, size);
            const Wide of_pivot_row = step.in_pivot_row(j);
            for (Index i = first; i < end; i += lanes.count()) to[j * size + i] = step.in_row(i, j, of_pivot_row);
            if (k >= first && k < end && (k - first) % lanes.count() == 0) to[j * size + k] = of_pivot_row;
          });
    }
  }

  void in_panels(const Exec& exec) {
    constexpr int width = PanelStep<Wide>::width;
    double* const found = pivots;
    for (Index k = 0; k < n; k += width, std::swap(matrix, spare)) {
      const PanelStep<Wide> step{matrix, n, k};
      Wide* const to = spare;
      for_each_in_lanes(
          "Nonzero::Amg::eliminate", exec, n, lane_bits(exec, 1, n, 1), NONZERO_LAMBDA(Index j, Lanes<Exec> lanes) {
            Wide column[width], of_panel[width];
            step.solve(j, column, of_panel);
            Wide* const next = to + j * step.n;
            for (Index i = lanes.own(); i < step.n; i += lanes.count()) next[i] = step.in_row(i, j, column);
            NONZERO_UNROLL
            for (int r = 0; r < width; ++r) {
              if (k + r >= step.n || (k + r) % lanes.count() != lanes.own()) continue;
              next[k + r] = column[r];
              if (j == 0) found[k + r] = real_part(of_panel[r]);
            }
          });
    }
  }
};

}  // namespace nonzero::detail
