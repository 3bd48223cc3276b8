// What the copies of a TunedMatrix share. It is compiled in src/tuning.
#pragma once

#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/formats/detail/split_matrix.hpp>
#include <nonzero/multiply/detail/crs_kernels.hpp>
#include <nonzero/tuning/options.hpp>

namespace nonzero::detail {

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

/// Whether values of that type have compiled products with vectors of `Scalar`.
template <class Value, class Scalar>
inline constexpr bool has_compiled_product = is_compiled<Value>&& is_compiled<Scalar> &&
                                             (std::is_same_v<Value, Scalar> ||
                                              (std::is_same_v<Value, float> && std::is_same_v<Scalar, double>));

template <class Value>
inline constexpr bool has_wide_product = std::is_same_v<Value, float>&& has_compiled_product<float, double>;

/// A matrix in the layout that was chosen for it, which new values may replace.
template <class Value, class Exec>
class Tuned {
 public:
  /// It keeps `pattern`, and copies the values.
  static std::shared_ptr<Tuned> make(const Exec& exec, const Pattern<Exec>& pattern, const Value* values,
                                     const TuneOptions& options);

  Tuned() = default;
  Tuned(const Tuned&) = delete;
  Tuned& operator=(const Tuned&) = delete;
  virtual ~Tuned() = default;

  /// For vectors of a scalar for which `has_compiled_product`. It follows new values, and lives as long as this.
  template <class Scalar = Value>
  const LinearMap<Scalar, Exec>& map() const {
    static_assert(has_compiled_product<Value, Scalar>);
    if constexpr (std::is_same_v<Scalar, Value>) {
      return own_map();
    } else {
      return *wide_map();
    }
  }

  /// One for each entry of the pattern.
  virtual void update_values(const Exec& exec, const Value* values) = 0;

  virtual const Pattern<Exec>& pattern() const = 0;
  virtual std::string choice() const = 0;
  virtual std::string report() const = 0;
  /// By one product, beside reading x and writing y.
  virtual Index bytes_moved() const = 0;

  /// The matrix as the portable kernels read it, for the products that no map has.
  virtual CrsArrays<Index, int, MappedValues<Value>> arrays() const = 0;
  virtual PlanCache& plans() const = 0;

 private:
  virtual const LinearMap<Value, Exec>& own_map() const = 0;
  virtual const LinearMap<double, Exec>* wide_map() const = 0;
};

}  // namespace nonzero::detail
