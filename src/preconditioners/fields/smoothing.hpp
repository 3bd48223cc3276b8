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

/// Chebyshev steps from 0. The eigenvalues that they damp are those of A's real twin.
template <class Wide, class Exec>
class FieldSmoother final : public AssigningMap<Wide, Exec> {
 public:
  FieldSmoother(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A, MapPointer<Wide, Exec> product, int degree)
      : AssigningMap<Wide, Exec>(A.graph.rows.count),
        product_(std::move(product)),
        inverse_(inverse_diagonal(context, A)),
        other_(context.template take<Wide>(this->rows(), Life::kept)) {
    constexpr double ratio_of_a_step = 4;
    smoother_.inverse_diagonal = inverse_.view(context.exec);
    smoother_.steps = chebyshev_steps(degree, eigenvalue_bound(context, A), ratio_of_a_step * degree);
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
    for_each(
        "Nonzero::AuxiliarySpace::inverse", context.exec, inverse.size(),
        NONZERO_LAMBDA(Index i) { to[i] = Wide(1) / diagonal[i]; });
    return inverse;
  }

  static double eigenvalue_bound(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A) {
    const Index n = A.diagonal.size();
    const RealTwin twin = RealTwin::of(context, A);
    const FieldProduct<Wide, Exec> product(context.exec, A.graph,
                                           is_complex<Wide> ? twin.values<Wide>(context, A) : A.values);
    const auto work = context.template take<Wide>(4 * n);
    Wide* const inverse = work.data();
    const Wide* const diagonal = A.diagonal.data();
    const double* const terms = A.terms.data();
    for_each(
        "Nonzero::AuxiliarySpace::inverse", context.exec, n, NONZERO_LAMBDA(Index i) {
          inverse[i] = Wide(terms[i] > 0 && twin(diagonal[i]) != 0 ? 1 / twin(diagonal[i]) : 0);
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
