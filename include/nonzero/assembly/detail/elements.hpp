// How the entries of element matrices are numbered, in one list over all element blocks.
#pragma once

#include <cmath>
#include <nonzero/core/detail/arrays.hpp>
#include <tuple>
#include <vector>

namespace nonzero::detail {

struct LocalPair {
  int i, j;
};

/// Numbers an element's (i, j) so that (j, i) comes next to it. An entry of the matrix and its mirror then
/// sum their contributions in the same order, even from an element that lists a dof twice.
KOKKOS_FORCEINLINE_FUNCTION Index pair_number(Index i, Index j) { return i > j ? i * i + 2 * j + 1 : j * j + 2 * i; }

KOKKOS_FORCEINLINE_FUNCTION LocalPair numbered_pair(int number) {
  const auto high = static_cast<int>(sqrtf(static_cast<float>(number) + 0.5F));
  const int rest = number - high * high;
  return rest % 2 == 1 ? LocalPair{high, rest / 2} : LocalPair{rest / 2, high};
}

/// Up to here the float square root in `numbered_pair` is exact enough.
inline constexpr Index most_element_dofs = 1024;

struct ElementBlock {
  Index elements = 0, dofs = 0;
  Index first_pair = 0, first_dof = 0;  // of this block, in the lists of all blocks

  KOKKOS_FUNCTION Index pairs() const { return elements * dofs * dofs; }
};

/// The element blocks, however they were given, as a list of one type.
template <AnyView Dofs>
std::vector<Dofs> as_list(const Dofs& block) {
  return std::vector<Dofs>(1, block);
}
template <AnyView Dofs>
std::vector<Dofs> as_list(const std::vector<Dofs>& blocks) {
  return blocks;
}
template <AnyView First, AnyView... Rest>
auto as_list(const std::tuple<First, Rest...>& blocks) {
  using Any = Kokkos::View<const value_t<First>**, Kokkos::LayoutStride, typename First::device_type>;
  return std::apply([](const auto&... block) { return std::vector<Any>{Any(block)...}; }, blocks);
}

template <class Blocks>
using block_t = typename decltype(as_list(std::declval<Blocks>()))::value_type;

/// The k-th entry of a block's element matrices.
template <class T, class Offset>
struct ElementMatrixTerm {
  const T* data;
  Offset area;
  Index element_stride, i_stride, j_stride;

  KOKKOS_FUNCTION T operator()(Index k) const {
    const LocalPair pair = numbered_pair(static_cast<int>(Offset(k) % area));
    return data[Index(Offset(k) / area) * element_stride + pair.i * i_stride + pair.j * j_stride];
  }
};

/// The k-th entry of a block's element vectors.
template <class T, class Offset>
struct ElementVectorTerm {
  const T* data;
  Offset dofs;
  Index element_stride, i_stride;

  KOKKOS_FUNCTION T operator()(Index k) const {
    return data[Index(Offset(k) / dofs) * element_stride + Index(Offset(k) % dofs) * i_stride];
  }
};

template <class Offset, class View>
ElementVectorTerm<value_t<View>, Offset> element_vector_term(const View& view) {
  return {view.data(), Offset(view.extent(1)), Index(view.stride(0)), Index(view.stride(1))};
}

}  // namespace nonzero::detail
