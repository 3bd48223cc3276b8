#include "preconditioners/amg/least_energy.hpp"

#include "preconditioners/amg/small_factor.hpp"
#include "preconditioners/amg/thin.hpp"
#include "sparse/product_kernels.hpp"

namespace nonzero::detail {
namespace {

constexpr int modes = rigid_motions, modes_squared = modes * modes;

/// Of conjugate gradients. With 4, a pinched cylinder takes a quarter more iterations, and with 8 no fewer.
constexpr int energy_steps = 6;

/// In squares, for each coarse node, whose energy is at most about 1. Less is rounding.
constexpr double least_gradient = 1e-24;

/// For each edge of P, a block of Q. Those of a node, one below the other, are an orthonormal basis of the coarse modes
/// that it reaches. A row may change by whatever is orthogonal to Q.
template <class Exec>
Buffer<double> bases_of_nodes(Context<Exec>& context, const NodeGraph<Exec>& P, const double* coarse_modes) {
  const auto all = context.template take<double>(P.edges() * modes_squared);
  double* const bases = all.data();
  const GraphView g = P.view();
  for_each(
      "Nonzero::Amg::bases", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        double gram[modes_squared] = {}, inverse[modes_squared];
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          const double* const U = coarse_modes + Index(g.columns[e]) * modes_squared;
          for (int r = 0; r < modes; ++r) {
            for (int k = r; k < modes; ++k) add_piece<modes>(gram + k * modes, U + r * modes + k, U + r * modes, 1, 0);
          }
        }
        factor_and_invert(gram, inverse, modes);
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          const double* const U = coarse_modes + Index(g.columns[e]) * modes_squared;
          for (int r = 0; r < modes; ++r) {
            double row[modes] = {};
            add_piece<modes>(row, U + r * modes, inverse, modes, modes);
            for (int k = 0; k < modes; ++k) bases[Index(e) * modes_squared + r * modes + k] = row[k];
          }
        }
      });
  return all;
}

/// C = A B on the pattern of C, which is that of B's own rows. A CPU's thread takes the rows of a block together. With
/// a `Block`, that is the size of A's blocks.
template <int Block, class Exec>
void multiply_on_pattern(const Exec& exec, const Blocks<const double>& A, const ExtendedBlocks<double>& B,
                         const Blocks<double>& C, const NodeGraph<Exec>& pattern) {
  const int shares = on_host<Exec> && Block > 0 ? 1 : A.height;
  for_each_in_lanes(
      "Nonzero::Amg::energy_product", exec, Index(pattern.rows.count) * shares, 0,
      NONZERO_LAMBDA(Index task, Lanes<Exec>) {
        constexpr int at_once = on_host<Exec> && Block > 0 ? Block : 1;
        const Index i = quotient(task, shares);
        const int first = static_cast<int>(task - i * shares), depth = Block > 0 ? Block : A.width;
        const GraphView& b = B.own.g;
        for (int e = 0; e < C.g.degree(i); ++e) {
          double sums[at_once][modes] = {};
          for (int k = 0; k < A.g.degree(i); ++k) {
            const int j = A.g.columns[A.g.offsets[i] + k], size = b.degree(j);
            const int place = place_in(b.columns + b.offsets[j], size, b.columns[b.offsets[i] + e]);
            if (place == size) continue;
            for (int r = 0; r < at_once; ++r) {
              add_piece<modes>(sums[r], A.row(i, first + r) + Index(k) * depth, B.row(j, 0) + Index(place) * modes,
                               depth, Index(size) * modes);
            }
          }
          for (int r = 0; r < at_once; ++r) {
            for (int c = 0; c < modes; ++c) C.row(i, first + r)[Index(e) * modes + c] = sums[r][c];
          }
        }
      });
}

/// Takes from a row of `degree` blocks its part along their `basis`.
KOKKOS_INLINE_FUNCTION void project_row(double* row, int degree, const double* basis) {
  double along[modes] = {};
  add_piece<modes>(along, row, basis, degree * modes, modes);
  for (int p = 0; p < degree * modes; ++p) {
    for (int k = 0; k < modes; ++k) row[p] -= along[k] * basis[p * modes + k];
  }
}

/// Given the product of A with the last direction: moves the residual by `step` times that, and puts the preconditioned
/// residual in its place. Returns the dot product of the two.
template <class Exec>
double precondition_residual(Context<Exec>& context, const LevelValues<double, Exec>& level, const double* bases,
                             double step, const Blocks<double>& product, double* residual) {
  const double* const factors = level.node_factors.data();
  const int n = level.block;
  return sum_over<double>(
      "Nonzero::Amg::energy_residual", context.exec, context.ranks_in_step(), product.g.rows,
      NONZERO_LAMBDA(Index i, double& sum) {
        const int degree = product.g.degree(i), length = degree * modes;
        double *const q = product.row(i, 0), *const r = residual + (q - product.values);
        for (int k = 0; k < n; ++k)
          project_row(q + k * length, degree, bases + Index(product.g.offsets[i]) * modes_squared);
        for (int p = 0; p < n * length; ++p) r[p] -= step * q[p];
        const double* const W = factors + i * n * n;
        for (int p = 0; p < length; p += modes) {
          double half[rigid_motions][modes] = {};  // W' r
          for (int k = 0; k < n; ++k) {
            for (int l = 0; l <= k; ++l) add_piece<modes>(half[k], W + l * n + k, r + l * length + p, 1, 0);
            for (int c = 0; c < modes; ++c) sum += squared(half[k][c]);
          }
          for (int k = 0; k < n; ++k) {
            double whole[modes] = {};
            add_piece<modes>(whole, W + k * n + k, half[k], n - k, modes);
            for (int c = 0; c < modes; ++c) q[k * length + p + c] = whole[c];
          }
        }
      });
}

}  // namespace

template <class Exec>
void minimize_energy(Context<Exec>& context, const LevelValues<double, Exec>& level, const NodeGraph<Exec>& P,
                     const Extension<Exec>& rows_of_P, const double* coarse_modes, double* start) {
  const Exec& exec = context.exec;
  const int block = level.block;
  const Index size = P.edges() * block * modes;
  const Buffer<double> bases = bases_of_nodes(context, P, coarse_modes), residual = context.filled(size, 0.0),
                       direction = context.filled(size, 0.0), product = context.template take<double>(size);
  double *const p = direction.data(), *const q = product.data();
  const Blocks<double> Q{P.view(), block, modes, q};
  const auto kernel = block == 3   ? multiply_on_pattern<3, Exec>
                      : block == 6 ? multiply_on_pattern<6, Exec>
                                   : multiply_on_pattern<0, Exec>;
  const auto multiply = [&](const double* values) {
    Buffer<double> arrived;
    kernel(exec, level.matrix(), rows_of_P.fetch(context, Blocks<const double>{Q.g, block, modes, values}, arrived), Q,
           P);
  };

  multiply(start);
  double step = 1, before = 0;
  for (int k = 0; k < energy_steps; ++k) {
    const double now = precondition_residual(context, level, bases.data(), step, Q, residual.data());
    if (!(now > least_gradient * static_cast<double>(P.columns.own.total()))) return;
    const double keep = k == 0 ? 0 : now / before;
    for_each(
        "Nonzero::Amg::energy_direction", exec, size, NONZERO_LAMBDA(Index e) { p[e] = q[e] + keep * p[e]; });
    multiply(p);
    const double energy = sum_over<double>(
        "Nonzero::Amg::energy", exec, context.ranks_in_step(), size,
        NONZERO_LAMBDA(Index e, double& sum) { sum += p[e] * q[e]; });
    if (!(energy > 0)) return;
    step = now / energy;
    before = now;
    for_each(
        "Nonzero::Amg::energy_step", exec, size, NONZERO_LAMBDA(Index e) { start[e] += step * p[e]; });
  }
}

#if NONZERO_HAS_FLOAT || NONZERO_HAS_DOUBLE
#define NONZERO_INSTANTIATE(Exec)                                                                         \
  template void minimize_energy(Context<Exec>&, const LevelValues<double, Exec>&, const NodeGraph<Exec>&, \
                                const Extension<Exec>&, const double*, double*);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)
#endif

}  // namespace nonzero::detail
