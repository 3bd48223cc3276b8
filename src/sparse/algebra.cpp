// The public submatrix and product.
#include "sparse/export.hpp"
#include "sparse/import.hpp"
#include "sparse/product.hpp"
#include "sparse/submatrix.hpp"

namespace nonzero::detail {
namespace {

template <class Wide, class Exec>
struct Imported {
  template <class Scalar>
  Imported(Context<Exec>& context, const char* function, const SplitMatrix<Scalar, Exec>& given)
      : split(widened(context.exec, given)),
        imported(Import<Wide, Exec>::of(context, split, 1, {})),
        values(imported.values(context, function, split)) {}

  Blocks<const Wide> blocks() const { return {imported.graph.view(), 1, 1, values.data()}; }

  SplitMatrix<Wide, Exec> split;
  Import<Wide, Exec> imported;
  Buffer<Wide> values;
};

}  // namespace

template <class Scalar, class Exec>
GlobalRows<Scalar, Exec> Algebra<Scalar, Exec>::submatrix(const Exec& exec, const Ranks* ranks, const Split& A,
                                                          const Array<Index, Exec>& rows,
                                                          const Array<Index, Exec>& columns) {
  GlobalRows<Scalar, Exec> result{};
  together(ranks, [&] {
    check_indices(exec, "submatrix", "rows", rows, A.local.rows());
    check_indices(exec, "submatrix", "columns", columns, A.local.cols());
    require_fits<int>("submatrix", "the number of rows", length(rows));
    const auto own_rows = converted<int, Exec>(exec, "Nonzero::list", rows),
               own_columns = converted<int, Exec>(exec, "Nonzero::list", columns);
    Context<Exec> context(exec, ranks, A);
    const Imported<wide_t<Scalar>, Exec> whole(context, "submatrix", A);
    const auto plan = SubmatrixPlan<Exec>::of(context, whole.imported.graph, {own_rows.data(), length(rows)},
                                              {own_columns.data(), length(columns)});
    result = as_global_rows<Scalar>(exec, plan.graph, plan.values(context, whole.values.data()));
  });
  return result;
}

template <class Scalar, class Exec>
GlobalRows<Scalar, Exec> Algebra<Scalar, Exec>::product(const Exec& exec, const Ranks* ranks, const Split& A,
                                                        const Split& B) {
  GlobalRows<Scalar, Exec> result{};
  together(ranks, [&] {
    if (A.local.cols() != B.local.rows())
      fail("matrix_product", "A has ", A.local.cols(), " columns, but B has ", B.local.rows(), " rows");
    Context<Exec> context(exec, ranks, A);
    const Imported<wide_t<Scalar>, Exec> left(context, "matrix_product", A), right(context, "matrix_product", B);
    const auto plan = ProductPlan<Exec>::of(context, left.imported.graph, right.imported.graph);
    result = as_global_rows<Scalar>(exec, plan.graph, product_values(context, plan, left.blocks(), right.blocks()));
  });
  return result;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct Algebra<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
