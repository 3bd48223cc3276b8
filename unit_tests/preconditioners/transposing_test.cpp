// A preconditioner in another library's method: transposed, in place, and linear.
#include "preconditioners/transposing.hpp"

#include "support/events.hpp"

namespace test::transposing {
namespace {

struct Alone {
  template <class Scalar>
  static nonzero::CrsMatrix<Scalar, Device> matrix(const Model& model) {
    return to_matrix<Scalar>(model);
  }
  static Numbers own(const Numbers& x) { return x; }
  static Numbers whole(const Numbers& x) { return x; }
};

TEST(Transposed, IsTheTransposeOfEachKindInDouble) { expect_each_kind<Alone, double>(); }
TEST(Transposed, IsTheTransposeOfEachKindInFloat) { expect_each_kind<Alone, float>(); }
TEST(Transposed, IsTheTransposeOfEachKindInComplexDouble) { expect_each_kind<Alone, Kokkos::complex<double>>(); }
TEST(Transposed, HeedsUnitsAndATunedNumbering) { expect_scaled_and_tuned<Alone>(); }
TEST(Transposed, IsTheTransposeOfANarrowCycle) { expect_narrow_cycles<Alone>(); }
TEST(Transposed, HeedsConstraints) { expect_under_constraints<Alone, double>(); }
TEST(Transposed, HeedsComplexTies) { expect_under_constraints<Alone, Kokkos::complex<double>>(); }
TEST(Transposed, IsTheTransposeOfEachSaddlePoint) { expect_saddle_points<Alone, double>(); }
TEST(Transposed, IsTheTransposeOfEachComplexSaddlePoint) { expect_saddle_points<Alone, Kokkos::complex<double>>(); }

// Their sets of rows are wide enough for threads to share them.
TEST(Transposed, AddsUpWhatSeveralThreadsSweep) {
  const Model model = lopsided({.edge = 70, .shuffled = true}, false);
  expect_transposes<Alone>(nonzero::Ilu(to_matrix(model)), model.rows, 1e-12);
  if (has_kokkos_kernels) expect_transposes<Alone>(nonzero::GaussSeidel(to_matrix(model)), model.rows, 1e-12);
}

TEST(Transposed, SolvesTheTransposedSystemWhereThePlainOneIsExact) {
  const Model model = dense({{2, 1, 0}, {-3, 4, 1}, {0, 2, 5}});
  for (const char* const kind : {"ilu", "block-jacobi block_size=3", "amg"}) {
    const auto M = nonzero::make_preconditioner(kind, to_matrix(model));
    EXPECT_TRUE(near(applied_as<Alone>(Op::transpose, M, {-4, 15, 17}), {1, 2, 3})) << kind;
  }
}

TEST(Transposed, AndInPlaceAllocateOnlyTheFirstTime) {
  const auto A = to_matrix(lopsided({.edge = 24}, false));
  const Vector z("z", A.rows());
  for (const std::string& kind : preconditioners()) {
    const auto M = nonzero::make_preconditioner(kind, A);
    nonzero::multiply(M, z, z, Op::transpose);
    const Events events;
    nonzero::multiply(M, z, z, Op::transpose);
    EXPECT_EQ(events.allocations, 0) << kind;
  }
}

TEST(Transposed, IsRefusedByACallableAsIsAPartialOverlap) {
  const nonzero::Preconditioner<double> own(
      nonzero::make_operator<double>(2, [](const auto& exec, auto x, auto y) { nonzero::axpby(exec, 2, x, 0, y); }));
  const Vector all = to_scalars<double>({1, 2, 3}), front(all.data(), 2), back(all.data() + 1, 2);
  EXPECT_TRUE(refuses([&] { nonzero::multiply(own, front, front, Op::transpose); }, {"no transposed product"}));
  EXPECT_TRUE(refuses([&] { nonzero::multiply(own, front, back); }, {"overlap", "not the same vector"}));
  nonzero::multiply(own, front, front);
  EXPECT_EQ(to_numbers(all), Numbers({2, 4, 3}));
}

TEST(ForeignMethod, GetsALinearCycleUnlessTheUserChoosesOtherwise) {
  const Narrowing small_ones_too;
  const auto A = to_matrix(held_square(30));
  const Numbers u = random_numbers(A.rows(), 1, false);
  const auto is_linear = [&](const nonzero::detail::PreconditionerChoice& choice) {
    const nonzero::Preconditioner<double> M(Device(), A, choice);
    const auto third = to_scalars<double>(u);
    nonzero::axpby(1.0 / 3, to_scalars<double>(u), 0, third);
    nonzero::multiply(3, M, third, 0, third);
    return static_cast<bool>(near(to_numbers(third), applied(M, u), 1e-12));
  };
  using nonzero::detail::PreconditionerChoice;
  EXPECT_FALSE(is_linear(PreconditionerChoice::named("amg")));
  EXPECT_TRUE(is_linear(PreconditionerChoice::named("amg linearity=full")));
  EXPECT_TRUE(is_linear(PreconditionerChoice::named("amg").for_foreign_method()));
  EXPECT_FALSE(is_linear(PreconditionerChoice::named("amg linearity=single").for_foreign_method()));
}

}  // namespace
}  // namespace test::transposing
