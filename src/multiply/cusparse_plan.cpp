// The library's only use of cuSPARSE.
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <mutex>
#include <nonzero/core/error.hpp>
#include <nonzero/multiply/detail/cusparse_plan.hpp>

namespace nonzero::detail {
namespace {

void check(cusparseStatus_t status, const char* call) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    fail("multiply", call, " returned ", cusparseGetErrorName(status), ": ", cusparseGetErrorString(status));
  }
}

/// The one handle, locked and set to a stream while this object lives.
class LockedHandle {
 public:
  explicit LockedHandle(void* stream) : lock_(mutex) {
    if (handle == nullptr) check(cusparseCreate(&handle), "cusparseCreate");
    cudaStream_t current = nullptr;  // asking is quicker than setting, which shows on small matrices
    check(cusparseGetStream(handle, &current), "cusparseGetStream");
    if (current != stream) check(cusparseSetStream(handle, static_cast<cudaStream_t>(stream)), "cusparseSetStream");
  }
  operator cusparseHandle_t() const { return handle; }

  static void release() noexcept {
    const std::lock_guard lock(mutex);
    if (handle != nullptr) cusparseDestroy(handle);
    handle = nullptr;
  }

 private:
  static inline std::mutex mutex;
  static inline cusparseHandle_t handle = nullptr;
  std::lock_guard<std::mutex> lock_;
};

cudaDataType data_type(const CusparseProblem& problem) {
  if (problem.complex) return problem.double_precision ? CUDA_C_64F : CUDA_C_32F;
  return problem.double_precision ? CUDA_R_64F : CUDA_R_32F;
}

cusparseOperation_t operation(const CusparseProblem& problem) {
  if (!problem.transpose) return CUSPARSE_OPERATION_NON_TRANSPOSE;
  return problem.conjugate && problem.complex ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE : CUSPARSE_OPERATION_TRANSPOSE;
}

}  // namespace

struct CusparsePlan::Descriptors {
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t x = nullptr, y = nullptr;
  cudaDataType type{};
  cusparseOperation_t op{};
  void* buffer = nullptr;

  Descriptors() = default;
  Descriptors(const Descriptors&) = delete;
  Descriptors& operator=(const Descriptors&) = delete;
  // A destructor has no caller to tell of a failure, and these free host memory only.
  ~Descriptors() {
    if (matrix != nullptr) cusparseDestroySpMat(matrix);
    if (x != nullptr) cusparseDestroyDnVec(x);
    if (y != nullptr) cusparseDestroyDnVec(y);
  }

  /// The three cusparseSpMV functions differ in their last argument only.
  template <class Function, class Last>
  void call(Function function, const char* name, const CusparseOperands& operands, Last last) const {
    check(cusparseDnVecSetValues(x, const_cast<void*>(operands.x)), "cusparseDnVecSetValues");
    check(cusparseDnVecSetValues(y, operands.y), "cusparseDnVecSetValues");
    const LockedHandle handle(operands.stream);
    check(function(handle, op, operands.alpha, matrix, x, operands.beta, y, type, CUSPARSE_SPMV_CSR_ALG1, last), name);
  }
};

CusparsePlan::CusparsePlan(const CusparseProblem& problem, const CusparseOperands& operands)
    : descriptors_(std::make_shared<Descriptors>()) {
  Descriptors& d = *descriptors_;
  d.type = data_type(problem);
  d.op = operation(problem);
  const cusparseIndexType_t index = problem.wide_indices ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  check(cusparseCreateCsr(&d.matrix, problem.rows, problem.cols, problem.entries, const_cast<void*>(problem.offsets),
                          const_cast<void*>(problem.columns), const_cast<void*>(problem.values), index, index,
                          CUSPARSE_INDEX_BASE_ZERO, d.type),
        "cusparseCreateCsr");
  check(
      cusparseCreateDnVec(&d.x, problem.transpose ? problem.rows : problem.cols, const_cast<void*>(operands.x), d.type),
      "cusparseCreateDnVec");
  check(cusparseCreateDnVec(&d.y, problem.transpose ? problem.cols : problem.rows, operands.y, d.type),
        "cusparseCreateDnVec");
}

std::size_t CusparsePlan::buffer_size(const CusparseOperands& operands) const {
  std::size_t size = 0;
  descriptors_->call(cusparseSpMV_bufferSize, "cusparseSpMV_bufferSize", operands, &size);
  return size;
}

void CusparsePlan::preprocess([[maybe_unused]] const CusparseOperands& operands, void* buffer) {
  descriptors_->buffer = buffer;
#if CUSPARSE_VERSION >= 12300  // CUDA 12.4
  descriptors_->call(cusparseSpMV_preprocess, "cusparseSpMV_preprocess", operands, buffer);
#endif
}

void CusparsePlan::multiply(const CusparseOperands& operands) const {
  descriptors_->call(cusparseSpMV, "cusparseSpMV", operands, descriptors_->buffer);
}

void select_device(int device) {
  int current = -1;
  cudaError_t status = cudaGetDevice(&current);
  if (status == cudaSuccess && current != device) status = cudaSetDevice(device);
  if (status != cudaSuccess) fail("multiply", "cannot select CUDA device ", device, ": ", cudaGetErrorString(status));
}

void release_cusparse_handle() noexcept { LockedHandle::release(); }

}  // namespace nonzero::detail
