// How the elements of a solver's vectors are shared among threads.
#pragma once

#include <algorithm>
#include <array>

#include "solvers/method.hpp"

namespace nonzero::detail {

/// A body that gets element i of each of some vectors as its last arguments, or 1 for a null one. A GPU thread then
/// loads those of several elements before its first store, which the compiler cannot know to be safe.
template <class Body, class Scalar, int Count>
struct Reading {
  struct Elements {
    Scalar of[Count];
  };

  Body body;
  const Scalar* vectors[Count];

  KOKKOS_FORCEINLINE_FUNCTION Elements load(Index i) const {
    Elements elements;
    for (int k = 0; k < Count; ++k) elements.of[k] = vectors[k] != nullptr ? vectors[k][i] : Scalar(1);
    return elements;
  }

  template <int... K, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION void use(std::integer_sequence<int, K...>, const Elements& elements,
                                       Arguments&... arguments) const {
    body(arguments..., elements.of[K]...);
  }

  template <int Steps, Index Stride, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION void run(Index i, Arguments&... arguments) const {
    Elements elements[Steps];
    for (int k = 0; k < Steps; ++k) elements[k] = load(i + k * Stride);
    for (int k = 0; k < Steps; ++k, i += Stride)
      use(std::make_integer_sequence<int, Count>(), elements[k], i, arguments...);
  }
};

template <class Scalar, std::size_t Count, class Body>
Reading<Body, Scalar, Count> reading(const std::array<const Scalar*, Count>& vectors, const Body& body) {
  Reading<Body, Scalar, Count> result{body, {}};
  std::copy(vectors.begin(), vectors.end(), result.vectors);
  return result;
}

template <int Steps, Index Stride, class Body, class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION void run_body(const Body& body, Index i, Arguments&... arguments) {
  for (int k = 0; k < Steps; ++k) body(i + k * Stride, arguments...);
}
template <int Steps, Index Stride, class Body, class Scalar, int Count, class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION void run_body(const Reading<Body, Scalar, Count>& body, Index i, Arguments&... arguments) {
  body.template run<Steps, Stride>(i, arguments...);
}

/// A CPU thread takes a stretch of elements at a time. A GPU thread takes a few, beside those of its neighbours.
template <bool AsOnGpu>
struct Parts {
  static constexpr Index lanes = AsOnGpu ? gpu_lanes : 1,
                         steps = AsOnGpu ? 4 : elements_at_once<Kokkos::DefaultHostExecutionSpace>;

  KOKKOS_FUNCTION static Index count(Index elements) { return divide_up(elements, lanes * steps) * lanes; }

  /// Calls `body(i, state, sums...)` for the elements of one part.
  template <class State, class Body, class... Sums>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(const State* shared, const Body& body, Index part, Index elements,
                                                Sums&... sums) {
    const State state = *shared;  // a copy, which the stores to vectors cannot alias
    if (state.stop != Stop::not_yet) return;
    const Index first = part / lanes * lanes * steps + part % lanes;
    if constexpr (AsOnGpu) {
      if (first + (steps - 1) * lanes < elements) return run_body<steps, lanes>(body, first, state, sums...);
    }
    const Index end = smaller(elements, first + steps * lanes);
    for (Index i = first; i < end; i += lanes) run_body<1, 0>(body, i, state, sums...);
  }
};

}  // namespace nonzero::detail
