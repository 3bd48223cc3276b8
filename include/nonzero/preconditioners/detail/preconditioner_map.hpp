// What the copies of a Preconditioner share. The kinds are compiled in src/preconditioners.
#pragma once

#include <functional>
#include <nonzero/core/detail/column_map.hpp>
#include <nonzero/formats/detail/split_matrix.hpp>
#include <nonzero/preconditioners/detail/choice.hpp>
#include <nonzero/preconditioners/options.hpp>

namespace nonzero::detail {

template <class Scalar, class Exec>
class PreconditionerMap : public AssigningMap<Scalar, Exec> {
 public:
  using Map = MapPointer<Scalar, Exec>;

  using AssigningMap<Scalar, Exec>::AssigningMap;
  /// With the shape and the ranks of A.
  explicit PreconditionerMap(const LinearMap<Scalar, Exec>& A) : AssigningMap<Scalar, Exec>(A.rows(), A.ranks()) {}

  /// A has entries. This and `update_values` fail on all ranks or on none, and wait for `exec`.
  static std::shared_ptr<PreconditionerMap> build(const Exec& exec, const Map& A, PreconditionerChoice choice);
  static std::shared_ptr<PreconditionerMap> build(const Exec& exec, const Map& A, std::string_view text);
  static std::shared_ptr<PreconditionerMap> of_application(const Map& M, std::function<void()> refresh);

  void update_values(const Exec& exec, const Map& A);

  /// Every kind has it. Only this may allocate what only it needs.
  void assign_transposed(const Exec& exec, const Scalar* x, Scalar* y) const override = 0;

  /// A has the right shape. If it is refused on any rank, the old values stay on all.
  virtual void update(const Exec& exec, const Map& A) = 0;
  /// For the next update to check and take.
  virtual void offer_modes(const NearNullSpace& /*modes*/) {}
  virtual std::string report() const = 0;
  /// Whether applying it takes products with the matrix that it was last given.
  virtual bool keeps_matrix() const { return false; }
};

}  // namespace nonzero::detail
