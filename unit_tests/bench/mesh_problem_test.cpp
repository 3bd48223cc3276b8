// The mesh problems, against integrals worked out by hand on the unit cube.
#include <nonzero/assembly/assembler.hpp>
#include <numeric>

#include "mesh/edges.hpp"
#include "mesh/p1.hpp"
#include "problems/mesh_system.hpp"
#include "problems/problem.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using Point = std::array<double, 3>;
using Field = Point (*)(double x, double y, double z);  // a scalar field is its first component

constexpr double lambda = 15 / 26.0, mu = 5 / 13.0;

/// The unit cube in tetrahedra that are all unlike, as a Gmsh file.
std::string write_uneven_cube(const Scratch& scratch) {
  const mesh::Mesh cube = mesh::box(4);
  std::ostringstream text;
  text.precision(17);
  text << "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n" << cube.nodes.size() << '\n';
  int id = 0, draw = 0;
  for (const Point& node : cube.nodes) {
    text << ++id;
    for (const double c : node) text << ' ' << (c > 0 && c < 1 ? c + 0.03 * std::sin(++draw) : c);
    text << '\n';
  }
  text << "$EndNodes\n$Elements\n" << cube.tetrahedra.size() << '\n';
  id = 0;
  for (const auto& [a, b, c, d] : cube.tetrahedra)
    text << ++id << " 4 0 " << a + 1 << ' ' << b + 1 << ' ' << c + 1 << ' ' << d + 1 << '\n';
  return scratch.write("cube.msh", text.str() + "$EndElements\n");
}

class OnCube {
 public:
  explicit OnCube(const std::string& family, int refinements = 0)
      : problem_(bench::parse_problem(family + ":" + write_uneven_cube(scratch_) + ":" + std::to_string(refinements),
                                      bench::Values::physical)),
        system(problem_),
        K(bench::generate(problem_, bench::Values::physical, &body)) {}

  std::vector<double> sampled(Field field) const {
    std::vector<double> u;
    for (int node = 0; node < system.nodes(); ++node) {
      const Point value = std::apply(field, system.position(node));
      u.insert(u.end(), value.begin(), value.begin() + problem_.block);
    }
    return u;
  }

  std::vector<double> force(Field field) const {
    const std::vector<double> u = sampled(field);
    std::vector<double> f(u.size());
    for (int i = 0; i < K.rows(); ++i) {
      for (int e = K.row_offsets()(i); e < K.row_offsets()(i + 1); ++e) f[i] += K.values()(e) * u[K.columns()(e)];
    }
    return f;
  }

  double work(const std::vector<double>& f, Field field) const {
    return std::inner_product(f.begin(), f.end(), sampled(field).begin(), 0.0);
  }

  /// Twice the strain energy.
  double energy(Field field) const { return work(force(field), field); }

  /// The rows whose node lies at least `margin` inside the faces that are fixed.
  std::vector<int> rows_inside(double margin) const {
    std::vector<int> rows;
    for (int i = 0; i < K.rows(); ++i) {
      const auto [x, y, z] = system.position(i / problem_.block);
      if ((problem_.block == 3 ? x : std::min({x, y, z, 1 - x, 1 - y, 1 - z})) >= margin) rows.push_back(i);
    }
    EXPECT_FALSE(rows.empty());
    return rows;
  }

 private:
  Scratch scratch_;
  bench::Problem problem_;

 public:
  bench::Body body;
  bench::MeshSystem system;
  bench::HostMatrix<double> K;
};

TEST(BenchMeshProblems, HaveARowForEachFreeDof) {
  EXPECT_EQ(OnCube("poisson-p1").K.rows(), 3 * 3 * 3);
  EXPECT_EQ(OnCube("poisson-p1", 1).K.rows(), 7 * 7 * 7);
  EXPECT_EQ(OnCube("poisson-p2").K.rows(), 7 * 7 * 7);
  EXPECT_EQ(OnCube("elasticity-p1").K.rows(), 3 * 4 * 5 * 5);
  EXPECT_EQ(OnCube("elasticity-p2").K.rows(), 3 * 8 * 9 * 9);
  // The inner 3 x 3 x 3 nodes are joined along the axes, three diagonals of faces and one of the cube.
  EXPECT_EQ(OnCube("poisson-p1").K.nnz(), 27 + 2 * (3 * 18 + 3 * 12 + 8));
}

TEST(BenchMeshProblems, ElasticityGivesLinearFieldsTheirEnergyAndWork) {
  for (const char* family : {"elasticity-p1", "elasticity-p2"}) {
    const OnCube cube(family);
    EXPECT_NEAR(cube.energy([](double x, double, double) { return Point{x, 0, 0}; }), lambda + 2 * mu, 1e-12) << family;
    EXPECT_NEAR(cube.energy([](double x, double, double) { return Point{0, x, 2 * x}; }), 5 * mu, 1e-12) << family;
    EXPECT_NEAR(cube.work(cube.body.load.numbers,
                          [](double x, double, double) {
                            return Point{7 * x, 5 * x, x};
                          }),
                0.5, 1e-13);
  }
}

TEST(BenchMeshProblems, QuadraticElasticityGivesQuadraticFieldsTheirEnergyAndWork) {
  const OnCube cube("elasticity-p2");
  EXPECT_NEAR(cube.energy([](double x, double, double) {
    return Point{x * x, 0, 0};
  }),
              (lambda + 2 * mu) * 4 / 3, 1e-12);
  // Its strains are 2 x along x, x along y, and a shear of y.
  EXPECT_NEAR(cube.energy([](double x, double y, double) {
    return Point{x * x, x * y, 0};
  }),
              3 * lambda + mu * 11 / 3, 1e-12);
  EXPECT_NEAR(cube.work(cube.body.load.numbers,
                        [](double x, double y, double) {
                          return Point{0, 0, x * y};
                        }),
              0.25, 1e-13);
}

TEST(BenchMeshProblems, RigidMotionsMeetNoForceAwayFromTheClamp) {
  for (const char* family : {"elasticity-p1", "elasticity-p2"}) {
    const OnCube cube(family);
    EXPECT_EQ(cube.body.coordinates.numbers, cube.sampled([](double x, double y, double z) { return Point{x, y, z}; }));
    const auto force = cube.force([](double x, double y, double z) {
      return Point{1 + 2 * y - 3 * z, 4 - 2 * x + 5 * z, 6 + 3 * x - 5 * y};
    });
    for (const int i : cube.rows_inside(0.33)) EXPECT_NEAR(force[i], 0, 1e-12) << family << ", row " << i;
    EXPECT_GT(*std::max_element(force.begin(), force.end()), 0.1);
  }
}

TEST(BenchMeshProblems, PoissonIsExactForFieldsOfItsOrder) {
  const OnCube linear("poisson-p1", 1), quadratic("poisson-p2", 1);
  const auto flux = linear.force([](double x, double y, double z) { return Point{1 + x - 2 * y + 3 * z}; });
  for (const int i : linear.rows_inside(0.17)) EXPECT_NEAR(flux[i], 0, 1e-13) << i;
  // Minus this field's Laplacian is the source of 1.
  const auto source = quadratic.force([](double x, double y, double z) { return Point{x * y + x * x - 1.5 * z * z}; });
  for (const int i : quadratic.rows_inside(0.17)) EXPECT_NEAR(source[i], quadratic.body.load.numbers[i], 1e-13) << i;
}

TEST(BenchMeshProblems, AreNumberedIntoANarrowBandThatEndsAtTheLeastNode) {
  const OnCube cube("poisson-p1", 2);  // 15^3 nodes, of which refining put the newest last
  std::int64_t band = 0;
  for (const Entry& e : to_model(cube.K).entries) band = std::max<std::int64_t>(band, e.column - e.row);
  EXPECT_LT(band, 3 * 15 * 15);
  for (int node = 0; node < cube.system.nodes(); ++node)
    EXPECT_GE(cube.system.position(node), cube.system.position(cube.system.nodes() - 1));
}

TEST(BenchMeshProblems, TheFamilyMeshIsWhatTheLibraryAssemblesWithTheBoundaryEliminated) {
  const Scratch scratch;
  const mesh::DeviceMesh cube(mesh::make_mesh(write_uneven_cube(scratch), 1));
  const nonzero::Assembler assembler(cube.tetrahedra, cube.node_count());
  const auto assembled = assembler.matrix<double>();
  assembler.assemble(mesh::laplace_matrices(cube), assembled);
  std::vector<bool> fixed(cube.node_count());
  for (const auto node : to_list(cube.boundary_nodes)) fixed[node] = true;
  const Model whole = to_model(assembled), K = to_model(OnCube("mesh", 1).K);
  ASSERT_EQ(K.entries.size(), whole.entries.size());
  for (std::size_t k = 0; k < K.entries.size(); ++k) {
    const auto [row, column, value] = whole.entries[k];
    const bool eliminated = row != column && (fixed[row] || fixed[column]);
    ASSERT_TRUE(K.entries[k].row == row && K.entries[k].column == column);
    ASSERT_NEAR(K.entries[k].value.real(), eliminated ? 0 : value.real(), 1e-14);
  }
}

// The field (1 - y, x, 2) is one of the element's own. Its curl has the square 4, and it has the mean square 14 / 3.
TEST(MaxwellProblem, HasElementsThatIntegrateAWindingFieldExactly) {
  const Scratch scratch;
  const mesh::Mesh cube = mesh::read_gmsh(write_uneven_cube(scratch));
  const mesh::Edges edges(cube);
  const auto dof = [&](int edge) {
    const Point &a = cube.nodes[edges.ends[edge][0]], &b = cube.nodes[edges.ends[edge][1]];
    return mesh::dot({1 - (a[1] + b[1]) / 2, (a[0] + b[0]) / 2, 2}, {b[0] - a[0], b[1] - a[1], b[2] - a[2]});
  };
  double stiffness = 0, mass = 0, along_x = 0;
  for (int e = 0; e < std::ssize(cube.tetrahedra); ++e) {
    const mesh::EdgeElement element(cube, e);
    for (int k = 0; k < 36; ++k) {
      const double product = dof(edges.of_tetrahedra[e][k / 6]) * dof(edges.of_tetrahedra[e][k % 6]);
      stiffness += product * element.stiffness(k / 6, k % 6);
      mass += product * element.mass(k / 6, k % 6);
      if (k < 6) along_x += dof(edges.of_tetrahedra[e][k]) * element.mean(k)[0] * element.volume();
    }
  }
  EXPECT_NEAR(stiffness, 4, 1e-10);
  EXPECT_NEAR(mass, 14.0 / 3, 1e-12);
  EXPECT_NEAR(along_x, 0.5, 1e-12);
}

}  // namespace
}  // namespace test
