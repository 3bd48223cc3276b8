// Copies Tpetra's local rows, which mix owned columns and ghosts, into the two blocks of a DistributedMatrix.
#pragma once

#include <Tpetra_CrsGraph.hpp>

#include "trilinos/maps.hpp"

namespace nonzero::detail {

/// A rank's rows of a matrix of dense blocks. A CrsMatrix has blocks of 1 x 1.
template <class Value>
struct TpetraRows {
  const Tpetra::CrsGraph<>* graph = nullptr;  // its maps count blocks
  Tpetra::CrsGraph<>::local_graph_device_type pattern;
  Kokkos::View<const Value*, TpetraDevice> values;
  int block = 1;
  bool by_rows = true;  // the order within a block
};

/// ColumnPlaces for kernels.
struct PlaceOfColumn {
  int same;
  const int* others;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int column) const {
    return column < same ? column : others[column - same];
  }
};

/// The arrays of one of the two blocks, for kernels.
template <class Value>
struct BlockArrays {
  int *offsets, *columns;
  Value* values;
};

template <class Value>
struct TpetraBlocks {
  CrsMatrix<Value, TpetraExec> local, ghost;
};

/// The offsets of the rows' blocks that lie in ghost columns.
template <class Value>
Array<int, TpetraExec> ghost_offsets(const TpetraExec& exec, const TpetraRows<Value>& A, Index nodes,
                                     PlaceOfColumn place_of, bool has_ghosts) {
  const auto counts = filled<int, TpetraExec>(exec, "Nonzero::from_tpetra::ghost_offsets", nodes + 1);
  if (!has_ghosts) return counts;
  const auto* const offsets = A.pattern.row_map.data();
  const int* const columns = A.pattern.entries.data();
  for_each(
      "Nonzero::from_tpetra::count", exec, nodes, NONZERO_LAMBDA(Index i) {
        int count = 0;
        for (auto e = offsets[i]; e < offsets[i + 1]; ++e) count += place_of(columns[e]) < 0 ? 1 : 0;
        counts(i) = count;
      });
  counts_to_offsets(exec, counts);
  return counts;
}

/// `Size` is the size of the blocks, or 0 for any.
template <int Size, class Value>
void copy_rows(const TpetraExec& exec, const TpetraRows<Value>& A, Index nodes, PlaceOfColumn place_of,
               const int* ghosts_before, BlockArrays<Value> local, BlockArrays<Value> ghost) {
  const auto* const offsets = A.pattern.row_map.data();
  const int* const columns = A.pattern.entries.data();
  const Value* const values = A.values.data();
  const int size = A.block, row_step = A.by_rows ? size : 1, column_step = A.by_rows ? 1 : size;
  for_each_element(
      "Nonzero::from_tpetra::copy", exec, nodes, size, NONZERO_LAMBDA(Index node, int r) {
        const int block = Size > 0 ? Size : size;
        const auto begin = static_cast<int>(offsets[node]), end = static_cast<int>(offsets[node + 1]);
        const int before = ghosts_before[node], ghosts = ghosts_before[node + 1] - before;
        int in_local = ((begin - before) * block + r * (end - begin - ghosts)) * block;
        int in_ghost = (before * block + r * ghosts) * block;
        for (int e = begin; e < end; ++e) {
          const int place = place_of(columns[e]);
          for (int c = 0; c < block; ++c) {
            const Value value = values[e * block * block + r * row_step + c * column_step];
            if (place >= 0) {
              local.columns[in_local] = place * block + c;
              local.values[in_local++] = value;
            } else {
              ghost.columns[in_ghost] = (-1 - place) * block + c;
              ghost.values[in_ghost++] = value;
            }
          }
        }
        local.offsets[node * block + r + 1] = in_local;
        ghost.offsets[node * block + r + 1] = in_ghost;
      });
}

/// It communicates nothing. The `nodes` are A's rows of blocks, and the `owned` ones its local block's columns. Errors
/// take a column's global index from `column_map`.
template <class Value>
TpetraBlocks<Value> split_rows(const char* function, const TpetraRows<Value>& A, Index nodes, Index owned,
                               const ColumnPlaces& places, const TpetraMap& column_map) {
  const TpetraExec exec;
  const Index edges = nodes == 0 ? 0 : Index(element(exec, A.pattern.row_map, nodes)), area = Index(A.block) * A.block;
  require_fits<int>(function, "the number of entries on one rank", edges * area);
  const auto others = uploaded(exec, "Nonzero::from_tpetra::places", places.others);
  const PlaceOfColumn place_of{places.same, others.data()};
  if (std::ranges::count(places.others, ColumnPlaces::nowhere) > 0) {
    const int* const columns = A.pattern.entries.data();
    const Index lost = first_where(
        "Nonzero::from_tpetra::check", exec, edges,
        NONZERO_LAMBDA(Index e) { return place_of(columns[e]) == ColumnPlaces::nowhere; });
    if (lost < edges) {
      fail(function, "A has an entry in the column with the global index ",
           column_map.getGlobalElement(element(exec, A.pattern.entries, lost)), ", which its domain map lacks");
    }
  }

  const auto ghosts_before = ghost_offsets(exec, A, nodes, place_of, !places.ghosts.empty());
  const Index ghost_edges = element(exec, ghosts_before, nodes), rows = nodes * A.block;
  const auto make = [&](Index cols, Index entries, BlockArrays<Value>& arrays) {
    const auto offsets = allocate<int, TpetraExec>("Nonzero::from_tpetra::row_offsets", rows + 1);
    const auto columns = allocate<int, TpetraExec>("Nonzero::from_tpetra::columns", entries);
    const auto values = allocate<Value, TpetraExec>("Nonzero::from_tpetra::values", entries);
    fill(exec, offsets.data(), 1, 0);
    arrays = {offsets.data(), columns.data(), values.data()};
    return CrsMatrix<Value, TpetraExec>(exec, unchecked, rows, cols * A.block, offsets, columns, values);
  };
  BlockArrays<Value> local{}, ghost{};
  const TpetraBlocks<Value> blocks{make(owned, (edges - ghost_edges) * area, local),
                                   make(std::ssize(places.ghosts), ghost_edges * area, ghost)};
  const auto copy = A.block == 1 ? copy_rows<1, Value> : copy_rows<0, Value>;
  copy(exec, A, nodes, place_of, ghosts_before.data(), local, ghost);
  wait_for(exec);
  return blocks;
}

}  // namespace nonzero::detail
