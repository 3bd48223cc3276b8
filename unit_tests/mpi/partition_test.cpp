// Partition: from rank 0 to all ranks, and back.
#include <set>

#include "mpi/ranks.hpp"
#include "support/columns.hpp"

namespace test {
namespace {

using nonzero::Partition;
using nonzero::PartitionMethod;
using nonzero::detail::join;
using Matrix = nonzero::CrsMatrix<double>;

#ifdef TEST_HAS_METIS
constexpr bool has_metis = true;
#else
constexpr bool has_metis = false;
#endif

/// The other ranks get an empty one.
template <class T>
T on_first(const T& whole) {
  return my_rank() == 0 ? whole : T();
}

/// 0, 1, 2, ...
Vector counting(int count) {
  std::vector<double> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return to_view(numbers);
}

TEST(Partition, GivesTheProductInTheCallersNumbering) {
  const OtherInstance<Device> other;
  for (const int block : {1, 3}) {
    Model model = grid_model({.edge = 9, .block = block, .thinned = true, .shuffled = true});
    model.entries.insert(model.entries.end(), {{0, model.rows - 1, 1}, {0, model.rows - 1, 2}, {7, 1, -1}});
    const Numbers x = random_numbers(model.rows, 1, false);
    const Matrix A = on_first(to_matrix(model));
    for (const PartitionMethod method : {PartitionMethod::metis, PartitionMethod::rows}) {
      const Partition parts(other.exec, MPI_COMM_WORLD, A, {.block_size = block, .method = method});
      const auto D = parts.distribute(other.exec, A);
      EXPECT_EQ(std::vector<std::int64_t>({D.first_row(), D.rows(), D.global_rows()}),
                std::vector<std::int64_t>({parts.first_row(), parts.owned_count(), model.rows}));
      const auto product = [&] {
        const auto own = parts.scatter(other.exec, on_first(to_scalars<double>(x)));
        return to_numbers(parts.gather(other.exec, to_scalars<double>(applied(D, to_numbers(own)))));
      };
      EXPECT_EQ(product(), on_first(reference_product(model, x)));
      D.update_values(parts.my_rows(on_first(to_matrix(scaled(model, 2)))));
      EXPECT_EQ(product(), on_first(reference_product(scaled(model, 2), x)));
    }
  }
}

TEST(Partition, KeepsNodesWholeAndInOrderAndMovesAViewOfNodesWithThem) {
  const Partition parts(MPI_COMM_WORLD, to_matrix(grid_model({.edge = 9, .block = 3, .shuffled = true})),
                        {.block_size = my_rank() == 0 ? 3 : 0});
  const auto own_nodes = parts.scatter(counting(81));
  const std::vector<double> nodes = to_list(own_nodes);
  std::vector<double> rows;
  for (const double node : nodes) rows.insert(rows.end(), {3 * node, 3 * node + 1, 3 * node + 2});
  EXPECT_TRUE(std::is_sorted(nodes.begin(), nodes.end()));
  EXPECT_EQ(to_list(parts.scatter(counting(243))), rows);
  EXPECT_EQ(to_list(parts.gather(own_nodes)), on_first(to_list(counting(81))));
}

TEST(Partition, FindsTheNodesInThePattern) {
  for (const int block : {1, 2, 3, 4, 6}) {
    const Partition parts(MPI_COMM_WORLD, to_matrix(grid_model({.edge = 9, .block = block, .shuffled = true})));
    EXPECT_EQ(block * std::ssize(to_list(parts.scatter(counting(81)))), parts.owned_count()) << block;
  }
}

TEST(Partition, KeepsTheNodesOfASaddlePointWholeWhereverItsConstraintsStand) {
  for (const int cells : {4, 5}) {  // the rows are odd, and then even
    for (const bool interleaved : {false, true}) {
      const ConstrainedSystem flow = cavity(cells);
      const int n = flow.A.rows, free = n - flow.constraints;
      std::vector<int> place(n);
      for (int i = 0; i < n; ++i) {
        const int node = i < free ? i / 2 : i - free;
        place[i] = !interleaved ? i : i < free ? i + std::min(node, flow.constraints) : 3 * node + 2;
      }
      const Matrix A = on_first(to_matrix(renumbered(flow.A, place)));
      for (const int block : {0, 2}) {
        const Partition parts(MPI_COMM_WORLD, A, {.block_size = block});
        const auto nodes = parts.scatter(counting(free / 2));
        std::vector<double> of_K,
            of_A = to_list(parts.scatter(to_scalars<double>(renumbered(to_numbers(counting(n)), place))));
        for (const double node : to_list(nodes)) of_K.insert(of_K.end(), {2 * node, 2 * node + 1});
        std::erase_if(of_A, [&](double row) { return row >= free; });
        EXPECT_EQ(of_A, of_K);
        EXPECT_EQ(to_list(parts.scatter(counting(free))), of_K);
        EXPECT_EQ(to_list(parts.gather(nodes)), on_first(to_list(counting(free / 2))));
      }
    }
  }
  EXPECT_TRUE(refuses([] { const Partition parts(MPI_COMM_WORLD, to_matrix(cavity(4).A), {.block_size = 4}); },
                      {"block_size is 4", "123 rows", "98 that are no constraints"}));
}

TEST(Partition, MovesAViewWithNoColumns) {
  const Partition parts(MPI_COMM_WORLD, to_matrix(grid_model({9})));
  const auto own = parts.scatter(Kokkos::View<double**>("none", 81, 0));
  const auto whole = parts.gather(own);
  EXPECT_EQ(std::vector<std::size_t>({own.extent(0), own.extent(1), whole.extent(0), whole.extent(1)}),
            std::vector<std::size_t>({std::size_t(parts.owned_count()), 0, my_rank() == 0 ? 81U : 0U, 0}));
}

TEST(Partition, MovesViewsOfAnyRankLayoutElementAndSpace) {
  const Partition parts(MPI_COMM_WORLD,
                        to_matrix<double, Host, std::int64_t>(grid_model({.edge = 9, .shuffled = true})));
  const ColumnList whole = {to_numbers(counting(81)), random_numbers(81, 1, false), random_numbers(81, 2, false)};
  ColumnList own(3);
  for (const double i : to_list(parts.scatter(counting(81)))) {
    for (int k = 0; k < 3; ++k) own[k].push_back(whole[k][static_cast<int>(i)]);
  }
  const ColumnList gathered = my_rank() == 0 ? whole : ColumnList(3);
  const auto by_rows = to_columns<float, Kokkos::LayoutRight>(whole);
  EXPECT_EQ(columns_of(parts.scatter(on_first(by_rows))), own);
  EXPECT_EQ(columns_of(parts.scatter(on_first(to_columns(whole)))), own);
  EXPECT_EQ(columns_of(parts.gather(to_columns(own))), gathered);
  EXPECT_EQ(to_numbers(parts.scatter(Kokkos::subview(by_rows, Kokkos::ALL, 1))), own[1]);

  std::vector<std::int64_t> ids(81);
  std::iota(ids.begin(), ids.end(), (std::int64_t{1} << 60) + 1);
  const Kokkos::View<const std::int64_t*, Host> constant = to_view<std::int64_t, Host>(ids);
  EXPECT_EQ(to_list(parts.gather(parts.scatter(constant))), on_first(ids));
}

TEST(Partition, CutsFewCouplingsIntoEvenPartsWithMetis) {
  if (!has_metis) GTEST_SKIP() << "this build has no METIS";
  const int edge = 32, n = edge * edge;
  const Matrix A = to_matrix(grid_model({.edge = edge, .shuffled = true}));
  const Partition parts(MPI_COMM_WORLD, A);
  EXPECT_EQ(parts.used_metis(), rank_count() > 1);
  EXPECT_TRUE(contains(parts.report(), {"1024 rows on", rank_count() > 1 ? "by METIS" : "by blocks of rows"}));
  EXPECT_NEAR(parts.owned_count(), 1.0 * n / rank_count(), 0.1 * n / rank_count());
  const auto columns = to_list(parts.my_rows(A).columns());
  const auto is_ghost = [&](auto j) { return j < parts.first_row() || j >= parts.first_row() + parts.owned_count(); };
  EXPECT_LE(std::count_if(columns.begin(), columns.end(), is_ghost), 3 * 3 * edge);  // three straight cuts
  EXPECT_EQ(to_list(Partition(MPI_COMM_WORLD, A).scatter(counting(n))), to_list(parts.scatter(counting(n))));
}

TEST(Partition, GivesEveryPartNodesAndPrintsNothingThoughOneNodeHasMostEntries) {
  nonzero::detail::HostPattern star{600, 600, {0}, std::vector<std::int64_t>(600)};
  std::iota(star.columns.begin(), star.columns.end(), 0);
  for (int i = 1; i < 600; ++i) {
    star.offsets.push_back(std::ssize(star.columns));
    star.columns.push_back(i - 1);
  }
  star.offsets.push_back(std::ssize(star.columns));
  testing::internal::CaptureStdout();
  const std::vector<int> ranks = nonzero::detail::partition_nodes(star, 64, {.block_size = 1}).rank_of_node;
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(std::set(ranks.begin(), ranks.end()).size(), 64U);
}

TEST(Partition, SaysWhyItFallsBackToBlocksOfRows) {
  const auto expect_blocks = [](const Model& model, PartitionMethod method, const std::string& why) {
    const Partition parts(MPI_COMM_WORLD, on_first(to_matrix(model)), {.method = method});
    EXPECT_FALSE(parts.used_metis());
    EXPECT_TRUE(contains(parts.report(), {join("by blocks of rows", rank_count() > 1 ? why : "", "\n")}));
    const Numbers x = random_numbers(model.rows, 1, false);
    EXPECT_EQ(to_numbers(parts.scatter(to_scalars<double>(x))), mine(x));
    EXPECT_EQ(to_numbers(parts.gather(to_scalars<double>(mine(x)))), on_first(x));
    EXPECT_EQ(applied(parts.distribute(to_matrix(model)), mine(x)), mine(reference_product(model, x)));
  };
  expect_blocks(grid_model({9}), PartitionMethod::rows, "");
  for (const Model& few : {tridiagonal(), Model()})
    expect_blocks(few, PartitionMethod::metis, ", because the nodes are too few for METIS");
  expect_blocks(band(100, 2, 0), PartitionMethod::metis,
                has_metis ? ", because no two nodes are coupled" : ", because this Nonzero was built without METIS");
}

TEST(Partition, RaisesOneRanksErrorOnAllAndWorksAfterIt) {
  const Matrix A = on_first(to_matrix(grid_model({.edge = 9, .block = 2})));
  const auto make = [](MPI_Comm comm, const Matrix& M, int block) {
    return [=] { const Partition parts(comm, M, {.block_size = block}); };
  };
  EXPECT_TRUE(refuses(make(MPI_COMM_WORLD, on_first(to_matrix(dense({{1, 2}}))), 1), {"1 x 2", "square"}));
  EXPECT_TRUE(refuses(make(MPI_COMM_WORLD, A, 4), {"block_size is 4", "162 rows"}));
  EXPECT_TRUE(refuses(make(MPI_COMM_WORLD, A, -1), {"block_size is -1"}));
  EXPECT_TRUE(refuses(make(MPI_COMM_NULL, A, 1), {"MPI_COMM_NULL"}));
  EXPECT_TRUE(refuses([] { Partition().scatter(counting(3)); }, {"default-constructed"}));

  const Partition parts(MPI_COMM_WORLD, A, {.block_size = 2});
  const std::string where = join("(on rank ", rank_count() - 1, ")");
  const auto own = static_cast<int>(parts.owned_count()), more = is_last_rank() ? 1 : 0;
  EXPECT_TRUE(refuses([&] { parts.distribute(to_matrix(tridiagonal())); }, {"3 x 3", "162 rows"}));
  EXPECT_TRUE(refuses([&] { parts.scatter(on_first(counting(80))); }, {"80 rows", "162 in 81 nodes"}));
  EXPECT_TRUE(refuses([&] { parts.gather(counting(own + more)); }, {"Partition::gather", "this rank owns", where}));
  EXPECT_TRUE(rank_count() == 1 || refuses([&] { parts.gather(Kokkos::View<double**>("x", own, 2 - more)); },
                                           {"1 columns, but 2 on another rank", where}));
  EXPECT_EQ(to_list(parts.gather(parts.scatter(counting(162)))), on_first(to_list(counting(162))));
}

TEST(Partition, WorksOnPartOfTheRanks) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, my_rank() % 2, -my_rank(), &half);
  const bool is_first = my_rank() + 2 >= rank_count();
  const Model model = definite_model({24 + my_rank() % 2});
  const Numbers expected = random_numbers(model.rows, 1, false);
  const Matrix A = is_first ? to_matrix(model) : Matrix();
  const Partition parts(half, A);
  MPI_Comm_free(&half);
  const auto D = parts.distribute(A);
  const Numbers b = to_numbers(parts.scatter(to_scalars<double>(reference_product(model, expected))));
  const Numbers x = solve(nonzero::Cg(D, nonzero::Amg(D), {.rtol = 1e-12}), b).x;
  EXPECT_TRUE(near(to_numbers(parts.gather(to_scalars<double>(x))), is_first ? expected : Numbers(), 1e-8));
}

}  // namespace
}  // namespace test
