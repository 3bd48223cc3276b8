// The pencil K - lambda M of an eigenproblem, and its preconditioner, on the dofs that are free.
#pragma once

#include <nonzero/solvers/lobpcg.hpp>

#include "solvers/lobpcg/tall.hpp"

namespace nonzero::detail {

/// Vectors keep their whole length. With u = P x, a mode is u, and a product is P^H K u, which is 0 where no dof is
/// free.
template <class Scalar, class Exec>
struct Pencil {
  using Map = LinearMap<Scalar, Exec>;
  using Tall = Columns<Scalar>;

  Pencil(const TallAlgebra<Scalar, Exec>& algebra, const EigenProblem<Scalar, Exec>& problem)
      : tall(algebra), K(whole(problem.K.get())), constraints(problem.K->constraints()) {
    if (problem.M) {
      M = whole(problem.M->get());
      constraints_of_M = (*problem.M)->constraints();
    }
    if (problem.preconditioner && !(*problem.preconditioner)->is_identity())
      preconditioner = &(*problem.preconditioner)->roughly();
  }

  bool has_ties() const { return constraints != nullptr && constraints->has_ties(); }

  /// Gives x its tied values. It has to be 0 on the fixed dofs.
  void complete(const Tall& x) const {
    if (has_ties()) constraints->impose(tall.exec, nullptr, 0, x);
  }

  /// With K or M, of a complete x.
  void apply(const Map* map, const Tall& x, const Tall& y) const {
    if (map == nullptr) {
      tall.copy(x, y);
    } else {
      map->apply(tall.exec, Op::none, x.as_const(), {}, y);
    }
    if (has_ties()) constraints->condense(tall.exec, y);
    keep_free_rows(y);
  }

  /// Completes x first.
  void multiply(const Tall& x, const Tall& Kx, const Tall& Mx) const {
    complete(x);
    apply(K, x, Kx);
    apply(M, x, Mx);
  }

  /// Without a preconditioner it divides by the rows' weights, so that the search does not depend on their units.
  void precondition(const Tall& r, const Tall& z) const {
    if (preconditioner == nullptr) return tall.scale_rows(by_row::OverSquare{units}, r, z);
    preconditioner->apply(tall.exec, Op::none, r.as_const(), {}, z);
    keep_free_rows(z);
  }

  void keep_free_rows(const Tall& v) const {
    if (!all_free) tall.scale_rows(by_row::WhereNonzero{units}, v, v);
  }

  static const Map* whole(const Map* map) { return map->constraints() ? &map->constraints()->unconstrained() : map; }

  const TallAlgebra<Scalar, Exec>& tall;
  const Map *K, *M = nullptr, *preconditioner = nullptr;  // no M is the identity
  const Constraints<Scalar, Exec>*constraints, *constraints_of_M = nullptr;

  // PencilSurvey sets these.

  /// The square root of each row's weight, or 0 if it is not free. Neither x units nor K x / units depends on how the
  /// caller has scaled the unknowns.
  double* units = nullptr;
  double *units_of_K = nullptr, *units_of_M = nullptr;  // the same from one matrix alone
  double* amplitudes = nullptr;                         // of a random start
  bool all_free = false;
};

}  // namespace nonzero::detail
