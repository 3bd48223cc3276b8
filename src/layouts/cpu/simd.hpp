// Vectors as wide as the instruction set that this file is being compiled for.
//
// Everything in the CPU kernels has internal linkage and calls no function from elsewhere unless that is always
// inlined: the linker keeps one copy of an inline function, and it could be the AVX-512 one.
#pragma once

#include <cstdint>
#include <utility>
#ifdef __AVX2__
#include <immintrin.h>
#endif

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

/// The vector of `element(lane)`. Gather instructions took 1.3 to 2.8 times as long on a Xeon, and are no faster on an
/// EPYC.
template <class Scalar, class Element>
[[gnu::always_inline]] inline Vector<Scalar> vector_of(const Element& element) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) __attribute__((always_inline)) {
    return Vector<Scalar>{element(Lane)...};
  }
  (std::make_integer_sequence<int, vector_lanes<Scalar>>());
}

template <>
[[gnu::always_inline]] inline Vector<float> load_widened<float>(const Half* from) {
#if defined(__AVX512F__)
  return _mm512_maskz_cvtph_ps(0xffff, load<__m256i>(from));
#elif defined(__AVX2__) && defined(__F16C__)
  return _mm256_cvtph_ps(load<__m128i>(from));
#else
  return vector_of<float>([&](int lane) { return to_float(from[lane]); });
#endif
}

/// Of the row of `Times` vectors in which each lane of `vector` stands `Times` times: the one at `Place`.
template <int Times, int Place, class Scalar>
[[gnu::always_inline]] inline Vector<Scalar> repeated(const Vector<Scalar>& vector) {
  constexpr int first = Place * vector_lanes<Scalar>;
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) __attribute__((always_inline)) {
#ifdef __clang__
    return __builtin_shufflevector(vector, vector, (first + Lane) / Times...);
#else
    return __builtin_shuffle(vector, Vector<Bits<Scalar>>{(first + Lane) / Times...});
#endif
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

/// Finishes consecutive rows, whose terms add up to `sums`, which it changes. Each part of the finish has a loop of its
/// own, which is simple enough for the compiler to vectorize.
template <class Scalar>
[[gnu::always_inline]] inline void finish_rows(const ColumnOperands<Scalar>& p, Index first, Index rows, Scalar* sums) {
  const auto pass = [&](const ColumnOperands<Scalar> part, const Scalar* from, Scalar* to)
      __attribute__((always_inline)) {
    for (Index i = 0; i < rows; ++i) to[i] = finished(part, first + i, from[i]);
  };
  if (p.b != nullptr) pass({.b = p.b}, sums, sums);
  if (p.d != nullptr) pass({.d = p.d}, sums, sums);
  pass({.y = p.y, .alpha = p.alpha, .beta = p.beta}, sums, p.y + first);
  if (p.gamma != 0) pass({.x = p.x, .gamma = p.gamma}, p.y + first, p.y + first);
}

}  // namespace
}  // namespace nonzero::detail
