#include "core/instantiate.hpp"
#include "tuning/tuner.hpp"

namespace nonzero::detail {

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
CrsMatrix<Scalar, Exec, int, Index> TunedState<Scalar, Exec>::untuned(const Exec& exec) const {
  const auto values = allocate<Scalar, Exec>("Nonzero::values", pattern.entries());
  const MappedValues<Scalar> mapped = arrays().values;
  for_each(
      "Nonzero::tuned::get_values", exec, pattern.entries(), NONZERO_LAMBDA(Index e) { values(e) = mapped[e]; });
  return {unchecked, pattern.rows, pattern.cols, pattern.offsets, pattern.columns, values};
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct TunedState<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
