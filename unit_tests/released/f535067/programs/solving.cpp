// Tuning and its stored choices, the solvers and their preconditioners.
#include <fstream>
#include <nonzero/core/operator.hpp>
#include <nonzero/nonzero.hpp>
#include <nonzero/preconditioners/kinds.hpp>
#include <nonzero/preconditioners/near_null_space.hpp>
#include <nonzero/preconditioners/options.hpp>
#include <nonzero/preconditioners/preconditioner.hpp>
#include <nonzero/solvers/control.hpp>
#include <nonzero/solvers/kinds.hpp>
#include <nonzero/solvers/solver.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>
#include <nonzero/tuning/tuned_state.hpp>
#include <sstream>

#include "support.hpp"

namespace released {
namespace {

using namespace nonzero;

/// A grid of 9 x 8 nodes with full blocks between neighbours, and its product with x. All sums are exact.
struct Grid {
  Grid(int block, bool symmetric) : n(72 * block), dense(n * n), x(n), b(n) {
    for (int j = 0; j < n; ++j) x[j] = 1 + j % 7 / 8.0;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        const int p = i / block, q = j / block;
        if (std::abs(p % 9 - q % 9) + std::abs(p / 9 - q / 9) > 1) continue;
        dense[i * n + j] = i == j ? 40 * block : -1 - (i + j) % 5 - (symmetric || i < j ? 0 : 0.5);
        b[i] += dense[i * n + j] * x[j];
      }
    }
  }

  template <class Space = Device>
  CrsMatrix<double, Space> matrix() const {
    return matrix_of<Space>(n, n, dense);
  }

  int n;
  List dense, x, b;
};

template <class Space>
void expect_right_product(const std::string& choice) {
  const std::size_t at = choice.find("block=");
  const Grid grid(at == std::string::npos ? 1 : choice[at + 6] - '0', choice.starts_with("v1:half"));
  const auto T = tune(grid.matrix<Space>(), {.choice = choice});
  EXPECT_EQ(product(T, grid.x), grid.b) << choice << " on " << Space::name();
}

TEST(StoredChoices, GiveTheRightProduct) {
  std::ifstream choices(RELEASED_FOLDER "/choices.txt");
  int count = 0;
  for (std::string choice; std::getline(choices, choice); ++count) {
    expect_right_product<Host>(choice);
    const bool for_cpus = choice.find("rows") != std::string::npos;
    if (!for_cpus && !std::is_same_v<Device, Host>) expect_right_product<Device>(choice);
  }
  EXPECT_EQ(count, 76);
}

TEST(Tune, ReplaysItsChoiceAndTakesNewValues) {
  const Grid grid(2, true), other(2, false);
  const Crs A = grid.matrix();
  const TunedMatrix<double> T = tune(A);
  EXPECT_TRUE(T.rows() == 144 && T.cols() == 144 && T.nnz() == A.nnz() && !T.report().empty());
  EXPECT_EQ(product(T, grid.x), grid.b);
  EXPECT_EQ(product(tune(Device(), A, {.choice = T.choice()}), grid.x), grid.b);
  EXPECT_EQ(product(tune(A, {.expected_products = 1000, .max_bytes = 1 << 30, .reproducible = true}), grid.x), grid.b);
  T.update_values(other.matrix());
  EXPECT_EQ(product(T, other.x), other.b);
  T.update_values(Device(), A);
  EXPECT_EQ(product(T, grid.x), grid.b);
  EXPECT_THROW(tune(A, {.max_bytes = 1}), Error);
  EXPECT_THROW(tune(A, {.choice = "v1:no-such-layout"}), Error);
}

TEST(Options, KeepTheirOrder) {
  const TuneOptions tuning{"v1:crs", 2, 3, true};
  EXPECT_TRUE(tuning.choice == "v1:crs" && tuning.expected_products == 2 && tuning.max_bytes == 3 &&
              tuning.reproducible);
  const SolveOptions solve{0.5, 0.25, 3, 4, true, [](const Iteration& at) { return at.number == 1; }};
  EXPECT_TRUE(solve.rtol == 0.5 && solve.atol == 0.25 && solve.max_iterations == 3 && solve.restart == 4);
  const Iteration iteration{1, 2.0, 3.0};
  EXPECT_TRUE(solve.preconditioned_residual && solve.monitor(iteration));
  EXPECT_TRUE(iteration.residual == 2 && iteration.relative_residual == 3);
  const SolveResult result{SolveStatus::converged, 2, 0.5};
  EXPECT_TRUE(result.converged() && result.iterations == 2 && result.relative_residual == 0.5);
  EXPECT_EQ(BlockJacobiOptions{3}.block_size, 3);
  const ChebyshevOptions chebyshev{3, 4.5, 5.5};
  EXPECT_TRUE(chebyshev.degree == 3 && chebyshev.eigenvalue_ratio == 4.5 && chebyshev.largest_eigenvalue == 5.5);
  const GaussSeidelOptions sweeps{3, 1.5};
  EXPECT_TRUE(sweeps.sweeps == 3 && sweeps.relaxation == 1.5);
  const AmgOptions amg{NearNullSpace(), 3, 0.5, AmgSmoother::l1_jacobi, 4, 5, true, 6};
  EXPECT_TRUE(amg.block_size == 3 && amg.strength_threshold == 0.5 && amg.smoother == AmgSmoother::l1_jacobi);
  EXPECT_TRUE(amg.degree == 4 && amg.coarse_rows == 5 && amg.single_precision && amg.expected_cycles == 6);
}

testing::AssertionResult solves(const Solver<double>& solver, const Grid& grid) {
  const Vector x("x", grid.n);
  const SolveResult result = solver.solve(view_of(grid.b), x);
  if (!result.converged()) return testing::AssertionFailure() << to_string(result.status);
  return near(list_of(x), grid.x, 1e-5);
}

TEST(Solvers, TakeEveryKindOfOperator) {
  const Grid grid(2, true), unsymmetric(2, false);
  const Crs A = grid.matrix(), N = unsymmetric.matrix();
  const Operator<double> op = tune(A);
  EXPECT_TRUE(op.rows() == 144 && op.cols() == 144);
  EXPECT_EQ(product(op, grid.x), grid.b);
  EXPECT_TRUE(solves(Cg(A), grid));
  EXPECT_TRUE(solves(Cg(op, {.rtol = 1e-10}), grid));
  EXPECT_TRUE(solves(Cg(tune(A), Jacobi(A), {.rtol = 0, .atol = 1e-7, .max_iterations = 500}), grid));
  EXPECT_TRUE(solves(BiCgStab(N), unsymmetric));
  EXPECT_TRUE(solves(BiCgStab<double>(N, Jacobi(N), {.preconditioned_residual = true}), unsymmetric));
  EXPECT_TRUE(solves(Gmres(N, {.restart = 5}), unsymmetric));
  EXPECT_TRUE(solves(Gmres<double, Device>(N, Jacobi(N)), unsymmetric));
  for (const char* method : {"cg", "bicgstab", "gmres"}) {
    EXPECT_TRUE(solves(make_solver(method, A), grid)) << method;
    EXPECT_TRUE(solves(make_solver(method, A, Jacobi(A), {.restart = 50}), grid)) << method;
    EXPECT_TRUE(solves(Solver<double>(method, A), grid)) << method;
  }
}

TEST(Solvers, TakeTheApplicationsOwnOperators) {
  const Grid grid(1, true);
  const Crs A = grid.matrix();
  const auto K = make_operator<double>(grid.n, [A](const auto& exec, auto x, auto y) { multiply(exec, A, x, y); });
  const auto scaling =
      make_operator<double, Device>(grid.n, [](const auto& exec, auto x, auto y) { axpby(exec, 0.025, x, 0.0, y); });
  EXPECT_TRUE(solves(Cg(K, scaling), grid));
  int refreshed = 0;
  const Preconditioner<double> P(scaling, [&] { ++refreshed; });
  P.update_values(A);
  EXPECT_EQ(refreshed, 1);
  EXPECT_TRUE(solves(Cg(K, P), grid));
}

TEST(Solvers, SolveInDoubleOverAFloatMatrix) {
#if NONZERO_HAS_FLOAT
  const Grid grid(1, true);
  const Crs A = grid.matrix();
  const List values = list_of(A.values());
  const CrsMatrix<float> F(grid.n, grid.n, A.row_offsets(), A.columns(),
                           view_of<float>({values.begin(), values.end()}));
  EXPECT_TRUE(solves(Cg<double>(F, Jacobi(F)), grid));
#else
  GTEST_SKIP() << "NONZERO_SCALARS leaves out float";
#endif
}

TEST(Solvers, SayWhyTheyStopped) {
  const Grid grid(1, true);
  const Cg cg(grid.matrix(), {.rtol = 1e-9});
  EXPECT_EQ(cg.options().rtol, 1e-9);
  const auto status = [&](const List& b, const SolveOptions& options) {
    return cg.solve(view_of(b), Vector("x", grid.n), options).status;
  };
  EXPECT_EQ(status(grid.b, {.max_iterations = 1}), SolveStatus::iteration_limit);
  EXPECT_EQ(status(grid.b, {.monitor = [](const Iteration&) { return false; }}), SolveStatus::stopped);
  EXPECT_EQ(status(List(grid.n, std::nan("")), {}), SolveStatus::not_finite);
  EXPECT_EQ(Cg(matrix_of(2, 2, {1, 0, 0, -2})).solve(Device(), view_of({1, 1}), Vector("x", 2)).status,
            SolveStatus::not_positive_definite);
  EXPECT_STREQ(to_string(SolveStatus::converged), "converged");
  EXPECT_STREQ(to_string(SolveStatus::stagnation), "stagnation");
  EXPECT_STREQ(to_string(SolveStatus::breakdown), "breakdown");

  std::ostringstream table;
  const Monitor monitor = print_residuals(table);
  EXPECT_LE(cg.solve(Device(), view_of(grid.b), Vector("x", grid.n), {.monitor = monitor}).relative_residual, 1e-8);
  EXPECT_FALSE(table.str().empty());
}

/// Before and after an update.
void expect_to_precondition(const Preconditioner<double>& M, const Grid& grid) {
  const Crs A = grid.matrix();
  EXPECT_TRUE(solves(Cg(A, M), grid)) << M.report();
  M.update_values(A);
  M.update_values(Device(), A);
  EXPECT_TRUE(solves(Cg(A, M), grid)) << M.report();
}

TEST(Preconditioners, InvertTheDiagonalOrItsBlocks) {
  const Crs A = matrix_of(2, 2, {2, 1, 1, 4});
  EXPECT_TRUE(near(product(Jacobi(Device(), A, JacobiOptions{}), {2, 2}), {1, 0.5}));
  EXPECT_TRUE(near(product(BlockJacobi(A, {.block_size = 2}), {4, 9}), {1, 2}));
}

TEST(Preconditioners, AreBuiltByClassAndByName) {
  const Grid grid(2, true);
  const Crs A = grid.matrix();
  expect_to_precondition(Jacobi<double>(tune(A)), grid);
  expect_to_precondition(BlockJacobi(A), grid);
  expect_to_precondition(Chebyshev(A, {.degree = 3, .eigenvalue_ratio = 10, .largest_eigenvalue = 2}), grid);
  for (const char* name : {"none", "jacobi", "block-jacobi", "chebyshev"})
    expect_to_precondition(make_preconditioner(name, A), grid);
}

TEST(Preconditioners, OnKokkosKernelsAreBuiltByClassAndByName) {
  if (RELEASED_HAS_KOKKOS_KERNELS == 0) GTEST_SKIP() << "Kokkos Kernels is absent";
  const Grid grid(2, true);
  const Crs A = grid.matrix();
  expect_to_precondition(Ilu(A, IluOptions{}), grid);
  expect_to_precondition(GaussSeidel(A, {.sweeps = 2, .relaxation = 1.25}), grid);
  for (const char* name : {"ilu", "gauss-seidel", "amg"})
    expect_to_precondition(make_preconditioner(Device(), name, A), grid);

  List places;
  for (int node = 0; node < 72; ++node) places.insert(places.end(), {node % 9 * 1.0, std::floor(node / 9.0)});
  expect_to_precondition(Amg(A, {.near_null_space = rigid_body_modes(table_of(72, 2, places)),
                                 .block_size = 2,
                                 .strength_threshold = 0.01,
                                 .smoother = AmgSmoother::chebyshev,
                                 .degree = 3,
                                 .coarse_rows = 60,
                                 .single_precision = NONZERO_HAS_FLOAT == 1,
                                 .expected_cycles = 20}),
                         grid);
}

TEST(RigidBodyModes, AreTheTranslationsAndTheRotation) {
  EXPECT_EQ(rows_of(rigid_body_modes(Device(), table_of(2, 2, {0, 0, 2, 3}))),
            List({1, 0, 0, 0, 1, 0, 1, 0, -3, 0, 1, 2}));
}

}  // namespace
}  // namespace released
