#include "sparse/product.hpp"

#include "sparse/product_kernels.hpp"

namespace nonzero::detail {
namespace {

template <int Width, bool Single, class Exec, class Left, class Right, class Sum>
void multiply_blocks(Context<Exec>& context, const Blocks<const Left>& A, const ExtendedBlocks<Right>& B,
                     const Blocks<Sum>& C, Index edges) {
  if constexpr (on_host<Exec>) {
    if constexpr (Width > 1 && !is_complex<Sum>) {
      if (A.width == 3 && C.width == Width) return multiply_by_rows<Width, Single, 3>(context, A, B, C);
      if (A.width == Width && C.width == Width) return multiply_by_rows<Width, Single, Width>(context, A, B, C);
    }
    multiply_by_rows<Width, Single, 0>(context, A, B, C);
  } else if constexpr (Single && sizeof(Left) < sizeof(Sum)) {  // a restriction, whose rows are long
    const int wanted_lanes = C.g.rows < 100000 ? 16 : 8;
    multiply_in_turns(context.exec, A, B, C, lane_bits(context.exec, 1, wanted_lanes, 1));
  } else {
    multiply_by_pieces<Width, Single>(context.exec, A, B, C, edges);
  }
}

}  // namespace

template <class Left, class Right, class Exec>
Buffer<wide_t<Left>> product_values(Context<Exec>& context, const ProductPlan<Exec>& plan, const Blocks<const Left>& A,
                                    const Blocks<const Right>& B) {
  using Sum = wide_t<Left>;
  Buffer<Right> arrived;
  const ExtendedBlocks<Right> right = plan.right.fetch(context, B, arrived);
  const Index edges = plan.graph.edges();
  const auto values = context.template take<Sum>(edges * A.height * B.width);
  const Blocks<Sum> C{plan.graph.view(), A.height, B.width, values.data()};
  if (A.height == 1 && A.width == 1 && B.width == 1) {
    multiply_blocks<1, true>(context, A, right, C, edges);
  } else if (B.width % 6 == 0) {
    multiply_blocks<6, false>(context, A, right, C, edges);
  } else if (B.width % 3 == 0) {
    multiply_blocks<3, false>(context, A, right, C, edges);
  } else {
    multiply_blocks<1, false>(context, A, right, C, edges);
  }
  return values;
}

#define NONZERO_PRODUCT(Left, Right, Exec)                                                                          \
  template Buffer<wide_t<Left>> product_values(Context<Exec>&, const ProductPlan<Exec>&, const Blocks<const Left>&, \
                                               const Blocks<const Right>&);
#define NONZERO_INSTANTIATE(Wide, Exec)       \
  NONZERO_PRODUCT(Wide, Wide, Exec)           \
  NONZERO_PRODUCT(Wide, narrow_t<Wide>, Exec) \
  NONZERO_PRODUCT(narrow_t<Wide>, Wide, Exec)
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
