// Flexible GMRES, up to its restart. It orthogonalizes by classical Gram-Schmidt done twice, which is as accurate
// as the modified form, and sums several products in one pass.
#pragma once

#include "solvers/steps.hpp"

namespace nonzero::detail {

inline constexpr int dots_at_once = 8;

template <class Scalar>
struct Dots {
  Dot<Scalar> with[dots_at_once];
};

struct GmresState : Progress {
  double norm_of_w = 0;
};

/// min |g - H y|, with H made triangular by Givens rotations as its columns come.
template <class Scalar>
struct LeastSquares {
  using Wide = wide_t<Scalar>;

  Index height;
  Wide *H, *g, *cosines;
  double* sines;

  KOKKOS_FUNCTION Wide& h(Index i, Index j) const { return H[j * height + i]; }

  /// Column j is in H, but for the real `below` that lies under its diagonal.
  KOKKOS_FUNCTION void add_column(Progress& progress, int j, double below) const {
    if (j == 0) g[0] = progress.residual;
    Norm column, pair;
    for (int i = 0; i < j; ++i) {
      const Wide upper = h(i, j), lower = h(i + 1, j);
      h(i, j) = conjugate(cosines[i]) * upper + sines[i] * lower;
      h(i + 1, j) = cosines[i] * lower - sines[i] * upper;
      column.add(h(i, j));
    }
    pair.add(h(j, j));
    pair.add(below);
    const double pivot = pair.value();
    if (!progress.require(is_finite(pivot) && is_finite(column.value()), Stop::not_finite)) return;
    if (!progress.require(pivot > 4 * epsilon<Scalar> * column.value(), Stop::breakdown)) return;
    cosines[j] = h(j, j) / pivot;
    sines[j] = below / pivot;
    h(j, j) = pivot;
    g[j + 1] = -sines[j] * g[j];
    g[j] *= conjugate(cosines[j]);
    progress.reach(sqrt(squared(g[j + 1])));
  }

  /// Leaves y in g.
  KOKKOS_FUNCTION void solve(int columns) const {
    for (int j = columns - 1; j >= 0; --j) {
      g[j] /= real_part(h(j, j));
      for (int i = 0; i < j; ++i) g[i] -= h(i, j) * g[j];
    }
  }
};

/// The sum of weights[k] times element i of vector k.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar combination(const Scalar* vectors, Index pitch, const wide_t<Scalar>* weights,
                                               int count, Index i) {
  Scalar sum = 0;
  for (int k = 0; k < count; ++k) sum += Scalar(weights[k]) * vectors[k * pitch + i];
  return sum;
}

template <class Scalar, class Exec, bool AsOnGpu>
std::vector<Progress> gmres(const Run<Scalar, Exec>& c) {
  using Wide = wide_t<Scalar>;
  using State = GmresState;
  const auto full_basis = static_cast<int>(std::min<double>(c.options.restart, c.global_rows));
  const Index m = std::min(full_basis, c.options.max_iterations);
  const Index pitch = (divide_up(c.n, 32) | 1) * 32;  // odd lines spread over the cache's sets
  auto& memory = c.workspace;
  Scalar* const V = memory.template take<Scalar>((m + 1) * pitch);
  Scalar* const Z = c.M != nullptr ? memory.template take<Scalar>(m * pitch) : V;
  const LeastSquares<Scalar> small{m + 1, memory.template take<Wide>((m + 1) * m), memory.template take<Wide>(m + 1),
                                   memory.template take<Wide>(m), memory.template take<double>(m)};
  Wide* const weights = memory.template take<Wide>(m);
  Scalar *const d = c.d, *const r = c.r;
  const Steps<Scalar, Exec, State, AsOnGpu> steps(c);

  steps.update(
      "Nonzero::gmres::start", NONZERO_LAMBDA(Index i, const State& s) { V[i] = r[i] / real_t<Scalar>(s.residual); });

  const auto iteration = [&](int j) {
    Scalar* const w = V + (j + 1) * pitch;
    c.precondition(V + j * pitch, Z + j * pitch);
    c.multiply(Z + j * pitch, w);

    for (const bool again : {false, true}) {
      // weights = V^H w, which add up to column j of H
      for (int first = 0; first <= j; first += dots_at_once) {
        const int count = std::min(dots_at_once, j + 1 - first);
        steps.template sum<Dots<Scalar>>(
            "Nonzero::gmres::project",
            NONZERO_LAMBDA(Index i, const State&, Dots<Scalar>& dots) {
              for (int k = 0; k < dots_at_once; ++k) {
                if (k < count) dots.with[k].add(V[(first + k) * pitch + i], w[i]);
              }
            },
            NONZERO_LAMBDA(State&, const Dots<Scalar>& dots) {
              for (int k = first; k < first + count; ++k) {
                weights[k] = dots.with[k - first].value();
                small.h(k, j) = again ? small.h(k, j) + weights[k] : weights[k];
              }
            });
      }
      if (again) break;
      steps.update(
          "Nonzero::gmres::orthogonalize",
          NONZERO_LAMBDA(Index i, const State&) { w[i] -= combination(V, pitch, weights, j + 1, i); });
    }
    steps.template sum<Norm>(
        "Nonzero::gmres::orthogonalize_again",
        NONZERO_LAMBDA(Index i, const State&, Norm& norm) {
          w[i] -= combination(V, pitch, weights, j + 1, i);
          norm.add(w[i]);
        },
        NONZERO_LAMBDA(State & s, const Norm& norm) {
          s.norm_of_w = norm.value();
          small.add_column(s, j, s.norm_of_w);
        });
    steps.update(
        "Nonzero::gmres::normalize",
        NONZERO_LAMBDA(Index i, const State& s) { w[i] = Scalar(Wide(w[i]) / s.norm_of_w); });
  };
  Progress last = steps.iterate(iteration, full_basis)[0];

  const int columns = last.iterations;
  for_each(
      "Nonzero::gmres::least_squares", c.exec, 1, NONZERO_LAMBDA(Index) { small.solve(columns); });
  for_each(
      "Nonzero::gmres::step", c.exec, c.n,
      NONZERO_LAMBDA(Index i) { d[i] = combination(Z, pitch, small.g, columns, i); });
  if (last.stop == Stop::not_yet && columns == full_basis) last.stop = Stop::basis_full;
  return {last};
}

template <class Scalar, class Exec, bool AsOnGpu>
inline constexpr Method<Scalar, Exec> gmres_method{.run = gmres<Scalar, Exec, AsOnGpu>,
                                                   .traits = {.minimizes_residual = true}};

}  // namespace nonzero::detail
