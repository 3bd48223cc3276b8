// From the caller's indices to an assembler's plans. For the usual types that is compiled in src/assembly.
#pragma once

#include <nonzero/assembly/detail/elements.hpp>
#include <nonzero/core/detail/columns.hpp>
#include <nonzero/formats/detail/sum_plan.hpp>

namespace nonzero::detail {

template <class Space, class Ordinal, class Offset>
struct AssemblyPlans {
  static constexpr auto skipped = static_cast<Offset>(-1);

  std::vector<ElementBlock> blocks;
  SumPlan<Space, Ordinal, Offset> matrix;
  Buckets<Offset, Space> vector;
  Array<Offset, Space> entry_of_pair;  // or `skipped`
};

/// The dofs of each block, element by local dof, whatever the layout of their View.
template <class Exec, class Dofs>
std::vector<Columns<const value_t<Dofs>>> as_dof_tables(const std::vector<Dofs>& blocks) {
  static_assert(rank_of<Dofs> == 2 && is_index<value_t<Dofs>>,
                "nonzero: element_dofs is a View of integers, element by local dof");
  require_reachable<Exec, Dofs>();
  std::vector<Columns<const value_t<Dofs>>> tables;
  tables.reserve(blocks.size());
  for (const Dofs& block : blocks) tables.push_back(as_columns(block).as_const());
  return tables;
}

/// The caller's dofs and rows are `Given`, and the columns of its triplets `GivenNeighbour`.
template <class Space, class Ordinal, class Offset, class Given = Ordinal, class GivenNeighbour = Given>
struct Planner {
  using Exec = typename Space::execution_space;
  using Dof = std::make_signed_t<Ordinal>;

  static AssemblyPlans<Space, Ordinal, Offset> of_elements(const Exec& exec,
                                                           const std::vector<Columns<const Given>>& tables,
                                                           Index dof_count, Index rows);
  static SumPlan<Space, Ordinal, Offset> of_triplets(const Exec& exec, Index rows, Index cols,
                                                     const Strided<const Given>& row_indices,
                                                     const Strided<const GivenNeighbour>& columns);
};

/// Copies a block's dofs into the list of all, and refuses one that is too large.
template <class Space, class Exec, class Given, class Dof>
void list_dofs(const Exec& exec, const Columns<const Given>& table, Index number, Index dof_count, Dof* list) {
  const Index count = table.rows * table.count;
  const Index bad = first_where(
      "Nonzero::Assembler::dofs", exec, count, NONZERO_LAMBDA(Index k) {
        const auto value = static_cast<Index>(table(k / table.count, k % table.count));
        list[k] = value < 0 ? -1 : static_cast<Dof>(value);
        return value >= dof_count;
      });
  if (bad == count) return;
  const Index e = bad / table.count, i = bad % table.count;
  fail("Assembler", "element_dofs(", e, ", ", i, ") of block ", number, " is ",
       element(exec, Array<const Given, Space>(&table(e, i), 1), 0), ", but dof_count is ", dof_count);
}

template <class Space, class Ordinal, class Offset, class Given, class GivenNeighbour>
AssemblyPlans<Space, Ordinal, Offset> Planner<Space, Ordinal, Offset, Given, GivenNeighbour>::of_elements(
    const Exec& exec, const std::vector<Columns<const Given>>& tables, Index dof_count, Index rows) {
  require_fits<Dof>("Assembler", "dof_count", dof_count);
  if (rows < 0 || rows > dof_count) fail("Assembler", "owned_rows is ", rows, ", but dof_count is ", dof_count);

  AssemblyPlans<Space, Ordinal, Offset> maps;
  Index pairs = 0, listed = 0;
  for (const Columns<const Given>& table : tables) {
    const ElementBlock block{table.rows, table.count, pairs, listed};
    if (block.dofs > most_element_dofs) {
      fail("Assembler", "element_dofs has ", block.dofs, " dofs an element, more than ", most_element_dofs,
           "; its first index must be the element");
    }
    maps.blocks.push_back(block);
    pairs += block.pairs();
    listed += block.elements * block.dofs;
  }
  require_fits<Offset>("Assembler", "the number of entries in all element matrices", pairs);

  const auto dofs = allocate<Dof, Space>("Nonzero::Assembler::dofs", listed);
  {
    const auto row_of = allocate<Dof, Space>("Nonzero::Assembler::rows", pairs);
    const auto column_of = allocate<Ordinal, Space>("Nonzero::Assembler::columns", pairs);
    for (std::size_t b = 0; b < maps.blocks.size(); ++b) {
      const ElementBlock block = maps.blocks[b];
      list_dofs<Space>(exec, tables[b], Index(b), dof_count, dofs.data() + block.first_dof);
      for_each(
          "Nonzero::Assembler::pairs", exec, block.pairs(), NONZERO_LAMBDA(Index k) {
            const auto area = static_cast<Offset>(block.dofs * block.dofs);
            const Dof* const own = &dofs(block.first_dof + Index(Offset(k) / area) * block.dofs);
            const LocalPair pair = numbered_pair(static_cast<int>(Offset(k) % area));
            row_of(block.first_pair + k) = own[pair.i] < rows && own[pair.j] >= 0 ? own[pair.i] : -1;
            column_of(block.first_pair + k) = static_cast<Ordinal>(own[pair.j]);
          });
    }
    maps.matrix = make_sum_plan<Space, Offset>(exec, rows, dof_count, pairs, row_of.data(), column_of.data());
  }
  maps.vector = bucket_by<Offset, Space>(
      exec, listed, rows, NONZERO_LAMBDA(Index k) { return dofs(k) < rows ? Index(dofs(k)) : Index(-1); });

  maps.entry_of_pair = filled<Offset, Space>(exec, "Nonzero::Assembler::entries", pairs, maps.skipped);
  Offset* const entry_of = maps.entry_of_pair.data();
  const Offset* const sources = maps.matrix.sources.items.data();
  for_each_entry(
      "Nonzero::Assembler::entries", exec, maps.matrix.sources.offsets, length(maps.matrix.sources.items),
      NONZERO_LAMBDA(Index entry, Index k) { entry_of[sources[k]] = static_cast<Offset>(entry); });
  wait_for(exec);
  return maps;
}

template <class Space, class Ordinal, class Offset, class Given, class GivenNeighbour>
SumPlan<Space, Ordinal, Offset> Planner<Space, Ordinal, Offset, Given, GivenNeighbour>::of_triplets(
    const Exec& exec, Index rows, Index cols, const Strided<const Given>& row_indices,
    const Strided<const GivenNeighbour>& columns) {
  constexpr const char* function = "TripletAssembler";
  require_fits<Dof>(function, "rows", rows);
  require_fits<Dof>(function, "cols", cols);
  const Index count = columns.length;
  require_fits<Offset>(function, "the number of triplets", count);
  require_length(function, "row_indices", row_indices.length, count, "as many as columns");

  const auto row_of = allocate<Dof, Space>("Nonzero::TripletAssembler::rows", count);
  const auto column_of = allocate<Ordinal, Space>("Nonzero::TripletAssembler::columns", count);
  const Index bad = first_where(
      "Nonzero::TripletAssembler::check", exec, count, NONZERO_LAMBDA(Index k) {
        const auto i = Index(row_indices[k]), j = Index(columns[k]);
        row_of(k) = i < 0 || j < 0 ? -1 : static_cast<Dof>(i);
        column_of(k) = static_cast<Ordinal>(j);
        return i >= rows || j >= cols;
      });
  if (bad < count) {
    fail(function, "triplet ", bad, " is at (",
         Index(element(exec, Array<const Given, Space>(&row_indices[bad], 1), 0)), ", ",
         Index(element(exec, Array<const GivenNeighbour, Space>(&columns[bad], 1), 0)), "), outside the ", rows, " x ",
         cols, " matrix");
  }
  return make_sum_plan<Space, Offset>(exec, rows, cols, count, row_of.data(), column_of.data());
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  extern template CrsMatrix<Scalar, Exec> SumPlan<Exec, int, int>::matrix<Scalar, Exec>(const Exec&) const;
NONZERO_FOR_SCALARS_AND_SPACES
#undef NONZERO_INSTANTIATE
#define NONZERO_INSTANTIATE(Exec)                                                                                \
  extern template struct Planner<Exec, int, int>;                                                                \
  extern template struct Planner<Exec, int, Index>;                                                              \
  extern template struct Planner<Exec, Index, Index>;                                                            \
  extern template void require_pattern(const Exec&, const char*, const char*, const CrsPattern<Exec, int, int>&, \
                                       const CrsPattern<Exec, int, int>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)
#undef NONZERO_INSTANTIATE

}  // namespace nonzero::detail
