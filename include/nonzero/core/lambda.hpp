// NONZERO_LAMBDA(parameters) { body }: the KOKKOS_LAMBDA that is safe in a header.
//
// nvcc replaces such a lambda with a wrapper that calls through pointers private to each source file, but
// lets the linker merge the wrapper's functions across files. A merged copy can then read a pointer that its
// own file never set, and crash. A parameter whose type is private to the file keeps the wrappers apart.
#pragma once

#include <Kokkos_Macros.hpp>

#ifdef __NVCC__

namespace nonzero::detail {
namespace {

struct ThisFile {};

template <class Lambda, class... Parameters>
struct PrivateLambda {
  Lambda lambda;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Parameters... arguments) const {
    return lambda(ThisFile(), arguments...);
  }
};

template <class Signature>
struct MakePrivate;

template <class... Parameters>
struct MakePrivate<void(Parameters...)> {
  template <class Lambda>
  PrivateLambda<Lambda, Parameters...> operator*(const Lambda& lambda) const {
    return {lambda};
  }
};

}  // namespace
}  // namespace nonzero::detail

#define NONZERO_LAMBDA(...) \
  ::nonzero::detail::MakePrivate<void(__VA_ARGS__)>{} * KOKKOS_LAMBDA(::nonzero::detail::ThisFile, __VA_ARGS__)

#else

#define NONZERO_LAMBDA(...) KOKKOS_LAMBDA(__VA_ARGS__)

#endif
