// What the driver puts around an operator or a preconditioner for the time of a solve.
#pragma once

#include <nonzero/core/detail/constraints.hpp>

#include "core/permute.hpp"
#include "solvers/table_sums.hpp"

namespace nonzero::detail {

/// It only assigns, and can give the partial sums of x . y.
template <class Scalar, class Exec>
class SolveMap : public LinearMap<Scalar, Exec> {
 public:
  explicit SolveMap(Index n) : LinearMap<Scalar, Exec>(n, n) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const final {
    require_untransposed(op);
    if (!finish.only_scales() || finish.alpha != Scalar(1) || finish.beta != Scalar(0))
      fail("solve", "a solver's own map is asked for more than a product");
    const Index sums = assign(exec, x, y, finish.dots);
    return sums > 0 ? sums : UnfusedFinish<Scalar, Exec>::dots(exec, x, finish, y);
  }

  /// Returns how many partial sums it wrote to `dots`, if any.
  virtual Index assign(const Exec& exec, const Columns<const Scalar>& x, const Columns<Scalar>& y,
                       double* dots) const = 0;
};

/// A diagonal preconditioner in the solve's numbering.
template <class Scalar, class Exec>
class DiagonalMap final : public SolveMap<Scalar, Exec> {
 public:
  DiagonalMap(Index n, const Scalar* entries) : SolveMap<Scalar, Exec>(n), entries_(entries) {}

  Index assign(const Exec& exec, const Columns<const Scalar>& x, const Columns<Scalar>& y,
               double* /*dots*/) const override {
    const Scalar* const entries = entries_;
    for_each_element(
        "Nonzero::solver::diagonal", exec, y.rows, static_cast<int>(y.count),
        NONZERO_LAMBDA(Index i, int k) { y(i, k) = entries[i] * x(i, k); });
    return 0;
  }
  const Scalar* diagonal() const override { return entries_; }

 private:
  const Scalar* entries_;
};

/// Row i of `to` gets the row `source(i)` of `from`.
template <class Scalar, class Exec>
void gather_rows(const Exec& exec, const Numbering& source, const Columns<const Scalar>& from,
                 const Columns<Scalar>& to) {
  for_each_element(
      "Nonzero::solver::gather", exec, to.rows, static_cast<int>(to.count),
      NONZERO_LAMBDA(Index i, int k) { to(i, k) = from(source(i), k); });
}

/// Any other preconditioner, which goes to the caller's numbering and back at each application.
template <class Scalar, class Exec>
class PermutedMap final : public SolveMap<Scalar, Exec> {
 public:
  /// `room` has two vectors for each column.
  PermutedMap(const LinearMap<Scalar, Exec>& inner, const Numbering& callers_row, Scalar* room)
      : SolveMap<Scalar, Exec>(inner.rows()), inner_(inner), callers_row_(callers_row), room_(room) {}

  Index assign(const Exec& exec, const Columns<const Scalar>& x, const Columns<Scalar>& y,
               double* /*dots*/) const override {
    const Columns<Scalar> given = side_by_side(room_, y.rows, y.count),
                          result = side_by_side(room_ + aligned_length(y.rows) * y.count, y.rows, y.count);
    move(exec, callers_row_.inverse(), x, given);
    inner_.apply(exec, Op::none, given.as_const(), {}, result);
    move(exec, callers_row_, result.as_const(), y);
    return 0;
  }

 private:
  static void move(const Exec& exec, const Numbering& source, const Columns<const Scalar>& from,
                   const Columns<Scalar>& to) {
    if (to.count > 1 || from.row_step != 1 || to.row_step != 1) return gather_rows(exec, source, from, to);
    permute<Scalar>(exec, to.rows, source, from.data, {{nullptr, to.data}});
  }

  const LinearMap<Scalar, Exec>& inner_;
  Numbering callers_row_;
  Scalar* room_;
};

/// P^H K P, for an x that is 0 on the constrained dofs. It borrows those for the tied values, which saves a copy.
template <class Scalar, class Exec>
class FreeMap final : public SolveMap<Scalar, Exec> {
 public:
  explicit FreeMap(const Constraints<Scalar, Exec>& constraints)
      : SolveMap<Scalar, Exec>(constraints.unconstrained().rows()), constraints_(constraints) {}

  Index assign(const Exec& exec, const Columns<const Scalar>& x, const Columns<Scalar>& y,
               double* dots) const override {
    const Columns<Scalar> borrowed{const_cast<Scalar*>(x.data), x.rows, x.count, x.row_step, x.column_step};
    if (constraints_.has_ties()) constraints_.impose(exec, nullptr, 0, borrowed);
    const Index sums = constraints_.unconstrained().apply(exec, Op::none, x, {.dots = dots}, y);
    constraints_.condense(exec, y);
    if (constraints_.has_ties()) constraints_.clear(exec, borrowed);
    return sums;
  }

 private:
  const Constraints<Scalar, Exec>& constraints_;
};

/// A preconditioner whose result is 0 on the constrained dofs, whatever it was built from.
template <class Scalar, class Exec>
class ClearedMap final : public SolveMap<Scalar, Exec> {
 public:
  ClearedMap(const LinearMap<Scalar, Exec>& inner, const Constraints<Scalar, Exec>& constraints)
      : SolveMap<Scalar, Exec>(inner.rows()), inner_(inner), constraints_(constraints) {}

  Index assign(const Exec& exec, const Columns<const Scalar>& x, const Columns<Scalar>& y,
               double* /*dots*/) const override {
    inner_.apply(exec, Op::none, x, {}, y);
    constraints_.clear(exec, y);
    return 0;
  }

 private:
  const LinearMap<Scalar, Exec>& inner_;
  const Constraints<Scalar, Exec>& constraints_;
};

/// W A, for a diagonal W of weights.
template <class Scalar, class Exec>
class WeightedRows final : public SolveMap<Scalar, Exec> {
 public:
  WeightedRows(const LinearMap<Scalar, Exec>& A, const Scalar* weights)
      : SolveMap<Scalar, Exec>(A.rows()), A_(A), weights_(weights) {}

  Index assign(const Exec& exec, const Columns<const Scalar>& x, const Columns<Scalar>& y,
               double* /*dots*/) const override {
    A_.apply(exec, Op::none, x, {}, y);
    return DiagonalMap<Scalar, Exec>(y.rows, weights_).assign(exec, y.as_const(), y, nullptr);
  }

 private:
  const LinearMap<Scalar, Exec>& A_;
  const Scalar* weights_;
};

/// M W^-1, the preconditioner for that. M may be null.
template <class Scalar, class Exec>
class UnweightedRows final : public AssigningMap<Scalar, Exec> {
 public:
  /// `room` has one vector if there is an M.
  UnweightedRows(Index n, const LinearMap<Scalar, Exec>* M, const Scalar* weights, Scalar* room)
      : AssigningMap<Scalar, Exec>(n), M_(M), weights_(weights), room_(room) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    const Scalar* const weights = weights_;
    Scalar* const to = M_ != nullptr ? room_ : y;
    for_each(
        "Nonzero::solver::unweight", exec, this->rows(),
        NONZERO_LAMBDA(Index i) { to[i] = x[i] / real_part(weights[i]); });
    if (M_ != nullptr) (*M_)(exec, to, y);
  }

 private:
  const LinearMap<Scalar, Exec>* M_;
  const Scalar* weights_;
  Scalar* room_;
};

}  // namespace nonzero::detail
