// The near null space and the vertices, from whichever way the program told PETSc of them.
#pragma once

#include <petscdm.h>
#include <petscpc.h>

#include <nonzero/preconditioners/near_null_space.hpp>

#include "petsc/arrays.hpp"

namespace nonzero::petsc {

/// As PCSetCoordinates gives them: of each node, or of each row.
struct Coordinates {
  Index axes = 0;
  std::vector<double> points;
};

/// Row by vector.
template <class Exec>
using Modes = Kokkos::View<Scalar**, Kokkos::LayoutLeft, detail::device_t<Exec>>;

/// Whether its vectors are as long as A's columns. A DM may be that of a larger system.
inline bool fits(MatNullSpace space, Mat A) {
  PetscInt count = 0, rows = 0, length = 0;
  const Vec* vectors = nullptr;
  check(MatNullSpaceGetVecs(space, nullptr, &count, &vectors));
  check(MatGetSize(A, &rows, nullptr));
  if (count > 0) check(VecGetSize(vectors[0], &length));
  return count == 0 || length == rows;
}

/// The one of the matrix, or that of the first field of its DM, where DMPlex programs put it for GAMG. Or null.
inline MatNullSpace attached_modes(PC pc, Mat A) {
  MatNullSpace space = nullptr;
  check(MatGetNearNullSpace(A, &space));
  if (space != nullptr) return space;

  DM dm = nullptr;
  PetscInt fields = 0;
  check(PCGetDM(pc, &dm));
  if (dm == nullptr) check(MatGetDM(A, &dm));
  if (dm != nullptr) check(DMGetNumFields(dm, &fields));
  PetscObject field = nullptr;
  if (fields > 0) check(DMGetField(dm, 0, nullptr, &field));
  if (field != nullptr) check(PetscObjectQuery(field, "nearnullspace", reinterpret_cast<PetscObject*>(&space)));
  return space != nullptr && fits(space, A) ? space : nullptr;
}

template <class Exec>
NearNullSpace modes_of(const Exec& exec, MatNullSpace space, Index rows) {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  check(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  const int first = has_constant ? 1 : 0;
  const Modes<Exec> modes(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::petsc::modes"), rows,
                          first + count);
  if (has_constant) detail::fill(exec, modes.data(), rows, Scalar(1));
  for (PetscInt k = 0; k < count; ++k) {
    PetscInt length = 0;
    check(VecGetLocalSize(vectors[k], &length));
    if (length != rows) detail::fail(pc_name, "the near null space has ", length, " rows, but the matrix has ", rows);
    const Entries<const Scalar, Exec> vector(vectors[k]);
    detail::wait_for_all();  // for PETSc's stream
    detail::copy_across(exec, modes.data() + (first + k) * modes.stride(1), typename Exec::memory_space(),
                        within_reach(exec, vector.data(), rows, vector.memory()));
  }
  return modes;
}

/// Vertex by axis.
template <class Exec>
Kokkos::View<double**, Kokkos::LayoutRight, detail::device_t<Exec>> vertices_of(const Exec& exec,
                                                                                const Coordinates& given) {
  const Index count = std::ssize(given.points);
  const Kokkos::View<double**, Kokkos::LayoutRight, detail::device_t<Exec>> vertices(
      "Nonzero::petsc::vertices", count / detail::larger<Index>(given.axes, 1), given.axes);
  detail::copy_view(exec, detail::Array<double, Exec>(vertices.data(), count),
                    Kokkos::View<const double*, Kokkos::HostSpace>(given.points.data(), count));
  detail::wait_for(exec);
  return vertices;
}

/// The rigid motions, if a node has a dof for each of 2 or 3 axes, or the 6 of a shell. For any other problem,
/// coordinates tell nothing.
template <class Exec>
NearNullSpace modes_of(const Exec& exec, const Coordinates& given, Index rows, Index block_size) {
  if (given.axes == 0 || rows == 0) return {};
  const Index points = Index(given.points.size()) / given.axes;
  if (points == 0 || rows % points != 0)
    detail::fail(pc_name, "PCSetCoordinates gave ", points, " points, which do not divide the ", rows, " rows");
  const Index dofs = points == rows ? block_size : rows / points, nodes = rows / dofs;
  const bool rotations = dofs == 6 && given.axes == 3;
  if (!rotations && (dofs != given.axes || (dofs != 2 && dofs != 3))) return {};

  const auto all = detail::uploaded(exec, "Nonzero::petsc::coordinates", given.points);
  const Kokkos::LayoutStride of_nodes(nodes, points / nodes * given.axes, given.axes, 1);
  return rigid_body_modes(exec,
                          Kokkos::View<double**, Kokkos::LayoutStride, detail::device_t<Exec>>(all.data(), of_nodes),
                          {.rotations = rotations});
}

}  // namespace nonzero::petsc
