// SaddlePoint on the systems that engineers build, spread over the ranks by Partition.
#include "mpi/ranks.hpp"
#include "support/columns.hpp"
#include "support/saddle_systems.hpp"

namespace test {
namespace {

/// Rank 0 checks the answer.
template <class Matrix, class... Fixed>
int iterations_across_ranks(const char* method, const SaddleSystem& system, const nonzero::Partition& parts,
                            const Matrix& A, const nonzero::SaddlePoint<double>& P, const Fixed&... fixed) {
  const Vector x("x", parts.owned_count());
  const auto result =
      nonzero::make_solver(method, A, P).solve(parts.scatter(to_scalars<double>(system.b)), x, fixed...);
  EXPECT_TRUE(result.converged()) << method << ": " << result.cause;
  const Numbers whole = to_numbers(parts.gather(x));
  if (my_rank() == 0) {
    EXPECT_LT(system.error_of(whole, system.answer), 1e-5) << method;
  }
  return result.iterations;
}

class DistributedSaddleCases : public testing::TestWithParam<SaddleCase> {};

TEST_P(DistributedSaddleCases, AreSolvedInFewIterationsAfterAnUpdate) {
  SaddleSystem system = GetParam().make();
  if (my_rank() == 0) system.answer = system.expected();
  const auto A = to_matrix(system.A);
  const nonzero::Partition parts(MPI_COMM_WORLD, A);
  nonzero::SaddlePointOptions options;
  if (!system.axes.empty())
    options.amg.near_null_space = nonzero::rigid_body_modes(parts.scatter(to_columns(system.axes)));
  const nonzero::SaddlePoint P(parts.distribute(to_matrix(in_block_units(system, {1e-3, 1e9, 1e-3, 1e9}).A)), options);
  const auto D = parts.distribute(A);
  P.update_values(D);
  EXPECT_LE(iterations_across_ranks("gmres", system, parts, D, P), GetParam().gmres);
  EXPECT_LE(iterations_across_ranks("minres", system, parts, D, P), GetParam().minres);
}

INSTANTIATE_TEST_SUITE_P(DistributedSaddlePoint, DistributedSaddleCases, testing::ValuesIn(saddle_cases()),
                         testing::PrintToStringParamName());

TEST(DistributedSaddlePoint, TakesOneRanksIterationsOnTaylorHoodFlowThroughPartition) {
  const SaddleSystem flow = channel(12, 12);
  const auto A = to_matrix(flow.A);
  const int alone = solve(nonzero::Gmres(A, nonzero::SaddlePoint(A)), flow.b).result.iterations;
  for (const int block : {0, 2}) {
    const nonzero::Partition parts(MPI_COMM_WORLD, A, {.block_size = block});
    const auto D = parts.distribute(A);
    EXPECT_LE(iterations_across_ranks("gmres", flow, parts, D, nonzero::SaddlePoint(D)), 1.15 * alone) << block;
  }
}

TEST(DistributedSaddlePoint, SolvesNestedMultipliersThoughRanksHaveOneRowEach) {
  const auto D = distributed(dense({{1, 1, -1, 0}, {1, 0, 0, 1}, {-1, 0, 0, 2}, {0, 1, 2, 0}}));
  for (const char* method : {"gmres", "minres"}) {
    const auto [result, x] = solve(nonzero::make_solver(method, D, nonzero::SaddlePoint(D)), mine({1, 0, 0, 0}));
    EXPECT_TRUE(result.converged() && result.iterations <= 4) << method;
    EXPECT_TRUE(near(x, mine({0, 2.0 / 3, -1.0 / 3, 0}), 1e-7)) << method;
  }
}

TEST(DistributedSaddlePoint, TakesAConstrainedThatFixesAPressure) {
  const ConstrainedSystem closed = cavity(6);
  SaddleSystem flow{closed.A, closed.b, closed.constraints}, pinned = flow;
  pinned.constrain({{flow.free(), 1}});
  flow.answer = pinned.expected();
  flow.answer.pop_back();
  const auto K = to_matrix(flow.A);
  const nonzero::Partition parts(MPI_COMM_WORLD, K);
  Numbers marks(flow.A.rows);
  marks[flow.free()] = 1;
  const Numbers own = to_numbers(parts.scatter(to_scalars<double>(marks)));
  std::vector<int> dofs;
  for (int i = 0; i < std::ssize(own); ++i) dofs.insert(dofs.end(), own[i] == 1.0 ? 1 : 0, i);
  const nonzero::Constrained A(parts.distribute(K), dofs);
  const nonzero::SaddlePoint P(A);
  EXPECT_TRUE(contains(P.report(), {"with 49 constraints"}));
  EXPECT_LE(iterations_across_ranks("gmres", flow, parts, A, P, nonzero::fixed_at(0.0)), 50);
}

}  // namespace
}  // namespace test
