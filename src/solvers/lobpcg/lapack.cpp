// The one call to LAPACK, which is optional.
#include <algorithm>
#include <nonzero/core/error.hpp>

#include "solvers/lobpcg/dense.hpp"

#ifdef NONZERO_HAS_LAPACK
// The last two arguments are the lengths of the strings, which Fortran compilers append.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void dsygv_(const int* kind, const char* job, const char* triangle, const int* n, double* a, const int* lda,
                       double* b, const int* ldb, double* values, double* work, const int* work_size, int* info,
                       std::size_t, std::size_t);
extern "C" void zhegv_(const int* kind, const char* job, const char* triangle, const int* n, std::complex<double>* a,
                       const int* lda, std::complex<double>* b, const int* ldb, double* values,
                       std::complex<double>* work, const int* work_size, double* real_work, int* info, std::size_t,
                       std::size_t);
// NOLINTEND(readability-identifier-naming)
#endif

namespace nonzero::detail {

#ifdef NONZERO_HAS_LAPACK

void require_lapack(const char* /*function*/) {}

std::optional<Eigenpairs> hermitian_eigenpairs(Dense A, Dense B) {
  const int n = A.rows, kind = 1, work_size = 64 * n;
  std::vector<double> values(n), real_work(work_size);
  if (n == 0) return Eigenpairs{values, A};
  int info = 0;
  const auto is_real = [](const Dense& M) {
    return std::all_of(M.values.begin(), M.values.end(), [](auto x) { return x.imag() == 0; });
  };
  if (is_real(A) && is_real(B)) {
    std::vector<double> a, b;
    for (const auto& x : A.values) a.push_back(x.real());
    for (const auto& x : B.values) b.push_back(x.real());
    dsygv_(&kind, "V", "U", &n, a.data(), &n, b.data(), &n, values.data(), real_work.data(), &work_size, &info, 1, 1);
    A.values.assign(a.begin(), a.end());
  } else {
    std::vector<Dense::Number> work(work_size);
    zhegv_(&kind, "V", "U", &n, A.values.data(), &n, B.values.data(), &n, values.data(), work.data(), &work_size,
           real_work.data(), &info, 1, 1);
  }
  if (info != 0) return std::nullopt;
  return Eigenpairs{values, A};
}

#else

void require_lapack(const char* function) {
  fail(function, "it needs LAPACK, and this Nonzero was built without. Install LAPACK, and build Nonzero again");
}

std::optional<Eigenpairs> hermitian_eigenpairs(Dense /*A*/, Dense /*B*/) { return std::nullopt; }

#endif

}  // namespace nonzero::detail
