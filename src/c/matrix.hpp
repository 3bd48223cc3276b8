// What an nz_matrix is, whatever it was made from.
#pragma once

#include <nonzero/tuning/tuned_matrix.hpp>

#include "c/arrays.hpp"

namespace nonzero::c {

struct MatrixObject : Object {
  nz_type type = NZ_DOUBLE;
  Index rows = 0, cols = 0, entries = 0;
  Index tunings = 0, updates = 0;  // by which a solver knows that it has to follow
  std::string choice;
  std::shared_ptr<const detail::Ranks> ranks;

  virtual void tune(const Exec& exec, const TuneOptions& options) = 0;
};

template <class Scalar>
struct MatrixOf : MatrixObject {
  using Vector = Array<Scalar, Exec>;

  MatrixOf() { type = type_of<Scalar>; }

  virtual void multiply(const Exec& exec, Op op, Scalar alpha, const Vector& x, Scalar beta, const Vector& y) const = 0;

  /// `values` has `entries` elements, in the caller's order.
  virtual void update_values(const Exec& exec, const Vector& values) = 0;

  /// The array that `update_values` would copy to, if there is one.
  virtual Vector values() const { return {}; }

  virtual Operator<Scalar> as_operator() const = 0;
  virtual detail::MapPointer<Scalar, Exec> with_entries(const Exec& exec) = 0;
};

/// Calls `work(matrix)` with a shared_ptr to the MatrixOf that the handle stands for.
template <class Work>
void with_matrix(const Session& session, const nz_matrix* handle, const Work& work) {
  const auto any = session.find<MatrixObject>("A", handle);
  with_scalar(any->type, [&]<class Scalar>(Scalar) { work(std::static_pointer_cast<MatrixOf<Scalar>>(any)); });
}

}  // namespace nonzero::c
