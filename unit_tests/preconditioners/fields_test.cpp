// AuxiliarySpace on edge and face elements.
#include "preconditioners/fields.hpp"

#include "support/algebra.hpp"
#include "support/events.hpp"

namespace test {
namespace {

TEST(AuxiliarySpace, TakesAboutAsManyIterationsOnAFinerMesh) {
  EXPECT_LE(field_iterations(edge_model(4, uniform_material(1))), 8);
  EXPECT_LE(field_iterations(edge_model(10, uniform_material(1))), 10);
  EXPECT_LE(field_iterations(face_model(4, uniform_material(1))), 7);
  EXPECT_LE(field_iterations(face_model(8, uniform_material(1))), 9);
}

TEST(AuxiliarySpace, FindsAirIronAndFloatingConductorsFromTheMatrix) {
  EXPECT_LE(field_iterations(eddy_currents()), 14);
  EXPECT_LE(field_iterations(edge_model(6, iron_and_copper(1e2, 1))), 14);
  EXPECT_LE(field_iterations(edge_model(6, iron_and_copper(0))), 16);
  EXPECT_LE(field_iterations(fluxes()), 12);
}

TEST(AuxiliarySpace, TakesAnyWeightOfTheMass) {
  for (const double mass : {0.0, 1e-6, 1e3, 1e9}) {
    EXPECT_LE(field_iterations(edge_model(4, uniform_material(mass))), 8) << mass;
    EXPECT_LE(field_iterations(face_model(4, uniform_material(mass))), 8) << mass;
  }
}

TEST(AuxiliarySpace, GivesTheGradientsOfTheAnswerToo) {
  const FieldModel model = edge_model(4, uniform_material(1e-2));
  const auto A = to_matrix(model.A);
  const nonzero::Cg cg(A, nonzero::AuxiliarySpace(A, mesh_of(model)), {.rtol = 1e-10});
  EXPECT_LT(relative_error(solve(cg, model.load()).x, model.answer), 1e-8);
}

TEST(AuxiliarySpace, NeedsNoFixedRows) {
  for (FieldModel model : {eddy_currents(), fluxes()}) {
    model.A = model.K;
    EXPECT_LE(field_iterations(model), 14);
  }
}

// The field between them is a gradient, but not that of any sum of inner vertices.
TEST(AuxiliarySpace, FindsTheVoltageBetweenTwoElectrodes) {
  FieldModel model = edge_model(6, uniform_material(1e-3));
  Numbers ends = model.axes[0];
  for (Number& x : ends) x = x == 0.0 || x == 1.0 ? 0.5 : 0;
  Model sizes = model.gradient;
  for (Entry& e : sizes.entries) e.value = 1;
  const Numbers on_electrode = reference_product(sizes, ends);
  model.A = model.K;
  for (Entry& e : model.A.entries)
    e.value *= e.row != e.column && (on_electrode[e.row] == 1.0 || on_electrode[e.column] == 1.0) ? 0 : 1;
  model.answer = reference_product(model.gradient, model.axes[0]);
  const auto A = to_matrix(model.A);
  const auto [result, x] =
      solve(nonzero::Cg(A, nonzero::AuxiliarySpace(A, mesh_of(model)), {.rtol = 1e-6}), model.load());
  EXPECT_LE(result.iterations, 8);
  EXPECT_LT(relative_error(x, model.answer), 1e-5);
}

TEST(AuxiliarySpace, TakesAsManyIterationsInAnyUnitsAndAtAnyPlace) {
  for (const FieldModel* given : {&eddy_currents(), &fluxes()}) {
    const int usual = field_iterations(*given);
    for (const double factor : {1e-30, 1e30}) {
      FieldModel model = *given;
      model.A = scaled(model.A, factor);
      for (Numbers& axis : model.axes) {
        for (Number& coordinate : axis) coordinate = (coordinate + 1e6) * (factor < 1 ? 1e-9 : 1e6);
      }
      EXPECT_NEAR(field_iterations(model), usual, 1) << factor;
    }
  }
}

TEST(AuxiliarySpace, TakesAVertexThatNoEdgeUses) {
  FieldModel model = eddy_currents();
  model.gradient.cols += 1;
  for (Numbers& axis : model.axes) axis.emplace_back(0.5);
  EXPECT_NEAR(field_iterations(model), field_iterations(eddy_currents()), 1);
}

TEST(AuxiliarySpace, SolvesOnSquaresInThePlane) {
  constexpr int cells = 40, side = cells + 1, each_way = cells * side;
  FieldModel model{};
  model.gradient = {2 * each_way, side * side};
  model.curl = {cells * cells, 2 * each_way};
  model.axes.resize(2);
  for (int v = 0; v < side * side; ++v) {
    const int i = v % side, j = v / side, along = j * cells + i, up = each_way + v;
    model.axes[0].emplace_back(i);
    model.axes[1].emplace_back(j);
    auto &G = model.gradient.entries, &C = model.curl.entries;
    if (i < cells) G.insert(G.end(), {{along, v, -1}, {along, v + 1, 1}});
    if (j < cells) G.insert(G.end(), {{up, v, -1}, {up, v + side, 1}});
    if (i < cells && j < cells)
      C.insert(C.end(), {{along, along, 1}, {along, up + 1, 1}, {along, along + cells, -1}, {along, up, -1}});
  }
  model.A = reference_matrix_product(transposed(model.curl, false), model.curl);
  for (Entry& e : model.A.entries) e.value += e.row == e.column ? 1e-4 : 0;
  model.answer = random_numbers(model.A.rows, 1, false);
  EXPECT_LE(field_iterations(model), 8);
}

TEST(AuxiliarySpace, IsLinearSymmetricAndDefinite) {
  for (const FieldModel& model : {edge_model(6, with_jumps), fluxes()}) {
    const nonzero::AuxiliarySpace M(to_matrix(model.A), mesh_of(model));
    const ColumnList v = random_columns(model.A.rows, 2);
    const Numbers first = applied(M, v[0]), second = applied(M, v[1]);
    const double size = inner(v[0], first).real();
    EXPECT_GT(size, 0);
    EXPECT_NEAR(inner(v[1], first).real(), inner(v[0], second).real(), 1e-6 * size);
    Numbers sum = v[0], expected = first;
    for (std::size_t i = 0; i < sum.size(); ++i) {
      sum[i] += 3.0 * v[1][i];
      expected[i] += 3.0 * second[i];
    }
    EXPECT_LT(relative_error(applied(M, sum), expected), 1e-9);
  }
}

TEST(AuxiliarySpace, NeitherAllocatesNorWaitsAfterItsFirstUse) {
  const nonzero::AuxiliarySpace M(to_matrix(fluxes().A), mesh_of(fluxes()));
  const Vector r = to_scalars<double>(fluxes().load()), z("z", r.size());
  nonzero::multiply(M, r, z);
  const Events events;
  nonzero::multiply(M, r, z);
  EXPECT_EQ(events.allocations, 0);
  EXPECT_EQ(events.waits, 0);
}

TEST(AuxiliarySpace, SolvesSeveralColumnsAsEachAlone) {
  const FieldModel& model = eddy_currents();
  const auto A = to_matrix(model.A);
  const nonzero::Cg cg(A, nonzero::AuxiliarySpace(A, mesh_of(model)));
  const ColumnList B = {reference_product(model.A, random_numbers(model.A.rows, 2, false)), model.load()};
  const auto [results, X] = solve_columns(cg, B);
  for (const int k : {0, 1}) {
    EXPECT_TRUE(results[k].converged());
    EXPECT_NEAR(results[k].iterations, solve(cg, B[k]).result.iterations, 1);
  }
  EXPECT_LT(model.error_of_derivative(X[1]), 1e-6);
}

TEST(AuxiliarySpace, TakesAConstrainedWithItsValues) {
  for (FieldModel model : {eddy_currents(), fluxes()}) {
    const int eliminated = field_iterations(model);
    const Numbers values = random_numbers(model.fixed.size(), 3, false);
    for (std::size_t k = 0; k < values.size(); ++k) model.answer[model.fixed[k]] = values[k];
    const nonzero::Constrained A(to_matrix(model.K), model.fixed);
    const Vector u("u", A.rows());
    const auto result = nonzero::Cg(A, nonzero::AuxiliarySpace(A, mesh_of(model)))
                            .solve(to_scalars<double>(reference_product(model.K, model.answer)), u,
                                   nonzero::fixed_at(to_scalars<double>(values)));
    EXPECT_TRUE(result.converged());
    EXPECT_LE(result.iterations, eliminated + 3);
    EXPECT_LT(model.error_of_derivative(to_numbers(u)), 1e-6);
  }
}

TEST(AuxiliarySpace, TakesRowsThatAreFixedByAPenaltyOrByReplacement) {
  const auto correction = [](const FieldModel& model) {
    return applied(nonzero::AuxiliarySpace(to_matrix(model.A), mesh_of(model)), eddy_currents().load());
  };
  for (const bool by_penalty : {true, false}) {
    FieldModel model = eddy_currents();
    model.A = model.K;
    for (Entry& e : model.A.entries) {
      if (!std::ranges::binary_search(model.fixed, e.row)) continue;
      e.value = e.row == e.column ? (by_penalty ? 1e30 : 1) : by_penalty ? e.value : 0;
    }
    EXPECT_EQ(correction(model), correction(eddy_currents())) << by_penalty;
    field_iterations(model);
  }
}

TEST(AuxiliarySpace, FollowsNewValuesAlsoWhereAirBecomesAConductor) {
  nonzero::AuxiliarySpace M(to_matrix(eddy_currents().A), mesh_of(eddy_currents()));
  EXPECT_TRUE(contains(M.report(), {"1854 edges, of which 648 are fixed", "for the gradients, on 248 of 343 rows"}));
  for (const Materials& materials : {iron_and_copper(1e4), iron_and_copper(0), uniform_material(1)}) {
    const FieldModel model = edge_model(6, materials);
    const auto A = to_matrix(model.A);
    M.update_values(A);
    const auto [result, x] = solve(nonzero::Cg(A, M), model.load());
    EXPECT_NEAR(result.iterations, field_iterations(model), 2);
    EXPECT_LT(model.error_of_derivative(x), 1e-6);
  }
  EXPECT_TRUE(contains(M.report(), {"for the gradients, on 307 of 343 rows"}));
}

TEST(AuxiliarySpace, KeepsItsOwnValuesAndThoseBeforeARefusedUpdate) {
  const FieldModel& model = fluxes();
  const auto A = to_matrix(model.A);
  const nonzero::AuxiliarySpace M(A, mesh_of(model));
  const Numbers before = applied(M, model.answer);
  Kokkos::deep_copy(A.values(), not_a_number);
  EXPECT_TRUE(refuses([&] { M.update_values(A); }, {"AuxiliarySpace", "row 0"}));
  EXPECT_TRUE(refuses([&] { M.update_values(to_matrix(band(model.A.rows, 2, -1))); }, {"update_values"}));
  EXPECT_EQ(applied(M, model.answer), before);
}

testing::AssertionResult refuses_fields(const FieldModel& model, const std::vector<std::string>& words) {
  return refuses([&] { nonzero::AuxiliarySpace(to_matrix(model.A), mesh_of(model)); }, words);
}

TEST(AuxiliarySpace, RefusesAGradientWithOtherSignsOrAnotherNumbering) {
  for (const FieldModel& given : {eddy_currents(), edge_model(4, uniform_material(1))}) {
    FieldModel model = given;
    for (const int step : {2, 5, 50}) {
      model.gradient = with_turned_rows(given.gradient, step);
      EXPECT_TRUE(refuses_fields(model, {"gradient does not fit A", "other signs"})) << step;
    }
    model.gradient = with_moved_rows(given.gradient, 5);
    EXPECT_TRUE(refuses_fields(model, {"gradient does not fit A", "numbering"}));
    model.gradient = with_turned_rows(given.gradient, 1);  // which spans the same space
    EXPECT_EQ(field_iterations(model), field_iterations(given));
  }
}

TEST(AuxiliarySpace, RefusesACurlThatFitsNeitherTheMatrixNorTheGradient) {
  FieldModel model = fluxes();
  model.curl = with_turned_rows(fluxes().curl, 3);
  EXPECT_TRUE(refuses_fields(model, {"curl does not fit A", "other signs"}));
  model.curl = with_moved_rows(fluxes().curl, 5);
  EXPECT_TRUE(refuses_fields(model, {"curl does not fit A", "numbering"}));
  model.curl = fluxes().curl;
  model.gradient = with_turned_rows(fluxes().gradient, 3);
  EXPECT_TRUE(refuses_fields(model, {"curl does not fit gradient", "no loop"}));
}

TEST(AuxiliarySpace, RefusesWhatIsMissingOrMalformed) {
  const FieldModel edges = edge_model(2, uniform_material(1)), faces = face_model(2, uniform_material(1));
  const auto A = to_matrix(edges.A);
  EXPECT_TRUE(refuses([&] { nonzero::make_preconditioner("auxiliary-space", A); }, {"gradient is not given"}));
  EXPECT_TRUE(refuses([&] { nonzero::AuxiliarySpace(A, {.gradient = to_matrix(edges.gradient)}); },
                      {"coordinates is not given"}));
  const auto refuses_change = [](FieldModel model, const std::function<void(FieldModel&)>& change, const char* words) {
    change(model);
    return refuses_fields(model, {"AuxiliarySpace", words});
  };
  EXPECT_TRUE(refuses_change(
      faces, [](FieldModel& m) { m.has_faces = false; }, "for face elements, give curl too"));
  EXPECT_TRUE(refuses_change(
      edges, [](FieldModel& m) { m.has_faces = true; }, "curl is 120 x 98, but A has 98 rows"));
  EXPECT_TRUE(refuses_change(
      faces, [](FieldModel& m) { m.axes.pop_back(); }, "2 axes, but needs 3"));
  EXPECT_TRUE(refuses_change(
      edges, [](FieldModel& m) { ++m.gradient.cols; }, "27 rows, but gradient has 28 columns"));
  EXPECT_TRUE(refuses_change(
      edges, [](FieldModel& m) { m.axes[1][5] = infinity; }, "vertex 5 are not finite"));
  EXPECT_TRUE(refuses_change(
      edges, [](FieldModel& m) { m.gradient.entries.pop_back(); }, "is not a difference"));
  const auto halve = [](FieldModel& m) {
    m.A = m.K;
    for (Entry& e : m.A.entries) e.value *= e.row < e.column ? 0.5 : 1;
  };
  EXPECT_TRUE(refuses_change(edges, halve, "A is not symmetric"));
}

template <class Scalar>
void expect_fields_in_precision(Number rate, const char* method, double rtol, int most) {
  if constexpr (nonzero::detail::is_compiled<Scalar> && nonzero::detail::is_compiled<nonzero::detail::real_t<Scalar>>) {
    EXPECT_LE(field_iterations<Scalar>(edge_model(6, iron_and_copper(rate)), method, rtol), most);
    EXPECT_LE(field_iterations<Scalar>(face_model(4, uniform_material(rate)), method, rtol), most);
  } else {
    GTEST_SKIP() << "this scalar is not compiled";
  }
}

TEST(AuxiliarySpace, SolvesTimeHarmonicFieldsOfEitherConvention) {
  expect_fields_in_precision<Kokkos::complex<double>>({0, 314}, "cocg", 1e-8, 23);
  expect_fields_in_precision<Kokkos::complex<double>>({0, -30}, "cocg", 1e-8, 23);
}

TEST(AuxiliarySpace, SolvesInSinglePrecision) {
  expect_fields_in_precision<float>(1e2, "cg", 1e-5, 9);
  expect_fields_in_precision<Kokkos::complex<float>>({0, 314}, "cocg", 1e-5, 15);
}

}  // namespace
}  // namespace test
