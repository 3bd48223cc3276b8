// What the copies of a TunedMatrix share. Its functions are compiled once, in src/tuning.
#pragma once

#include <memory>
#include <nonzero/core/linear_map.hpp>
#include <nonzero/formats/pattern.hpp>
#include <nonzero/multiply/crs_kernels.hpp>
#include <string>

namespace nonzero {

struct TuneOptions {
  /// What an earlier `choice()` returned, to build that layout without measuring.
  std::string choice = {};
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
    return values[slots == nullptr ? entry : slots[entry]];
  }
};

/// A matrix in one layout.
template <class Scalar, class Exec>
struct Stored {
  Array<Scalar, Exec> values;
  Array<int, Exec> slots;  // where each of the caller's entries is in `values`
  std::shared_ptr<const LinearMap<Scalar, Exec>> product;
  Index bytes = 0;  // of values and indices, that one product reads
};

template <class Scalar, class Exec>
struct TunedState {
  /// `source.columns` and `values` are only borrowed.
  TunedState(const Exec& exec, const Pattern<Exec>& source, const Scalar* values, const TuneOptions& options);

  void update_values(const Exec& exec, const Scalar* values);

  /// The layout's product on vectors with gaps.
  void apply_strided(const Exec& exec, const Product<Scalar, Scalar, Scalar, true>& product);

  /// The matrix as the portable kernels read it, for the products that the layout has no kernel for.
  CrsArrays<Index, int, MappedValues<Scalar>> arrays() const {
    return {pattern.rows,           pattern.cols,           pattern.entries(),
            pattern.offsets.data(), pattern.columns.data(), {stored.values.data(), stored.slots.data()}};
  }

  Pattern<Exec> pattern;
  Stored<Scalar, Exec> stored;
  std::string choice, report;
  PlanCache plans;
};

}  // namespace detail
}  // namespace nonzero
