// SaddlePoint on the systems that engineers build: their answers and iterations, in any units.
#include "support/columns.hpp"
#include "support/drawn_systems.hpp"
#include "support/saddle_systems.hpp"

namespace test {
namespace {

nonzero::SaddlePointOptions modes_of(const SaddleSystem& system) {
  if (system.axes.empty()) return {};
  return {.amg = {.near_null_space = nonzero::rigid_body_modes(to_columns(system.axes))}};
}

void expect_answer(const SaddleSystem& system, const nonzero::SaddlePoint<double>& P, const char* method, int most) {
  const auto [result, x] = solve(nonzero::make_solver(method, to_matrix(system.A), P), system.b);
  EXPECT_TRUE(result.converged()) << method << ": " << result.cause;
  EXPECT_LE(result.iterations, most) << method;
  EXPECT_LT(system.error_of(x, system.answer), 1e-5) << method;
}

SaddleSystem with_its_answer(SaddleSystem system) {
  system.answer = system.expected();
  return system;
}

class SaddleCases : public testing::TestWithParam<SaddleCase> {};

TEST_P(SaddleCases, AreSolvedInFewIterations) {
  const SaddleSystem system = with_its_answer(GetParam().make());
  const nonzero::SaddlePoint P(to_matrix(system.A), modes_of(system));
  expect_answer(system, P, "gmres", GetParam().gmres);
  expect_answer(system, P, "minres", GetParam().minres);
}

INSTANTIATE_TEST_SUITE_P(SaddlePoint, SaddleCases, testing::ValuesIn(saddle_cases()),
                         testing::PrintToStringParamName());

/// One for each way of treating constraints.
std::vector<SaddleCase> small_saddle_cases() {
  return {{"free", [] { return held_in_the_mean(6, 2, 1); }, 6, 10},
          {"tied", [] { return tied_cubes(2); }, 12, 20},
          {"mortar", [] { return tied_cubes(2, true); }, 12, 20},
          {"wells", [] { return wells(7); }, 16, 34},
          {"nested", [] { return cavity_with_mean_pressure(5); }, 22, 42},
          {"channel", [] { return channel(2, 16); }, 23, 48},
          {"soil", [] { return consolidation(2, 12, 0.01); }, 25, 50}};
}

/// What the preconditioner makes of a rough vector, in the units of `plain`.
Numbers applied_in_units(const nonzero::SaddlePoint<double>& P, const SaddleSystem& plain, const BlockUnits& units) {
  Numbers x = random_numbers(plain.A.rows, 1, false);
  for (int i = 0; i < plain.A.rows; ++i) x[i] *= i < plain.free() ? units.free_rows : units.constraints;
  x = applied(P, x);
  for (int i = 0; i < plain.A.rows; ++i) x[i] *= i < plain.free() ? units.free_unknowns : units.multipliers;
  return x;
}

TEST(SaddlePoint, DoesTheSameInAnyUnitsWhetherBuiltOrUpdated) {
  const std::vector<BlockUnits> all_units = {{1e12, 1, 1, 1e-12},      {1e-6, 1e12, 1e-6, 1e12},
                                             {1e6, 1e-12, 1e6, 1e-12}, {1e-12, 1e12, 1e3, 1e-9},
                                             {-1, -1, 1, 1},           {1, -1e-12, 1, 1}};
  for (const SaddleCase& each : small_saddle_cases()) {
    const SaddleSystem plain = with_its_answer(each.make());
    const nonzero::SaddlePoint updated(to_matrix(plain.A), modes_of(plain));
    const Numbers expected = applied_in_units(updated, plain, {});
    for (const BlockUnits& units : all_units) {
      SCOPED_TRACE(nonzero::detail::join(each.name, " with rows times ", units.free_rows, " and ", units.constraints));
      const SaddleSystem system = in_block_units(plain, units);
      nonzero::SaddlePointOptions options = modes_of(plain);
      std::vector<int> rows(plain.constraints);
      std::iota(rows.begin(), rows.end(), plain.free());
      if (units.free_rows * units.constraints < 0) options.constraints = rows;  // C has the sign of K then
      const nonzero::SaddlePoint built(to_matrix(system.A), options);
      updated.update_values(to_matrix(system.A));
      EXPECT_LT(plain.error_of(applied_in_units(built, plain, units), expected), 1e-4);
      EXPECT_LT(plain.error_of(applied_in_units(updated, plain, units), expected), 1e-4);
      expect_answer(system, updated, "gmres", each.gmres);
      const double asymmetry = units.free_rows * units.multipliers / (units.constraints * units.free_unknowns);
      if (std::abs(asymmetry - 1) < 1e-9) expect_answer(system, updated, "minres", each.minres);
    }
  }
}

TEST(SaddlePoint, SolvesTheSmallestSystemOfEachKind) {
  const std::vector<SaddleSystem> systems = {
      {dense({{2e9, -1e9, 0}, {-1e9, 1e9, 1}, {0, 1, 0}}), {1, 0, 0}, 1, {}, {5e-10, 0, 0.5}},
      {dense({{1, 1, -1, 0}, {1, 0, 0, 1}, {-1, 0, 0, 2}, {0, 1, 2, 0}}),
       {1, 0, 0, 0},
       2,
       {},
       {0, 2.0 / 3, -1.0 / 3, 0}},
      {dense({{1, 1}, {1, -1e-3}}), {1, 0}, 1, {}, {1e-3 / 1.001, 1 / 1.001}}};
  for (const SaddleSystem& system : systems) {
    const nonzero::SaddlePoint P(to_matrix(system.A));
    for (const char* method : {"gmres", "minres"}) expect_answer(system, P, method, system.A.rows);
  }
}

TEST(SaddlePoint, LeavesOutAConstraintThatRepeatsAnother) {
  const SaddleSystem once = with_its_answer(held_in_the_mean(6, 2, 1));
  SaddleSystem twice = once;
  std::vector<std::pair<int, double>> weights;
  for (const Entry& e : once.A.entries) {
    if (e.row == once.free()) weights.emplace_back(e.column, 3 * e.value.real());
  }
  twice.constrain(weights);
  const auto A = to_matrix(twice.A);
  for (const char* method : {"gmres", "minres"}) {
    const auto [result, x] = solve(nonzero::make_solver(method, A, nonzero::SaddlePoint(A, modes_of(once))), twice.b);
    EXPECT_TRUE(result.converged() && result.iterations <= 10) << method << ": " << result.iterations;
    EXPECT_LT(relative_error(x, once.answer, 0, once.free()), 1e-6) << method;
  }
}

TEST(SaddlePoint, TakesASchurMatrixWithoutTheMultiplierOfTheMeanPressure) {
  const SaddleSystem system = with_its_answer(cavity_with_mean_pressure(6));
  const nonzero::SaddlePoint P(to_matrix(system.A), {.schur = to_matrix(cavity(6).pressure_mass)});
  expect_answer(system, P, "gmres", 20);
  expect_answer(system, P, "minres", 38);
}

TEST(SaddlePoint, LeavesARowOfTheOtherSignToKIfTheSchurMatrixHasNoRowForIt) {
  const auto A = to_matrix(dense({{2, 1, 0, 1}, {1, 2, 1, 0}, {0, 1, -3, 0}, {1, 0, 0, 0}}));
  EXPECT_TRUE(contains(nonzero::SaddlePoint(A).report(), {"2 constraints"}));
  EXPECT_TRUE(contains(nonzero::SaddlePoint(A, {.schur = to_matrix(dense({{1}}))}).report(), {"1 constraints"}));
}

/// The dofs are fixed at 0. The expected answer has a multiplier for each.
void expect_constrained_answer(const SaddleSystem& system, const std::vector<int>& dofs,
                               const nonzero::SaddlePointOptions& options, int gmres, int minres) {
  SaddleSystem with_more = system;
  for (const int dof : dofs) with_more.constrain({{dof, 1}});
  Numbers expected = with_more.expected();
  expected.resize(system.A.rows);
  const nonzero::Constrained A(to_matrix(system.A), dofs);
  const nonzero::SaddlePoint P(A, options);
  P.update_values(A);
  EXPECT_TRUE(contains(P.report(), {nonzero::detail::join("with ", system.constraints, " constraints")}));
  for (const auto& [method, most] : {std::pair("gmres", gmres), std::pair("minres", minres)}) {
    const Vector x("x", system.A.rows);
    const auto result =
        nonzero::make_solver(method, A, P).solve(to_scalars<double>(system.b), x, nonzero::fixed_at(0.0));
    EXPECT_TRUE(result.converged()) << method;
    EXPECT_LE(result.iterations, most) << method;
    EXPECT_LT(system.error_of(to_numbers(x), expected), 1e-5) << method;
  }
}

TEST(SaddlePoint, TakesAConstrainedSolidWhoseFarFaceMultipliersPull) {
  SaddleSystem solid = loose_solid(4, 3, 2);
  std::vector<int> face(36);
  std::iota(face.begin(), face.end(), 0);
  const int n = solid.A.rows;
  for (const int dof : face) solid.constrain({{n - 1 - dof, 1}}, dof % 3 == 2 ? 0.1 : 0);
  expect_constrained_answer(solid, face, modes_of(solid), 12, 20);
}

TEST(SaddlePoint, CountsAPressureThatAConstrainedFixesAmongTheConstraints) {
  const ConstrainedSystem flow = cavity(6);
  const SaddleSystem system{flow.A, flow.b, flow.constraints};
  expect_constrained_answer(system, {system.free(), 10, 11}, {}, 50, 90);
  expect_constrained_answer(system, {system.free(), 10, 11}, {.schur = to_matrix(flow.pressure_mass)}, 50, 90);
}

template <class Scalar>
void hold_and_tie_solids_in() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    constexpr bool is_complex = nonzero::detail::is_complex<Scalar>;
    for (const SaddleSystem& system : {held_in_the_mean(3, 2, 2), tied_cubes(2, true), cavity_with_mean_pressure(4)}) {
      Model A = system.A;
      Numbers x = system.expected();
      const auto phase = [&](int i) { return is_complex && i >= system.free() ? std::polar(1.0, 1.0 * i) : 1.0; };
      for (Entry& e : A.entries) e.value *= std::conj(phase(e.row)) * phase(e.column);
      for (int i = 0; i < A.rows; ++i) x[i] /= phase(i);
      const auto matrix = to_matrix<Scalar>(A);
      const nonzero::SaddlePoint P(matrix, modes_of(system));
      for (const char* method : {"gmres", "minres"}) {
        const auto found = solve(nonzero::make_solver(method, matrix, P, {.rtol = 1e-4}), reference_product(A, x));
        EXPECT_TRUE(found.result.converged() && found.result.iterations <= 50) << method << ' ' << A.rows;
        EXPECT_LT(system.error_of(found.x, x), 1e-2) << method << ' ' << A.rows;
      }
    }
  }
}

TEST(SaddlePoint, HoldsAndTiesBodiesInEveryCompiledScalar) {
  hold_and_tie_solids_in<double>();
  hold_and_tie_solids_in<float>();
  hold_and_tie_solids_in<Kokkos::complex<double>>();
  hold_and_tie_solids_in<Kokkos::complex<float>>();
}

}  // namespace
}  // namespace test
