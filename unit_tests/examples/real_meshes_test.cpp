// Runs the mesh examples as a user would, and compares what they print and write with values from elsewhere.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "built/examples.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace test {
namespace {

using nonzero::detail::join;

/// The numbers that follow the first `label` in `text`.
std::vector<double> numbers_after(const std::string& text, const std::string& label) {
  const std::size_t place = text.find(label);
  if (place == std::string::npos) throw std::runtime_error(join("no '", label, "' in: ", text.substr(0, 2000)));
  std::istringstream rest(text.substr(place + label.size()));
  std::vector<double> numbers;
  for (double number = 0; rest >> number;) numbers.push_back(number);
  return numbers;
}

struct ExampleRun {
  ExampleRun(const std::string& example, const std::string& mesh) {
    const Scratch scratch;
    const std::string command = join("'", built::examples, "/", example, "' '", mesh, "' 0 ", scratch.path("out.vtk"),
                                     " >", scratch.path("output"), " 2>&1");
    passed = std::system(command.c_str()) == 0;
    output = read_file(scratch.path("output"));
    vtk = read_file(scratch.path("out.vtk"));
  }

  bool lacks_lapack() const { return !passed && output.find("LAPACK") != std::string::npos; }
  double iterations() const { return numbers_after(output, "converged after").at(0); }
  double frequency(int mode) const { return numbers_after(output, join("mode ", mode, ":")).at(0); }
  double end_moves(int axis, int load) const {
    return numbers_after(output, std::string("along ") + "xyz"[load] + " moves the end by").at(axis);
  }
  std::vector<double> vectors(const std::string& name) const { return numbers_after(vtk, name + " double\n"); }

  bool passed;
  std::string output, vtk;
};

std::string shipped(const char* mesh) { return join(built::examples, "/", mesh); }

TEST(PublicData, TheMeshExamplesPassOnEveryMesh) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  for (const auto& file : std::filesystem::directory_iterator(public_data() / "meshes")) {
    for (const std::string example : {"poisson", "elasticity", "nonlinear_heat"}) {
      const ExampleRun run(example, file.path());
      EXPECT_TRUE(run.passed) << example << ' ' << file.path() << '\n' << run.output;
      EXPECT_TRUE(contains(run.output, {"all checks passed"}));
      EXPECT_TRUE(contains(run.vtk, {"UNSTRUCTURED_GRID", "POINT_DATA"})) << example << ' ' << file.path();
    }
  }
}

// The expected values are from scikit-fem 12 and SciPy's direct solver, with the same elements on the same mesh.
TEST(Example, TheCavityFlowsBackThroughItsCentreInAboutAsManyIterationsAsOnACoarserMesh) {
  const ExampleRun run("cavity", "box:8");
  ASSERT_TRUE(run.passed) << run.output;
  constexpr int nodes = 9 * 9 * 9, centre = nodes / 2;
  const std::vector<double> u = run.vectors("velocity"), p = numbers_after(run.vtk, "LOOKUP_TABLE default\n");
  ASSERT_EQ(u.size(), 3 * nodes);
  ASSERT_EQ(p.size(), nodes);
  EXPECT_NEAR(u[3 * centre], -0.2210084, 1e-5);
  EXPECT_NEAR(u[3 * centre + 2], -0.0001736, 1e-5);
  EXPECT_NEAR(p[centre + 1] - p[centre - 1], 1.545247, 1e-4);
  EXPECT_LE(run.iterations(), 1.2 * ExampleRun("cavity", "box:4").iterations());
}

// As for the cavity, with SciPy's eigsh.
TEST(Example, TheBracketHasTheDisplacementsAndFrequenciesOfADirectSolver) {
  const ExampleRun run("bracket", shipped("bracket.msh.gz"));
  constexpr double flexibility[3][3] = {{8.401390e-6, 3.079649e-8, 1.004521e-5},
                                        {3.079649e-8, 1.012150e-4, 1.521262e-7},
                                        {1.004521e-5, 1.521262e-7, 3.484629e-4}};
  for (int load = 0; load < 3; ++load) {
    for (int axis = 0; axis < 3; ++axis)
      EXPECT_NEAR(run.end_moves(axis, load), flexibility[axis][load], 1e-5 * flexibility[load][load]);
  }
  if (run.lacks_lapack()) GTEST_SKIP() << run.output;
  ASSERT_TRUE(run.passed) << run.output;
  constexpr std::array hertz = {31032.16, 46461.04, 57306.10, 98356.42, 146289.26, 146851.89};
  for (int k = 0; k < 6; ++k) EXPECT_NEAR(run.frequency(k + 1), hertz[k], 1e-6 * hertz[k]);
}

// The I-beam of tutorial/beam.geo. Theory leaves out its holes and shear; coarse linear elements are too stiff.
TEST(Example, ABeamBendsAndVibratesAsEulerAndBernoulliSay) {
  const ExampleRun run("bracket", shipped("beam.msh.gz"));
  if (run.lacks_lapack()) GTEST_SKIP() << run.output;
  ASSERT_TRUE(run.passed) << run.output;
  constexpr double length = 400, modulus = 210e3, density = 7.85e-9, area = 40 * 60 - 32 * 44;
  constexpr double second_moment = (40.0 * 60 * 60 * 60 - 32.0 * 44 * 44 * 44) / 12;  // for bending along z
  const auto largest = [&](const char* field, int axis) {
    const std::vector<double> u = run.vectors(field);
    double most = 0;
    for (std::size_t dof = axis; dof < u.size(); dof += 3) most = std::max(most, std::abs(u[dof]));
    return most;
  };
  EXPECT_NEAR(largest("load_z", 2) / (std::pow(length, 3) / (3 * modulus * second_moment)), 1, 0.05);

  // The first mode bends the beam sideways, and the second along z.
  // At unit modal mass, the tip moves by 2 / sqrt(mass).
  const double omega = std::pow(1.8751 / length, 2) * std::sqrt(modulus * second_moment / (density * area));
  EXPECT_NEAR(run.frequency(2) / (omega / (2 * std::numbers::pi)), 1, 0.05);
  EXPECT_NEAR(largest("mode_1", 1) * std::sqrt(density * area * length), 2, 0.1);
  EXPECT_NEAR(largest("mode_2", 2) * std::sqrt(density * area * length), 2, 0.1);
}

}  // namespace
}  // namespace test
