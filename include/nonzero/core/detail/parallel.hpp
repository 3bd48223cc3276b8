// The parallel loops that the library is written in. Those that return a value wait for `exec`.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <nonzero/core/detail/device.hpp>
#include <nonzero/core/error.hpp>
#include <nonzero/core/lambda.hpp>

namespace nonzero::detail {

/// Positions and counts in loops, whatever the width of the stored indices.
using Index = std::int64_t;

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space<T>::value;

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

/// The hashes of (i, j) and (j, i) with equal `bits` add up to 0, so those of a symmetric matrix's entries all do.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t mirrored_hash(Index i, Index j, std::uint64_t bits = 0) {
  const std::uint64_t hash = mix_bits(std::uint64_t(smaller(i, j) << 32 | larger(i, j)) * 0xd6e8feb86659fd93 + bits);
  return i == j ? 0 : i < j ? hash : -hash;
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
  if (count <= 0) return;
  const Launching scope(exec);
  Kokkos::parallel_for(label, Range<Exec>(exec, 0, count), body);
}

/// Between Views of one shape, which may be in different spaces. It need not wait.
template <class Exec, class To, class From>
void copy_view(const Exec& exec, const To& to, const From& from) {
  const Launching<Kokkos::DefaultHostExecutionSpace> scope;  // which copies within the host, whatever `exec` is
  Kokkos::deep_copy(exec, to, from);
}

/// a / b for a thread's number, in 32 bits where that does: a GPU is several times slower in 64.
template <class Count>
KOKKOS_FORCEINLINE_FUNCTION Index quotient(Index a, Count b) {
  return b == 1 ? a : a >> 32 == 0 ? Index(unsigned(a) / unsigned(b)) : a / b;
}

/// Calls `body(i, k)` for each row i and each k below `per_row`, with a GPU's neighbouring threads on one row.
template <class Exec, class Count, class Body>
void for_each_element(const char* label, const Exec& exec, Index rows, Count per_row, const Body& body) {
  for_each(
      label, exec, on_host<Exec> ? rows : rows * per_row, NONZERO_LAMBDA(Index thread) {
        if (on_host<Exec>) {
          for (Count k = 0; k < per_row; ++k) body(thread, k);
        } else {
          const Index i = quotient(thread, per_row);
          body(i, static_cast<Count>(thread - i * per_row));
        }
      });
}

/// Every wait of the library is one of these two, a reduction, a scan or a copy to the host. Kokkos Tools see an event.
template <class Exec>
void wait_for(const Exec& exec) {
  if (Kokkos::Profiling::profileLibraryLoaded()) Kokkos::Tools::markEvent("Nonzero::wait");
  exec.fence();
}
inline void wait_for_all() {
  if (Kokkos::Profiling::profileLibraryLoaded()) Kokkos::Tools::markEvent("Nonzero::wait");
  Kokkos::fence();
}

/// For what has no form that `DeviceTraits::runs_only_ranges` allows.
[[noreturn]] inline void refuse_thread(const char* what) {
  throw Error(join("nonzero: ", what, " cannot run inside an OpenMP region, or on another thread than the one that ",
                   "started Kokkos, unless Kokkos is 4.2 or later"));
}

/// `body(i, total)` for each i. `total` starts as the reduction's identity, and `result` is it or a reducer over it.
template <class Exec, class Body, class T, class Result>
void reduce(const char* label, const Exec& exec, Index count, const Body& body, T& total, Result&& result) {
  if constexpr (on_host<Exec>) {
    if (DeviceTraits<Exec>::runs_only_ranges()) {
      for (Index i = 0; i < count; ++i) body(i, total);
      return;
    }
  }
  const Launching scope(exec);
  Kokkos::parallel_reduce(label, Range<Exec>(exec, 0, count), body, std::forward<Result>(result));
}

/// `body(i, sum, final)` for each i from `begin`, as in Kokkos::parallel_scan. Returns the whole sum.
template <class Exec, class Body>
Index scan(const char* label, const Exec& exec, Index begin, Index end, const Body& body) {
  Index total = 0;
  if constexpr (on_host<Exec>) {
    if (DeviceTraits<Exec>::runs_only_ranges()) {
      for (Index i = begin; i < end; ++i) body(i, total, true);
      return total;
    }
  }
  const Launching scope(exec);
  Kokkos::parallel_scan(label, Range<Exec>(exec, begin, end), body, total);
  return total;
}

/// The sum of `term(i)`.
template <class T = Index, class Exec, class Term>
T sum_of(const char* label, const Exec& exec, Index count, const Term& term) {
  T total = 0;
  detail::reduce(
      label, exec, count, NONZERO_LAMBDA(Index i, T & sum) { sum += term(i); }, total, total);
  return total;
}

/// The largest of 0 and every `term(i)`.
template <class Exec, class Term>
Index max_of(const char* label, const Exec& exec, Index count, const Term& term) {
  Index result = 0;
  detail::reduce(
      label, exec, count, NONZERO_LAMBDA(Index i, Index & most) { most = larger(most, term(i)); }, result,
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
  return scan(
      "Nonzero::counts_to_offsets", exec, 0, last + 1, NONZERO_LAMBDA(Index i, Index & sum, bool final) {
        const Index count = i < last ? static_cast<Index>(data[i]) : 0;
        if (final) data[i] = static_cast<typename View::value_type>(sum);
        sum += count;
      });
}

}  // namespace nonzero::detail
