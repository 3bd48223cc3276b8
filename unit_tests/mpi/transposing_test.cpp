// Preconditioners applied transposed and in place, across ranks.
#include "preconditioners/transposing.hpp"

#include "mpi/ranks.hpp"

namespace test::transposing {
namespace {

struct Spread {
  template <class Scalar>
  static nonzero::DistributedMatrix<Scalar> matrix(const Model& model) {
    // A rank's rows are whole nodes of 1, 2 or 3 dofs.
    return {MPI_COMM_WORLD,
            rows_between<Scalar>(model, first(model.rows, my_rank()), first(model.rows, my_rank() + 1))};
  }
  static Numbers own(const Numbers& x) {
    const auto rows = static_cast<int>(x.size());
    return {x.begin() + first(rows, my_rank()), x.begin() + first(rows, my_rank() + 1)};
  }
  static Numbers whole(const Numbers& x) { return joined(x); }
  static int first(int rows, int rank) { return rank == rank_count() ? rows : start_of(rows / 6, rank) * 6; }
};

TEST(TransposedAcrossRanks, IsTheTransposeOfEachKindInDouble) { expect_each_kind<Spread, double>(); }
TEST(TransposedAcrossRanks, IsTheTransposeOfEachKindInComplexDouble) {
  expect_each_kind<Spread, Kokkos::complex<double>>();
}
TEST(TransposedAcrossRanks, HeedsUnitsAndATunedNumbering) { expect_scaled_and_tuned<Spread>(); }
TEST(TransposedAcrossRanks, IsTheTransposeOfANarrowCycle) { expect_narrow_cycles<Spread>(); }
TEST(TransposedAcrossRanks, HeedsConstraints) { expect_under_constraints<Spread, double>(); }
TEST(TransposedAcrossRanks, IsTheTransposeOfEachSaddlePoint) { expect_saddle_points<Spread, double>(); }

TEST(TransposedAcrossRanks, AndInPlaceServeRanksWithoutRows) {
  const Model model = lopsided({.edge = 3}, false);
  for (const std::string kind : {"chebyshev", "ilu", "amg", "amg coarse_rows=2", "saddle-point"}) {
    SCOPED_TRACE(kind);
    const auto M = nonzero::make_preconditioner(kind, Spread::matrix<double>(model));
    expect_transposes<Spread>(M, model.rows, 1e-12);
    expect_same_in_place<Spread>(M, model.rows, 1e-12);
  }
}

}  // namespace
}  // namespace test::transposing
