// What the copies of a Constrained share. It is compiled in src/assembly.
#pragma once

#include <nonzero/core/detail/column_map.hpp>
#include <nonzero/core/detail/constraints.hpp>
#include <nonzero/formats/detail/algebra.hpp>

namespace nonzero::detail {

/// Each has rows of this rank, counted from its first.
using DofLists = std::vector<std::vector<Index>>;

/// The caller's coefficients of T, which may have another scalar than the vectors.
struct TieValues {
  const void* data = nullptr;
  bool single = false, complex = false;

  /// In double precision. A real `Wide` drops an imaginary part.
  template <class Wide>
  KOKKOS_FORCEINLINE_FUNCTION Wide get(Index entry) const {
    return complex ? make_scalar<Wide>(part(2 * entry), part(2 * entry + 1)) : Wide(part(entry));
  }
  KOKKOS_FORCEINLINE_FUNCTION double part(Index at) const {
    return single ? static_cast<const float*>(data)[at] : static_cast<const double*>(data)[at];
  }
};

/// T: a copy of its pattern, with a row for each dof of the lists and global columns, and its own values.
struct GivenTies {
  Index rows = 0, cols = 0;
  std::vector<Index> offsets = {}, columns = {};
  TieValues values = {};
  bool on_host = true, on_device = true;  // whether the default host space, and the default one, can read the values
  std::shared_ptr<const void> owner = {};
};

/// Its product is P^H K P x, which does not read the constrained rows of x and is 0 in them. Its `entries` are the
/// same, with a diagonal entry in those rows. Every function that takes `exec` is collective, fails on all ranks or on
/// none, and waits for `exec`.
template <class Scalar, class Exec>
class ConstrainedMap : public AssigningMap<Scalar, Exec> {
 public:
  /// `ties` may be null.
  static std::shared_ptr<const ConstrainedMap> make(const Exec& exec, const MapPointer<Scalar, Exec>& K,
                                                    const DofLists& dofs, const GivenTies* ties);

  using AssigningMap<Scalar, Exec>::AssigningMap;

  /// Of all lists on this rank, with the repeats.
  virtual Index dof_count() const = 0;

  /// u(dofs) = T u + g
  virtual void impose(const Exec& exec, const Columns<Scalar>& u, const FixedValues<Scalar>& g) const = 0;

  /// `forces` has `dof_count()` rows.
  virtual void reactions(const Exec& exec, const Columns<const Scalar>& f, const Columns<const Scalar>& u,
                         const Columns<Scalar>& forces) const = 0;

  /// |P^H r| for each column.
  virtual std::vector<double> free_norms(const Exec& exec, const Columns<const Scalar>& r) const = 0;

  /// Writes `fe`, which has the shape of f, and returns this rank's rows of the matrix.
  virtual GlobalRows<Scalar, Exec> eliminate(const Exec& exec, const Columns<const Scalar>& f,
                                             const FixedValues<Scalar>& g, const Columns<Scalar>& fe) const = 0;
};

}  // namespace nonzero::detail
