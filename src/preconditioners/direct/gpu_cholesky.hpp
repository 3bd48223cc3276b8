// Cholesky's factors on the GPU, by cuDSS. The matrix and the vectors are given on the host. Free of Kokkos.
//
// Other matrices are left to MUMPS. cuDSS seeks a pivot only within a small block and replaces a tiny one, so on an
// indefinite matrix it can neither tell a singular one nor count the negative eigenvalues.
#pragma once

#include <memory>
#include <string>

#include "preconditioners/direct/pivoting.hpp"
#include "preconditioners/direct/scaled_matrix.hpp"

namespace nonzero::detail {

class GpuCholesky {
 public:
  /// Null if Nonzero was built without cuDSS.
  static std::unique_ptr<GpuCholesky> create();
  static bool is_built();

  virtual ~GpuCholesky() = default;

  /// Of a symmetric A. The first call analyses the pattern, and later ones have the same. It returns nothing if A is
  /// not positive definite, or if the factors do not fit the GPU.
  virtual std::optional<Pivoting> factor(const ScaledMatrix<double>& A) = 0;

  /// In place, for columns that follow each other.
  virtual void solve(double* x, int count) = 0;

  virtual std::string describe() const = 0;
};

}  // namespace nonzero::detail
