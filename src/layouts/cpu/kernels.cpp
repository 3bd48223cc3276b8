// Compiled once for each value of NONZERO_INSTRUCTION_SET, with that set's flags.
#include "layouts/diagonals/cpu_kernel.hpp"
#include "layouts/rows/cpu_columns.hpp"
#include "layouts/rows/cpu_kernel.hpp"
#include "layouts/slices/cpu_kernel.hpp"

namespace nonzero::detail {

template <class Value, class Scalar, InstructionSet Set>
const CpuKernels<Value, Scalar>* cpu_kernels_for() {
  if constexpr (std::is_same_v<Value, Half>) {
    static constexpr CpuKernels<Value, Scalar> kernels{multiply_slices_of_blocks<Scalar>, nullptr, nullptr, nullptr};
    return &kernels;
  } else {
    static constexpr CpuKernels<Value, Scalar> kernels{multiply_slices<Value, Scalar>,
                                                       multiply_diagonals<Value, Scalar>, multiply_rows<Value, Scalar>,
                                                       multiply_rows_columns<Value, Scalar>};
    return &kernels;
  }
}

#define NONZERO_INSTANTIATE(Value, Scalar) \
  template const CpuKernels<Value, Scalar>* cpu_kernels_for<Value, Scalar, InstructionSet::NONZERO_INSTRUCTION_SET>();
NONZERO_FOR_PRECISIONS(NONZERO_INSTANTIATE)
NONZERO_INSTANTIATE(Half, float)
NONZERO_INSTANTIATE(Half, double)

}  // namespace nonzero::detail
