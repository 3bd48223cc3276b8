// From the entries of a file to arrays on the host.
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

}  // namespace nonzero::detail
