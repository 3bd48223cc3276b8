// The parts from which a preconditioner is composed, across ranks.
#include "preconditioners/composing.hpp"

#include "mpi/ranks.hpp"

namespace test::composing {
namespace {

Cut by_rows() {
  return {[](const Model& A) { return detail::as_full_map<double, Device>(distributed(A)); }, mine};
}

TEST(DistributedCompose, GivesTheSumsAndProductsOfItsParts) {
  expect_right_compositions(by_rows(), 9);
  expect_right_compositions(by_rows(), 2);
}

TEST(DistributedGalerkin, GivesMultigridTheCoarseMatrixOfEachSetOfValues) { expect_right_coarse_matrices(by_rows()); }

}  // namespace
}  // namespace test::composing
