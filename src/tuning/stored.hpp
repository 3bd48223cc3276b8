// Putting a matrix's values into a layout, which makes it a LinearMap.
#pragma once

#include <nonzero/multiply/multiply.hpp>

#include "tuning/entry_map.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec, class Offset>
class PlainMap final : public LinearMap<Scalar, Exec> {
 public:
  PlainMap(const Exec& exec, const Pattern<Exec>& pattern, const Array<Scalar, Exec>& values)
      : matrix_(unchecked, pattern.rows, pattern.cols,
                converted<Offset, Exec>(exec, "Nonzero::tuned::offsets", pattern.offsets), pattern.columns, values) {}

  void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const override {
    Multiply<decltype(matrix_), Exec>::apply(exec, alpha, matrix_, Array<const Scalar, Exec>(x, matrix_.cols()), beta,
                                             Array<Scalar, Exec>(y, matrix_.rows()), Op::none);
  }

 private:
  CrsMatrix<Scalar, Exec, int, Offset> matrix_;
};

/// CRS on the default dispatch, over `values` themselves.
template <class Scalar, class Exec>
Stored<Scalar, Exec> store_plain(const Exec& exec, const Pattern<Exec>& pattern, const Array<Scalar, Exec>& values) {
  const Index bytes = pattern.entries() * Index(sizeof(Scalar) + 4) + 4 * pattern.rows;
  if (pattern.entries() > largest_index<int>) {
    return {values, {}, std::make_shared<PlainMap<Scalar, Exec, Index>>(exec, pattern, values), bytes};
  }
  return {values, {}, std::make_shared<PlainMap<Scalar, Exec, int>>(exec, pattern, values), bytes};
}

/// Makes the portable CRS kernel add to the listed rows.
template <class Scalar>
struct RemainderProduct : Product<Scalar> {
  const int* rows;

  KOKKOS_FORCEINLINE_FUNCTION void add(Index i, const Scalar& sum) const { Product<Scalar>::add(rows[i], sum); }
  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, const Scalar& sum) const { add(i, sum); }
};

template <class Scalar, class Exec>
class LayoutMap final : public LinearMap<Scalar, Exec> {
 public:
  LayoutMap(std::shared_ptr<const Layout<Exec>> layout, const Remainder<Exec>& remainder,
            const Array<Scalar, Exec>& values)
      : layout_(std::move(layout)), remainder_(remainder), values_(values) {}

  void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const override {
    const Product<Scalar> product{alpha, beta, x, y};
    layout_->multiply(exec, values_.data(), product);
    const Index entries = length(remainder_.columns);
    if (entries == 0) return;
    const CrsArrays<int, int, const Scalar*> rest{length(remainder_.rows),
                                                  0,
                                                  entries,
                                                  remainder_.offsets.data(),
                                                  remainder_.columns.data(),
                                                  values_.data() + length(values_) - entries};
    multiply_crs(exec, rest, RemainderProduct<Scalar>{product, remainder_.rows.data()}, plans_);
  }

 private:
  std::shared_ptr<const Layout<Exec>> layout_;
  Remainder<Exec> remainder_;
  Array<Scalar, Exec> values_;
  mutable PlanCache plans_;
};

template <class Scalar, class Exec>
void set_values(const Exec& exec, const Stored<Scalar, Exec>& stored, const Scalar* from, Index entries) {
  Scalar* const to = stored.values.data();
  const int* const slots = stored.slots.data();
  for_each(
      "Nonzero::tuned::set_values", exec, entries,
      NONZERO_LAMBDA(Index e) { to[slots == nullptr ? e : slots[e]] = from[e]; });
}

template <class Scalar, class Exec>
Stored<Scalar, Exec> store_in_layout(const Exec& exec, const Pattern<Exec>& pattern, const Scalar* values,
                                     const Graph<Exec>& graph, const std::shared_ptr<const Layout<Exec>>& layout) {
  const EntryMap<Exec> map = map_entries(exec, pattern, graph, *layout);
  // Filling in equal shares also places each page with the thread that will read it.
  const auto held =
      filled<Scalar, Exec>(exec, "Nonzero::tuned::values", layout->size().slots + length(map.remainder.columns));
  const Stored<Scalar, Exec> stored{
      held, map.slots, std::make_shared<LayoutMap<Scalar, Exec>>(layout, map.remainder, held),
      length(held) * Index(sizeof(Scalar)) + layout->size().index_bytes + 4 * length(map.remainder.columns)};
  set_values(exec, stored, values, pattern.entries());
  return stored;
}

}  // namespace nonzero::detail
