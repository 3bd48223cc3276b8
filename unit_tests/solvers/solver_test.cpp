// Solvers with every kind of operator, vector and option.
#include <sstream>

#include "support/events.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

template <class Scalar, class Space = Device>
void solve_with_everything() {
  if constexpr (!nonzero::detail::is_compiled<Scalar>) {
    GTEST_SKIP() << "this scalar is not compiled";
  } else {
    constexpr bool complex = nonzero::detail::is_complex<Scalar>;
    const double rtol = sizeof(nonzero::detail::real_t<Scalar>) == 4 ? 1e-4 : 1e-11;
    const Numbers b = random_numbers(338, 2, complex);
    for (const std::string& method : methods()) {
      const bool symmetric = method == "cg" || method == "minres" || method == "cocg";
      Model model = definite_model({13, 2, true}, complex, symmetric ? 0 : 0.125);
      if (method == "cocg") {
        for (Entry& e : model.entries) e.value.imag(complex && e.row == e.column ? 0.125 : 0);
      }
      const auto A = to_matrix<Scalar, Space>(model);
      int unpreconditioned = 0;
      for (const std::string& name : preconditioners()) {
        SCOPED_TRACE(nonzero::detail::join(method, ", ", name));
        const auto M =
            name == "amg"
                ? nonzero::Preconditioner<Scalar, Space>(nonzero::Amg(A, {.block_size = 2, .coarse_rows = 10}))
                : nonzero::make_preconditioner(name, A);
        const auto [result, x] = solve(nonzero::make_solver(method, A, M, {.rtol = rtol}), b);
        EXPECT_TRUE(result.converged()) << to_string(result.status);
        EXPECT_LT(relative_residual(to_model(A), b, x), 1.5 * rtol);
        if (name == "none") unpreconditioned = result.iterations;
        EXPECT_LE(result.iterations,
                  name.ends_with("jacobi") || name == "none" ? 1.2 * unpreconditioned : 0.7 * unpreconditioned);
      }
    }
  }
}

TEST(EveryMethodAndPreconditioner, SolvesInDouble) { solve_with_everything<double>(); }
TEST(EveryMethodAndPreconditioner, SolvesInFloat) { solve_with_everything<float>(); }
TEST(EveryMethodAndPreconditioner, SolvesInComplexDouble) { solve_with_everything<Kokkos::complex<double>>(); }
TEST(EveryMethodAndPreconditioner, SolvesInComplexFloat) { solve_with_everything<Kokkos::complex<float>>(); }
TEST(EveryMethodAndPreconditioner, SolvesOnTheHost) { solve_with_everything<double, Host>(); }

TEST(Solver, TakesTheSameStepsOnEveryLayoutAndPermutesNoProduct) {
  const Model model = definite_model({70});
  const auto A = to_matrix(model);
  const Numbers b = random_numbers(model.rows, 3, false);
  for (const std::string& method : methods()) {
    for (const char* name : {"none", "jacobi", "block-jacobi"}) {
      const auto M = nonzero::make_preconditioner(name, A);
      const Solution plain = solve(nonzero::make_solver(method, A, M), b);
      for (const char* choice : {"v1:diagonals", "v1:half-diagonals", "v1:slices", "v1:slices,reordered"}) {
        SCOPED_TRACE(nonzero::detail::join(method, ", ", name, ", ", choice));
        const auto solver = nonzero::make_solver(method, nonzero::tune(A, {.choice = choice}), M);
        const Events events;
        const auto [result, x] = solve(solver, b);
        EXPECT_NEAR(result.iterations, plain.result.iterations, method == "bicgstab" ? 0.2 * result.iterations : 1);
        EXPECT_LT(relative_residual(model, b, x), 1.001e-8);
        const bool reordered = contains(choice, {"reordered"}), diagonals = contains(choice, {"diagonals"});
        EXPECT_EQ(events.count("Nonzero::tuned::permute") > 0, reordered && contains(name, {"block"}));
        EXPECT_EQ(events.count("Nonzero::tuned::diagonals_and_dot") > 0, diagonals && method == "cg");
      }
    }
  }
}

TEST(Solver, SolvesInDoubleOverFloats) {
  if constexpr (nonzero::detail::is_compiled<float>) {
    using Float = std::conditional_t<nonzero::detail::is_compiled<float>, float, double>;
    const auto floats = to_matrix<Float>(definite_model({10}));
    const Numbers b = random_numbers(100, 1, false);
    for (const auto& cg : {nonzero::Cg<double>(floats, {.rtol = 1e-12}),
                           nonzero::Cg<double>(nonzero::tune(floats), nonzero::Jacobi(floats), {.rtol = 1e-12})})
      EXPECT_LT(relative_residual(to_model(floats), b, solve(cg, b).x), 1.1e-12);
  } else {
    GTEST_SKIP() << "float is not compiled";
  }
}

TEST(Solver, TakesStridedVectorsOnAnotherInstance) {
  const auto A = to_matrix(tridiagonal());
  const OtherInstance<Device> other;
  for (const std::string& name : preconditioners()) {
    const Vector both = to_scalars<double>({0, 0, 0, 0, 4, 0});
    const Kokkos::LayoutStride every_other(3, 2);
    const nonzero::Solver<double, Device::device_type> solver =
        nonzero::Cg(A, nonzero::make_preconditioner(other.exec, name, A));
    EXPECT_TRUE(solver
                    .solve(other.exec, Kokkos::View<const double*, Kokkos::LayoutStride>(both.data(), every_other),
                           Kokkos::View<double*, Kokkos::LayoutStride>(both.data() + 1, every_other))
                    .converged());
    EXPECT_TRUE(near(to_numbers(both), {0, 1, 0, 2, 4, 3}, 1e-7)) << name;
  }
}

TEST(Solver, SeesTheNewValuesOfItsOperatorAndPreconditioner) {
  const auto A = to_matrix(dense({{1, 0}, {0, 2}})), B = to_matrix(dense({{4, 0}, {0, 1}}));
  const auto T = nonzero::tune(A);
  const nonzero::Preconditioner<double> M = nonzero::Jacobi(A);
  const nonzero::Solver<double> solver = nonzero::Gmres(T, M);
  T.update_values(B);
  EXPECT_EQ(solve(solver, {4, 4}).result.iterations, 2);
  M.update_values(T);
  const auto [result, x] = solve(solver, {4, 4});
  EXPECT_EQ(result.iterations, 1);
  EXPECT_TRUE(near(x, {1, 4}));
}

TEST(Gmres, TakesAPreconditionerThatChanges) {
  const Model model = definite_model({15}, false, 0.5);
  const auto A = to_matrix(model);
  const nonzero::BiCgStab inner(A, {.max_iterations = 3});
  const auto M = nonzero::make_operator<double>(A.rows(), [&](const auto& exec, auto r, auto z) {
    Kokkos::deep_copy(exec, z, 0.0);
    EXPECT_LE(inner.solve(exec, r, z).iterations, 3);
  });
  const Numbers b = random_numbers(A.rows(), 1, false);
  const auto [result, x] = solve(nonzero::Gmres(A, M), b);
  EXPECT_LT(result.iterations, 30);
  EXPECT_LT(relative_residual(model, b, x), 1.001e-8);
}

TEST(Solver, AllocatesOnceAndSeldomWaitsForADevice) {
  const auto A = nonzero::gallery::laplace2d<double>(100);
  const Vector b = to_scalars<double>(random_numbers(A.rows(), 1, false)), x("x", A.rows());
  for (const std::string& method : methods()) {
    const auto solver =
        nonzero::make_solver(method, A, nonzero::Jacobi(A), {.rtol = 1e-14, .max_iterations = 150, .restart = 50});
    EXPECT_EQ(solver.solve(b, x).iterations, 150);
    Kokkos::deep_copy(x, 0.0);
    {
      const Events events;
      EXPECT_EQ(solver.solve(b, x).iterations, 150);
      EXPECT_EQ(events.allocations, 0) << method;
      EXPECT_TRUE(nonzero::detail::on_host<Device> || events.fences < 75) << method << ": " << events.fences;
    }
    Kokkos::deep_copy(x, 0.0);
  }
}

TEST(Monitor, SeesEachIterationAndChangesNothing) {
  const auto A = nonzero::tune(nonzero::gallery::laplace2d<double>(30), {.reproducible = true});
  const Numbers b = random_numbers(900, 1, false);
  for (const std::string& method : methods()) {
    std::vector<nonzero::Iteration> seen;
    const auto record = [&](const nonzero::Iteration& iteration) { return seen.push_back(iteration), true; };
    const Solution unwatched = solve(nonzero::make_solver(method, A), b);
    const auto [result, x] = solve(nonzero::make_solver(method, A, {.monitor = record}), b);
    EXPECT_EQ(result.iterations, unwatched.result.iterations);
    EXPECT_TRUE(near(x, unwatched.x));
    ASSERT_EQ(seen.size(), result.iterations + 1U);
    for (int k = 0; k <= result.iterations; ++k) {
      EXPECT_EQ(seen[k].number, k);
      EXPECT_EQ(seen[k].relative_residual <= 1e-8, k == result.iterations);
    }
    EXPECT_NEAR(seen.back().relative_residual, result.relative_residual, 1e-12);
  }
}

TEST(Monitor, CanStopOneCall) {
  const nonzero::Cg cg(nonzero::gallery::laplace2d<double>(10));
  const Vector b = to_scalars<double>(Numbers(100, 1)), x("x", 100);
  const auto result = cg.solve(b, x, {.monitor = [](const nonzero::Iteration& i) { return i.number < 2; }});
  EXPECT_EQ(result.status, SolveStatus::stopped);
  EXPECT_EQ(result.iterations, 2);
  EXPECT_TRUE(cg.solve(b, x).converged());
}

TEST(Monitor, PrintsATable) {
  std::ostringstream table;
  solve(nonzero::Cg(to_matrix(dense({{2}})), {.monitor = nonzero::print_residuals(table)}), {4});
  EXPECT_EQ(table.str(),
            "iteration      residual      relative\n"
            "        0  4.000000e+00  1.000000e+00\n"
            "        1  0.000000e+00  0.000000e+00\n");
}

TEST(Solver, RefusesBadArgumentsAndLeavesX) {
  const auto A = to_matrix(tridiagonal());
  const nonzero::Cg cg(A);
  const Vector b("b", 3), x = to_scalars<double>({7, 7, 7});
  EXPECT_TRUE(refuses([&] { (void)cg.solve(Vector("b", 2), x); }, {"solve", "b has length 2", "3 rows"}));
  EXPECT_TRUE(refuses([&] { (void)cg.solve(b, Vector("x", 4)); }, {"x has length 4"}));
  EXPECT_TRUE(refuses([&] { (void)cg.solve(x, x); }, {"overlap"}));
  EXPECT_TRUE(refuses([&] { (void)cg.solve(b, x, {.rtol = not_a_number}); }, {"rtol"}));
  EXPECT_TRUE(refuses([&] { (void)nonzero::Cg<double>().solve(b, x); }, {"default-constructed"}));
  EXPECT_EQ(to_numbers(x), Numbers(3, 7));
  EXPECT_TRUE(refuses([&] { nonzero::Gmres(A, {.restart = 0}).options(); }, {"restart is 0"}));
  EXPECT_TRUE(refuses([&] { nonzero::make_solver("sor", A); }, {"'sor'", "bicgstab"}));
  EXPECT_TRUE(refuses([&] { nonzero::make_solver("cg", to_matrix(dense({{1, 2}}))); }, {"1 x 2", "square"}));
  EXPECT_TRUE(refuses([&] { nonzero::make_solver("cg", A, to_matrix(dense({{1}}))); }, {"preconditioner is 1 x 1"}));
  EXPECT_TRUE(refuses([&] { nonzero::make_solver("cg", A, nonzero::Jacobi<double>()); }, {"default-constructed"}));
}

}  // namespace
}  // namespace test
