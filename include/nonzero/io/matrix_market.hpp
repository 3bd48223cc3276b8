// Matrices and vectors from and to Matrix Market files, plain or gzip.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>
#include <nonzero/io/detail/matrix_market_writer.hpp>
#include <nonzero/io/detail/read_arrays.hpp>
#include <nonzero/io/matrix_market_header.hpp>

namespace nonzero {

/// The file's matrix, with its symmetry expanded, its rows sorted and its repeats summed.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
CrsMatrix<Scalar, Space, Ordinal, Offset> read_matrix_market(const typename Space::execution_space& exec,
                                                             const std::filesystem::path& path) {
  return detail::read_within_memory("read_matrix_market", path,
                                    [&] { return detail::read_matrix<Scalar, Space, Ordinal, Offset>(exec, path); });
}
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
CrsMatrix<Scalar, Space, Ordinal, Offset> read_matrix_market(const std::filesystem::path& path) {
  return read_matrix_market<Scalar, Space, Ordinal, Offset>(typename Space::execution_space(), path);
}

/// A file of one column or one row. Elements that it does not list are zero.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
Kokkos::View<Scalar*, Space> read_matrix_market_vector(const typename Space::execution_space& exec,
                                                       const std::filesystem::path& path) {
  return detail::read_within_memory("read_matrix_market", path,
                                    [&] { return detail::read_vector<Scalar, Space>(exec, path); });
}
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
Kokkos::View<Scalar*, Space> read_matrix_market_vector(const std::filesystem::path& path) {
  return read_matrix_market_vector<Scalar, Space>(typename Space::execution_space(), path);
}

/// A file of any shape as a View of rank 2, such as several right-hand sides or coordinates. Elements that it does not
/// list are zero.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
Kokkos::View<Scalar**, Space> read_matrix_market_array(const typename Space::execution_space& exec,
                                                       const std::filesystem::path& path) {
  return detail::read_within_memory("read_matrix_market", path,
                                    [&] { return detail::read_array<Scalar, Space>(exec, path); });
}
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
Kokkos::View<Scalar**, Space> read_matrix_market_array(const std::filesystem::path& path) {
  return read_matrix_market_array<Scalar, Space>(typename Space::execution_space(), path);
}

/// Values read back bit for bit. A failure leaves a file already at `path` as it was.
template <detail::ExecutionSpace Exec, class Scalar, class Space, class Ordinal, class Offset>
void write_matrix_market(const Exec& exec, const std::filesystem::path& path,
                         const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, const MatrixMarketOptions& options = {}) {
  using detail::Index;
  if constexpr (!detail::can_reach<detail::Host, typename Space::memory_space>) {
    write_matrix_market(exec, path, copy_to<detail::Host>(exec, A), options);
  } else {
    detail::wait_for(exec);
    const auto a = A.view();
    detail::MatrixMarketWriter writer(path, Index(a.rows), Index(a.cols), Index(A.nnz()), detail::kind_of<Scalar>,
                                      options);
    for (Ordinal i = 0; i < a.rows; ++i) {
      const auto row = a.row(i);
      for (Offset k = 0; k < row.size(); ++k)
        writer.add(detail::file_entry(Index(i), Index(row.column(k)), row.value(k)));
    }
    writer.commit();
  }
}

/// A View of rank 1 or 2, by default as an array.
template <detail::ExecutionSpace Exec, detail::AnyView View>
void write_matrix_market(const Exec& exec, const std::filesystem::path& path, const View& vector,
                         const MatrixMarketOptions& options = {.format = MatrixMarketOptions::Format::array}) {
  using Scalar = detail::value_t<View>;
  static_assert(detail::is_scalar<Scalar> && (detail::rank_of<View> == 1 || detail::rank_of<View> == 2),
                "nonzero: a vector is a View of rank 1 or 2 of float, double, or Kokkos::complex of one of them");
  detail::require_reachable<Exec, View>();
  const detail::Index rows = detail::length(vector), cols = detail::Index(detail::footprint(vector).columns);
  detail::MatrixMarketWriter writer(path, rows, cols, rows * cols, detail::kind_of<Scalar>, options);
  for (detail::Index j = 0; j < cols; ++j) {
    const auto packed = detail::converted<Scalar, Exec>(exec, "Nonzero::write::column", detail::column_of(vector, j));
    const auto host = detail::copied<detail::Host>(exec, "Nonzero::write::column", packed);
    detail::wait_for(exec);
    for (detail::Index i = 0; i < rows; ++i) writer.add(detail::file_entry(i, j, host(i)));
  }
  writer.commit();
}

template <class MatrixOrView>
void write_matrix_market(const std::filesystem::path& path, const MatrixOrView& data) {
  write_matrix_market(typename MatrixOrView::execution_space(), path, data);
}
template <class MatrixOrView>
void write_matrix_market(const std::filesystem::path& path, const MatrixOrView& data,
                         const MatrixMarketOptions& options) {
  write_matrix_market(typename MatrixOrView::execution_space(), path, data, options);
}

}  // namespace nonzero
