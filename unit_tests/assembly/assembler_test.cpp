#include <nonzero/assembly/accumulator.hpp>
#include <nonzero/assembly/triplet_assembler.hpp>
#include <random>

#include "support/events.hpp"
#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using namespace nonzero;
using Dofs = Kokkos::View<int**, Kokkos::LayoutRight>;
using Matrices = Kokkos::View<double***, Kokkos::LayoutRight>;
using Vectors = Kokkos::View<double**, Kokkos::LayoutRight>;

constexpr int dof_count = 60;

/// Random elements, with negative and repeated dofs.
struct Block {
  Block(int elements, int size, unsigned seed)
      : n(size), numbers(random_numbers(std::size_t{1} * elements * n * n, seed, false)) {
    std::mt19937 random(seed);
    for (int k = 0; k < elements * n; ++k) list.push_back(static_cast<int>(random() % (dof_count + 3)) - 3);
    dof_storage = to_view(list);
    storage = to_scalars<double>(numbers);
    dofs = Dofs(dof_storage.data(), elements, n);
    matrices = Matrices(storage.data(), elements, n, n);
    vectors = Vectors(storage.data(), elements, n);
  }

  void add_to(Model& K, double factor = 1) const {
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const int row = list[k / n], column = list[k / n / n * n + k % n];
      if (row >= 0 && row < K.rows && column >= 0) K.entries.push_back({row, column, factor * numbers[k]});
    }
  }
  void add_to(Numbers& f) const {
    for (std::size_t k = 0; k < list.size(); ++k) {
      if (list[k] >= 0 && list[k] < std::ssize(f)) f[list[k]] += numbers[k];
    }
  }

  int n;
  Numbers numbers;
  std::vector<int> list;
  Kokkos::View<int*> dof_storage;
  Kokkos::View<double*> storage;
  Dofs dofs;
  Matrices matrices;
  Vectors vectors;
};

TEST(Assembler, SumsBlocksOfSeveralSizesIntoAllOrTheOwnedRows) {
  const Block volumes(200, 9, 1), faces(30, 3, 2);
  for (const int rows : {dof_count, 25, 0}) {
    const Kokkos::View<int* [3], Kokkos::LayoutRight> triangles = faces.dofs;
    const Assembler assembler(std::tuple{volumes.dofs, triangles}, dof_count, {.owned_rows = rows});
    const auto K = assembler.matrix<double>();
    const auto f = to_scalars<double>(Numbers(rows, not_a_number));
    Kokkos::deep_copy(K.values(), not_a_number);
    assembler.assemble(faces.matrices, K, {.block = 1});
    assembler.assemble(volumes.matrices, K, {.add = true});
    assembler.assemble(volumes.vectors, f);
    assembler.assemble(faces.vectors, f, {.add = true, .block = 1});

    Model expected{rows, dof_count};
    Numbers load(rows);
    for (const Block* block : {&volumes, &faces}) {
      block->add_to(expected);
      block->add_to(load);
    }
    EXPECT_EQ(to_model(K), merged(expected));
    EXPECT_EQ(to_numbers(f), load);
  }
}

TEST(Assembler, TakesIndexTypesThatTheLibraryHasNotCompiled) {
  const auto list = to_view<unsigned>({0, 1, 1, 2});
  const Kokkos::View<const unsigned**, Kokkos::LayoutLeft> dofs(list.data(), 2, 2);
  const Assembler<Device, unsigned, std::size_t> assembler(dofs, 3);
  const auto K = assembler.matrix<double>();
  const auto values = to_view<double>({1, 2, 3, 4, 5, 6, 7, 8});
  assembler.assemble(Matrices(values.data(), 2, 2, 2), K);
  EXPECT_EQ(to_model(K), dense({{1, 2, 0}, {3, 9, 6}, {0, 7, 8}}));

  const TripletAssembler<Device> triplets(3, 2, Kokkos::subview(dofs, 1, Kokkos::ALL), to_view<std::int64_t>({1, 0}));
  const auto T = triplets.matrix<double>();
  triplets.assemble(to_view<double>({4, 5}), T);
  EXPECT_EQ(to_model(T), dense({{0, 0}, {0, 4}, {5, 0}}));
}

TEST(Assembler, GivesTheSameBitsEachTimeAndExactSymmetry) {
  const Block block(300, 12, 3);
  std::vector<double> values(block.numbers.size());
  std::mt19937 random(1);
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = values[k / 144 * 144 + k % 12 * 12 + k / 12 % 12] = 1 / (1.0 + random() % 9973);
  Kokkos::deep_copy(block.storage, to_view(values));
  const auto assemble = [&] {
    const Assembler assembler(block.dofs, dof_count);
    const auto K = assembler.matrix<double>();
    assembler.assemble(block.matrices, K);
    return to_model(K);
  };
  const Model K = assemble();
  EXPECT_EQ(K, assemble());
  EXPECT_EQ(K, merged(transposed(K, false)));
}

TEST(Assembler, NumbersEveryPairOfTheLargestElementOnce) {
  for (int i = 0; i < detail::most_element_dofs; ++i) {
    for (int j = 0; j < detail::most_element_dofs; ++j) {
      const auto pair = detail::numbered_pair(static_cast<int>(detail::pair_number(i, j)));
      if (pair.i != i || pair.j != j) FAIL() << i << ", " << j;
    }
  }
}

TEST(Assembler, AssemblingAllocatesNothing) {
  const Block block(10, 4, 1);
  const Assembler assembler(block.dofs, dof_count);
  const auto K = assembler.matrix<Kokkos::complex<float>>();
  const Events events;
  assembler.assemble(block.matrices, K);
  EXPECT_EQ(events.allocations, 0);
  EXPECT_EQ(events.count("Nonzero::sum_buckets"), 1);
}

TEST(Assembler, NamesBadArguments) {
  const auto list = to_view<int>({0, 1, 1, 7});
  const Dofs dofs(list.data(), 2, 2);
  EXPECT_TRUE(refuses([&] { Assembler(dofs, 7); }, {"element_dofs(1, 1)", "is 7", "dof_count is 7"}));
  EXPECT_TRUE(refuses([&] { Assembler(dofs, 8, {.owned_rows = 9}); }, {"owned_rows is 9"}));
  const Assembler assembler(dofs, 8);
  const auto K = assembler.matrix<double>();
  const Matrices matrices("matrices", 2, 2, 2);
  EXPECT_TRUE(refuses([&] { assembler.assemble(Matrices("m", 2, 2, 3), K); }, {"extent(2) is 3", "2 dofs"}));
  EXPECT_TRUE(refuses([&] { assembler.assemble(matrices, K, {.block = 1}); }, {"block is 1"}));
  EXPECT_TRUE(refuses([&] { assembler.assemble(matrices, to_matrix(tridiagonal())); }, {"another pattern"}));
  EXPECT_TRUE(refuses([&] { assembler.assemble(Vectors("v", 2, 2), Kokkos::View<double*>("f", 3)); }, {"f has 3"}));
  EXPECT_TRUE(refuses([&] { Assembler<>().assemble(matrices, K); }, {"default-constructed"}));
}

TEST(TripletAssembler, ReusesItsMapAndSkipsNegativeIndices) {
  const auto rows = to_view<int>({1, 0, -1, 1, 0}), columns = to_view<int>({2, 0, 1, 2, -1});
  const TripletAssembler assembler(2, 3, rows, columns);
  const auto K = assembler.matrix<double>();
  assembler.assemble(to_view<double>({9, 9, 9, 9, 9}), K);
  assembler.assemble(to_view<double>({1, 2, 3, 4, 5}), K);
  assembler.assemble(to_view<double>({10, 10, 10, 10, 10}), K, {.add = true});
  EXPECT_EQ(to_model(K), dense({{12, 0, 0}, {0, 0, 25}}));
  EXPECT_TRUE(refuses([&] { TripletAssembler(2, 2, rows, columns); }, {"triplet 0 is at (1, 2)"}));
  EXPECT_TRUE(refuses([&] { assembler.assemble(to_view<double>({1}), K); }, {"values has 1"}));
}

using Adder = AccumulatorView<double, int, int>;

void add_both_ways(const Adder& adder, const Dofs& dofs, const Matrices& matrices) {
  Kokkos::parallel_for(
      dofs.extent(0), KOKKOS_LAMBDA(int e) {
        for (int i = 0; i < dofs.extent_int(1); ++i) {
          for (int j = 0; j < dofs.extent_int(1); ++j) {
            adder.add(e, i, j, matrices(e, i, j));
            adder.add(dofs(e, i), dofs(e, j), 2 * matrices(e, i, j));
          }
        }
      });
}

void add_one(const Adder& adder, int row, int column) {
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) { adder.add(row, column, 1.0); });
}

TEST(Accumulator, AddsByElementAndByRowAndColumn) {
  const Block volumes(200, 5, 1), faces(30, 3, 2);
  const Assembler assembler(std::vector{volumes.dofs, faces.dofs}, dof_count, {.owned_rows = 40});
  const auto K = assembler.matrix<double>();
  Accumulator accumulator(K, assembler);
  add_both_ways(accumulator.view(), volumes.dofs, volumes.matrices);
  add_both_ways(accumulator.view(1), faces.dofs, faces.matrices);
  accumulator.finish();
  Model expected{40, dof_count};
  volumes.add_to(expected, 3);
  faces.add_to(expected, 3);
  EXPECT_EQ(to_model(K), merged(expected));

  add_both_ways(accumulator.view(1), volumes.dofs, volumes.matrices);
  EXPECT_TRUE(refuses([&] { accumulator.finish(); }, {"of element", "outside its block"}));
}

TEST(Accumulator, ReportsAnEntryOutsideThePatternEvenIfNobodyAsks) {
  const auto T = to_matrix(tridiagonal());
  Accumulator accumulator(T);
  add_one(accumulator.view(), 0, 2);
  EXPECT_TRUE(refuses([&] { accumulator.finish(); }, {"(0, 2)", "outside the pattern"}));
  const auto forget_to_finish = [&] {
    Accumulator forgotten(Device(), T);
    add_one(forgotten.view(), 3, 0);
  };
  EXPECT_TRUE(refuses(forget_to_finish, {"(3, 0)"}));
  EXPECT_EQ(to_model(T), tridiagonal());
}

TEST(Accumulator, FindsAnEntryOfAnUnsortedRow) {
  const auto A = to_matrix({1, 3, {{0, 2, 0}, {0, 1, 0}, {0, 0, 0}}});
  Accumulator accumulator(A);
  add_one(accumulator.view(), 0, 0);
  accumulator.finish();
  EXPECT_EQ(to_numbers(A.values()), Numbers({0, 0, 1}));
}

}  // namespace
}  // namespace test
