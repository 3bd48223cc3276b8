// Matrices and vectors from and to Matrix Market files, plain or gzip.
#pragma once

#include <algorithm>
#include <nonzero/formats/crs_matrix.hpp>
#include <nonzero/io/matrix_market_stream.hpp>
#include <utility>
#include <vector>

namespace nonzero {
namespace detail {

using Host = Kokkos::DefaultHostExecutionSpace;

template <class Scalar>
inline constexpr ScalarKind kind_of = {is_complex<Scalar>, sizeof(real_t<Scalar>) == 4};

template <class Scalar>
FileEntry file_entry(Index row, Index column, const Scalar& value) {
  return {row, column, real_part(value), imaginary_part(value)};
}

/// Sorts each row, sums its repeats in the order listed, and closes the gaps. Returns the entries left.
template <class Scalar, class Ordinal, class Offset>
Index merge_rows(Index rows, Offset* offsets, Ordinal* columns, Scalar* values) {
  std::vector<std::pair<Ordinal, Scalar>> row;
  Offset kept = 0, begin = 0;
  for (Index i = 0; i < rows; ++i) {
    const Offset end = offsets[i + 1];
    if (!std::is_sorted(columns + begin, columns + end)) {
      row.clear();
      for (Offset e = begin; e < end; ++e) row.emplace_back(columns[e], values[e]);
      std::stable_sort(row.begin(), row.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
      for (Offset e = begin; e < end; ++e) std::tie(columns[e], values[e]) = row[e - begin];
    }
    for (Offset e = begin; e < end; ++e) {
      if (e > begin && columns[e] == columns[kept - 1]) {
        values[kept - 1] += values[e];
      } else {
        columns[kept] = columns[e];
        values[kept++] = values[e];
      }
    }
    offsets[i + 1] = kept;
    begin = end;
  }
  return static_cast<Index>(kept);
}

template <class Scalar, class Ordinal, class Offset>
CrsMatrix<Scalar, Host, Ordinal, Offset> read_on_host(MatrixMarketReader& reader, bool for_device) {
  struct Triplet {
    Ordinal row, column;
    Scalar value;
  };
  const MatrixMarketHeader& header = reader.header();
  const bool mirrors = header.symmetry != MatrixMarketOptions::Symmetry::general;
  const auto require_index = [&]<class T>(T /*type*/, const char* what, double count) {
    if (count <= static_cast<double>(largest_index<T>)) return;
    reader.refuse_size("the matrix has more ", what, " than its ", 8 * sizeof(T), "-bit index type holds (",
                       largest_index<T>, ")", sizeof(T) == 4 ? "; read it with std::int64_t indices" : "");
  };
  const auto listed = static_cast<double>(header.entries), row_count = static_cast<double>(header.rows);
  const double at_least = mirrors ? 2 * listed - std::min(listed, row_count) : listed;
  require_index(Ordinal(), "rows", row_count);
  require_index(Ordinal(), "columns", static_cast<double>(header.cols));
  require_index(Offset(), "entries", at_least);
  const double bytes = at_least * (sizeof(Scalar) + sizeof(Ordinal)) + row_count * sizeof(Offset);
  reader.require_memory(bytes + listed * sizeof(Triplet), for_device ? bytes : 0);

  std::vector<Triplet> triplets;
  triplets.reserve(header.entries);
  Index entries = 0;
  for (FileEntry entry{}; reader.next(entry);) {
    triplets.push_back({Ordinal(entry.row), Ordinal(entry.column), make_scalar<Scalar>(entry.real, entry.imaginary)});
    entries += mirrors && entry.row != entry.column ? 2 : 1;
  }
  require_index(Offset(), "entries", static_cast<double>(entries));
  if (reader.uses_both_triangles()) {
    for (const Triplet& t : triplets) reader.check_unpaired(Index(t.row), Index(t.column));
  }

  const auto offsets = allocate<Offset, Host>("Nonzero::read::row_offsets", header.rows + 1);
  auto columns = allocate<Ordinal, Host>("Nonzero::read::columns", entries);
  auto values = allocate<Scalar, Host>("Nonzero::read::values", entries);
  // offsets[i + 1] is row i's count, then its next free place, and so at last its end.
  Offset* const next = offsets.data() + 1;
  std::fill_n(offsets.data(), header.rows + 1, 0);
  for (const Triplet& t : triplets) {
    ++next[t.row];
    if (mirrors && t.row != t.column) ++next[t.column];
  }
  Offset start = 0;
  for (Index i = 0; i < header.rows; ++i) start += std::exchange(next[i], start);
  const auto place = [&](Ordinal row, Ordinal column, const Scalar& value) {
    columns(next[row]) = column;
    values(next[row]++) = value;
  };
  for (const Triplet& t : triplets) {
    place(t.row, t.column, t.value);
    if (!mirrors || t.row == t.column) continue;
    const FileEntry mirror = mirrored(file_entry(0, 0, t.value), header.symmetry);
    place(t.column, t.row, make_scalar<Scalar>(mirror.real, mirror.imaginary));
  }
  triplets = std::vector<Triplet>();

  const Index kept = merge_rows(header.rows, offsets.data(), columns.data(), values.data());
  Kokkos::resize(columns, kept);
  Kokkos::resize(values, kept);
  return {unchecked, header.rows, header.cols, offsets, columns, values};
}

}  // namespace detail

/// The file's matrix, with its symmetry expanded, its rows sorted and its repeats summed.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
CrsMatrix<Scalar, Space, Ordinal, Offset> read_matrix_market(const typename Space::execution_space& exec,
                                                             const std::filesystem::path& path) {
  constexpr bool stays = std::is_same_v<typename Space::memory_space, detail::Host::memory_space>;
  detail::MatrixMarketReader reader(path, detail::kind_of<Scalar>);
  const auto A = detail::read_on_host<Scalar, Ordinal, Offset>(reader, !stays);
  if constexpr (stays) {
    return {unchecked,       detail::Index(A.rows()), detail::Index(A.cols()),
            A.row_offsets(), writable_columns_of(A),  A.values()};
  } else {
    return copy_to<Space>(exec, A);
  }
}
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
CrsMatrix<Scalar, Space, Ordinal, Offset> read_matrix_market(const std::filesystem::path& path) {
  return read_matrix_market<Scalar, Space, Ordinal, Offset>(typename Space::execution_space(), path);
}

/// A file of one column or one row. Elements that it does not list are zero.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
Kokkos::View<Scalar*, Space> read_matrix_market_vector(const typename Space::execution_space& exec,
                                                       const std::filesystem::path& path) {
  detail::MatrixMarketReader reader(path, detail::kind_of<Scalar>);
  const MatrixMarketHeader& header = reader.header();
  if (header.rows != 1 && header.cols != 1) {
    reader.refuse_size("a vector has one column or one row, but this is ", header.rows, " x ", header.cols);
  }
  const detail::Index size = header.rows * header.cols;
  const double bytes = static_cast<double>(size) * sizeof(Scalar);
  reader.require_memory(bytes, detail::on_host<typename Space::execution_space> ? 0 : bytes);
  const auto host = detail::allocate<Scalar, detail::Host>("Nonzero::read::vector", size);
  std::fill_n(host.data(), size, Scalar(0));
  for (detail::FileEntry entry{}; reader.next(entry);) {
    const auto value = detail::make_scalar<Scalar>(entry.real, entry.imaginary);
    Scalar& element = host(entry.row + entry.column);
    element = element == Scalar(0) ? value : element + value;  // 0 + -0 would lose the sign
  }
  if constexpr (std::is_same_v<typename Space::memory_space, detail::Host::memory_space>) {
    return host;
  } else {
    const auto vector = detail::copied<Space>(exec, "Nonzero::read::vector", host);
    detail::wait_for(exec);
    return vector;
  }
}
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
Kokkos::View<Scalar*, Space> read_matrix_market_vector(const std::filesystem::path& path) {
  return read_matrix_market_vector<Scalar, Space>(typename Space::execution_space(), path);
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
