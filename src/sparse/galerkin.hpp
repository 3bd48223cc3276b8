// The coarse matrix R A P of a square matrix of blocks: its pattern once, and its values as often as they change.
#pragma once

#include "sparse/product.hpp"
#include "sparse/transpose.hpp"

namespace nonzero::detail {

template <class Exec>
struct Galerkin {
  /// R has the pattern of P's transpose, and each of its rows is made on the rank that owns that column of P.
  static Galerkin of(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& P) {
    // R has no use for the rows of A P that P lacks, such as a hub's.
    Galerkin plan{TransposePlan<Exec>::of(context, P), ProductPlan<Exec>::of(context, A, P, &P)};
    plan.RAP = ProductPlan<Exec>::of(context, plan.transpose.graph, plan.AP.graph);
    plan.graph = with_used_ghosts(context, plan.RAP.graph);
    return plan;
  }

  /// R lies on `transpose.graph`. It and P may be narrower than A.
  template <class Wide, class T>
  NodeMatrix<Wide, Exec> matrix(Context<Exec>& context, const Blocks<const T>& R, const Blocks<const Wide>& A,
                                const Blocks<const T>& P) const {
    const Buffer<Wide> ap = product_values(context, AP, A, P);
    return {graph, product_values(context, RAP, R, blocks_on(AP.graph, ap, P.height, P.width)), P.width};
  }

  /// P^H A P
  template <class Wide>
  NodeMatrix<Wide, Exec> matrix(Context<Exec>& context, const Blocks<const Wide>& A,
                                const Blocks<const Wide>& P) const {
    const Buffer<Wide> R = transpose.values(context, P);
    return matrix(context, blocks_on(transpose.graph, R, P.width, P.height), A, P);
  }

  TransposePlan<Exec> transpose = {};  // of P
  ProductPlan<Exec> AP = {}, RAP = {};
  NodeGraph<Exec> graph = {};  // of R A P, connected
};

}  // namespace nonzero::detail
