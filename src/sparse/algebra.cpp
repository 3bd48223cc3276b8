// The public submatrix, product and from_triangle.
#include "core/set_up.hpp"
#include "sparse/export.hpp"
#include "sparse/import.hpp"
#include "sparse/product.hpp"
#include "sparse/submatrix.hpp"
#include "sparse/transpose.hpp"

namespace nonzero::detail {
namespace {

/// Counts of nonzero values.
struct TriangleCounts {
  double below, above, imaginary;  // the last on the diagonal
};

template <class Wide, class Exec>
void require_triangle(Context<Exec>& context, const NodeGraph<Exec>& graph, const Wide* values, bool hermitian) {
  const GraphView g = graph.view();
  const NodeNumbers numbers = graph.columns.numbers();
  const auto all = sum_over<TriangleCounts>(
      "Nonzero::from_triangle::sides", context.exec, context.ranks_in_step(), g.rows,
      NONZERO_LAMBDA(Index i, TriangleCounts & counts) {
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          const Index offset = numbers.global(g.columns[e]) - (numbers.first + i);
          if (values[e] == Wide(0)) continue;
          counts.below += offset < 0 ? 1 : 0;
          counts.above += offset > 0 ? 1 : 0;
          counts.imaginary +=
              offset == 0 && magnitude(imaginary_part(values[e])) > noise_share<float> * magnitude(values[e]) ? 1 : 0;
        }
      });
  if (all.below > 0 && all.above > 0)
    fail("from_triangle", "U is not a triangle: it has ", Index(all.below), " nonzero values below its diagonal and ",
         Index(all.above), " above",
         context.is_alone() ? "" : "; if a Partition renumbered it, call from_triangle before that");
  if (hermitian && all.imaginary > 0)
    fail("from_triangle", "hermitian is set, but ", Index(all.imaginary), " diagonal entries of U are not real");
}

/// Adds a matrix to its `adjoint`, or to the conjugate of that, but for the diagonal. The pattern is symmetric.
template <class Wide, class Exec>
void join_halves(const Exec& exec, const NodeGraph<Exec>& graph, const Wide* values, bool hermitian, Wide* adjoint) {
  const int* const columns = graph.indices.data();
  for_each_entry(
      "Nonzero::from_triangle", exec, graph.offsets.view(exec), graph.edges(), NONZERO_LAMBDA(Index i, Index e) {
        const Wide mirror = hermitian ? adjoint[e] : conjugate(adjoint[e]);
        adjoint[e] = columns[e] != i ? values[e] + mirror : hermitian ? Wide(real_part(values[e])) : values[e];
      });
}

}  // namespace

template <class Scalar, class Exec>
GlobalRows<Scalar, Exec> Algebra<Scalar, Exec>::submatrix(const Exec& exec, const Ranks* ranks, const Split& A,
                                                          const Array<Index, Exec>& rows,
                                                          const Array<Index, Exec>& columns) {
  GlobalRows<Scalar, Exec> result{};
  set_up_together("submatrix", ranks, [&] {
    check_indices(exec, "submatrix", "rows", rows, A.local.rows());
    check_indices(exec, "submatrix", "columns", columns, A.local.cols());
    require_fits<int>("submatrix", "the number of rows", length(rows));
    const auto own_rows = converted<int, Exec>(exec, "Nonzero::list", rows),
               own_columns = converted<int, Exec>(exec, "Nonzero::list", columns);
    Context<Exec> context(exec, ranks, A);
    const auto whole = imported(context, "submatrix", A);
    const auto plan = SubmatrixPlan<Exec>::of(context, whole.graph, {own_rows.data(), length(rows)},
                                              {own_columns.data(), length(columns)});
    result = as_global_rows<Scalar>(exec, {plan.graph, plan.values(context, whole.values.data())});
  });
  return result;
}

template <class Scalar, class Exec>
GlobalRows<Scalar, Exec> Algebra<Scalar, Exec>::product(const Exec& exec, const Ranks* ranks, const Split& A,
                                                        const Split& B) {
  GlobalRows<Scalar, Exec> result{};
  set_up_together("matrix_product", ranks, [&] {
    if (A.local.cols() != B.local.rows())
      fail("matrix_product", "A has ", A.local.cols(), " columns, but B has ", B.local.rows(), " rows");
    Context<Exec> context(exec, ranks, A);
    const auto left = imported(context, "matrix_product", A), right = imported(context, "matrix_product", B);
    const auto plan = ProductPlan<Exec>::of(context, left.graph, right.graph);
    result = as_global_rows<Scalar>(exec, {plan.graph, product_values(context, plan, left.blocks(), right.blocks())});
  });
  return result;
}

template <class Scalar, class Exec>
GlobalRows<Scalar, Exec> Algebra<Scalar, Exec>::from_triangle(const Exec& exec, const Ranks* ranks, const Split& U,
                                                              const TriangleOptions& options) {
  using Wide = wide_t<Scalar>;
  GlobalRows<Scalar, Exec> result{};
  set_up_together("from_triangle", ranks, [&] {
    if (U.local.rows() != U.local.cols())
      fail("from_triangle", "U has ", U.local.rows(), " rows and ", U.local.cols(), " columns, but must be square");
    Context<Exec> context(exec, ranks, U);
    const bool hermitian = context.any(options.hermitian);
    const auto wide = widened(exec, U);
    auto plan = Import<Wide, Exec>::of(context, wide, 1, {});
    plan.make_pattern_symmetric(context);
    const NodeGraph<Exec>& graph = plan.graph;
    const auto half = plan.values(context, "from_triangle", wide);
    require_triangle(context, graph, half.data(), hermitian);
    const auto whole = TransposePlan<Exec>::of(context, graph).values(context, blocks_on(graph, half));
    join_halves(exec, graph, half.data(), hermitian, whole.data());
    result = as_global_rows<Scalar>(exec, {graph, whole});
  });
  return result;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct Algebra<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
