// The direct solve on the last level: by a dense inverse on the device, or by sparse factors on the host if it is
// large.
#pragma once

#include "preconditioners/amg/dense_inverse.hpp"
#include "preconditioners/direct/sparse_inverse.hpp"

namespace nonzero::detail {

/// A dense inverse of that size takes 400 MB to compute.
inline constexpr Index most_dense_rows = 4096;

template <class Wide, class Exec>
class LastLevel {
 public:
  LastLevel(Context<Exec>& context, const NodeGraph<Exec>& graph, int block) : rows_(Index(graph.rows.count) * block) {
    if (graph.rows.total() * block <= most_dense_rows) {
      dense_.emplace(context, graph, block);
    } else {
      const Ranks* const ranks = context.ranks_in_step();
      sparse_.emplace(ranks != nullptr ? ranks->shared_from_this() : nullptr);
    }
  }

  /// Both take away the null vectors of floating bodies. Sparse factors do not tell the `condition`.
  Factoring factor(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double noise) {
    constexpr int most_null_vectors = 100;  // each takes a factorization
    if (dense_) return dense_->factor(context, level, noise);
    sparse_->set_values(context, {*level.graph, without_noise(context, level, noise), level.block},
                        {least_quotient_under(noise), most_null_vectors});
    const auto negative = sparse_->factors().negative_eigenvalues();
    const auto rows = static_cast<double>(level.graph->rows.total() * level.block);
    return {negative ? PivotSigns{rows - double(*negative), double(*negative)} : PivotSigns{}, HUGE_VAL, 0};
  }

  /// Each row has `count` columns side by side.
  template <class Vector>
  void solve(const Exec& exec, const Vector* b, Vector* x, int count) const {
    dense_ ? dense_->solve(exec, b, x, count) : solve_sparse(exec, Op::none, b, x, count);
  }

  /// For one column.
  template <class Vector>
  void solve_transposed(const Exec& exec, const Vector* b, Vector* x) const {
    dense_ ? dense_->solve_transposed(exec, b, x) : solve_sparse(exec, Op::transpose, b, x, 1);
  }

  // These are public because nvcc allows device lambdas nowhere else.

  template <class Vector>
  void solve_sparse(const Exec& exec, Op op, const Vector* b, Vector* x, int count) const {
    sparse_->solve(
        exec, op, side_by_side(b, rows_, count),
        NONZERO_LAMBDA(Index i, int k, const Vector& value) { x[i * count + k] = value; });
  }

  /// A row of zeros or of rounding errors belongs to a mode that its aggregate lacks, or to a whole floating body. It
  /// gets its scale on the diagonal.
  static Buffer<Wide> without_noise(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double noise) {
    const auto values = context.template take<Wide>(level.values.size());
    context.copy(level.values.data(), values.size(), values.data());
    const Blocks<Wide> A{level.graph->view(), level.block, level.block, values.data()};
    const double* const scales = level.scales.data();
    for_each(
        "Nonzero::Amg::pin", context.exec, level.rows(), NONZERO_LAMBDA(Index i) {
          const ScalarRow<Wide> row(A, i);
          const int k = place_in(row.nodes, row.degree, static_cast<int>(i / row.width));
          if (k == row.degree) return;
          Wide& diagonal = row.values[Index(k) * row.width + i % row.width];
          if (magnitude(diagonal) <= noise * scales[i]) diagonal = scales[i] > 0 ? scales[i] : 1;
        });
    return values;
  }

 private:
  Index rows_;
  std::optional<DenseInverse<Wide, Exec>> dense_;
  std::optional<SparseInverse<Wide, Exec>> sparse_;
};

}  // namespace nonzero::detail
