#include "support/model.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>

namespace test {
namespace {

int draw(std::mt19937& random, int count) { return static_cast<int>(random() % count); }

Number draw_number(std::mt19937& random, bool complex) {
  const double real = draw(random, 17) - 8, imaginary = complex ? draw(random, 17) - 8 : 0;
  return {real / 4, imaginary / 4};
}

}  // namespace

Model dense(const std::vector<Numbers>& rows) {
  Model model{static_cast<int>(rows.size()), static_cast<int>(rows.front().size())};
  for (int i = 0; i < model.rows; ++i) {
    for (int j = 0; j < model.cols; ++j) {
      if (rows[i][j] != 0.0) model.entries.push_back({i, j, rows[i][j]});
    }
  }
  return model;
}

Model tridiagonal() { return dense({{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}}); }

Model transposed(const Model& model, bool conjugate) {
  Model result{model.cols, model.rows};
  for (const Entry& e : model.entries)
    result.entries.push_back({e.column, e.row, conjugate ? std::conj(e.value) : e.value});
  return result;
}

Model with_full_blocks(Model model, int block) {
  for (const Entry& e : std::vector(model.entries)) {
    for (int k = 0; k < block * block && block > 1; ++k) {
      const int i = e.row / block * block + k / block, j = e.column / block * block + k % block;
      if (i < model.rows && j < model.cols) model.entries.push_back({i, j, 0});
    }
  }
  return model;
}

Model merged(const Model& model) {
  std::map<std::pair<int, int>, Number> sums;
  for (const Entry& e : model.entries) sums[{e.row, e.column}] += e.value;
  Model result{model.rows, model.cols};
  for (const auto& [place, value] : sums) result.entries.push_back({place.first, place.second, value});
  return result;
}

Model random_model(unsigned seed, bool complex) {
  std::mt19937 random(seed);
  const unsigned kind = seed % 6;
  // Sizes are multiples of 6, so that blocks of 1, 2, 3 and 6 fit. Wide ones need 32-bit columns.
  Model model{6 * (1 + draw(random, 150)), 6 * ((kind == 5 ? 13000 : 1) + draw(random, 150))};
  if (seed % 4 == 0) model.cols = model.rows;
  const auto add = [&](int i, int j) {
    if (j >= 0 && j < model.cols) model.entries.push_back({i, j, draw_number(random, complex)});
  };
  const int reach = 2 + draw(random, 40);
  for (int i = 0; i < model.rows; ++i) {
    if (kind == 0 || (kind == 1 && i < model.rows / 2)) {
      for (const int offset : {-reach, -1, 0, 1, reach}) add(i, draw(random, 40) == 0 ? -1 : i + offset);
      continue;
    }
    int length = draw(random, 14);
    if (kind == 2 && i / 40 % 3 != 0) length = 0;
    if (kind == 3 && draw(random, 100) == 0) length = 200 + draw(random, 600);
    for (int k = 0; k < length; ++k) add(i, draw(random, model.cols));
  }
  if (kind == 4 || seed % 5 == 0) std::shuffle(model.entries.begin(), model.entries.end(), random);
  return model;
}

Model grid_model(const GridKind& kind) {
  const int n = kind.edge, block = kind.block;
  std::vector<int> label(n * n);
  std::iota(label.begin(), label.end(), 0);
  if (kind.shuffled) std::shuffle(label.begin(), label.end(), std::mt19937(1));
  const auto of_pair = [](std::uint64_t i, std::uint64_t j) {
    return ((i + j + 1) * (i * j + 1) * 0x9e3779b97f4a7c15) >> 40;
  };
  std::vector<std::vector<int>> neighbours(n * n);
  for (int k = 0; k < 9 * n * n; ++k) {
    const int node = k / 9, x = node % n + k % 3 - 1, y = node / n + k / 3 % 3 - 1;
    if (x < 0 || x >= n || y < 0 || y >= n || (kind.thinned && of_pair(node, y * n + x) % 3 == 0)) continue;
    neighbours[label[node]].push_back(label[y * n + x]);
  }
  Model model{n * n * block, n * n * block};
  for (int i = 0; i < model.rows; ++i) {
    std::sort(neighbours[i / block].begin(), neighbours[i / block].end());
    for (const int other : neighbours[i / block]) {
      for (int j = other * block; j < (other + 1) * block; ++j)
        model.entries.push_back({i, j, static_cast<double>(of_pair(i, j) % 17) / 4 - 2});
    }
  }
  return model;
}

Numbers random_numbers(std::size_t count, unsigned seed, bool complex) {
  std::mt19937 random(~seed);
  Numbers numbers(count);
  for (Number& number : numbers) number = draw_number(random, complex);
  return numbers;
}

Numbers reference_product(Number alpha, const Model& A, const Numbers& x, Number beta, const Numbers& y) {
  Numbers result = reference_product(A, x);
  for (int i = 0; i < A.rows; ++i) result[i] = alpha * result[i] + beta * y[i];
  return result;
}

Numbers reference_product(const Model& A, const Numbers& x) {
  Numbers y(A.rows);
  for (const Entry& e : A.entries) y[e.row] += e.value * x[e.column];
  return y;
}

}  // namespace test
