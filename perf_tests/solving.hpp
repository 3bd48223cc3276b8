// What the benchmark knows of a solver, ours or a peer's.
#pragma once

#include "kernel.hpp"
#include "options.hpp"
#include "problems/mesh_of_rank.hpp"
#include "problems/rows.hpp"

namespace bench {

/// A x = b as bare arrays. The product's own x and y are free for a peer to use, as are r and z.
struct RawSystem {
  RawProduct product;
  int columns;                       // of b and x, one after the other
  const void *b, *inverse_diagonal;  // the last only for Jacobi
  void *x, *r, *z;
  const Table& near_null_space;  // on the host
  const MeshOfRank& mesh;        // the same, for auxiliary-space
  const Options& options;
  int ranks;

  RawSystem column(int k) const {
    const std::size_t offset = product.scalar_size() * product.rows * k;
    RawSystem one = *this;
    one.columns = 1;
    one.b = static_cast<const char*>(b) + offset;
    one.x = static_cast<char*>(x) + offset;
    return one;
  }
};

struct Outcome {
  int iterations = 0;
  std::string status = {};
  std::string cause = {};            // of a failure, if the solver names one
  std::vector<double> history = {};  // the relative residual, from iteration 0
  std::vector<double> eigenvalues = {}, claimed_residuals = {};
};

/// The most iterations of any column, the first failure, and the first column's history.
inline Outcome of_columns(int count, const std::function<Outcome(int)>& of_column) {
  Outcome all = of_column(0);
  for (int k = 1; k < count; ++k) {
    const Outcome next = of_column(k);
    all.iterations = std::max(all.iterations, next.iterations);
    if (all.status != "converged") continue;
    all.status = next.status;
    all.cause = next.cause;
  }
  return all;
}

/// Only `run` is always there.
struct Solve {
  std::function<Outcome(bool with_history)> run;  // from x = 0
  double matrix_bytes = 0;
  std::string note = {};
  std::function<std::string()> report = {};
  std::function<void()> update = {};                 // gives a tuned matrix and the preconditioner new values
  std::function<Outcome()> one_by_one = {};          // if `run` takes several columns at once
  std::function<void()> clear_x = {}, fetch_x = {};  // for a peer that has its own x; they are not timed
};

using SolveSetup = std::function<Solve()>;

/// The ways to set one solver up. None: this build lacks it. One that does not suit the options throws Unsuited.
using SolveSetups = std::vector<SolveSetup>;

/// Of petsc or hypre.
SolveSetups module_solves(std::string_view peer, const RawSystem& system);

/// On real vectors of one length.
struct Blas {
  std::function<double(const void* x, const void* y)> dot;
  std::function<void(const void* x, void* y)> copy;
  std::function<void(double a, const void* x, void* y)> add_to;         // y += a x
  std::function<void(const void* x, double a, void* y)> scale_and_add;  // y = x + a y
  std::function<void(const void* d, const void* x, void* y)> multiply;  // y_i = d_i x_i
};

Blas cublas(const RawProduct& product);
Blas kokkos_blas(const RawProduct& product);

/// CG as a textbook has it, on the fastest of `products`, with its scalars on the host.
SolveSetups textbook_cg(const RawSystem& system, const Setups& products, Blas (*blas)(const RawProduct&));

}  // namespace bench
