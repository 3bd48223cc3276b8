// Lists on the host to and from Views and matrices, for the released programs.
#pragma once

#include <gtest/gtest.h>
#include <released_build.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <nonzero/formats/crs_matrix.hpp>
#include <nonzero/multiply/multiply.hpp>
#include <vector>

namespace released {

using Device = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;
using List = std::vector<double>;
using Vector = Kokkos::View<double*, Device>;
using Crs = nonzero::CrsMatrix<double>;

template <class T = double, class Space = Device>
Kokkos::View<T*, Space> view_of(const std::vector<std::type_identity_t<T>>& list) {
  const Kokkos::View<T*, Space> view("view", list.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  return view;
}

/// `list` runs along the rows.
template <class T = double>
Kokkos::View<T**, Device> table_of(int rows, int cols, const std::vector<std::type_identity_t<T>>& list) {
  const Kokkos::View<T**, Device> table("table", rows, cols);
  const auto host = Kokkos::create_mirror_view(table);
  for (int k = 0; k < rows * cols; ++k) host(k / cols, k % cols) = list.at(k);
  Kokkos::deep_copy(table, host);
  return table;
}

/// Of a View of rank 1 without gaps.
template <class View>
std::vector<typename View::non_const_value_type> list_of(const View& view) {
  using T = typename View::non_const_value_type;
  std::vector<T> list(view.size());
  Kokkos::fence();
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(list.data(), list.size()),
                    Kokkos::View<const T*, typename View::memory_space>(view.data(), view.size()));
  return list;
}

/// Along the rows.
template <class Table>
List rows_of(const Table& table) {
  Kokkos::fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), table);
  List list;
  for (std::size_t k = 0; k < host.size(); ++k) list.push_back(host(k / host.extent(1), k % host.extent(1)));
  return list;
}

/// The elements that are not 0 of `dense`, which runs along the rows.
template <class Space = Device, class Index = int>
nonzero::CrsMatrix<double, Space, Index> matrix_of(int rows, int cols, const List& dense) {
  std::vector<Index> offsets = {0}, columns;
  List values;
  for (int k = 0; k < rows * cols; ++k) {
    if (dense.at(k) != 0) {
      columns.push_back(k % cols);
      values.push_back(dense[k]);
    }
    if (k % cols == cols - 1) offsets.push_back(static_cast<Index>(columns.size()));
  }
  return {rows, cols, view_of<Index, Space>(offsets), view_of<Index, Space>(columns), view_of<double, Space>(values)};
}

/// Along the rows.
template <class Matrix>
std::vector<typename Matrix::scalar_type> dense_of(const Matrix& A) {
  const auto offsets = list_of(A.row_offsets());
  const auto columns = list_of(A.columns());
  const auto values = list_of(A.values());
  std::vector<typename Matrix::scalar_type> dense(A.rows() * A.cols());
  for (int i = 0; i < A.rows(); ++i) {
    for (auto e = offsets[i]; e < offsets[i + 1]; ++e) dense[i * A.cols() + columns[e]] += values[e];
  }
  return dense;
}

template <class Matrix>
List product(const Matrix& A, const List& x) {
  using Space = typename Matrix::execution_space;
  const Kokkos::View<double*, Space> y("y", A.rows());
  nonzero::multiply(A, view_of<double, Space>(x), y);
  return list_of(y);
}

inline testing::AssertionResult near(const List& found, const List& expected, double tolerance = 1e-7) {
  bool same = found.size() == expected.size();
  for (std::size_t k = 0; same && k < found.size(); ++k) same = std::abs(found[k] - expected[k]) <= tolerance;
  if (same) return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(found) << " is not " << testing::PrintToString(expected);
}

}  // namespace released
