// Assembler's reusable map, for a plain list of (row, column) pairs whose values change.
#pragma once

#include <nonzero/assembly/assembler.hpp>

namespace nonzero {
namespace detail {

template <class Space, class Ordinal, class Offset, class Exec, class Rows, class Columns>
SumPlan<Space, Ordinal, Offset> map_triplets(const Exec& exec, Index rows, Index cols, const Rows& row_indices,
                                             const Columns& columns) {
  constexpr const char* function = "TripletAssembler";
  static_assert(rank_of<Rows> == 1 && rank_of<Columns> == 1 && is_index<value_t<Rows>> && is_index<value_t<Columns>>,
                "nonzero: row_indices and columns are rank-1 Views of integers");
  using Signed = std::make_signed_t<Ordinal>;
  require_reachable<Exec, Rows, Columns>();
  require_fits<Signed>(function, "rows", rows);
  require_fits<Signed>(function, "cols", cols);
  const Index count = length(columns);
  require_fits<Offset>(function, "the number of triplets", count);
  require_length(function, "row_indices", length(row_indices), count, "as many as columns");

  const auto row_of = allocate<Signed, Space>("Nonzero::TripletAssembler::rows", count);
  const auto column_of = converted<Ordinal, Space>(exec, "Nonzero::TripletAssembler::columns", columns);
  const Index bad = first_where(
      "Nonzero::TripletAssembler::check", exec, count, NONZERO_LAMBDA(Index k) {
        const auto i = Index(row_indices(k)), j = Index(columns(k));
        row_of(k) = i < 0 || j < 0 ? -1 : static_cast<Signed>(i);
        return i >= rows || j >= cols;
      });
  if (bad < count) {
    const auto at = [&](const auto& view) {
      return element(exec, converted<Index, Space>(exec, "Nonzero::index", view), bad);
    };
    fail(function, "triplet ", bad, " is at (", at(row_indices), ", ", at(columns), "), outside the ", rows, " x ",
         cols, " matrix");
  }
  return make_sum_plan<Space, Offset>(exec, rows, cols, count, row_of.data(), column_of.data());
}

}  // namespace detail

template <class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class TripletAssembler {
  using Exec = typename Space::execution_space;
  using Index = detail::Index;

 public:
  TripletAssembler() = default;

  /// Pairs may come in any order and may repeat. One with a negative index is skipped.
  template <detail::AnyView Rows, detail::AnyView Columns>
  TripletAssembler(const Exec& exec, Index rows, Index cols, const Rows& row_indices, const Columns& columns)
      : map_(detail::map_triplets<Space, Ordinal, Offset>(exec, rows, cols, row_indices, columns)),
        count_(detail::length(columns)) {}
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
