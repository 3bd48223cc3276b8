// The program of docs/porting.md: it swaps Nonzero into application.hpp step by step. The application's own product
// checks the solution of each step.
#include <iostream>
#include <nonzero/nonzero.hpp>

#include "application.hpp"
#include "checks.hpp"

namespace {

using app::ConstVector, app::Exec, app::Vector;

struct HeatSolver {
  nonzero::TunedMatrix<double> T;
  nonzero::Jacobi<double> jacobi;
  nonzero::Cg<double> cg;
};

int port(const Exec& exec) {
  const app::Matrix m = app::make_matrix(100, 1.0);
  const Vector b("b", m.n), x("x", m.n);
  Kokkos::deep_copy(b, 1.0);

  Checks checks;
  // Clears x afterwards, so that no step can pass on the solution of the one before.
  const auto expect_solved = [&](const char* step, int iterations) {
    const double residual = app::relative_residual(m, b, x);
    std::cout << step << ": " << iterations << " iterations, residual " << residual << '\n';
    checks.expect(residual < 2e-10, "the step solves the application's system");
    Kokkos::deep_copy(x, 0.0);
  };

  int iterations = app::cg([&](ConstVector p, Vector q) { app::product(Exec(), m, p, q); }, b, x);
  expect_solved("before the port", iterations);

  const nonzero::CrsMatrix<double> A(m.n, m.n, m.offsets, m.columns, m.values);
  checks.expect(A.values().data() == m.values.data() && A.columns().data() == m.columns.data(), "nothing is copied");

  iterations = app::cg([&](ConstVector p, Vector q) { nonzero::multiply(A, p, q); }, b, x);
  expect_solved("Nonzero's product", iterations);

  const nonzero::TunedMatrix<double> T = nonzero::tune(A);
  iterations = app::cg([&](ConstVector p, Vector q) { nonzero::multiply(T, p, q); }, b, x);
  expect_solved("tuned", iterations);

  const std::string choice = T.choice();  // to store with the application's settings
  const nonzero::TunedMatrix<double> replayed = nonzero::tune(A, {.choice = choice});
  checks.expect(replayed.choice() == choice, "a stored choice gives the same layout");

  app::set_time_step(m, 10.0);  // writes m.values, and so A's
  T.update_values(A);
  iterations = app::cg([&](ConstVector p, Vector q) { nonzero::multiply(T, p, q); }, b, x);
  expect_solved("new values", iterations);

  const nonzero::Jacobi jacobi(A);
  const nonzero::Cg cg(T, jacobi, {.rtol = 1e-10, .max_iterations = 1000});
  const nonzero::SolveResult result = cg.solve(b, x);
  if (!result.converged()) std::cerr << to_string(result.status) << " at " << result.relative_residual << '\n';
  expect_solved("Nonzero's CG", result.iterations);
  checks.expect(result.iterations < iterations, "Jacobi saves iterations");

  const nonzero::Operator<double> own_preconditioner = nonzero::make_operator<double>(
      m.n, [m](const Exec& on, ConstVector r, Vector z) { app::precondition(on, m, r, z); });
  const nonzero::Cg mixed(T, own_preconditioner, {.rtol = 1e-10});
  const int mixed_iterations = mixed.solve(b, x).iterations;
  expect_solved("own preconditioner", mixed_iterations);
  checks.expect(mixed_iterations < iterations, "the application's preconditioner saves iterations");

  const nonzero::Operator<double> own_product =
      nonzero::make_operator<double>(m.n, [m](const Exec& on, ConstVector p, Vector q) { app::product(on, m, p, q); });
  const nonzero::Cg matrix_free(own_product, own_preconditioner, {.rtol = 1e-10});
  expect_solved("own operator", matrix_free.solve(b, x).iterations);

  app::set_time_step(m, 5.0);
  T.update_values(A);
  jacobi.update_values(A);
  const nonzero::SolveResult next = cg.solve(b, x);
  expect_solved("next time step", next.iterations);

  const Vector y("y", m.n);
  Kokkos::fence();  // b and y were written on the default instance
  const nonzero::SolveResult on_instance = cg.solve(exec, b, x);
  nonzero::multiply(exec, T, x, y);
  exec.fence();  // before the host or another instance reads y
  app::combine(1, b, -1, y);
  checks.expect(std::sqrt(app::dot(y, y) / app::dot(b, b)) < 2e-10, "the product on the instance gives b back");
  expect_solved("on an instance", on_instance.iterations);

  HeatSolver heat;  // empty
  heat.T = nonzero::tune(A);
  heat.jacobi = nonzero::Jacobi(A);
  heat.cg = nonzero::Cg(heat.T, heat.jacobi, {.rtol = 1e-10});
  expect_solved("from members", heat.cg.solve(b, x).iterations);
  heat = {};  // releases all three
  return checks.finish();
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::initialize(argc, argv);
  int status = 2;
  try {
    status = port(Exec());  // every View and handle ends with this call
  } catch (const nonzero::Error& error) {
    std::cerr << error.what() << '\n';
  }
  Kokkos::finalize();
  return status;
}
