// Narrow levels, and a second level of linear elements, across ranks.
#include "mpi/calls.hpp"
#include "mpi/ranks.hpp"
#include "preconditioners/multigrid.hpp"
#include "support/quadratic.hpp"

namespace test {
namespace {

/// Solves to the answer of a Load, in at most a quarter more iterations than one process takes.
void expect_answer_of_one_process(const Model& A, const nonzero::DistributedMatrix<double>& D,
                                  const nonzero::Amg<double>& amg, const nonzero::AmgOptions& alone = {}) {
  const Load load(A);
  const auto [result, x] = solve(nonzero::Cg(D, amg), mine(load.b));
  EXPECT_TRUE(result.converged());
  EXPECT_TRUE(near(x, mine(load.x), 1e-4));
  EXPECT_LE(result.iterations, amg_iterations(A, alone) * 5 / 4 + 1);
}

TEST(NarrowAmgAcrossRanks, IsSymmetricWhateverTheSizeOfEachRanksPart) {
  const Narrowing small_ones_too(50);
  const Model model = merged(with_hub(40, 1, true));
  const auto D = distributed(model);
  const nonzero::Amg amg(D, {.coarse_rows = 30});
  EXPECT_TRUE(contains(amg.report(), {"rounded to 16 bits"}));
  expect_answer_of_one_process(model, D, amg, {.coarse_rows = 30});

  Numbers first(model.rows), last(model.rows);
  first[1] = 1e-100;
  last.back() = 1e100;
  const Number there = joined(applied(amg, mine(first))).back() * 1e100,
               back = joined(applied(amg, mine(last)))[1] * 1e-100;
  EXPECT_GT(there.real(), 0);
  EXPECT_NEAR(there.real(), back.real(), 1e-4 * there.real());
}

TEST(NarrowAmgAcrossRanks, ReducesOnceACycleAndTakesColumnsAndNewValues) {
  const Narrowing small_ones_too(50);
  const Model model = held_square(40);
  nonzero::Amg amg(distributed(model), {.coarse_rows = 30});
  const Numbers b = mine(random_numbers(model.rows, 1, false));
  Numbers x;
  EXPECT_EQ(calls_of([&] { x = applied(amg, b); }).reductions, rank_count() > 1 ? 1 : 0);

  amg.update_values(distributed(scaled(model, 4)));
  EXPECT_TRUE(contains(amg.report(), {"rounded to 16 bits"}));
  for (Number& element : x) element /= 4;
  const auto both = to_columns({b, b});
  nonzero::multiply(amg, to_columns({Numbers(b.size()), b}), both);
  EXPECT_EQ(columns_of(both)[0], Numbers(b.size()));
  EXPECT_TRUE(near(columns_of(both)[1], x, 1e-4));
}

TEST(NarrowAmgAcrossRanks, TakesADistributedMatrixAfterARanksOwnBlock) {
  const Narrowing small_ones_too(50);
  const Model model = held_square(40);
  const auto D = distributed(model);
  const int first = static_cast<int>(D.first_row());
  Model own{D.rows(), D.rows()};
  for (const auto& [i, j, value] : model.entries) {
    if (std::min(i, j) >= first && std::max(i, j) < first + own.rows)
      own.entries.push_back({i - first, j - first, value});
  }
  nonzero::Amg amg(to_matrix(own), {.coarse_rows = 30});
  amg.update_values(D);
  expect_answer_of_one_process(model, D, amg, {.coarse_rows = 30});
}

TEST(NarrowAmgAcrossRanks, KeepsTheRigidBodyModes) {
  const Narrowing small_ones_too(50);
  const Body body = brick(5, true);
  const auto K = to_matrix(body.stiffness);
  const nonzero::Partition parts(MPI_COMM_WORLD, K, {.block_size = 3});
  const auto D = parts.distribute(K);
  const nonzero::Amg amg(D, {.near_null_space = nonzero::rigid_body_modes(parts.scatter(to_columns(body.axes)))});
  EXPECT_TRUE(contains(amg.report(), {"blocks of 3, rounded to 16 bits"}));
  const auto result =
      solve(nonzero::Cg(D, amg), to_numbers(parts.scatter(to_scalars<double>(Load(body.stiffness).b)))).result;
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.iterations, amg_iterations(body.stiffness, with_modes_of(body)) * 5 / 4 + 1);
}

TEST(QuadraticElementsAcrossRanks, AreFoundOrTakeAGivenProlongation) {
  const QuadraticModel model = quadratic_model({.cells = 8});
  const auto D = distributed(model.A);
  const nonzero::Amg found(D), given(D, {.prolongation = distributed(model.from_corners)});
  EXPECT_TRUE(contains(found.report(), {"the elements are quadratic"}));
  EXPECT_TRUE(contains(given.report(), {"given prolongation", "level 1: 729 rows"}));
  expect_answer_of_one_process(model.A, D, found);
  expect_answer_of_one_process(model.A, D, given);
  if (rank_count() == 1) return;
  EXPECT_TRUE(
      refuses([&] { [[maybe_unused]] const nonzero::Amg amg(D, {.prolongation = my_rows(model.from_corners)}); },
              {"A is distributed, but prolongation is not"}));
}

}  // namespace
}  // namespace test
