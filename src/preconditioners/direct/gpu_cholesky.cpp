#include "preconditioners/direct/gpu_cholesky.hpp"

#ifdef NONZERO_HAS_CUDSS
#include <cudss.h>

#include <array>
#include <climits>
#include <nonzero/core/error.hpp>
#include <numeric>
#endif

namespace nonzero::detail {

#ifdef NONZERO_HAS_CUDSS

namespace {

static_assert(CUDSS_VERSION >= 700, "Nonzero needs cuDSS 0.7 or later; or set NONZERO_USE_CUDSS=OFF");

#if CUDSS_VERSION >= 800
constexpr auto real_type = CUDSS_R_64F;
#define NONZERO_INDEX_TYPES CUDSS_R_32I, CUDSS_R_32I
#else
constexpr auto real_type = CUDA_R_64F;
#define NONZERO_INDEX_TYPES CUDA_R_32I
#endif

void require_cudss(cudssStatus_t status) {
  if (status == CUDSS_STATUS_ALLOC_FAILED) throw Failure(Cause::memory, "nonzero::Direct: out of memory on the GPU");
  if (status != CUDSS_STATUS_SUCCESS)
    throw Failure(Cause::other, join("nonzero::Direct: it has met cuDSS' error ", static_cast<int>(status)));
}

void require_cuda(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) require_cudss(CUDSS_STATUS_ALLOC_FAILED);
  if (status != cudaSuccess) throw Failure(Cause::other, join("nonzero::Direct: ", cudaGetErrorString(status)));
}

/// One of cuDSS' objects, which `create(&object, arguments...)` makes.
template <class Object, class Create, class Destroy, class... Arguments>
auto owned(Create create, Destroy destroy, Arguments... arguments) {
  Object object = nullptr;
  require_cudss(create(&object, arguments...));
  return std::shared_ptr<std::remove_pointer_t<Object>>(object, destroy);
}

/// It grows, and then stays where it is.
template <class T>
class GpuArray {
 public:
  T* reserve(std::size_t count) {
    if (count > capacity_) {
      void* memory = nullptr;
      require_cuda(cudaMalloc(&memory, count * sizeof(T)));
      data_.reset(memory, cudaFree);
      capacity_ = count;
    }
    return static_cast<T*>(data_.get());
  }
  T* upload(const T* from, std::size_t count) {
    T* const to = reserve(count);
    require_cuda(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyHostToDevice));
    return to;
  }

 private:
  std::shared_ptr<void> data_;
  std::size_t capacity_ = 0;
};

bool has_positive_diagonal(const ScaledMatrix<double>& A) {
  std::size_t count = 0;
  for (std::size_t e = 0; e < A.values.size(); ++e) count += A.rows[e] == A.columns[e] && A.values[e] > 0 ? 1 : 0;
  return count == A.left.size();
}

class Cudss final : public GpuCholesky {
 public:
  std::optional<Pivoting> factor(const ScaledMatrix<double>& A) override {
    if (A.values.size() >= INT_MAX || !has_positive_diagonal(A)) return std::nullopt;
    try {
      double* const values = values_.upload(A.values.data(), A.values.size());
      if (!matrix_) analyse(A, values);
      int no_fault = 0;
      require_cudss(cudssDataSet(handle_.get(), data_.get(), CUDSS_DATA_INFO, &no_fault, sizeof no_fault));
      run(CUDSS_PHASE_FACTORIZATION, matrix_.get(), 1);
    } catch (const Failure& failure) {
      if (failure.cause != Cause::memory) throw;
      cudaGetLastError();  // or Kokkos would take it for its own
      return std::nullopt;
    }
    if (finding<int>(CUDSS_DATA_INFO) != 0) return std::nullopt;
    const std::int64_t bytes = finding<std::array<std::int64_t, 16>>(CUDSS_DATA_MEMORY_ESTIMATES)[0];
    return Pivoting{.entries = finding<std::int64_t>(CUDSS_DATA_LU_NNZ), .megabytes = bytes / 1000000};
  }

  void solve(double* x, int count) override {
    const std::size_t elements = rows_ * count;
    loads_.upload(x, elements);
    run(CUDSS_PHASE_SOLVE, matrix_.get(), count);
    require_cuda(cudaMemcpy(x, answers_.reserve(elements), elements * sizeof(double), cudaMemcpyDeviceToHost));
  }

  std::string describe() const override {
    return join("cuDSS ", CUDSS_VERSION_MAJOR, ".", CUDSS_VERSION_MINOR, ".", CUDSS_VERSION_PATCH);
  }

 private:
  void analyse(const ScaledMatrix<double>& A, double* values) {
    data_ = nullptr;
    handle_ = owned<cudssHandle_t>(cudssCreate, cudssDestroy);
    config_ = owned<cudssConfig_t>(cudssConfigCreate, cudssConfigDestroy);
    data_ = owned<cudssData_t>([&](cudssData_t* data) { return cudssDataCreate(handle_.get(), data); },
                               [handle = handle_](cudssData_t data) { cudssDataDestroy(handle.get(), data); });
    double least_pivot = 0;  // a replaced one would hide a singular matrix
    require_cudss(cudssConfigSet(config_.get(), CUDSS_CONFIG_PIVOT_EPSILON, &least_pivot, sizeof least_pivot));

    rows_ = std::ssize(A.left);
    std::vector<int> offsets(rows_ + 1);
    offsets[0] = 1;
    for (const int row : A.rows) ++offsets[row];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    const auto matrix = owned<cudssMatrix_t>(
        cudssMatrixCreateCsr, cudssMatrixDestroy, rows_, rows_, std::ssize(A.values),
        offsets_.upload(offsets.data(), offsets.size()), nullptr, columns_.upload(A.columns.data(), A.columns.size()),
        values, NONZERO_INDEX_TYPES, real_type, CUDSS_MTYPE_SPD, CUDSS_MVIEW_LOWER, CUDSS_BASE_ONE);
    run(CUDSS_PHASE_ANALYSIS, matrix.get(), 1);
    matrix_ = matrix;
  }

  /// Every phase takes the `count` columns, though only a solve reads them.
  void run(cudssPhase_t phase, cudssMatrix_t matrix, int count) {
    const auto columns_in = [&](GpuArray<double>& array) {
      return owned<cudssMatrix_t>(cudssMatrixCreateDn, cudssMatrixDestroy, rows_, count, rows_,
                                  array.reserve(rows_ * count), real_type, CUDSS_LAYOUT_COL_MAJOR);
    };
    const auto x = columns_in(answers_), b = columns_in(loads_);
    require_cudss(cudssExecute(handle_.get(), phase, config_.get(), data_.get(), matrix, x.get(), b.get()));
    require_cuda(cudaStreamSynchronize(nullptr));
  }

  template <class T>
  T finding(cudssDataParam_t which) const {
    T value{};
    std::size_t written = 0;
    require_cudss(cudssDataGet(handle_.get(), data_.get(), which, &value, sizeof value, &written));
    return value;
  }

  std::int64_t rows_ = 0;
  GpuArray<int> offsets_, columns_;
  GpuArray<double> values_, loads_, answers_;
  std::shared_ptr<cudssContext> handle_;
  std::shared_ptr<cudssConfig> config_;
  std::shared_ptr<cudssData> data_;
  std::shared_ptr<cudssMatrix> matrix_;  // once it is analysed
};

#undef NONZERO_INDEX_TYPES

}  // namespace

std::unique_ptr<GpuCholesky> GpuCholesky::create() { return std::make_unique<Cudss>(); }
bool GpuCholesky::is_built() { return true; }

#else

std::unique_ptr<GpuCholesky> GpuCholesky::create() { return nullptr; }
bool GpuCholesky::is_built() { return false; }

#endif

}  // namespace nonzero::detail
