#include <nonzero/multiply/detail/find_diagonal.hpp>

#include "core/set_up.hpp"
#include "tuning/companion.hpp"

namespace nonzero::detail {
namespace {

/// The copies of a matrix's values.
template <class Value, class Exec>
struct Copies {
  /// The map that does a product best, and the Op to give it.
  template <class Scalar>
  std::pair<const LinearMap<Scalar, Exec>*, Op> route(const Exec& exec, Op op, Index columns) {
    if (first.choice.is_half()) op = Op::none;
    const Products<Scalar, Exec>& own = first.template products<Scalar>();
    const bool suits_columns =
        first.layout ? first.layout->takes_columns() && !columns_prefer_crs<Exec>(first.choice) : !on_host<Exec>;
    if (op == Op::none && (columns <= 1 || suits_columns)) return {own.plain.get(), op};
    const std::lock_guard lock(mutex);
    const auto* const second = op == Op::none ? for_columns.get(exec, pattern, first, options, transposed)
                                              : transposed.get(exec, pattern, first, options, for_columns);
    if (second == nullptr) return {own.general.get(), op};
    return {second->template products<Scalar>().plain.get(), Op::none};
  }

  Pattern<Exec> pattern;
  TuneOptions options;
  Storage<Value, Exec> first;
  Companion<Value, Exec> for_columns{false}, transposed{true};
  mutable std::mutex mutex = {};  // over the companions, which a product makes
};

/// The product in the caller's numbering, or in that of the layout. The copy for several columns has the same one as
/// the first, because a pattern is always reordered alike.
template <class Value, class Scalar, class Exec>
class RoutedMap : public LinearMap<Scalar, Exec> {
 public:
  RoutedMap(Copies<Value, Exec>& copies, bool native)
      : LinearMap<Scalar, Exec>(copies.pattern.rows, copies.pattern.cols), copies_(copies), native_(native) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override {
    if (y.count == 0) return 0;
    if (native_ && op != Op::none && !copies_.first.choice.is_half())
      fail("multiply", "a tuned matrix has no transposed product in its own numbering");
    const auto [map, its_op] = copies_.template route<Scalar>(exec, op, y.count);
    if (!native_) return map->apply(exec, its_op, x, finish, y);
    return (map->numbering().image != nullptr ? *map : plain()).native().apply(exec, its_op, x, finish, y);
  }

 protected:
  const LinearMap<Scalar, Exec>& plain() const { return *copies_.first.template products<Scalar>().plain; }

  Copies<Value, Exec>& copies_;

 private:
  bool native_;
};

template <class Value, class Scalar, class Exec>
class TunedMap final : public RoutedMap<Value, Scalar, Exec> {
  using Routed = RoutedMap<Value, Scalar, Exec>;
  using Routed::copies_, Routed::plain;

 public:
  explicit TunedMap(Copies<Value, Exec>& copies) : Routed(copies, false), in_own_numbering_(copies, true) {}

  const LinearMap<Scalar, Exec>& native() const override {
    if (numbering().image == nullptr) return *this;
    return in_own_numbering_;
  }
  Numbering numbering() const override { return plain().numbering(); }

  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& exec) const override {
    const Pattern<Exec>& p = copies_.pattern;
    const auto values =
        shared_or_converted<Scalar, Exec>(exec, "Nonzero::values", gathered_values(exec, copies_.first.arrays(p)));
    return std::make_shared<SplitMatrix<Scalar, Exec>>(
        SplitMatrix<Scalar, Exec>{{unchecked, p.rows, p.cols, p.offsets, p.columns, values}});
  }

  std::optional<Sides> find_diagonal(const Exec& exec, Scalar* diagonal) const override {
    return diagonal_of_crs(exec, copies_.first.arrays(copies_.pattern), diagonal);
  }

 private:
  Routed in_own_numbering_;
};

template <class Value, class Exec>
class TunedCopies final : public Tuned<Value, Exec> {
 public:
  TunedCopies(const Exec& exec, const Pattern<Exec>& pattern, const Value* values, const TuneOptions& options)
      : copies_{pattern, options, Tuner<Value, Exec>(exec, pattern, values, options).run()}, own_(copies_) {
    if constexpr (has_wide_product<Value>) wide_ = std::make_shared<TunedMap<Value, double, Exec>>(copies_);
  }

  void update_values(const Exec& exec, const Value* values) override {
    const Region region("Nonzero::TunedMatrix::update_values");
    if (copies_.first.choice.is_half() && !is_symmetric(exec, pattern(), values)) return choose_again(exec, values);
    copies_.first.set_values(exec, values, pattern().entries());
    copies_.for_columns.set_values(exec, values);
    copies_.transposed.set_values(exec, values);
  }

  const Pattern<Exec>& pattern() const override { return copies_.pattern; }
  std::string choice() const override { return copies_.first.choice.text(); }
  std::string report() const override {
    const std::lock_guard lock(copies_.mutex);
    return copies_.first.report + copies_.for_columns.report() + copies_.transposed.report();
  }
  Index bytes_moved() const override { return copies_.first.bytes_moved; }
  CrsArrays<Index, int, MappedValues<Value>> arrays() const override { return copies_.first.arrays(pattern()); }
  PlanCache& plans() const override { return plans_; }

 private:
  const LinearMap<Value, Exec>& own_map() const override { return own_; }
  const LinearMap<double, Exec>* wide_map() const override { return wide_.get(); }

  /// Whoever gave a choice wanted no measuring. The old layout goes only when the new one stands.
  void choose_again(const Exec& exec, const Value* values) {
    TuneOptions again = copies_.options;
    again.reproducible = again.reproducible || !again.choice.empty();
    again.choice.clear();
    Storage<Value, Exec> next = Tuner<Value, Exec>(exec, pattern(), values, again).run();
    next.report = join("update_values left ", choice(), ", because the values are no longer symmetric\n", next.report);
    wait_for_all();  // products on other instances may still be reading it
    copies_.first = next;
    copies_.for_columns.forget();
  }

  Copies<Value, Exec> copies_;
  TunedMap<Value, Value, Exec> own_;
  MapPointer<double, Exec> wide_;
  mutable PlanCache plans_;
};

}  // namespace

template <class Value, class Exec>
std::shared_ptr<Tuned<Value, Exec>> Tuned<Value, Exec>::make(const Exec& exec, const Pattern<Exec>& pattern,
                                                             const Value* values, const TuneOptions& options) {
  const Region region("Nonzero::tune");
  check("tune", options);
  std::shared_ptr<Tuned> tuned;
  set_up_together("tune", nullptr,
                  [&] { tuned = std::make_shared<TunedCopies<Value, Exec>>(exec, pattern, values, options); });
  return tuned;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template class Tuned<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
