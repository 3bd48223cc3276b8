// Cocg on complex symmetric systems. The cases that all methods share cover the rest.
#include "support/columns.hpp"
#include "support/drawn_systems.hpp"
#include "support/table_models.hpp"

namespace test {
namespace {

TEST(Cocg, TakesTheStepsOfCgOnARealDefiniteMatrix) {
  const auto A = to_matrix(definite_model({20}));
  const Numbers b = random_numbers(A.rows(), 1, false);
  const nonzero::SolveOptions options{.max_iterations = 7};
  EXPECT_TRUE(near(solve(nonzero::Cocg(A, nonzero::Jacobi(A), options), b).x,
                   solve(nonzero::Cg(A, nonzero::Jacobi(A), options), b).x));
}

TEST(Cocg, SaysThatItBrokeDown) {
  const auto result = solve(nonzero::Cocg(to_matrix(dense({{1, 0}, {0, -1}}))), {1, 1}).result;
  EXPECT_EQ(result.status, SolveStatus::breakdown);
  EXPECT_TRUE(contains(result.cause, {"use Gmres"}));
}

template <class Complex>
void expect_damped_acoustics() {
  if constexpr (nonzero::detail::is_compiled<Complex>) {
    const Model model = helmholtz(40, 2).A;
    const auto A = to_matrix<Complex>(model);
    const ColumnList answers = random_columns(model.rows, 2, true);
    const ColumnList B = {reference_product(model, answers[0]), reference_product(model, answers[1])};
    for (const auto& [name, most] : {std::pair("none", 220), {"jacobi", 210}, {"amg", 16}}) {
      const nonzero::Cocg cocg(A, nonzero::make_preconditioner(name, A), {.rtol = 1e-10});
      const auto [results, X] = solve_columns(cocg, B);
      const Solution alone = solve(cocg, B[1]);
      EXPECT_LE(alone.result.iterations, most) << name;
      EXPECT_LE(results[1].iterations, most) << name;
      EXPECT_LT(relative_error(alone.x, answers[1]), 1e-7) << name;
      for (const int k : {0, 1}) EXPECT_LT(relative_error(X[k], answers[k]), 1e-7) << name;
    }

    // Each method names the other kind of symmetry as the cause of its failure.
    const nonzero::SolveOptions hopeless{.rtol = 0, .max_iterations = 60};
    const auto hermitian = to_matrix<Complex>(definite_model({40}, true));
    EXPECT_TRUE(contains(solve(nonzero::Cg(A, hopeless), B[0]).result.cause, {"Cocg"}));
    EXPECT_TRUE(contains(solve(nonzero::Cocg(A, hopeless), B[0]).result.cause, {"too slowly"}));
    EXPECT_TRUE(contains(solve(nonzero::Cocg(hermitian, hopeless), Numbers(hermitian.rows(), 1)).result.cause,
                         {"unsymmetric"}));
  } else {
    GTEST_SKIP() << "complex double is not compiled";
  }
}

TEST(Cocg, SolvesDampedAcoustics) { expect_damped_acoustics<Kokkos::complex<double>>(); }

}  // namespace
}  // namespace test
