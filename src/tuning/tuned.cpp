#include "tuning/tuner.hpp"

namespace nonzero::detail {
namespace {

template <class Value, class Exec>
Array<Value, Exec> in_callers_order(const Exec& exec, const CrsArrays<Index, int, MappedValues<Value>>& A) {
  const auto values = allocate<Value, Exec>("Nonzero::values", A.entries);
  for_each(
      "Nonzero::tuned::get_values", exec, A.entries, NONZERO_LAMBDA(Index e) { values(e) = A.values[e]; });
  return values;
}

/// Passes each call on to the storage that the matrix has at that time.
template <class Value, class Scalar, class Exec>
class TunedMap final : public LinearMap<Scalar, Exec> {
 public:
  TunedMap(const Pattern<Exec>& pattern, const Storage<Value, Exec>& storage)
      : LinearMap<Scalar, Exec>(pattern.rows, pattern.cols), pattern_(pattern), storage_(storage) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override {
    if (op != Op::none && products().transposed) return products().transposed->apply(exec, op, x, finish, y);
    return products().plain->apply(exec, Op::none, x, finish, y);
  }

  const LinearMap<Scalar, Exec>& native() const override { return products().plain->native(); }
  Numbering numbering() const override { return products().plain->numbering(); }

  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& exec) const override {
    const Pattern<Exec>& p = pattern_;
    const auto values =
        shared_or_converted<Scalar, Exec>(exec, "Nonzero::values", in_callers_order(exec, storage_.arrays(p)));
    return std::make_shared<SplitMatrix<Scalar, Exec>>(
        SplitMatrix<Scalar, Exec>{{unchecked, p.rows, p.cols, p.offsets, p.columns, values}});
  }

 private:
  const Products<Scalar, Exec>& products() const { return storage_.template products<Scalar>(); }

  const Pattern<Exec>& pattern_;
  const Storage<Value, Exec>& storage_;
};

template <class Value, class Exec>
class TunedStorage final : public Tuned<Value, Exec> {
 public:
  TunedStorage(const Exec& exec, const Pattern<Exec>& pattern, const Value* values, const TuneOptions& options)
      : pattern_(pattern),
        options_(options),
        storage_(Tuner<Value, Exec>(exec, pattern_, values, options).run()),
        own_(pattern_, storage_) {
    if constexpr (has_wide_product<Value>) wide_ = std::make_shared<TunedMap<Value, double, Exec>>(pattern_, storage_);
  }

  void update_values(const Exec& exec, const Value* values) override {
    const Region region("Nonzero::TunedMatrix::update_values");
    if (storage_.can_take(exec, values)) return storage_.set_values(exec, values, pattern_.entries());
    // Whoever gave a choice wanted no measuring. The old layout goes only when the new one stands.
    TuneOptions again = options_;
    again.reproducible = options_.reproducible || !options_.choice.empty();
    again.choice.clear();
    Storage<Value, Exec> next = Tuner<Value, Exec>(exec, pattern_, values, again).run();
    next.report =
        join("update_values left ", storage_.choice, ", because the values are no longer symmetric\n", next.report);
    wait_for_all();  // products on other instances may still be reading it
    storage_ = next;
  }

  const Pattern<Exec>& pattern() const override { return pattern_; }
  const std::string& choice() const override { return storage_.choice; }
  const std::string& report() const override { return storage_.report; }
  CrsArrays<Index, int, MappedValues<Value>> arrays() const override { return storage_.arrays(pattern_); }
  Index bytes_moved() const override { return storage_.bytes_moved; }
  PlanCache& plans() const override { return plans_; }

 private:
  const LinearMap<Value, Exec>& own_map() const override { return own_; }
  const LinearMap<double, Exec>* wide_map() const override { return wide_.get(); }

  Pattern<Exec> pattern_;
  TuneOptions options_;
  Storage<Value, Exec> storage_;
  TunedMap<Value, Value, Exec> own_;
  MapPointer<double, Exec> wide_;
  mutable PlanCache plans_;
};

}  // namespace

template <class Value, class Exec>
std::shared_ptr<Tuned<Value, Exec>> Tuned<Value, Exec>::make(const Exec& exec, const Pattern<Exec>& pattern,
                                                             const Value* values, const TuneOptions& options) {
  const Region region("Nonzero::tune");
  if (options.expected_products < 0) fail("tune", "expected_products is negative (", options.expected_products, ")");
  if (options.max_bytes < 0) fail("tune", "max_bytes is negative (", options.max_bytes, ")");
  return std::make_shared<TunedStorage<Value, Exec>>(exec, pattern, values, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template class Tuned<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
