#include <Kokkos_Core.hpp>
#include <algorithm>
#include <limits>
#include <nonzero/core/detail/gpu_runtime.hpp>
#include <nonzero/core/error.hpp>

namespace nonzero::detail {

#if defined(KOKKOS_ENABLE_CUDA)

static void require_runtime(cudaError_t status) {
  if (status != cudaSuccess) throw Failure(Cause::other, join("CUDA finds no device: ", cudaGetErrorString(status)));
}

Gpu describe_gpu() {
  const cudaDeviceProp card = Kokkos::Cuda().cuda_device_prop();
  return {card.name,
          Kokkos::Cuda().cuda_device(),
          {card.maxThreadsPerMultiProcessor, card.maxBlocksPerMultiProcessor, card.sharedMemPerMultiprocessor}};
}

double free_gpu_memory() {
  std::size_t free = 0, total = 0;
  require_runtime(cudaMemGetInfo(&free, &total));
  return static_cast<double>(free);
}

Reach reach_of(const void* pointer) {
  cudaPointerAttributes found{};
  if (cudaPointerGetAttributes(&found, pointer) == cudaSuccess)
    return {.host = found.type != cudaMemoryTypeDevice, .gpu = found.devicePointer != nullptr};
  cudaGetLastError();  // the runtime cannot tell, which is no error of the caller's
  return {};
}

int count_gpus() {
  int count = 0;
  require_runtime(cudaGetDeviceCount(&count));
  return count;
}

int current_gpu() {
  int device = 0;
  require_runtime(cudaGetDevice(&device));
  return device;
}

#elif defined(KOKKOS_ENABLE_HIP)

static void require_runtime(hipError_t status) {
  if (status != hipSuccess) throw Failure(Cause::other, join("HIP finds no device: ", hipGetErrorString(status)));
}

Gpu describe_gpu() {
  const hipDeviceProp_t& card = Kokkos::HIP::hip_device_prop();
  return {card.name,
          Kokkos::HIP().hip_device(),
          {card.maxThreadsPerMultiProcessor, amd_compute_unit.teams, card.maxSharedMemoryPerMultiProcessor}};
}

double free_gpu_memory() {
  std::size_t free = 0, total = 0;
  require_runtime(hipMemGetInfo(&free, &total));
  return static_cast<double>(free);
}

/// The hardware's atomic additions do nothing in fine-grained memory. Kokkos allocates none.
static bool is_coarse_grained(const void* pointer, const hipPointerAttribute_t& found) {
  if (found.isManaged == 0)
    return found.type == hipMemoryTypeDevice || (found.allocationFlags & hipHostMallocNonCoherent) != 0;
  hipMemRangeCoherencyMode mode = hipMemRangeCoherencyModeIndeterminate;
  require_runtime(hipMemRangeGetAttribute(&mode, sizeof mode, hipMemRangeAttributeCoherencyMode, pointer, 1));
  return mode == hipMemRangeCoherencyModeCoarseGrain;
}

Reach reach_of(const void* pointer) {
  hipPointerAttribute_t found{};
  if (hipPointerGetAttributes(&found, pointer) != hipSuccess) {
    static_cast<void>(hipGetLastError());  // before ROCm 6, ordinary host memory is an error
    return {.gpu = false};
  }
#ifdef KOKKOS_ARCH_AMD_GFX942_APU
  constexpr bool is_one_memory = true;
#else
  constexpr bool is_one_memory = false;
#endif
  return {.host = is_one_memory || found.isManaged != 0 || found.type != hipMemoryTypeDevice,
          .gpu = is_one_memory || (found.devicePointer != nullptr && is_coarse_grained(pointer, found))};
}

int count_gpus() {
  int count = 0;
  require_runtime(hipGetDeviceCount(&count));
  return count;
}

int current_gpu() {
  int device = 0;
  require_runtime(hipGetDevice(&device));
  return device;
}

#elif defined(KOKKOS_ENABLE_SYCL)

static sycl::queue default_queue() { return Kokkos::DefaultExecutionSpace().sycl_queue(); }

Gpu describe_gpu() {
  const sycl::device card = default_queue().get_device();
  // Kokkos::device_id() aborts once an instance other than the default one has ended.
  const std::vector<sycl::device> all = Kokkos::Impl::get_sycl_devices();
  const auto number = static_cast<int>(std::find(all.begin(), all.end(), card) - all.begin());
  // SYCL has no launch bounds, so it is enough that one team fits.
  return {card.get_info<sycl::info::device::name>(),
          number,
          {static_cast<int>(card.get_info<sycl::info::device::max_work_group_size>()), 1,
           card.get_info<sycl::info::device::local_mem_size>()}};
}

double free_gpu_memory() {
  const sycl::device card = default_queue().get_device();
  return static_cast<double>(card.has(sycl::aspect::ext_intel_free_memory)
                                 ? card.get_info<sycl::ext::intel::info::device::free_memory>()
                                 : card.get_info<sycl::info::device::global_mem_size>());
}

Reach reach_of(const void* pointer) {
  const sycl::usm::alloc kind = sycl::get_pointer_type(pointer, default_queue().get_context());
  return {.host = kind != sycl::usm::alloc::device, .gpu = kind != sycl::usm::alloc::unknown};
}

int count_gpus() { return static_cast<int>(Kokkos::Impl::get_sycl_devices().size()); }

int current_gpu() { return -1; }

#else

Gpu describe_gpu() { return {"", -1, multiprocessor_of(0)}; }
double free_gpu_memory() { return std::numeric_limits<double>::infinity(); }
Reach reach_of(const void* /*pointer*/) { return {}; }
int count_gpus() { return 0; }
int current_gpu() { return -1; }

#endif

}  // namespace nonzero::detail
