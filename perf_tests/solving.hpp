// What the benchmark knows of a solver, ours or a peer's.
#pragma once

#include "kernel.hpp"
#include "options.hpp"

namespace bench {

/// A x = b as bare arrays. The product's own x and y are free for a peer to use, as are r and z.
struct RawSystem {
  RawProduct product;
  const void *b, *inverse_diagonal;  // the last only for Jacobi
  void *x, *r, *z;
  const Options& options;
};

struct Outcome {
  int iterations = 0;
  std::string status = {};
  std::vector<double> history = {};  // the relative residual, from iteration 0
};

struct Solve {
  std::function<Outcome(bool with_history)> run;  // from x = 0
  double matrix_bytes = 0;
  std::string note = {}, report = {};
  std::function<void()> update = {};  // gives the preconditioner new values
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
