// What a Dirichlet wrote to the fixed rows of its latest right-hand sides. By that, another Dirichlet on the same
// matrix knows which rows of a vector are fixed already, and which columns have been moved to it.
#pragma once

#include <algorithm>
#include <atomic>
#include <nonzero/core/detail/arrays.hpp>
#include <vector>

namespace nonzero::detail {

/// Holds any scalar exactly.
using AnyScalar = Kokkos::complex<double>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T from_any(const AnyScalar& value) {
  return make_scalar<T>(value.real(), value.imag());
}

/// A vector of any scalar, whose `stride` counts its real numbers.
struct AnyVector {
  const void* data;
  Index stride;
  bool single, complex;

  template <class Vector>
  static AnyVector of(const Vector& v) {
    using T = std::remove_cvref_t<decltype(*v.data)>;
    return {v.data, v.stride * (is_complex<T> ? 2 : 1), sizeof(real_t<T>) == 4, is_complex<T>};
  }

  KOKKOS_FUNCTION double part(Index k) const {
    return single ? static_cast<const float*>(data)[k] : static_cast<const double*>(data)[k];
  }
  KOKKOS_FUNCTION AnyScalar operator[](Index i) const { return {part(i * stride), complex ? part(i * stride + 1) : 0}; }
};

/// From 1, and larger at every call.
inline Index next_serial() {
  static std::atomic<Index> last = 0;
  return ++last;
}

/// A hash of the fixed rows of `f`. Waits for `exec`.
template <class Exec, class Fixed, class Vector>
std::uint64_t digest_of(const Exec& exec, const Fixed& fixed, const Vector& f) {
  return sum_of<std::uint64_t>(
      "Nonzero::Dirichlet::digest", exec, fixed.count, NONZERO_LAMBDA(Index k) {
        if (!fixed.holds_row(k)) return std::uint64_t(0);
        const double parts[] = {real_part(f[fixed.dofs[k]]), imaginary_part(f[fixed.dofs[k]])};
        std::uint64_t bits[2] = {};
        memcpy(bits, parts, sizeof bits);
        return mix_bits(mix_bits(mix_bits(k) + bits[0]) + bits[1]);
      });
}

/// Of one dof in one vector.
struct Imprint {
  AnyScalar written = {}, given = {};  // to its row; and its prescribed value
  Index first = 0;                     // the serial of the conditions that were the first to fix it, or 0 if none has
  bool perhaps = false;                // conditions that have it have forgotten some of their vectors

  /// A zero is written as -0, which tells it from a row that merely has no load.
  template <class T>
  KOKKOS_FUNCTION bool is_in(const T& row) const {
    return AnyScalar(row) == written && (row != T(0) || is_minus_zero(real_part(row)));
  }
};

/// A ring of records, each with an Imprint for every dof; and the digests of many more vectors than it has room for.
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
    addresses_.assign(capacity_, nullptr);
    dofs_ = dofs;
    first_kept_ = taken_;
  }

  /// The place of a new record, which replaces the oldest, for the vector at `address`.
  Imprint* take(const void* address) {
    time_ = next_serial();
    addresses_[taken_ % capacity_] = address;
    return record(taken_++);
  }

  /// For the vector of the latest record.
  void keep_digest(std::uint64_t digest) {
    digests_.resize(most_digests);
    digests_[taken_ % most_digests] = digest;
  }
  bool has_digest(std::uint64_t digest) const {
    return digest != 0 && std::count(digests_.begin(), digests_.end(), digest) > 0;
  }

  /// Takes over the records of `parts`, which come in the order of their times. Each has some of the dofs of `fixed`.
  /// The latest records of all become one, and so on; so a record may be of several vectors, or have gaps.
  template <class Fixed, class Parts>
  void merge(const Exec& exec, const Fixed& fixed, const Parts& parts) {
    for (const auto* part : parts) reserve(exec, fixed.count, part->imprints.kept());
    fill(exec, ring_.data(), length(ring_), Imprint());
    taken_ = capacity_;
    merged_ = true;
    for (const auto* part : parts) {
      const Imprints& theirs = part->imprints;
      const Fixed o = part->view();
      for (Index age = 1; age <= theirs.kept(); ++age) {
        const Imprint* const from = theirs.record(theirs.taken_ - age);
        Imprint* const to = record(taken_ - age);
        addresses_[taken_ - age] = theirs.addresses_[(theirs.taken_ - age) % theirs.capacity_];
        for_each(
            "Nonzero::Dirichlet::merge", exec, o.count, NONZERO_LAMBDA(Index k) {
              if (o.position[o.dofs[k]] == k && from[k].first != 0) to[fixed.position[o.dofs[k]]] = from[k];
            });
      }
      time_ = theirs.time_;
    }
  }
  bool is_merged() const { return merged_; }

  /// Larger for the conditions that were applied later; 0 for none.
  Index time() const { return time_; }
  bool has_forgotten() const { return merged_ || kept() < taken_; }

  /// The latest first, but those that were taken for `address` before all others: records that differ only in ghost
  /// columns leave the same rows.
  std::vector<const Imprint*> records_for(const void* address) const {
    std::vector<const Imprint*> records;
    for (const bool same : {true, false}) {
      for (Index number = taken_ - 1; number >= taken_ - kept(); --number) {
        if ((addresses_[number % capacity_] == address) == same) records.push_back(record(number));
      }
    }
    return records;
  }

  /// The first record that `f` bears, or null. Rows for which `known` has a `first` are passed over, because later
  /// conditions wrote them; `known` may be null. Waits for `exec`.
  template <class Fixed, class Vector>
  const Imprint* find(const Exec& exec, const Fixed& fixed, const Vector& f, const Imprint* known) const {
    for (const Imprint* const imprint : records_for(f.data)) {
      const auto differs = NONZERO_LAMBDA(Index k) {
        if (!fixed.holds_row(k) || (known != nullptr && known[fixed.dofs[k]].first != 0)) return false;
        return !imprint[k].is_in(f[fixed.dofs[k]]);
      };
      if (first_where("Nonzero::Dirichlet::imprint", exec, dofs_, differs) == dofs_) return imprint;
    }
    return nullptr;
  }

 private:
  static constexpr Index least_capacity = 4, most_digests = 1024;

  Index kept() const { return smaller(capacity_, taken_ - first_kept_); }
  Imprint* record(Index number) const { return ring_.data() + number % capacity_ * dofs_; }

  Array<Imprint, Space> ring_;
  std::vector<const void*> addresses_;  // of each record's vector, only to be compared
  std::vector<std::uint64_t> digests_;
  bool merged_ = false;
  Index dofs_ = 0, capacity_ = 0, first_kept_ = 0, taken_ = 0, time_ = 0;
};

}  // namespace nonzero::detail
