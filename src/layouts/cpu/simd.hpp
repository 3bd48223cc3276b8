// Vectors as wide as the instruction set that this file is being compiled for.
//
// Everything in the CPU kernels has internal linkage and calls no inline function from elsewhere: the linker
// keeps one copy of such a function, and it could be the AVX-512 one.
#pragma once

#include <cstdint>
#include <utility>

#include "layouts/cpu/kernels.hpp"

namespace nonzero::detail {
namespace {

using Index = std::int64_t;

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

template <class T, int Bytes>
struct VectorOf {
  using type [[gnu::vector_size(Bytes)]] = T;
};

template <class Scalar, int Bytes = vector_bytes>
using Vector = typename VectorOf<Scalar, Bytes>::type;

/// An integer as wide as the scalar.
template <class Scalar>
using Bits = std::conditional_t<sizeof(Scalar) == 8, std::uint64_t, std::uint32_t>;

template <class Scalar>
constexpr int vector_lanes = vector_bytes / static_cast<int>(sizeof(Scalar));

/// Needs no alignment.
template <class T>
[[gnu::always_inline]] inline T load(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof(T));
  return value;
}

/// As many values as a vector has lanes, in the vector's precision.
template <class Scalar, class Value>
[[gnu::always_inline]] inline Vector<Scalar> load_widened(const Value* from) {
  return __builtin_convertvector(load<Vector<Value, vector_lanes<Scalar> * sizeof(Value)>>(from), Vector<Scalar>);
}

template <class T>
[[gnu::always_inline]] inline void store(void* to, const T& value) {
  __builtin_memcpy(to, &value, sizeof(T));
}

/// Calls `body(i)` for i from 0 to Count - 1, unrolled, so that arrays indexed by i stay in registers.
template <int Count, class Body>
[[gnu::always_inline]] inline void unrolled(const Body& body) {
#pragma GCC unroll 36
  for (int i = 0; i < Count; ++i) body(i);
}

/// The vector of `element(lane)`. Separate loads are as fast as gather instructions, or faster.
template <class Scalar, class Element>
[[gnu::always_inline]] inline Vector<Scalar> vector_of(const Element& element) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) __attribute__((always_inline)) {
    return Vector<Scalar>{element(Lane)...};
  }
  (std::make_integer_sequence<int, vector_lanes<Scalar>>());
}

/// A CPU's own prefetcher stops at each page. This asks for the `Bytes` that lie `distance` ahead.
/// On a Xeon, distances from 1 to 4 KB measured alike.
template <int Bytes>
[[gnu::always_inline]] inline void prefetch_ahead(const void* stream, std::uintptr_t distance = 2048) {
  unrolled<(Bytes + 63) / 64>([&](std::uintptr_t line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic past the array would be undefined
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(stream) + distance + 64 * line));
  });
}

/// Stores the row whose terms add up to `sum`.
template <class Scalar>
[[gnu::always_inline]] inline void finish(const ColumnOperands<Scalar>& p, Index row, Scalar sum) {
  if (p.b != nullptr) sum -= p.b[row];
  if (p.d != nullptr) sum *= p.d[row];
  sum *= p.alpha;
  if (p.beta != 0) sum += p.beta * p.y[row];
  if (p.gamma != 0) sum += p.gamma * p.x[row];
  p.y[row] = sum;
}

/// The same for consecutive rows, in loops that the compiler vectorizes. It changes `sums`.
template <class Scalar>
[[gnu::always_inline]] inline void finish_rows(const ColumnOperands<Scalar>& p, Index first, Index rows, Scalar* sums) {
  for (Index i = 0; p.b != nullptr && i < rows; ++i) sums[i] -= p.b[first + i];
  for (Index i = 0; p.d != nullptr && i < rows; ++i) sums[i] *= p.d[first + i];
  Scalar* const y = p.y + first;
  for (Index i = 0; i < rows; ++i) y[i] = p.beta == 0 ? p.alpha * sums[i] : p.alpha * sums[i] + p.beta * y[i];
  for (Index i = 0; p.gamma != 0 && i < rows; ++i) y[i] += p.gamma * p.x[first + i];
}

}  // namespace
}  // namespace nonzero::detail
