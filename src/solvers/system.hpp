// A x = b during one solve: the iterate and its true residual, in the numbering in which A is fastest.
#pragma once

#include <algorithm>
#include <nonzero/core/operator.hpp>

#include "layouts/reordered_map.hpp"
#include "solvers/judge.hpp"

namespace nonzero::detail {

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

/// Any other preconditioner, which goes to the caller's numbering and back at each application.
template <class Scalar, class Exec>
class PermutedMap final : public AssigningMap<Scalar, Exec> {
 public:
  /// `room` has two vectors.
  PermutedMap(const LinearMap<Scalar, Exec>& inner, const Numbering& callers_row, Scalar* room)
      : AssigningMap<Scalar, Exec>(inner.rows()), inner_(inner), callers_row_(callers_row), room_(room) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    Scalar* const result = room_ + aligned_length(this->rows());
    permute<Scalar>(exec, this->rows(), callers_row_.inverse(), x, {{nullptr, room_}});
    inner_(exec, room_, result);
    permute<Scalar>(exec, this->rows(), callers_row_, result, {{nullptr, y}});
  }

 private:
  const LinearMap<Scalar, Exec>& inner_;
  Numbering callers_row_;
  Scalar* room_;
};

template <class Exec>
bool are_equal(const Exec& exec, const Numbering& a, const Numbering& b) {
  const Index count = a.nodes.count;
  return b.image != nullptr && a.nodes.block == b.nodes.block && a.nodes.first == b.nodes.first &&
         count == b.nodes.count &&
         first_difference(exec, Array<const int, Exec>(a.image, count), Array<const int, Exec>(b.image, count)) ==
             count;
}

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
struct LinearSystem {
  using Map = LinearMap<Scalar, Exec>;

  const Exec& exec;
  const Ranks* ranks;
  Index n;
  const Map *A, *M;  // M may be null
  Strided<const Scalar> b;
  bool measure_preconditioned = false;

  Numbering callers_row = {};
  std::optional<DiagonalMap<Scalar, Exec>> diagonal_M = {};
  std::optional<PermutedMap<Scalar, Exec>> permuted_M = {};
  Scalar *x = nullptr, *next = nullptr, *r = nullptr, *z = nullptr;  // z is M r, or r

  /// Takes the vectors, and goes over to the numbering of A.
  void prepare(Workspace<Exec>& memory) {
    for (Scalar** vector : {&x, &next, &r}) *vector = memory.template take<Scalar>(n);
    z = r;
    callers_row = A->numbering();
    const bool reordered = callers_row.image != nullptr;
    const bool m_differs = reordered && M != nullptr && !are_equal(exec, callers_row, M->numbering());
    Scalar* const room = memory.template take<Scalar>(!m_differs                 ? 0
                                                      : M->diagonal() != nullptr ? n
                                                                                 : 2 * aligned_length(n));
    memory.require(ranks);
    if (!reordered) return;
    A = &A->native();
    if (M == nullptr) return;
    if (!m_differs) {
      M = &M->native();
    } else if (M->diagonal() != nullptr) {
      gather({M->diagonal(), n}, room);
      M = &diagonal_M.emplace(n, room);
    } else {
      M = &permuted_M.emplace(*M, callers_row, room);
    }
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
