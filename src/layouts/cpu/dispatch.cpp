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
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::portable;
}

void use_instruction_set(InstructionSet set) { set_in_use() = set; }

template <class Scalar>
const HostKernels<Scalar>* host_kernels() {
  switch (set_in_use()) {
#ifdef NONZERO_X86_KERNELS
    case InstructionSet::avx512:
      return host_kernels_for<Scalar, InstructionSet::avx512>();
    case InstructionSet::avx2:
      return host_kernels_for<Scalar, InstructionSet::avx2>();
#endif
    case InstructionSet::none:
      return nullptr;
    default:
      return host_kernels_for<Scalar, InstructionSet::portable>();
  }
}

template const HostKernels<float>* host_kernels();
template const HostKernels<double>* host_kernels();

}  // namespace nonzero::detail
