// SaddlePoint under Gmres and Minres, on flows and on bodies with multipliers.
#include <random>

#include "support/columns.hpp"
#include "support/events.hpp"
#include "support/files.hpp"

namespace test {
namespace {

using nonzero::SaddlePoint;
using nonzero::SaddlePointOptions;

struct Counts {
  int gmres, minres;
};

/// To 1e-6, which the reference product has to confirm.
template <class Scalar = double>
int iterations(const char* method, const Model& A, const nonzero::Preconditioner<Scalar>& P, const Numbers& b,
               double rtol = 1e-6) {
  const auto [result, x] = solve(nonzero::make_solver(method, to_matrix<Scalar>(A), P, {.rtol = rtol}), b);
  EXPECT_TRUE(result.converged()) << method << ": " << to_string(result.status);
  EXPECT_LT(relative_residual(A, b, x), 1.1 * rtol) << method;
  return result.iterations;
}

Counts counts(const ConstrainedSystem& system, const SaddlePointOptions& options = {}) {
  const SaddlePoint P(to_matrix(system.A), options);
  const Counts found{iterations("gmres", system.A, P, system.b), iterations("minres", system.A, P, system.b)};
  std::cout << system.A.rows << " rows: Gmres " << found.gmres << ", Minres " << found.minres << '\n';
  return found;
}

void expect_little_growth(const Counts& coarse, const Counts& fine) {
  EXPECT_LE(fine.gmres, 1.2 * coarse.gmres);
  EXPECT_LE(fine.minres, 1.2 * coarse.minres);
}

std::vector<int> constraint_rows(const ConstrainedSystem& system) {
  std::vector<int> rows(system.constraints);
  std::iota(rows.begin(), rows.end(), system.A.rows - system.constraints);
  return rows;
}

// K = diag(2, 4) and B = (2, 4), so the Schur complement is -6.
Model smallest() { return dense({{2, 0, 2}, {0, 4, 4}, {2, 4, 0}}); }

TEST(SaddlePoint, InvertsTheUpperBlockTriangle) {
  const auto P = nonzero::make_preconditioner("saddle-point", to_matrix(smallest()));
  EXPECT_TRUE(near(applied(P, {4, 12, -6}), {1, 2, 1}, 1e-6));
  EXPECT_TRUE(contains(P.report(), {"1 constraints"}));
  const SaddlePoint given(to_matrix(smallest()), {.schur = to_matrix(dense({{3}}))});
  EXPECT_TRUE(near(applied(given, {4, 12, -6}), {0, 1, 2}, 1e-6));
}

TEST(SaddlePoint, TakesTwoOrThreeIterationsWhenItsBlocksAreExact) {
  const Model A = dense({{2, 0, 0, 0, 2, 0},
                         {0, 4, 0, 0, 4, 0},
                         {0, 0, 1, 0, 0, 1},
                         {0, 0, 0, 8, 0, 8},
                         {2, 4, 0, 0, 0, 0},
                         {0, 0, 1, 8, 0, 0}});
  const SaddlePoint P(to_matrix(A));
  EXPECT_EQ(iterations("gmres", A, P, {1, 2, 3, 4, 5, 6}), 2);
  EXPECT_EQ(iterations("minres", A, P, {1, 2, 3, 4, 5, 6}), 3);
}

TEST(SaddlePoint, KeepsItsCountsOnARefinedCavityWithThePressureMass) {
  const auto run = [](const ConstrainedSystem& flow) { return counts(flow, {.schur = to_matrix(flow.pressure_mass)}); };
  const Counts fine = run(cavity(24));
  expect_little_growth(run(cavity(12)), fine);
  EXPECT_LE(fine.gmres, 35);
}

TEST(SaddlePoint, KeepsItsCountsOnARefinedCavityWithItsOwnSchurComplement) {
  const Counts fine = counts(cavity(24));
  expect_little_growth(counts(cavity(12)), fine);
  EXPECT_LE(fine.gmres, 70);
}

TEST(SaddlePoint, KeepsItsCountsOnARefinedBodyWithMultipliers) {
  const auto run = [](const Body& body) {
    return counts(with_multipliers(body),
                  {.amg = {.near_null_space = nonzero::rigid_body_modes(to_columns(body.axes))}});
  };
  const Counts fine = run(brick(7, true));
  expect_little_growth(run(brick(5, true)), fine);
  EXPECT_LE(fine.gmres, 40);
}

TEST(SaddlePoint, TakesTheWholeSchurComplementWhereKIsLikeAMassMatrix) {
  const ConstrainedSystem flow = cavity(12, true);
  EXPECT_TRUE(contains(SaddlePoint(to_matrix(flow.A)).report(), {"multigrid on B diag(K)^-1 B' + C"}));
  expect_little_growth(counts(flow), counts(cavity(24, true)));
}

TEST(SaddlePoint, TakesAllOfABlockCThatCouplesTheConstraints) {
  for (const bool porous : {false, true}) {
    const auto run = [&](int cells) {
      const ConstrainedSystem flow = with_seepage(cavity(cells, porous), porous ? 10 : 1);
      return counts(flow, {.constraints = constraint_rows(flow)});
    };
    const Counts coarse = run(8), fine = run(20);
    EXPECT_LE(fine.gmres, 1.5 * coarse.gmres);
    EXPECT_LE(fine.minres, 1.5 * coarse.minres);
  }
}

TEST(SaddlePoint, FindsTheConstraintsWhereverTheyStand) {
  const ConstrainedSystem flow = cavity(10);
  const int n = flow.A.rows, free = n - flow.constraints;
  const auto mass = to_matrix(flow.pressure_mass);
  const Numbers x = random_numbers(n, 1, false), expected = applied(SaddlePoint(to_matrix(flow.A), {.schur = mass}), x);
  for (const bool scattered : {false, true}) {
    std::vector<int> place(n);
    std::iota(place.rbegin(), place.rend(), 0);
    if (scattered) std::shuffle(place.begin(), place.end(), std::mt19937(1));
    std::sort(place.begin(), place.begin() + free);
    std::sort(place.begin() + free, place.end());
    Model A = renumbered(flow.A, place);
    for (int i = free; i < n; i += 2) A.entries.push_back({place[i], place[i], 0});
    const SaddlePoint P(to_matrix(A), {.schur = mass});
    EXPECT_TRUE(near(applied(P, renumbered(x, place)), renumbered(expected, place), 1e-8));
  }
}

TEST(SaddlePoint, TakesANearNullSpaceWithTheRowsOfKOrOfA) {
  const Body body = brick(4, true);
  const int n = body.stiffness.rows;
  std::vector<int> multipliers_first(n + 4);
  for (int i = 0; i < n + 4; ++i) multipliers_first[i] = (i + 4) % (n + 4);
  const auto A = to_matrix(renumbered(with_multipliers(body).A, multipliers_first));
  const auto modes = nonzero::rigid_body_modes(to_columns(body.axes));
  ColumnList padded = columns_of(modes);
  for (Numbers& mode : padded) mode.insert(mode.begin(), 4, not_a_number);
  const Numbers x = random_numbers(n + 4, 1, false);
  const Numbers expected = applied(SaddlePoint(A, {.amg = {.near_null_space = modes}}), x);
  EXPECT_TRUE(near(applied(SaddlePoint(A, {.amg = {.near_null_space = to_columns(padded)}}), x), expected, 1e-8));
  EXPECT_FALSE(near(applied(SaddlePoint(A), x), expected, 1e-3));
}

TEST(SaddlePoint, TakesEitherSignOfTheConstraintsAndAnyUnits) {
  const ConstrainedSystem flow = cavity(8);
  const int free = flow.A.rows - flow.constraints;
  for (const SaddlePointOptions& options : {SaddlePointOptions(), {.schur = to_matrix(flow.pressure_mass)}}) {
    Model turned = flow.A;
    for (Entry& e : turned.entries) e.value *= e.row >= free ? -1 : 1;
    EXPECT_EQ(iterations("gmres", turned, SaddlePoint(to_matrix(turned), options), flow.b),
              iterations("gmres", flow.A, SaddlePoint(to_matrix(flow.A), options), flow.b));
  }
  const Counts plain = counts(flow);
  for (const double unit : {0x1p-300, 0x1p300}) {
    const Counts other = counts({scaled(flow.A, unit), flow.b, flow.constraints});
    EXPECT_NEAR(other.gmres, plain.gmres, 1);
    EXPECT_NEAR(other.minres, plain.minres, 1);
  }
}

TEST(SaddlePoint, SolvesWithAPinnedPressureAnIdleConstraintOrNoConstraint) {
  ConstrainedSystem flow = cavity(8);
  const int last = flow.A.rows - 1;
  std::erase_if(flow.A.entries, [&](const Entry& e) { return e.row == last || e.column == last; });
  const SaddlePointOptions listed{.constraints = constraint_rows(flow), .schur = to_matrix(flow.pressure_mass)};
  EXPECT_LT(counts(flow).minres, 150);
  flow.A.entries.push_back({last, last, 1});
  EXPECT_LT(counts(flow).minres, 150);
  EXPECT_LT(counts(flow, listed).minres, 150);

  for (const Model& K : {definite_model({25}), band(500, 4, 1)}) {
    const Numbers x = random_numbers(K.rows, 1, false);
    EXPECT_TRUE(near(applied(SaddlePoint(to_matrix(K)), x), applied(nonzero::Amg(to_matrix(K)), x), 1e-8));
  }
  EXPECT_EQ(applied(SaddlePoint(to_matrix({})), {}), Numbers());
}

TEST(SaddlePoint, DoesNotClaimToSolveAFlowWhoseMassIsNotConserved) {
  ConstrainedSystem flow = cavity(4);
  flow.b.back() = 1;
  const auto A = to_matrix(flow.A);
  for (const char* method : {"gmres", "minres"}) {
    const auto [result, x] = solve(nonzero::make_solver(method, A, SaddlePoint(A), {.max_iterations = 200}), flow.b);
    EXPECT_FALSE(result.converged()) << method;
    EXPECT_GT(result.relative_residual, 1e-2) << method;
  }
}

TEST(SaddlePoint, FollowsNewValuesOfAAndOfTheSchurMatrix) {
  for (const int kind : {0, 1, 2, 3}) {
    const ConstrainedSystem flow = kind == 3 ? with_seepage(cavity(9), 1) : cavity(9, kind == 2);
    const auto mass = to_matrix(flow.pressure_mass);
    SaddlePointOptions options{.constraints = constraint_rows(flow)};
    if (kind == 1) options.schur = mass;
    const SaddlePoint P(to_matrix(flow.A), options);
    const nonzero::Preconditioner<double> copy = P;  // NOLINT(performance-unnecessary-copy-initialization)
    const Numbers x = random_numbers(flow.A.rows, 1, false);
    Numbers expected = applied(P, x);
    for (Number& element : expected) element /= 4;
    Kokkos::deep_copy(mass.values(), to_matrix(scaled(flow.pressure_mass, 4)).values());
    P.update_values(to_matrix(scaled(flow.A, 4)));
    EXPECT_TRUE(near(applied(copy, x), expected, 1e-6)) << kind;
  }
}

TEST(SaddlePoint, KeepsItsOldValuesWhenItRefusesNewOnes) {
  const SaddlePoint P(to_matrix(smallest()));
  const auto with_entry = [](int k, double value) {
    Model changed = scaled(smallest(), 2);
    changed.entries[k].value = value;
    return to_matrix(changed);
  };
  EXPECT_TRUE(refuses([&] { P.update_values(with_entry(2, 0)); }, {"row 1", "not among the constraints"}));
  EXPECT_TRUE(refuses([&] { P.update_values(with_entry(5, infinity)); }, {"row 2", "not finite"}));
  EXPECT_TRUE(refuses([&] { P.update_values(to_matrix(tridiagonal())); }, {"another pattern"}));
  EXPECT_TRUE(near(applied(P, {4, 12, -6}), {1, 2, 1}, 1e-6));
}

TEST(SaddlePoint, NamesWhatIsWrongWithItsOptions) {
  const auto is_refused = [](const SaddlePointOptions& options, const std::vector<std::string>& parts) {
    return refuses([&] { SaddlePoint(to_matrix(smallest()), options).report(); }, parts);
  };
  EXPECT_TRUE(is_refused({.constraints = {2, 3}}, {"SaddlePoint", "constraints[1] is 3"}));
  EXPECT_TRUE(is_refused({.constraints = to_view<int>({1})}, {"row 2", "not among the constraints"}));
  EXPECT_TRUE(is_refused({.constraints = {0, 1, 2}}, {"every row is a constraint"}));
  EXPECT_TRUE(is_refused({.schur = to_matrix(tridiagonal())}, {"schur is 3 x 3", "1 constraints"}));
  EXPECT_TRUE(is_refused({.schur = to_matrix(dense({{-3}}))}, {"schur must be positive definite", "row 0 is -3"}));
  EXPECT_TRUE(is_refused({.schur = to_matrix(dense({{0}}))}, {"schur must be positive definite", "row 0 is 0"}));
  EXPECT_TRUE(is_refused({.schur = to_matrix<float>(dense({{3}}))}, {"schur has another scalar"}));
  EXPECT_TRUE(is_refused({.amg = {.degree = 0}}, {"degree is 0"}));
}

TEST(SaddlePoint, IsWhereTheOtherPreconditionersSendAZeroDiagonal) {
  const auto A = to_matrix(dense({{0, 1, 1}, {1, 2, 0}, {1, 0, 2}}));
  for (const char* name : {"jacobi", "block-jacobi", "ilu", "chebyshev", "amg"})
    EXPECT_TRUE(refuses([&] { nonzero::make_preconditioner(name, A); }, {"row 0", "SaddlePoint"})) << name;
}

TEST(SaddlePoint, TakesATunedMatrixAndAnotherInstanceAndThenNeitherAllocatesNorWaits) {
  const ConstrainedSystem flow = cavity(9);
  const OtherInstance<Device> other;
  const auto A = to_matrix(flow.A);
  const SaddlePoint P(other.exec, nonzero::tune(A), {.schur = to_matrix(flow.pressure_mass)});
  const Vector r = to_scalars<double>(flow.b), z("z", r.size());
  {
    const Events events;
    nonzero::multiply(other.exec, P, r, z);
    EXPECT_EQ(events.allocations, 0);
    EXPECT_EQ(events.waits, 0);
  }
  other.exec.fence();
  EXPECT_TRUE(near(to_numbers(z), applied(SaddlePoint(A, {.schur = to_matrix(flow.pressure_mass)}), flow.b), 1e-8));
}

template <class Scalar>
void solve_a_cavity_in() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    for (const bool porous : {false, true}) {
      const Model real = cavity(5, porous).A, A = nonzero::detail::is_complex<Scalar> ? with_phases(real) : real;
      const Numbers b = reference_product(A, random_numbers(A.rows, 1, nonzero::detail::is_complex<Scalar>));
      const SaddlePoint P(to_matrix<Scalar>(A));
      for (const char* method : {"gmres", "minres"}) EXPECT_LT(iterations<Scalar>(method, A, P, b, 1e-4), 100);
    }
  }
}

TEST(SaddlePoint, SolvesInEveryCompiledScalar) {
  solve_a_cavity_in<double>();
  solve_a_cavity_in<float>();
  solve_a_cavity_in<Kokkos::complex<double>>();
  solve_a_cavity_in<Kokkos::complex<float>>();
}

ConstrainedSystem public_system(const std::string& name) {
  return {to_model(nonzero::read_matrix_market<double>(public_system_file(name, "A"))),
          to_numbers(nonzero::read_matrix_market_vector<double>(public_system_file(name, "b"))), 0};
}

TEST(PublicData, SaddlePointSolvesStokesFlow) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  const ConstrainedSystem stokes = public_system("stokes");
  EXPECT_LE(counts(stokes, {.schur = nonzero::read_matrix_market<double>(public_system_file("stokes", "Mp"))}).gmres,
            35);
  EXPECT_LE(counts(stokes).gmres, 70);
}

TEST(PublicData, SaddlePointSolvesABracketWithMultipliers) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  const auto modes =
      nonzero::rigid_body_modes(nonzero::read_matrix_market_array<double>(public_system_file("multipliers", "xyz")));
  EXPECT_LE(counts(public_system("multipliers"), {.amg = {.near_null_space = modes}}).gmres, 40);
}

}  // namespace
}  // namespace test
