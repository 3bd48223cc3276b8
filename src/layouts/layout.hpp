// A layout gives the edges of a graph their places in an array of values. It holds the indices only, so it is built
// once for all precisions; bound to such an array, it is a LinearMap. Edges that do not suit it are left to the
// remainder.
#pragma once

#include <memory>
#include <nonzero/core/detail/linear_map.hpp>

#include "core/half.hpp"
#include "graph/survey.hpp"
#include "layouts/slices/format.hpp"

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

template <class Exec>
class Layout {
 public:
  Layout() = default;
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
  virtual ~Layout() = default;

  /// The place of each edge of the graph that the layout was built from.
  virtual Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const = 0;

  /// Makes the untransposed product of the edges that it holds, over the rows of the graph's nodes. The layout and
  /// `values` must outlive `map`. Padding holds -0, and an entry never does.
  virtual void bind(const float* values, MapPointer<float, Exec>& map) const = 0;
  virtual void bind(const float* values, MapPointer<double, Exec>& map) const = 0;
  virtual void bind(const double* values, MapPointer<double, Exec>& map) const = 0;

  /// Whether its maps make one pass over the values for several columns.
  virtual bool takes_columns() const { return false; }

  /// False on a smaller card than the kernels were built for.
  virtual bool can_launch() const { return true; }

  LayoutSize size;
};

template <class... Arrays>
Index bytes_in(const Arrays&... arrays) {
  return (Index(0) + ... + Index(arrays.size() * sizeof(value_t<Arrays>)));
}

template <class Exec>
using LayoutPointer = std::shared_ptr<const Layout<Exec>>;

// A "half" layout takes a symmetric graph, and stores pairs of mirrored blocks once.

struct SliceWishes {
  std::vector<int> dictionary = {};  // up to 256 offsets of diagonals, ascending
  bool diagonals = false;            // to look for them takes longer than the rest of the building
  /// Rows much longer than their neighbours are left over; with this, only those beyond longest_sliced_row.
  bool keep_uneven = false;
};

template <class Exec>
LayoutPointer<Exec> make_slices(const Exec& exec, const Graph<Exec>& graph, const SliceWishes& wishes);

inline constexpr int scatter_samples = 64;

/// Whether the columns of most slices would be too far apart for codes of 16 bits. `room` has an element for each
/// sample.
template <class Exec>
bool is_too_scattered(const Exec& exec, const GraphView& g, int* room);

// These two take a layout from make_slices.

/// As `bind`, for values of 16 bits, and a layout without a dictionary. Padding holds 0.
template <class Scalar, class Exec>
MapPointer<Scalar, Exec> bind_slices(const Layout<Exec>& slices, const Half* values);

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
