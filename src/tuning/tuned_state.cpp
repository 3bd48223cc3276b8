// Choosing between plain CRS and slices by timing both.
#include <algorithm>
#include <cmath>

#include "core/instantiate.hpp"
#include "tuning/stored.hpp"

namespace nonzero::detail {
namespace {

constexpr const char* plain_choice = "v1:crs";
constexpr const char* slices_choice = "v1:slices";

/// The best of three batches, each long enough for the clock.
template <class Scalar, class Exec>
double seconds_per_product(const Exec& exec, const Pattern<Exec>& pattern, const LinearMap<Scalar, Exec>& map) {
  const auto x = filled<Scalar, Exec>(exec, "Nonzero::tune::x", pattern.cols, Scalar(1));
  const auto y = allocate<Scalar, Exec>("Nonzero::tune::y", pattern.rows);
  const auto time = [&](int products) {
    exec.fence();
    const Kokkos::Timer timer;
    for (int i = 0; i < products; ++i) map.apply(exec, Scalar(1), x.data(), Scalar(0), y.data());
    exec.fence();
    return timer.seconds() / products;
  };
  time(1);
  const int products = static_cast<int>(std::clamp(4e-4 / time(1), 1.0, 32.0));
  return std::min({time(products), time(products), time(products)});
}

template <class Scalar, class Exec>
void copy_vector(const Exec& exec, Index count, const Scalar* from, Index from_stride, Scalar* to, Index to_stride) {
  for_each(
      "Nonzero::tuned::pack", exec, count, NONZERO_LAMBDA(Index i) { to[i * to_stride] = from[i * from_stride]; });
}

}  // namespace

template <class Scalar, class Exec>
TunedState<Scalar, Exec>::TunedState(const Exec& exec, const Pattern<Exec>& source, const Scalar* values,
                                     const TuneOptions& options)
    : pattern(source), choice(options.choice) {
  const Region region("Nonzero::tune");
  const bool measure = choice.empty();
  if (!measure && choice != plain_choice && choice != slices_choice) {
    fail("tune", "the choice '", choice, "' is neither ", plain_choice, " nor ", slices_choice);
  }
  pattern.columns = converted<int, Exec>(exec, "Nonzero::tuned::columns", source.columns);
  const Array<Scalar, Exec> borrowed(const_cast<Scalar*>(values), pattern.entries());
  if constexpr (!is_complex<Scalar>) {
    if (choice != plain_choice && pattern.entries() > 0 && pattern.entries() <= largest_index<int>) {
      const Graph<Exec> graph = sorted_graph(exec, pattern);
      const auto layout = make_slices(exec, graph);
      if (layout->size().slots + pattern.entries() - layout->size().edges <= largest_index<int>) {
        stored = store_in_layout(exec, pattern, values, graph, layout);
      }
    }
  }
  if (choice == slices_choice && !stored.product) {
    fail("tune", "the choice '", choice, "' needs a real matrix with 1 to ", largest_index<int>, " entries");
  }
  if (measure && stored.product) {
    const double plain = seconds_per_product(exec, pattern, *store_plain(exec, pattern, borrowed).product);
    const double slices = seconds_per_product(exec, pattern, *stored.product);
    report = join("crs: ", std::round(plain * 1e7) / 10, " us\nslices: ", std::round(slices * 1e7) / 10, " us\n");
    if (plain <= slices) stored = {};
  }
  choice = stored.product ? slices_choice : plain_choice;
  if (!stored.product)
    stored = store_plain(exec, pattern, converted<Scalar, Exec>(exec, "Nonzero::tuned::values", borrowed));
  report += join("kept ", choice, measure ? ", the fastest\n" : ", as asked\n");
  exec.fence();
}

template <class Scalar, class Exec>
void TunedState<Scalar, Exec>::update_values(const Exec& exec, const Scalar* values) {
  set_values(exec, stored, values, pattern.entries());
}

template <class Scalar, class Exec>
void TunedState<Scalar, Exec>::apply_strided(const Exec& exec, const Product<Scalar, Scalar, Scalar, true>& p) {
  const Index rows = pattern.rows, cols = pattern.cols;
  const auto make = [&] {
    return std::pair(allocate<Scalar, Exec>("Nonzero::tuned::x", cols),
                     allocate<Scalar, Exec>("Nonzero::tuned::y", rows));
  };
  plans.use(exec, 0, make, [&](const auto& packed) {
    Scalar *const x = packed.first.data(), *const y = packed.second.data();
    copy_vector(exec, cols, p.x, p.x_stride, x, 1);
    if (p.beta != Scalar(0)) copy_vector(exec, rows, p.y, p.y_stride, y, 1);
    stored.product->apply(exec, p.alpha, x, p.beta, y);
    copy_vector(exec, rows, y, 1, p.y, p.y_stride);
  });
}

#define NONZERO_INSTANTIATE_SCALAR(Scalar, Exec) template struct TunedState<Scalar, Exec>;
#define NONZERO_INSTANTIATE(Exec) NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE_SCALAR, Exec)
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
