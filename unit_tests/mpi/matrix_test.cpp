// Halo, and DistributedMatrix's construction and product.
#include <map>

#include "mpi/calls.hpp"
#include "mpi/ranks.hpp"
#include "support/events.hpp"
#include "support/finishing.hpp"

namespace test {
namespace {

using nonzero::Op;

TEST(Distributed, MultipliesWhenARankHasNoRowsAndThroughStagedBuffers) {
  EXPECT_EQ(applied(nonzero::DistributedMatrix(MPI_COMM_WORLD, my_rows(tridiagonal())), mine({1, 2, 3})),
            mine({0, 0, 4}));
  const nonzero::DistributedMatrix staged(MPI_COMM_WORLD, my_rows(tridiagonal()),
                                          {.device_buffers = nonzero::DeviceBuffers::staged});
  EXPECT_EQ(applied(staged, mine({1, 2, 3})), mine({0, 0, 4}));
  EXPECT_EQ(std::vector({staged.first_row(), staged.global_rows(), staged.global_cols()}),
            std::vector<std::int64_t>({start_of(3), 3, 3}));
}

TEST(Distributed, LetsTheEnvironmentAndThenTheOptionOverrideTheGuessAboutBuffers) {
  using nonzero::DeviceBuffers;
  using nonzero::detail::is_direct;
  for (const bool aware : {true, false}) {
    setenv("NONZERO_GPU_AWARE_MPI", aware ? "1" : "0", 1);
    EXPECT_EQ(is_direct(DeviceBuffers::guess), aware);
    EXPECT_FALSE(is_direct(DeviceBuffers::staged));
    EXPECT_TRUE(is_direct(DeviceBuffers::direct));
  }
  unsetenv("NONZERO_GPU_AWARE_MPI");
  EXPECT_FALSE(nonzero::detail::mpi_is_gpu_aware(true));
#ifdef OPEN_MPI
  EXPECT_FALSE(is_direct(DeviceBuffers::guess));
#endif
}

TEST(Distributed, IsAWholeLinearMap) {
  Model model = grid_model({.edge = 9});
  model.entries.push_back({0, 80, 1});
  const auto D = distributed(model);
  for (const auto& A : {D, nonzero::tune(D, {.choice = "v1:slices"})}) {
    const auto map = nonzero::detail::as_map<double, Device>(A);
    expect_right_finishes(*map, model, mine);

    // Its entries and their ghosts give the product too.
    const auto split = map->entries(Device());
    const Numbers x = random_numbers(81, 1, false);
    const Vector owned = to_scalars<double>(mine(x)), ghosts("ghosts", split->exchange->ghosts());
    split->exchange->begin_update(Device(), nonzero::detail::as_columns(owned).as_const());
    split->exchange->end_update(Device(), nonzero::detail::as_columns(ghosts));
    Numbers y = reference_product(to_model(split->local), mine(x));
    const Numbers of_ghosts = reference_product(to_model(split->ghost), to_numbers(ghosts));
    for (std::size_t r = 0; r < of_ghosts.size(); ++r) y[to_list(split->ghost_rows)[r]] += of_ghosts[r];
    EXPECT_EQ(y, mine(reference_product(model, x)));
    EXPECT_EQ(split->first_row, start_of(81));
  }
}

TEST(Distributed, SendsAllColumnsInOneMessage) {
  const auto D = distributed(grid_model({.edge = 9}));
  const auto sends_for = [&](int columns, nonzero::Op op) {
    const Kokkos::View<double**> x("x", D.rows(), columns), y("y", D.rows(), columns);
    return calls_of([&] { nonzero::multiply(D, x, y, op); }).sends;
  };
  EXPECT_EQ(sends_for(1, nonzero::Op::none) > 0, rank_count() > 1);
  for (const auto op : {nonzero::Op::none, nonzero::Op::transpose}) EXPECT_EQ(sends_for(8, op), sends_for(1, op));
}

TEST(Distributed, KeepsMessagesMovingDuringTheLocalProductOnACpu) {
  if (!nonzero::detail::on_host<Device>) GTEST_SKIP() << "the host waits in MPI while a GPU multiplies";
  if (rank_count() == 1) GTEST_SKIP() << "one rank has no messages";
  const int own = 3 * nonzero::detail::rows_between_polls * Device().concurrency();
  const auto D = distributed(band(own * rank_count(), 2, -1));
  for (const std::string layout : {"", "diagonals", "half-diagonals", "slices", "rows", "half-rows"}) {
    const auto A = layout.empty() ? D : nonzero::tune(D, {.choice = "v1:" + layout});
    const Vector x("x", own), y("y", own);
    EXPECT_GE(calls_of([&] { nonzero::multiply(A, x, y); }, true).polls, 2) << layout;
    const Kokkos::View<double**, Kokkos::LayoutRight> X("X", own, 4), Y("Y", own, 4);
    EXPECT_GE(calls_of([&] { nonzero::multiply(A, X, Y); }, true).polls, 2) << layout << ", 4 columns";
  }
  const nonzero::Amg P(D);
  const Vector r("r", own), z("z", own);
  EXPECT_GE(calls_of([&] { nonzero::multiply(P, r, z); }, true).polls, 4);
}

TEST(Halo, ExchangesColumns) {
  const int next = (my_rank() + 1) % rank_count();
  const nonzero::Halo halo(MPI_COMM_WORLD, 1, std::vector{next}, std::vector{0});
  const auto all = to_view<int>({my_rank(), -1, 10 * my_rank(), -1});
  const Kokkos::View<int**, Kokkos::LayoutLeft> v(all.data(), 2, 2);
  EXPECT_EQ(calls_of([&] { halo.update_ghosts(v); }).sends, 1);
  halo.add_to_owners(v);
  EXPECT_EQ(to_list(all), std::vector({2 * my_rank(), next, 20 * my_rank(), 10 * next}));
}

TEST(Distributed, MultipliesBlocksThatShareNothing) {
  Model own = tridiagonal();
  own.cols *= rank_count();
  for (Entry& e : own.entries) e.column += 3 * my_rank();
  EXPECT_EQ(applied(nonzero::DistributedMatrix(MPI_COMM_WORLD, to_matrix(own)), {1, 2, 3}), Numbers({0, 0, 4}));
}

void fill_slowly(const Device& exec, const Vector& x, int first) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Device>(exec, 0, x.size()), KOKKOS_LAMBDA(int i) {
        double nearly_two = 0;
        for (int k = 0; k < 3000000; ++k) nearly_two = 1 + nearly_two / 2;
        x(i) = (first + i + 1) * nearly_two / 2;
      });
}

TEST(Distributed, WaitsForASlowKernelThatFillsX) {
  const OtherInstance<Device> other;
  const auto D = distributed(tridiagonal());
  const Vector x("x", D.cols()), y("y", D.rows());
  Kokkos::fence();
  nonzero::multiply(other.exec, D, x, y);  // the first product waits anyway
  fill_slowly(other.exec, x, start_of(3));
  nonzero::multiply(other.exec, D, x, y);
  other.exec.fence();
  EXPECT_EQ(to_numbers(y), mine({0, 0, 4}));
}

template <class Scalar>
void compare_random_products() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    constexpr bool complex = nonzero::detail::is_complex<Scalar>;
    for (unsigned seed = 0; seed < 12; ++seed) {
      const Model model = random_model(seed, complex);
      const auto D = distributed<Scalar>(model);
      for (const auto& A : {D, nonzero::tune(D, {.reproducible = true})}) {
        for (const Op op : {Op::none, Op::transpose, Op::conjugate_transpose}) {
          const Model M = op == Op::none ? model : transposed(model, op == Op::conjugate_transpose);
          const Numbers x = random_numbers(M.cols, seed, complex), before = random_numbers(M.rows, seed + 1, complex);
          const auto y = to_scalars<Scalar>(mine(before));
          nonzero::multiply(2, A, to_scalars<Scalar>(mine(x)), -1, y, op);
          EXPECT_EQ(to_numbers(y), mine(reference_product(2, M, x, -1, before))) << seed;
        }
      }
    }
  } else {
    GTEST_SKIP() << "this scalar is not compiled";
  }
}
TEST(Distributed, GivesTheSerialProductInDouble) { compare_random_products<double>(); }
TEST(Distributed, GivesTheSerialProductInComplexFloat) { compare_random_products<Kokkos::complex<float>>(); }

TEST(Distributed, TakesSeveralColumnsAndAllocatesOnlyInItsFirstProduct) {
  const auto D = distributed(tridiagonal());
  Numbers both, expected;
  for (const Number& n : mine({1, 2, 3})) both.insert(both.end(), {n, -n});
  for (const Number& n : mine({0, 0, 4})) expected.insert(expected.end(), {n, -n});
  const Vector x = to_scalars<double>(both), y = to_scalars<double>(Numbers(both.size(), not_a_number));
  using Columns = Kokkos::View<double**, Kokkos::LayoutRight>;
  nonzero::multiply(D, Columns(x.data(), D.cols(), 2), Columns(y.data(), D.rows(), 2));
  {
    const Events events;
    nonzero::multiply(D, Columns(x.data(), D.cols(), 2), Columns(y.data(), D.rows(), 2));
    EXPECT_EQ(events.allocations, 0);
  }
  EXPECT_EQ(to_numbers(y), expected);
}

/// As a finite-element code holds a matrix. With `ghost_rows`, the entries are dealt out among the ranks.
struct Local {
  Local(const Model& whole, bool ghost_rows) {
    const int n = whole.rows;
    std::map<int, int> numbers;
    for (int i = 0; i < share_of(n); ++i) numbers[start_of(n) + i] = i;
    const auto number = [&](int i) {
      if (numbers.emplace(i, static_cast<int>(numbers.size())).second) {
        owners.push_back(owner_of(n, i));
        indices.push_back(i - start_of(n, owners.back()));
      }
      return numbers[i];
    };
    for (auto e = whole.entries.rbegin(); e != whole.entries.rend(); ++e) {
      if ((ghost_rows ? (e->row + e->column) % rank_count() : owner_of(n, e->row)) == my_rank())
        K.entries.push_back({number(e->row), number(e->column), e->value});
    }
    K.cols = static_cast<int>(numbers.size());
    K.rows = ghost_rows ? K.cols : share_of(n);
  }

  Model K;
  std::vector<int> owners, indices;
};

TEST(Distributed, IsBuiltFromAHaloWithOrWithoutGhostRowsAndTakesNewValues) {
  for (const Model& model : {tridiagonal(), grid_model({7, 2, true, true})}) {
    const Numbers x = random_numbers(model.rows, 1, false);
    for (const bool ghost_rows : {false, true}) {
      const Local local(model, ghost_rows);
      const nonzero::Halo halo(MPI_COMM_WORLD, share_of(model.rows), to_view(local.owners), local.indices);
      const nonzero::DistributedMatrix D(halo, to_matrix(local.K));
      const auto T = nonzero::tune(D);
      const auto is_times = [&](const auto& A, double factor) {
        return applied(A, mine(x)) == mine(reference_product(scaled(model, factor), x));
      };
      D.update_values(to_matrix(scaled(local.K, 2)));
      EXPECT_TRUE(is_times(D, 2));
      EXPECT_TRUE(is_times(T, 1));
      T.update_values(D);
      EXPECT_TRUE(is_times(T, 2));
      T.update_values(to_matrix(scaled(local.K, 3)));
      EXPECT_TRUE(is_times(T, 3));
    }
  }
}

TEST(Halo, GoesBothWaysInTwoHalves) {
  const int next = (my_rank() + 1) % rank_count();
  const nonzero::Halo halo(MPI_COMM_WORLD, 2, {next, 0, next}, {1, 0, 1});
  const auto v = to_view<int>({10 * my_rank(), 10 * my_rank() + 1, -1, -1, -1});
  halo.begin_update_ghosts(v);
  EXPECT_TRUE(refuses([&] { halo.add_to_owners(v); }, {"has begun and not ended"}));
  halo.end_update_ghosts(v);
  EXPECT_EQ(to_list(v), std::vector({10 * my_rank(), 10 * my_rank() + 1, 10 * next + 1, 0, 10 * next + 1}));
  EXPECT_TRUE(refuses([&] { halo.end_update_ghosts(v); }, {"no such exchange"}));

  const auto w = to_view<double, Host>({0, 1, 2, 4, 8});
  halo.add_to_owners(w);
  EXPECT_EQ(to_list(w), std::vector<double>({my_rank() == 0 ? 4.0 * rank_count() : 0, 11, 2, 4, 8}));
  EXPECT_TRUE(refuses([&] { halo.update_ghosts(Vector("v", 2)); }, {"v has 2 elements", "needs 5"}));
}

using Ids = std::vector<std::int64_t>;

TEST(Halo, FindsTheOwnersOfGlobalIdsOfAnySizeAndOrder) {
  // Most differ only in their high halves.
  Ids all = {std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max(), -1, 0};
  for (int k = 1; k < 60; ++k) all.push_back((k * 37 % 101 - 50) * (std::int64_t{1} << 40) + 7);
  const auto owner = [](std::size_t k) { return static_cast<int>(k * k % 7) % std::min(rank_count(), 3); };
  const auto users = [](std::size_t k) { return static_cast<int>(k % 5); };
  Ids owned, ghosts, copies;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (my_rank() < users(k)) ghosts.insert(ghosts.begin(), 2, all[k]);  // twice, and maybe of its own
    if (owner(k) != my_rank()) continue;
    owned.push_back(all[k]);
    copies.push_back(2 * std::min(users(k), rank_count()));
  }
  const auto joined = [](Ids front, const Ids& back) {
    front.insert(front.end(), back.begin(), back.end());
    return front;
  };
  for (const auto& halo : {nonzero::Halo::from_global_ids(MPI_COMM_WORLD, owned, ghosts),
                           nonzero::Halo::from_global_ids(MPI_COMM_WORLD, to_view(owned), to_view(ghosts))}) {
    EXPECT_EQ(Ids({halo.owned_count(), halo.ghost_count()}), Ids({std::ssize(owned), std::ssize(ghosts)}));
    const auto ids = to_view(joined(owned, Ids(ghosts.size())));
    halo.update_ghosts(ids);
    EXPECT_EQ(to_list(ids), joined(owned, ghosts));
    const auto counts = to_view(joined(Ids(owned.size()), Ids(ghosts.size(), 1)));
    halo.add_to_owners(counts);
    EXPECT_EQ(to_list(counts), joined(copies, Ids(ghosts.size(), 1)));
  }
}

TEST(Halo, RefusesAGlobalIdWithNoOwnerOrWithTwoOnAllRanks) {
  const auto make = [](const Ids& owned, const Ids& ghosts) {
    return [=] { nonzero::Halo::from_global_ids(MPI_COMM_WORLD, owned, ghosts); };
  };
  const std::int64_t own = 5000000000 + my_rank();
  const std::string last = nonzero::detail::join("rank ", rank_count() - 1);
  EXPECT_TRUE(refuses(make({own}, is_last_rank() ? Ids{5000000000, 42} : Ids()),
                      {"from_global_ids", "ghost_ids[1] of " + last + " is 42, which no rank owns"}));
  EXPECT_TRUE(refuses(make(is_last_rank() ? Ids{own, 5000000000} : Ids{own}, {}),
                      {"id 5000000000 is in the owned_ids of rank 0", "again in those of " + last}));
  EXPECT_TRUE(refuses([] { nonzero::Halo::from_global_ids(MPI_COMM_NULL, {}, {}); }, {"MPI_COMM_NULL"}));
  EXPECT_EQ(nonzero::Halo::from_global_ids(MPI_COMM_WORLD, {}, {}).owned_count(), 0);
}

TEST(Distributed, LeavesTheApplicationsMessagesAlone) {
  int received = 0, found = 1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  EXPECT_EQ(applied(distributed(tridiagonal()), mine({1, 2, 3})), mine({0, 0, 4}));
  MPI_Test(&request, &found, MPI_STATUS_IGNORE);
  EXPECT_EQ(found, 0);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TEST(Distributed, RaisesOneRanksErrorOnAll) {
  const std::string where = nonzero::detail::join("on rank ", rank_count() - 1);
  const Model model = grid_model({4});
  const auto rows = my_rows(model), broken = my_rows(model);
  if (is_last_rank()) Kokkos::deep_copy(writable_columns_of(broken), 16);
  EXPECT_TRUE(refuses([&] { nonzero::DistributedMatrix(MPI_COMM_WORLD, broken).rows(); }, {"columns[0] is 16", where}));
  EXPECT_TRUE(refuses(
      [&] {
        nonzero::DistributedMatrix(MPI_COMM_WORLD, my_rows(dense({{1, 2}}))).rows();
      },
      {"owned_cols"}));
  EXPECT_TRUE(refuses([&] { nonzero::DistributedMatrix(MPI_COMM_NULL, rows).rows(); }, {"MPI_COMM_NULL"}));

  const nonzero::DistributedMatrix D(MPI_COMM_WORLD, rows);
  Kokkos::deep_copy(broken.values(), 0.0);
  EXPECT_TRUE(refuses([&] { D.update_values(broken); }, {"another pattern", where}));
  EXPECT_TRUE(refuses([&] { D.update_values(distributed(model)); }, {"not tuned from"}));
  EXPECT_TRUE(refuses([&] { nonzero::tune(D, {.choice = is_last_rank() ? "v1:origami" : ""}); }, {"origami", where}));
  const Numbers x = random_numbers(16, 1, false);
  EXPECT_EQ(applied(D, mine(x)), mine(reference_product(model, x)));

  EXPECT_TRUE(refuses([] { nonzero::Halo(MPI_COMM_WORLD, 1, {is_last_rank() ? 99 : 0}, {0}).ghost_count(); },
                      {"is 99", where}));
  EXPECT_TRUE(refuses([] { nonzero::Halo(MPI_COMM_WORLD, 1, {0}, {is_last_rank() ? 1 : 0}).ghost_count(); },
                      {"has 1", "owns 1"}));
  const nonzero::Halo halo(MPI_COMM_WORLD, 3, {}, {});
  EXPECT_TRUE(
      refuses([&] { nonzero::DistributedMatrix(halo, to_matrix(is_last_rank() ? model : tridiagonal())).rows(); },
              {"K is 16 x 16", where}));
}

}  // namespace
}  // namespace test
