// Meshes of linear tetrahedra for the examples and the benchmark. They are no part of the library.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace mesh {

struct Mesh {
  std::vector<std::array<double, 3>> nodes;  // each belongs to a tetrahedron
  std::vector<std::array<int, 4>> tetrahedra;
  std::vector<std::array<int, 3>> boundary;  // the faces that belong to one tetrahedron only
};

/// The corners that each edge of a tetrahedron joins.
inline constexpr std::array<std::array<int, 2>, 6> edge_ends = {{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}};

/// A Mesh with a node in the middle of each edge. These come after the corners, in the mesh and in each list.
struct QuadraticMesh {
  std::vector<std::array<double, 3>> nodes;
  std::vector<std::array<int, 10>> tetrahedra;  // the midpoints in the order of edge_ends
  std::vector<std::array<int, 6>> boundary;     // a, b, c, ab, ac, bc
};

/// Calls `work(begin, end)` for pieces that make up [0, count), on any threads.
using Loop = void (*)(int count, const std::function<void(int begin, int end)>& work);
inline void on_this_thread(int count, const std::function<void(int, int)>& work) { work(0, count); }

// All of these throw nonzero::Error on bad input.

/// Gmsh's ASCII format 2.2 or 4.1, plain or gzip.
Mesh read_gmsh(const std::string& path);

/// The unit cube as `cells` cubes an edge, each of six tetrahedra.
Mesh box(int cells);

QuadraticMesh with_midpoints(const Mesh& mesh, Loop loop = on_this_thread);

/// Cuts each tetrahedron into eight. The new nodes come after the old ones.
Mesh refine(const Mesh& mesh, Loop loop = on_this_thread);

/// `source` is a file, or box:N.
Mesh make_mesh(const std::string& source, int refinements, Loop loop = on_this_thread);

std::vector<std::array<int, 3>> find_boundary(const Mesh& mesh);

/// Ascending.
std::vector<int> boundary_nodes(const Mesh& mesh);

/// The smallest and the largest coordinates along each axis.
struct Bounds {
  double low[3], high[3];
};
Bounds find_bounds(const Mesh& mesh);

enum class End { low, high };

/// The nodes at one end of a body along x, ascending: those of its flat face there, or else of its last tenth.
std::vector<int> end_nodes(const Mesh& mesh, End end);

struct Field {
  std::string name;            // one word
  std::vector<double> values;  // 1 or 3 a node
};

/// Legacy VTK.
void write_vtk(const std::string& path, const Mesh& mesh, const std::vector<Field>& fields);

/// A whole number from 0, or an error that calls it `name`.
int parse_count(const std::string& text, const char* name);

}  // namespace mesh
