// Constrained in one process.
#include "assembly/constraint_cases.hpp"

namespace test {
namespace {

using nonzero::Cg;
using nonzero::Constrained;
using nonzero::fixed_at;
using Table = Kokkos::View<double**>;

template <class Scalar = double, class Matrix>
Constrained<Scalar> constrain(const Matrix& K, const HeldBody& body) {
  return {K, to_view(body.dofs), {.ties = to_matrix<Scalar>(body.T)}};
}

/// From a guess that breaks the constraints.
template <class Scalar, class Value>
void expect_answer(const nonzero::Solver<Scalar>& solver, const Constrained<Value>& A, const HeldBody& body,
                   const HeldAnswer& answer) {
  const auto f = to_scalars<Scalar>(body.f), u = to_scalars<Scalar>(Numbers(body.f.size(), 3));
  const auto result = solver.solve(f, u, fixed_at(to_scalars<Scalar>(body.g)), {.rtol = 1e-11, .restart = 200});
  EXPECT_TRUE(result.converged()) << to_string(result.status) << ": " << result.cause;
  EXPECT_TRUE(agrees(to_numbers(u), answer.u, answer.u));
  EXPECT_TRUE(agrees(to_numbers(A.reactions(f, u)), answer.reactions, answer.reactions));
  EXPECT_EQ(to_numbers(f), body.f);
}

template <class... G>
Numbers displacements(const Constrained<double>& A, const G&... g) {
  const Vector f("f", A.rows()), u("u", A.rows());
  EXPECT_TRUE(nonzero::Gmres(A, {.rtol = 1e-14}).solve(f, u, fixed_at(g...)).converged());
  return to_numbers(u);
}

Vector values(const Numbers& list) { return to_scalars<double>(list); }

Table table(const std::vector<Numbers>& columns) {
  const Table all("table", columns[0].size(), columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k)
    Kokkos::deep_copy(Kokkos::subview(all, Kokkos::ALL, k), values(columns[k]));
  return all;
}

void set_values(const nonzero::CrsMatrix<double>& K, const Model& model) {
  Kokkos::deep_copy(K.values(), to_matrix(model).values());
}

TEST(Constrained, GivesTheDirectAnswerWithEveryMethodAndPreconditioner) {
  for (const HeldBody& body : held_bodies()) {
    const HeldAnswer answer = answer_of(body);
    const auto K = to_matrix(body.K);
    const Model before = to_model(K);
    const auto A = constrain(K, body);
    for (const std::string& name : preconditioners()) {
      const auto M = nonzero::make_preconditioner(name, A);
      M.update_values(A);
      for (const std::string& method : methods()) {
        SCOPED_TRACE(testing::Message() << body.name << ", " << method << ", " << name);
        expect_answer(nonzero::make_solver(method, A, M), A, body, answer);
      }
    }
    EXPECT_EQ(to_model(K), before);
  }
}

TEST(Constrained, MeetsTheShiftsAndTurnsOfARigidLinkInAnyUnits) {
  const HeldBody plain = rigid_end(brick(2, false), false);
  const Numbers expected = answer_of(plain).u;
  const int turn = plain.K.rows - 3;
  for (const double lever : {1e-9, 1e9}) {
    HeldBody body = plain;
    body.K = scaled(body.K, 2e11);
    for (int i = 0; i < body.K.rows; ++i) body.f[i] *= i < turn ? 2e11 : 2e11 * lever;
    for (Entry& e : body.T.entries) e.value *= e.column < turn ? 1 : lever;
    const auto A = constrain(to_matrix(body.K), body);
    for (const char* name : {"none", "jacobi", "amg"}) {
      SCOPED_TRACE(testing::Message() << lever << ", " << name);
      const Vector u("u", A.rows());
      const Cg cg(A, nonzero::make_preconditioner(name, A));
      EXPECT_TRUE(cg.solve(values(body.f), u, fixed_at(values(body.g))).converged());
      Numbers found = to_numbers(u);
      for (int i = turn; i < body.K.rows; ++i) found[i] *= lever;
      EXPECT_TRUE(agrees(found, expected, expected, 1e-5));
    }
  }
}

TEST(Constrained, GivesASaddlePointWhoseMultipliersReachTiedAndFixedDofs) {
  HeldBody body{"multipliers", definite_model({8})};
  const int n = body.K.rows;
  body.K.rows = body.K.cols = n + 4;
  for (int k = 0; k < 4; ++k) {
    for (const int dof : {20 + k, 56 + k})
      body.K.entries.insert(body.K.entries.end(), {{n + k, dof, 1}, {dof, n + k, 1}});
  }
  body.f.resize(n + 4, 1);
  for (int i = 0; i < 8; ++i) body.hold(56 + i, 0.5, {{i, 1}});
  body.hold(20, 2);
  body.hold(n + 3, 1);
  const auto A = constrain(to_matrix(merged(body.K)), body);
  const nonzero::SaddlePoint P(A);
  expect_answer(nonzero::Gmres(A, P), A, body, answer_of(body));
  expect_answer(nonzero::Minres(A, P), A, body, answer_of(body));
}

TEST(Constrained, TakesEveryFormatAndAnOperator) {
  const HeldBody body = rigid_end(brick(2, false), true);
  const HeldAnswer answer = answer_of(body);
  const auto K = to_matrix(body.K);
  const std::vector<Constrained<double>> all = {
      constrain(nonzero::to_coo(K), body),    constrain(nonzero::to_ell(K), body),
      constrain(nonzero::to_sellp(K), body),  constrain(nonzero::to_hyb(K), body),
      constrain(nonzero::to_bsr(K, 3), body), constrain(to_matrix<double, Device, std::int64_t>(body.K), body)};
  for (const auto& A : all) expect_answer(Cg(A, nonzero::Amg(A)), A, body, answer);

  const auto hidden = constrain(nonzero::Operator(K), body);
  expect_answer(Cg(hidden), hidden, body, answer);
  EXPECT_TRUE(refuses([&] { nonzero::Jacobi bad(hidden); }, {"Operator", "hides"}));
}

TEST(Constrained, FollowsATunedMatrixIntoItsNumberingAndOutOfItsLayout) {
  HeldBody body{"shuffled", definite_model({.edge = 8, .block = 2, .shuffled = true})};
  for (int i = 0; i < 10; ++i)
    body.hold(11 * i, i, i % 2 == 0 ? HeldBody::Masters{{11 * i + 3, 2}} : HeldBody::Masters{});
  const auto K = to_matrix(body.K);
  const auto tuned = nonzero::tune(K, {.choice = "v1:half-blocks,block=2,reordered"});
  ASSERT_NE(state_of(tuned)->map().numbering().image, nullptr);
  const auto A = constrain(tuned, body);
  const nonzero::Amg amg(A, {.block_size = 2, .coarse_rows = 20});
  EXPECT_NE(map_of(amg)->numbering().image, nullptr);
  const nonzero::Gmres gmres(A, amg);
  expect_answer(gmres, A, body, answer_of(body));
  expect_answer(Cg(A, nonzero::Jacobi(A)), A, body, answer_of(body));

  const std::string before = tuned.choice();
  body.K = definite_model({.edge = 8, .block = 2, .shuffled = true}, false, 0.25);
  set_values(K, body.K);
  tuned.update_values(K);
  ASSERT_NE(tuned.choice(), before);
  expect_answer(gmres, A, body, answer_of(body));
  amg.update_values(A);
  expect_answer(gmres, A, body, answer_of(body));
}

TEST(Constrained, SolvesManyColumnsWithTheirOwnOrSharedValues) {
  HeldBody body = rigid_end(brick(2, false), true);
  const auto A = constrain(to_matrix(body.K), body);
  constexpr int count = 19;  // more than a solver takes at once
  std::vector<Numbers> loads, fixed;
  for (int k = 0; k < count; ++k) {
    loads.push_back(random_numbers(body.f.size(), k, false));
    fixed.push_back(random_numbers(body.g.size(), 100 + k, false));
  }
  const Table F = table(loads), U("u", A.rows(), count), V("v", A.rows(), count);
  const Cg cg(A, nonzero::Amg(A), {.rtol = 1e-11});
  for (const auto& result : cg.solve(F, U, fixed_at(table(fixed)))) EXPECT_TRUE(result.converged());
  for (const auto& result : cg.solve(F, V, fixed_at(values(fixed[0])))) EXPECT_TRUE(result.converged());
  for (const int k : {1, count - 1}) {
    body.f = loads[k];
    body.g = fixed[k];
    const HeldAnswer own = answer_of(body);
    EXPECT_TRUE(agrees(columns_of(U)[k], own.u, own.u));
    EXPECT_TRUE(agrees(columns_of(A.reactions(F, U))[k], own.reactions, own.reactions));
    body.g = fixed[0];
    const HeldAnswer shared = answer_of(body);
    EXPECT_TRUE(agrees(columns_of(V)[k], shared.u, shared.u));
  }
}

TEST(Constrained, EliminatesIntoASymmetricSystemWithTheSameAnswer) {
  for (const HeldBody& body : held_bodies()) {
    SCOPED_TRACE(body.name);
    const auto f = values(body.f);
    const auto [Ke, fe] = nonzero::eliminate(constrain(to_matrix(body.K), body), f, fixed_at(values(body.g)));
    const Numbers u = answer_of(body).u, x = random_numbers(u.size(), 3, false);
    const Model A = to_model(Ke);
    EXPECT_TRUE(agrees(dense_answer(A, to_numbers(fe)), u, u));
    EXPECT_TRUE(near(reference_product(A, x), reference_product(transposed(A, true), x), 1e-10));
    EXPECT_EQ(to_numbers(f), body.f);
  }
}

TEST(Constrained, KeepsThePatternAndTheDiagonalOfK) {
  const auto [Ke, fe] = nonzero::eliminate(Constrained(to_matrix(bar(3, 4)), {2}), values({1, 1, 1}), fixed_at(2));
  EXPECT_EQ(to_model(Ke).entries,
            (std::vector<Entry>{{0, 0, 4}, {0, 1, -4}, {1, 0, -4}, {1, 1, 8}, {1, 2, 0}, {2, 1, 0}, {2, 2, 4}}));
  EXPECT_EQ(to_numbers(fe), (Numbers{1, 9, 8}));
}

TEST(Constrained, CostsMultigridNoMoreThanEliminationInPlace) {
  const Body free = brick(6, false);
  const nonzero::AmgOptions options{.near_null_space = nonzero::rigid_body_modes(table(free.axes)), .coarse_rows = 100};
  const HeldBody body = clamped_brick("clamped", free);
  const Constrained A(to_matrix(body.K), body.dofs);
  const auto in_place = to_matrix(brick(6, true).stiffness);
  const nonzero::Amg amg(A, options);
  EXPECT_TRUE(contains(amg.report(), {"in blocks of 3"}));
  Numbers f = body.f;
  for (const int dof : body.dofs) f[dof] = 0;
  const auto result = Cg(A, amg).solve(values(f), Vector("u", f.size()), fixed_at(0.0));
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.iterations, solve(Cg(in_place, nonzero::Amg(in_place, options)), f).result.iterations + 1);
}

TEST(Constrained, MultipliesAndMeasuresOnTheFreeDofs) {
  const Constrained A(to_matrix(bar(5)), {0, 4}, {.ties = to_matrix({2, 5, {{1, 2, 2}}})});
  EXPECT_EQ(applied(A, {not_a_number, 1, 2, 4, not_a_number}), (Numbers{0, 0, -1, 2, 0}));
  EXPECT_DOUBLE_EQ(A.free_norm(values({9, 3, 2, 0, 1})), 5);
  EXPECT_EQ(A.free_norm(table({{9, 3, 2, 0, 1}, {1, 0, -2, 0, 1}})), (std::vector<double>{5, 0}));
  const Vector u = values({9, 1, 2, 3, 9});
  A.impose(u, fixed_at(values({7, 1})));
  EXPECT_EQ(to_numbers(u), (Numbers{7, 1, 2, 3, 5}));
}

TEST(Constrained, SeesNewValuesOfTheTies) {
  const auto T = to_matrix({3, 5, {{2, 4, 1}}});
  const Constrained A(to_matrix(bar(5)), {0, 4, 2}, {.ties = T});
  EXPECT_TRUE(near(displacements(A, values({0, 4, 0})), {0, 2, 4, 4, 4}));
  Kokkos::deep_copy(T.values(), 0.25);
  EXPECT_TRUE(near(displacements(A, values({0, 4, 0})), {0, 0.5, 1, 2.5, 4}));
  Kokkos::deep_copy(T.values(), infinity);
  EXPECT_TRUE(refuses([&] { displacements(A, 0.0); }, {"values[0] of ties is not finite"}));
}

TEST(Constrained, LetsTheLaterListWinAndCountsEachReactionOnce) {
  const Constrained A(to_matrix(bar(5)), std::tuple{to_view<int>({0, 4, 0}), std::vector<std::size_t>{4}});
  EXPECT_TRUE(near(displacements(A, values({1, 9, 1}), 2), straight_line));
  EXPECT_TRUE(near(displacements(A, 3.0), Numbers(5, 3)));
  EXPECT_EQ(to_numbers(A.reactions(Vector("f", 5), values(straight_line))), (Numbers{0, 0, -0.25, 0.25}));
}

TEST(Constrained, SeesConvectionThatLeavesTheDiagonalAsItWas) {
  Model model = bar(5);
  const auto K = to_matrix(model);
  const Constrained A(K, std::vector<std::vector<int>>{{0, 4}, {4}});
  EXPECT_TRUE(near(displacements(A, 0.0, 1.0), {0, 0.25, 0.5, 0.75, 1}));
  for (Entry& e : model.entries) e.value += 0.5 * (e.column - e.row);
  set_values(K, model);
  EXPECT_TRUE(near(displacements(A, 0.0, 1.0), {0, 0.025, 0.1, 0.325, 1}));
}

TEST(Constrained, RampsListsThatShareADofWithLoadsOfMinusZero) {
  const Constrained A(to_matrix(bar(5)), std::tuple{std::array{0, 3}, std::array{3, 4}});
  const Cg cg(A, {.rtol = 1e-14});
  const Vector f = values(Numbers(5, -0.0)), u("u", 5);
  for (int step = 1; step <= 8; ++step) {
    const double t = step;
    EXPECT_TRUE(cg.solve(f, u, fixed_at(values({0, t}), t)).converged());
    EXPECT_TRUE(near(to_numbers(u), {0, t / 3, 2 * t / 3, t, t}));
  }
}

TEST(Constrained, NeedsNoCallWhenKIsScaledOrAddedToAndNothingIsUpdated) {
  const auto nodes = to_view<int>({0, 1, 1, 2, 2, 3, 3, 4});
  const nonzero::Assembler assembler(Kokkos::View<const int**, Kokkos::LayoutRight>(nodes.data(), 4, 2), 5);
  const Kokkos::View<double***> elements("elements", 4, 2, 2);
  const auto on_host = Kokkos::create_mirror_view(elements);
  for (int k = 0; k < 16; ++k) on_host(k / 4, k / 2 % 2, k % 2) = k / 2 % 2 == k % 2 ? 1 : -1;
  Kokkos::deep_copy(elements, on_host);
  const auto K = assembler.matrix<double>();
  assembler.assemble(elements, K);

  const Constrained A(K, {0, 4});
  const nonzero::Gmres gmres(A, nonzero::Ilu(A), {.rtol = 1e-14});
  const Vector f = values({5, 0, 2, 0, 5}), u("u", 5), g = values({1, 2});
  const auto bends_by = [&](double sag) {
    EXPECT_TRUE(gmres.solve(f, u, fixed_at(g)).converged());
    return near(to_numbers(u), {1, 1.25 + sag / 2, 1.5 + sag, 1.75 + sag / 2, 2});
  };
  EXPECT_TRUE(bends_by(2));
  EXPECT_TRUE(bends_by(2));
  assembler.assemble(elements, K, {.add = true});
  EXPECT_TRUE(bends_by(1));
  nonzero::axpby(-1, K.values(), 0, K.values());
  EXPECT_TRUE(bends_by(-1));
}

TEST(Constrained, SolvesForTheValuesOfATunedCopyThatWasNotUpdated) {
  const auto K = to_matrix(bar(5));
  const Constrained A(nonzero::tune(K), {0, 4});
  set_values(K, bar(5, 3));
  EXPECT_TRUE(near(displacements(A, values({1, 2})), straight_line));
}

TEST(Constrained, TakesNoDofsAndAllDofs) {
  const auto K = to_matrix(tridiagonal());
  EXPECT_EQ(displacements(Constrained(K, std::vector<int>()), 1.0), Numbers(3));
  EXPECT_EQ(displacements(Constrained(K, {2, 0, 1}), values({3, 1, 2})), (Numbers{1, 2, 3}));
}

#if NONZERO_HAS_FLOAT
TEST(Constrained, ServesDoubleVectorsWithAFloatMatrix) {
  const HeldBody body = held_bodies()[3];  // its values are exact in float
  const auto A = constrain<float>(nonzero::tune(to_matrix<float>(body.K)), body);
  expect_answer(Cg<double>(A, nonzero::Amg(A)), A, body, answer_of(body));
  const auto wide = constrain<double>(to_matrix<float>(body.K), body);
  expect_answer(Cg(wide, nonzero::Amg(wide)), wide, body, answer_of(body));
}
#endif

#if NONZERO_HAS_COMPLEX_DOUBLE
TEST(Constrained, TiesWithAPhaseAndStaysHermitian) {
  using Complex = Kokkos::complex<double>;
  HeldBody body{"Bloch", definite_model({6}, true)};
  for (int i = 0; i < 6; ++i) body.hold(30 + i, {0, 1}, {{i, std::polar(1.0, 0.7)}});
  const auto A = constrain<Complex>(to_matrix<Complex>(body.K), body);
  const HeldAnswer answer = answer_of(body);
  expect_answer(Cg(A, nonzero::Amg(A)), A, body, answer);
  const auto [Ke, fe] = nonzero::eliminate(A, to_scalars<Complex>(body.f), fixed_at(Complex(0, 1)));
  EXPECT_TRUE(agrees(dense_answer(to_model(Ke), to_numbers(fe)), answer.u, answer.u));
}
#endif

TEST(Constrained, RefusesDofsAndTiesThatDoNotFit) {
  const auto K = to_matrix(bar(5));
  const auto tie = [&](const std::vector<int>& dofs, const Model& T) { Constrained(K, dofs, {.ties = to_matrix(T)}); };
  EXPECT_TRUE(refuses([&] { Constrained(K, {0, 5}); }, {"dofs[1] is 5", "[0, 5)"}));
  EXPECT_TRUE(refuses([&] { Constrained(K, std::tuple{std::array{0}, std::array{-1}}); }, {"dofs[0] of list 1 is -1"}));
  EXPECT_TRUE(refuses([&] { Constrained(to_matrix({2, 3}), {0}); }, {"2 x 3", "square"}));
  EXPECT_TRUE(refuses([&] { Constrained(Constrained(K, {0}), {1}); }, {"constrained already"}));
  EXPECT_TRUE(refuses([&] { tie({0, 1}, {1, 5}); }, {"ties has 1 rows", "2 dofs"}));
  EXPECT_TRUE(refuses([&] { tie({0}, {1, 4}); }, {"ties has 4 columns", "needs 5"}));
  EXPECT_TRUE(refuses([&] { tie({0, 1}, {2, 5, {{0, 1, 1}, {1, 2, 1}}}); }, {"chain", "column 1"}));
  EXPECT_TRUE(refuses([&] { tie({3}, {1, 5, {{0, 3, 1}}}); }, {"chain", "column 3"}));
  EXPECT_TRUE(refuses([&] { tie({0, 0}, {2, 5, {{0, 1, 1}, {1, 2, 1}}}); }, {"dof 0 is listed twice"}));
  const Constrained twice(K, {0, 0}, {.ties = to_matrix({2, 5, {{0, 1, 1}, {1, 1, 2}}})});
  EXPECT_TRUE(refuses([&] { displacements(twice, 0.0); }, {"listed twice with different ties"}));
}

TEST(Constrained, RefusesValuesThatDoNotFitAndLeavesTheGuess) {
  const auto K = to_matrix(bar(5));
  const Constrained A(K, {0, 4, 0});
  const Vector f("f", 5), u = values(straight_line);
  const auto solve_at = [&](const auto&... g) { (void)Cg(A).solve(f, u, fixed_at(g...)); };
  EXPECT_TRUE(refuses([&] { (void)Cg(A).solve(f, u); }, {"fixed_at"}));
  EXPECT_TRUE(refuses([&] { (void)Cg(K).solve(f, u, fixed_at(0.0)); }, {"fixed_at"}));
  EXPECT_TRUE(refuses([&] { solve_at(0.0, 1.0); }, {"2 arguments", "needs 1"}));
  EXPECT_TRUE(refuses([&] { solve_at(values({1, 2})); }, {"2 values", "3 dofs"}));
  EXPECT_TRUE(refuses([&] { solve_at(Table("g", 3, 2)); }, {"2 columns"}));
  EXPECT_TRUE(refuses([&] { solve_at(not_a_number); }, {"not finite"}));
  EXPECT_TRUE(refuses([&] { solve_at(values({0, infinity, 0})); }, {"not finite in row 1"}));
  EXPECT_TRUE(refuses([&] { solve_at(values({1, 2, 3})); }, {"dof 0 is listed twice", "rows 0 and 2"}));
  const auto part_of_u = Kokkos::subview(u, std::pair(1, 3));
  const Constrained ends(K, {0, 4});
  EXPECT_TRUE(refuses([&] { (void)Cg(ends).solve(f, u, fixed_at(part_of_u)); }, {"fixed_at and x overlap"}));
  EXPECT_TRUE(refuses([&] { ends.impose(u, fixed_at(part_of_u)); }, {"fixed_at and u overlap"}));
  EXPECT_TRUE(refuses([&] { A.reactions(f, Vector("short", 4)); }, {"u has length 4"}));
  EXPECT_TRUE(refuses([&] { Constrained<double>().free_norm(f); }, {"default-constructed"}));
  EXPECT_EQ(to_numbers(u), straight_line);
}

}  // namespace
}  // namespace test
