#include "mesh/mesh.hpp"

#include <algorithm>
#include <cmath>

#include "support/expect.hpp"
#include "support/files.hpp"

namespace test {
namespace {

const std::string nodes_2 =
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n10 0 0 0\n15 9 9 9\n20 1 0 0\n30 0 1 0\n40 0 0 1\n$EndNodes\n";

mesh::Mesh read(const std::string& text) { return mesh::read_gmsh(Scratch().write("a.msh", text)); }

double volume(const mesh::Mesh& mesh) {
  double sum = 0;
  for (const auto& t : mesh.tetrahedra) {
    const auto e = [&](int k, int d) { return mesh.nodes[t[k]][d] - mesh.nodes[t[0]][d]; };
    sum +=
        std::abs(e(1, 0) * (e(2, 1) * e(3, 2) - e(2, 2) * e(3, 1)) - e(1, 1) * (e(2, 0) * e(3, 2) - e(2, 2) * e(3, 0)) +
                 e(1, 2) * (e(2, 0) * e(3, 1) - e(2, 1) * e(3, 0)));
  }
  return sum / 6;
}

TEST(Mesh, BothGmshFormatsGiveTheTetrahedraAndTheirNodesOnly) {
  const auto old =
      read(nodes_2 + "$Elements\n3\n1 2 1 7 10 20 30\n2 4 2 7 7 10 20 30 40\n3 4 2 8 7 10 20 30 40\n$EndElements");
  const auto current = read(
      "$MeshFormat\r\n4.1 0 8\r\n$EndMeshFormat\r\n$Entities\n0 0 0 1\n$EndEntities\n\n$Nodes\n2 4 1 4\n0 1 0 1\n1\n0 "
      "0 0\n"
      "3 1 0 3\n2\n3\n4\n1 0 0\n0 1 0\n0 0 1\n$EndNodes\n$Elements\n2 2 1 2\n1 1 1 1\n1 1 2\n3 1 4 1\n2 1 2 3 4 "
      "\n$EndElements\n");
  for (const mesh::Mesh& mesh : {old, current}) {
    EXPECT_EQ(mesh.nodes, (std::vector<std::array<double, 3>>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}));
    EXPECT_EQ(mesh.tetrahedra, (std::vector<std::array<int, 4>>{{0, 1, 2, 3}}));
    EXPECT_EQ(mesh.boundary.size(), 4);
  }
}

const std::string format_2 = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n";
const std::string format_4 = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n";

/// Elements of one type over the nodes of two tetrahedra that share a face, in format 2.2 and in 4.1.
std::array<std::string, 2> in_both_formats(int dimension, int type, const std::vector<std::string>& elements) {
  const std::string count = std::to_string(elements.size());
  std::ostringstream old, current;
  old << format_2 << "$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 1\n$EndNodes\n$Elements\n" << count << '\n';
  current << format_4 << "$Nodes\n1 5 1 5\n3 1 0 5\n1\n2\n3\n4\n5\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 1 1\n$EndNodes\n"
          << "$Elements\n"
          << count << ' ' << count << " 1 " << count << '\n';
  for (std::size_t k = 1; k <= elements.size(); ++k) {
    old << k << ' ' << type << " 2 " << k << " 1 " << elements[k - 1] << '\n';
    current << dimension << ' ' << k << ' ' << type << " 1\n" << k << ' ' << elements[k - 1] << '\n';
  }
  return {old.str() + "$EndElements\n", current.str() + "$EndElements\n"};
}

TEST(Mesh, ATetrahedronCountsOnceInAnyNodeOrderAndAnyPlace) {
  std::string nodes = "1234";
  do {
    const std::string again = {nodes[0], ' ', nodes[1], ' ', nodes[2], ' ', nodes[3]};
    for (const std::string& text : in_both_formats(3, 4, {"5 4 3 2", "2 1 3 4", again, "2 3 4 5", again})) {
      const mesh::Mesh mesh = read(text);
      EXPECT_EQ(mesh.tetrahedra, (std::vector<std::array<int, 4>>{{4, 3, 2, 1}, {1, 0, 2, 3}})) << text;
      EXPECT_EQ(mesh.boundary.size(), 6) << text;
    }
  } while (std::next_permutation(nodes.begin(), nodes.end()));
}

TEST(Mesh, ParametricNodesAreReadInBothFormats) {
  // A node on a point, on a curve, on a surface and in a volume.
  const std::string old = format_2 +
                          "$ParametricNodes\n4\n1 0 0 0 0 1\n2 1 0 0 1 1 0.5\n3 0 1 0 2 1 0.5 0.25\n4 0 0 1 3 1\n"
                          "$EndParametricNodes\n$Elements\n1\n1 4 0 1 2 3 4\n$EndElements\n";
  const std::string current = format_4 +
                              "$Nodes\n4 4 1 4\n0 1 1 1\n1\n0 0 0\n1 1 1 1\n2\n1 0 0 0.5\n2 1 1 1\n3\n0 1 0 0.5 0.25\n"
                              "3 1 1 1\n4\n0 0 1 0.5 0.25 0.75\n$EndNodes\n"
                              "$Elements\n1 1 1 1\n3 1 4 1\n1 1 2 3 4\n$EndElements\n";
  for (const std::string& text : {old, current}) {
    EXPECT_EQ(read(text).nodes, (std::vector<std::array<double, 3>>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}));
  }
}

TEST(Mesh, AFileOfSurfacesOnlyAsksForAPhysicalVolume) {
  for (const std::string& text : in_both_formats(2, 2, {"1 2 3", "1 2 4"})) {
    EXPECT_TRUE(refuses([&] { read(text); }, {"a.msh:", "no linear tetrahedra", "physical volume"}));
  }
}

TEST(Mesh, ABadFileGetsItsLineAndCause) {
  const auto element = [](const std::string& line) {
    return [line] { read(nodes_2 + "$Elements\n1\n" + line + "\n$EndElements\n"); };
  };
  EXPECT_TRUE(refuses(element("1 4 0 10 20 30 50"), {"a.msh:14:", "node 50"}));
  EXPECT_TRUE(refuses(element("1 4 0 10 20 30 30"), {"twice"}));
  EXPECT_TRUE(refuses(element("1 7 0 10 15 20 30 40"), {"type 7", "not a linear tetrahedron"}));
  EXPECT_TRUE(refuses(element("1 2 0 10 20 30"), {"no linear tetrahedra"}));
  EXPECT_TRUE(refuses([] { read(nodes_2 + "$Elements\n2\n1 4 0 10 20 30 40\n"); }, {"ends inside"}));
  EXPECT_TRUE(refuses([] { read(""); }, {"empty"}));
  EXPECT_TRUE(refuses([] { read("$MeshFormat\n4.1 1 8\n"); }, {"binary"}));
  EXPECT_TRUE(refuses([] { read("$MeshFormat\n4 0 8\n"); }, {"2.2 or 4.1"}));
}

TEST(Mesh, RefinementKeepsTheVolumeAndTheBoundary) {
  const mesh::Mesh fine = mesh::make_mesh("box:2", 2);
  EXPECT_EQ(fine.nodes.size(), 9 * 9 * 9);
  EXPECT_EQ(fine.tetrahedra.size(), 6 * 8 * 8 * 8);
  EXPECT_NEAR(volume(fine), 1, 1e-12);
  EXPECT_EQ(mesh::boundary_nodes(fine).size(), 9 * 9 * 9 - 7 * 7 * 7);
  EXPECT_EQ(mesh::find_boundary(fine).size(), fine.boundary.size());
  EXPECT_TRUE(refuses([] { mesh::make_mesh("box:2", 12); }, {"too many"}));
}

TEST(Mesh, AnEndIsItsFlatFaceOrElseTheLastTenth) {
  mesh::Mesh cube = mesh::box(20);
  EXPECT_EQ(mesh::end_nodes(cube, mesh::End::low).size(), 21 * 21);
  cube.nodes.back()[0] = 1.02;  // a spike, which the layers at x = 1 and 0.95 are near
  EXPECT_EQ(mesh::end_nodes(cube, mesh::End::high).size(), 2 * 21 * 21);
}

TEST(Mesh, AFieldOfTheWrongSizeIsRefusedBeforeAnyIsWritten) {
  const Scratch scratch;
  const std::vector<mesh::Field> fields = {{"p", std::vector<double>(8)}, {"u", std::vector<double>(16)}};
  EXPECT_TRUE(refuses([&] { mesh::write_vtk(scratch.path("a.vtk"), mesh::box(1), fields); }, {"u has 16", "8 nodes"}));
  EXPECT_EQ(scratch.file_count(), 0);
}

}  // namespace
}  // namespace test
