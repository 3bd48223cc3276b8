// Solvers, preconditioners and the C interface across ranks.
#include <nonzero/nonzero_mpi.h>

#include "mpi/calls.hpp"
#include "mpi/ranks.hpp"
#include "support/files.hpp"

namespace test {
namespace {

TEST(Distributed, SumsDotAndNorm) {
  const Vector x = to_scalars<double>(mine({1, 2, 2}));
  EXPECT_EQ(nonzero::dot(MPI_COMM_WORLD, x, to_scalars<double>(mine({3, 0, 1}))), 5);
  EXPECT_EQ(nonzero::norm2(MPI_COMM_WORLD, x), 3);
  EXPECT_EQ(calls_of([&] { EXPECT_EQ(nonzero::dot(MPI_COMM_WORLD, x, x), 9); }).reductions, 1);
  const Vector longer("y", x.size() + (is_last_rank() ? 1 : 0));
  EXPECT_TRUE(refuses([&] { nonzero::dot(MPI_COMM_WORLD, x, longer); }, {"y has length"}));
}

TEST(Distributed, SolvesWithEveryMethodAndPreconditioner) {
  for (const Model& model : {tridiagonal(), definite_model({45})}) {
    const Numbers expected = random_numbers(model.rows, 1, false), b = reference_product(model, expected);
    const auto D = distributed(model), T = nonzero::tune(D);
    for (const std::string& name : preconditioners()) {
      const auto M = nonzero::make_preconditioner(name, D);
      M.update_values(T);
      for (const std::string& method : methods()) {
        SCOPED_TRACE(nonzero::detail::join(method, ", ", name));
        const auto [result, x] = solve(nonzero::make_solver(method, T, M, {.rtol = 1e-10}), mine(b));
        EXPECT_TRUE(result.converged());
        EXPECT_TRUE(near(x, mine(expected), 1e-6));
        if (method != "cg" || (name != "none" && name != "jacobi" && name != "chebyshev")) continue;
        const auto A = to_matrix(model);
        const auto serial = solve(nonzero::Cg(A, nonzero::make_preconditioner(name, A), {.rtol = 1e-10}), b).result;
        EXPECT_NEAR(result.iterations, serial.iterations, 1);
      }
    }
  }
}

template <class Scalar>
void expect_two_reductions_an_iteration() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    if (rank_count() == 1) GTEST_SKIP() << "one rank waits for no other";
    const auto D = distributed<Scalar>(to_model(nonzero::gallery::laplace2d<double>(30)));
    const Numbers b = mine(random_numbers(900, 1, false));
    for (const char* name : {"none", "jacobi", "chebyshev", "amg"}) {
      const auto count = [&](int iterations) {
        const nonzero::Cg cg(D, nonzero::make_preconditioner(name, D), {.rtol = 1e-14, .max_iterations = iterations});
        return calls_of([&] { EXPECT_EQ(solve(cg, b).result.iterations, iterations); }).reductions;
      };
      const int of_one = count(1);
      EXPECT_EQ(count(4) - of_one, 3 * 2) << name;
    }
  } else {
    GTEST_SKIP() << "this scalar is not compiled";
  }
}
TEST(Distributed, CgSumsTwiceAnIterationInDouble) { expect_two_reductions_an_iteration<double>(); }
TEST(Distributed, CgSumsTwiceAnIterationInFloat) { expect_two_reductions_an_iteration<float>(); }

TEST(Distributed, CgIsAsAccurateAsInOneProcess) {
  Model model = to_model(nonzero::gallery::laplace2d<double>(20));
  const auto unit = [](int i) { return std::pow(10.0, i % 7 / 6.0); };
  for (Entry& e : model.entries) e.value *= unit(e.row) * unit(e.column);
  const Numbers b = random_numbers(model.rows, 1, false);
  const nonzero::SolveOptions options{.rtol = 1e-12, .max_iterations = 2000};
  const auto alone = solve(nonzero::Cg(to_matrix(model), options), b).result;
  const auto [result, x] = solve(nonzero::Cg(distributed(model), options), mine(b));
  EXPECT_TRUE(alone.converged() && result.converged());
  EXPECT_LE(result.iterations, 1.1 * alone.iterations);
  EXPECT_TRUE(near(applied(distributed(model), x), mine(b), 1e-10));
}

TEST(Distributed, StopsWhenOneRanksMonitorSaysSo) {
  const nonzero::Monitor stop = [](const nonzero::Iteration& iteration) { return iteration.number < 2; };
  const auto result =
      solve(nonzero::Cg(distributed(tridiagonal()), {.monitor = is_last_rank() ? stop : nullptr}), mine({0, 0, 4}))
          .result;
  EXPECT_EQ(result.status, SolveStatus::stopped);
  EXPECT_EQ(result.iterations, 2);
}

TEST(Distributed, TakesTheStrictestToleranceAndTheWidestLimitOfAnyRank) {
  const nonzero::SolveOptions own{.rtol = is_last_rank() ? 1e-10 : 0.9, .max_iterations = my_rank() == 0 ? 3 : 0};
  const auto [result, x] = solve(nonzero::Cg(distributed(tridiagonal()), own), mine({0, 0, 4}));
  EXPECT_EQ(result.iterations, 3);
  EXPECT_TRUE(near(x, mine({1, 2, 3})));
}

TEST(Distributed, KeepsAPreconditionersOldValuesOnAllRanksIfOneRefuses) {
  const Model good = dense({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}), bad = {3, 3, {{0, 0, 5}, {1, 1, 5}, {2, 2, 0}}};
  for (const std::string& name : preconditioners()) {
    const auto M = nonzero::make_preconditioner(name, distributed(good));
    const Numbers before = applied(M, mine({1, 2, 3}));
    EXPECT_TRUE(name == "none" || refuses([&] { M.update_values(distributed(bad)); }, {"row 2"})) << name;
    EXPECT_EQ(applied(M, mine({1, 2, 3})), before) << name;
  }
}

TEST(Distributed, SolvesWithTheApplicationsOperator) {
  const auto D = distributed(tridiagonal());
  const auto own = nonzero::make_operator<double>(
      MPI_COMM_WORLD, D.rows(), [&](const auto& exec, auto x, auto y) { nonzero::multiply(exec, D, x, y); });
  EXPECT_TRUE(near(solve(nonzero::Cg(own), mine({0, 0, 4})).x, mine({1, 2, 3})));
}

TEST(Distributed, FindsTheRanksOfAnOperatorThatNamesNone) {
  for (const Model& model : {tridiagonal(), definite_model({12})}) {
    const auto D = distributed(model);
    const auto own = nonzero::make_operator<double>(
        D.rows(), [&](const auto& exec, auto x, auto y) { nonzero::multiply(exec, D, x, y); });
    Numbers b(model.rows);  // zero on all ranks but the last
    b.back() = 4;
    for (const std::string& method : methods()) {
      const nonzero::SolveOptions options{.rtol = is_last_rank() ? 1e-12 : 1e-3};
      EXPECT_TRUE(near(solve(nonzero::make_solver(method, own, options), mine(b)).x,
                       mine(solve(nonzero::Cg(to_matrix(model), {.rtol = 1e-12}), b).x), 1e-9));
    }
  }
}

TEST(Distributed, GivesEveryRankTheSameFailure) {
  const auto singular = distributed(dense({{1, 0, 0}, {0, 1, 0}, {0, 1, 0}})), D = distributed(tridiagonal());
  for (const std::string& name : preconditioners())
    EXPECT_TRUE(name == "none" || refuses([&] { nonzero::make_preconditioner(name, singular); }, {"row 2"})) << name;
  EXPECT_EQ(solve(nonzero::Cg(D), mine({0, 0, not_a_number})).result.status, SolveStatus::not_finite);
  EXPECT_TRUE(refuses([&] { solve(nonzero::Cg(D), Numbers(D.rows() + (is_last_rank() ? 1 : 0))); }, {"b has length"}));
  Model own{D.rows() + (is_last_rank() ? 1 : 0), D.rows() + (is_last_rank() ? 1 : 0)};
  for (int i = 0; i < own.rows; ++i) own.entries.push_back({i, i, 1});
  EXPECT_TRUE(refuses([&] { nonzero::Jacobi(D).update_values(to_matrix(own)); }, {"but must be"}));
}

TEST(PublicData, RealMatricesGiveTheSerialProductAndIterations) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  for (const auto& row : reference_rows()) {
    if (!row.at("file").starts_with("matrices/") || row.at("field") == "complex") continue;
    SCOPED_TRACE(row.at("file"));
    const Model model = to_model(nonzero::read_matrix_market<double>(public_data() / row.at("file")));
    const auto D = distributed(model);
    const Numbers x = random_numbers(model.cols, 1, false);
    EXPECT_TRUE(near(applied(D, mine(x)), mine(reference_product(model, x)), 1e-15 * std::stod(row.at("sum_absA_x"))));
    if (row.at("cg_jacobi_iterations").empty()) continue;
    const double serial = std::stod(row.at("cg_jacobi_iterations"));
    const Numbers b = reference_product(model, Numbers(model.cols, 1));
    const double plain_test = 1e-8 * nonzero::norm2(to_scalars<double>(b));  // to which the reference counts
    const nonzero::Cg cg(D, nonzero::Jacobi(D), {.atol = plain_test, .max_iterations = 5000});
    EXPECT_NEAR(solve(cg, mine(b)).result.iterations, serial, 0.05 * serial);
  }
}

TEST(CInterface, TakesACommunicator) {
  const auto rows = my_rows(tridiagonal());
  const int n = share_of(3);
  const auto create = [&](nz_matrix** A, int base) {
    return nz_matrix_from_rows_d(A, MPI_COMM_WORLD, n, n, rows.row_offsets().data(), rows.columns().data(),
                                 rows.values().data(), base, NZ_DEVICE);
  };
  nz_matrix* A = nullptr;
  nz_solver* cg = nullptr;
  nz_result result{};
  EXPECT_EQ(nz_initialize(), NZ_SUCCESS);
  EXPECT_EQ(create(&A, is_last_rank() ? 1 : 0), NZ_INVALID_ARGUMENT);
  EXPECT_TRUE(contains(nz_last_error(), {"index base is 1"}));
  EXPECT_EQ(create(&A, 0), NZ_SUCCESS);
  EXPECT_EQ(nz_matrix_tune(A, nullptr), NZ_SUCCESS);
  const std::vector<double> b = to_list(to_scalars<double>(mine({0, 0, 8})));
  std::vector<double> x(n);
  EXPECT_EQ(nz_matrix_update_values_d(A, my_rows(scaled(tridiagonal(), 2)).values().data(), NZ_DEVICE), NZ_SUCCESS);
  EXPECT_EQ(nz_solver_create(&cg, A, "cg", "jacobi"), NZ_SUCCESS);
  EXPECT_EQ(nz_solve_d(cg, b.data(), x.data(), NZ_HOST, is_last_rank() ? nullptr : &result), NZ_INVALID_ARGUMENT);
  nz_vector* v = nullptr;
  EXPECT_EQ(nz_vector_create(&v, NZ_DOUBLE, n), NZ_SUCCESS);
  EXPECT_EQ(nz_solve(cg, nz_array_d(b.data(), n, NZ_HOST), nz_array_of(is_last_rank() ? nullptr : v), &result),
            NZ_INVALID_HANDLE);
  EXPECT_EQ(nz_solve_d(cg, b.data(), x.data(), NZ_HOST, &result), NZ_SUCCESS);
  EXPECT_TRUE(near(Numbers(x.begin(), x.end()), mine({1, 2, 3})));

  nz_solver* amg = nullptr;
  const nz_array z = nz_array_d(x.data(), n, NZ_HOST);
  EXPECT_EQ(nz_solver_create(&amg, A, "cg", "amg"), NZ_SUCCESS);
  EXPECT_EQ(nz_solver_precondition(amg, nz_array_d(b.data(), is_last_rank() ? n + 1 : n, NZ_HOST), z),
            NZ_INVALID_ARGUMENT);
  x = b;
  EXPECT_EQ(nz_solver_precondition_transposed(amg, z, z), NZ_SUCCESS);
  EXPECT_TRUE(near(Numbers(x.begin(), x.end()), mine({1, 2, 3})));
  EXPECT_EQ(nz_finalize(), NZ_SUCCESS);
}

}  // namespace
}  // namespace test
