#include "preconditioners/structures.hpp"

#include <random>

#include "support/events.hpp"

namespace test::structures {
namespace {

struct Here {
  template <class Scalar>
  static nonzero::CrsMatrix<Scalar> matrix(const Model& model) {
    return to_matrix<Scalar>(model);
  }
  static Numbers own(const Numbers& all) { return all; }
  static Numbers whole(const Numbers& own) { return own; }
};

Structure whole_brick() {
  const Body body = brick(6, true);
  return structure_of(merged(with_full_blocks(body.stiffness, 3)), body.axes);
}

TEST(RigidBodyModes, WithRotationsMoveEachNodeAsARigidBody) {
  const ColumnList space = columns_of(nonzero::rigid_body_modes(to_columns({{2}, {3}, {5}}), {.rotations = true}));
  EXPECT_EQ(space, ColumnList({{1, 0, 0, 0, 0, 0},
                               {0, 1, 0, 0, 0, 0},
                               {0, 0, 1, 0, 0, 0},
                               {0, -5, 3, 1, 0, 0},
                               {5, 0, -2, 0, 1, 0},
                               {-3, 2, 0, 0, 0, 1}}));
  const ColumnList plane = columns_of(nonzero::rigid_body_modes(to_columns({{2}, {3}}), {.rotations = true}));
  EXPECT_EQ(plane, ColumnList({{1, 0, 0}, {0, 1, 0}, {-3, 2, 1}}));
}

TEST(ThinAmg, SolvesBeamsAndTakesNewValues) { expect_beams_to_converge<Here>(); }

TEST(ThinAmg, TakesAsManyIterationsInAnyUnitOfLength) {
  const Structure grid = beam_grid(16, 1e-3);
  const auto iterations_in = [&](double unit) {
    std::vector<double> factors(grid.K.rows);
    Structure scaled = grid;
    for (int i = 0; i < grid.K.rows; ++i) {
      factors[i] = i % 6 < 3 ? unit : 1;
      for (Numbers& mode : scaled.modes) mode[i] /= factors[i];
    }
    scaled.K = in_units(grid.K, factors, factors);
    const auto amg = amg_for<Here>(scaled, {.coarse_rows = 30});
    EXPECT_TRUE(contains(amg.report(), {"least energy"}));
    Numbers b(grid.K.rows);
    for (int i = 0; i < grid.K.rows; ++i) b[i] = i % 6 == 2 ? unit : 0;
    const auto result = solve(nonzero::Cg(to_matrix(scaled.K), amg), b).result;
    EXPECT_TRUE(result.converged()) << unit;
    return result.iterations;
  };
  const int usual = iterations_in(1);
  for (const double unit : {1e-3, 1e3}) EXPECT_NEAR(iterations_in(unit), usual, usual / 4.0) << unit;
}

TEST(ThinAmg, IsChosenForASheetFromAnyBasisOfItsModesButNotForABlockOrABar) {
  const TableModel sheet = thin_sheet();
  Structure mixed = structure_of(sheet.A, sheet.axes);
  for (int i = 0; i < sheet.A.rows; ++i)
    mixed.modes[3][i] = 40.0 * mixed.modes[3][i] + mixed.modes[5][i] - 7.0 * mixed.modes[1][i];
  EXPECT_TRUE(contains(amg_for<Here>(mixed).report(), {"thin walls"}));
  for (const TableModel& solid : {solid_on_rollers(), slender_solid()})
    EXPECT_FALSE(contains(amg_for<Here>(structure_of(solid.A, solid.axes)).report(), {"thin walls"}));
}

TEST(ThinAmg, RepeatsWithoutAllocatingOrWaiting) {
  const Contact contact;
  for (const auto& amg : {amg_for<Here>(beam_grid(12, 1e-3), {.coarse_rows = 10}), amg_for<Here>(half_of_a_brick()),
                          amg_for<Here>(contact.under(1e3), {.penalty = to_matrix(contact.gaps)})}) {
    const Numbers b = random_numbers(amg.rows(), 1, false);
    const auto r = to_scalars<double>(b), z = to_scalars<double>(b);
    {
      const Events events;
      nonzero::multiply(amg, r, z);
      EXPECT_EQ(events.allocations + events.waits + events.fences + events.copied_bytes, 0);
    }
    EXPECT_EQ(to_numbers(z), applied(amg, b));
  }
}

TEST(ThinAmg, GivesWayWhenTheMatrixChangesItsSign) {
  const Structure grid = beam_grid(12, 0.1);
  const auto amg = amg_for<Here>(grid);
  const Model negated = scaled(grid.K, -1);
  amg.update_values(to_matrix(negated));
  EXPECT_FALSE(contains(amg.report(), {"least energy"}));
  EXPECT_LE(iterations_of("gmres", negated, amg), 100);
}

TEST(ThinAmg, SolvesABarThatFloats) {
  const Body slender = free_beam(40);
  const Structure beam = structure_of(slender.stiffness, slender.axes);
  const auto amg = amg_for<Here>(beam, {.coarse_rows = 30});
  EXPECT_LE(iterations_of("cg", beam.K, amg), 30) << amg.report();
}

TEST(AmgFindsNodes, WhoseFixedDofsAreLeftOut) { expect_uneven_nodes_to_be_found<Here>(); }

TEST(AmgFindsNodes, AlsoIfTheMatrixStoresNoZeros) {
  Structure half = half_of_a_brick();
  half.K = merged(half.K);
  std::erase_if(half.K.entries, [](const Entry& e) { return std::abs(e.value) < 1e-12; });
  const auto amg = amg_for<Here>(half, {.coarse_rows = 50});
  EXPECT_LT(complexity(amg), 2.6);
  EXPECT_LE(iterations_on<Here>(half.K, amg), most_on_half_a_brick);
}

TEST(AmgFindsNodes, InAnyNumberingOrAsTheyAreGiven) {
  const Structure ordered = whole_brick();
  const int n = ordered.K.rows, usual = iterations_on<Here>(ordered, {.coarse_rows = 50});
  std::vector<int> by_component(n), shuffled(n);
  std::mt19937 random(1);
  for (int i = 0; i < n; ++i) {
    by_component[i] = 3 * (i % (n / 3)) + i / (n / 3);
    shuffled[i] = i;
    std::swap(shuffled[i], shuffled[random() % (i + 1)]);
  }
  for (const std::vector<int>& dofs : {by_component, shuffled}) {
    const Structure moved = with_only(ordered, dofs);
    std::vector<int> nodes = dofs;
    for (int& node : nodes) node = 1000 - 7 * (node / 3);
    for (const nonzero::RowList& given : {nonzero::RowList(), nonzero::RowList(nodes)}) {
      const auto amg = amg_for<Here>(moved, {.nodes = given, .coarse_rows = 50});
      EXPECT_TRUE(contains(amg.report(), {"and 0 more as padding"}));
      EXPECT_LE(iterations_on<Here>(moved.K, amg), usual + usual / 5);
    }
  }
}

TEST(AmgFindsNodes, OfBeamsSomeOfWhichLackRotations) {
  const Structure grid = beam_grid(16, 1e-2);
  const int usual = iterations_on<Here>(grid, {.coarse_rows = 50});
  for (const int kept : {7, 1}) {  // of 8 nodes keep theirs
    Structure held = with_only(
        grid, dofs_where(grid.K.rows, [&](int dof) { return dof % 6 != 4 && (dof % 6 < 3 || dof / 6 % 8 < kept); }));
    const auto amg = amg_for<Here>(held, {.coarse_rows = 50});
    EXPECT_TRUE(contains(amg.report(), {"as padding", "least energy"}));
    EXPECT_LE(iterations_on<Here>(held.K, amg), 2 * usual) << kept;
  }
}

template <class Complex>
void expect_nodes_of_a_damped_body() {
  if constexpr (nonzero::detail::is_compiled<Complex>) {
    Structure damped = half_of_a_brick();
    for (Entry& e : damped.K.entries) e.value *= e.row == e.column ? Number(1, 0.05) : Number(1, 0.02);
    const auto amg = amg_for<Here, Complex>(damped);
    EXPECT_TRUE(contains(amg.report(), {"as padding"}));
    transposing::expect_transposes<Here>(amg, damped.K.rows, 1e-9);
  } else {
    GTEST_SKIP() << "complex double is not compiled";
  }
}

TEST(AmgFindsNodes, OfAComplexMatrix) { expect_nodes_of_a_damped_body<Kokkos::complex<double>>(); }

TEST(AmgRefuses, NodesOrGapsThatDoNotFit) {
  const Structure body = whole_brick();
  const int n = body.K.rows;
  EXPECT_TRUE(refuses([&] { amg_for<Here>(body, {.nodes = {1, 2}}); }, {"nodes has 2 elements"}));
  EXPECT_TRUE(
      refuses([&] { amg_for<Here>(body, {.nodes = std::vector<int>(n, 5)}); }, {"the number 5 for more than 64 rows"}));
  EXPECT_TRUE(refuses([&] { amg_for<Here>(body, {.penalty = to_matrix(tridiagonal())}); }, {"penalty has 3 columns"}));
  EXPECT_TRUE(refuses(
      [&] {
        amg_for<Here>(body, {.penalty = to_matrix({1, n, {{0, 0, infinity}}})});
      },
      {"penalty has an entry that is not finite"}));
}

TEST(AmgUnderContact, TakesAnyPenaltyAndGapsThatOpen) { expect_any_penalty<Here>(); }

TEST(AmgUnderContact, IsSlowWithoutTheGaps) {
  EXPECT_GT(iterations_on<Here>(Contact().under(1e4), {.coarse_rows = 50}), 2 * most_in_contact);
}

TEST(AmgUnderContact, SaysIfTheGapsHaveNoDofsOfTheirOwn) {
  const Contact contact;
  Model twice = contact.gaps;
  for (const Entry& e : contact.gaps.entries) twice.entries.push_back({twice.rows + e.row, e.column, -e.value});
  twice.rows *= 2;
  const Structure pressed = contact.under(10);
  const auto amg = amg_for<Here>(pressed, {.penalty = to_matrix(twice)});
  EXPECT_TRUE(contains(amg.report(), {"note: most gaps share all their dofs"}));
  iterations_on<Here>(pressed.K, amg);
}

/// Q K Q' and Q x, where Q turns each node's axes about z.
Structure turned(const Body& body, double angle) {
  const double turn[3][3] = {{std::cos(angle), -std::sin(angle), 0}, {std::sin(angle), std::cos(angle), 0}, {0, 0, 1}};
  Model K{body.stiffness.rows, body.stiffness.cols};
  for (const auto& [i, j, value] : merged(body.stiffness).entries) {
    for (int p = 0; p < 9; ++p)
      K.entries.push_back({i - i % 3 + p / 3, j - j % 3 + p % 3, turn[p / 3][i % 3] * value * turn[p % 3][j % 3]});
  }
  std::vector<Numbers> axes(3, Numbers(K.rows / 3));
  for (int k = 0; k < 3 * K.rows; ++k) axes[k % 9 / 3][k / 9] += turn[k % 9 / 3][k % 3] * body.axes[k % 3][k / 9];
  return structure_of(merged(K), axes);
}

TEST(AmgUpdate, TakesTheModesOfABodyThatHasTurned) {
  const Body body = brick(5, true);
  const Structure before = turned(body, 0), after = turned(body, 1.5);
  const auto K = to_matrix(after.K);
  const nonzero::AmgOptions options{.near_null_space = to_columns(before.modes), .coarse_rows = 20};
  const nonzero::Amg amg(to_matrix(before.K), options);
  const int fresh = iterations_on<Here>(after, {.coarse_rows = 20});
  amg.update_values(K);
  EXPECT_GT(iterations_on<Here>(after.K, amg), fresh + 2);
  amg.update_values(K, to_columns(after.modes));
  EXPECT_LE(iterations_on<Here>(after.K, amg), fresh + 1);

  EXPECT_TRUE(
      refuses([&] { amg.update_values(K, to_columns({after.modes[0]})); }, {"has 1 vectors, but it was built with 6"}));
  amg.update_values(K);
  EXPECT_LE(iterations_on<Here>(after.K, amg), fresh + 1);
}

}  // namespace
}  // namespace test::structures
