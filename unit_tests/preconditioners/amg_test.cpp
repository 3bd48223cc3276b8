#include "mesh/p1.hpp"
#include "preconditioners/multigrid.hpp"
#include "support/eliminated.hpp"
#include "support/events.hpp"
#include "support/files.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

using Matrix = nonzero::CrsMatrix<double>;

class Amg : public testing::Test {
 protected:
  /// Of CG, for b all ones.
  template <class Preconditioner>
  static int iterations(const Matrix& A, const Preconditioner& M) {
    const auto result = solve(nonzero::Cg(A, M), Numbers(A.rows(), 1)).result;
    EXPECT_TRUE(result.converged()) << to_string(result.status) << '\n' << M.report();
    return result.iterations;
  }

  static Matrix stiffness(const mesh::DeviceMesh& mesh) {
    const nonzero::Assembler assembler(mesh.tetrahedra, mesh.node_count());
    const auto K = assembler.matrix<double>();
    assembler.assemble(mesh::laplace_matrices(mesh), K);
    return K;
  }
};

TEST_F(Amg, OnlySmoothsAMatrixWithNoStrongCouplings) {
  for (const auto& [model, most] : {std::pair(band(3500, 1, 0), 1), std::pair(band(100000, 1, -1e-3), 4)}) {
    const auto A = to_matrix(model);
    const nonzero::Amg amg(A);
    EXPECT_LE(iterations(A, amg), most);
    EXPECT_TRUE(contains(amg.report(), {"level 0", "coarsening stalled", "only smoothed", "set-up"}));
    EXPECT_FALSE(contains(amg.report(), {"level 1"}));
  }
}

TEST_F(Amg, SolvesSingularSystems) {
  const auto L = to_matrix(dense({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}));
  for (const int coarse_rows : {400, 1}) {
    const auto [result, x] = solve(nonzero::Cg(L, nonzero::Amg(L, {.coarse_rows = coarse_rows})), {-1, 0, 1});
    EXPECT_TRUE(result.converged());
    EXPECT_TRUE(near({x[0] - x[1], x[2] - x[1]}, {-1, 1}, 1e-7));
  }
  const Matrix neumann = stiffness(mesh::DeviceMesh(mesh::box(20)));
  const Numbers b = applied(neumann, random_numbers(neumann.rows(), 1, false));
  for (const int coarse_rows : {400, 1}) {
    const auto result = solve(nonzero::Cg(neumann, nonzero::Amg(neumann, {.coarse_rows = coarse_rows})), b).result;
    EXPECT_TRUE(result.converged()) << to_string(result.status);
    EXPECT_LE(result.iterations, 20);
  }
}

TEST_F(Amg, CyclesSymmetricallyWithoutReadingItsOutputAllocatingOrWaiting) {
  const auto A = nonzero::gallery::poisson3d<double>(32);
  const Narrowing never(Narrowing::never);  // narrow_test.cpp has the same in single precision
  const Numbers u = random_numbers(A.rows(), 1, false), v = random_numbers(A.rows(), 2, false);
  const Vector x = to_scalars<double>(u), y = to_scalars<double>(v), z("z", A.rows());
  for (const auto smoother : {nonzero::AmgSmoother::chebyshev, nonzero::AmgSmoother::l1_jacobi}) {
    const nonzero::Amg amg(A, {.smoother = smoother, .degree = 3});
    {
      const Events events;
      nonzero::multiply(amg, x, z);
      EXPECT_EQ(events.allocations + events.waits + events.fences + events.copied_bytes, 0);
    }
    EXPECT_TRUE(near(applied(amg, u), applied(amg, u), 0));
    EXPECT_NEAR(nonzero::dot(y, z), nonzero::dot(x, to_scalars<double>(applied(amg, v))), 1e-9);
    EXPECT_LE(iterations(A, amg), 20);
  }
}

TEST_F(Amg, TakesFewIterationsAndLittleMemoryOnAGrid) {
  const bool huge = std::getenv("NONZERO_TEST_HUGE") != nullptr;
  for (const int n : huge ? std::vector{32, 64, 128, 200} : std::vector{32, 64}) {
    const auto A = nonzero::gallery::poisson3d<double>(n);
    const double bytes = 12.0 * A.nnz() + 4.0 * A.rows();
    nonzero::Amg<double> amg;
    double peak = 0;
    {
      const Events events;
      amg = nonzero::Amg(A);
      amg.update_values(A);
      peak = 1 + static_cast<double>(events.peak_bytes) / bytes;
    }
    const int count = iterations(A, amg);
    std::cout << n << ": " << count << " iterations, complexity " << complexity(amg) << ", peak memory " << peak
              << '\n';
    EXPECT_LE(count, 20);
    EXPECT_LE(complexity(amg), 1.9);
    EXPECT_LE(peak, 5);
  }
}

TEST_F(Amg, TakesFewIterationsInOneAndTwoDimensions) {
  for (const Matrix& A : {to_matrix(band(20000, 2, -1)), nonzero::gallery::laplace2d<double>(300)}) {
    const nonzero::Amg amg(A);
    const auto result = solve(nonzero::Cg(A, amg, {.rtol = 1e-6}), Numbers(A.rows(), 1)).result;
    EXPECT_TRUE(result.converged()) << to_string(result.status);
    EXPECT_LE(result.iterations, 20);
    EXPECT_LE(complexity(amg), 1.6);
  }
}

TEST_F(Amg, StaysStableUnderConvection) {
  Model model = to_model(nonzero::gallery::laplace2d<double>(60));
  for (Entry& e : model.entries) e.value = e.column == e.row - 1 ? -1.99 : e.column == e.row + 1 ? -0.01 : e.value;
  const auto A = to_matrix(model);
  const auto result = solve(nonzero::Gmres(A, nonzero::Amg(A)), Numbers(A.rows(), 1)).result;
  EXPECT_TRUE(result.converged()) << to_string(result.status);
  EXPECT_LE(result.iterations, 80);
}

TEST_F(Amg, KeepsItsAggregatesAndPatternsForNewValues) {
  const Model model = to_model(nonzero::gallery::laplace2d<double>(60));
  Model other = model;
  for (Entry& e : other.entries) e.value = e.row == e.column ? 4.0 * e.value + 1e-3 * (e.row % 7) : 4.0 * e.value;
  const nonzero::Amg amg(to_matrix(model), {.coarse_rows = 1000});  // two levels, so that B gives the same aggregates
  const auto B = to_matrix(other);
  {
    const Events events;
    amg.update_values(B);
    EXPECT_EQ(events.count("Nonzero::Amg: aggregates") + events.count("Nonzero::sparse::distinct"), 0);
    EXPECT_GT(events.count("Nonzero::sparse::product"), 0);
  }
  const Numbers x = random_numbers(3600, 1, false), before = applied(amg, x);
  EXPECT_TRUE(near(before, applied(nonzero::Amg(B, {.coarse_rows = 1000}), x)));
  EXPECT_TRUE(contains(amg.report(), {"last update"}));
  other.entries[1].value = infinity;
  EXPECT_TRUE(refuses([&] { amg.update_values(to_matrix(other)); }, {"row 0", "not finite"}));
  std::swap(other.entries[1], other.entries[2]);
  EXPECT_TRUE(refuses([&] { amg.update_values(to_matrix(other)); }, {"another pattern"}));
  EXPECT_TRUE(near(applied(amg, x), before));
}

TEST_F(Amg, LeavesDirichletRowsOut) {
  Model padded = to_model(nonzero::gallery::laplace2d<double>(40));
  const auto coarse_level = [](const Model& model) {
    const std::string report = nonzero::Amg(to_matrix(model)).report();
    return std::stoi(report.substr(report.find("level 1: ") + 9));
  };
  const int without = coarse_level(padded);
  for (int i = 1600; i < 3200; ++i) padded.entries.insert(padded.entries.end(), {{i, i, 1}, {i - 1600, i, -0.5}});
  padded.rows = padded.cols = 3200;
  EXPECT_NEAR(coarse_level(padded), without, 0.1 * without);
}

TEST_F(Amg, FollowsAnisotropy) {
  Model model = to_model(nonzero::gallery::laplace2d<double>(100));
  for (Entry& e : model.entries) e.value = e.row == e.column ? 2.002 : std::abs(e.row - e.column) == 1 ? -1 : -1e-3;
  const auto A = to_matrix(model);
  EXPECT_LE(2 * iterations(A, nonzero::Amg(A)), iterations(A, nonzero::Amg(A, {.strength_threshold = 0})));
}

TEST_F(Amg, NeedsTheRigidBodyModesOfAClampedBody) {
  const mesh::Mesh box = mesh::box(12);
  const mesh::DeviceMesh mesh(box);
  const nonzero::Assembler assembler(mesh::elasticity_dofs(mesh), 3 * mesh.node_count());
  const auto K = assembler.matrix<double>();
  assembler.assemble(mesh::elasticity_matrices(mesh, 210e9, 0.3), K);
  const auto modes = nonzero::rigid_body_modes(mesh.nodes);
  const Kokkos::View<double**> forces("forces", K.rows(), 6);
  nonzero::multiply(K, modes, forces);
  EXPECT_LT(nonzero::norm2(Vector(forces.data(), forces.size())), 1e-12 * 210e9);

  std::vector<int> clamped;
  for (int dof = 0; dof < K.rows(); ++dof) {
    if (box.nodes[dof / 3][0] == 0) clamped.push_back(dof);
  }
  const Matrix A = eliminated(K, clamped);
  const int with_modes = iterations(A, nonzero::Amg(A, {.near_null_space = modes}));
  EXPECT_LE(with_modes, 30);
  EXPECT_LT(1.2 * with_modes, iterations(A, nonzero::Amg(A)));
}

TEST_F(Amg, KeepsItsLevelsInFloatInAnyUnits) {
  Model model = to_model(nonzero::gallery::laplace2d<double>(40));
  const nonzero::Amg updated(to_matrix(model));
  for (const double unit : {1e-50, 1e-42, 1e60, 1e-280}) {
    const auto A = to_matrix(scaled(model, unit));
    updated.update_values(A);
    EXPECT_LE(iterations(A, nonzero::Amg(A)), 15) << unit;
    EXPECT_LE(iterations(A, updated), 15) << unit;
  }
  model.entries.push_back({1600, 1600, 1e-100});
  model.rows = model.cols = 1601;
  const auto mixed = to_matrix(model);
  EXPECT_LE(iterations(mixed, nonzero::Amg(mixed)), 15);
  model.entries.insert(model.entries.end(), {{1600, 0, 1}, {0, 1600, 1}});
  EXPECT_TRUE(refuses([&] { nonzero::Amg(to_matrix(model)).report(); }, {"outside the range of single precision"}));
}

TEST_F(Amg, TakesTheNumberingOfATunedMatrix) {
  const auto A = to_matrix(definite_model({.edge = 40, .shuffled = true}));
  const auto T = nonzero::tune(A, {.choice = "v1:slices,reordered"});
  const nonzero::Amg amg(T);
  EXPECT_TRUE(contains(amg.report(), {"tuned matrix's numbering"}));
  const Numbers b = random_numbers(A.rows(), 1, false);
  const Solution plain = solve(nonzero::Cg(A, amg), b), tuned = solve(nonzero::Cg(T, amg), b);
  EXPECT_TRUE(tuned.result.converged());
  EXPECT_NEAR(tuned.result.iterations, plain.result.iterations, 1);
  EXPECT_TRUE(near(tuned.x, plain.x, 1e-6));
}

TEST_F(Amg, StaysSparseWithAHub) {
  for (const int block : {1, 3}) {
    for (const double spring : {1e-3, 1.0}) {
      const auto A = to_matrix(with_hub(80, block, spring == 1, spring));
      const Kokkos::View<double**> ones("ones", A.rows(), 1);
      Kokkos::deep_copy(ones, 1);
      for (const nonzero::AmgOptions& options :
           {nonzero::AmgOptions(), {.near_null_space = ones}, {.strength_threshold = 0}}) {
        const nonzero::Amg amg(A, options);
        EXPECT_LT(complexity(amg), 2) << amg.report();
        EXPECT_LE(iterations(A, amg), block == 3 && vectors_of(options.near_null_space).columns > 0 ? 200 : 25);
      }
    }
  }
}

TEST_F(Amg, RefusesOptionsThatDoNotFit) {
  const auto A = to_matrix(tridiagonal());
  const auto with = [&](const nonzero::AmgOptions& options) { return [=] { nonzero::Amg(A, options).report(); }; };
  EXPECT_TRUE(refuses(with({.near_null_space = Kokkos::View<float**>("B", 4, 1)}), {"4 rows", "A has 3"}));
  EXPECT_TRUE(refuses(with({.block_size = 2}), {"does not divide"}));
  EXPECT_TRUE(refuses(with({.coarse_rows = 100000}), {"coarse_rows"}));
  EXPECT_TRUE(refuses([] { nonzero::rigid_body_modes(Kokkos::View<double**>("x", 3, 5)); }, {"5 axes"}));
}

TEST_F(Amg, TakesFewIterationsOnThePublicMeshes) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  for (const auto& file : std::filesystem::directory_iterator(public_data() / "meshes")) {
    const mesh::DeviceMesh mesh(mesh::make_mesh(file.path(), 1));
    const Matrix K = eliminated(stiffness(mesh), mesh.boundary_nodes);
    EXPECT_LE(iterations(K, nonzero::Amg(K)), 40) << file.path();
  }
}

}  // namespace
}  // namespace test
