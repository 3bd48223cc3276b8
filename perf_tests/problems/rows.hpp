// Choosing and reordering the rows of tables and of patterns, on the host.
#pragma once

#include <vector>

#include "problems/share.hpp"

namespace bench {

/// Right-hand sides, coordinates or a near null space, row after row. Without columns it stands for none.
struct Table {
  int rows = 0, columns = 0;
  int parts = 1;  // of an element: 2 if it is complex
  std::vector<double> numbers = {};

  std::size_t width() const { return std::size_t{1} * columns * parts; }
  std::size_t place(int row, int column) const { return row * width() + std::size_t{1} * column * parts; }

  /// Its real parts.
  std::vector<double> column(int k) const {
    std::vector<double> elements(rows);
    for (int i = 0; i < rows; ++i) elements[i] = numbers[place(i, k)];
    return elements;
  }
};

/// In the lists below, it stands for a row of zeros.
inline constexpr int no_row = -1;

/// Row i of the result is the row `rows[i]`.
Table picked(const Table& table, const std::vector<int>& rows);

struct PickedPattern {
  std::vector<int> offsets, columns;
  std::vector<int> sources;  // where each entry stood
};

/// The same, with the columns renumbered and sorted.
PickedPattern picked(const int* offsets, const int* columns, const std::vector<int>& rows,
                     const Renumbering& new_column);

/// The numbers from `first` on.
std::vector<int> consecutive(int first, int count);

/// All `rows`, with their nodes in a random order that is the same on every run. An incomplete last node stays last.
std::vector<int> shuffled_rows(int rows, int block);

/// Where each number stands in a permutation, which may have `no_row` at its end.
std::vector<int> places_in(const std::vector<int>& permutation);

/// All ranks' lists, one after the other. Collective.
std::vector<int> of_all_ranks(const std::vector<int>& own);

}  // namespace bench
