// From a caller's matrix to one of blocks: its graph once, and its values as often as they change.
#pragma once

#include <variant>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// A caller's matrix, or a connected one that the algebra has made.
template <class Wide, class Exec>
using AnyRows = std::variant<SplitMatrix<Wide, Exec>, NodeMatrix<Wide, Exec>>;

template <class Wide, class Exec>
struct Import {
  /// A node is `block` consecutive rows, on every rank. The row i of the result is the caller's `callers_row(i)`, which
  /// must keep the nodes whole. A NodeMatrix keeps its numbering, and has blocks of that size or of 1.
  static Import of(Context<Exec>& context, const AnyRows<Wide, Exec>& A, int block, const Numbering& callers_row);

  /// Gives each edge its mirror.
  void make_pattern_symmetric(Context<Exec>& context);

  /// They may be A's own. An entry outside the graph is refused in the name of `function`.
  Buffer<Wide> values(Context<Exec>& context, const char* function, const AnyRows<Wide, Exec>& A) const;

  Numbering callers_row() const { return {image.data(), nodes, preimage.data()}; }

  int block = 1;
  NodeGraph<Exec> graph = {};    // connected
  bool has_same_layout = false;  // so the values need no copy
  bool has_same_order = false;   // each row starts with that of the local block

  // A copy of the numbering.
  Nodes nodes = {};
  Buffer<int> image = {}, preimage = {};
};

/// In double precision, with the same indices.
template <class Scalar, class Exec>
SplitMatrix<wide_t<Scalar>, Exec> widened(const Exec& exec, const SplitMatrix<Scalar, Exec>& A) {
  using Wide = wide_t<Scalar>;
  if constexpr (std::is_same_v<Scalar, Wide>) {
    return A;
  } else {
    const auto wide = [&](const auto& M) { return converted<Wide, Exec>(exec, "Nonzero::values", M.values()); };
    SplitMatrix<Wide, Exec> result{
        {unchecked, A.local.rows(), A.local.cols(), A.local.row_offsets(), A.local.columns(), wide(A.local)},
        {},
        A.ghost_rows,
        A.exchange,
        A.first_row};
    if (A.ghost.nnz() > 0)
      result.ghost = {exec,         unchecked, A.ghost.rows(), A.ghost.cols(), A.ghost.row_offsets(), A.ghost.columns(),
                      wide(A.ghost)};
    return result;
  }
}

/// In blocks of 1 x 1, for values that do not change.
template <class Scalar, class Exec>
NodeMatrix<wide_t<Scalar>, Exec> imported(Context<Exec>& context, const char* function,
                                          const SplitMatrix<Scalar, Exec>& A) {
  const auto wide = widened(context.exec, A);
  const auto plan = Import<wide_t<Scalar>, Exec>::of(context, wide, 1, {});
  return {plan.graph, plan.values(context, function, wide)};
}

}  // namespace nonzero::detail
