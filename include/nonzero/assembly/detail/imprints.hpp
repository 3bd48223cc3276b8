// What a Dirichlet wrote to the fixed rows of its latest right-hand sides. By that, another Dirichlet on the same
// matrix knows which rows of a vector are fixed already, and which columns have been moved to it.
#pragma once

#include <atomic>
#include <nonzero/core/detail/arrays.hpp>

namespace nonzero::detail {

/// Holds any scalar exactly.
using AnyScalar = Kokkos::complex<double>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T from_any(const AnyScalar& value) {
  return make_scalar<T>(value.real(), value.imag());
}

/// Of one dof in one vector.
struct Imprint {
  AnyScalar written = {}, given = {};  // to its row; and its prescribed value
  const void* first = nullptr;         // the conditions that were the first to fix it, or null if none has
  bool perhaps = false;                // conditions that have it have forgotten some of their vectors

  /// A zero is written as -0, which tells it from a row that merely has no load.
  template <class T>
  KOKKOS_FUNCTION bool is_in(const T& row) const {
    return AnyScalar(row) == written && (row != T(0) || is_minus_zero(real_part(row)));
  }
};

/// A ring of records, each with an Imprint for every dof.
template <class Space>
class Imprints {
  using Exec = typename Space::execution_space;

 public:
  /// Makes room for a call with that many vectors.
  void reserve(const Exec& exec, Index dofs, Index vectors) {
    if (vectors <= capacity_) return;
    wait_for(exec);
    ring_ = allocate<Imprint, Space>("Nonzero::Dirichlet::imprints", larger(vectors, least_capacity) * dofs);
    capacity_ = larger(vectors, least_capacity);
    dofs_ = dofs;
    first_kept_ = taken_;
  }

  /// The place of a new record, which replaces the oldest.
  Imprint* take() {
    static std::atomic<Index> clock = 0;
    time_ = ++clock;
    return record(taken_++);
  }

  /// Larger for the conditions that were applied later; 0 for none.
  Index time() const { return time_; }
  bool has_forgotten() const { return kept() < taken_; }

  /// The latest record that `f` bears, or null. Rows for which `known` has a `first` are passed over, because later
  /// conditions wrote them; `known` may be null. Waits for `exec`.
  template <class Fixed, class Vector>
  const Imprint* find(const Exec& exec, const Fixed& fixed, const Vector& f, const Imprint* known) const {
    for (Index number = taken_ - 1; number >= taken_ - kept(); --number) {
      const Imprint* const imprint = record(number);
      const auto differs = NONZERO_LAMBDA(Index k) {
        if (!fixed.holds_row(k) || (known != nullptr && known[fixed.dofs[k]].first != nullptr)) return false;
        return !imprint[k].is_in(f[fixed.dofs[k]]);
      };
      if (first_where("Nonzero::Dirichlet::imprint", exec, dofs_, differs) == dofs_) return imprint;
    }
    return nullptr;
  }

 private:
  static constexpr Index least_capacity = 4;

  Index kept() const { return smaller(capacity_, taken_ - first_kept_); }
  Imprint* record(Index number) const { return ring_.data() + number % capacity_ * dofs_; }

  Array<Imprint, Space> ring_;
  Index dofs_ = 0, capacity_ = 0, first_kept_ = 0, taken_ = 0, time_ = 0;
};

}  // namespace nonzero::detail
