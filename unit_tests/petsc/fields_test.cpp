// Edge elements, as a program gives them to hypre's AMS.
#include "program.hpp"

namespace program {
namespace {

/// A square of squares. The edges along x come first.
struct EdgesOfSquares {
  static constexpr PetscInt cells = 20, side = cells + 1, each_way = cells * side;

  EdgesOfSquares() {
    ok(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 2 * each_way, 2 * each_way, 7, nullptr, 7, nullptr,
                    &A));
    ok(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 2 * each_way, side * side, 2, nullptr, 2, nullptr,
                    &G));
    PetscInt first = 0, end = 0;
    ok(MatGetOwnershipRangeColumn(G, &first, &end));
    for (PetscInt v = first; v < end; ++v) {
      const PetscInt i = v % side, j = v / side, along = j * cells + i, up = each_way + v;
      points.insert(points.end(), {PetscReal(i), PetscReal(j)});
      if (i < cells) add_edge(along, {v, v + 1});
      if (j < cells) add_edge(up, {v, v + side});
      if (i < cells && j < cells) add_square({along, up + 1, along + cells, up});
    }
    assemble(A);
    assemble(G);
  }

  void add_edge(PetscInt edge, const std::array<PetscInt, 2>& ends) const {
    const std::array<PetscScalar, 2> signs = {-1, 1};
    ok(MatSetValues(G, 1, &edge, 2, ends.data(), signs.data(), ADD_VALUES));
  }

  void add_square(const std::array<PetscInt, 4>& edges) const {
    std::array<PetscScalar, 16> values{};
    for (int k = 0; k < 16; ++k) values.at(k) = (k / 8 == k % 4 / 2 ? 1 : -1) + (k / 4 == k % 4 ? 1e-3 : 0);
    ok(MatSetValues(A, 4, edges.data(), 4, edges.data(), values.data(), ADD_VALUES));
  }

  void give_vertices(PC pc) { ok(PCSetCoordinates(pc, 2, static_cast<PetscInt>(points.size() / 2), points.data())); }

  Matrix A, G;
  std::vector<PetscReal> points;
};

constexpr const char* for_edges = "-ksp_type cg -pc_nonzero_type auxiliary-space";

TEST(Petsc, SolvesEdgeElementsWithAComposedGradient) {
  EdgesOfSquares problem;
  const Solver solver(problem.A, for_edges);
  const auto compose = [&](auto object) {
    ok(PetscObjectCompose(reinterpret_cast<PetscObject>(solver.pc()), "nonzero_gradient",
                          reinterpret_cast<PetscObject>(object)));
  };
  problem.give_vertices(solver.pc());
  EXPECT_TRUE(has(error_of([&] { return PCSetUp(solver.pc()); }), "gradient is not given"));
  compose(Vec(known_vector(problem.A)));
  EXPECT_TRUE(has(error_of([&] { return PCSetUp(solver.pc()); }), "must be a Mat"));
  compose(Mat(problem.G));
  EXPECT_LE(solver.solve(), 12);
  ok(MatScale(problem.A, 1e6));
  EXPECT_LE(solver.solve(), 12);
  EXPECT_TRUE(has(solver.view(), "set-ups: 1 anew, 1 for new values only"));
}

TEST(Petsc, TakesTheGradientThatWasMeantForHypre) {
#ifdef PETSC_HAVE_HYPRE
  EdgesOfSquares problem;
  const Solver solver(problem.A, for_edges);
  ok(PCHYPRESetDiscreteGradient(solver.pc(), problem.G));
  problem.give_vertices(solver.pc());
  EXPECT_LE(solver.solve(), 12);
  ok(PCHYPRESetDiscreteCurl(solver.pc(), problem.G));
  EXPECT_TRUE(has(error_of([&] { return PCSetUp(solver.pc()); }), "curl is "));
#else
  GTEST_SKIP() << "this PETSc has no hypre";
#endif
}

}  // namespace
}  // namespace program
