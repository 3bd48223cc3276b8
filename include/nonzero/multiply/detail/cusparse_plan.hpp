// cuSPARSE's product behind an interface that names neither cuSPARSE nor Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace nonzero::detail {

struct CusparseProblem {
  std::int64_t rows, cols, entries;
  const void *offsets, *columns, *values;
  bool wide_indices, double_precision, complex;
  bool transpose, conjugate;
};

struct CusparseOperands {
  void* stream;
  const void *alpha, *x, *beta;
  void* y;
};

/// The descriptors of one matrix and operation. Every call throws Error on a status other than success.
class CusparsePlan {
 public:
  CusparsePlan(const CusparseProblem& problem, const CusparseOperands& operands);

  std::size_t buffer_size(const CusparseOperands& operands) const;
  /// Ties `buffer` to the plan, which analyses the pattern into it.
  void preprocess(const CusparseOperands& operands, void* buffer);
  void multiply(const CusparseOperands& operands) const;

 private:
  struct Descriptors;
  std::shared_ptr<Descriptors> descriptors_;
};

/// A new thread starts on device 0, whichever one Kokkos uses.
void select_device(int device);

/// Frees the process's one cuSPARSE handle. A later plan would create it again.
void release_cusparse_handle() noexcept;

}  // namespace nonzero::detail
