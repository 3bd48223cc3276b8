#include "support/drawn_systems.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <sstream>
#include <utility>

namespace test {
namespace {

/// The standard's distributions differ between libraries, and its engines do not.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int below(int count) { return static_cast<int>(engine_() % count); }
  double between(double least, double most) { return least + (most - least) * below(1 << 20) / (1 << 20); }
  double decades(double least, double most) { return std::pow(10.0, between(least, most)); }
  double unit() { return decades(-12, 12); }

 private:
  std::mt19937 engine_;
};

void add_two_fields(DrawnSystem& system, int edge, double wind, Dice& dice, std::ostream& story) {
  const int nodes = edge * edge;
  const double coupling = std::array{0.1, 1e-4, 0.0}[dice.below(3)];
  story << ", coupling " << coupling;
  system.A = {2 * nodes, 2 * nodes};
  for (const int first : {0, nodes}) {
    for (const Entry& e : neumann(edge).entries) {
      const double blown = e.row == e.column ? 1 : 1 + (e.row < e.column ? -wind : wind);
      system.A.entries.push_back({first + e.row, first + e.column, e.value * blown});
    }
    for (int i = 0; i < nodes; ++i) {
      system.A.entries.push_back({first + i, first + i, (i < edge ? 1 : 0) + coupling + 2 * wind});
      if (coupling != 0) system.A.entries.push_back({first + i, nodes - first + i, -coupling});
    }
  }
  system.block_ends = {nodes, 2 * nodes};
}

void add_held_sheet(DrawnSystem& system, int edge, bool by_penalty, Dice& dice, std::ostream& story) {
  const int nodes = edge * edge;
  const double penalty = dice.decades(6, 36);
  system.A = neumann(edge);
  system.block_ends = {nodes};
  for (int k = 0; k < 2 * edge; ++k) {
    const int dof = k < edge ? k : nodes - 2 * edge + k;
    if (by_penalty) {
      system.A.entries.push_back({dof, dof, penalty});
    } else {
      system.A.entries.insert(system.A.entries.end(), {{dof, nodes + k, 1}, {nodes + k, dof, 1}});
    }
  }
  if (by_penalty) {
    story << ", penalty " << penalty;
  } else {
    system.block_ends.push_back(system.A.rows = system.A.cols = nodes + 2 * edge);
  }
}

/// The loads of the blocks differ by any factor. A penalty's rows count as a block, and get the value that they hold.
Numbers draw_loads(const DrawnSystem& system, Dice& dice, std::ostream& story) {
  const bool differ = dice.below(2) == 0;
  const std::array sizes{differ ? dice.unit() : 1, dice.below(5) == 0 ? 0 : differ ? dice.unit() : 1};
  story << ", loads " << sizes[0] << " and " << sizes[1];
  Numbers b;
  for (int i = 0; i < system.A.rows; ++i)
    b.emplace_back(sizes[i < system.block_ends[0] ? 0 : 1] * dice.between(0.5, 1));
  for (const Entry& e : system.A.entries) {
    if (e.value.real() >= 1e6 && 2 * e.row < system.A.rows) b[e.row] += e.value * sizes[1];
  }
  return b;
}

/// One factor for all, one for each block, one for a single row, or one for each row.
std::vector<double> draw_units(const DrawnSystem& system, int way, Dice& dice, std::ostream& story) {
  std::vector<double> units(system.A.rows, dice.unit());
  if (way == 1) std::fill(units.begin() + system.block_ends[0], units.end(), dice.unit());
  if (way == 2) units[dice.below(system.A.rows)] = dice.unit();
  if (way == 3) std::generate(units.begin(), units.end(), [&] { return dice.unit(); });
  const auto [least, most] = std::minmax_element(units.begin(), units.end());
  story << std::array{" alike", " by block", " of one row", " of each row"}[way] << " from " << *least << " to "
        << *most;
  return units;
}

/// Nothing, the answer before the last block's loads rose by a tenth, or the answer with each unknown a little off.
Numbers draw_guess(const DrawnSystem& system, Dice& dice, std::ostream& story) {
  const int way = dice.below(3);
  story << std::array{", from zero", ", from the last step", ", from near the answer"}[way];
  if (way == 0) return Numbers(system.b.size());
  Numbers earlier = way == 1 ? system.b : system.answer;
  const int first = system.block_ends.size() > 1 ? system.block_ends[0] : system.A.rows / 2;
  for (int i = way == 1 ? first : 0; i < system.A.rows; ++i) earlier[i] *= way == 1 ? 0.9 : dice.between(0.999, 1.001);
  return way == 1 ? solved_directly(system.A, earlier) : earlier;
}

}  // namespace

Model neumann(int edge) {
  Model model{edge * edge, edge * edge};
  const auto join = [&](int i, int j) {
    model.entries.insert(model.entries.end(), {{i, i, 1}, {j, j, 1}, {i, j, -1}, {j, i, -1}});
  };
  for (int i = 0; i < model.rows; ++i) {
    if (i % edge > 0) join(i, i - 1);
    if (i >= edge) join(i, i - edge);
  }
  return merged(model);
}

void hold_by_penalty(Model& A, Numbers& b, int dof, double value, double penalty) {
  const auto is_diagonal = [&](const Entry& e) { return e.row == dof && e.column == dof; };
  std::find_if(A.entries.begin(), A.entries.end(), is_diagonal)->value += penalty;
  b[dof] += penalty * value;
}

Numbers solved_directly(const Model& A, const Numbers& b) {
  const int n = A.rows;
  std::vector<std::vector<long double>> rows(n, std::vector<long double>(n + 1));
  for (const Entry& e : A.entries) rows[e.row][e.column] += e.value.real();
  const auto is_smaller = [](long double x, long double y) { return std::abs(x) < std::abs(y); };
  for (int i = 0; i < n; ++i) {
    const long double size = *std::max_element(rows[i].begin(), rows[i].end(), is_smaller);
    rows[i][n] = b[i].real();
    for (long double& value : rows[i]) value /= size;
  }
  for (int k = 0; k < n; ++k) {
    const auto is_worse = [&](const auto& x, const auto& y) { return is_smaller(x[k], y[k]); };
    std::swap(rows[k], *std::max_element(rows.begin() + k, rows.end(), is_worse));
    const long double* const pivots = rows[k].data();
    for (int i = k + 1; i < n; ++i) {
      long double* const row = rows[i].data();
      const long double factor = row[k] / pivots[k];
      for (int j = k; j <= n && factor != 0; ++j) row[j] -= factor * pivots[j];
    }
  }
  Numbers x(n);
  for (int k = n - 1; k >= 0; --k) {
    const long double value = rows[k][n] / rows[k][k];
    for (int i = 0; i < k; ++i) rows[i][n] -= rows[i][k] * value;
    x[k] = static_cast<double>(value);
  }
  return x;
}

double relative_error(const Numbers& found, const Numbers& expected, int first, int end) {
  double error = 0, size = 0;
  for (int i = first; i < (end < 0 ? std::ssize(expected) : end); ++i) {
    error += std::norm(found.at(i) - expected[i]);
    size += std::norm(expected[i]);
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

double DrawnSystem::error_of(const Numbers& x) const {
  Numbers found = x;
  for (int i = 0; i < A.rows; ++i) found[i] *= units[i];
  double worst = 0;
  int first = 0;
  for (const int end : block_ends) {
    const double error = relative_error(found, answer, std::exchange(first, end), end);
    if (!(error <= worst)) worst = error;
  }
  return worst;
}

DrawnSystem draw_system(SystemKind kind, unsigned seed) {
  Dice dice(seed);
  DrawnSystem system;
  std::ostringstream story;
  const int edge = 4 + dice.below(4);
  story << "seed " << seed << ", edge " << edge;
  if (kind == SystemKind::two_fields || kind == SystemKind::convection) {
    add_two_fields(system, edge, kind == SystemKind::convection ? 0.5 : 0, dice, story);
  } else {
    add_held_sheet(system, edge, kind == SystemKind::penalty, dice, story);
  }
  system.b = draw_loads(system, dice, story);
  system.A = merged(system.A);
  system.answer = solved_directly(system.A, system.b);
  system.guess = draw_guess(system, dice, story);

  system.is_symmetric = kind != SystemKind::convection && dice.below(3) > 0;
  story << ", rows";
  const std::vector<double> of_rows = draw_units(system, dice.below(4), dice, story);
  story << (system.is_symmetric ? ", and unknowns as the rows" : ", unknowns");
  system.units = system.is_symmetric ? of_rows : draw_units(system, dice.below(2), dice, story);
  for (Entry& e : system.A.entries) e.value *= of_rows[e.row] * system.units[e.column];
  for (int i = 0; i < system.A.rows; ++i) {
    system.b[i] *= of_rows[i];
    system.guess[i] /= system.units[i];
  }
  system.description = story.str();
  return system;
}

}  // namespace test
