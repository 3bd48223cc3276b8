// What the copies of a Preconditioner share. The kinds are compiled in src/preconditioners.
#pragma once

#include <functional>
#include <nonzero/core/detail/column_map.hpp>
#include <nonzero/formats/detail/split_matrix.hpp>
#include <nonzero/preconditioners/saddle_point_options.hpp>
#include <string_view>
#include <variant>

namespace nonzero::detail {

/// A kind's options, or its name.
using PreconditionerChoice = std::variant<std::string_view, JacobiOptions, BlockJacobiOptions, ChebyshevOptions,
                                          IluOptions, GaussSeidelOptions, AmgOptions, SaddlePointOptions>;

/// Refuses an unknown name. Only "none" stays a name.
PreconditionerChoice kind_named(std::string_view name);

/// Refuses a kind that needs Kokkos Kernels, if that cannot be used.
void require_available(const PreconditionerChoice& kind);

/// Each refuses options that are out of range.
void check(const AmgOptions& options);
void check(const IluOptions& options);

template <class Scalar, class Exec>
class PreconditionerMap : public AssigningMap<Scalar, Exec> {
 public:
  using Map = MapPointer<Scalar, Exec>;

  using AssigningMap<Scalar, Exec>::AssigningMap;
  /// With the shape and the ranks of A.
  explicit PreconditionerMap(const LinearMap<Scalar, Exec>& A) : AssigningMap<Scalar, Exec>(A.rows(), A.ranks()) {}

  /// A has entries. This and `update_values` fail on all ranks or on none, and wait for `exec`.
  static std::shared_ptr<PreconditionerMap> build(const Exec& exec, const Map& A, const PreconditionerChoice& kind);
  static std::shared_ptr<PreconditionerMap> of_application(const Map& M, std::function<void()> refresh);

  void update_values(const Exec& exec, const Map& A);

  /// A has the right shape. If it is refused on any rank, the old values stay on all.
  virtual void update(const Exec& exec, const Map& A) = 0;
  virtual std::string report() const = 0;
};

}  // namespace nonzero::detail
