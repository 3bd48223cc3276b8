// Several sums in one pass. They are the members of a struct that holds only doubles: `double`, Dot and Norm.
#pragma once

#include <cmath>
#include <nonzero/core/detail/parallel.hpp>
#include <nonzero/core/detail/ranks.hpp>
#include <nonzero/core/detail/scalar.hpp>

namespace nonzero::detail {

/// The sum of conjugate(x) y.
template <class Scalar>
struct Dot {
  double parts[is_complex<Scalar> ? 2 : 1] = {};

  template <class X, class Y>
  KOKKOS_FORCEINLINE_FUNCTION void add(const X& x, const Y& y) {
    const auto term = conjugate(widen<double>(x)) * widen<double>(y);
    parts[0] += real_part(term);
    if constexpr (is_complex<Scalar>) parts[1] += imaginary_part(term);
  }
  KOKKOS_FUNCTION wide_t<Scalar> value() const {
    return make_scalar<wide_t<Scalar>>(parts[0], parts[is_complex<Scalar> ? 1 : 0]);
  }
};

/// A Euclidean norm whose squares neither overflow nor vanish: very large and very small ones are scaled.
struct Norm {
  double small = 0, middle = 0, large = 0;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add(const T& x) {
    if constexpr (is_complex<T>) {
      add(x.real());
      add(x.imag());
    } else if (const double size = magnitude(x); sizeof(T) == 8 && size > 0x1p480) {
      large += squared(as_computed(size * 0x1p-600));
    } else if (sizeof(T) == 8 && size < 0x1p-480) {
      small += squared(as_computed(size * 0x1p600));
    } else {
      middle += squared(size);  // as above, so that a compiler fuses the same operations in any units
    }
  }
  KOKKOS_FUNCTION double value() const {
    if (const double all = small + middle + large; !is_finite(all)) return all;
    if (large > 0) return sqrt(large + as_computed(middle * 0x1p-600) * 0x1p-600) * 0x1p600;
    return middle == 0 ? sqrt(small) * 0x1p-600 : sqrt(middle + as_computed(small * 0x1p-600) * 0x1p-600);
  }
};

/// Such a struct as Kokkos reduces it. Kokkos 3 needs the volatile form.
template <class Sums>
struct Reduced {
  static constexpr int count = sizeof(Sums) / sizeof(double);  // NOLINT(bugprone-sizeof-expression): may be 1

  Sums sums{};

  KOKKOS_FUNCTION double* parts() { return reinterpret_cast<double*>(&sums); }
  KOKKOS_FUNCTION void operator+=(const Reduced& other) {
    for (int k = 0; k < count; ++k) parts()[k] += reinterpret_cast<const double*>(&other.sums)[k];
  }
  KOKKOS_FUNCTION void operator+=(const volatile Reduced& other) volatile {
    auto* const own = reinterpret_cast<volatile double*>(&sums);
    for (int k = 0; k < count; ++k) own[k] = own[k] + reinterpret_cast<const volatile double*>(&other.sums)[k];
  }
};

/// A CPU thread takes this many elements at a time, so that their sums stay in registers.
template <class Exec>
inline constexpr Index elements_at_once = on_host<Exec> ? 1024 : 1;

template <class Sums, class Exec, class Body>
struct SumKernel {
  using value_type = Reduced<Sums>;

  Body body;
  Index count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index part, value_type& total) const {
    constexpr Index step = elements_at_once<Exec>;
    value_type own;
    for (Index i = part * step; i < smaller(count, (part + 1) * step); ++i) body(i, own.sums);
    total += own;
  }
};

/// What `body(i, sums)` adds up for each i, on all ranks. Waits for `exec`.
template <class Sums, class Exec, class Body>
Sums sum_over(const char* label, const Exec& exec, const Ranks* ranks, Index count, const Body& body) {
  Reduced<Sums> total;
  detail::reduce(label, exec, divide_up(count, elements_at_once<Exec>), SumKernel<Sums, Exec, Body>{body, count}, total,
                 total);
  if (ranks != nullptr) ranks->sum(total.parts(), total.count);
  return total.sums;
}

}  // namespace nonzero::detail
