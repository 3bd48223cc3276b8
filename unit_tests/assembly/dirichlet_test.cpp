#include <nonzero/assembly/dirichlet.hpp>

#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using nonzero::Dirichlet;

Numbers applied(const Dirichlet<double>& bc, const Numbers& b, const Numbers& values) {
  const auto f = to_scalars<double>(b);
  bc.apply(f, to_scalars<double>(values));
  return to_numbers(f);
}

TEST(Dirichlet, KeepsPatternSymmetryAndScaleForEveryRightHandSide) {
  const auto T = to_matrix(tridiagonal());
  const Dirichlet bc(T, to_view<int>({2}));
  EXPECT_EQ(to_numbers(T.values()), Numbers({2, -1, -1, 2, 0, 0, 2}));
  for (int time = 0; time < 2; ++time)
    EXPECT_EQ(applied(bc, {0, 0, 4}, {3}), reference_product(to_model(T), {1, 2, 3}));
}

TEST(Dirichlet, EliminatesAgainAfterReassemblyAndOnlyThen) {
  const auto T = to_matrix(tridiagonal());
  const Dirichlet bc(T, to_view<int>({2}));
  bc.update_values(T);
  EXPECT_EQ(applied(bc, {0, 0, 4}, {3}), Numbers({0, 3, 6}));
  Kokkos::deep_copy(T.values(), to_view<double>({4, -2, -2, 4, -2, -2, 2}));
  bc.update_values(T);
  EXPECT_EQ(to_numbers(T.values()), Numbers({4, -2, -2, 4, 0, 0, 2}));
  EXPECT_EQ(applied(bc, {0, 0, 8}, {3}), Numbers({0, 6, 6}));
  Kokkos::deep_copy(T.values(), to_view<double>({8, -4, -4, 8, -0.0, -0.0, 4}));  // doubled in place
  EXPECT_TRUE(refuses([&] { bc.update_values(T); }, {"still eliminated"}));
  Kokkos::deep_copy(T.values(), to_view<double>({2, 0, 0, 2, 0, 0, 2}));
  bc.update_values(T);
  EXPECT_EQ(applied(bc, {0, 0, 8}, {3}), Numbers({0, 0, 6}));
  EXPECT_TRUE(refuses([&] { bc.update_values(to_matrix(dense({{1}}))); }, {"another pattern"}));
}

TEST(Dirichlet, KeepsTheSolutionOfRandomSystemsWithGhostColumns) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Model model = random_model(seed, false);
    model.cols = std::max(model.rows, model.cols);
    for (int i = 0; i < model.rows; ++i) model.entries.push_back({i, i, i % 3});
    const Numbers u = random_numbers(model.cols, seed, false);
    std::vector<long> dofs = {7 % model.cols};
    for (int dof = 0; dof < model.cols; dof += 7) dofs.push_back(dof);
    Numbers values(dofs.size());
    for (std::size_t k = 0; k < dofs.size(); ++k) values[k] = u[dofs[k]];
    const auto K = to_matrix(model);
    const Dirichlet bc(K, to_view(dofs));
    EXPECT_EQ(applied(bc, reference_product(model, u), values), reference_product(to_model(K), u)) << "seed " << seed;
    for (const Entry& e : merged(to_model(K)).entries) {
      if (e.row % 7 == 0 || e.column % 7 == 0) {
        ASSERT_EQ(e.value != 0.0, e.row == e.column) << "seed " << seed;
      }
    }
  }
}

TEST(Dirichlet, TakesSeveralRightHandSidesAtOnce) {
  const Dirichlet bc(to_matrix(tridiagonal()), to_view<int>({2}));
  const auto f = to_view<double>({0, 0, 4, 1, 1, 1}), g = to_view<double>({3, 10});
  using Columns = Kokkos::View<double**, Kokkos::LayoutLeft>;
  bc.apply(Columns(f.data(), 3, 2), Columns(g.data(), 1, 2));
  EXPECT_EQ(to_numbers(f), Numbers({0, 3, 6, 1, 11, 20}));
}

TEST(Dirichlet, NamesBadArgumentsBeforeChangingAnything) {
  const Model model = dense({{1, 1}, {1, 0}});
  const auto K = to_matrix(model);
  EXPECT_TRUE(refuses([&] { Dirichlet(K, to_view<int>({0, 1})); }, {"row 1", "no diagonal"}));
  EXPECT_TRUE(refuses([&] { Dirichlet(K, to_view<int>({0, 2})); }, {"dofs[1] is 2"}));
  EXPECT_EQ(to_model(K), model);
  const Dirichlet bc(K, to_view<int>({0, 0}));
  EXPECT_TRUE(refuses([&] { applied(bc, {0, 0}, {1, 2}); }, {"dof 0 is listed twice"}));
  EXPECT_TRUE(refuses([&] { applied(bc, {0, 0}, {1}); }, {"dof_values has 1"}));
}

}  // namespace
}  // namespace test
