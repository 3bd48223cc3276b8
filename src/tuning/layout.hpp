// A layout gives the edges of a graph their places in an array of values, and multiplies by that array.
// It holds the indices only, so it is built once for both precisions. Edges that do not suit it are left to
// the remainder.
#pragma once

#include <memory>
#include <nonzero/core/config.hpp>

#include "tuning/graph.hpp"

namespace nonzero::detail {

/// The place of an edge that the layout does not hold.
inline constexpr int left_over = -1;

struct LayoutSize {
  Index slots = 0;        // values, padding included
  Index edges = 0;        // of the graph, that it holds
  Index index_bytes = 0;  // read by each product
};

template <class Exec>
class Layout {
 public:
  Layout() = default;
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
  virtual ~Layout() = default;

  virtual LayoutSize size() const = 0;

  /// The slot of each edge of the graph that the layout was built from.
  virtual Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const = 0;

  virtual void multiply(const Exec& exec, const float* values, const Product<float>& product) const = 0;
  virtual void multiply(const Exec& exec, const double* values, const Product<double>& product) const = 0;
};

/// A layout whose `run(exec, values, product)` is a template over the precision.
template <class Exec, class Derived>
class LayoutOf : public Layout<Exec> {
 public:
  void multiply(const Exec& exec, const float* values, const Product<float>& product) const final {
    if constexpr (NONZERO_HAS_FLOAT == 1) static_cast<const Derived*>(this)->run(exec, values, product);
  }
  void multiply(const Exec& exec, const double* values, const Product<double>& product) const final {
    if constexpr (NONZERO_HAS_DOUBLE == 1) static_cast<const Derived*>(this)->run(exec, values, product);
  }
};

template <class Exec>
std::shared_ptr<const Layout<Exec>> make_slices(const Exec& exec, const Graph<Exec>& graph);

}  // namespace nonzero::detail
