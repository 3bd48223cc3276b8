// dot, norm2 and axpby on Views of rank 1.
#pragma once

#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/columns.hpp>
#include <nonzero/core/detail/sums.hpp>

namespace nonzero {
namespace detail {

template <class X, class Y>
void require_equal_lengths(const char* function, const X& x, const Y& y) {
  if (x.length != y.length) fail(function, "x has length ", x.length, ", but y has length ", y.length);
}

template <class Exec, class X, class Y>
widest_t<X, Y> dot_over(const Exec& exec, const Ranks* ranks, const Strided<X>& x, const Strided<Y>& y) {
  using Scalar = widest_t<X, Y>;
  struct Sums {
    Dot<Scalar> dot;
    double misfits;  // the ranks whose lengths differ, so that one reduction serves
  };
  const bool fits = x.length == y.length;
  Reduced<Sums> all{{sum_over<Dot<Scalar>>(
                         "Nonzero::dot", exec, nullptr, fits ? x.length : 0,
                         NONZERO_LAMBDA(Index i, Dot<Scalar> & dot) { dot.add(x[i], y[i]); }),
                     fits ? 0.0 : 1.0}};
  if (ranks != nullptr) ranks->sum(all.parts(), all.count);
  if (all.sums.misfits > 0) together(ranks, [&] { require_equal_lengths("dot", x, y); });
  return Scalar(all.sums.dot.value());
}

template <class Exec, class X>
double norm_over(const Exec& exec, const Ranks* ranks, const Strided<X>& x) {
  return sum_over<Norm>(
             "Nonzero::norm2", exec, ranks, x.length, NONZERO_LAMBDA(Index i, Norm & norm) { norm.add(x[i]); })
      .value();
}

/// y = alpha x + beta y. A vector times 0 is not read.
template <class Exec, class Sum, class X, class Y>
void combine(const Exec& exec, const Sum& alpha, const Strided<X>& x, const Sum& beta, const Strided<Y>& y) {
  for_each(
      "Nonzero::axpby", exec, y.length, NONZERO_LAMBDA(Index i) {
        const Sum first = alpha == Sum(0) ? Sum(0) : alpha * Sum(x[i]);
        y[i] = Y(beta == Sum(0) ? first : first + beta * Sum(y[i]));
      });
}

/// y[i] = d[i] x[i]
template <class Exec, class Scalar>
void multiply_elements(const Exec& exec, Index count, const Scalar* d, const Scalar* x, Scalar* y) {
  for_each(
      "Nonzero::multiply_elements", exec, count, NONZERO_LAMBDA(Index i) { y[i] = d[i] * x[i]; });
}

}  // namespace detail

/// The sum of conjugate(x(i)) y(i), added up in double precision. Waits for `exec`.
template <detail::ExecutionSpace Exec, detail::AnyView X, detail::AnyView Y>
auto dot(const Exec& exec, const X& x, const Y& y) {
  return detail::dot_over(exec, nullptr, detail::as_vector<Exec>(x), detail::as_vector<Exec>(y));
}
template <detail::AnyView X, detail::AnyView Y>
auto dot(const X& x, const Y& y) {
  return nonzero::dot(typename X::execution_space(), x, y);
}

/// The Euclidean norm, safe from overflow and underflow of the squares. Waits for `exec`.
template <detail::ExecutionSpace Exec, detail::AnyView X>
auto norm2(const Exec& exec, const X& x) {
  return static_cast<detail::real_t<detail::value_t<X>>>(detail::norm_over(exec, nullptr, detail::as_vector<Exec>(x)));
}
template <detail::AnyView X>
auto norm2(const X& x) {
  return nonzero::norm2(typename X::execution_space(), x);
}

/// y = alpha x + beta y, enqueued on `exec`. A vector times 0 is not read. x may be y itself.
template <detail::ExecutionSpace Exec, detail::AnyView X, detail::AnyView Y>
void axpby(const Exec& exec, const detail::widest_t<detail::value_t<X>, detail::value_t<Y>>& alpha, const X& x,
           const detail::widest_t<detail::value_t<X>, detail::value_t<Y>>& beta, const Y& y) {
  static_assert(!std::is_const_v<typename Y::value_type>, "nonzero: the result cannot be a View of const");
  static_assert(detail::is_complex<detail::value_t<Y>> || !detail::is_complex<detail::value_t<X>>,
                "nonzero: a complex x needs a complex y");
  const auto from = detail::as_vector<Exec>(x);
  const auto to = detail::as_vector<Exec>(y);
  detail::require_equal_lengths("axpby", from, to);
  const bool same = static_cast<const void*>(from.data) == to.data && from.stride == to.stride &&
                    std::is_same_v<detail::value_t<X>, detail::value_t<Y>>;
  if (!same && overlap(detail::footprint(x), detail::footprint(y)))
    detail::fail("axpby", "x and y overlap in memory, but are not the same vector");
  detail::combine(exec, alpha, from, beta, to);
}
template <detail::AnyView X, detail::AnyView Y>
void axpby(const detail::widest_t<detail::value_t<X>, detail::value_t<Y>>& alpha, const X& x,
           const detail::widest_t<detail::value_t<X>, detail::value_t<Y>>& beta, const Y& y) {
  nonzero::axpby(typename Y::execution_space(), alpha, x, beta, y);
}

}  // namespace nonzero
