// The layouts' kernels for one CPU thread. They are compiled once for each instruction set, free of Kokkos,
// and picked at run time, so that one binary is fast on every node.
#pragma once

#include <cstdint>

#include "layouts/diagonals/format.hpp"
#include "layouts/rows/format.hpp"
#include "layouts/slices/format.hpp"

namespace nonzero::detail {

template <class Scalar>
struct HostProduct {
  const Scalar* values;
  Scalar alpha;
  const Scalar* x;
  Scalar beta;
  Scalar* y;
};

/// Each does the part of a product from `begin` to `end`, in its layout's own unit.
template <class Scalar>
struct HostKernels {
  template <class View>
  using Kernel = void (*)(const View& layout, const HostProduct<Scalar>& product, std::int64_t begin, std::int64_t end);

  Kernel<SlicesView> slices;
  Kernel<DiagonalsView> diagonals;
  Kernel<RowsView> rows;
};

/// `none` runs the kernels written for GPUs, which lets a machine without one test them.
enum class InstructionSet { none, portable, avx2, avx512 };

template <class Scalar, InstructionSet Set>
const HostKernels<Scalar>* host_kernels_for();

InstructionSet best_instruction_set();

/// For tests. `set` must be no better than the best.
void use_instruction_set(InstructionSet set);

/// Null for InstructionSet::none.
template <class Scalar>
const HostKernels<Scalar>* host_kernels();

}  // namespace nonzero::detail
