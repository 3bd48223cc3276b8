// An eigensolver's work on many rows and few columns.
#pragma once

#include <algorithm>

#include "core/column_ranges.hpp"
#include "solvers/lobpcg/dense.hpp"
#include "solvers/table_sums.hpp"

namespace nonzero::detail {

/// Factors for the rows, from a list with a number for each. A 0 in the list gives 0.
namespace by_row {

struct Plain {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index /*row*/) const { return 1; }
};
struct Times {
  const double* list;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i) const { return list[i]; }
};
struct TimesSquare {
  const double* list;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i) const { return list[i] * list[i]; }
};
struct Over {
  const double* list;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i) const { return list[i] == 0 ? 0 : 1 / list[i]; }
};
struct OverSquare {
  const double* list;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i) const { return list[i] == 0 ? 0 : 1 / (list[i] * list[i]); }
};
struct WhereNonzero {
  const double* list;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i) const { return list[i] == 0 ? 0 : 1; }
};

}  // namespace by_row

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
struct TallAlgebra {
  using Wide = wide_t<Scalar>;
  using Tall = Columns<Scalar>;

  /// It is valid until the next upload. A GPU's threads take neighbouring columns, and a CPU's thread goes down one.
  Columns<const Wide> upload(const Dense& C) const {
    std::vector<Wide> list(C.values.size());
    const Columns<Wide> here{list.data(), C.rows, C.cols, on_host<Exec> ? 1 : C.cols, on_host<Exec> ? C.rows : 1};
    for (int k = 0; k < C.cols; ++k) {
      for (int l = 0; l < C.rows; ++l) here(l, k) = make_scalar<Wide>(C(l, k).real(), C(l, k).imag());
    }
    Wide* const there = coefficients.lease(exec, std::ssize(list)).data;
    copy_view(exec, Array<Wide, Exec>(there, list.size()),
              Kokkos::View<const Wide*, Kokkos::HostSpace>(list.data(), list.size()));
    wait_for(exec);
    return {there, here.rows, here.count, here.row_step, here.column_step};
  }

  /// Sets the first columns of `to` to the first ones of `from` times C; or subtracts that from them.
  void combine(const Tall& from, const Dense& C, const Tall& to, bool subtract = false) const {
    const Columns<const Wide> c = upload(C);
    for_each_element(
        "Nonzero::lobpcg::combine", exec, to.rows, C.cols, NONZERO_LAMBDA(Index i, int k) {
          Wide sum = 0;
          for (Index l = 0; l < c.rows; ++l) sum += Wide(from(i, l)) * c(l, k);
          to(i, k) = Scalar(subtract ? Wide(to(i, k)) - sum : sum);
        });
  }

  void copy(const Tall& from, const Tall& to) const {
    for_each_element(
        "Nonzero::lobpcg::copy", exec, to.rows, static_cast<int>(to.count),
        NONZERO_LAMBDA(Index i, int k) { to(i, k) = from(i, k); });
  }

  /// The same for a row on any number of ranks. Each element has a size from 1/2 to 3/2, times `amplitude(i)`.
  template <class Amplitude>
  void fill_at_random(const Tall& to, Index seed, const Amplitude& amplitude) const {
    const Index first = first_row;
    for_each_element(
        "Nonzero::lobpcg::random", exec, to.rows, static_cast<int>(to.count), NONZERO_LAMBDA(Index i, int k) {
          const double uniform = static_cast<double>(mix_bits(mix_bits(first + i) + seed + k) >> 11) * 0x1p-52 - 1;
          to(i, k) = make_scalar<Scalar>((uniform + (uniform < 0 ? -0.5 : 0.5)) * amplitude(i), 0);
        });
  }

  /// to(i, k) = factor(i) from(i, k). A factor of 0 does not read.
  template <class Factor>
  void scale_rows(const Factor& factor, const Tall& from, const Tall& to) const {
    for_each_element(
        "Nonzero::lobpcg::scale", exec, to.rows, static_cast<int>(to.count), NONZERO_LAMBDA(Index i, int k) {
          const double by = factor(i);
          to(i, k) = by == 0 ? Scalar(0) : Scalar(Wide(from(i, k)) * by);
        });
  }

  /// a^H b, with the rows of a times `factor(i)`.
  template <class Factor>
  Dense gram(const Tall& a, const Tall& b, const Factor& factor) const {
    Dense G(static_cast<int>(a.count), static_cast<int>(b.count));
    const auto add = NONZERO_LAMBDA(Index i, int k, int l, Dot<Scalar>& dot) {
      dot.add(Wide(a(i, k)) * factor(i), b(i, l));
    };
    if (G.values.empty()) return G;
    const auto table = sum_table<Dot<Scalar>>("Nonzero::lobpcg::gram", exec, ranks, sums, a.rows, G.rows, G.cols, add);
    for (int k = 0; k < G.rows; ++k) {
      for (int l = 0; l < G.cols; ++l) {
        const Wide value = table[k * G.cols + l].value();
        G(k, l) = {real_part(value), imaginary_part(value)};
      }
    }
    return G;
  }

  /// Of each column, with its rows times `factor(i)`.
  template <class Factor>
  std::vector<double> norms(const Tall& a, const Factor& factor) const {
    const auto add = NONZERO_LAMBDA(Index i, int, int k, Norm& norm) { norm.add(Wide(a(i, k)) * factor(i)); };
    std::vector<double> result;
    for (const Norm& norm :
         sum_table<Norm>("Nonzero::lobpcg::norms", exec, ranks, sums, a.rows, 1, static_cast<int>(a.count), add))
      result.push_back(norm.value());
    return result;
  }

  /// Makes the `count` columns of `basis` from `first` on orthonormal, and orthogonal to those before, once their rows
  /// are multiplied by `units`. It leaves out what depends on the others, and returns how many remain. A second pass
  /// mends the rounding of the first. Nothing if one is not finite.
  std::optional<int> orthonormalize(const Tall& basis, int first, int count, const double* units,
                                    const Tall& spare) const {
    const std::vector<double> sizes = norms(columns_from(basis, first, count), by_row::Times{units});
    const by_row::TimesSquare weights{units};
    if (!std::all_of(sizes.begin(), sizes.end(), [](double size) { return is_finite(size); })) return std::nullopt;
    Dense C(count, count);
    for (int k = 0; k < count; ++k) C(k, k) = sizes[k] > 1e-300 ? 1 / sizes[k] : 0;
    for (int pass = 0;; ++pass) {
      combine(columns_from(basis, first, C.rows), C, spare);
      const Tall fresh = columns_from(basis, first, C.cols);
      copy(spare, fresh);
      if (pass == 2 || C.cols == 0) return C.cols;
      if (first > 0) combine(basis, gram(columns_from(basis, 0, first), fresh, weights), fresh, true);
      C = orthonormalizer(ranks, gram(fresh, fresh, weights),
                          pass == 0 ? std::max(1e-14 * count, squared(10 * epsilon<Scalar>)) : 0.25, pass == 0);
    }
  }

  const Exec& exec;
  const Ranks* ranks;
  Index first_row;  // of this rank
  ScratchVector<double, Exec> sums = {};
  ScratchVector<Wide, Exec> coefficients = {};
};

}  // namespace nonzero::detail
