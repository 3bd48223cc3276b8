// Tables from files, and to and from Kokkos.
#pragma once

#include <climits>
#include <nonzero/io/matrix_market.hpp>

#include "problems/problem.hpp"

namespace bench {

/// It shares the numbers. A complex column is two.
inline auto view_of(const Table& table) {
  return Kokkos::View<const double**, Kokkos::LayoutRight, Host>(table.numbers.data(), table.rows, table.width());
}

/// Of a View of rank 2 on the host.
template <class View>
Table as_table(const View& view) {
  using namespace nonzero::detail;
  Table table{view.extent_int(0), view.extent_int(1), is_complex<value_t<View>> ? 2 : 1};
  for (int i = 0; i < table.rows; ++i) {
    for (int k = 0; k < table.columns; ++k) {
      table.numbers.push_back(real_part(view(i, k)));
      if (table.parts == 2) table.numbers.push_back(imaginary_part(view(i, k)));
    }
  }
  return table;
}

template <class Scalar>
Table read_table(const std::string& path) {
  const auto array = nonzero::read_matrix_market_array<Scalar, Host>(path);
  if (array.extent(1) == 0 || std::max(array.extent(0), array.extent(1)) > INT_MAX)
    throw nonzero::Error(nonzero::detail::join(path, " is ", array.extent(0), " x ", array.extent(1),
                                               ", but needs a column, and 32-bit indices"));
  return as_table(array);
}

/// In the device's memory, column after column.
template <class Scalar>
Kokkos::View<Scalar*> on_device(const Table& table) {
  std::vector<Scalar> list;
  for (int k = 0; k < table.columns; ++k) {
    for (int i = 0; i < table.rows; ++i) {
      const double* const element = &table.numbers[table.place(i, k)];
      list.push_back(nonzero::detail::make_scalar<Scalar>(element[0], table.parts == 2 ? element[1] : 0));
    }
  }
  return nonzero::detail::uploaded(Kokkos::DefaultExecutionSpace(), "bench::table", list);
}

}  // namespace bench
