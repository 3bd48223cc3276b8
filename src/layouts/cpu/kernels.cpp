// Compiled once for each value of NONZERO_INSTRUCTION_SET, with that set's flags.
#include "layouts/diagonals/cpu_kernel.hpp"
#include "layouts/rows/cpu_kernel.hpp"
#include "layouts/slices/cpu_kernel.hpp"

namespace nonzero::detail {

template <class Scalar, InstructionSet Set>
const HostKernels<Scalar>* host_kernels_for() {
  static constexpr HostKernels<Scalar> kernels{multiply_slices<Scalar>, multiply_diagonals<Scalar>,
                                               multiply_rows<Scalar>};
  return &kernels;
}

template const HostKernels<float>* host_kernels_for<float, InstructionSet::NONZERO_INSTRUCTION_SET>();
template const HostKernels<double>* host_kernels_for<double, InstructionSet::NONZERO_INSTRUCTION_SET>();

}  // namespace nonzero::detail
