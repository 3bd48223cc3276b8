// Each row of the table "Which solver for which problem" in docs/amg.md, with the counts that it states there.
// No level of these models has over 2^17 strong couplings, so a GPU chooses the same roots as a CPU.
#include "built/manual.hpp"
#include "preconditioners/multigrid.hpp"
#include "support/drawn_systems.hpp"
#include "support/files.hpp"
#include "support/table_models.hpp"

namespace test {
namespace {

struct TableRow {
  std::string problem, solver;
  int rows, iterations;
  double complexity;
};

/// Its columns are the problem, the rows, the solver, the preconditioner, the iterations and the complexity.
std::vector<TableRow> table_of_solvers() {
  const std::string page = read_file(std::string(built::manual) + "/amg.md");
  std::istringstream lines(page.substr(page.find("|\n| ", page.find("## Which solver for which problem")) + 2));
  std::vector<TableRow> table;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    std::vector<std::string> cells;
    std::istringstream text(line.substr(1));
    for (std::string cell; std::getline(text, cell, '|');) cells.push_back(cell.substr(1, cell.size() - 2));
    std::erase(cells.at(1), ',');
    const std::size_t name = cells.at(2).find('`') + 1;
    const std::string solver = cells[2].substr(name, cells[2].rfind('`') - name);
    table.push_back({cells[0], solver, std::stoi(cells[1]), std::stoi(cells.at(4)), std::stod(cells.at(5))});
  }
  return table;
}

struct TableCase {
  const char *name, *problem, *solver;
  TableModel (*make)();

  friend std::ostream& operator<<(std::ostream& out, const TableCase& each) { return out << each.name; }
};

template <bool WithMass>
TableModel stokes_cavity() {
  const ConstrainedSystem flow = cavity(24);
  return {flow.A, flow.b, {}, WithMass ? flow.pressure_mass : Model{}, flow.constraints};
}

std::vector<TableCase> table_cases() {
  return {
      {"ThinLayers", "Diffusion on layers of cells, up to 1,000 times wider than thin", "Cg",
       [] { return TableModel{boundary_layer(80)}; }},
      {"DiscontinuousGalerkin", "Diffusion by discontinuous Galerkin", "Cg",
       [] { return discontinuous_diffusion(40); }},
      {"Bracket", "Elasticity: a bracket", "Cg", solid_bracket},
      {"TwoMaterials", "Elasticity: a beam of two materials", "Cg", solid_of_two_materials},
      {"Rollers", "Elasticity: a block on rollers", "Cg", solid_on_rollers},
      {"RollersWithoutFixedDofs", "The block on rollers, with its fixed dofs left out", "Cg", free_dofs_on_rollers},
      {"SlenderBar", "Elasticity: a bar 30 times as long as thick", "Cg", slender_solid},
      {"ThinSheet", "Elasticity: a sheet 100 times as wide as thick", "Cg", thin_sheet},
      {"BeamElements", "A grid of beam elements, with no modes given", "Cg",
       [] { return TableModel{grillage(22, 0.1).stiffness}; }},
      {"MildConvection", "Convection and diffusion in a vortex", "Gmres", [] { return TableModel{vortex(72, 5e-3)}; }},
      {"StrongConvection", "The vortex with 50 times less diffusion", "Gmres",
       [] { return TableModel{vortex(72, 1e-4)}; }},
      {"Helmholtz", "Helmholtz over 3 wavelengths, complex symmetric", "Gmres", [] { return helmholtz(72, 3); }},
      {"StokesWithMassByGmres", "Stokes flow, given the pressure's mass matrix", "Gmres", stokes_cavity<true>},
      {"StokesWithMassByMinres", "Stokes flow, given the pressure's mass matrix", "Minres", stokes_cavity<true>},
      {"StokesByGmres", "Stokes flow, not given it", "Gmres", stokes_cavity<false>},
      {"StokesByMinres", "Stokes flow, not given it", "Minres", stokes_cavity<false>},
      {"MultipliersByGmres", "The bracket with 4 Lagrange multipliers", "Gmres", bracket_with_multipliers},
      {"MultipliersByMinres", "The bracket with 4 Lagrange multipliers", "Minres", bracket_with_multipliers},
  };
}

/// To a tenth. A figure that has fallen further fails too, so that the manual and the bound follow it down.
void expect_as_stated(const TableRow& found) {
  const std::vector<TableRow> table = table_of_solvers();
  const auto stated = std::find_if(table.begin(), table.end(), [&](const TableRow& row) {
    return row.problem == found.problem && row.solver == found.solver;
  });
  ASSERT_TRUE(stated != table.end()) << "the manual has no row for " << found.solver << " on: " << found.problem;
  EXPECT_EQ(found.rows, stated->rows);
  EXPECT_NEAR(found.iterations, stated->iterations, std::max(1.0, stated->iterations / 10.0));
  EXPECT_NEAR(found.complexity, stated->complexity, stated->complexity / 10);
}

nonzero::NearNullSpace modes_of_solid(const TableModel& solid) {
  const auto modes = nonzero::rigid_body_modes(to_columns(solid.axes));
  if (solid.dofs.empty()) return modes;
  ColumnList kept;
  for (const Numbers& mode : columns_of(modes)) {
    kept.emplace_back();
    for (const int dof : solid.dofs) kept.back().push_back(mode[dof]);
  }
  return to_columns(kept);
}

/// With default options, and what the model knows of itself.
template <class Scalar>
nonzero::Preconditioner<Scalar> multigrid_for(const TableModel& model, const nonzero::CrsMatrix<Scalar>& A) {
  nonzero::SaddlePointOptions options;
  if (!model.axes.empty()) options.amg.near_null_space = modes_of_solid(model);
  if (model.constraints == 0) return nonzero::Amg(A, options.amg);
  if (model.mass.rows > 0) options.schur = to_matrix<Scalar>(model.mass);
  return nonzero::SaddlePoint(A, options);
}

/// The larger of the errors of the free unknowns and of the constraints. A pressure is known only up to a constant.
double error_by_blocks(const TableModel& model, Numbers found, Numbers answer) {
  const int free = model.A.rows - model.constraints;
  if (model.constraints == 0) return relative_error(found, answer);
  if (model.axes.empty()) {
    for (Numbers* x : {&found, &answer}) {
      const Number mean = std::accumulate(x->begin() + free, x->end(), Number()) / Number(model.constraints);
      for (int i = free; i < model.A.rows; ++i) (*x)[i] -= mean;
    }
  }
  return std::max(relative_error(found, answer, 0, free), relative_error(found, answer, free));
}

template <class Scalar>
void expect_row_of_the_table(const TableCase& given, const TableModel& model) {
  const auto A = to_matrix<Scalar>(model.A);
  const auto M = multigrid_for(model, A);
  EXPECT_TRUE(contains(M.report(), {"level 2:"}));  // two levels would not show a poor coarse matrix
  std::string method = given.solver;
  method[0] = static_cast<char>(std::tolower(method[0]));

  // Any vector is the exact answer to its own product. This one's is the model's load, but for 1e-7 of that.
  const Numbers answer = solve(nonzero::make_solver(method, A, M, {.rtol = 1e-9}), model.b).x;
  const Numbers load = reference_product(model.A, answer);
  ASSERT_LT(relative_error(load, model.b), 1e-7);

  const auto [result, x] = solve(nonzero::make_solver(method, A, M, {.rtol = 1e-6}), load);
  EXPECT_TRUE(result.converged()) << result.cause;
  EXPECT_LT(error_by_blocks(model, x, answer), 1e-5);
  expect_as_stated({given.problem, given.solver, model.A.rows, result.iterations, complexity(M)});
}

class TableOfSolvers : public testing::TestWithParam<TableCase> {};

TEST_P(TableOfSolvers, GivesTheAnswerInTheStatedIterations) {
  using Complex = Kokkos::complex<double>;
  const TableModel model = GetParam().make();
  const auto& entries = model.A.entries;
  if (std::all_of(entries.begin(), entries.end(), [](const Entry& e) { return e.value.imag() == 0; })) {
    expect_row_of_the_table<double>(GetParam(), model);
  } else if constexpr (nonzero::detail::is_compiled<Complex>) {
    expect_row_of_the_table<Complex>(GetParam(), model);
  } else {
    GTEST_SKIP() << "complex double is not compiled";
  }
}

INSTANTIATE_TEST_SUITE_P(Manual, TableOfSolvers, testing::ValuesIn(table_cases()), testing::PrintToStringParamName());

TEST(ManualsTableOfSolvers, GivesTheBracketsModesInTheStatedIterations) {
  if (!has_lapack()) GTEST_SKIP() << no_lapack;
  const TableModel bracket = solid_bracket();
  const auto K = to_matrix(bracket.A);
  const auto amg = multigrid_for(bracket, K);
  const nonzero::Lobpcg solver(K, to_matrix(bracket.mass), amg);
  const auto result = find_modes(solver, ColumnList(6, Numbers(K.rows()))).result;
  ASSERT_TRUE(result.converged()) << result.cause;
  // From SciPy's eigsh, by shift and invert.
  const std::vector<double> expected = {2.6783525937e-05, 4.5817334519e-05, 2.9473472885e-04,
                                        5.9057638987e-04, 1.5685523408e-03, 2.1855072320e-03};
  for (int k = 0; k < 6; ++k) EXPECT_NEAR(result.eigenvalues[k] / expected[k], 1, 1e-8) << k;
  expect_as_stated({"The bracket's 6 lowest modes", "Lobpcg", K.rows(), result.iterations, complexity(amg)});
}

TEST(ManualsTableOfSolvers, HasNoRowWithoutATest) { EXPECT_EQ(table_of_solvers().size(), table_cases().size() + 1); }

}  // namespace
}  // namespace test
