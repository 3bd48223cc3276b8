// The layout of format.hpp.
#include <algorithm>

#include "layouts/diagonals/gpu_kernel.hpp"
#include "layouts/layout_map.hpp"

namespace nonzero::detail {
namespace {

/// The step of the diagonal with that offset, or -1.
KOKKOS_INLINE_FUNCTION int step_of(const DiagonalsView& d, Index offset) {
  const Index k = bisect(0, d.count, [&](Index s) { return d.steps[s].offset >= offset; });
  return k < d.count && d.steps[k].offset == offset ? static_cast<int>(k) : -1;
}

/// The first row of a CPU thread's part.
Index first_row(const DiagonalsView& d, Index part, Index parts) {
  return smaller<Index>(divide_up(d.rows, 32) * part / parts * 32, d.rows);
}

/// With partial sums, it sums each stretch of rows while the cache still holds it.
template <class Exec, class Value, class Scalar>
Index multiply_on_cpu(const Exec& exec, const CpuKernels<Value, Scalar>& kernels, const DiagonalsView& d,
                      const CpuProduct<Value, Scalar>& product, double* dots) {
  const Index parts = DeviceTraits<Exec>::threads(exec), stretch = dots != nullptr ? 1024 : rows_between_polls;
  const Scalar *const x = product.x, *const y = product.y;
  for_each(dots != nullptr ? "Nonzero::tuned::diagonals_and_dot" : "Nonzero::tuned::diagonals", exec, parts,
           [&](Index part) {
             double dot = 0;
             in_stretches(first_row(d, part, parts), first_row(d, part + 1, parts), stretch,
                          [&](Index first, Index last) {
                            kernels.diagonals(d, product, first, last);
                            if (dots != nullptr) dot += dot_of_range(x, y, first, last);
                          });
             if (dots != nullptr) dots[part] = dot;
           });
  return dots != nullptr ? parts : 0;
}

template <class Exec>
class Diagonals : public LayoutOf<Exec, Diagonals<Exec>> {
 public:
  using Layout<Exec>::size;

  Diagonals(const Exec& exec, const Graph<Exec>& graph, const Survey& survey, bool half)
      : LayoutOf<Exec, Diagonals>(graph) {
    std::vector<int> stored = survey.fullest_offsets(most_surveyed_diagonals, least_diagonal_fill);
    if (half) std::erase_if(stored, [](int offset) { return offset < 0; });
    // An odd number of 32-value lines keeps the planes from competing for the same cache sets.
    const Index pitch = (divide_up(Index(graph.rows) * graph.block, 32) | 1) * 32;
    size.column_step = pitch;
    size.planes = std::ssize(stored) * graph.block;
    size.slots = size.planes * pitch;
    if (size.slots > largest_index<int>) return;

    std::vector<DiagonalStep> steps;
    for (Index k = std::ssize(stored) - 1; half && k >= 0 && stored[k] > 0; --k) {
      steps.push_back({-stored[k], static_cast<int>(k * graph.block * pitch)});
    }
    const auto mirrored = static_cast<int>(steps.size());
    for (Index k = 0; k < std::ssize(stored); ++k)
      steps.push_back({stored[k], static_cast<int>(k * graph.block * pitch)});
    steps_ = uploaded(exec, "Nonzero::diagonals::steps", steps);
    view_ = {graph.rows, graph.cols, static_cast<int>(pitch), static_cast<int>(steps.size()), mirrored, steps_.data()};
    size.index_bytes_read = size.index_bytes_held = bytes_in(steps_);
    size.edges = count_held(exec, graph.view());
  }

  Index count_held(const Exec& exec, const GraphView& g) const {
    const DiagonalsView d = view_;
    return sum_of(
        "Nonzero::diagonals::count", exec, d.count > 0 ? g.rows : 0, NONZERO_LAMBDA(Index node) {
          Index count = 0;
          for (int k = 0; k < d.count; ++k) count += g.find(node, node + d.steps[k].offset) >= 0 ? 1 : 0;
          return count;
        });
  }

  Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const override {
    const auto result = allocate<int, Exec>("Nonzero::diagonals::places", graph.edges());
    const GraphView g = graph.view();
    const DiagonalsView d = view_;
    const int block = graph.block;
    for_each_entry(
        "Nonzero::diagonals::places", exec, graph.offsets, graph.edges(), NONZERO_LAMBDA(Index node, Index e) {
          const int k = step_of(d, g.columns[e] - node);
          result(e) = k < 0            ? left_over
                      : k < d.mirrored ? mirrored_edge
                                       : d.steps[k].first_value + static_cast<int>(node) * block;
        });
    return result;
  }

  /// With blocks, rows are so long that fusing the partial sums would hardly count.
  template <int Block, class Value, class Scalar>
  Index run(const Exec& exec, const Value* values, const Column<Scalar>& column, double* dots) const {
    if constexpr (Block == 1 && on_host<Exec>) {
      if (const auto* kernels = cpu_kernels<Value, Scalar>())
        return multiply_on_cpu(exec, *kernels, view_, {column, values}, dots);
    } else if constexpr (Block == 1) {
      if (dots != nullptr) return multiply_diagonals_and_sum(exec, view_, values, column, dots);
    }
    if (view_.mirrored > 0 || on_host<Exec>) {
      multiply_diagonals<Block, true>(exec, view_, values, column);
    } else if constexpr (!on_host<Exec>) {
      multiply_diagonals<Block, false>(exec, view_, values, column);
    }
    return 0;
  }

 private:
  Array<DiagonalStep, Exec> steps_;
  DiagonalsView view_{};
};

}  // namespace

template <class Exec>
LayoutPointer<Exec> make_diagonals(const Exec& exec, const Graph<Exec>& graph, const Survey& survey, bool half) {
  return std::make_shared<Diagonals<Exec>>(exec, graph, survey, half);
}

#define NONZERO_INSTANTIATE(Exec) \
  template LayoutPointer<Exec> make_diagonals(const Exec&, const Graph<Exec>&, const Survey&, bool);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
