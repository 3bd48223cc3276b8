// What the benchmark knows of a kernel, ours or a peer's.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "world.hpp"

namespace bench {

/// In the order of the report: ours, then the peers.
inline constexpr std::array<std::string_view, 15> kernel_names = {
    "crs",          "crs-portable",   "coo", "ell",   "sellp", "hyb", "bsr", "tuned", "cusparse-csr", "cusparse-sell",
    "cusparse-bsr", "kokkos-kernels", "mkl", "petsc", "hypre"};

inline bool is_peer(std::string_view kernel) {
  return std::find(std::find(kernel_names.begin(), kernel_names.end(), "cusparse-csr"), kernel_names.end(), kernel) !=
         kernel_names.end();
}

/// A matrix and its vectors as bare arrays, in the default execution space's memory.
struct RawProduct {
  int rows, cols, entries, block;  // on this rank; the columns are global
  int first_row, first_col;
  const int *offsets, *columns;
  const void *values, *x;
  void* y;
  bool single, complex, symmetric;
  void* stream;  // on CUDA

  std::size_t scalar_size() const { return std::size_t{single ? 4U : 8U} * (complex ? 2 : 1); }
  double crs_bytes() const { return static_cast<double>(scalar_size() + 4) * entries + 4.0 * rows; }
};

struct Kernel {
  std::function<void()> run;  // enqueues y = A x
  double matrix_bytes = 0;    // of values and indices, that one product reads
  std::string note = {}, report = {};
  std::function<void()> update = {};  // takes new values, for a kernel that keeps a copy
};

struct Unsuited : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The ways to set one kernel up, of which the fastest is kept. None: this build lacks the kernel. A way that
/// does not suit the matrix throws Unsuited.
using Setups = std::vector<std::function<Kernel()>>;

Setups cusparse_csr(const RawProduct& product);
Setups cusparse_sell(const RawProduct& product);
Setups cusparse_bsr(const RawProduct& product);
Setups kokkos_kernels(const RawProduct& product);
Setups mkl(const RawProduct& product);
Setups petsc(const RawProduct& product);

inline Setups peer_products(std::string_view peer, const RawProduct& product) {
  if (peer == "petsc") return petsc(product);
  if (peer == "hypre") throw Unsuited("it is a peer for solve only");
  if (world().size > 1) throw Unsuited("it does not run on several ranks");
  if (peer == "cusparse-csr") return cusparse_csr(product);
  if (peer == "cusparse-sell") return cusparse_sell(product);
  if (peer == "cusparse-bsr") return cusparse_bsr(product);
  return peer == "mkl" ? mkl(product) : kokkos_kernels(product);
}

}  // namespace bench
