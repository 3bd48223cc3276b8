#include <atomic>

#include "layouts/cpu/kernels.hpp"

namespace nonzero::detail {
namespace {

std::atomic<InstructionSet>& set_in_use() {
  static std::atomic<InstructionSet> set = best_instruction_set();
  return set;
}

}  // namespace

InstructionSet best_instruction_set() {
#ifdef NONZERO_X86_KERNELS
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) {
    return InstructionSet::avx512;
  }
  // Every processor with these two also converts numbers of 16 bits.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::portable;
}

InstructionSet instruction_set_in_use() { return set_in_use(); }

void use_instruction_set(InstructionSet set) { set_in_use() = set; }

template <class Value, class Scalar>
const CpuKernels<Value, Scalar>* cpu_kernels() {
  switch (set_in_use()) {
#ifdef NONZERO_X86_KERNELS
    case InstructionSet::avx512:
      return cpu_kernels_for<Value, Scalar, InstructionSet::avx512>();
    case InstructionSet::avx2:
      return cpu_kernels_for<Value, Scalar, InstructionSet::avx2>();
#endif
    case InstructionSet::none:
      return nullptr;
    default:
      return cpu_kernels_for<Value, Scalar, InstructionSet::portable>();
  }
}

#define NONZERO_INSTANTIATE(Value, Scalar) template const CpuKernels<Value, Scalar>* cpu_kernels();
NONZERO_FOR_PRECISIONS(NONZERO_INSTANTIATE)
NONZERO_INSTANTIATE(Half, float)
NONZERO_INSTANTIATE(Half, double)

}  // namespace nonzero::detail
