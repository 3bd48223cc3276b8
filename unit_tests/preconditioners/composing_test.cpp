// The parts from which a preconditioner is composed, in one process.
#include "preconditioners/composing.hpp"
#include "support/events.hpp"

namespace test::composing {
namespace {

Cut uncut() {
  return {[](const Model& A) { return detail::as_full_map<double, Device>(to_matrix(A)); }, std::identity()};
}

TEST(Compose, GivesTheSumsAndProductsOfItsParts) { expect_right_compositions(uncut(), 9); }

TEST(Compose, SeesNewValuesOfAPart) {
  const auto S = to_matrix(band(2, 1, 0));
  const Map s = detail::as_map<double, Device>(S), twice = Compose::at_once({s, s});
  const auto b = to_scalars<double>({1, 2}), x = to_scalars<double>({0, 0});
  Kokkos::deep_copy(S.values(), 3);
  (*twice)(Device(), b.data(), x.data());
  EXPECT_EQ(to_numbers(x), (Numbers{6, 12}));
}

TEST(Compose, NeitherAllocatesNorWaitsAfterItsFirstUse) {
  const Map A = uncut().matrix(two_a_row(20, 20, 1));
  const Map M = Compose::in_turn(A, {A, Compose::at_once({Compose::through(A, A, A), A}), A});
  const Vector b("b", 20), x("x", 20);
  (*M)(Device(), b.data(), x.data());
  const Events events;
  (*M)(Device(), b.data(), x.data());
  EXPECT_EQ(events.allocations, 0);
  EXPECT_EQ(events.waits, 0);
}

TEST(Galerkin, GivesMultigridTheCoarseMatrixOfEachSetOfValues) { expect_right_coarse_matrices(uncut()); }

}  // namespace
}  // namespace test::composing
