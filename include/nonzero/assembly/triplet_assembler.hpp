// Assembler's reusable map, for a plain list of (row, column) pairs whose values change.
#pragma once

#include <nonzero/assembly/assembler.hpp>

namespace nonzero {

template <class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class TripletAssembler {
  using Exec = typename Space::execution_space;
  using Index = detail::Index;

 public:
  TripletAssembler() = default;

  /// Pairs may come in any order and may repeat. One with a negative index is skipped.
  template <detail::AnyView Rows, detail::AnyView Columns>
  TripletAssembler(const Exec& exec, Index rows, Index cols, const Rows& row_indices, const Columns& columns)
      : count_(detail::length(columns)) {
    using RowIndex = detail::value_t<Rows>;
    using NeighbourIndex = detail::value_t<Columns>;
    static_assert(detail::rank_of<Rows> == 1 && detail::rank_of<Columns> == 1 && detail::is_index<RowIndex> &&
                      detail::is_index<NeighbourIndex>,
                  "nonzero: row_indices and columns are rank-1 Views of integers");
    detail::require_reachable<Exec, Rows, Columns>();
    map_ = detail::Planner<Space, Ordinal, Offset, RowIndex, NeighbourIndex>::of_triplets(
        exec, rows, cols, {row_indices.data(), detail::length(row_indices), Index(row_indices.stride(0))},
        {columns.data(), count_, Index(columns.stride(0))});
  }
  template <detail::AnyView Rows, detail::AnyView Columns>
  TripletAssembler(Index rows, Index cols, const Rows& row_indices, const Columns& columns)
      : TripletAssembler(Exec(), rows, cols, row_indices, columns) {}

  /// The pattern, sorted, with zero values.
  template <class Scalar>
  CrsMatrix<Scalar, Space, Ordinal, Offset> matrix(const Exec& exec = Exec()) const {
    return map_.template matrix<Scalar>(exec);
  }

  /// `values(k)` goes to pair k.
  template <detail::AnyView Values, class Scalar>
  void assemble(const Exec& exec, const Values& values, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K,
                const AssembleOptions& options = {}) const {
    constexpr const char* function = "TripletAssembler::assemble";
    static_assert(detail::rank_of<Values> == 1, "nonzero: the values of triplets are a View of rank 1");
    if (options.block != 0) detail::fail(function, "block is ", options.block, ", but triplets have only block 0");
    detail::require_length(function, "values", detail::length(values), count_, "one for each pair");
    detail::check_assembly<Exec>(function, values, K.values());
    detail::require_pattern(exec, function, "K", detail::pattern_of(K), map_.pattern());
    detail::sum_buckets(exec, map_.sources, 0, count_,
                        detail::Listed<detail::value_t<Values>>{values.data(), Index(values.stride(0))},
                        K.values().data(), 1, options.add);
  }
  template <detail::AnyView Values, class Scalar>
  void assemble(const Values& values, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K,
                const AssembleOptions& options = {}) const {
    assemble(Exec(), values, K, options);
  }

 private:
  detail::SumPlan<Space, Ordinal, Offset> map_;
  Index count_ = 0;
};

template <detail::AnyView Rows, detail::AnyView Columns>
TripletAssembler(detail::Index, detail::Index, Rows, Columns)
    -> TripletAssembler<detail::space_of_t<Columns>, detail::value_t<Columns>>;
template <detail::ExecutionSpace Exec, detail::AnyView Rows, detail::AnyView Columns>
TripletAssembler(Exec, detail::Index, detail::Index, Rows, Columns)
    -> TripletAssembler<detail::space_of_t<Columns, Exec>, detail::value_t<Columns>>;

}  // namespace nonzero
