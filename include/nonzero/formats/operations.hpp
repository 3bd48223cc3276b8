// Small operations on whole matrices, in their own memory space.
#pragma once

#include <nonzero/formats/to_crs.hpp>

namespace nonzero {
namespace detail {

template <class Exec, class RowView, class Scalar>
void sum_diagonal(const Exec& exec, const RowView& a, Scalar* diagonal, Index count) {
  for_each(
      "Nonzero::diagonal", exec, count, NONZERO_LAMBDA(Index i) {
        Scalar sum = 0;
        a.visit_row(i, [&](Index j, const Scalar& value) {
          if (j == i) sum += value;
        });
        diagonal[i] = sum;
      });
}

}  // namespace detail

/// A copy whose rows are sorted, with repeated columns summed. Stored zeros stay.
template <class Scalar, class Space, class Ordinal, class Offset>
CrsMatrix<Scalar, Space, Ordinal, Offset> sorted_and_merged(const typename Space::execution_space& exec,
                                                            const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) {
  using detail::Index;
  const auto rows = detail::segment_numbers<Ordinal, Space>(exec, A.row_offsets(), Index(A.nnz()));
  return detail::sum_triplets<Space, Offset>(exec, Index(A.rows()), Index(A.cols()), Index(A.nnz()), rows.data(),
                                             A.columns().data(), A.values().data());
}

/// Not conjugated. Its rows are sorted, with repeated columns summed.
template <class Scalar, class Space, class Ordinal, class Offset>
CrsMatrix<Scalar, Space, Ordinal, Offset> transpose(const typename Space::execution_space& exec,
                                                    const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) {
  using detail::Index;
  const auto rows = detail::segment_numbers<Ordinal, Space>(exec, A.row_offsets(), Index(A.nnz()));
  return detail::sum_triplets<Space, Offset>(exec, Index(A.cols()), Index(A.rows()), Index(A.nnz()), A.columns().data(),
                                             rows.data(), A.values().data());
}

/// Of any format, with min(rows, cols) elements. An absent entry gives 0.
template <template <class, class, class, class> class Format, class Scalar, class Space, class Ordinal, class Offset>
Kokkos::View<Scalar*, Space> diagonal(const typename Space::execution_space& exec,
                                      const Format<Scalar, Space, Ordinal, Offset>& A) {
  if constexpr (requires { A.view(); }) {
    const auto result =
        detail::allocate<Scalar, Space>("Nonzero::diagonal", detail::Index(detail::smaller(A.rows(), A.cols())));
    detail::sum_diagonal(exec, A.view(), result.data(), detail::length(result));
    detail::wait_for(exec);
    return result;
  } else {
    return diagonal(exec, to_crs(exec, A));
  }
}

/// C = a M + b K, for three matrices of one pattern. C may be M or K. A matrix times 0 is not read.
template <class Scalar, class Space, class Ordinal, class Offset>
void add(const typename Space::execution_space& exec, std::type_identity_t<Scalar> a,
         const CrsMatrix<Scalar, Space, Ordinal, Offset>& M, std::type_identity_t<Scalar> b,
         const CrsMatrix<Scalar, Space, Ordinal, Offset>& K, const CrsMatrix<Scalar, Space, Ordinal, Offset>& C) {
  detail::require_pattern(exec, "add", "K", detail::pattern_of(K), detail::pattern_of(M));
  detail::require_pattern(exec, "add", "C", detail::pattern_of(C), detail::pattern_of(M));
  const Scalar *const m = M.values().data(), *const k = K.values().data();
  Scalar* const c = C.values().data();
  detail::for_each(
      "Nonzero::add", exec, detail::Index(M.nnz()), NONZERO_LAMBDA(detail::Index e) {
        c[e] = (a == Scalar(0) ? Scalar(0) : a * m[e]) + (b == Scalar(0) ? Scalar(0) : b * k[e]);
      });
}

template <detail::StorageFormat Crs>
auto sorted_and_merged(const Crs& A) {
  return sorted_and_merged(typename Crs::execution_space(), A);
}
template <detail::StorageFormat Crs>
auto transpose(const Crs& A) {
  return transpose(typename Crs::execution_space(), A);
}
template <detail::StorageFormat Matrix>
auto diagonal(const Matrix& A) {
  return diagonal(typename Matrix::execution_space(), A);
}
template <detail::StorageFormat Crs>
void add(typename Crs::scalar_type a, const Crs& M, typename Crs::scalar_type b, const Crs& K, const Crs& C) {
  add(typename Crs::execution_space(), a, M, b, K, C);
}

}  // namespace nonzero
