#include "tuning/stored.hpp"

#include <nonzero/multiply/multiply.hpp>

#include "core/instantiate.hpp"
#include "layouts/entry_map.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec, class Offset>
class PlainMap final : public LinearMap<Scalar, Exec> {
 public:
  PlainMap(const Exec& exec, const Pattern<Exec>& pattern, const Array<Scalar, Exec>& values, bool portable)
      : matrix_(unchecked, pattern.rows, pattern.cols,
                converted<Offset, Exec>(exec, "Nonzero::tuned::offsets", pattern.offsets), pattern.columns, values),
        portable_(portable) {}

  void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const override {
    const Array<const Scalar, Exec> in(x, matrix_.cols());
    const Array<Scalar, Exec> out(y, matrix_.rows());
    if (portable_) return ByColumn<CrsKernel>::apply(exec, alpha, matrix_, in, beta, out, Op::none);
    Multiply<decltype(matrix_), Exec>::apply(exec, alpha, matrix_, in, beta, out, Op::none);
  }

 private:
  CrsMatrix<Scalar, Exec, int, Offset> matrix_;
  bool portable_;
};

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
  LayoutMap(LayoutPointer<Exec> layout, const Remainder<Exec>& remainder, const Array<Scalar, Exec>& values)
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
                                                  values_.data() + layout_->size.slots};
    multiply_crs(exec, rest, RemainderProduct<Scalar>{product, remainder_.rows.data()}, plans_);
  }

  Index apply_with_dot(const Exec& exec, const Scalar* x, Scalar* y, double* partial_sums) const override {
    const Index count = length(remainder_.columns) > 0
                            ? 0
                            : layout_->multiply_with_dot(exec, values_.data(), {1, 0, x, y}, partial_sums);
    if (count == 0) apply(exec, 1, x, 0, y);
    return count;
  }

 private:
  LayoutPointer<Exec> layout_;
  Remainder<Exec> remainder_;
  Array<Scalar, Exec> values_;
  mutable PlanCache plans_;
};

/// Stores x's node `source[i]` as y's node i. Gathering both ways keeps all writes in order.
template <class Scalar, class Exec>
void permute(const Exec& exec, const Array<int, Exec>& source, unsigned block, const Product<Scalar>& product) {
  // Each thread of a GPU has several loads in flight.
  constexpr unsigned lanes = on_host<Exec> ? 1 : 32, steps = 4;
  const int* const from = source.data();
  const auto count = static_cast<unsigned>(length(source) * block);
  for_each(
      "Nonzero::tuned::permute", exec, divide_up(count, lanes * steps) * lanes, NONZERO_LAMBDA(Index thread) {
        const unsigned first = unsigned(thread) / lanes * lanes * steps + unsigned(thread) % lanes;
        Scalar found[steps];
        for (unsigned u = 0; u < steps; ++u) {
          const unsigned i = smaller(first + u * lanes, count - 1);
          found[u] = product.x[block == 1 ? from[i] : from[i / block] * block + i % block];
        }
        for (unsigned u = 0; u < steps && first + u * lanes < count; ++u) product.store(first + u * lanes, found[u]);
      });
}

/// Hides a numbering of its own from the caller.
template <class Scalar, class Exec>
class ReorderedMap final : public LinearMap<Scalar, Exec> {
 public:
  ReorderedMap(std::shared_ptr<const LinearMap<Scalar, Exec>> inner, const Graph<Exec>& graph)
      : inner_(std::move(inner)), new_of_old_(graph.new_of_old), old_of_new_(graph.old_of_new), block_(graph.block) {}

  void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const override {
    const Index rows = length(new_of_old_) * block_;
    with_scratch_vectors<Scalar>(exec, plans_, rows, rows, [&](Scalar* own_x, Scalar* own_y) {
      permute<Scalar>(exec, old_of_new_, block_, {1, 0, x, own_x});
      inner_->apply(exec, 1, own_x, 0, own_y);
      permute<Scalar>(exec, new_of_old_, block_, {alpha, beta, own_y, y});
    });
  }

  typename LinearMap<Scalar, Exec>::Reordering reordering() const override {
    return {inner_.get(), old_of_new_.data(), block_};
  }

 private:
  std::shared_ptr<const LinearMap<Scalar, Exec>> inner_;
  Array<int, Exec> new_of_old_, old_of_new_;
  int block_;
  mutable PlanCache plans_;
};

/// All padding. Filling each plane in equal shares places its pages with the threads that will read them.
template <class Scalar, class Exec>
Array<Scalar, Exec> padded_values(const Exec& exec, const LayoutSize& size, Index remainder) {
  const auto values = allocate<Scalar, Exec>("Nonzero::tuned::values", size.slots + remainder);
  const Index planes = on_host<Exec> ? size.planes : 1;
  for (Index p = 0; p < planes; ++p)
    fill(exec, values.data() + size.slots / planes * p, size.slots / planes, -Scalar(0));
  fill(exec, values.data() + size.slots, remainder, Scalar(0));
  return values;
}

}  // namespace

template <class Scalar, class Exec>
Stored<Scalar, Exec> Storing<Scalar, Exec>::plain(const Exec& exec, const Pattern<Exec>& pattern,
                                                  const Array<Scalar, Exec>& values, const Candidate<Exec>& candidate) {
  const bool portable = candidate.choice.kind == Choice::crs_portable;
  if (pattern.entries() > largest_index<int>) {
    return {
        values, {}, std::make_shared<PlainMap<Scalar, Exec, Index>>(exec, pattern, values, portable), candidate.moved};
  }
  return {values, {}, std::make_shared<PlainMap<Scalar, Exec, int>>(exec, pattern, values, portable), candidate.moved};
}

template <class Scalar, class Exec>
Stored<Scalar, Exec> Storing<Scalar, Exec>::in_layout(const Exec& exec, const SortedPattern<Exec>& source,
                                                      const Scalar* values, const Candidate<Exec>& candidate) {
  if constexpr (is_complex<Scalar>) {
    refuse(candidate.choice, "its layout is for real values");
  } else {
    const bool half = candidate.choice.is_half();
    const EntryMap<Exec> map = map_entries(exec, source, candidate.graph, *candidate.layout, half);
    const auto held = padded_values<Scalar>(exec, candidate.layout->size, length(map.remainder.columns));
    Stored<Scalar, Exec> stored{held, map.slots,
                                std::make_shared<LayoutMap<Scalar, Exec>>(candidate.layout, map.remainder, held),
                                candidate.moved, half};
    if (candidate.choice.reordered)
      stored.product = std::make_shared<ReorderedMap<Scalar, Exec>>(stored.product, candidate.graph);
    set_values(exec, stored, values, source.pattern.entries());
    return stored;
  }
}

template <class Scalar, class Exec>
bool Storing<Scalar, Exec>::is_symmetric(const Exec& exec, const SortedPattern<Exec>& source, const Scalar* values) {
  if (source.pattern.rows != source.pattern.cols || source.has_repeats()) return false;
  const EntryFinder entry_at = source.finder();
  const int* const columns = source.pattern.columns.data();
  return !any_entry(
      "Nonzero::tune::is_symmetric", exec, source.pattern.offsets, source.pattern.entries(),
      NONZERO_LAMBDA(Index row, Index e) {
        const int mirror = entry_at(columns[e], row);
        return mirror < 0 || (mirror < e && values[mirror] != values[e]);
      });
}

template <class Scalar, class Exec>
bool Storing<Scalar, Exec>::can_take(const Exec& exec, const Stored<Scalar, Exec>& stored, const Scalar* values) {
  const int* const slots = stored.slots.data();
  if (!stored.half) return true;
  const auto differs = NONZERO_LAMBDA(Index e) { return slots[e] < 0 && values[~slots[e]] != values[e]; };
  return first_where("Nonzero::tuned::still_symmetric", exec, length(stored.slots), differs) == length(stored.slots);
}

template <class Scalar, class Exec>
void Storing<Scalar, Exec>::set_values(const Exec& exec, const Stored<Scalar, Exec>& stored, const Scalar* values,
                                       Index entries) {
  Scalar* const to = stored.values.data();
  const int* const slots = stored.slots.data();
  for_each(
      "Nonzero::tuned::set_values", exec, entries, NONZERO_LAMBDA(Index e) {
        const Index slot = slots == nullptr ? e : slots[e];
        if (slot >= 0) to[slot] = values[e] == Scalar(0) ? Scalar(0) : values[e];  // -0 is kept for padding
      });
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct Storing<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
