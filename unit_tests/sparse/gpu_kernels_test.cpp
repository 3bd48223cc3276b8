// The kernels that a GPU uses for patterns and products, on whatever the default space is.
#include "sparse/distinct.hpp"
#include "sparse/product_kernels.hpp"
#include "support/solving.hpp"

namespace test {

using namespace nonzero::detail;

/// The columns of each row of A B.
struct ProductNeighbours {
  GraphView a, b;

  KOKKOS_FUNCTION int items(int row) const { return a.degree(row); }
  template <class Add>
  KOKKOS_FUNCTION void visit(int row, int item, const Add& add) const {
    const int middle = a.columns[a.offsets[row] + item];
    for (int e = b.offsets[middle]; e < b.offsets[middle + 1]; ++e) add(b.columns[e]);
  }
};

namespace {

using Matrix = nonzero::CrsMatrix<double>;

Blocks<double> blocks_of(const Matrix& A) {
  return {{A.rows(), A.cols(), A.row_offsets().data(), A.columns().data()}, 1, 1, A.values().data()};
}

Model square_of(const Model& model) {
  Model product{model.rows, model.cols};
  for (const Entry& left : model.entries) {
    for (const Entry& right : model.entries) {
      if (left.column == right.row) product.entries.push_back({left.row, right.column, left.value * right.value});
    }
  }
  return merged(product);
}

/// The square of a matrix whose rows are short, but for a few that overflow the first tables twice.
class GpuKernels : public testing::Test {
 protected:
  GpuKernels() {
    Model model = grid_model({.edge = 15, .thinned = true});
    for (int j = 0; j < model.cols; j += 2) model.entries.push_back({100, j, 0.25});
    model = merged(model);
    A = to_matrix(model);
    square = square_of(model);
  }

  Device exec;
  Matrix A;
  Model square;
};

TEST_F(GpuKernels, FindAPatternByHashTables) {
  Context<Device> context(exec, nullptr, SplitMatrix<double, Device>{});
  const GraphView g = blocks_of(A).g;
  const SortedRows found = distinct_by_tables(context, g.rows, ProductNeighbours{g, g}, A.nnz(), 6);
  const Matrix expected = to_matrix(square);
  EXPECT_EQ(context.download(found.offsets.data(), found.offsets.size()), to_list(expected.row_offsets()));
  EXPECT_EQ(context.download(found.indices.data(), found.indices.size()), to_list(expected.columns()));
}

// Its rows have up to 25 columns, and so take up to four passes.
TEST_F(GpuKernels, FindAPatternInRegistersUnlessARowIsLong) {
  Context<Device> context(exec, nullptr, SplitMatrix<double, Device>{});
  const GraphView with_long_row = blocks_of(A).g;
  EXPECT_FALSE(distinct_in_registers(context, A.rows(), ProductNeighbours{with_long_row, with_long_row}));

  const Model model = grid_model({.edge = 15, .thinned = true});
  const Matrix B = to_matrix(model), expected = to_matrix(square_of(model));
  const auto found = distinct_in_registers(context, B.rows(), ProductNeighbours{blocks_of(B).g, blocks_of(B).g});
  ASSERT_TRUE(found);
  EXPECT_GT(longest_segment(exec, expected.row_offsets()), 2 * LeastColumns::size);
  EXPECT_EQ(context.download(found->offsets.data(), found->offsets.size()), to_list(expected.row_offsets()));
  EXPECT_EQ(context.download(found->indices.data(), found->indices.size()), to_list(expected.columns()));
}

TEST_F(GpuKernels, FillAProductByPiecesAndInTurns) {
  const Blocks<const double> left = blocks_of(A).as_const();
  const ExtendedBlocks<double> right{left, A.rows(), A.nnz(), nullptr};
  const Matrix by_pieces = to_matrix(scaled(square, not_a_number)), in_turns = to_matrix(scaled(square, not_a_number));
  multiply_by_pieces<1, true>(exec, left, right, blocks_of(by_pieces), by_pieces.nnz());
  multiply_in_turns(exec, left, right, blocks_of(in_turns),
                    on_host<Device> ? 0 : std::countr_zero(unsigned{larger(8, fewest_trading_lanes)}));
  EXPECT_EQ(to_model(by_pieces), square);
  EXPECT_EQ(to_model(in_turns), square);
}

}  // namespace
}  // namespace test
