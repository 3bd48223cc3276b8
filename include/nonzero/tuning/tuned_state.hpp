// What the copies of a TunedMatrix share. Its functions are compiled once, in src/tuning.
#pragma once

#include <memory>
#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/formats/detail/pattern.hpp>
#include <nonzero/multiply/detail/crs_kernels.hpp>
#include <string>

namespace nonzero {

struct TuneOptions {
  /// What an earlier `choice()` returned, to build that layout without measuring.
  std::string choice = {};
  /// How many products will follow, so that work that cannot pay back is skipped. 0: any number.
  std::int64_t expected_products = 0;
  /// The most that the tuned matrix may hold, in bytes, with its map for `update_values`. 0: no limit.
  std::int64_t max_bytes = 0;
  /// Choose by rule instead of by timing, and only what gives the same bits in every untransposed product.
  bool reproducible = false;
};

namespace detail {

/// The pattern of the caller's matrix, in the caller's order.
template <class Exec>
using Pattern = CrsPattern<Exec, int, Index>;

/// The stored values, indexed by the caller's entries.
template <class Scalar>
struct MappedValues {
  const Scalar* values;
  const int* slots;  // null if the values are in the caller's order

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator[](Index entry) const {
    if (slots == nullptr) return values[entry];
    return values[slots[entry] >= 0 ? slots[entry] : slots[~slots[entry]]];
  }
};

/// A matrix in one layout.
template <class Scalar, class Exec>
struct Stored {
  Array<Scalar, Exec> values;
  /// Where each of the caller's entries is in `values`, or ~e if it shares the value of its mirror, entry e.
  Array<int, Exec> slots;
  std::shared_ptr<const LinearMap<Scalar, Exec>> product;
  Index bytes = 0;    // that one product moves, beside reading x and writing y
  bool half = false;  // whether any entries share values
  std::string choice = {}, report = {};
};

template <class Scalar, class Exec>
struct TunedState {
  /// `source.columns` and `values` are only borrowed.
  TunedState(const Exec& exec, const Pattern<Exec>& source, const Scalar* values, const TuneOptions& given);

  void update_values(const Exec& exec, const Scalar* values);

  /// A copy of the values, over the caller's pattern.
  CrsMatrix<Scalar, Exec, int, Index> untuned(const Exec& exec) const;

  /// The matrix as the portable kernels read it, for the products that the layout has no kernel for.
  CrsArrays<Index, int, MappedValues<Scalar>> arrays() const {
    return {pattern.rows,           pattern.cols,           pattern.entries(),
            pattern.offsets.data(), pattern.columns.data(), {stored.values.data(), stored.slots.data()}};
  }

  Pattern<Exec> pattern;
  Stored<Scalar, Exec> stored;
  TuneOptions options;
  PlanCache plans;
};

}  // namespace detail
}  // namespace nonzero
