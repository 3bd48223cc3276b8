#include <nonzero/io/detail/text_file.hpp>

#include "mesh/mesh.hpp"

namespace mesh {

void write_vtk(const std::string& path, const Mesh& mesh, const std::vector<Field>& fields) {
  using nonzero::detail::join;
  const std::size_t nodes = mesh.nodes.size(), cells = mesh.tetrahedra.size();
  for (const auto& [name, values] : fields) {
    if (values.size() != nodes && values.size() != 3 * nodes)
      nonzero::detail::fail("write_vtk", name, " has ", values.size(), " values for ", nodes, " nodes");
  }
  nonzero::detail::OutputFile file("write_vtk", path);
  file.write(
      join("# vtk DataFile Version 3.0\nNonzero\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS ", nodes, " double\n"));
  for (const auto& p : mesh.nodes) file.write(join(p[0], " ", p[1], " ", p[2], "\n"));
  file.write(join("CELLS ", cells, " ", 5 * cells, "\n"));
  for (const auto& t : mesh.tetrahedra) file.write(join("4 ", t[0], " ", t[1], " ", t[2], " ", t[3], "\n"));
  file.write(join("CELL_TYPES ", cells, "\n"));
  for (std::size_t e = 0; e < cells; ++e) file.write("10\n");  // VTK's number for a tetrahedron
  file.write(join("POINT_DATA ", nodes, "\n"));
  for (const auto& [name, values] : fields) {
    file.write(values.size() == nodes ? join("SCALARS ", name, " double\nLOOKUP_TABLE default\n")
                                      : join("VECTORS ", name, " double\n"));
    for (const double value : values) file.write(join(value, "\n"));
  }
  file.commit();
}

}  // namespace mesh
