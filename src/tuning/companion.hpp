// A second copy of a tuned matrix's values, for the products that its layout has no kernel for: those with several
// columns, and transposed ones. The first such product makes it.
#pragma once

#include <mutex>
#include <nonzero/formats/detail/sum_plan.hpp>

#include "tuning/tuner.hpp"

namespace nonzero::detail {

/// Entry k gets the entry `sources[k]` of A, or without `sources`, its entry k.
template <class Value, class Exec>
Array<Value, Exec> gathered_values(const Exec& exec, const CrsArrays<Index, int, MappedValues<Value>>& A,
                                   const int* sources = nullptr) {
  const auto values = allocate<Value, Exec>("Nonzero::values", A.entries);
  for_each(
      "Nonzero::tuned::get_values", exec, A.entries,
      NONZERO_LAMBDA(Index e) { values(e) = A.values[sources == nullptr ? e : sources[e]]; });
  return values;
}

/// The transposed pattern, and the entry of `pattern` that each of its own comes from.
template <class Exec>
std::pair<Pattern<Exec>, Array<int, Exec>> transposed_entries(const Exec& exec, const Pattern<Exec>& pattern) {
  const auto by_column =
      bucket_by<int, Exec>(exec, pattern.entries(), pattern.cols, ElementOf<int>{pattern.columns.data()});
  const Array<int, Exec> sources = by_column.items,
                         rows = allocate<int, Exec>("Nonzero::tuned::columns", pattern.entries());
  const Index* const offsets = pattern.offsets.data();
  const Index count = pattern.rows;
  for_each(
      "Nonzero::tuned::transpose", exec, pattern.entries(),
      NONZERO_LAMBDA(Index k) { rows(k) = static_cast<int>(segment_of(offsets, count, sources(k))); });
  return {{pattern.cols, pattern.rows, converted<Index, Exec>(exec, "Nonzero::offsets", by_column.offsets), rows},
          sources};
}

/// Without blocks, a GPU's product with columns waits for its chains of loads, and those of CRS are the shortest. On an
/// H100, 8 columns of a P1 mesh took 520 microseconds in CRS and 755 in slices.
template <class Exec>
bool columns_prefer_crs(const Choice& choice) {
  return !on_host<Exec> && choice.block == 1 && !choice.reordered;
}

template <class Value, class Exec>
class Companion {
  using Store = Storage<Value, Exec>;

 public:
  explicit Companion(bool transposed) : transposed_(transposed) {}

  /// Null if it could not pay back, or if there is no room for it. `other` is the matrix's other companion.
  const Store* get(const Exec& exec, const Pattern<Exec>& pattern, const Store& first, const TuneOptions& options,
                   const Companion& other) {
    if (report_.empty()) report_ = try_to_build(exec, pattern, first, options, other);
    return storage_ ? &*storage_ : nullptr;
  }

  /// In the order of the caller's entries.
  void set_values(const Exec& exec, const Value* values) const {
    if (storage_) storage_->set_values(exec, values, pattern_.entries(), sources_.data());
  }

  /// A line on the copy, or on why there is none. It is empty until a product has asked for one.
  const std::string& report() const { return report_; }

  void forget() { *this = Companion(transposed_); }

 private:
  Index bytes_held() const { return storage_ ? storage_->bytes_held + bytes_in(sources_) : 0; }

  /// With the blocks and the reordering that suited the first copy.
  Choice choice_beside(Choice first) const {
    if (first.is_plain() && (transposed_ || !on_host<Exec>)) return first;
    if (!transposed_ && columns_prefer_crs<Exec>(first)) return {Choice::crs_portable};
    first.kind = !on_host<Exec> ? Choice::slices : first.is_half() ? Choice::half_rows : Choice::rows;
    return first;
  }

  /// Returns the report.
  std::string try_to_build(const Exec& exec, const Pattern<Exec>& pattern, const Store& first,
                           const TuneOptions& options, const Companion& other) {
    const char* const copy = transposed_ ? "second copy for transposed products" : "second copy for several columns";
    const auto none = [&](const std::string& cause) { return join("no ", copy, ", which are slower: ", cause, "\n"); };
    if (const char* const cause = why_only_plain<Value>(pattern)) return none(cause);
    if (!pays_back(options, analysis_cost + candidate_cost, most_saved))
      return none(join("it could not pay back in ", options.expected_products, " products"));
    const Index room =
        options.max_bytes - first.bytes_held - other.bytes_held() - (transposed_ ? 4 * pattern.entries() : 0);
    if (options.max_bytes != 0 && room <= 0) return none("max_bytes leaves no room");

    const Region region("Nonzero::tune::companion");
    try {
      pattern_ = pattern;
      if (transposed_) std::tie(pattern_, sources_) = transposed_entries(exec, pattern);
      const auto values = gathered_values(exec, first.arrays(pattern), sources_.data());
      const TuneOptions own{.choice = choice_beside(first.choice).text(),
                            .max_bytes = options.max_bytes == 0 ? 0 : room};
      storage_ = Tuner<Value, Exec>(exec, pattern_, values.data(), own).run();
      return join("a ", copy, ": ", own.choice, "; it holds ", bytes_held(), " bytes\n");
    } catch (const Error& error) {  // beyond max_bytes or the memory; the slower product needs neither
      forget();
      return none(error.what());
    }
  }

  bool transposed_;
  std::string report_;
  Pattern<Exec> pattern_;
  Array<int, Exec> sources_;  // of a transposed one: the caller's entry for each of its own
  std::optional<Store> storage_;
};

}  // namespace nonzero::detail
