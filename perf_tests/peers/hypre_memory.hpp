// Where hypre runs: on the host, or on the GPU if it was built for CUDA. The benchmark's own arrays are there too.
#pragma once

#include <HYPRE.h>
#include <HYPRE_utilities.h>

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "kernel.hpp"

#ifdef HYPRE_USING_CUDA
#include <cuda_runtime_api.h>

// Only hypre's internal headers declare them.
extern "C" HYPRE_Int hypre_SetUserDeviceMalloc(void (*allocate)(void**, std::size_t));
extern "C" HYPRE_Int hypre_SetUserDeviceMfree(void (*release)(void*));
#endif

namespace bench::hypre {

#ifdef HYPRE_USING_CUDA

inline constexpr bool on_gpu = true;

/// hypre's manual advises a pool, since its set-up allocates thousands of times. This one grows in the untimed runs,
/// and never shrinks.
class Pool {
 public:
  /// Null if the device is full.
  void* take(std::size_t bytes) {
    bytes = (bytes / alignment + 1) * alignment;
    auto hole = std::find_if(holes_.begin(), holes_.end(), [&](const auto& h) { return h.second >= bytes; });
    if (hole == holes_.end()) hole = grow(std::max(bytes, std::clamp(total_, least_growth, most_growth)));
    if (hole == holes_.end()) hole = grow(bytes);
    if (hole == holes_.end()) return nullptr;
    const auto [start, size] = *hole;
    holes_.erase(hole);
    if (size > bytes) holes_[start + bytes] = size - bytes;
    taken_[start] = bytes;
    return start;
  }

  void give_back(void* data) {
    auto piece = taken_.extract(static_cast<char*>(data));
    if (piece.empty()) return;
    const auto hole = holes_.insert(std::move(piece)).position;
    join_with_next(hole);
    if (hole != holes_.begin()) join_with_next(std::prev(hole));
  }

 private:
  using Pieces = std::map<char*, std::size_t>;  // their starts and sizes
  static constexpr std::size_t alignment = 256, least_growth = std::size_t{1} << 28, most_growth = std::size_t{1} << 32;

  /// Each chunk ends in unused bytes, so that no hole spans two.
  Pieces::iterator grow(std::size_t bytes) {
    void* chunk = nullptr;
    if (cudaMalloc(&chunk, bytes + alignment) != cudaSuccess) {
      cudaGetLastError();
      return holes_.end();
    }
    total_ += bytes;
    return holes_.emplace(static_cast<char*>(chunk), bytes).first;
  }

  void join_with_next(Pieces::iterator hole) {
    const auto next = std::next(hole);
    if (next == holes_.end() || hole->first + hole->second != next->first) return;
    hole->second += next->second;
    holes_.erase(next);
  }

  Pieces holes_, taken_;
  std::size_t total_ = 0;
};

inline Pool pool;

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA, under hypre: ") + cudaGetErrorString(status));
}

inline HYPRE_Int start() {
  HYPRE_Init();
  hypre_SetUserDeviceMalloc([](void** data, std::size_t bytes) { *data = pool.take(bytes); });
  hypre_SetUserDeviceMfree([](void* data) { pool.give_back(data); });
  HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
  HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
  HYPRE_SetSpGemmUseVendor(0);
  return HYPRE_SetUseGpuRand(1);
}

/// hypre has its own stream, which Kokkos does not wait for.
inline void wait() { check_cuda(cudaDeviceSynchronize()); }

template <class T>
void copy(const T* from, T* to, std::size_t count) {
  check_cuda(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault));
}

template <class T>
std::shared_ptr<T[]> allocate(std::size_t count) {
  void* data = nullptr;
  check_cuda(cudaMalloc(&data, (count + 1) * sizeof(T)));
  return {static_cast<T*>(data), [](T* last) { cudaFree(last); }};
}

#else

inline constexpr bool on_gpu = false;

inline HYPRE_Int start() { return HYPRE_Init(); }
inline void wait() {}

template <class T>
void copy(const T* from, T* to, std::size_t count) {
  std::copy_n(from, count, to);
}

template <class T>
std::shared_ptr<T[]> allocate(std::size_t count) {
  return std::make_unique<T[]>(count);
}

#endif

template <class T>
std::shared_ptr<T[]> uploaded(const std::vector<T>& list) {
  auto array = allocate<T>(list.size());
  copy(list.data(), array.get(), list.size());
  wait();
  return array;
}

}  // namespace bench::hypre
