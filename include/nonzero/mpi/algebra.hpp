// formats/algebra.hpp across ranks.
#pragma once

#include <nonzero/formats/detail/algebra.hpp>
#include <nonzero/mpi/distributed_matrix.hpp>

namespace nonzero {
namespace detail {

template <class Scalar, class Space, class Exec>
DistributedMatrix<Scalar, Space> distributed_as(const Exec& exec, const Distribution<Exec>& like,
                                                const GlobalRows<Scalar, Exec>& C) {
  return {exec,
          like.ranks().comm(),
          C.rows,
          {.owned_cols = C.owned_cols,
           .device_buffers = like.columns.gpu_aware ? DeviceBuffers::direct : DeviceBuffers::staged}};
}

}  // namespace detail

/// Each rank lists some of its own rows and columns, counted from its first, and owns those in the result.
template <class Scalar, class Space, detail::AnyView Rows, detail::AnyView Cols>
DistributedMatrix<Scalar, Space> submatrix(const typename Space::execution_space& exec,
                                           const DistributedMatrix<Scalar, Space>& A, const Rows& rows,
                                           const Cols& columns) {
  using Exec = typename Space::execution_space;
  const auto& plan = *state_of(A, "submatrix")->plan;
  return detail::distributed_as<Scalar, Space>(
      exec, plan,
      detail::Algebra<Scalar, Exec>::submatrix(exec, &plan.ranks(), *detail::as_map<Scalar, Exec>(A)->entries(exec),
                                               detail::index_list(exec, rows), detail::index_list(exec, columns)));
}
template <class Scalar, class Space, detail::AnyView Rows, detail::AnyView Cols>
auto submatrix(const DistributedMatrix<Scalar, Space>& A, const Rows& rows, const Cols& columns) {
  return submatrix(typename Space::execution_space(), A, rows, columns);
}

/// Each rank owns as many rows of B as it does columns of A.
template <class Scalar, class Space>
DistributedMatrix<Scalar, Space> matrix_product(const typename Space::execution_space& exec,
                                                const DistributedMatrix<Scalar, Space>& A,
                                                const DistributedMatrix<Scalar, Space>& B) {
  using Exec = typename Space::execution_space;
  const auto& plan = *state_of(A, "matrix_product")->plan;
  detail::together(&plan.ranks(), [&] { state_of(B, "matrix_product"); });
  const auto left = detail::as_map<Scalar, Exec>(A)->entries(exec);
  const auto right = detail::as_map<Scalar, Exec>(B)->entries(exec);
  return detail::distributed_as<Scalar, Space>(
      exec, plan, detail::Algebra<Scalar, Exec>::product(exec, &plan.ranks(), *left, *right));
}
template <class Scalar, class Space>
auto matrix_product(const DistributedMatrix<Scalar, Space>& A, const DistributedMatrix<Scalar, Space>& B) {
  return matrix_product(typename Space::execution_space(), A, B);
}

/// U is a triangle in the global numbering, and each rank owns the same columns as rows.
template <class Scalar, class Space>
DistributedMatrix<Scalar, Space> from_triangle(const typename Space::execution_space& exec,
                                               const DistributedMatrix<Scalar, Space>& U,
                                               const TriangleOptions& options = {}) {
  using Exec = typename Space::execution_space;
  const auto& plan = *state_of(U, "from_triangle")->plan;
  const auto entries = detail::as_map<Scalar, Exec>(U)->entries(exec);
  return detail::distributed_as<Scalar, Space>(
      exec, plan, detail::Algebra<Scalar, Exec>::from_triangle(exec, &plan.ranks(), *entries, options));
}
template <class Scalar, class Space>
auto from_triangle(const DistributedMatrix<Scalar, Space>& U, const TriangleOptions& options = {}) {
  return from_triangle(typename Space::execution_space(), U, options);
}

}  // namespace nonzero
