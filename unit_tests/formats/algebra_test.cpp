// submatrix, matrix_product and from_triangle, against the same on plain lists.
#include <nonzero/formats/algebra.hpp>
#include <random>

#include "support/algebra.hpp"
#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using nonzero::matrix_product;
using nonzero::submatrix;

/// Two thirds of the numbers below `count`, in a random order.
std::vector<int> some_of(int count, unsigned seed) {
  std::vector<int> list(count);
  std::iota(list.begin(), list.end(), 0);
  std::shuffle(list.begin(), list.end(), std::mt19937(seed));
  list.resize(count * 2 / 3);
  return list;
}

template <class Scalar, class Ordinal>
void compare_with_the_models(unsigned seeds) {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
      const Model model = random_model(seed, nonzero::detail::is_complex<Scalar>), mirror = transposed(model, false);
      const auto A = to_matrix<Scalar, Device, Ordinal>(model);
      std::vector<int> rows = some_of(model.rows, seed);
      rows.push_back(rows.front());
      const std::vector<int> columns = some_of(model.cols, seed + 1);
      EXPECT_EQ(to_model(submatrix(A, to_view(rows), to_view(columns))), reference_submatrix(model, rows, columns))
          << seed;
      EXPECT_EQ(to_model(matrix_product(A, to_matrix<Scalar>(mirror))), reference_matrix_product(model, mirror))
          << seed;
    }
  }
}

TEST(Algebra, EqualsTheModelsOnRandomMatrices) {
  compare_with_the_models<double, int>(6);
  compare_with_the_models<float, std::int64_t>(1);
  compare_with_the_models<Kokkos::complex<double>, int>(2);
}

TEST(Submatrix, TakesTheOrderOfItsListsAndCopies) {
  const auto A = to_matrix(dense({{1, 2, 0}, {0, 4, 5}, {7, 0, 9}}));
  const OtherInstance<Device> other;
  const auto spaced = to_view<std::int64_t>({2, -1, 0, -1});
  const Kokkos::View<const std::int64_t*, Kokkos::LayoutStride> columns(spaced.data(), Kokkos::LayoutStride(2, 2));
  const auto S = submatrix(other.exec, A, to_view<unsigned>({2, 1, 2}), columns);
  const auto whole = submatrix(A, to_view<int>({0, 1, 2}), to_view<int>({0, 1, 2}));
  Kokkos::deep_copy(A.values(), 0.0);
  EXPECT_EQ(to_model(S), dense({{9, 7}, {5, 0}, {9, 7}}));
  EXPECT_EQ(to_model(whole), dense({{1, 2, 0}, {0, 4, 5}, {7, 0, 9}}));
}

TEST(MatrixProduct, KeepsAnEntryWhoseTermsCancel) {
  EXPECT_EQ(to_model(matrix_product(to_matrix(dense({{1, 1}, {0, 2}})), to_matrix(dense({{3, 0}, {-3, 4}})))),
            (Model{2, 2, {{0, 0, 0}, {0, 1, 4}, {1, 0, -6}, {1, 1, 8}}}));
}

TEST(FromTriangle, MirrorsEitherHalf) {
  const Model whole = dense({{2, -1, 5}, {-1, 0, -3}, {5, -3, 4}}), upper = dense({{2, -1, 5}, {0, 0, -3}, {0, 0, 4}});
  EXPECT_EQ(to_model(nonzero::from_triangle(to_matrix(upper))), whole);
  EXPECT_EQ(to_model(nonzero::from_triangle(to_matrix<double, Device, std::int64_t>(transposed(upper, false)))), whole);
  const Model untidy{3, 3, {{0, 2, 1}, {0, 0, 2}, {0, 2, 4}, {0, 1, -1}, {1, 2, -3}, {1, 0, 0}, {2, 2, 4}}};
  EXPECT_EQ(to_model(nonzero::from_triangle(to_matrix(untidy))), whole);
  EXPECT_EQ(to_model(nonzero::from_triangle(to_matrix({0, 0}))), (Model{0, 0}));
}

TEST(FromTriangle, RefusesWhatIsNoTriangle) {
  EXPECT_TRUE(
      refuses([] { nonzero::from_triangle(to_matrix(tridiagonal())); }, {"from_triangle", "2 nonzero values below"}));
  EXPECT_TRUE(refuses([] { nonzero::from_triangle(to_matrix({2, 3})); }, {"2 rows and 3 columns"}));
}

template <class Complex>
void mirror_complex_values() {
  if constexpr (nonzero::detail::is_compiled<Complex>) {
    const Number z(1, 2);
    const auto U = to_matrix<Complex>(dense({{3, z}, {0, 4}})), lossy = to_matrix<Complex>(dense({{z, z}, {0, 4}}));
    EXPECT_EQ(to_model(nonzero::from_triangle(lossy)), dense({{z, z}, {z, 4}}));
    EXPECT_EQ(to_model(nonzero::from_triangle(U, {.hermitian = true})), dense({{3, z}, {std::conj(z), 4}}));
    EXPECT_TRUE(refuses([&] { nonzero::from_triangle(lossy, {.hermitian = true}); }, {"not real"}));
  } else {
    GTEST_SKIP() << "complex double is not compiled";
  }
}
TEST(FromTriangle, ConjugatesOnlyIfAsked) { mirror_complex_values<Kokkos::complex<double>>(); }

TEST(Algebra, TakesEmptyMatricesAndLists) {
  const auto A = to_matrix(tridiagonal());
  const auto none = to_view<int>({}), one = to_view<int>({1});
  EXPECT_EQ(to_model(submatrix(A, none, one)), (Model{0, 1}));
  EXPECT_EQ(to_model(submatrix(A, one, none)), (Model{1, 0}));
  EXPECT_EQ(to_model(matrix_product(to_matrix({2, 0}), to_matrix({0, 3}))), (Model{2, 3}));
  EXPECT_EQ(to_model(matrix_product(to_matrix({0, 3}), A)), (Model{0, 3}));
  EXPECT_EQ(to_model(matrix_product(A, to_matrix({3, 0}))), (Model{3, 0}));
  const nonzero::CrsMatrix<double> blank;
  EXPECT_EQ(matrix_product(blank, submatrix(blank, none, none)).nnz(), 0);
}

TEST(Algebra, NamesWhatDoesNotFit) {
  const auto A = to_matrix(dense({{1, 2, 3}, {4, 5, 6}}));
  const auto good = to_view<int>({0, 1});
  EXPECT_TRUE(refuses([&] { submatrix(A, to_view<int>({0, 2}), good); }, {"submatrix", "rows[1] is 2"}));
  EXPECT_TRUE(refuses([&] { submatrix(A, good, to_view<int>({-1})); }, {"columns[0] is -1"}));
  EXPECT_TRUE(refuses([&] { submatrix(A, good, to_view<int>({2, 0, 2})); }, {"columns has 2 twice"}));
  EXPECT_TRUE(refuses([&] { matrix_product(A, A); }, {"matrix_product", "3 columns", "2 rows"}));
}

}  // namespace
}  // namespace test
