// The matrix as SaddlePoint reads it.
#pragma once

#include <nonzero/core/detail/constraints.hpp>
#include <nonzero/preconditioners/detail/constraint_rows.hpp>

#include "sparse/diagonal.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

inline constexpr const char* saddle_name = "SaddlePoint";

/// One state of the matrix, in blocks of 1 x 1.
template <class Wide, class Exec>
struct SaddleMatrix {
  /// Refuses an entry that is not finite.
  static SaddleMatrix of(Context<Exec>& context, const NodeGraph<Exec>& graph, const Buffer<Wide>& entries) {
    const Index rows = graph.rows.count;
    const SaddleMatrix A{graph, entries, context.template take<Wide>(rows)};
    const Wide* const values = entries.data();
    Wide* const diagonal = A.diagonal.data();
    const GraphView g = graph.view();
    const Index bad = first_where(
        "Nonzero::SaddlePoint::check", context.exec, entries.size(),
        NONZERO_LAMBDA(Index e) { return !is_finite(values[e]); });
    if (bad < entries.size()) {
      fail(saddle_name, "row ", graph.rows.first + segment_of(context.download(g.offsets, rows + 1).data(), rows, bad),
           " has an entry that is not finite");
    }
    for_each(
        "Nonzero::SaddlePoint::diagonal", context.exec, rows, NONZERO_LAMBDA(Index i) {
          const int e = g.find(i, i);
          diagonal[i] = e < 0 ? Wide(0) : values[e];
        });
    return A;
  }

  /// For kernels.
  struct Signs {
    KOKKOS_FUNCTION RowSign operator()(Index i) const {
      int e = g.offsets[i];
      while (e < g.offsets[i + 1] && (g.columns[e] == i || values[e] == Wide(0))) ++e;
      return RowSign::of(diagonal[i], e < g.offsets[i + 1]);
    }

    GraphView g;
    const Wide *values, *diagonal;
  };
  Signs signs() const { return {graph.view(), values.data(), diagonal.data()}; }

  const NodeGraph<Exec>& graph;
  Buffer<Wide> values, diagonal;
};

/// A Constrained gives a fixed pressure a diagonal entry, like any fixed dof. This marks the rows that have values in
/// its own matrix, but none on the diagonal. For any other A it marks none.
template <class Scalar, class Exec>
Buffer<bool> constraints_before_fixing(Context<Exec>& context, const LinearMap<Scalar, Exec>& A) {
  const auto marks = context.filled(A.rows(), false);
  if (A.constraints() == nullptr) return marks;
  context.ranks_in_step();
  const auto K = A.constraints()->unconstrained().entries(context.exec);
  const auto local = K->local.view();
  const auto ghost = K->ghost.view();
  const int* const ghost_row = K->ghost_rows.data();
  bool* const mark = marks.data();
  for_each(
      "Nonzero::SaddlePoint::find", context.exec, K->ghost.rows(), NONZERO_LAMBDA(Index k) {
        ghost.visit_row(k, [&](Index, const Scalar& value) { mark[ghost_row[k]] |= value != Scalar(0); });
      });
  for_each(
      "Nonzero::SaddlePoint::find", context.exec, A.rows(), NONZERO_LAMBDA(Index i) {
        Scalar diagonal = 0;
        local.visit_row(i, [&](Index j, const Scalar& value) {
          if (j == i) diagonal += value;
          mark[i] |= value != Scalar(0);
        });
        mark[i] = mark[i] && diagonal == Scalar(0);
      });
  wait_for(context.exec);
  return marks;
}

}  // namespace nonzero::detail
