// A layout gives the edges of a graph their places in an array of values, and multiplies by that array.
// It holds the indices only, so it is built once for all precisions. Edges that do not suit it are left to
// the remainder.
#pragma once

#include <memory>
#include <nonzero/core/config.hpp>
#include <nonzero/core/detail/column_map.hpp>
#include <nonzero/core/detail/packets.hpp>
#include <nonzero/core/detail/progress.hpp>
#include <variant>

#include "graph/survey.hpp"
#include "layouts/cpu/kernels.hpp"

namespace nonzero::detail {

/// Places that are no slot: of an edge that the layout does not hold, and of one that it reads from its mirror.
inline constexpr int left_over = -1, mirrored_edge = -2;

struct LayoutSize {
  Index slots = 0;  // values, padding included; above 2^31 - 1 the layout is not built
  Index edges = 0;  // of the graph, that it holds or mirrors
  Index index_bytes_read = 0, index_bytes_held = 0;
  Index vector_elements = 0;            // that it moves beyond reading x and writing y once
  Index row_step = 1, column_step = 1;  // from an edge's place to the other values of its block
  Index planes = 1;                     // equal parts of the values, each of which all threads share
};

/// The values may be narrower than the vectors. Padding holds -0, and an entry never does.
template <class Value, class Scalar>
struct LayoutProduct {
  const Value* values;
  Column<Scalar> column;
  double* dots;  // or null
};

template <class Value, class Scalar>
struct LayoutColumns {
  const Value* values;
  FinishedColumns<Scalar> to;
  PlanCache& scratch;
};
using AnyLayoutColumns =
    std::variant<LayoutColumns<float, float>, LayoutColumns<float, double>, LayoutColumns<double, double>>;

template <class Exec>
class Layout {
 public:
  Layout() = default;
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
  virtual ~Layout() = default;

  /// The place of each edge of the graph that the layout was built from.
  virtual Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const = 0;

  /// Each does the whole finish, and returns how many partial sums it wrote, as ColumnMap::apply_column does.
  virtual Index multiply(const Exec& exec, const LayoutProduct<float, float>& product) const = 0;
  virtual Index multiply(const Exec& exec, const LayoutProduct<float, double>& product) const = 0;
  virtual Index multiply(const Exec& exec, const LayoutProduct<double, double>& product) const = 0;

  /// Whether it has `multiply_columns`, which makes one pass over the values.
  virtual bool takes_columns() const { return false; }
  virtual void multiply_columns(const Exec& exec, const AnyLayoutColumns& product) const = 0;

  /// False on a smaller card than the kernels were built for.
  virtual bool can_launch() const { return true; }

  LayoutSize size;
};

/// A layout whose `run<Block>(exec, product)` is a template over the block size and the precisions. `WithColumns`, it
/// takes LayoutColumns too.
template <class Exec, class Derived, int LargestBlock = largest_block, bool WithColumns = false>
class LayoutOf : public Layout<Exec> {
 public:
  explicit LayoutOf(int block) : block_(block) {}

  int block() const { return block_; }
  bool takes_columns() const override { return WithColumns; }

  Index multiply(const Exec& exec, const LayoutProduct<float, float>& product) const final {
    return dispatch(exec, product);
  }
  Index multiply(const Exec& exec, const LayoutProduct<float, double>& product) const final {
    return dispatch(exec, product);
  }
  Index multiply(const Exec& exec, const LayoutProduct<double, double>& product) const final {
    return dispatch(exec, product);
  }

  void multiply_columns(const Exec& exec, const AnyLayoutColumns& product) const final {
    if constexpr (WithColumns) std::visit([&](const auto& columns) { dispatch(exec, columns); }, product);
  }

 private:
  template <int Block = LargestBlock, template <class, class> class Kind, class Value, class Scalar>
  Index dispatch(const Exec& exec, const Kind<Value, Scalar>& product) const {
    if constexpr (!is_compiled<Value> || !is_compiled<Scalar>) {
      fail("multiply", "this build's NONZERO_SCALARS leaves that scalar out");
    } else if constexpr (Block == 1) {
      return static_cast<const Derived*>(this)->template run<1>(exec, product);
    } else {
      return block_ < Block ? dispatch<Block - 1>(exec, product)
                            : static_cast<const Derived*>(this)->template run<Block>(exec, product);
    }
  }

  int block_;
};

template <class Value, class Scalar>
CpuProduct<Value, Scalar> for_cpu(const LayoutProduct<Value, Scalar>& product) {
  return {product.column, product.values};
}

template <class... Arrays>
Index bytes_in(const Arrays&... arrays) {
  return (Index(0) + ... + Index(arrays.size() * sizeof(value_t<Arrays>)));
}

template <class Exec>
using LayoutPointer = std::shared_ptr<const Layout<Exec>>;

// A "half" layout takes a symmetric graph, and stores pairs of mirrored blocks once.

/// Rows much longer than their neighbours are left over; with `keep_uneven`, only those beyond longest_sliced_row.
template <class Exec>
LayoutPointer<Exec> make_slices(const Exec& exec, const Graph<Exec>& graph, const Survey& survey,
                                bool keep_uneven = false);

/// Of a layout from make_slices.
template <class Exec>
SlicesView view_of_slices(const Layout<Exec>& slices);

/// For one row a node.
template <class Exec>
LayoutPointer<Exec> make_half_tiles(const Exec& exec, const Graph<Exec>& graph);

template <class Exec>
LayoutPointer<Exec> make_diagonals(const Exec& exec, const Graph<Exec>& graph, const Survey& survey, bool half);

template <class Exec>
LayoutPointer<Exec> make_half_blocks(const Exec& exec, const Graph<Exec>& graph);

/// Its products add atomically.
template <class Exec>
LayoutPointer<Exec> make_half_runs(const Exec& exec, const Graph<Exec>& graph);

/// For CPUs only.
LayoutPointer<Kokkos::DefaultHostExecutionSpace> make_rows(const Kokkos::DefaultHostExecutionSpace& exec,
                                                           const Graph<Kokkos::DefaultHostExecutionSpace>& graph,
                                                           bool half);

}  // namespace nonzero::detail
