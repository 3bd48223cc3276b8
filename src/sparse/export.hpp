// From a matrix whose blocks are 1 x 1 back to the forms that the rest of the library takes.
#pragma once

#include <nonzero/formats/detail/algebra.hpp>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
GlobalRows<Scalar, Exec> as_global_rows(const Exec& exec, const NodeGraph<Exec>& graph,
                                        const Buffer<wide_t<Scalar>>& values) {
  const auto columns = allocate<Index, Exec>("Nonzero::columns", graph.edges());
  const NodeNumbers numbers = graph.columns.numbers();
  const int* const local = graph.indices.data();
  for_each(
      "Nonzero::sparse::export", exec, graph.edges(),
      NONZERO_LAMBDA(Index e) { columns(e) = numbers.global(local[e]); });
  return {{unchecked, graph.rows.count, graph.columns.own.total(),
           converted<Index, Exec>(exec, "Nonzero::offsets", graph.offsets.view(exec)), columns,
           converted<Scalar, Exec>(exec, "Nonzero::values", values.view(exec))},
          graph.columns.own.count};
}

/// The entries whose columns are from `first` to below `end`, counted from `first`.
template <class Scalar, class Offset, class Exec>
CrsMatrix<Scalar, Exec, int, Offset> columns_between(const Exec& exec, const GraphView& g, const wide_t<Scalar>* values,
                                                     int first, int end) {
  const auto first_at_least = NONZERO_LAMBDA(Index i, int column) {
    return bisect(g.offsets[i], g.offsets[i + 1], [&](Index e) { return g.columns[e] >= column; });
  };
  const auto offsets = allocate<Offset, Exec>("Nonzero::offsets", Index(g.rows) + 1);
  for_each(
      "Nonzero::sparse::export", exec, g.rows,
      NONZERO_LAMBDA(Index i) { offsets(i) = static_cast<Offset>(first_at_least(i, end) - first_at_least(i, first)); });
  const auto columns = allocate<int, Exec>("Nonzero::columns", counts_to_offsets(exec, offsets));
  const auto kept = allocate<Scalar, Exec>("Nonzero::values", length(columns));
  for_each_entry(
      "Nonzero::sparse::export", exec, offsets, length(columns), NONZERO_LAMBDA(Index i, Index e) {
        const Index source = (first == 0 ? g.offsets[i] : first_at_least(i, first)) + e - offsets(i);
        columns(e) = g.columns[source] - first;
        kept(e) = Scalar(values[source]);
      });
  return {unchecked, g.rows, end - first, offsets, columns, kept};
}

/// A map that has only its entries, for a preconditioner to be built from.
template <class Scalar, class Exec>
class EntriesOnly final : public LinearMap<Scalar, Exec> {
 public:
  /// The graph is connected.
  EntriesOnly(const Exec& exec, const NodeGraph<Exec>& graph, const wide_t<Scalar>* values,
              std::shared_ptr<const Ranks> ranks)
      : LinearMap<Scalar, Exec>(graph.rows.count, graph.columns.own.count, std::move(ranks)) {
    const int owned = graph.columns.own.count, all = graph.columns.size();
    SplitMatrix<Scalar, Exec> split{.local = columns_between<Scalar, Index>(exec, graph.view(), values, 0, owned),
                                    .exchange = graph.columns.halo,
                                    .first_row = graph.rows.first};
    if (all > owned) {
      split.ghost = columns_between<Scalar, int>(exec, graph.view(), values, owned, all);
      const auto every_row = filled<int, Exec>(exec, "Nonzero::ghost_rows", graph.rows.count, 1);
      counts_to_offsets(exec, every_row);
      split.ghost_rows = every_row;
    }
    entries_ = std::make_shared<SplitMatrix<Scalar, Exec>>(split);
  }

  Index apply(const Exec& /*exec*/, Op /*op*/, Columns<const Scalar> /*x*/, const Finish<Scalar>& /*finish*/,
              Columns<Scalar> /*y*/) const override {
    fail("multiply", "this operator has entries only");
  }
  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& /*exec*/) const override { return entries_; }

 private:
  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries_;
};

}  // namespace nonzero::detail
