// AuxiliarySpace across ranks.
#include "preconditioners/fields.hpp"

#include "mpi/ranks.hpp"

namespace test {
namespace {

nonzero::AuxiliarySpaceOptions my_mesh_of(const FieldModel& model) {
  return {.gradient = distributed(model.gradient),
          .curl = model.has_faces ? nonzero::SharedMatrix(distributed(model.curl)) : nonzero::SharedMatrix(),
          .coordinates = to_columns({mine(model.axes[0]), mine(model.axes[1]), mine(model.axes[2])})};
}

void expect_field_as_alone(const FieldModel& model, const nonzero::SolveResult& result, const Numbers& own) {
  EXPECT_TRUE(result.converged()) << result.cause;
  EXPECT_LT(model.error_of_derivative(joined(own)), 1e-6);
  EXPECT_LE(result.iterations, field_iterations(model) + 2);
}

TEST(DistributedAuxiliarySpace, TakesTheIterationsOfOneProcess) {
  // With two cells, most rows are fixed, and most of a rank's columns are ghosts.
  for (const FieldModel& model : {eddy_currents(), fluxes(), edge_model(2, uniform_material(1))}) {
    const auto A = distributed(model.A);
    const auto [result, x] = solve(nonzero::Cg(A, nonzero::AuxiliarySpace(A, my_mesh_of(model))), mine(model.load()));
    expect_field_as_alone(model, result, x);
  }
}

TEST(DistributedAuxiliarySpace, TakesRanksWithoutEdgesOrWithoutVertices) {
  const FieldModel& model = eddy_currents();
  const int edges = my_rank() == 0 ? model.A.rows : 0, vertices = is_last_rank() ? model.gradient.cols : 0;
  const nonzero::DistributedMatrix<double> A(MPI_COMM_WORLD, rows_between(model.A, 0, edges)),
      G(MPI_COMM_WORLD, rows_between(model.gradient, 0, edges), {.owned_cols = vertices});
  const nonzero::AuxiliarySpace M(
      A, {.gradient = G,
          .coordinates = vertices > 0 ? nonzero::Coordinates(to_columns(model.axes)) : nonzero::Coordinates()});
  const auto [result, x] = solve(nonzero::Cg(A, M), edges > 0 ? model.load() : Numbers());
  expect_field_as_alone(model, result, x);
}

TEST(DistributedAuxiliarySpace, TakesAConstrainedNewValuesAndSeveralColumns) {
  const FieldModel before = edge_model(6, iron_and_copper(0));
  const FieldModel& model = eddy_currents();
  std::vector<int> fixed;
  for (const int dof : model.fixed) {
    if (owner_of(model.K.rows, dof) == my_rank()) fixed.push_back(dof - start_of(model.K.rows));
  }
  const nonzero::AuxiliarySpace M(nonzero::Constrained(distributed(before.K), fixed), my_mesh_of(model));
  const nonzero::Constrained A(distributed(model.K), fixed);
  M.update_values(A);
  const auto F = to_columns({Numbers(A.rows()), mine(model.load())}), U = to_columns(ColumnList(2, Numbers(A.rows())));
  const auto results = nonzero::Cg(A, M).solve(F, U, nonzero::fixed_at(0.0));
  expect_field_as_alone(model, results[1], columns_of(U)[1]);
}

TEST(DistributedAuxiliarySpace, RefusesOnAllRanks) {
  const auto refuses_on_ranks = [](const FieldModel& model, const nonzero::AuxiliarySpaceOptions& options,
                                   const char* words) {
    return refuses([&] { nonzero::AuxiliarySpace(distributed(model.A), options); }, {words});
  };
  FieldModel model = eddy_currents();
  model.gradient = with_turned_rows(eddy_currents().gradient, 7);
  EXPECT_TRUE(refuses_on_ranks(model, my_mesh_of(model), "other signs"));
  model.gradient = with_moved_rows(eddy_currents().gradient, 5);
  EXPECT_TRUE(refuses_on_ranks(model, my_mesh_of(model), "numbering"));

  model = eddy_currents();
  nonzero::AuxiliarySpaceOptions options = my_mesh_of(model);
  if (is_last_rank()) options.coordinates = {};
  EXPECT_TRUE(refuses_on_ranks(model, options, "coordinates"));
  if (is_last_rank()) options.gradient = {};
  EXPECT_TRUE(refuses_on_ranks(model, options, "gradient is"));
  if (rank_count() > 1) {
    EXPECT_TRUE(refuses_on_ranks(model, mesh_of(model), "A is distributed, but gradient is not"));
  }
  model.A.entries.back().value = not_a_number;
  EXPECT_TRUE(refuses_on_ranks(model, my_mesh_of(model), "row 1853"));
}

}  // namespace
}  // namespace test
