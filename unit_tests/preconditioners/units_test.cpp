// Each preconditioner with penalties, and with rows and unknowns in other units.
#include <random>

#include "preconditioners/multigrid.hpp"
#include "support/drawn_systems.hpp"

namespace test {
namespace {

using Factors = std::vector<double>;

nonzero::CrsMatrix<double> diagonal_matrix(const Factors& factors, int rows) {
  return to_matrix(in_units(band(rows, 1, 0), factors, {}));
}

/// Builds it for diag(left) A diag(right), and solves in A's own units, so that only the preconditioner has changed.
int iterations_in_units(const Model& A, const Factors& left, const Factors& right,
                        const nonzero::detail::PreconditionerChoice& kind) {
  const nonzero::Preconditioner<double> M(Device(), to_matrix(in_units(A, left, right)), kind);
  const auto L = diagonal_matrix(left, A.rows), R = diagonal_matrix(right, A.rows);
  const Vector in("in", A.rows), out("out", A.rows);
  const auto in_own_units = nonzero::make_operator<double>(A.rows, [&](const auto& exec, auto x, auto y) {
    nonzero::multiply(exec, L, x, in);
    nonzero::multiply(exec, M, in, out);
    nonzero::multiply(exec, R, out, y);
  });
  return iterations_of("gmres", A, in_own_units);
}

std::vector<std::pair<const char*, Factors>> other_units(int rows) {
  std::mt19937 random(1);
  const auto each = [&](const std::function<double(int)>& factor) {
    Factors factors(rows);
    for (int i = 0; i < rows; ++i) factors[i] = factor(i);
    return factors;
  };
  const int one = rows / 2 + 7;
  return {{"one is huge", each([&](int i) { return i == one ? 1e12 : 1; })},
          {"one is tiny", each([&](int i) { return i == one ? 1e-12 : 1; })},
          {"two halves", each([&](int i) { return i < rows / 2 ? 1e-12 : 1e12; })},
          {"each dof", each([](int i) { return std::pow(1e12, i % 3 - 1); })},
          {"at random", each([&](int) { return std::pow(10.0, static_cast<double>(random() % 25) - 12); })}};
}

void expect_iterations_in_any_units(const Model& A, const nonzero::detail::PreconditionerChoice& kind, double growth) {
  const int plain = iterations_in_units(A, {}, {}, kind);
  ASSERT_LT(plain, 200);
  for (const auto& [name, factors] : other_units(A.rows)) {
    EXPECT_LE(iterations_in_units(A, factors, factors, kind), growth * plain + 1) << name;
    EXPECT_LE(iterations_in_units(A, factors, {}, kind), growth * plain + 1) << name << ", of the rows";
    EXPECT_LE(iterations_in_units(A, {}, factors, kind), growth * plain + 1) << name << ", of the columns";
  }
}

TEST(PreconditionersInAnyUnits, TakeTheSameIterations) {
  for (const std::string& name : preconditioners()) {
    SCOPED_TRACE(name);
    if (name != "none" && name != "chebyshev")
      expect_iterations_in_any_units(definite_model({6, 3}), nonzero::detail::PreconditionerChoice::named(name), 1.1);
  }
}

TEST(PreconditionersInAnyUnits, ChebyshevDoesTooOrFallsBackToJacobiIfTheSymmetryIsLost) {
  const Model A = definite_model({6, 3});
  const nonzero::ChebyshevOptions chebyshev;
  const int plain = iterations_in_units(A, {}, {}, chebyshev),
            jacobi = iterations_in_units(A, {}, {}, nonzero::JacobiOptions());
  for (const auto& [name, factors] : other_units(A.rows)) {
    EXPECT_LE(iterations_in_units(A, factors, factors, chebyshev), plain + 1) << name;
    EXPECT_LE(iterations_in_units(A, factors, {}, chebyshev), jacobi + 1) << name;
    EXPECT_LE(iterations_in_units(A, {}, factors, chebyshev), jacobi + 1) << name;
  }
}

TEST(PreconditionersInAnyUnits, AmgTakesFewMoreOnItsLevels) {
  expect_iterations_in_any_units(held_square(72), nonzero::AmgOptions(), 1.3);  // more rows than it samples
  expect_iterations_in_any_units(vortex(30, 2e-2), nonzero::AmgOptions(), 1.3);
  const Body body = brick(4, true);
  expect_iterations_in_any_units(body.stiffness, with_modes_of(body), 1.8);
}

TEST(PreconditionersInAnyUnits, BlockJacobiDoesNotPivotOnRoundingInALargeRow) {
  const Model block = dense({{2, 1, 1}, {1e-17, 1, 0.5}, {1, 0.3, 3}}),
              swapped = dense({{0, 1, 1}, {1e-17, 1, 0.5}, {1, 0.3, 3}});
  for (const Model& A : {block, swapped}) {
    const Model scaled_rows = in_units(A, {1e-12, 1e12, 1e-12}, {});
    const nonzero::BlockJacobi M(to_matrix(scaled_rows), {.block_size = 3});
    EXPECT_TRUE(near(applied(M, reference_product(scaled_rows, {1, 2, 3})), {1, 2, 3}));
  }
}

// The penalty holds one edge at 1 and the opposite one at 0, so the answer is linear.
TEST(PreconditionersWithPenalties, GiveTheAnswerOfTheEliminatedSystem) {
  constexpr int edge = 24;
  Numbers linear;
  for (int row = 0; row < edge; ++row) linear.insert(linear.end(), edge, 1 - row / (edge - 1.0));
  for (const double penalty : {1e10, 1e20, 1e36}) {
    Model model = neumann(edge);
    Numbers b(model.rows);
    for (int k = 0; k < edge; ++k) {
      hold_by_penalty(model, b, k, 1, penalty);
      hold_by_penalty(model, b, model.rows - 1 - k, 0, penalty);
    }
    const auto A = to_matrix(model);
    for (const std::string& name : preconditioners()) {
      if (name == "none") continue;
      const auto [result, x] = solve(nonzero::Cg(A, nonzero::make_preconditioner(name, A)), b);
      EXPECT_TRUE(result.converged() && near(x, linear, 1e-6)) << name << " with " << penalty;
      EXPECT_LE(result.iterations, name == "amg" ? 15 : 100) << name << " with " << penalty;
    }
  }
}

TEST(PreconditionersWithPenalties, AmgLetsANodeSlideAlongItsFreeDofs) {
  const Body body = brick(6, false);
  const auto iterations = [&](double penalty) {
    Model K = body.stiffness;
    Numbers b = random_numbers(K.rows, 1, false);
    for (int dof = 0; dof < K.rows; ++dof) {
      if (body.axes[dof % 3][dof / 3] != 0.0) continue;
      b[dof] = 0;
      hold_by_penalty(K, b, dof, 0, penalty);
    }
    const auto A = to_matrix(K);
    const auto result = solve(nonzero::Cg(A, nonzero::Amg(A, with_modes_of(body))), b).result;
    EXPECT_TRUE(result.converged()) << penalty;
    return result.iterations;
  };
  const int soft = iterations(0.1);
  for (const double penalty : {1e2, 1e10, 1e36}) EXPECT_LE(iterations(penalty), soft + 2) << penalty;
}

}  // namespace
}  // namespace test
