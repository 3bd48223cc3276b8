// The layouts' kernels for one CPU thread. They are compiled once for each instruction set, free of Kokkos,
// and picked at run time, so that one binary is fast on every node.
#pragma once

#include <cstdint>
#include <nonzero/core/config.hpp>
#include <nonzero/core/detail/finish.hpp>

#include "core/half.hpp"
#include "layouts/diagonals/format.hpp"
#include "layouts/rows/format.hpp"
#include "layouts/slices/format.hpp"

namespace nonzero::detail {

template <class Value, class Scalar>
struct CpuProduct : ColumnOperands<Scalar> {
  const Value* values;
};

/// y = alpha A x + beta y, for an even number of interleaved columns.
template <class Value, class Scalar>
struct CpuColumns {
  const Value* values;
  const Scalar* x;
  Scalar* y;
  std::int64_t count, x_pitch, y_pitch;
  Scalar alpha, beta;
};

/// Each does the part of a product from `begin` to `end`, in its layout's own unit. Only the first is there for values
/// of 16 bits, and only for those does it take blocks. Without blocks it takes whole windows.
template <class Value, class Scalar>
struct CpuKernels {
  template <class View, class Operands = CpuProduct<Value, Scalar>>
  using Kernel = void (*)(const View& layout, const Operands& product, std::int64_t begin, std::int64_t end);

  Kernel<SlicesView> slices;
  Kernel<DiagonalsView> diagonals;
  Kernel<RowsView> rows;
  Kernel<RowsView, CpuColumns<Value, Scalar>> rows_columns;
};

/// `none` runs the kernels written for GPUs, which lets a machine without one test them.
enum class InstructionSet { none, portable, avx2, avx512 };

template <class Value, class Scalar, InstructionSet Set>
const CpuKernels<Value, Scalar>* cpu_kernels_for();

InstructionSet best_instruction_set();

InstructionSet instruction_set_in_use();

/// For tests. `set` must be no better than the best.
void use_instruction_set(InstructionSet set);

/// Null for InstructionSet::none.
template <class Value, class Scalar>
const CpuKernels<Value, Scalar>* cpu_kernels();

}  // namespace nonzero::detail

// X(values, vectors) for the precisions of this build.
#if NONZERO_HAS_FLOAT && NONZERO_HAS_DOUBLE
#define NONZERO_FOR_PRECISIONS(X) X(float, float) X(float, double) X(double, double)
#elif NONZERO_HAS_FLOAT
#define NONZERO_FOR_PRECISIONS(X) X(float, float)
#else
#define NONZERO_FOR_PRECISIONS(X) X(double, double)
#endif
