// Model matrices, built in their own memory space.
#pragma once

#include <cmath>
#include <nonzero/formats/crs_matrix.hpp>

namespace nonzero {
namespace detail {

/// Calls `visit(column)` for the columns of one row of a Laplacian on a grid of `n` points an edge, ascending.
template <class Visit>
KOKKOS_FUNCTION void visit_stencil(Index row, Index n, Index rows, int dimensions, const Visit& visit) {
  Index step = rows;
  for (int d = 0; d < dimensions; ++d) {
    step /= n;
    if (row / step % n > 0) visit(row - step);
  }
  visit(row);
  for (int d = 0; d < dimensions; ++d, step *= n) {
    if (row / step % n < n - 1) visit(row + step);
  }
}

template <class Matrix>
Matrix grid_laplacian(const typename Matrix::execution_space& exec, const char* function, Index n, int dimensions) {
  using Space = typename Matrix::device_type;
  using Scalar = typename Matrix::scalar_type;
  using Ordinal = typename Matrix::ordinal_type;
  using Offset = typename Matrix::offset_type;
  if (n < 0) fail(function, "n is negative (", n, ")");
  if (std::pow(static_cast<double>(n), dimensions) > 1e17) fail(function, "n is ", n, ", too large for any index type");
  const Index face = dimensions == 2 ? n : n * n, rows = face * n;
  const Index entries = rows + (rows - face) * 2 * dimensions;
  require_fits<Ordinal>(function, "the number of rows", rows);
  require_fits<Offset>(function, "the number of entries", entries);

  const auto offsets = allocate<Offset, Space>("Nonzero::gallery::row_offsets", rows + 1);
  const auto columns = allocate<Ordinal, Space>("Nonzero::gallery::columns", entries);
  const auto values = allocate<Scalar, Space>("Nonzero::gallery::values", entries);
  for_each(
      "Nonzero::gallery::count", exec, rows, NONZERO_LAMBDA(Index row) {
        Offset count = 0;
        visit_stencil(row, n, rows, dimensions, [&](Index) { ++count; });
        offsets(row) = count;
      });
  counts_to_offsets(exec, offsets);
  for_each(
      "Nonzero::gallery::fill", exec, rows, NONZERO_LAMBDA(Index row) {
        Offset entry = offsets(row);
        visit_stencil(row, n, rows, dimensions, [&](Index column) {
          columns(entry) = static_cast<Ordinal>(column);
          values(entry++) = make_scalar<Scalar>(column == row ? 2 * dimensions : -1, 0);
        });
      });
  wait_for(exec);
  return Matrix(unchecked, rows, rows, offsets, columns, values);
}

}  // namespace detail

namespace gallery {

/// The 5-point stencil (4 and -1) on an n x n grid whose surroundings are held at zero.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
CrsMatrix<Scalar, Space, Ordinal, Offset> laplace2d(const typename Space::execution_space& exec, std::int64_t n) {
  return detail::grid_laplacian<CrsMatrix<Scalar, Space, Ordinal, Offset>>(exec, "gallery::laplace2d", n, 2);
}
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
CrsMatrix<Scalar, Space, Ordinal, Offset> laplace2d(std::int64_t n) {
  return laplace2d<Scalar, Space, Ordinal, Offset>(typename Space::execution_space(), n);
}

/// The 7-point stencil (6 and -1) on an n x n x n grid whose surroundings are held at zero.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
CrsMatrix<Scalar, Space, Ordinal, Offset> poisson3d(const typename Space::execution_space& exec, std::int64_t n) {
  return detail::grid_laplacian<CrsMatrix<Scalar, Space, Ordinal, Offset>>(exec, "gallery::poisson3d", n, 3);
}
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
CrsMatrix<Scalar, Space, Ordinal, Offset> poisson3d(std::int64_t n) {
  return poisson3d<Scalar, Space, Ordinal, Offset>(typename Space::execution_space(), n);
}

}  // namespace gallery
}  // namespace nonzero
