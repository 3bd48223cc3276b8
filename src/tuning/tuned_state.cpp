#include "core/instantiate.hpp"
#include "tuning/tuner.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
void copy_vector(const Exec& exec, Index count, const Scalar* from, Index from_stride, Scalar* to, Index to_stride) {
  for_each(
      "Nonzero::tuned::pack", exec, count, NONZERO_LAMBDA(Index i) { to[i * to_stride] = from[i * from_stride]; });
}

}  // namespace

template <class Scalar, class Exec>
TunedState<Scalar, Exec>::TunedState(const Exec& exec, const Pattern<Exec>& source, const Scalar* values,
                                     const TuneOptions& given)
    : pattern(source), options(given) {
  const Region region("Nonzero::tune");
  if (options.expected_products < 0) fail("tune", "expected_products is negative (", options.expected_products, ")");
  if (options.max_bytes < 0) fail("tune", "max_bytes is negative (", options.max_bytes, ")");
  pattern.columns = converted<int, Exec>(exec, "Nonzero::tuned::columns", source.columns);
  stored = Tuner<Scalar, Exec>(exec, pattern, values, options).run();
}

template <class Scalar, class Exec>
void TunedState<Scalar, Exec>::update_values(const Exec& exec, const Scalar* values) {
  const Region region("Nonzero::TunedMatrix::update_values");
  if (Storing<Scalar, Exec>::can_take(exec, stored, values)) {
    return Storing<Scalar, Exec>::set_values(exec, stored, values, pattern.entries());
  }
  // Whoever gave a choice wanted no measuring. The old layout goes only when the new one stands.
  TuneOptions again = options;
  again.reproducible = options.reproducible || !options.choice.empty();
  again.choice.clear();
  Stored<Scalar, Exec> next = Tuner<Scalar, Exec>(exec, pattern, values, again).run();
  next.report =
      join("update_values left ", stored.choice, ", because the values are no longer symmetric\n", next.report);
  Kokkos::fence();  // products on other instances may still be reading it
  stored = next;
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
