#include "problems/rows.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace bench {

Table picked(const Table& table, const std::vector<int>& rows) {
  Table result{static_cast<int>(rows.size()), table.columns, table.parts};
  result.numbers.resize(rows.size() * table.width());
  for (int i = 0; i < result.rows; ++i) {
    if (rows[i] == no_row) continue;
    std::copy_n(table.numbers.data() + table.place(rows[i], 0), table.width(),
                result.numbers.data() + result.place(i, 0));
  }
  return result;
}

PickedPattern picked(const int* offsets, const int* columns, const std::vector<int>& rows,
                     const Renumbering& new_column) {
  PickedPattern result{{0}, {}, {}};
  std::vector<std::pair<int, int>> entries;
  for (const int row : rows) {
    entries.clear();
    if (row != no_row) {
      for (int e = offsets[row]; e < offsets[row + 1]; ++e) entries.emplace_back(new_column(columns[e]), e);
    }
    std::sort(entries.begin(), entries.end());
    for (const auto& [column, source] : entries) {
      result.columns.push_back(column);
      result.sources.push_back(source);
    }
    result.offsets.push_back(static_cast<int>(result.columns.size()));
  }
  return result;
}

std::vector<int> consecutive(int first, int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

std::vector<int> shuffled_rows(int rows, int block) {
  std::vector<int> nodes = consecutive(0, rows / block), order = consecutive(0, rows);
  std::shuffle(nodes.begin(), nodes.end(), std::mt19937(2));
  for (int i = 0; i < rows / block * block; ++i) order[i] = nodes[i / block] * block + i % block;
  return order;
}

std::vector<int> places_in(const std::vector<int>& permutation) {
  std::vector<int> places(permutation.size());
  for (int k = 0; k < std::ssize(permutation) && permutation[k] != no_row; ++k) places[permutation[k]] = k;
  return places;
}

std::vector<int> of_all_ranks(const std::vector<int>& own) {
  if (!world().launched) return own;
  const auto starts = world().ranks->starts(std::ssize(own));
  std::vector<double> all(starts.back());
  std::copy(own.begin(), own.end(), all.begin() + starts[world().rank]);
  world().ranks->sum(all.data(), static_cast<int>(all.size()));
  return {all.begin(), all.end()};
}

}  // namespace bench
