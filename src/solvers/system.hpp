// A x = b during one solve: the iterate and its true residual, in the numbering in which A is fastest.
#pragma once

#include <algorithm>
#include <nonzero/core/operator.hpp>

#include "solvers/workspace.hpp"

namespace nonzero::detail {

/// A power of two near `norm`, whose inverse is one too.
inline double unit_of(double norm) { return std::ldexp(1.0, std::clamp(std::ilogb(norm), -1000, 1000)); }

/// From a row of the solve to the caller's.
struct CallersRow {
  const int* old_of_new = nullptr;
  int block = 1;

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index i) const {
    return old_of_new == nullptr ? i : Index(old_of_new[unsigned(i) / block]) * block + unsigned(i) % block;
  }
};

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
struct System {
  using Map = LinearMap<Scalar, Exec>;

  struct Residual {
    double plain, measured;
  };

  const Exec& exec;
  const Ranks* ranks;
  Index n;
  const Map *A, *M;  // M may be null
  bool measure_preconditioned;
  Strided<const Scalar> b;

  CallersRow callers_row = {};
  std::optional<DiagonalMap<Scalar, Exec>> reordered_M = {};
  Scalar *x = nullptr, *next = nullptr, *r = nullptr, *z = nullptr;  // z is M r, or r

  /// Any other preconditioner would have to be permuted in each iteration, at the same cost as A.
  void prepare(Workspace<Exec>& memory) {
    for (Scalar** vector : {&x, &next, &r}) *vector = memory.template take<Scalar>(n);
    z = measure_preconditioned ? memory.template take<Scalar>(n) : r;
    const typename Map::Reordering faster = A->reordering();
    const bool reorder = faster.map != nullptr && (M == nullptr || M->diagonal() != nullptr);
    Scalar* const entries = memory.template take<Scalar>(reorder && M != nullptr ? n : 0);
    memory.require(ranks);
    if (!reorder) return;
    A = faster.map;
    callers_row = {faster.old_of_new, faster.block};
    if (M == nullptr) return;
    gather({M->diagonal(), n}, entries);
    M = &reordered_M.emplace(n, entries);
  }

  void gather(const Strided<const Scalar>& from, Scalar* to) const {
    const CallersRow row = callers_row;
    for_each(
        "Nonzero::solver::gather", exec, n, NONZERO_LAMBDA(Index i) { to[i] = from[row(i)]; });
  }

  void scatter(const Scalar* from, const Strided<Scalar>& to) const {
    const CallersRow row = callers_row;
    for_each(
        "Nonzero::solver::scatter", exec, n, NONZERO_LAMBDA(Index i) { to[row(i)] = from[i]; });
  }

  /// Sets r and z for the iterate `at`, or for 0 if that is null. The norms are not finite unless `at` is.
  Residual residual(const Scalar* at) const {
    const CallersRow row = callers_row;
    const Strided<const Scalar> given = b;
    Scalar* const result = r;
    if (at != nullptr) A->apply(exec, Scalar(1), at, Scalar(0), r);
    const double plain = sum_over<Norm>(
                             "Nonzero::solver::residual", exec, ranks, n,
                             NONZERO_LAMBDA(Index i, Norm & norm) {
                               result[i] = at == nullptr ? given[row(i)] : given[row(i)] - result[i];
                               norm.add(at == nullptr || is_finite(at[i]) ? result[i] : at[i]);
                             })
                             .value();
    if (!measure_preconditioned || !is_finite(plain)) return {plain, plain};
    const double unit = sizeof(real_t<Scalar>) == 8 ? unit_of(plain) : 1;  // M may work in float
    scale(r, 1 / unit);
    M->apply(exec, Scalar(1), r, Scalar(0), z);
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
