// The product with a FieldMatrix, and its smoother.
#pragma once

#include "multiply/crs_map.hpp"
#include "preconditioners/fields/field_matrix.hpp"
#include "preconditioners/smoother.hpp"

namespace nonzero::detail {

/// The values stay in double precision: rounded to `float`, the stiffness would give a gradient more energy than a weak
/// mass term does.
template <class Wide, class Exec>
class FieldProduct final : public ColumnMap<Wide, Exec> {
  using Arrays = CrsArrays<int, int, const Wide*>;

 public:
  FieldProduct(const Exec& exec, const NodeGraph<Exec>& graph, const Buffer<Wide>& values)
      : ColumnMap<Wide, Exec>(graph.rows.count, graph.rows.count, Finishes::all),
        graph_(graph),
        values_(values),
        product_(Arrays{graph.rows.count, graph.columns.size(), graph.edges(), graph.offsets.data(),
                        graph.indices.data(), values.data()}) {
    if (!graph.columns.halo) return;
    graph.columns.halo->reserve(sizeof(Wide));
    with_ghosts_.lease(exec, graph.columns.size());
  }

 private:
  Index apply_column(const Exec& exec, Op op, const Column<Wide>& column, double* /*dots*/) const override {
    require_untransposed(op);
    const NodeSet<Exec>& nodes = graph_.columns;
    const Index owned = this->rows();
    FinishedColumns<Wide> to = column.as_several(owned, nodes.size());
    const auto room = with_ghosts_.lease(exec, nodes.halo ? nodes.size() : 0);
    if (nodes.halo) {
      nodes.halo->begin_update(exec, Columns<const Wide>{column.x, owned});
      copy_vector(exec, Strided<const Wide>{column.x, owned}, Strided<Wide>{room.data, owned});
      nodes.halo->end_update(exec, Columns<Wide>{room.data + owned, nodes.size() - owned});
      to.x.data = room.data;
    }
    product_.apply(exec, op, to.x, to.f, to.y);
    return 0;
  }

  NodeGraph<Exec> graph_;
  Buffer<Wide> values_;
  CrsMap<Wide, Exec, Arrays> product_;
  ScratchVector<Wide, Exec> with_ghosts_;
};

/// Chebyshev steps from 0. A complex diagonal entry counts with its own phase, and the size of its real twin's, so that
/// no eigenvalue is larger than the twin's.
template <class Wide, class Exec>
class FieldSmoother final : public AssigningMap<Wide, Exec> {
 public:
  FieldSmoother(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A, MapPointer<Wide, Exec> product, int degree)
      : AssigningMap<Wide, Exec>(A.graph.rows.count),
        product_(std::move(product)),
        other_(context.template take<Wide>(this->rows(), Life::kept)) {
    // A polynomial for a wide interval grows fast off the real axis.
    constexpr double ratio_of_a_step = is_complex<Wide> ? 1 : 4;
    const double bound = eigenvalue_bound(context, real_twin(context, A));
    inverse_ = inverse_diagonal(context, A);
    smoother_ = {inverse_.view(context.exec), chebyshev_steps(degree, bound, ratio_of_a_step * degree)};
  }

  void assign(const Exec& exec, const Wide* b, Wide* x) const override {
    Wide* other = other_.data();
    if (smoother_.steps.size() % 2 == 0) std::swap(x, other);  // so that the last product writes to the caller's
    smoother_.smooth(exec, *product_, b, x, other, true);
  }

  // These are public because nvcc allows device lambdas nowhere else.

  static Buffer<Wide> inverse_diagonal(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A) {
    const auto inverse = context.template take<Wide>(A.diagonal.size(), Life::kept);
    Wide* const to = inverse.data();
    const Wide* const diagonal = A.diagonal.data();
    const double* const terms = A.terms.data();
    for_each(
        "Nonzero::AuxiliarySpace::inverse", context.exec, inverse.size(), NONZERO_LAMBDA(Index i) {
          const Wide own = diagonal[i];
          to[i] = Wide(is_complex<Wide> && terms[i] > 0 ? sqrt(squared(own / magnitude(own))) : 1) / own;
        });
    return inverse;
  }

  /// Of the free rows, for real values.
  static double eigenvalue_bound(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A) {
    const Index n = A.diagonal.size();
    const FieldProduct<Wide, Exec> product(context.exec, A.graph, A.values);
    const auto work = context.template take<Wide>(4 * n);
    Wide* const inverse = work.data();
    const Wide* const diagonal = A.diagonal.data();
    const double* const terms = A.terms.data();
    for_each(
        "Nonzero::AuxiliarySpace::inverse", context.exec, n, NONZERO_LAMBDA(Index i) {
          inverse[i] = terms[i] > 0 && diagonal[i] != Wide(0) ? Wide(1) / diagonal[i] : Wide(0);
        });
    return estimate_largest_eigenvalue<Wide>(context.exec, context.ranks_in_step(), product, inverse,
                                             A.graph.rows.first, inverse + n)
        .bound;
  }

 private:
  MapPointer<Wide, Exec> product_;
  Buffer<Wide> inverse_, other_;
  Smoother<Wide, Exec> smoother_;
};

}  // namespace nonzero::detail
