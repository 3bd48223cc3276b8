// A saddle-point matrix without its border, cut into blocks.
//
//   | K  U |   free rows
//   | L  D |   tied rows       The Schur complement is D - L K^-1 U.
//
// Multigrid gets K + U W L, where the diagonal W is the stiffness of the springs. That is definite where only
// constraints hold a body, and it takes the Schur complement near -W^-1 on any mesh.
#pragma once

#include "preconditioners/saddle/roles.hpp"
#include "sparse/entries.hpp"
#include "sparse/product.hpp"
#include "sparse/submatrix.hpp"
#include "sparse/transpose.hpp"

namespace nonzero::detail {

/// The size of a constraint, with d for the diagonal of K.
template <class Wide>
struct ConstraintSize {
  Wide own;       // its diagonal entry of D
  Wide schur;     // that of D - L d^-1 U
  double row;     // the norm of its row of L |d|^-1/2
  double column;  // that of its column of |d|^-1/2 U
  Wide spring;    // its entry of W
};

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Wide, class Exec>
struct SaddleBlocks {
  using Plan = SubmatrixPlan<Exec>;

  /// Of one state of the matrix.
  struct Values {
    Buffer<Wide> U, L, D;
    Buffer<Wide> inverse = {};   // of the diagonal of K
    Buffer<Wide> scaled_U = {};  // -inverse U
    Buffer<ConstraintSize<Wide>> sizes = {};
    int sign_of_K = 1;
  };

  static SaddleBlocks of(Context<Exec>& context, const NodeGraph<Exec>& A, const SaddleRoles& roles) {
    SaddleBlocks blocks{roles, Plan::of(context, A, roles.free, roles.free),
                        Plan::of(context, A, roles.free, roles.tied), Plan::of(context, A, roles.tied, roles.free),
                        Plan::of(context, A, roles.tied, roles.tied)};
    blocks.transposed_U = TransposePlan<Exec>::of(context, blocks.U.graph);
    blocks.stiffened = blocks.K.graph;
    if (!context.any(roles.springs.size() > 0)) return blocks;
    Springs springs{Plan::of(context, A, roles.free, roles.springs), Plan::of(context, A, roles.springs, roles.free)};
    springs.product = ProductPlan<Exec>::of(context, springs.U.graph, springs.L.graph);
    blocks.stiffened = square_union(context, blocks.K.graph, springs.product.graph);
    blocks.springs = springs;
    return blocks;
  }

  /// Refuses a free row whose diagonal entry has no inverse.
  Values cut(Context<Exec>& context, const SaddleMatrix<Wide, Exec>& A) const {
    const Wide* const diagonal = A.diagonal.data();
    const int* const free_row = roles.free.data();
    const Index rows = roles.free.size();
    const Index bad = first_where(
        "Nonzero::SaddlePoint::check", context.exec, rows,
        NONZERO_LAMBDA(Index i) { return !has_inverse(diagonal[free_row[i]]); });
    if (bad < rows) {
      fail(saddle_name, "row ", A.graph.rows.first + context.download(free_row + bad, 1)[0],
           " is not among the constraints, but its diagonal entry has no inverse");
    }
    Values v{U.values(context, A.values.data(), Life::kept), L.values(context, A.values.data()),
             D.values(context, A.values.data()), context.template take<Wide>(rows),
             context.template take<Wide>(U.graph.edges())};
    const Wide* const upper = v.U.data();
    Wide *const inverse = v.inverse.data(), *const scaled = v.scaled_U.data();
    for_each(
        "Nonzero::SaddlePoint::scale", context.exec, rows,
        NONZERO_LAMBDA(Index i) { inverse[i] = Wide(1) / diagonal[free_row[i]]; });
    for_each_entry(
        "Nonzero::SaddlePoint::scale", context.exec, U.graph.offsets.view(context.exec), U.graph.edges(),
        NONZERO_LAMBDA(Index i, Index e) { scaled[e] = -upper[e] * inverse[i]; });
    v.sizes = measure(context, A, v);
    const auto signs = A.signs();
    const auto count_sign = NONZERO_LAMBDA(Index i, SignCensus & census) { census.add(signs(free_row[i])); };
    v.sign_of_K =
        sum_over<SignCensus>("Nonzero::SaddlePoint::signs", context.exec, context.ranks_in_step(), rows, count_sign)
            .sign_of_K();
    return v;
  }

  Buffer<ConstraintSize<Wide>> measure(Context<Exec>& context, const SaddleMatrix<Wide, Exec>& A,
                                       const Values& v) const {
    const Buffer<Wide> columns = transposed_U.values(context, blocks_on(U.graph, v.U)),
                       scaled_columns = transposed_U.values(context, blocks_on(U.graph, v.scaled_U));
    const Buffer<Wide> inverses = L.graph.columns.with_ghosts(context, v.inverse);
    const EntryLookup<Wide> lower(L.graph, v.L.data()), scaled(transposed_U.graph, scaled_columns.data());
    const Wide *const upper = columns.data(), *const inverse = inverses.data(), *const diagonal = A.diagonal.data();
    const int* const tied = roles.tied.data();
    const Role* const role = roles.of_row.data();
    const auto sizes = context.template take<ConstraintSize<Wide>>(roles.tied.size(), Life::kept);
    ConstraintSize<Wide>* const size = sizes.data();
    for_each_row(
        "Nonzero::SaddlePoint::sizes", context.exec, L.graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          Wide sum = 0;
          double row = 0, column = 0;
          for (int e = lower.g.offsets[i] + lanes.own(); e < lower.g.offsets[i + 1]; e += lanes.count()) {
            const int j = lower.g.columns[e];
            sum += lower.values[e] * conjugate(scaled(i, lower.numbers.global(j)));
            row += magnitude(lower.values[e]) * magnitude(lower.values[e] * inverse[j]);
          }
          for (int e = scaled.g.offsets[i] + lanes.own(); e < scaled.g.offsets[i + 1]; e += lanes.count())
            column += magnitude(upper[e]) * magnitude(scaled.values[e]);
          const Wide own = diagonal[tied[i]], schur = own + lanes.sum(sum);
          const Wide spring = role[tied[i]] == Role::spring && has_inverse(schur) ? Wide(-1) / schur : Wide(0);
          const ConstraintSize<Wide> found{own, schur, sqrt(lanes.sum(row)), sqrt(lanes.sum(column)), spring};
          if (lanes.own() == 0) size[i] = found;
        });
    return sizes;
  }

  /// Raises the diagonal entries of the rows that touch the border, so that K is definite where only that holds a body.
  void shift(Context<Exec>& context, const SaddleMatrix<Wide, Exec>& A, Wide* entries, double mean_share) const {
    constexpr double largest_share = 1e-3;  // more would hold a single point noticeably
    const GraphView k = K.graph.view(), whole = A.graph.view();
    const int* const free_row = roles.free.data();
    const Role* const role = roles.of_row.data();
    const auto touches = NONZERO_LAMBDA(Index i) {
      int e = whole.offsets[free_row[i]];
      while (e < whole.offsets[free_row[i] + 1] && role[whole.columns[e]] != Role::border) ++e;
      return e < whole.offsets[free_row[i] + 1] ? 1 : 0;
    };
    const Index touching = context.sum(sum_of("Nonzero::SaddlePoint::shift", context.exec, k.rows, touches));
    if (touching == 0) return;
    const double share = smaller(largest_share, mean_share * K.graph.rows.total() / touching);
    for_each(
        "Nonzero::SaddlePoint::shift", context.exec, k.rows, NONZERO_LAMBDA(Index i) {
          if (touches(i)) entries[k.find(i, i)] *= 1 + share;
        });
  }

  /// K + U W L, on the graph `stiffened`, after a `shift` by that share of the diagonal.
  Buffer<Wide> stiffened_values(Context<Exec>& context, const SaddleMatrix<Wide, Exec>& A, const Values& v,
                                double mean_share) const {
    const Buffer<Wide> plain = K.values(context, A.values.data());
    if (mean_share > 0) shift(context, A, plain.data(), mean_share);
    if (!springs) return plain;

    const NodeGraph<Exec>& rows = springs->L.graph;
    const Buffer<Wide> upper = springs->U.values(context, A.values.data()),
                       lower = springs->L.values(context, A.values.data());
    const int *const spring_row = roles.springs.data(), *const tied = roles.tied.data();
    const Index tied_count = roles.tied.size();
    const ConstraintSize<Wide>* const size = v.sizes.data();
    Wide* const weighted = lower.data();
    for_each_entry(
        "Nonzero::SaddlePoint::springs", context.exec, rows.offsets.view(context.exec), rows.edges(),
        NONZERO_LAMBDA(Index i, Index e) {
          weighted[e] *= size[bisect(0, tied_count, [&](Index t) { return tied[t] >= spring_row[i]; })].spring;
        });
    const Buffer<Wide> added =
        product_values(context, springs->product, blocks_on(springs->U.graph, upper), blocks_on(rows, lower));
    return sum_values<Wide>(context, stiffened, {K.graph, plain.data()}, {springs->product.graph, added.data()});
  }

  struct Springs {
    Plan U, L;
    ProductPlan<Exec> product = {};
  };

  SaddleRoles roles = {};
  Plan K = {}, U = {}, L = {}, D = {};
  TransposePlan<Exec> transposed_U = {};
  NodeGraph<Exec> stiffened = {};
  std::optional<Springs> springs = {};
};

}  // namespace nonzero::detail
