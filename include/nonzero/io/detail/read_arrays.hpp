// From the entries of a file to a matrix or a vector, which is built on the host and then moved to its space.
#pragma once

#include <algorithm>
#include <nonzero/formats/crs_matrix.hpp>
#include <nonzero/io/detail/matrix_market_reader.hpp>
#include <utility>
#include <vector>

namespace nonzero::detail {

using Host = Kokkos::DefaultHostExecutionSpace;

template <class Scalar>
inline constexpr ScalarKind kind_of = {is_complex<Scalar>, sizeof(real_t<Scalar>) == 4};

template <class Scalar>
FileEntry file_entry(Index row, Index column, const Scalar& value) {
  return {row, column, real_part(value), imaginary_part(value)};
}

/// Sorts each row, sums its repeats in the order listed, and closes the gaps. Returns the entries left.
template <class Scalar, class Ordinal, class Offset>
Index merge_rows(const MatrixMarketReader& reader, Offset* offsets, Ordinal* columns, Scalar* values) {
  const Index rows = reader.header().rows;
  std::vector<std::pair<Ordinal, Scalar>> row;
  Offset kept = 0, begin = 0;
  for (Index i = 0; i < rows; ++i) {
    const Offset end = offsets[i + 1];
    if (!std::is_sorted(columns + begin, columns + end)) {
      row.clear();
      if (const auto size = static_cast<std::size_t>(end - begin); size > row.capacity()) {
        row = decltype(row)();
        reader.require_more_memory(1.5 * static_cast<double>(size * sizeof(row[0])));  // stable_sort takes the half
        row.reserve(size);
      }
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

/// The first `count` elements, in an array of their own unless they are all.
template <class T>
Array<T, Host> shortened(const char* label, const Array<T, Host>& array, Index count) {
  if (count == length(array)) return array;
  const auto shorter = allocate<T, Host>(label, count);
  std::copy_n(array.data(), count, shorter.data());
  return shorter;
}

template <class Scalar, class Ordinal, class Offset>
CrsMatrix<Scalar, Host, Ordinal, Offset> read_matrix_on_host(MatrixMarketReader& reader, bool for_device) {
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
  const auto crs_bytes = [&](double count) {
    return count * (sizeof(Scalar) + sizeof(Ordinal)) + row_count * sizeof(Offset);
  };
  reader.require_memory(crs_bytes(at_least) + listed * sizeof(Triplet), for_device ? crs_bytes(at_least) : 0);

  std::vector<Triplet> triplets;
  triplets.reserve(header.entries);
  reader.set_bytes_held(listed * sizeof(Triplet));
  Index entries = 0;
  std::size_t next_look = 1024;  // at growing distances: a faulty file is refused early, for a third more work
  for (FileEntry entry{}; reader.next(entry);) {
    triplets.push_back({Ordinal(entry.row), Ordinal(entry.column), make_scalar<Scalar>(entry.real, entry.imaginary)});
    entries += mirrors && entry.row != entry.column ? 2 : 1;
    if (triplets.size() == next_look) {
      reader.refuse_pairs(triplets);
      next_look *= 4;
    }
  }
  reader.refuse_pairs(triplets);
  require_index(Offset(), "entries", static_cast<double>(entries));
  reader.require_more_memory(crs_bytes(static_cast<double>(entries)));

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
  reader.set_bytes_held(crs_bytes(static_cast<double>(entries)));

  const Index kept = merge_rows(reader, offsets.data(), columns.data(), values.data());
  if (kept < entries) reader.require_more_memory(static_cast<double>(kept) * std::max(sizeof(Scalar), sizeof(Ordinal)));
  columns = shortened<Ordinal>("Nonzero::read::columns", columns, kept);
  values = shortened<Scalar>("Nonzero::read::values", values, kept);
  return {unchecked, header.rows, header.cols, offsets, columns, values};
}

template <class Scalar>
Array<Scalar, Host> read_columns_on_host(MatrixMarketReader& reader, bool for_device, int copies) {
  const MatrixMarketHeader& header = reader.header();
  const double bytes = static_cast<double>(header.rows) * static_cast<double>(header.cols) * sizeof(Scalar);
  reader.require_memory(for_device ? bytes : copies * bytes, for_device ? copies * bytes : 0);
  const Index size = header.rows * header.cols;
  const auto vector = allocate<Scalar, Host>("Nonzero::read::vector", size);
  std::fill_n(vector.data(), size, Scalar(0));
  for (FileEntry entry{}; reader.next(entry);) {
    const auto value = make_scalar<Scalar>(entry.real, entry.imaginary);
    Scalar& element = vector(entry.row + entry.column * header.rows);
    element = element == Scalar(0) ? value : element + value;  // 0 + -0 would lose the sign
  }
  return vector;
}

template <class Space>
inline constexpr bool is_host_memory = std::is_same_v<typename Space::memory_space, Host::memory_space>;

template <class Scalar, class Space, class Ordinal, class Offset>
CrsMatrix<Scalar, Space, Ordinal, Offset> read_matrix([[maybe_unused]] const typename Space::execution_space& exec,
                                                      const std::filesystem::path& path) {
  MatrixMarketReader reader(path, kind_of<Scalar>);
  const auto A = read_matrix_on_host<Scalar, Ordinal, Offset>(reader, !is_host_memory<Space>);
  if constexpr (is_host_memory<Space>) {
    return {unchecked, Index(A.rows()), Index(A.cols()), A.row_offsets(), writable_columns_of(A), A.values()};
  } else {
    return copy_to<Space>(exec, A);
  }
}

template <class Scalar, class Space>
Kokkos::View<Scalar*, Space> read_vector([[maybe_unused]] const typename Space::execution_space& exec,
                                         const std::filesystem::path& path) {
  MatrixMarketReader reader(path, kind_of<Scalar>);
  if (const MatrixMarketHeader& header = reader.header(); header.rows != 1 && header.cols != 1)
    reader.refuse_size("a vector has one column or one row, but this is ", header.rows, " x ", header.cols);
  const auto host = read_columns_on_host<Scalar>(reader, !on_host<typename Space::execution_space>, 1);
  if constexpr (is_host_memory<Space>) {
    return host;
  } else {
    const auto vector = copied<Space>(exec, "Nonzero::read::vector", host);
    wait_for(exec);
    return vector;
  }
}

/// A file with a symmetry lists only one triangle, so it is read as a matrix.
template <class Scalar, class Space>
Kokkos::View<Scalar**, Space> read_array(const typename Space::execution_space& exec,
                                         const std::filesystem::path& path) {
  MatrixMarketReader reader(path, kind_of<Scalar>);
  const Index rows = reader.header().rows, cols = reader.header().cols;
  constexpr bool for_device = !on_host<typename Space::execution_space>;
  Array<Scalar, Host> host;
  if (reader.header().symmetry == MatrixMarketOptions::Symmetry::general) {
    host = read_columns_on_host<Scalar>(reader, for_device, 2);
  } else {
    const double bytes = static_cast<double>(rows) * static_cast<double>(cols) * sizeof(Scalar);
    reader.require_memory(2 * bytes, for_device ? 2 * bytes : 0);
    const auto A = read_matrix_on_host<Scalar, Index, Index>(reader, false);
    host = allocate<Scalar, Host>("Nonzero::read::array", rows * cols);
    std::fill_n(host.data(), rows * cols, Scalar(0));
    const auto a = A.view();
    for (Index i = 0; i < rows; ++i) {
      for (Index e = a.row_offsets[i]; e < a.row_offsets[i + 1]; ++e) host(i + a.columns[e] * rows) = a.values[e];
    }
  }
  Array<Scalar, Space> columns;
  if constexpr (is_host_memory<Space>) {
    columns = host;
  } else {
    columns = copied<Space>(exec, "Nonzero::read::array", host);
  }
  const Kokkos::View<Scalar**, Space> array(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::read::array"),
                                            rows, cols);
  for_each(
      "Nonzero::read::array", exec, rows * cols, NONZERO_LAMBDA(Index k) { array(k % rows, k / rows) = columns(k); });
  wait_for(exec);
  return array;
}

}  // namespace nonzero::detail
