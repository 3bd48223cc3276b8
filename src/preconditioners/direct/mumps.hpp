// One instance of MUMPS. The first of its ranks gives the matrix and the vectors. Free of Kokkos.
#pragma once

#include <nonzero/core/detail/ranks.hpp>

#include "preconditioners/direct/mumps_library.hpp"
#include "preconditioners/direct/pivoting.hpp"
#include "preconditioners/direct/scaled_matrix.hpp"

namespace nonzero::detail {

/// With `communicators`, it is the parallel build, and all but the destructor are collective.
template <class T>
class Mumps {
 public:
  Mumps(bool symmetric, std::optional<FortranCommunicators> communicators);
  ~Mumps();
  Mumps(const Mumps&) = delete;
  Mumps& operator=(const Mumps&) = delete;

  /// The first call analyses the pattern. Later ones have the same.
  Pivoting factor(const ScaledMatrix<T>& A);

  /// In place, for columns that follow each other.
  void solve(T* x, int count, bool transposed);

  /// Its version, and the ordering that it took.
  std::string describe() const;

 private:
  struct Instance;

  std::unique_ptr<Instance> instance_;
};

}  // namespace nonzero::detail
