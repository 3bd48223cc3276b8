// The options of each preconditioner.
#pragma once

#include <nonzero/core/detail/option_table.hpp>
#include <nonzero/preconditioners/near_null_space.hpp>
#include <nonzero/preconditioners/option_values.hpp>
#include <optional>

namespace nonzero {
namespace detail {

/// A thread that inverts a block holds its pivots.
inline constexpr int largest_jacobi_block = 64;

}  // namespace detail

struct JacobiOptions {
  friend detail::OptionTable table_of(JacobiOptions& /*o*/) { return {"Jacobi", {}}; }
};

struct BlockJacobiOptions {
  /// The consecutive rows of a block. 0: the size of the full blocks that the pattern has, up to 6.
  int block_size = 0;

  friend detail::OptionTable table_of(BlockJacobiOptions& o) {
    return {"BlockJacobi", {{"block_size", o.block_size, detail::Interval::from_to(0, detail::largest_jacobi_block)}}};
  }
};

struct ChebyshevOptions {
  /// Of the polynomial in the residual. Applying it takes one product fewer. An odd one is definite whatever the bound.
  int degree = 5;
  /// It damps the eigenvalues of `D^-1 A` from their bound down to this many times less.
  double eigenvalue_ratio = 30;
  /// That bound. 0: 1.1 times the estimate of 15 Lanczos steps, at every `update_values` too.
  double largest_eigenvalue = 0;

  friend detail::OptionTable table_of(ChebyshevOptions& o) {
    using detail::Interval;
    return {"Chebyshev",
            {{"degree", o.degree, Interval::at_least(1)},
             {"eigenvalue_ratio", o.eigenvalue_ratio, Interval::above(1)},
             {"largest_eigenvalue", o.largest_eigenvalue, Interval::at_least(0)}}};
  }
};

struct IluOptions {
  /// The diagonal is multiplied by `1 + shift` before factoring. Not given: 0, or as much as it takes if a pivot fails.
  std::optional<double> shift = {};

  friend detail::OptionTable table_of(IluOptions& o) {
    return {"Ilu", {{"shift", o.shift, detail::Interval::at_least(0)}}};
  }
};

struct GaussSeidelOptions {
  /// Each goes forwards and backwards.
  int sweeps = 1;
  /// The factor on each correction.
  double relaxation = 1;

  friend detail::OptionTable table_of(GaussSeidelOptions& o) {
    using detail::Interval;
    return {"GaussSeidel",
            {{"sweeps", o.sweeps, Interval::at_least(1)}, {"relaxation", o.relaxation, Interval::between(0, 2)}}};
  }
};

struct DirectOptions {
  friend detail::OptionTable table_of(DirectOptions& /*o*/) { return {"Direct", {}}; }
};

enum class AmgSmoother { chebyshev, l1_jacobi };

struct AmgOptions {
  /// A View, row by vector, of up to 64 vectors, with the translations first. For elasticity, give
  /// `rigid_body_modes(coordinates)`. Not given: a constant for each dof of a node.
  NearNullSpace near_null_space = {};
  /// The consecutive dofs of a node. 0: the nodes are found from the pattern and the near null space.
  int block_size = 0;
  /// In place of `block_size`, for nodes that differ in their dofs, or whose dofs are not consecutive: a View or a
  /// container with the number of each row's node. Across ranks, a node is the rows of one rank that have its number.
  RowList nodes = {};
  /// For elements of high order: the interpolation from the linear ones, which then are the second level. It has a row
  /// for each node of `A`, or for each of its rows. Not given: that of quadratic elements is found from the pattern.
  SharedMatrix prolongation = {};
  /// For contact and ties by a penalty: the matrix `B` of the gaps, where `A` holds `B' k B` for any sizes `k`. It may
  /// have rows of gaps that are open.
  SharedMatrix penalty = {};
  /// A coupling joins nodes if it is above this share of `sqrt(a_ii a_jj)`, and among their strongest. The share halves
  /// on each level.
  double strength_threshold = 0.02;
  /// `l1_jacobi` takes more iterations, but depends on no estimate.
  AmgSmoother smoother = AmgSmoother::chebyshev;
  /// Steps of the smoother before the coarse correction, and after it. A thin structure's smoother takes one for two.
  int degree = 2;
  /// A level with no more rows than this is inverted, in a time that grows with the cube of its rows. Above 4,096 rows,
  /// it is factored on the host as by `Direct`, which needs MUMPS. 0: 400, or up to 2,000 for a large thin structure.
  int coarse_rows = 0;

  friend detail::OptionTable table_of(AmgOptions& o) {
    using detail::Interval;
    return {"Amg",
            {{"near_null_space", o.near_null_space},
             {"block_size", o.block_size, Interval::from_to(0, 64)},
             {"nodes", o.nodes},
             {"prolongation", o.prolongation},
             {"penalty", o.penalty},
             {"strength_threshold", o.strength_threshold, Interval::from_to(0, 1)},
             detail::Field::of_words("smoother", o.smoother, {"chebyshev", "l1_jacobi"}),
             {"degree", o.degree, Interval::from_to(1, 100)},
             {"coarse_rows", o.coarse_rows, Interval::from_to(0, 50000)}}};
  }
};

/// For the matrix `[K B'; B -C]`. Its constraints are the rows of `B`, wherever they stand.
struct SaddlePointOptions {
  /// A View or a container of rows. Not given: those whose diagonal entry is zero or absent, or has the other sign than
  /// most.
  RowList constraints = {};
  /// A positive definite matrix of `A`'s scalar that stands for `B K^-1 B' + C`, with a row for each constraint in the
  /// order of `A`. It gets one multigrid cycle. For Stokes flow, give the pressure's mass matrix over the viscosity. A
  /// multiplier that holds other constraints, or the pressure's mean, needs no row. Not given: it is made from `A`.
  SharedMatrix schur = {};
  /// The options for `K`. A near null space has the rows of `K`, or all those of `A`. By name they need no prefix:
  /// `"saddle-point degree=3"`.
  AmgOptions amg = {};

  friend detail::OptionTable table_of(SaddlePointOptions& o) {
    return detail::OptionTable{"SaddlePoint", {{"constraints", o.constraints}, {"schur", o.schur}}} + table_of(o.amg);
  }
};

/// For edge and face elements of lowest order. All three describe the whole mesh, with its fixed edges and faces.
struct AuxiliarySpaceOptions {
  /// Edge by vertex: -1 where an edge starts, and 1 where it ends. It may have any scalar.
  SharedMatrix gradient = {};
  /// Face by edge: 1 for an edge that runs round its face in the face's own sense, and else -1. Not given: the rows of
  /// `A` are edges.
  SharedMatrix curl = {};
  /// A View with a row for each column of the gradient, and 2 or 3 axes.
  Coordinates coordinates = {};
  /// Steps of the smoother before the corrections, and after them.
  int degree = 2;

  friend detail::OptionTable table_of(AuxiliarySpaceOptions& o) {
    return {"AuxiliarySpace",
            {{"gradient", o.gradient},
             {"curl", o.curl},
             {"coordinates", o.coordinates},
             {"degree", o.degree, detail::Interval::from_to(1, 100)}}};
  }
};

}  // namespace nonzero
