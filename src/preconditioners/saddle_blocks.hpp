// A saddle-point matrix cut into its blocks. The rows that are no constraints are called free.
//
//   | K  U |   free rows
//   | L  D |   constraints       The Schur complement is D - L K^-1 U.
#pragma once

#include "sparse/diagonal.hpp"
#include "sparse/import.hpp"
#include "sparse/product.hpp"
#include "sparse/submatrix.hpp"
#include "sparse/transpose.hpp"

namespace nonzero::detail {

/// The place of an entry whose column has a global number, or -1.
KOKKOS_INLINE_FUNCTION int find_global(const GraphView& g, const NodeNumbers& numbers, Index row, Index column) {
  const int e = g.find(row, numbers.local(column));
  return e >= 0 && numbers.global(g.columns[e]) == column ? e : -1;
}

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Wide, class Exec>
struct SaddleBlocks {
  static constexpr const char* name = "SaddlePoint";

  /// Of one state of the matrix.
  struct Values {
    Buffer<Wide> all, diagonal;
    Buffer<Wide> K = {}, U = {}, L = {}, D = {};
    Buffer<Wide> scaled_U = {};        // -diag(K)^-1 U
    Buffer<Wide> schur_diagonal = {};  // with diag(K) for K
  };

  /// Refuses an entry that is not finite.
  Values read(Context<Exec>& context, const SplitMatrix<Wide, Exec>& A) const {
    const Index rows = A.local.rows();
    const Values v{imported.values(context, "SaddlePoint::update_values", A), context.template take<Wide>(rows)};
    const Wide* const values = v.all.data();
    Wide* const diagonal = v.diagonal.data();
    const GraphView g = imported.graph.view();
    const Index bad = first_where(
        "Nonzero::SaddlePoint::check", context.exec, v.all.size(),
        NONZERO_LAMBDA(Index e) { return !is_finite(values[e]); });
    if (bad < v.all.size())
      fail(name, "row ", A.first_row + segment_of(context.download(g.offsets, rows + 1).data(), rows, bad),
           " has an entry that is not finite");
    for_each(
        "Nonzero::SaddlePoint::diagonal", context.exec, rows, NONZERO_LAMBDA(Index i) {
          const int e = g.find(i, i);
          diagonal[i] = e < 0 ? Wide(0) : values[e];
        });
    return v;
  }

  /// Finds the constraints, unless they are `listed`, and the patterns of the blocks.
  void analyse(Context<Exec>& context, const Values& v, const std::optional<std::vector<Index>>& listed) {
    const Index rows = v.diagonal.size();
    const auto all_marks = context.filled(rows + 1, 0);
    int* const marks = all_marks.data();
    const Wide* const diagonal = v.diagonal.data();
    const auto list = context.upload(listed.value_or(std::vector<Index>()));
    const Index* const given = list.data();
    check_indices(context.exec, name, "constraints", list.view(context.exec), rows);
    const auto mark_listed = NONZERO_LAMBDA(Index k) { marks[given[k]] = 1; };
    const auto mark_zeros = NONZERO_LAMBDA(Index i) { marks[i] = diagonal[i] == Wide(0) ? 1 : 0; };
    if (listed) {
      for_each("Nonzero::SaddlePoint::find", context.exec, list.size(), mark_listed);
    } else {
      for_each("Nonzero::SaddlePoint::find", context.exec, rows, mark_zeros);
    }
    const Index count = counts_to_offsets(context.exec, all_marks.view(context.exec));
    constraints = context.template take<int>(count, Life::kept);
    free = context.template take<int>(rows - count, Life::kept);
    int *const tied = constraints.data(), *const others = free.data();
    for_each(
        "Nonzero::SaddlePoint::find", context.exec, rows, NONZERO_LAMBDA(Index i) {
          (marks[i + 1] > marks[i] ? tied[marks[i]] : others[i - marks[i]]) = static_cast<int>(i);
        });
    K = SubmatrixPlan<Exec>::of(context, imported.graph, free, free);
    if (K.graph.rows.total() == 0 && imported.graph.rows.total() > 0)
      fail(name, "every row is a constraint, so there is no K");
    U = SubmatrixPlan<Exec>::of(context, imported.graph, free, constraints);
    L = SubmatrixPlan<Exec>::of(context, imported.graph, constraints, free);
    D = SubmatrixPlan<Exec>::of(context, imported.graph, constraints, constraints);
    transposed_U = TransposePlan<Exec>::of(context, U.graph);
  }

  /// Sets the rest of `v`. Refuses a free row whose diagonal entry has no inverse.
  void cut(Context<Exec>& context, Values& v) const {
    const Wide* const diagonal = v.diagonal.data();
    const int *const free_row = free.data(), *const tied = constraints.data();
    const Index bad = first_where(
        "Nonzero::SaddlePoint::check", context.exec, free.size(),
        NONZERO_LAMBDA(Index i) { return !has_inverse(diagonal[free_row[i]]); });
    if (bad < free.size()) {
      fail(name, "row ", imported.graph.rows.first + context.download(free_row + bad, 1)[0],
           " is not among the constraints, but its diagonal entry has no inverse");
    }
    v.K = K.values(context, v.all.data());
    v.U = U.values(context, v.all.data(), Life::kept);
    v.L = L.values(context, v.all.data());
    v.D = D.values(context, v.all.data());
    v.scaled_U = context.template take<Wide>(v.U.size());
    const Wide* const upper = v.U.data();
    Wide* const scaled = v.scaled_U.data();
    for_each_entry(
        "Nonzero::SaddlePoint::scale", context.exec, U.graph.offsets.view(context.exec), U.graph.edges(),
        NONZERO_LAMBDA(Index i, Index e) { scaled[e] = -upper[e] / diagonal[free_row[i]]; });

    const auto mirrored = context.template take<Wide>(transposed_U.graph.edges());
    transposed_U.values(context, Blocks<const Wide>{U.graph.view(), 1, 1, scaled}, mirrored.data());
    v.schur_diagonal = context.template take<Wide>(constraints.size());
    const GraphView l = L.graph.view(), t = transposed_U.graph.view();
    const NodeNumbers of_l = L.graph.columns.numbers(), of_t = transposed_U.graph.columns.numbers();
    const Wide *const lower = v.L.data(), *const mirror = mirrored.data();
    Wide* const schur = v.schur_diagonal.data();
    for_each_row(
        "Nonzero::SaddlePoint::schur", context.exec, L.graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          Wide sum = 0;
          for (int e = l.offsets[i] + lanes.own(); e < l.offsets[i + 1]; e += lanes.count()) {
            const int f = find_global(t, of_t, i, of_l.global(l.columns[e]));
            if (f >= 0) sum += lower[e] * conjugate(mirror[f]);
          }
          sum = lanes.sum(sum);
          if (lanes.own() == 0) schur[i] = diagonal[tied[i]] + sum;
        });
  }

  /// Whether L diag(K)^-1 U is near the Schur complement itself, and is sparse and regular. That takes a K like a mass
  /// matrix, whose rows do not add up to nearly 0. For a stiffness matrix it has the scale of each row, but too wide a
  /// spectrum.
  bool suits_whole_schur(Context<Exec>& context, const Values& v) const {
    const Blocks<const Wide> k{K.graph.view(), 1, 1, v.K.data()};
    const Wide *const diagonal = v.diagonal.data(), *const schur = v.schur_diagonal.data();
    const int* const free_row = free.data();
    const auto balance = sum_over<double>(
        "Nonzero::SaddlePoint::row_sums", context.exec, context.ranks_in_step(), free.size(),
        NONZERO_LAMBDA(Index i, double& sum) {
          Wide total = 0;
          for (int e = k.g.offsets[i]; e < k.g.offsets[i + 1]; ++e) total += k.values[e];
          const double share = real_part(total / diagonal[free_row[i]]);
          sum += total == diagonal[free_row[i]] ? 0 : smaller(1.0, larger(-1.0, share)) - 0.25;
        });
    const Index empty = first_where(
        "Nonzero::SaddlePoint::empty", context.exec, constraints.size(),
        NONZERO_LAMBDA(Index i) { return !has_inverse(schur[i]); });
    return !context.any(balance < 0 || empty < constraints.size() ||
                        longest_segment(context.exec, U.graph.offsets.view(context.exec)) > 128);
  }

  /// Whether D ties constraints to each other, as a stabilization or a permeability does, and has room for the
  /// `schur_diagonal`.
  bool couples_constraints(Context<Exec>& context, const Values& v) const {
    const Blocks<const Wide> d{D.graph.view(), 1, 1, v.D.data()};
    const Wide* const schur = v.schur_diagonal.data();
    const auto couples = NONZERO_LAMBDA(Index i, Index e) { return d.g.columns[e] != i && d.values[e] != Wide(0); };
    const auto is_empty = NONZERO_LAMBDA(Index i) { return d.g.find(i, i) < 0 || !has_inverse(schur[i]); };
    const Index count = constraints.size();
    return context.any(any_entry("Nonzero::SaddlePoint::coupled", context.exec, D.graph.offsets.view(context.exec),
                                 D.graph.edges(), couples)) &&
           !context.any(first_where("Nonzero::SaddlePoint::empty", context.exec, count, is_empty) < count);
  }

  /// -L diag(K)^-1 U
  Buffer<Wide> product(Context<Exec>& context, const ProductPlan<Exec>& plan, const Values& v) const {
    return product_values(context, plan, Blocks<const Wide>{L.graph.view(), 1, 1, v.L.data()},
                          Blocks<const Wide>{U.graph.view(), 1, 1, v.scaled_U.data()});
  }

  /// Adds D to a matrix, as far as its pattern goes, and gives it the `schur_diagonal`. Each row is then turned so that
  /// its diagonal entry is positive.
  void complete_schur(Context<Exec>& context, const NodeGraph<Exec>& graph, Wide* values, const Values& v) const {
    const Wide *const diagonal = v.schur_diagonal.data(), *const of_d = v.D.data();
    const GraphView d = D.graph.view();
    const NodeNumbers numbers = graph.columns.numbers(), numbers_of_d = D.graph.columns.numbers();
    const int* const columns = graph.indices.data();
    for_each_entry(
        "Nonzero::SaddlePoint::schur", context.exec, graph.offsets.view(context.exec), graph.edges(),
        NONZERO_LAMBDA(Index i, Index e) {
          const int f = find_global(d, numbers_of_d, i, numbers.global(columns[e]));
          const Wide entry = columns[e] == i ? diagonal[i] : f < 0 ? values[e] : values[e] + of_d[f];
          values[e] = entry / diagonal[i] * magnitude(diagonal[i]);
        });
  }

  Import<Wide, Exec> imported = {};
  Buffer<int> free = {}, constraints = {};  // rows of the matrix, ascending
  SubmatrixPlan<Exec> K = {}, U = {}, L = {}, D = {};
  TransposePlan<Exec> transposed_U = {};
};

}  // namespace nonzero::detail
