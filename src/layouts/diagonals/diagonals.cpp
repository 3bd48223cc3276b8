// The layout of format.hpp.
#include <algorithm>
#include <nonzero/core/detail/loads.hpp>

#include "core/instantiate.hpp"
#include "layouts/layout.hpp"

namespace nonzero::detail {
namespace {

constexpr std::size_t most_diagonals = 512;

/// The step of the diagonal with that offset, or -1.
KOKKOS_INLINE_FUNCTION int step_of(const DiagonalsView& d, Index offset) {
  const Index k = bisect(0, d.count, [&](Index s) { return d.steps[s].offset >= offset; });
  return k < d.count && d.steps[k].offset == offset ? static_cast<int>(k) : -1;
}

template <int Block, bool Half, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_row(const DiagonalsView& d, const Scalar* values, const Scalar* x,
                                           unsigned row) {
  // Half of a symmetric matrix's loads hit the cache, so a thread needs many in flight to fill the memory's
  // pipeline: on an H100, 3 x 3 blocks took 186 us with 9 loads, 146 with 15 and 137 with 21.
  constexpr int in_flight = Block == 1 ? 9 : 21 / Block;
  const auto pitch = static_cast<unsigned>(d.pitch);
  Scalar sum = 0;
  for (int k = 0; k < d.count; k += in_flight) {
    Scalar a[in_flight * Block], b[in_flight * Block];
    for (int u = 0; u < in_flight; ++u) {
      const DiagonalStep step = d.steps[smaller(k + u, d.count - 1)];
      const unsigned other = row / Block + step.offset;
      const bool inside = k + u < d.count && other < static_cast<unsigned>(d.cols);
      const bool mirror = Half && k + u < d.mirrored;
      const unsigned first = step.first_value + (mirror ? row % Block * pitch + other * Block : row);
      for (unsigned c = 0; c < Block; ++c) {
        const Scalar* const at = values + (first + (mirror ? c : c * pitch));
        a[u * Block + c] = !inside ? 0 : Half ? load_cached(at) : load_once(at);
        b[u * Block + c] = inside ? load_cached(x + other * Block + c) : 0;
      }
    }
    for (int v = 0; v < in_flight * Block; ++v) sum += is_minus_zero(a[v]) ? 0 : a[v] * b[v];
  }
  return sum;
}

template <int Block, bool Half, class Exec, class Scalar>
void multiply_by_row(const Exec& exec, const DiagonalsView& d, const Scalar* values, const Product<Scalar>& product) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<unsigned>, Kokkos::LaunchBounds<256, Block == 1 ? 4 : 2>>;
  Kokkos::parallel_for(
      "Nonzero::tuned::diagonals", Policy(exec, 0, d.rows * Block),
      NONZERO_LAMBDA(unsigned row) { product.store(row, sum_row<Block, Half>(d, values, product.x, row)); });
}

/// For GPUs. Each warp sums for itself: with a sum for each team, its barrier made poisson7:200 40% slower.
template <class Exec, class Scalar>
Index multiply_and_sum_by_team(const Exec& exec, const DiagonalsView& d, const Scalar* values,
                               const Product<Scalar>& product, double* partial_sums) {
  constexpr int lanes = rows_per_partial_sum, threads = 256;
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<threads, 4>>;
  Kokkos::parallel_for(
      "Nonzero::tuned::diagonals_and_dot",
      Policy(exec, static_cast<int>(divide_up(d.rows, threads)), threads / lanes, lanes),
      NONZERO_LAMBDA(const typename Policy::member_type& team) {
        const unsigned first = team.league_rank() * threads + team.team_rank() * lanes;
        if (first >= static_cast<unsigned>(d.rows)) return;
        double dot = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, unsigned{lanes}),
            [&](unsigned lane, double& part) {
              const unsigned row = first + lane;
              if (row >= static_cast<unsigned>(d.rows)) return;
              const Scalar sum = product.y[row] = sum_row<1, true>(d, values, product.x, row);
              part = real_dot(load_cached(product.x + row), sum);
            },
            dot);
        Kokkos::single(Kokkos::PerThread(team), [&] { partial_sums[first / lanes] = dot; });
      });
  return most_partial_sums(exec, d.rows);
}

/// The first row of a CPU thread's part.
Index first_row(const DiagonalsView& d, Index part, Index parts) {
  return smaller<Index>(divide_up(d.rows, 32) * part / parts * 32, d.rows);
}

/// For CPUs: sums each stretch of rows while the cache still holds it.
template <class Exec, class Scalar>
Index multiply_and_sum_by_thread(const Exec& exec, const DiagonalsView& d, const Scalar* values,
                                 const Product<Scalar>& product, double* partial_sums) {
  constexpr Index stretch = 1024;
  const HostKernels<Scalar>* const kernels = host_kernels<Scalar>();
  const Index parts = kernels == nullptr ? 0 : most_partial_sums(exec, d.rows);
  for_each("Nonzero::tuned::diagonals_and_dot", exec, parts, [&](Index part) {
    const Index end = first_row(d, part + 1, parts);
    double dots[4] = {};
    for (Index first = first_row(d, part, parts); first < end; first += stretch) {
      const Index last = smaller(first + stretch, end);
      kernels->diagonals(d, for_host(values, product), first, last);
      Index i = first;
      for (; i + 4 <= last; i += 4) {
        for (int u = 0; u < 4; ++u) dots[u] += real_dot(product.x[i + u], product.y[i + u]);
      }
      for (; i < last; ++i) dots[0] += real_dot(product.x[i], product.y[i]);
    }
    partial_sums[part] = (dots[0] + dots[1]) + (dots[2] + dots[3]);
  });
  return parts;
}

template <class Exec>
class Diagonals : public LayoutOf<Exec, Diagonals<Exec>> {
 public:
  using Layout<Exec>::size;

  Diagonals(const Exec& exec, const Graph<Exec>& graph, const Survey& survey, bool half)
      : LayoutOf<Exec, Diagonals>(graph.block) {
    std::vector<int> stored = survey.fullest_offsets(most_diagonals, least_diagonal_fill);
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
    return find_places(exec, graph);
  }

  Array<int, Exec> find_places(const Exec& exec, const Graph<Exec>& graph) const {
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

  template <int Block, class Scalar>
  void run(const Exec& exec, const Scalar* values, const Product<Scalar>& product) const {
    if constexpr (on_host<Exec> && Block == 1) {
      if (const HostKernels<Scalar>* kernels = host_kernels<Scalar>()) {
        const Index parts = exec.concurrency();
        return for_each("Nonzero::tuned::diagonals", exec, parts, [&](Index part) {
          kernels->diagonals(view_, for_host(values, product), first_row(view_, part, parts),
                             first_row(view_, part + 1, parts));
        });
      }
    }
    if (view_.mirrored > 0 || on_host<Exec>) return multiply_by_row<Block, true>(exec, view_, values, product);
    if constexpr (!on_host<Exec>) multiply_by_row<Block, false>(exec, view_, values, product);
  }

  Index multiply_with_dot(const Exec& exec, const float* values, const Product<float>& product,
                          double* partial_sums) const override {
    return run_with_dot(exec, values, product, partial_sums);
  }
  Index multiply_with_dot(const Exec& exec, const double* values, const Product<double>& product,
                          double* partial_sums) const override {
    return run_with_dot(exec, values, product, partial_sums);
  }

 private:
  /// With blocks, rows are so long that the vectors hardly count.
  template <class Scalar>
  Index run_with_dot(const Exec& exec, const Scalar* values, const Product<Scalar>& product,
                     double* partial_sums) const {
    if (this->block() > 1) return 0;
    if constexpr (on_host<Exec>) {
      return multiply_and_sum_by_thread(exec, view_, values, product, partial_sums);
    } else {
      return multiply_and_sum_by_team(exec, view_, values, product, partial_sums);
    }
  }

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
