// Assembly and Dirichlet conditions, on a bar of three nodes and two unit elements.
#include <nonzero/assembly/accumulator.hpp>
#include <nonzero/assembly/assembler.hpp>
#include <nonzero/assembly/dirichlet.hpp>
#include <nonzero/assembly/triplet_assembler.hpp>
#include <tuple>

#include "support.hpp"

namespace released {
namespace {

using namespace nonzero;

const List bar = {1, -1, 0, -1, 2, -1, 0, -1, 1};

Kokkos::View<int**, Device> bar_dofs() { return table_of<int>(2, 2, {0, 1, 1, 2}); }

/// `stiffness` on each element's diagonal, and its negative beside it.
Kokkos::View<double***, Device> element_matrices(int elements, int dofs, double stiffness) {
  const Kokkos::View<double***, Device> matrices("matrices", elements, dofs, dofs);
  const auto host = Kokkos::create_mirror_view(matrices);
  for (int e = 0; e < elements; ++e) {
    for (int k = 0; k < dofs * dofs; ++k) host(e, k / dofs, k % dofs) = k / dofs == k % dofs ? stiffness : -stiffness;
  }
  Kokkos::deep_copy(matrices, host);
  return matrices;
}

TEST(Assembler, SumsElementMatricesAndVectors) {
  const Assembler assembler(bar_dofs(), 3);
  const Crs K = assembler.matrix<double>();
  assembler.assemble(element_matrices(2, 2, 1), K);
  EXPECT_EQ(dense_of(K), bar);
  const Vector f("f", 3);
  assembler.assemble(table_of(2, 2, {1, 2, 3, 4}), f);
  assembler.assemble(Device(), table_of(2, 2, {1, 1, 1, 1}), f, {.add = true});
  EXPECT_EQ(list_of(f), List({2, 7, 5}));
}

TEST(Assembler, TakesSeveralBlocksAndOwnedRows) {
  const auto spring = table_of<int>(1, 1, {0});
  for (const Assembler<Device, int, int>& assembler :
       {Assembler(std::tuple{bar_dofs(), spring}, 3, {.owned_rows = 2}),
        Assembler(Device(), std::vector{bar_dofs(), spring}, 3, AssemblerOptions{2})}) {
    const Crs K = assembler.matrix<double>(Device());
    assembler.assemble(Device(), element_matrices(2, 2, 1), K);
    assembler.assemble(element_matrices(1, 1, 10), K, {.add = true, .block = 1});
    assembler.assemble(element_matrices(1, 1, 20), K, AssembleOptions{true, 1});
    EXPECT_EQ(dense_of(K), List({31, -1, 0, -1, 2, -1}));
  }
}

TEST(TripletAssembler, SumsRepeatedPairs) {
  const auto rows = view_of<int>({1, 0, 1}), columns = view_of<int>({2, 0, 2});
  for (const auto& triplets :
       {TripletAssembler(2, 3, rows, columns), TripletAssembler(Device(), 2, 3, rows, columns)}) {
    const Crs K = triplets.matrix<double>();
    triplets.assemble(view_of({1, 2, 3}), K);
    triplets.assemble(Device(), view_of({1, 1, 1}), K, {.add = true});
    EXPECT_EQ(dense_of(K), List({3, 0, 0, 0, 0, 6}));
  }
}

void add_by_element(const AccumulatorView<double, int, int>& sum) {
  Kokkos::parallel_for(
      2, KOKKOS_LAMBDA(int e) {
        for (int k = 0; k < 4; ++k) sum.add(e, k / 2, k % 2, k / 2 == k % 2 ? 1.0 : -1.0);
      });
}

void add_one(const AccumulatorView<double, int, int>& sum, int row, int column) {
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) { sum.add(row, column, 1.0); });
}

TEST(Accumulator, AddsFromTheApplicationsKernels) {
  const Assembler assembler(bar_dofs(), 3);
  const Crs K = assembler.matrix<double>();
  Accumulator by_element(K, assembler);
  add_by_element(by_element.view(0));
  by_element.finish();
  EXPECT_EQ(dense_of(K), bar);

  Accumulator by_place(K);
  add_one(by_place.view(), 1, 1);
  by_place.finish(Device());
  EXPECT_EQ(dense_of(K).at(4), 3);
  add_one(by_place.view(), 0, 2);
  EXPECT_THROW(by_place.finish(), Error);
}

TEST(Dirichlet, EliminatesAndLiftsEachRightHandSide) {
  const Assembler assembler(bar_dofs(), 3);
  const Crs K = assembler.matrix<double>();
  assembler.assemble(element_matrices(2, 2, 1), K);
  const Dirichlet bc(K, view_of<int>({0, 2}));
  EXPECT_EQ(dense_of(K), List({1, 0, 0, 0, 2, 0, 0, 0, 1}));
  const Vector f("f", 3);
  bc.apply(f, view_of({1, 2}));
  EXPECT_EQ(list_of(f), List({1, 3, 2}));

  assembler.assemble(element_matrices(2, 2, 3), K);
  bc.update_values(K);
  bc.update_values(Device(), K);
  EXPECT_EQ(dense_of(K), List({3, 0, 0, 0, 6, 0, 0, 0, 3}));
  const Kokkos::View<double**, Device> several("several", 3, 2);
  bc.apply(Device(), several, table_of(2, 2, {1, 0, 2, 1}));
  EXPECT_EQ(rows_of(several), List({3, 0, 9, 3, 6, 3}));
}

}  // namespace
}  // namespace released
