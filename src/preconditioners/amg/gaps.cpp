#include "preconditioners/amg/gaps.hpp"

#include "sparse/entries.hpp"

namespace nonzero::detail {
namespace {

/// Of a slave's diagonal entry. Where the penalty has less, multigrid does better in the caller's basis.
constexpr double least_share_of_a_penalty = 0.75;

/// Of a gap's other entries, over its slave's. Larger ones would make T ill-conditioned.
constexpr double largest_weight = 100;

/// Of each gap, the largest entry among the free dofs that no other has.
template <class Wide, class Exec>
NodeGraph<Exec> choose_slaves(Context<Exec>& context, const Buffer<double>& of_rows, const NodeMatrix<Wide, Exec>& B) {
  const Exec& exec = context.exec;
  TransposePlan<Exec> transposed = TransposePlan<Exec>::of(context, B.graph);
  transposed.graph.columns.connect(context);
  const Buffer<Wide> by_dofs = transposed.values(context, B.blocks());
  const GraphView b = B.graph.view(), t = transposed.graph.view();
  const auto of_dofs = context.template take<int>(b.cols);
  int* const only_gap = of_dofs.data();  // as a column of the transpose, or -1
  const double* const beside = of_rows.data();
  const Wide *const entries = B.values.data(), *const mirrors = by_dofs.data();
  for_each(
      "Nonzero::Amg::own_dofs", exec, t.rows, NONZERO_LAMBDA(Index i) {
        int count = 0, last = -1;
        for (int e = t.offsets[i]; e < t.offsets[i + 1]; ++e) {
          count += mirrors[e] != Wide(0) ? 1 : 0;
          last = mirrors[e] != Wide(0) ? t.columns[e] : last;
        }
        only_gap[i] = count == 1 && beside[i] > 0 ? last : -1;
      });
  B.graph.columns.update(context, only_gap);

  const auto of_gaps = context.template take<Index>(t.cols);
  Index* const slave = of_gaps.data();  // by its global number
  const NodeNumbers dofs = B.graph.columns.numbers();
  for_each(
      "Nonzero::Amg::slaves", exec, b.rows, NONZERO_LAMBDA(Index gap) {
        double largest = 0;
        slave[gap] = -1;
        for (int e = b.offsets[gap]; e < b.offsets[gap + 1]; ++e) {
          if (only_gap[b.columns[e]] < 0 || magnitude(entries[e]) <= largest) continue;
          largest = magnitude(entries[e]);
          slave[gap] = dofs.global(b.columns[e]);
        }
      });
  transposed.graph.columns.update(context, slave);

  const auto offsets = context.template take<int>(Index(t.rows) + 1, Life::kept);
  int* const starts = offsets.data();
  for_each(
      "Nonzero::Amg::slaves", exec, t.rows,
      NONZERO_LAMBDA(Index i) { starts[i] = only_gap[i] >= 0 && slave[only_gap[i]] == dofs.first + i ? 1 : 0; });
  const auto indices = context.template take<int>(offsets_from_counts(exec, offsets), Life::kept);
  int* const gap_of = indices.data();
  for_each(
      "Nonzero::Amg::slaves", exec, t.rows, NONZERO_LAMBDA(Index i) {
        if (starts[i + 1] > starts[i]) gap_of[starts[i]] = only_gap[i];
      });
  return {transposed.graph.rows, transposed.graph.columns, offsets, indices};
}

/// Sets T's values, and returns for each row whether it is a gap's. Between a slave and the other dofs of its gap, A
/// has little but the penalty. A fixed dof has lost that, and is left out.
template <class Wide, class Exec>
Buffer<bool> set_basis(Context<Exec>& context, const EntryLookup<Wide>& A, const Buffer<double>& of_rows,
                       const EntryLookup<Wide>& gaps, const NodeMatrix<Wide, Exec>& T) {
  const GraphView t = T.graph.view();
  const NodeNumbers dofs = T.graph.columns.numbers();
  const auto with_ghosts = T.graph.columns.with_ghosts(context, of_rows);
  const auto marks = context.template take<bool>(t.rows);
  const double* const beside = with_ghosts.data();
  bool* const is_gap = marks.data();
  Wide* const values = T.values.data();
  for_each(
      "Nonzero::Amg::gap_basis", context.exec, t.rows, NONZERO_LAMBDA(Index i) {
        const Index own = dofs.first + i;
        const Wide pivot = gaps(i, own);
        Wide penalty = 0;
        double squares = 0;
        for (int e = t.offsets[i]; e < t.offsets[i + 1]; ++e) {
          const Index other = dofs.global(t.columns[e]);
          const bool counts = other != own && pivot != Wide(0) && beside[t.columns[e]] > 0;
          values[e] = counts ? -gaps(i, other) / pivot : Wide(0);
          squares += squared(values[e]);
          if (counts) penalty -= A(i, other) * conjugate(values[e]);
        }
        is_gap[i] = squares < largest_weight * largest_weight &&
                    magnitude(penalty) > least_share_of_a_penalty * magnitude(A(i, own)) * squares;
        for (int e = t.offsets[i]; e < t.offsets[i + 1]; ++e)
          values[e] = t.columns[e] == i ? Wide(1) : is_gap[i] ? values[e] : Wide(0);
      });
  return marks;
}

/// Clears all beside the diagonal in the marked rows and columns, and counts those.
template <class Wide, class Exec>
Index cut_off(Context<Exec>& context, const Buffer<bool>& marks, const NodeMatrix<Wide, Exec>& A) {
  const auto with_ghosts = A.graph.columns.with_ghosts(context, marks);
  const bool* const is_cut = with_ghosts.data();
  const GraphView g = A.graph.view();
  Wide* const values = A.values.data();
  return context.sum(sum_of(
      "Nonzero::Amg::cut_off", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          if (g.columns[e] != i && (is_cut[i] || is_cut[g.columns[e]])) values[e] = 0;
        }
        return is_cut[i] ? 1 : 0;
      }));
}

}  // namespace

template <class Wide, class Exec>
GapBasis<Wide, Exec>::GapBasis(Context<Exec>& context, const NodeGraph<Exec>& A, const Buffer<double>& beside,
                               const NodeMatrix<Wide, Exec>& B)
    : gaps(B.graph.rows.total()),
      slaves_(choose_slaves(context, beside, B)),
      rows_of_gaps_(ProductPlan<Exec>::of(context, slaves_, B.graph)) {
  with_slave = context.sum(slaves_.edges());
  T.graph = square_union(context, rows_of_gaps_.graph, rows_of_gaps_.graph);
  galerkin_ = Galerkin<Exec>::of(context, A, T.graph);
  adjoint.graph = galerkin_.transpose.graph;
  adjoint.graph.columns.connect(context);
  T.values = context.template take<Wide>(T.graph.edges(), Life::kept);
  adjoint.values = context.template take<Wide>(adjoint.graph.edges(), Life::kept);
}

template <class Wide, class Exec>
NodeMatrix<Wide, Exec> GapBasis<Wide, Exec>::matrix(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A,
                                                    const Buffer<double>& beside, const NodeMatrix<Wide, Exec>& B) {
  const auto ones = context.filled(slaves_.edges(), Wide(1));
  const auto of_slaves = product_values(context, rows_of_gaps_, blocks_on(slaves_, ones), B.blocks());
  const Buffer<bool> is_gap =
      set_basis<Wide>(context, {A.graph, A.values.data()}, beside, {rows_of_gaps_.graph, of_slaves.data()}, T);
  galerkin_.transpose.values(context, T.blocks(), adjoint.values.data());
  const NodeMatrix<Wide, Exec> result = galerkin_.matrix(context, adjoint.blocks(), A.blocks(), T.blocks());
  stiff = cut_off(context, is_gap, result);
  return result;
}

#define NONZERO_INSTANTIATE(Wide, Exec) template class GapBasis<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
