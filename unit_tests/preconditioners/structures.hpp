// Thin structures, nodes of uneven size and contact, for one process and for several. A `Place` is as in
// transposing.hpp.
#pragma once

#include <numeric>

#include "preconditioners/transposing.hpp"
#include "support/drawn_systems.hpp"
#include "support/table_models.hpp"

namespace test::structures {

/// Iterations, a tenth above the most on 1 to 4 ranks.
inline constexpr int most_on_beams = 44, most_on_half_a_brick = 15, most_in_contact = 26;

struct Structure {
  Model K;
  ColumnList modes;
};

inline Structure structure_of(const Model& K, const std::vector<Numbers>& axes) {
  return {K, columns_of(nonzero::rigid_body_modes(to_columns(axes)))};
}

inline Structure beam_grid(int edge, double bending) {
  const Grillage grid = grillage(edge, bending);
  return {grid.stiffness, grid.modes};
}

/// Only the `dofs`, in their order.
inline Structure with_only(const Structure& whole, const std::vector<int>& dofs) {
  const auto n = static_cast<int>(dofs.size());
  std::vector<int> place(whole.K.rows, -1);
  Structure part{{n, n}, ColumnList(whole.modes.size())};
  for (int i = 0; i < n; ++i) {
    place[dofs[i]] = i;
    for (std::size_t k = 0; k < whole.modes.size(); ++k) part.modes[k].push_back(whole.modes[k][dofs[i]]);
  }
  for (const auto& [i, j, value] : whole.K.entries) {
    if (place[i] >= 0 && place[j] >= 0) part.K.entries.push_back({place[i], place[j], value});
  }
  return part;
}

template <class Keep>
std::vector<int> dofs_where(int count, const Keep& keep) {
  std::vector<int> dofs(count);
  std::iota(dofs.begin(), dofs.end(), 0);
  std::erase_if(dofs, [&](int dof) { return !keep(dof); });
  return dofs;
}

/// A clamped brick, one side of which is a plane of symmetry whose fixed dofs are left out.
inline Structure half_of_a_brick() {
  const Body body = brick(6, true);
  const auto is_free = [&](int dof) { return dof % 3 != 1 || body.axes[1][dof / 3] != 0.0; };
  return with_only(structure_of(merged(with_full_blocks(body.stiffness, 3)), body.axes),
                   dofs_where(body.stiffness.rows, is_free));
}

/// Two clamped bricks, one on the other. A gap is a node of the upper one, less the mean of two below it.
struct Contact {
  Contact() {
    constexpr int cells = 5;
    const Body lower = brick(cells, true);
    const int n = lower.stiffness.rows;
    std::vector<Numbers> axes = lower.axes;
    for (int axis = 0; axis < 3; ++axis) {
      for (const Number& at : lower.axes[axis]) axes[axis].push_back(at + (axis == 2 ? 1.0 : 0.0));
    }
    apart = structure_of(unconnected({lower.stiffness, lower.stiffness}), axes);
    gaps.cols = 2 * n;
    const auto is_near = [](Number a, Number b) { return std::abs(a - b) < 1e-9; };
    for (int slave = 0; slave < n / 3; ++slave) {
      const Number x = axes[0][slave];
      if (!is_near(axes[2][slave], 0) || is_near(x, 0) || is_near(x, 2)) continue;
      gaps.entries.push_back({gaps.rows, n + 3 * slave + 2, 1});
      for (int master = 0; master < n / 3; ++master) {
        if (is_near(axes[2][master], 1) && is_near(axes[1][master], axes[1][slave]) &&
            is_near(std::abs(axes[0][master] - x), 1.0 / cells))
          gaps.entries.push_back({gaps.rows, 3 * master + 2, -0.5});
      }
      ++gaps.rows;
    }
    for (int node = 0; node < 2 * n / 3; ++node) is_clamped.push_back(is_near(axes[0][node], 0));
  }

  /// Every `closed`th gap has that penalty.
  Structure under(double penalty, int closed = 1) const {
    Structure pressed = apart;
    for (const Entry& a : gaps.entries) {
      for (const Entry& b : gaps.entries) {
        if (a.row != b.row || is_clamped[a.column / 3] || is_clamped[b.column / 3]) continue;
        pressed.K.entries.push_back({a.column, b.column, (a.row % closed == 0 ? penalty : 0) * a.value * b.value});
      }
    }
    pressed.K = merged(with_full_blocks(merged(pressed.K), 3));
    return pressed;
  }

  Structure apart;
  Model gaps;
  std::vector<bool> is_clamped;
};

template <class Place>
nonzero::NearNullSpace own_modes(ColumnList modes) {
  for (Numbers& mode : modes) mode = Place::own(mode);
  return to_columns(modes);
}

template <class Place, class Scalar = double>
nonzero::Amg<Scalar> amg_for(const Structure& s, nonzero::AmgOptions options = {}) {
  options.near_null_space = own_modes<Place>(s.modes);
  return nonzero::Amg(Place::template matrix<Scalar>(s.K), options);
}

/// To 1e-10, under a load whose answer is known, and which it expects.
template <class Place>
int iterations_on(const Model& K, const nonzero::Preconditioner<double>& M, double error = 1e-4) {
  const Load load(K);
  const auto [result, x] =
      solve(nonzero::Cg(Place::template matrix<double>(K), M, {.rtol = 1e-10}), Place::own(load.b));
  EXPECT_TRUE(result.converged()) << result.cause;
  EXPECT_LT(relative_error(Place::whole(x), load.x), error);
  return result.iterations;
}

template <class Place>
int iterations_on(const Structure& s, const nonzero::AmgOptions& options = {}) {
  return iterations_on<Place>(s.K, amg_for<Place>(s, options));
}

/// It is symmetric, its own transpose, the same in place, and takes columns.
template <class Place>
void expect_the_contract(const nonzero::Amg<double>& amg, int rows) {
  EXPECT_LT(transposing::expect_transposes<Place>(amg, rows, 1e-9), 1e-5);
  const ColumnList B = {Place::own(random_numbers(rows, 1, false)), Place::own(random_numbers(rows, 2, false))};
  const auto X = to_columns(B);
  nonzero::multiply(amg, X, X);
  EXPECT_LT(relative_error(Place::whole(columns_of(X)[1]), Place::whole(applied(amg, B[1]))), 1e-10);
}

template <class Place>
void expect_beams_to_converge() {
  const Structure grid = beam_grid(24, 1e-3);
  const auto amg = amg_for<Place>(grid, {.coarse_rows = 30});
  EXPECT_TRUE(contains(amg.report(), {"approximate inverse", "rotations", "level 2:"}));
  EXPECT_LT(complexity(amg), 2.2);
  const int iterations = iterations_on<Place>(grid.K, amg);
  EXPECT_LE(iterations, most_on_beams);
  expect_the_contract<Place>(amg, grid.K.rows);

  const Structure stiffer = beam_grid(24, 1e-2);
  amg.update_values(Place::template matrix<double>(stiffer.K));
  EXPECT_LE(iterations_on<Place>(stiffer.K, amg), iterations);
}

template <class Place>
void expect_uneven_nodes_to_be_found() {
  const Structure half = half_of_a_brick();
  const auto amg = amg_for<Place>(half, {.coarse_rows = 50});
  EXPECT_TRUE(contains(amg.report(), {"as padding", "in blocks of 3"}));
  EXPECT_LT(complexity(amg), 1.7);
  EXPECT_LE(iterations_on<Place>(half.K, amg), most_on_half_a_brick);
  expect_the_contract<Place>(amg, half.K.rows);

  Model bad = half.K;
  for (Entry& e : bad.entries) e.value *= e.row == 700 && e.column == 700 ? 0 : 1;
  EXPECT_TRUE(refuses([&] { amg.update_values(Place::template matrix<double>(bad)); }, {"row 700"}));
  EXPECT_LE(iterations_on<Place>(half.K, amg), most_on_half_a_brick);
}

template <class Place>
void expect_any_penalty() {
  const Contact contact;
  const nonzero::SharedMatrix B = Place::template matrix<double>(contact.gaps);
  const auto amg = amg_for<Place>(contact.under(1e3), {.penalty = B, .coarse_rows = 50});
  EXPECT_TRUE(contains(amg.report(), {"54 gaps, 54 have a dof of their own, and 54 of those are stiff"}));
  expect_the_contract<Place>(amg, contact.gaps.cols);
  for (const double penalty : {1e-6, 1e-2, 1.0, 1e2, 1e4}) {
    const Structure pressed = contact.under(penalty);
    EXPECT_LE(iterations_on<Place>(pressed, {.penalty = B, .coarse_rows = 50}), most_in_contact) << penalty;
  }
  const Structure half_open = contact.under(1e4, 2);
  amg.update_values(Place::template matrix<double>(half_open.K));
  EXPECT_TRUE(contains(amg.report(), {"27 of those are stiff"}));
  EXPECT_LE(iterations_on<Place>(half_open.K, amg), most_in_contact);
}

}  // namespace test::structures
