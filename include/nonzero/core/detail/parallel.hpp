// The parallel loops that the library is written in. Those that return a value wait for `exec`.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <nonzero/core/lambda.hpp>

namespace nonzero::detail {

/// Positions and counts in loops, whatever the width of the stored indices.
using Index = std::int64_t;

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space<T>::value;

template <class Exec>
inline constexpr bool on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

template <class Exec>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T smaller(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T larger(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}
KOKKOS_FORCEINLINE_FUNCTION constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

/// SplitMix64's output for a seed.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t mix_bits(std::uint64_t seed) {
  std::uint64_t bits = seed + 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// The first i in [begin, end) for which `reached(i)`, or `end`. `reached` must not turn false again.
template <class Predicate>
KOKKOS_FORCEINLINE_FUNCTION Index bisect(Index begin, Index end, const Predicate& reached) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    if (reached(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

/// A named region for Kokkos Tools, open while this object lives.
class Region {
 public:
  explicit Region(const char* name) : open_(Kokkos::Profiling::profileLibraryLoaded()) {
    if (open_) Kokkos::Profiling::pushRegion(name);
  }
  ~Region() {
    if (open_) Kokkos::Profiling::popRegion();
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

 private:
  bool open_;
};

template <class Exec, class Body>
void for_each(const char* label, const Exec& exec, Index count, const Body& body) {
  if (count > 0) Kokkos::parallel_for(label, Range<Exec>(exec, 0, count), body);
}

/// The sum of `term(i)`.
template <class T = Index, class Exec, class Term>
T sum_of(const char* label, const Exec& exec, Index count, const Term& term) {
  T total = 0;
  Kokkos::parallel_reduce(
      label, Range<Exec>(exec, 0, count), NONZERO_LAMBDA(Index i, T & sum) { sum += term(i); }, total);
  return total;
}

/// The largest of 0 and every `term(i)`.
template <class Exec, class Term>
Index max_of(const char* label, const Exec& exec, Index count, const Term& term) {
  Index result = 0;
  Kokkos::parallel_reduce(
      label, Range<Exec>(exec, 0, count), NONZERO_LAMBDA(Index i, Index & most) { most = larger(most, term(i)); },
      Kokkos::Max<Index>(result));
  return larger(result, 0);
}

/// The first i for which `holds(i)`, or `count`.
template <class Exec, class Predicate>
Index first_where(const char* label, const Exec& exec, Index count, const Predicate& holds) {
  const auto distance_from_end = NONZERO_LAMBDA(Index i) { return holds(i) ? count - i : 0; };
  return count - max_of(label, exec, count, distance_from_end);
}

/// Replaces n counts, followed by one spare element, with their n + 1 offsets. The total that it returns is
/// exact even if the elements overflowed.
template <class Exec, class View>
Index counts_to_offsets(const Exec& exec, const View& counts) {
  auto* const data = counts.data();
  const auto last = static_cast<Index>(counts.size()) - 1;
  Index total = 0;
  Kokkos::parallel_scan(
      "Nonzero::counts_to_offsets", Range<Exec>(exec, 0, last + 1),
      NONZERO_LAMBDA(Index i, Index & sum, bool final) {
        const Index count = i < last ? static_cast<Index>(data[i]) : 0;
        if (final) data[i] = static_cast<typename View::value_type>(sum);
        sum += count;
      },
      total);
  return total;
}

}  // namespace nonzero::detail
