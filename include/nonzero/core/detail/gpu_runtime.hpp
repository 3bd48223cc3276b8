// What the library asks of CUDA's, HIP's or SYCL's runtime, about the GPU of Kokkos' default instance.
#pragma once

#include <nonzero/core/detail/multiprocessor.hpp>
#include <string>

namespace nonzero::detail {

struct Gpu {
  std::string name;
  int number;  // among those that `count_gpus` counts
  Multiprocessor multiprocessor;
};

/// Without a GPU, it has no name and the limits of an unknown card.
Gpu describe_gpu();

/// In bytes; infinite without a GPU. Some SYCL devices tell only their whole memory.
double free_gpu_memory();

/// Where the runtime cannot tell, both may use it.
struct Reach {
  bool host = true, gpu = true;
};

Reach reach_of(const void* pointer);

/// These two serve before Kokkos has started, which aborts for a GPU that is not there. They throw if there is none.
int count_gpus();
/// The one that this thread has chosen, or -1 if the runtime keeps no such choice.
int current_gpu();

}  // namespace nonzero::detail
