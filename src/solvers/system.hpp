// A x = b during one solve: the iterate and its true residual, in the numbering in which A is fastest.
#pragma once

#include <algorithm>
#include <nonzero/core/operator.hpp>

#include "solvers/workspace.hpp"

namespace nonzero::detail {

/// A power of two near `norm`, whose inverse is one too.
inline double unit_of(double norm) { return std::ldexp(1.0, std::clamp(std::ilogb(norm), -1000, 1000)); }

/// A diagonal preconditioner in the solve's numbering.
template <class Scalar, class Exec>
class DiagonalMap final : public AssigningMap<Scalar, Exec> {
 public:
  DiagonalMap(Index n, const Scalar* entries) : AssigningMap<Scalar, Exec>(n), entries_(entries) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    multiply_elements(exec, this->rows(), entries_, x, y);
  }
  const Scalar* diagonal() const override { return entries_; }

 private:
  const Scalar* entries_;
};

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
struct LinearSystem {
  using Map = LinearMap<Scalar, Exec>;

  struct Residual {
    double plain, measured;
  };

  const Exec& exec;
  const Ranks* ranks;
  Index n;
  const Map *A, *M;  // M may be null
  Strided<const Scalar> b;
  bool measure_preconditioned = false;

  Numbering callers_row = {};
  std::optional<DiagonalMap<Scalar, Exec>> reordered_M = {};
  Scalar *x = nullptr, *next = nullptr, *r = nullptr, *z = nullptr;  // z is M r, or r

  /// Any other preconditioner than a diagonal one would have to be permuted in each iteration, at the same cost as A.
  void prepare(Workspace<Exec>& memory) {
    for (Scalar** vector : {&x, &next, &r}) *vector = memory.template take<Scalar>(n);
    z = r;
    const bool reorder = A->numbering().image != nullptr && (M == nullptr || M->diagonal() != nullptr);
    Scalar* const entries = memory.template take<Scalar>(reorder && M != nullptr ? n : 0);
    memory.require(ranks);
    if (!reorder) return;
    callers_row = A->numbering();
    A = &A->native();
    if (M == nullptr) return;
    gather({M->diagonal(), n}, entries);
    M = &reordered_M.emplace(n, entries);
  }

  /// From now on the residual that counts is M r.
  void precondition_residual(Workspace<Exec>& memory) {
    z = memory.template take<Scalar>(n);
    memory.require(ranks);
    measure_preconditioned = true;
  }

  void gather(const Strided<const Scalar>& from, Scalar* to) const {
    const Numbering row = callers_row;
    for_each(
        "Nonzero::solver::gather", exec, n, NONZERO_LAMBDA(Index i) { to[i] = from[row(i)]; });
  }

  void scatter(const Scalar* from, const Strided<Scalar>& to) const {
    const Numbering row = callers_row;
    for_each(
        "Nonzero::solver::scatter", exec, n, NONZERO_LAMBDA(Index i) { to[row(i)] = from[i]; });
  }

  /// Sets r and z for the iterate `at` and its `product` with A, or for 0 if both are null. The product may be in r.
  /// The norms are not finite unless `at` is.
  Residual residual(const Scalar* at, const Scalar* product) const {
    const Numbering row = callers_row;
    const Strided<const Scalar> given = b;
    Scalar* const result = r;

    const double plain = sum_over<Norm>(
                             "Nonzero::solver::residual", exec, ranks, n,
                             NONZERO_LAMBDA(Index i, Norm & norm) {
                               result[i] = at == nullptr ? given[row(i)] : given[row(i)] - product[i];
                               norm.add(at == nullptr || is_finite(at[i]) ? result[i] : at[i]);
                             })
                             .value();
    if (!measure_preconditioned || !is_finite(plain)) return {plain, plain};
    const double unit = sizeof(real_t<Scalar>) == 8 ? unit_of(plain) : 1;  // M may work in float
    scale(r, 1 / unit);
    (*M)(exec, r, z);
    scale(r, unit);
    scale(z, unit);
    return {plain, norm_over(exec, ranks, Strided<const Scalar>{z, n})};
  }

  /// v = factor v + base, if there is one. The factor need not fit in a float.
  void scale(Scalar* v, double factor, const Scalar* base = nullptr) const {
    for_each(
        "Nonzero::solver::scale", exec, n, NONZERO_LAMBDA(Index i) {
          v[i] = Scalar(widen<double>(v[i]) * factor) + (base == nullptr ? Scalar(0) : base[i]);
        });
  }
};

}  // namespace nonzero::detail
