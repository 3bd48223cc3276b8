// The whole contract of a LinearMap, against the reference product.
#pragma once

#include "support/solving.hpp"

namespace test {

/// Where `count` columns of `rows` lie in an array: one after another, or interleaved.
template <class T>
nonzero::detail::Columns<T> columns_in(T* data, int rows, int count, bool interleaved) {
  return {data, rows, count, interleaved ? count : 1, interleaved ? 1 : rows};
}

/// `whole` is square. `own(list)` is this rank's part of a vector.
template <class Exec, class Own>
void expect_right_finish(const nonzero::detail::LinearMap<double, Exec>& A, const Model& whole, nonzero::Op op,
                         int count, bool interleaved, const Own& own) {
  SCOPED_TRACE(nonzero::detail::join(count, interleaved ? " interleaved" : "", " columns, op ", static_cast<int>(op)));
  const auto n = static_cast<int>(A.rows());
  const Model model = op == nonzero::Op::none ? whole : transposed(whole, false);
  const bool scaled_rows = op == nonzero::Op::none || !A.ranks();
  const Numbers d = scaled_rows ? own(random_numbers(whole.rows, 9, false)) : Numbers(n, 1);
  for (const double beta : {0.0, -0.5}) {
    Numbers x(n * count), b = x, y = x, expected = x, dots(count);
    for (int k = 0; k < count; ++k) {
      const Numbers all = random_numbers(whole.rows, k, false), product = own(reference_product(model, all));
      const Numbers& xk = own(all);
      for (int i = 0; i < n; ++i) {
        const int at = interleaved ? i * count + k : k * n + i;
        x[at] = xk[i];
        b[at] = i % 5 + k;
        y[at] = beta == 0 ? not_a_number : i % 3;
        expected[at] = 2.0 * d[i] * (product[i] - b[at]) + beta * (i % 3) + 0.25 * xk[i];
        dots[k] += xk[i] * expected[at];
      }
    }
    const auto from = to_scalars<double, Exec>(x), minus = to_scalars<double, Exec>(b),
               to = to_scalars<double, Exec>(y), scales = to_scalars<double, Exec>(d);
    const auto pitch = nonzero::detail::most_partial_sums(Exec(), n);
    const auto sums = to_scalars<double, Exec>(Numbers(pitch * count + 1, not_a_number));
    const auto partial = A.apply(Exec(), op, columns_in<const double>(from.data(), n, count, interleaved),
                                 {.alpha = 2,
                                  .beta = beta,
                                  .b = columns_in<const double>(minus.data(), n, count, interleaved),
                                  .d = scaled_rows ? scales.data() : nullptr,
                                  .gamma = 0.25,
                                  .dots = sums.data()},
                                 columns_in(to.data(), n, count, interleaved));
    EXPECT_EQ(to_numbers(to), expected);
    const Numbers found = to_numbers(sums);
    for (int k = 0; k < count; ++k)
      EXPECT_EQ(std::accumulate(&found[k * pitch], &found[k * pitch] + partial, Number()), dots[k]);
  }
}

template <class Exec, class Own = std::identity>
void expect_right_finishes(const nonzero::detail::LinearMap<double, Exec>& A, const Model& whole, const Own& own = {}) {
  expect_right_finish(A, whole, nonzero::Op::none, 1, false, own);
  expect_right_finish(A, whole, nonzero::Op::none, 3, false, own);
  expect_right_finish(A, whole, nonzero::Op::none, 11, true, own);
  expect_right_finish(A, whole, nonzero::Op::transpose, 1, false, own);
  expect_right_finish(A, whole, nonzero::Op::transpose, 2, true, own);
}

/// A square map refuses a transposed product, of one column or several, and leaves y as it was.
template <class Exec>
void expect_no_transpose(const nonzero::detail::LinearMap<double, Exec>& A) {
  const auto n = static_cast<int>(A.rows());
  for (const int count : {1, 2}) {
    const Numbers before(n * count, 7);
    const auto x = to_scalars<double, Exec>(before), y = to_scalars<double, Exec>(before);
    const auto transpose = [&] {
      A.apply(Exec(), nonzero::Op::transpose, columns_in<const double>(x.data(), n, count, true), {},
              columns_in(y.data(), n, count, true));
    };
    EXPECT_TRUE(refuses(transpose, {"no transposed product"}));
    EXPECT_EQ(to_numbers(y), before);
  }
}

}  // namespace test
