// A DistributedMatrix of rows that need no summing: as a copy, and over the caller's own two blocks.
#include <map>

#include "mpi/ranks.hpp"
#include "support/events.hpp"

namespace test {
namespace {

/// This rank's rows as another library holds them. Rows and ghosts run backwards, and the first ghost has no entry.
struct TwoBlocks {
  explicit TwoBlocks(const Model& whole)
      : local{share_of(whole.rows), share_of(whole.cols)}, ghost{share_of(whole.rows), 0} {
    const int first_row = start_of(whole.rows), first = start_of(whole.cols);
    if (local.cols < whole.cols) ghost_columns.push_back(first > 0 ? 0 : whole.cols - 1);
    std::map<int, int> numbers;
    for (auto e = whole.entries.rbegin(); e != whole.entries.rend(); ++e) {
      if (owner_of(whole.rows, e->row) != my_rank()) continue;
      if (e->column >= first && e->column < first + local.cols) {
        local.entries.push_back({e->row - first_row, e->column - first, e->value});
        continue;
      }
      if (numbers.emplace(e->column, static_cast<int>(ghost_columns.size())).second) ghost_columns.push_back(e->column);
      ghost.entries.push_back({e->row - first_row, numbers[e->column], e->value});
    }
    ghost.cols = static_cast<int>(ghost_columns.size());
  }

  nonzero::DistributedMatrix<double> shared() const {
    return {MPI_COMM_WORLD, to_matrix(local), to_matrix(ghost), ghost_columns};
  }

  Model local, ghost;
  std::vector<std::int64_t> ghost_columns;
};

TEST(SharedBlocks, GiveTheSerialProductInAnyOrder) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Model model = random_model(seed, false);
    const auto D = TwoBlocks(model).shared();
    const Numbers x = random_numbers(model.cols, seed, false), y = random_numbers(model.rows, seed, false);
    EXPECT_EQ(applied(D, mine(x)), mine(reference_product(model, x))) << seed;
    const Vector back("back", D.cols());
    nonzero::multiply(D, to_scalars<double>(mine(y)), back, nonzero::Op::transpose);
    EXPECT_EQ(to_numbers(back), mine(reference_product(transposed(model, false), y))) << seed;
  }
}

TEST(SharedBlocks, ShowTheCallersNewValuesWhateverTheirIndexTypes) {
  const Model model = grid_model({7, 2, true, true});
  const TwoBlocks blocks(model);
  const auto local = to_matrix<double, Device, std::int64_t, std::size_t>(blocks.local);
  const auto ghost = to_matrix<double, Device, std::int64_t, std::size_t>(blocks.ghost);
  const nonzero::DistributedMatrix D(Device(), MPI_COMM_WORLD, local, ghost, to_view(blocks.ghost_columns));
  const auto T = nonzero::tune(D);
  Kokkos::deep_copy(local.values(), to_matrix(scaled(blocks.local, 2)).values());
  Kokkos::deep_copy(ghost.values(), to_matrix(scaled(blocks.ghost, 2)).values());
  const Numbers x = random_numbers(model.rows, 1, false), twice = mine(reference_product(scaled(model, 2), x));
  EXPECT_EQ(applied(D, mine(x)), twice);
  EXPECT_EQ(applied(T, mine(x)), mine(reference_product(model, x)));
  T.update_values(D);
  EXPECT_EQ(applied(T, mine(x)), twice);
  EXPECT_EQ(applied(nonzero::tune(T), mine(x)), twice);
  EXPECT_TRUE(refuses([&] { D.update_values(my_rows(model)); }, {"made from two blocks"}));
}

TEST(SharedBlocks, GiveEachPreconditionerOfTheSortedCopy) {
  const Model model = definite_model({24, 2});
  const auto D = TwoBlocks(model).shared(), sorted = distributed(model);
  const Numbers x = random_numbers(model.rows, 2, false), b = mine(reference_product(model, x));
  for (const std::string name : {"jacobi", "block-jacobi block_size=2", "chebyshev", "ilu", "amg block_size=2"}) {
    const auto M = nonzero::make_preconditioner(name, D);
    EXPECT_TRUE(near(applied(M, b), applied(nonzero::make_preconditioner(name, sorted), b), 1e-5)) << name;
    EXPECT_TRUE(near(solve(nonzero::Cg(D, M, {.rtol = 1e-11}), b).x, mine(x), 1e-7)) << name;
  }
}

TEST(SharedBlocks, MayBeEmpty) {
  const nonzero::CrsMatrix<double> none;
  const nonzero::DistributedMatrix D(MPI_COMM_WORLD, is_last_rank() ? to_matrix(tridiagonal()) : none, none,
                                     std::vector<int>());
  const auto here = [](const Numbers& all) { return is_last_rank() ? all : Numbers(); };
  EXPECT_EQ(applied(D, here({1, 2, 3})), here({0, 0, 4}));
  EXPECT_TRUE(near(applied(nonzero::Amg(D), here({0, 0, 4})), here({1, 2, 3}), 1e-6));
}

TEST(SharedBlocks, AreRefusedOnAllRanksWithTheCause) {
  const auto refused = [](const auto& spoil, const std::string& cause) {
    TwoBlocks blocks(grid_model({4}));
    blocks.ghost.entries.push_back({0, 0, 1});
    if (blocks.ghost.cols == 0) blocks.ghost_columns.resize(++blocks.ghost.cols);
    if (is_last_rank()) spoil(blocks);
    return refuses([&] { blocks.shared(); }, {cause, nonzero::detail::join("on rank ", rank_count() - 1)});
  };
  EXPECT_TRUE(refused([](TwoBlocks& b) { b.ghost_columns[0] = 16; }, "[0] is 16, but the ranks own 16 columns"));
  EXPECT_TRUE(refused([](TwoBlocks& b) { b.ghost_columns[0] = -1; }, "ghost_global_columns[0] is -1"));
  EXPECT_TRUE(refused([](TwoBlocks& b) { b.ghost_columns[0] = 15; }, "[0] is 15, which this rank owns"));
  EXPECT_TRUE(refused([](TwoBlocks& b) { b.ghost_columns.pop_back(); }, "but ghost_global_columns lists"));
  EXPECT_TRUE(refused([](TwoBlocks& b) { ++b.ghost.rows; }, "rows, but local has"));

  const TwoBlocks blocks(grid_model({4}));
  const auto local = to_matrix(blocks.local), ghost = to_matrix(blocks.ghost);
  const auto make = [&](std::int64_t owned_cols) {
    nonzero::DistributedMatrix(MPI_COMM_WORLD, local, ghost, blocks.ghost_columns, {.owned_cols = owned_cols}).rows();
  };
  EXPECT_TRUE(refuses([&] { make(is_last_rank() ? 99 : -1); }, {"owned_cols is 99"}));
  if (is_last_rank()) Kokkos::deep_copy(writable_columns_of(local), 16);
  EXPECT_TRUE(refuses([&] { make(-1); }, {"local.columns[0] is 16"}));
}

// Each row has 27 entries. A copy needs 12 bytes for each, and a few more for the ghosts.
TEST(FinishedRows, AreHeldInTwelveBytesAnEntryOrShared) {
  const Model model = grid_model({.edge = 60, .block = 3});
  const TwoBlocks blocks(model);
  const auto rows = my_rows(model);
  const auto local = to_matrix(blocks.local), ghost = to_matrix(blocks.ghost);
  const auto entries = static_cast<double>(rows.nnz());
  {
    const Events events;
    const nonzero::DistributedMatrix D(MPI_COMM_WORLD, rows);
    EXPECT_LE(events.bytes / entries, 12.6);
    EXPECT_LE(events.peak_bytes / entries, 13.5);
  }
  const Events events;
  const nonzero::DistributedMatrix D(MPI_COMM_WORLD, local, ghost, blocks.ghost_columns);
  EXPECT_LE(events.bytes / entries, 0.4);
  EXPECT_LE(events.peak_bytes / entries, 1);
}

TEST(FinishedRows, KeepAGhostOfTheRanksOwnEntryInTheLocalBlock) {
  const nonzero::Halo halo(MPI_COMM_WORLD, 1, {my_rank()}, {0});
  const nonzero::DistributedMatrix D(halo, to_matrix(dense({{1, 3}})));
  EXPECT_EQ(applied(nonzero::Jacobi(D), {8.0}), Numbers(1, 2.0));
}

}  // namespace
}  // namespace test
