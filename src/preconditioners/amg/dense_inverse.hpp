// The direct solve on the last level.
#pragma once

#include "graph/graph.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
class DenseInverse {
  using Wide = wide_t<Scalar>;

 public:
  /// Gauss-Jordan elimination in the order of the rows. A pivot that is noise beside its row's scale is replaced by
  /// that scale. This pins one unknown of each null vector, so a singular system that has solutions gets one.
  void factor(const Exec& exec, const Graph<Exec>& A, const Scalar* values, const double* scales) {
    const Index n = n_ = A.rows;
    const GraphView a = A.view();
    const auto work = filled<Wide, Exec>(exec, "Nonzero::Amg::elimination", 2 * n * n);
    Wide *from = work.data(), *to = from + n * n;
    for_each(
        "Nonzero::Amg::densify", exec, n, NONZERO_LAMBDA(Index i) {
          for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e) from[a.columns[e] * n + i] += Wide(values[e]);
        });
    // The last pivot collects the rounding errors of all rows.
    const double noise = std::max(noise_share<Scalar>, static_cast<double>(n) * epsilon<Scalar>);
    const Index height = on_host<Exec> ? n : 1, pieces = on_host<Exec> ? 1 : n;  // of a column, for one thread
    for (Index k = 0; k < n; ++k, std::swap(from, to)) {
      for_each(
          "Nonzero::Amg::eliminate", exec, n * pieces, NONZERO_LAMBDA(Index piece) {
            const Index j = piece / pieces, first = piece % pieces;
            const Wide found = from[k * n + k], pivot = magnitude(found) > noise * scales[k] ? found : Wide(scales[k]);
            const Wide in_row_k = pivot == Wide(0) ? Wide(0) : (j == k ? Wide(1) : from[j * n + k]) / pivot;
            for (Index i = first; i < first + height; ++i)
              to[j * n + i] = (j == k ? Wide(0) : from[j * n + i]) - from[k * n + i] * in_row_k;
            if (k >= first && k < first + height) to[j * n + k] = in_row_k;
          });
    }
    inverse_ = converted<Scalar, Exec>(exec, "Nonzero::Amg::inverse", Array<Wide, Exec>(from, n * n));
    wait_for(exec);
  }

  void solve(const Exec& exec, const Scalar* b, Scalar* x) const {
    const Index n = n_;
    const Scalar* const by_columns = inverse_.data();
    for_each(
        "Nonzero::Amg::direct", exec, n, NONZERO_LAMBDA(Index i) {
          Scalar sum = 0;
          for (Index j = 0; j < n; ++j) sum += by_columns[j * n + i] * b[j];
          x[i] = sum;
        });
  }

 private:
  Index n_ = 0;
  Array<Scalar, Exec> inverse_;
};

}  // namespace nonzero::detail
