// The constraints u(dofs) = T u + g of an operator, as a solver applies them to vectors of its own.
#pragma once

#include <nonzero/core/detail/linear_map.hpp>
#include <vector>

namespace nonzero::detail {

/// The part of g for one list of dofs: a constant, or else a row for each dof. A single column serves all of b's.
template <class Scalar>
struct FixedList {
  std::optional<Scalar> constant = {};
  Columns<const Scalar> values = {};
};

template <class Scalar>
using FixedValues = std::vector<FixedList<Scalar>>;

/// With u = P x + g, where x has only the free dofs, the system to solve is P^H K P x = P^H (f - K g). Vectors keep
/// their whole length, and have the numbering of the map that offers the constraints. `impose` and `condense` are
/// collective.
template <class Scalar, class Exec>
class Constraints {
 public:
  Constraints() = default;
  Constraints(const Constraints&) = delete;
  Constraints& operator=(const Constraints&) = delete;
  virtual ~Constraints() = default;

  /// K
  virtual const LinearMap<Scalar, Exec>& unconstrained() const = 0;

  /// On any rank.
  virtual bool has_ties() const = 0;

  /// Refuses a g that does not suit the dofs, or a b of that many columns. It communicates nothing.
  virtual void check(const Exec& exec, const char* function, const FixedValues<Scalar>& g, Index columns) const = 0;

  /// u(dofs) = T u + g, with the columns of g from `first_column` on. A null g is 0.
  virtual void impose(const Exec& exec, const FixedValues<Scalar>* g, Index first_column,
                      const Columns<Scalar>& u) const = 0;

  /// r = P^H r: the forces on tied dofs go to their masters, and then r(dofs) = 0.
  virtual void condense(const Exec& exec, const Columns<Scalar>& r) const = 0;

  /// v(dofs) = 0
  virtual void clear(const Exec& exec, const Columns<Scalar>& v) const = 0;
};

}  // namespace nonzero::detail
