// What the benchmark knows of a kernel, ours or a peer's.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "options.hpp"
#include "world.hpp"

namespace bench {

/// In the order of the report: ours, then the peers.
inline constexpr std::array<std::string_view, 16> kernel_names = {"crs",
                                                                  "crs-portable",
                                                                  "coo",
                                                                  "ell",
                                                                  "sellp",
                                                                  "hyb",
                                                                  "bsr",
                                                                  "tuned",
                                                                  "cusparse-csr",
                                                                  "cusparse-sell",
                                                                  "cusparse-bsr",
                                                                  "cusparse-plain",
                                                                  "kokkos-kernels",
                                                                  "mkl",
                                                                  "petsc",
                                                                  "hypre"};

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
  int vectors;   // the columns of x and y
  bool transposed;
  const void* x_right;  // several columns: x has them in Layout::left, and this is a copy in the other

  int x_length() const { return transposed ? rows : cols; }
  int y_length() const { return transposed ? cols : rows; }
  const void* x_in(Layout layout) const { return layout == Layout::left ? x : x_right; }
  /// The distance between the columns of a left layout, or the rows of a right one.
  int pitch(Layout layout, int length) const { return layout == Layout::left ? length : vectors; }
  /// Those that a peer should try.
  std::vector<Layout> layouts() const {
    return vectors == 1 ? std::vector{Layout::left} : std::vector{Layout::left, Layout::right};
  }
  /// For the end of a way's note.
  std::string note_on(Layout layout) const { return vectors == 1 ? "" : std::string(", layout ") + name_of(layout); }

  std::size_t scalar_size() const { return std::size_t{single ? 4U : 8U} * (complex ? 2 : 1); }
  double crs_bytes() const { return static_cast<double>(scalar_size() + 4) * entries + 4.0 * rows; }
};

struct Kernel {
  std::function<void()> run;  // enqueues y = A x
  double matrix_bytes = 0;    // of values and indices, that one product reads
  std::string note = {}, report = {};
  std::function<void()> update = {};  // takes new values, for a kernel that keeps a copy
  Layout layout = Layout::left;       // in which it writes y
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
/// The untransposed product of a transposed copy: what a transposed product costs if it is no harder than a plain one.
Setups cusparse_plain(const RawProduct& product);
Setups kokkos_kernels(const RawProduct& product);
Setups mkl(const RawProduct& product);
Setups petsc(const RawProduct& product);

inline Setups peer_products(std::string_view peer, const RawProduct& product) {
  if (peer == "cusparse-plain" && !product.transposed) throw Unsuited("it is a peer for --transpose only");
  if (peer == "petsc") return petsc(product);
  if (peer == "hypre") throw Unsuited("it is a peer for solve only");
  if (world().size > 1) throw Unsuited("it does not run on several ranks");
  if (peer == "cusparse-csr") return cusparse_csr(product);
  if (peer == "cusparse-sell") return cusparse_sell(product);
  if (peer == "cusparse-bsr") return cusparse_bsr(product);
  if (peer == "cusparse-plain") return cusparse_plain(product);
  return peer == "mkl" ? mkl(product) : kokkos_kernels(product);
}

}  // namespace bench
