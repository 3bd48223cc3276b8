// The vectors that a matrix nearly annihilates, which multigrid has to keep on its coarse levels.
#pragma once

#include <memory>
#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/scalar.hpp>

namespace nonzero {
namespace detail {

/// A rank-2 View of any scalar and layout.
struct AnyColumns {
  const void* data = nullptr;
  Index rows = 0, columns = 0, row_stride = 0, column_stride = 0;
  bool single = false, complex = false, on_host = false, on_device = false;

  template <class Wide>
  KOKKOS_FUNCTION Wide at(Index i, Index k) const {
    const Index first = (i * row_stride + k * column_stride) * (complex ? 2 : 1);
    const auto part = [&](Index p) {
      return single ? static_cast<const float*>(data)[p] : static_cast<const double*>(data)[p];
    };
    return make_scalar<Wide>(part(first), complex ? part(first + 1) : 0);
  }
};

}  // namespace detail

/// Made from a rank-2 View, row by vector, which it shares.
class NearNullSpace {
 public:
  NearNullSpace() = default;

  template <detail::AnyView View>
  NearNullSpace(const View& vectors) : owner_(std::make_shared<View>(vectors)) {
    using T = detail::value_t<View>;
    using Memory = typename View::memory_space;
    static_assert(detail::rank_of<View> == 2 && detail::is_scalar<T>,
                  "nonzero: a near null space is a View of scalars, row by vector");
    vectors_ = {vectors.data(),
                detail::Index(vectors.extent(0)),
                detail::Index(vectors.extent(1)),
                detail::Index(vectors.stride(0)),
                detail::Index(vectors.stride(1)),
                sizeof(detail::real_t<T>) == 4,
                detail::is_complex<T>,
                detail::can_reach<Kokkos::DefaultHostExecutionSpace, Memory>,
                detail::can_reach<Kokkos::DefaultExecutionSpace, Memory>};
  }

  friend const detail::AnyColumns& vectors_of(const NearNullSpace& space) { return space.vectors_; }

 private:
  std::shared_ptr<void> owner_;
  detail::AnyColumns vectors_;
};

struct RigidBodyOptions {
  /// A node's dofs are its displacements and then its rotations about the axes, as in shells and beams: 6 in space, and
  /// 3 in a plane.
  bool rotations = false;
};

/// The translations and rotations of a body in 2 or 3 dimensions. `coordinates` is node by axis, and the dofs of
/// a node are consecutive.
template <detail::ExecutionSpace Exec, detail::AnyView View>
Kokkos::View<double**, typename View::device_type> rigid_body_modes(const Exec& exec, const View& coordinates,
                                                                    const RigidBodyOptions& options = {}) {
  using detail::Index;
  static_assert(detail::rank_of<View> == 2, "nonzero: coordinates is a View of node by axis");
  detail::require_reachable<Exec, View>();
  const int axes = coordinates.extent_int(1);
  if (axes != 2 && axes != 3) detail::fail("rigid_body_modes", "coordinates has ", axes, " axes, but needs 2 or 3");
  const int turns = axes == 2 ? 1 : 3, dofs = options.rotations ? axes + turns : axes;
  const Kokkos::View<double**, typename View::device_type> modes(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::rigid_body_modes"), coordinates.extent(0) * dofs,
      axes + turns);
  detail::for_each(
      "Nonzero::rigid_body_modes", exec, detail::length(modes), NONZERO_LAMBDA(Index row) {
        const Index node = row / dofs;
        const auto dof = static_cast<int>(row % dofs);
        for (int k = 0; k < axes; ++k) modes(row, k) = k == dof ? 1 : 0;
        for (int k = 0; k < turns; ++k) {
          // Turns the axis `from` towards `to`, about the origin, which is the same on all ranks.
          const int from = options.rotations ? (k + 1) % turns : k, to = (from + 1) % axes;
          const auto arm = static_cast<double>(coordinates(node, dof == from ? to : from));
          modes(row, axes + k) = dof == from ? -arm : dof == to ? arm : dof == axes + k ? 1 : 0;
        }
      });
  detail::wait_for(exec);
  return modes;
}
template <detail::AnyView View>
auto rigid_body_modes(const View& coordinates, const RigidBodyOptions& options = {}) {
  return rigid_body_modes(typename View::execution_space(), coordinates, options);
}

}  // namespace nonzero
