// Puts a matrix type behind the interface of subject.hpp.
#pragma once

#include <nonzero/multiply/multiply.hpp>

#include "multiply/subject.hpp"
#include "support/events.hpp"
#include "support/views.hpp"

namespace test {

/// Where the elements of one of a Call's vectors lie in a buffer.
struct Placing {
  std::size_t rows, columns, start, row_step, column_step;

  Placing(std::size_t count, Vectors vectors)
      : rows(vectors >= Vectors::layout_left ? count / 2 : count),
        columns(vectors >= Vectors::layout_left ? 2 : 1),
        start(vectors == Vectors::shifted_by_one ? 1 : 0),
        row_step(vectors == Vectors::strided        ? 3
                 : vectors == Vectors::layout_right ? 2
                                                    : 1),
        column_step(vectors == Vectors::layout_right ? 1 : rows) {}

  std::size_t at(std::size_t k) const { return start + k % rows * row_step + k / rows * column_step; }

  /// The gaps hold a mark that no product may change.
  static constexpr double mark = 77;
  Numbers spread(const Numbers& numbers) const {
    Numbers buffer(row_step * numbers.size() + 2, mark);
    for (std::size_t k = 0; k < numbers.size(); ++k) buffer[at(k)] = numbers[k];
    return buffer;
  }
  Numbers collect(Numbers buffer) const {
    Numbers numbers(rows * columns);
    for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = std::exchange(buffer[at(k)], mark);
    if (buffer != Numbers(buffer.size(), mark)) throw std::runtime_error("the product wrote outside y");
    return numbers;
  }
};

template <class Scalar, class Matrix>
Numbers run_call(const Matrix& A, const Call& call) {
  using Exec = typename Matrix::execution_space;
  const Placing in(call.x.size(), call.vectors), out(call.y.size(), call.vectors);
  const auto staged_x = to_scalars<Scalar, Exec>(in.spread(call.x));
  const auto x = to_scalars<Scalar, Exec>(Numbers(staged_x.size(), not_a_number));
  const auto y = to_scalars<Scalar, Exec>(out.spread(call.y));
  const auto alpha = nonzero::detail::make_scalar<Scalar>(call.alpha.real(), call.alpha.imag());
  const auto beta = nonzero::detail::make_scalar<Scalar>(call.beta.real(), call.beta.imag());
  const nonzero::Op op = !call.transpose  ? nonzero::Op::none
                         : call.conjugate ? nonzero::Op::conjugate_transpose
                                          : nonzero::Op::transpose;
  const auto other = call.other_instance ? std::make_unique<OtherInstance<Exec>>() : nullptr;
  const Exec exec = other ? other->exec : Exec();

  const auto multiply = [&] {
    const auto as = [&]<class X, class Y>(const X& x_view, const Y& y_view) {
      nonzero::multiply(exec, alpha, A, x_view, beta, y_view, op);
    };
    if (call.vectors == Vectors::strided) {
      as(Kokkos::View<const Scalar*, Kokkos::LayoutStride, Exec>(x.data(), Kokkos::LayoutStride(in.rows, in.row_step)),
         Kokkos::View<Scalar*, Kokkos::LayoutStride, Exec>(y.data(), Kokkos::LayoutStride(out.rows, out.row_step)));
    } else if (call.vectors == Vectors::layout_left) {
      as(Kokkos::View<const Scalar**, Kokkos::LayoutLeft, Exec>(x.data(), in.rows, 2),
         Kokkos::View<Scalar**, Kokkos::LayoutLeft, Exec>(y.data(), out.rows, 2));
    } else if (call.vectors == Vectors::layout_right) {
      as(Kokkos::View<const Scalar* [2], Kokkos::LayoutRight, Exec>(x.data(), in.rows),
         Kokkos::View<Scalar* [2], Kokkos::LayoutRight, Exec>(y.data(), out.rows));
    } else {
      as(Kokkos::View<const Scalar*, Exec, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(x.data() + in.start, in.rows),
         Kokkos::View<Scalar*, Exec>(y.data() + out.start, out.rows));
    }
  };
  Kokkos::deep_copy(exec, x, staged_x);  // on the same instance, with no fence before the product
  multiply();
  if (call.repeat_costs != nullptr) {
    const Events events;
    multiply();
    *call.repeat_costs = events.allocations + events.waits + (nonzero::detail::on_host<Exec> ? 0 : events.fences);
  }
  exec.fence();
  return out.collect(to_numbers(y));
}

/// `make(model)` gives the matrix; x and y hold `Scalar`.
template <class Scalar, class Make>
Subject make_subject(const std::string& name, Make make) {
  using Matrix = decltype(make(Model()));
  return {name, nonzero::detail::is_complex<typename Matrix::scalar_type>, nonzero::detail::is_complex<Scalar>,
          [make](const Model& model) -> Multiplier {
            return [A = make(model)](const Call& call) { return run_call<Scalar>(A, call); };
          }};
}

}  // namespace test
